"""Where a Neo4j server is, and how to sign in."""

import os
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Endpoint:
    uri: str
    user: str
    password: str = field(repr=False)
    browser_url: str | None = None


def named_endpoint() -> Endpoint | None:
    """The Neo4j that `NEO4J_URI` names, to be used in place of the embedded one."""
    uri = os.environ.get("NEO4J_URI")
    user = os.environ.get("NEO4J_USERNAME") or os.environ.get("NEO4J_USER") or "neo4j"
    return Endpoint(uri, user, os.environ.get("NEO4J_PASSWORD", "")) if uri else None
