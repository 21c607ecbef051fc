// name: key_and_space
// A key and, where it exists, the space that a request is for. A sign-in has its parent's rights.
MATCH (given:Key {hash: $hash}) WHERE given.once IS NULL
MATCH (k:Key {hash: coalesce(given.parent, $hash)})
WITH given, k, coalesce($space, CASE WHEN size(k.spaces) = 1 THEN k.spaces[0] END, $default) AS name
OPTIONAL MATCH (s:Space {name: name})
RETURN k {.*, hash: $hash, owner: given.owner} AS key,
  coll.min([coalesce(k.expires_at, '~'), coalesce(given.expires_at, '~')]) AS expires_at,
  name, properties(s) AS space, COLLECT {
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

// name: keys
MATCH (k:Key) WHERE $space IN k.spaces RETURN properties(k) AS key ORDER BY k.owner, k.created_at

// name: expire_key
MATCH (k:Key {hash: $hash}) SET k.expires_at = $at

// fragment: lose_role
// The key `k` loses its role in the space, and goes if it has no other.
WITH k, [i IN range(0, size(k.spaces) - 1) WHERE k.spaces[i] <> $space] AS kept
WITH k, [i IN kept | k.spaces[i]] AS spaces, [i IN kept | k.roles[i]] AS roles
SET k.spaces = spaces, k.roles = roles
WITH k WHERE size(k.spaces) = 0 DELETE k

// name: revoke_key
MATCH (k:Key {hash: $hash})
<<lose_role>>

// name: begin_sign_in
// It also clears away the sign-ins that have run out.
CALL () { MATCH (old:Key) WHERE old.parent IS NOT NULL AND old.expires_at <= $now DELETE old }
MATCH (k:Key {hash: $by})
CREATE (:Key {
  hash: $hash, parent: coalesce(k.parent, k.hash), owner: $owner, once: true, created_at: $now,
  expires_at: $until
})

// name: finish_sign_in
// The first SET takes the node's lock, so that two visits cannot both use the link.
MATCH (k:Key {hash: $link}) WHERE k.once AND k.expires_at > $now
SET k.created_at = $now
WITH k WHERE k.once
SET k.hash = $hash, k.once = null, k.expires_at = $until
RETURN k.owner AS owner

// name: sign_out
MATCH (k:Key {hash: $hash}) WHERE k.parent IS NOT NULL DELETE k
