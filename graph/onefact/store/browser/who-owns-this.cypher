// Who owns this
WITH 'demo' AS space, 'ops/backups#^keep' AS ref
MATCH (n:Record {space: space, ref: ref})
MATCH owned = SHORTEST 1 (:Owner)-[:OWNS|CONTAINS]->+(n)
RETURN owned
