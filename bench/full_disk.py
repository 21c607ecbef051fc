"""python -m bench.full_disk FOLDER: writes until the disk is full, frees room, and counts.

FOLDER is on a file system of its own, of about 300 MB. All of that is filled for a while.
"""

import contextlib
import itertools
import os
import shutil
import sys
import tempfile
from pathlib import Path

from bench import rig
from onefact.local.daemon import Daemon
from onefact.local.neo4j import EmbeddedNeo4j
from onefact.model.refusals import Code, Refusal
from onefact_api.connection import Connection, connect

_LARGEST_DISK = 2 * 1024**3
_LEFT_FREE = 200_000
_MEMORIES = """query($after: String) { memories(first: 1000, after: $after) {
    nodes { markdown occurrences { at } } pageInfo { hasNextPage endCursor }
} }"""


def _write(server: Connection, number: int) -> None:
    server.change({"memoryStore": {"text": f"Write {number}."}}, requestId=str(number))


def _until_refused(server: Connection, first: int) -> int:
    for number in itertools.count(first):
        try:
            _write(server, number)
        except Refusal as refusal:
            print(f"Write {number}: {refusal}")
            assert refusal.code is Code.UNAVAILABLE and "disk" in refusal.message
            break
    return number


def main(folder: Path) -> None:
    os.environ.update(ONEFACT_BENCH_HOME=str(folder), ONEFACT_MODEL="stand-in")
    home, ballast = rig.own_home("full-disk"), folder / "ballast"
    try:
        with contextlib.closing(connect()) as server:
            _write(server, 0)
            ballast.write_bytes(bytes(shutil.disk_usage(folder).free - _LEFT_FREE))
            refused = _until_refused(server, _until_refused(server, 1))
        ballast.unlink()
        Daemon(home).stop()
        EmbeddedNeo4j(home).stop()
        with contextlib.closing(connect()) as server:
            stored = {memory["markdown"] for memory in server.pages(_MEMORIES, "memories")}
            assert stored >= {f"Write {number}." for number in range(refused)}
            _write(server, refused)
            counts = [len(memory["occurrences"]) for memory in server.pages(_MEMORIES, "memories")]
            assert counts == [1] * (refused + 1)
            assert server.query("{ violations { message } }")["violations"] == []
        print(f"All {refused} acknowledged writes, and the retried one, are there once.")
    finally:
        Daemon(home).stop()
        EmbeddedNeo4j(home).stop()


if __name__ == "__main__":
    if len(sys.argv) != 2 or shutil.disk_usage(sys.argv[1]).total > _LARGEST_DISK:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory(dir=sys.argv[1]) as own:
        main(Path(own))
