"""Tells a renamed file from one that was deleted and another that is new. No I/O."""

from collections import Counter, defaultdict
from collections.abc import Mapping

_COMMON = 20


def find_renames(gone: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    """Given texts by path, the old path for each new one that has most of an old text's lines."""
    old_lines = {path: _lines(text) for path, text in gone.items()}
    holders, identical = defaultdict(list), defaultdict(list)
    for path, lines in old_lines.items():
        identical[gone[path]].append(path)
        for line in lines:
            holders[line].append(path)
    scored = []
    for path, text in new.items() if gone else ():
        lines = _lines(text)
        rare = (holders[line] for line in lines if len(holders.get(line, ())) <= _COMMON)
        sharing = Counter(old for paths in rare for old in paths)
        for old in {*(old for old, _ in sharing.most_common(5)), *identical[text][:_COMMON]}:
            same = gone[old] == text
            shared, both = _size(lines & old_lines[old]), _size(lines | old_lines[old])
            if same or 2 * shared > both:
                same_name = old.rpartition("/")[2] == path.rpartition("/")[2]
                scored.append((-(2.0 if same else shared / both), not same_name, path, old))
    renames: dict[str, str] = {}
    taken = set()
    for _, _, path, old in sorted(scored):
        if path not in renames and old not in taken:
            renames[path] = old
            taken.add(old)
    return renames


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines()} - {""}


def _size(lines: set[str]) -> int:
    return sum(map(len, lines))
