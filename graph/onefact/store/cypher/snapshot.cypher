// name: page
// A space's nodes in the order of their ids, each with its outgoing edges.
MATCH (n:Stored) WHERE n.uid > $space + '/' + $after AND n.uid < $space + '0'
WITH n ORDER BY n.uid LIMIT $limit
RETURN substring(n.uid, size($space) + 1) AS id, labels(n) AS labels, properties(n) AS properties,
  [(n)-[e]->(m:Stored) | [type(e), m.uid, properties(e)]] AS edges

// name: set_freshness
UNWIND $rows AS row
MATCH (n:Stored {uid: $space + '/' + row[0]})
REMOVE n:Stale, n:Suspect, n:Retired
SET n:$(row[1]),
  n.stale_since = CASE WHEN 'Stale' IN row[1] THEN coalesce(n.stale_since, $now) END,
  n.stale_change = CASE WHEN 'Stale' IN row[1] THEN coalesce(n.stale_change, $change) END

// name: cut_crossing
UNWIND $ids AS id
MATCH (:Stored {uid: $space + '/' + id})-[e]->(m:Stored) WHERE m.space <> $space
DELETE e

// name: link
// Edges as an export has them, whatever their type.
UNWIND $rows AS row
MATCH (a:Stored {uid: $space + '/' + row[0]})
MATCH (b:Stored {uid: $space + '/' + row[2]})
CREATE (a)-[e:$(row[1])]->(b) SET e = row[3]
