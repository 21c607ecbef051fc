"""Export and restore. Between server and client, an export travels as a ZIP file."""

import asyncio
import zipfile
import zlib
from typing import IO

from onefact.folders.archive import read_graph, with_graph
from onefact.folders.contents import file_bytes
from onefact.folders.manifest import damaged
from onefact.model import limits
from onefact.model.actors import Role, Space
from onefact.model.kinds import PART_KINDS, Kind
from onefact.model.refusals import Code, Refusal
from onefact.service.session import Session
from onefact.service.write import Write
from onefact.store.database import Reader
from onefact.store.snapshot import Snapshot, take_snapshot

_BATCH = 10_000


async def export(session: Session, into: IO[bytes]) -> None:
    """Writes the whole space, as of one change."""

    async def gather(reader: Reader, space: Space) -> tuple[Space, Snapshot, dict[str, bytes]]:
        readable: dict[str, bytes] = {}
        for source in session.service.extensions.readable_files:
            for path, text in (await source(reader)).items():
                readable[f"_onefact/{path}"] = text.encode()
        return space, await take_snapshot(reader, space.name), readable

    await asyncio.to_thread(_pack, into, *await session.frozen(gather))


def _pack(into: IO[bytes], space: Space, snapshot: Snapshot, readable: dict[str, bytes]) -> None:
    documents = {
        record.details["path_key"]: file_bytes(record)
        for record in snapshot.records.values()
        if record.kind is Kind.DOCUMENT and "path_key" in record.details
    }
    with zipfile.ZipFile(into, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, content in with_graph(documents | readable, space, snapshot).items():
            archive.writestr(path, content)


async def restore(session: Session, packed: IO[bytes]) -> int:
    """Fills an empty space from an export, and returns the number of its documents."""
    session.actor.require(Role.CURATOR, "restore an export")
    values, snapshot = await asyncio.to_thread(_unpack, packed)
    for node_id, (_, properties) in snapshot.nodes.items():
        # A part's text is in its document's.
        if "text" in properties and properties.get("kind") not in PART_KINDS:
            await session.guard(properties.get("path") or node_id, str(properties["text"]))

    async def fill(write: Write) -> None:
        if write.space.change:
            raise Refusal(
                Code.CONFLICT,
                f"The space {write.space.name} is not empty, and a restore takes one that is. "
                "Name another with --space.",
            )
        await _store(write, snapshot)
        await write.run("writes.update_space", properties=values)
        for rebuild in session.service.extensions.rebuilds:
            await rebuild(write, list(snapshot.records.values()))

    await session.rewrite(fill)
    return sum("path_key" in record.details for record in snapshot.records.values())


def _unpack(packed: IO[bytes]) -> tuple[dict[str, object], Snapshot]:
    try:
        with zipfile.ZipFile(packed) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
            limits.check_size(size, limits.RESTORE_BYTES, "The export", "bytes")
            return read_graph(archive.read)
    except (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError, EOFError) as error:
        raise damaged("it did not arrive as a ZIP file") from error


async def _store(write: Write, snapshot: Snapshot) -> None:
    for count, (node_id, node) in enumerate(snapshot.nodes.items(), 1):
        write.batch.create(node_id, node.labels, node.properties)
        if count % _BATCH == 0:
            await write.flush()
    for start in range(0, len(snapshot.links), _BATCH):
        rows = [list(link) for link in snapshot.links[start : start + _BATCH]]
        await write.run("snapshot.link", rows=rows)
