"""Which document each file of a folder belongs to, by what earlier imports left on them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from onefact.store.database import Reader


class Origin(NamedTuple):
    id: str
    path: str
    folder: str | None
    file_path: str | None
    file_hash: str | None
    holds_path: bool


@dataclass(frozen=True, slots=True)
class Plan:
    send: list[str]
    """Changed files first, so that a fact which moved leaves before it arrives."""
    unchanged: int
    gone: list[str]
    """Files that were imported from this folder and are no longer in it."""
    moved_from: str | None
    """The folder that this one is a move or a clone of."""


async def origins(
    reader: Reader, folder: str, paths: Iterable[str], *, whole: bool
) -> list[Origin]:
    [row] = await reader.rows("folders.known", folder=folder, paths=list(paths), whole=whole)
    return [Origin._make(origin) for origin in row["origins"]]


async def plan_import(reader: Reader, folder: str, hashes: Mapping[str, str]) -> Plan:
    known = await origins(reader, folder, hashes, whole=True)
    own = [origin for origin in known if origin.folder == folder]
    moved_from, inherited = await _earlier_place(reader, folder, hashes, known)
    last = {o.file_path: o for o in (*inherited, *own) if o.file_path}
    changed = [p for p, found in hashes.items() if p in last and last[p].file_hash != found]
    new = [path for path in hashes if path not in last]
    gone = [path for path, origin in last.items() if path not in hashes and origin.holds_path]
    unchanged = len(hashes) - len(changed) - len(new)
    return Plan([*sorted(changed), *sorted(new)], unchanged, sorted(gone), moved_from)


async def _earlier_place(
    reader: Reader, folder: str, hashes: Mapping[str, str], known: list[Origin]
) -> tuple[str | None, list[Origin]]:
    """Two folders that share only a README.md are not the same; two that share most files are."""
    identical = Counter(
        origin.folder
        for origin in known
        if origin.folder not in (None, folder)
        and hashes.get(origin.file_path or "") == origin.file_hash
    )
    for other, _ in identical.most_common(1):
        theirs = await origins(reader, other or "", (), whole=True)
        if 2 * sum(origin.file_path in hashes for origin in theirs) > len(theirs):
            return other, theirs
    return None, []
