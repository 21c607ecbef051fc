"""The keys that name facts."""

import re
import unicodedata
from collections.abc import Iterable

from onefact.markdown.parser import statement
from onefact.markdown.syntax import KEY
from onefact.model.refusals import Code, Refusal

_MAX_KEY = 100
_SPELLED = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "ø": "o", "æ": "ae"})
_FILLER = re.compile(
    "an|and|are|as|at|be|by|can|for|from|has|have|in|is|it|its|of|on|or|our|that|the|this|to|was"
    "|we|were|will|with|am|auf|aus|bei|das|dem|den|der|des|die|ein|eine|einem|einen|einer|es"
    "|fuer|hat|im|ist|mit|nach|oder|sind|und|vom|von|werden|wir|wird|zu|zum|zur"
)


def suggest_key(text: str, taken: Iterable[str]) -> str:
    """A key from the text's first telling words. Numbers are left out: they change, keys stay."""
    spelled = statement(text[:1000]).plain.lower().translate(_SPELLED)
    latin = "".join(
        c for c in unicodedata.normalize("NFKD", spelled) if not unicodedata.combining(c)
    )
    words = re.findall(r"\b[a-z][a-z0-9]+\b", latin.replace("_", " "))
    stem = "-".join([word[:20] for word in words if not _FILLER.fullmatch(word)][:3]) or "fact"
    used = {key.lower() for key in taken if key}
    key, number = stem, 1
    while key in used:
        number += 1
        key = f"{stem}-{number}"
    return key


def valid_key(key: str) -> str:
    """The key without a leading `^`."""
    key = key.removeprefix("^")
    if not KEY.fullmatch(key) or len(key) > _MAX_KEY:
        raise Refusal(
            Code.INVALID,
            f"A key is 1 to {_MAX_KEY} Latin letters, digits and dashes. Try one like `keep-days`.",
            field="key",
        )
    return key
