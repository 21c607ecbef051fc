"""Fingerprints say whether two texts mean the same; claims say whether two facts do.

Both are taken of canonical text, from which the Markdown layer has removed what does not count.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterable

# Soft hyphen, zero-width space, word joiner and byte order mark: pasted in, and never seen.
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")
_SYMBOL_RUN = re.compile(r"[^\w\s\x00-\x7f]{64}")


def composed(text: str) -> str:
    """The text in NFC."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _SYMBOL_RUN.sub(_break_marks, text))


def _break_marks(run: re.Match[str]) -> str:
    # Sorting combining marks is quadratic, so an endless run gets a joiner, as in UAX 15.
    marks = all(unicodedata.combining(unicodedata.normalize("NFD", c)[0]) for c in run[0])
    return run[0] + "\u034f" if marks else run[0]


def normalise(text: str) -> str:
    """One line in NFC, with single spaces and nothing invisible."""
    if not text.isascii():
        text = composed(_INVISIBLE.sub("", text))
    return " ".join(text.split())


def fingerprint(pieces: Iterable[str]) -> str:
    """A hash of canonical pieces, in order. Empty pieces do not count."""
    digest = hashlib.sha256()
    for piece in pieces:
        if piece:
            data = piece.encode("utf-8", "surrogatepass")
            digest.update(b"%d:%b" % (len(data), data))
    return digest.hexdigest()[:32]


def claim(pieces: Iterable[str], qualifier: str | None = None) -> str:
    """A hash of what a fact says, and of what it is about. A qualifier's case does not count."""
    return fingerprint([f"about {normalise(qualifier or '').casefold()}", *pieces])
