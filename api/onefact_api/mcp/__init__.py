"""The MCP server. Its tools are GraphQL clients, in the server or in a process of their own."""
