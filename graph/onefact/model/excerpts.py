"""A text's beginning, on one line."""

import re

_SENTENCE_END = re.compile(r"(?<=\w\w[.!?])\s+(?=[A-ZÄÖÜ])")


def excerpt(text: str, longest: int = 150) -> str:
    line = " ".join(text[: 4 * longest].split())
    return line if len(line) <= longest else line[: longest - 1].rstrip() + "…"


def first_sentence(text: str, longest: int = 150) -> str:
    return excerpt(_SENTENCE_END.split(text[: 4 * longest], maxsplit=1)[0], longest)
