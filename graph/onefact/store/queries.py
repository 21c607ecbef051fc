"""Loads the named queries in `cypher/`.

`// name: x` in `records.cypher` starts the query `records.x`. `// fragment: y` starts a piece of
Cypher that any query can take in as `<<y>>`.
"""

import re
from functools import cache
from importlib.resources import files

LANGUAGE = "CYPHER 25 "
_HEADER = re.compile(r"^// (name|fragment): (\w+)\n", re.MULTILINE)
_FRAGMENT = re.compile(r"<<(\w+)>>")


def without_comments(text: str) -> str:
    lines = (line for line in text.splitlines() if not line.lstrip().startswith("//"))
    return "\n".join(lines).strip()


@cache
def queries() -> dict[str, str]:
    named: dict[str, str] = {}
    fragments: dict[str, str] = {}
    for file in (files("onefact.store") / "cypher").iterdir():
        pieces = _HEADER.split(file.read_text(encoding="utf-8"))[1:]
        for sort, name, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            if sort == "name":
                named[f"{file.name.removesuffix('.cypher')}.{name}"] = without_comments(body)
            else:
                fragments[name] = without_comments(body)

    def expand(text: str) -> str:
        return _FRAGMENT.sub(lambda match: expand(fragments[match[1]]), text)

    return {name: LANGUAGE + expand(body) for name, body in named.items()}
