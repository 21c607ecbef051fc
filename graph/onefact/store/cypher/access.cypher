// name: key_and_space
// A key and, where it exists, the space that a request is for.
MATCH (k:Key {hash: $hash})
WITH k, coalesce($space, CASE WHEN size(k.spaces) = 1 THEN k.spaces[0] END, $default) AS name
OPTIONAL MATCH (s:Space {name: name})
RETURN properties(k) AS key, name, properties(s) AS space, COLLECT {
  MATCH (c:Space {confidential: true}) WHERE k.local OR c.name IN k.spaces RETURN c.name
} AS confidential

// name: space
MATCH (s:Space {name: $space}) RETURN properties(s) AS space

// name: create_space
MERGE (s:Space {name: $space}) ON CREATE SET s.change = 0, s.epoch = randomUUID()
RETURN properties(s) AS space

// name: spaces
MATCH (s:Space) WHERE $names IS NULL OR s.name IN $names
RETURN s.name AS name ORDER BY name

// name: put_key
MERGE (k:Key {hash: $hash}) ON CREATE SET k += $properties
