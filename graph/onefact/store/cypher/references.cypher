// name: page
MATCH (n:Record {space: $space, kind: 'Reference'})
WHERE n.valid_from IS NOT NULL AND NOT n:Retired AND n.text > $after
  AND toLower(n.text) STARTS WITH toLower($prefix) AND EXISTS { (n)<-[:DERIVED_FROM]-() }
RETURN <<record>> AS record ORDER BY n.text LIMIT $limit
