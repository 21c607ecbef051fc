"""Where a Neo4j server is, and how to sign in."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Endpoint:
    uri: str
    user: str
    password: str = field(repr=False)
    browser_url: str | None = None
