"""A document as it is stored, and the draft of what it is to become."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from onefact.markdown.parsed import Parsed, Part
from onefact.markdown.parser import SHORT_CHARS, parse, parse_recent
from onefact.model.findings import Finding
from onefact.model.ids import new_id
from onefact.model.kinds import Kind
from onefact.model.records import Edge, EdgeType, Record
from onefact.model.refusals import Code, Refusal
from onefact.store.database import Reader
from onefact.store.mapping import to_edge, to_finding, to_record


async def parsed(text: str) -> Parsed:
    """Parses a text, off the event loop if it is long."""
    return parse_recent(text) if len(text) < SHORT_CHARS else await asyncio.to_thread(parse, text)


@dataclass(slots=True)
class StoredPart:
    record: Record
    edges: list[Edge]
    retired_ends: set[str]
    start: int = 0

    @classmethod
    def from_row(cls, row: list[Any]) -> "StoredPart":
        record, edges = to_record(row[0]), [to_edge(edge) for edge, _ in row[1]]
        # The pins of a retired part are derivations again as soon as it returns.
        once = EdgeType.ONCE_DERIVED_FROM
        edges = [replace(e, type=EdgeType.DERIVED_FROM) if e.type is once else e for e in edges]
        return cls(record, edges, {edge["end"] for edge, retired in row[1] if retired})


@dataclass(slots=True)
class StoredDocument:
    whole: StoredPart
    parts: list[StoredPart]
    findings: list[Finding]

    @property
    def record(self) -> Record:
        return self.whole.record

    def locate(self, text: Parsed, record: Record) -> Part | None:
        """Where a record stands in the document's parsed text; None for the document itself."""
        if record.id == self.record.id:
            return None
        start = next((p.start for p in self.parts if p.record.id == record.id), None)
        for part in text.parts:
            if (part.start, part.kind) == (start, record.kind):
                return part
        raise Refusal(
            Code.CONFLICT,
            f"{record.ref} does not match its document's text. Run: onefact doctor --repair",
        )


@dataclass(slots=True)
class Draft:
    path: str
    text: Parsed
    owner: str
    stored: StoredDocument | None = None
    details: dict[str, Any] = field(default_factory=dict)
    """To set on the document; None removes one."""
    deleted: bool = False
    """It is retired and gives up its path."""
    superseded: str | None = None
    """It is retired but keeps its file: by its own `status`, or by `command`."""
    adopted: frozenset[str] = frozenset()
    """Copies that are to become facts of their own."""
    retired_parts: frozenset[str] = frozenset()
    """Parts that are gone, whatever now stands in their place."""
    id: str = field(init=False)

    def __post_init__(self) -> None:
        self.id = self.stored.record.id if self.stored else new_id(Kind.DOCUMENT)

    @classmethod
    def of(cls, stored: StoredDocument, text: Parsed, **changes: Any) -> "Draft":
        record = stored.record
        kept: dict[str, Any] = {
            "path": record.path,
            "owner": record.owner,
            "superseded": record.details.get("superseded"),
        }
        return cls(text=text, stored=stored, **(kept | changes))

    @property
    def retired(self) -> bool:
        return self.deleted or self.superseded is not None

    @property
    def parts(self) -> tuple[Part, ...]:
        return () if self.deleted else self.text.parts


async def load_documents(reader: Reader, ids: Iterable[str]) -> dict[str, StoredDocument]:
    wanted = list(set(ids))
    loaded = {}
    for row in await reader.rows("documents.load", ids=wanted) if wanted else []:
        whole, *parts = map(StoredPart.from_row, row["records"])
        details = whole.record.details
        starts = dict(zip(details.get("part_ids", ()), details.get("part_starts", ()), strict=True))
        for part in parts:
            part.start = starts[part.record.id]
        findings = [to_finding(finding) for finding in row["findings"]]
        loaded[whole.record.id] = StoredDocument(whole, parts, findings)
    return loaded
