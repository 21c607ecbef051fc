"""What onefact keeps and runs on this machine: its home, its Neo4j and its own server."""
