"""What Neo4j Browser needs to explain the graph: a style sheet, saved queries and links."""
