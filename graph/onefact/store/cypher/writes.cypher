// name: lock
// Takes the space's lock and its next change number, then looks for an earlier try of the request.
MATCH (s:Space {name: $space})
SET s.change = s.change + 1
WITH s
OPTIONAL MATCH (c:Change {space: $space, request_key: $request_key})
RETURN properties(s) AS space, properties(c) AS earlier

// name: update_space
MATCH (s:Space {name: $space}) SET s += $properties

// name: apply
// One `Batch`. Rows are lists, which cost less to send than maps.
CALL () {
  UNWIND $edited AS uid
  MATCH (n:Stored {uid: uid}) WHERE <<pin_differs>>
  SET n.edited_in_doubt = true
}
CALL () { UNWIND $released AS row MATCH (n:Stored {uid: row[0]}) SET n += row[1] }
CALL () { UNWIND $updated AS row MATCH (n:Stored {uid: row[0]}) SET n += row[1] }
// A retired record depends on nothing, but keeps its pins in case it comes back.
CALL () {
  UNWIND $retired AS uid
  MATCH (n:Stored {uid: uid}) SET n:Retired
  WITH n MATCH (n)-[e:DERIVED_FROM]->(source)
  CREATE (n)-[kept:ONCE_DERIVED_FROM]->(source) SET kept = properties(e) DELETE e
}
CALL () {
  UNWIND $revived AS uid
  MATCH (n:Stored {uid: uid}) REMOVE n:Retired
  WITH n MATCH (n)-[e:ONCE_DERIVED_FROM]->(source)
  CREATE (n)-[kept:DERIVED_FROM]->(source) SET kept = properties(e) DELETE e
}
CALL () {
  UNWIND $unlinked AS row
  MATCH (a:Stored {uid: row[0]})
  MATCH (b:Stored {uid: row[2]})
  CALL (a, b, row) {
    MATCH (a)-[e]->(b)
    WHERE type(e) = row[1] AND coalesce(e.written, '') = row[3]
      AND coalesce(e.through, '') = row[4]
    DELETE e
  }
}
CALL () { UNWIND $deleted AS uid MATCH (n:Stored {uid: uid}) DETACH DELETE n }
CALL () {
  UNWIND $owners AS row
  MERGE (n:Stored {uid: row[0]})
  ON CREATE SET n:Owner, n.space = $space, n.id = row[1], n.name = row[2]
}
CALL () { UNWIND $created AS row CREATE (n:Stored:$(row[0])) SET n = row[1] }
CALL () {
  UNWIND $linked AS row
  MATCH (a:Stored {uid: row[0]})
  MATCH (b:Stored {uid: row[2]})
  CREATE (a)-[e:$(row[1])]->(b) SET e = row[3]
}

// name: changes
// Changes in order, after a number.
MATCH (c:Stored)
WHERE c.uid > $space + '/' + $after AND c.uid < $space + '/change;'
RETURN properties(c) AS change ORDER BY c.uid LIMIT $limit
