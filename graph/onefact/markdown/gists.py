"""A record's first words, without markup, keys or source notes."""

from onefact.markdown.parsed import BlockKind
from onefact.markdown.parser import parse
from onefact.model.excerpts import excerpt
from onefact.model.records import Record

_READ_CHARS = 3_000


def gist(record: Record, longest: int = 150) -> str:
    blocks = parse(record.text[:_READ_CHARS]).blocks
    body = " ".join(block.plain for block in blocks if block.kind is not BlockKind.HEADING)
    return excerpt(body if body.strip() else record.text, longest)
