"""The two times that reads and searches take."""

from typing import Annotated

import strawberry

AsOf = Annotated[str | None, strawberry.argument(description="What was true then (ISO 8601).")]
KnownAt = Annotated[str | None, strawberry.argument(description="What was stored by then.")]
