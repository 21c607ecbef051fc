"""GraphQL, MCP, web pages and the CLI: translation only."""
