"""Neo4j: the node classes, the migrations and every Cypher query."""
