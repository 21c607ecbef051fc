// name: open
// A proposal is decided by whoever owns its record now, or by its own owner if it adds one.
MATCH (n:Record {space: $space, kind: 'Proposal'})
WHERE n.valid_from IS NOT NULL AND NOT n:Retired AND [n.created_change, n.id] > $after
  AND ($owner IS NULL OR $owner = coalesce([(n)-[:PROPOSED_FOR]->(t) | t.owner][0], n.owner))
RETURN <<record>> AS record ORDER BY n.created_change, n.id LIMIT $limit
