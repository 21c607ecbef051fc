"""The GraphQL API. Each module in `features` adds its queries and commands."""
