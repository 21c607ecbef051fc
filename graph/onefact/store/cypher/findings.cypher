// name: in_scopes
UNWIND $scopes AS scope
MATCH (f:Finding {space: $space, scope: scope})
RETURN properties(f) AS finding

// name: by_id
UNWIND $ids AS id
MATCH (f:Stored {uid: $space + '/' + id}) WHERE f:Finding
RETURN properties(f) AS finding

// name: page
// Open findings, the likeliest first within each kind. `$after` is the last kind, score and id.
UNWIND $kinds AS kind
MATCH (f:Finding {space: $space, kind: kind})
WHERE NOT f.dismissed AND ($after IS NULL OR [f.kind, -f.score, f.id] > $after)
  AND ($owner IS NULL OR EXISTS {
    (f)-[:ABOUT]->(n {owner: $owner}) WHERE n.id = f.records[0]
  })
RETURN properties(f) AS finding ORDER BY f.kind, f.score DESC, f.id LIMIT $limit

// name: counts
UNWIND $kinds AS kind
MATCH (f:Finding {space: $space, kind: kind}) WHERE NOT f.dismissed
RETURN kind, count(f) AS count

// name: of_change
MATCH (f:Finding {space: $space, change: $change}) WHERE NOT f.dismissed
RETURN properties(f) AS finding ORDER BY f.kind, f.score DESC, f.id LIMIT $limit

// fragment: disputing
// The finding `f` says that the record `n` may be wrong. A memory disputes no rule by itself.
(n)<-[:ABOUT]-(f:Finding {dismissed: false})
WHERE f.kind IN ['LEFT_BEHIND', 'CONFLICT'] AND (
  f.records[0] = n.id OR f.kind = 'CONFLICT' AND NOT f.records[0] STARTS WITH 'm-'
)

// name: disputes
UNWIND $ids AS id
MATCH (:Stored {uid: $space + '/' + id})-[:CONTAINS*0..]->(n)
WITH DISTINCT id, n
MATCH <<disputing>>
RETURN id, properties(f) AS finding, f.records[0] <> n.id AS second
ORDER BY f.kind DESC, f.score DESC LIMIT 200
