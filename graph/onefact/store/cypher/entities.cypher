// name: all
MATCH (n:Record {space: $space, kind: 'Entity'})
WHERE n.valid_from IS NOT NULL AND (NOT n:Retired OR n.merged_into IS NOT NULL)
RETURN <<record>> AS record ORDER BY toLower(n.text), n.id

// name: merged
MATCH (:Stored {uid: $space + '/' + $id})-[:SUPERSEDES*]->(n:Entity)
WITH DISTINCT n RETURN <<record>> AS record

// name: holders_with
// The documents and other records that may mention a name. It reads them all, which is rare.
UNWIND $kinds AS kind
MATCH (n:Record {space: $space, kind: kind}) WHERE n.valid_from IS NOT NULL AND NOT n:Retired
WITH n, toLower(n.text) AS text WHERE any(trace IN $traces WHERE text CONTAINS trace)
RETURN <<record>> AS record

// name: mentions
// Those of a merged entity are left as they were, for when the merge is undone.
UNWIND $ids AS id
MATCH (:Stored {uid: $space + '/' + id})-[:MENTIONS]->(entity) WHERE entity.merged_into IS NULL
RETURN id AS start, entity.id AS end

// name: summaries
UNWIND $ids AS id
MATCH (:Stored {uid: $space + '/' + id})<-[:SUMMARIZES]-(n) WHERE NOT n:Retired
RETURN id, <<record>> AS record

// name: mentioning
MATCH (:Stored {uid: $space + '/' + $id})<-[:MENTIONS]-(n) WHERE NOT n:Retired
RETURN n.id AS id ORDER BY n.change DESC LIMIT $limit

// name: confirm_all
MATCH (:Stored {uid: $space + '/' + $id})<-[m:MENTIONS {unconfirmed: true}]-() REMOVE m.unconfirmed

// name: mentioned_within
UNWIND $ids AS id
MATCH (:Stored {uid: $space + '/' + id})-[:CONTAINS*0..]->()-[:MENTIONS]->(n) WHERE NOT n:Retired
WITH DISTINCT id, n
RETURN id, <<record>> AS record ORDER BY n.text
