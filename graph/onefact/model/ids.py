"""Ids are short, because an agent pays for each character of one."""

import base64
import hashlib
import re
import secrets

from onefact.model.kinds import Kind

_PREFIXES = {
    Kind.DOCUMENT: "d",
    Kind.FRONT_MATTER: "h",
    Kind.SECTION: "s",
    Kind.FACT: "f",
    Kind.MEMORY: "m",
    Kind.BELIEF: "b",
    Kind.LESSON: "l",
    Kind.REFERENCE: "r",
    Kind.SUMMARY: "u",
    Kind.ORIGINAL: "o",
    Kind.JOURNAL_ENTRY: "j",
    Kind.GAP: "g",
    Kind.WORK_ITEM: "w",
    Kind.ENTITY: "e",
    Kind.PROPOSAL: "q",
}
_ID = re.compile(r"[a-z]-[a-z2-7]{10}")


def _format(prefix: Kind | str, entropy: bytes) -> str:
    letter = _PREFIXES[prefix] if isinstance(prefix, Kind) else prefix
    return f"{letter}-{base64.b32encode(entropy)[:10].decode().lower()}"


def new_id(prefix: Kind | str) -> str:
    """A random id for a record of this kind, or with this letter for any other node."""
    return _format(prefix, secrets.token_bytes(10))


def derived_id(prefix: Kind | str, *values: str) -> str:
    """The id that these values always give."""
    return _format(prefix, bytes.fromhex(digest(*values)))


def is_id_of(kind: Kind, record_id: str) -> bool:
    return record_id.startswith(f"{_PREFIXES[kind]}-")


def id_range(kind: Kind) -> tuple[str, str]:
    """All ids of a kind sort between these two."""
    return f"{_PREFIXES[kind]}-", f"{_PREFIXES[kind]}."


def looks_like_id(text: str) -> bool:
    return _ID.fullmatch(text) is not None


def digest(*values: str) -> str:
    """A key that stands for text without holding it, and always fits an index."""
    joined = "\0".join(values).encode(errors="surrogatepass")
    return hashlib.blake2b(joined, digest_size=12).hexdigest()
