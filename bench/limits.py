"""python -m bench.limits: requests past each limit, to a server with little memory. Linux only."""

import base64
import json
import os
import time
from collections.abc import Iterator

import psutil

from bench import rig
from onefact.local.daemon import Daemon
from onefact.model import limits
from onefact_api.connection import change_apply, connect

_SPARE_BYTES = 768 * 1024**2
_SECONDS = 20
_IMPORT = """mutation($files: [FileContent!]!) { folderImport(folder: "f", files: $files) {
    failed { message } userErrors { message }
} }"""
_RECORDS = "query($refs: [String!]!) { records(refs: $refs) { id } }"


def _body(query: str, **variables: object) -> bytes:
    return json.dumps({"query": query, "variables": variables}).encode()


def _document(text: str) -> bytes:
    step = {"documentCreate": {"path": "large", "text": text, "when": "Never."}}
    return _body(change_apply(), steps=[step])


def _files(count: int, content: bytes) -> bytes:
    encoded = base64.b64encode(content).decode()
    return _body(_IMPORT, files=[{"path": f"{n}.md", "base64": encoded} for n in range(count)])


def _filling(unit: bytes) -> bytes:
    """As much of it as a request may hold."""
    head = _body(_RECORDS, refs=[]).removesuffix(b"]}}")
    return head + unit * ((limits.BODY_BYTES - 1_000) // len(unit)) + b'"a"]}}'


def _requests() -> Iterator[tuple[str, bytes]]:
    yield "A body over the limit", b" " * (limits.BODY_BYTES + 1)
    yield "A body full of empty lists", _filling(b"[],")
    yield "A body full of refs", _filling(b'"a",')
    yield "A million refs", _body(_RECORDS, refs=["a"] * 10**6)
    yield "Deep JSON", b"[" * 10**6
    yield "A query of 100 MB", _body("{ viewer { owner } }" + " " * 10**8)
    yield "A deep query", _body("{ a " * 20_000 + "}" * 20_000)
    doubling = " ".join(f"fragment f{n} on Query {{ ...f{n + 1} ...f{n + 1} }}" for n in range(60))
    yield "Fragments that double", _body(f"{{ ...f0 }} {doubling} fragment f60 on Query {{ a }}")
    yield "A page of a million", _body("{ documents(first: 1000000) { nodes { id } } }")
    yield "100,000 steps", _body(change_apply(), steps=[{"memoryStore": {"text": "a"}}] * 10**5)
    yield "A document of 100 MB", _document("a " * (5 * 10**7))
    yield "A file of 80 MB", _files(1, b"a " * (4 * 10**7))
    yield "100,000 files", _files(10**5, b"a")
    yield "A document of 400,000 lines", _document("# a\n" * 400_000)
    yield "A document of 100,000 sections", _document("# a\n" * 100_000)
    yield (
        "A table of a million cells",
        _document("|a" * 500 + "\n" + "|-" * 500 + "\n" + ("|a" * 500 + "\n") * 1900),
    )
    yield "Quotes a million deep", _document(">" * 10**6 + " a")
    yield "Brackets a million deep", _document("[" * 10**6)
    yield "YAML 100,000 deep", _document(f"---\na: {'[' * 10**5}{']' * 10**5}\n---\n")
    aliases = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    yield "YAML aliases that double", _document(f"---\na0: &a0 [x]\n{aliases}---\n")


def _answer(reply: object) -> str:
    """Its first message."""
    if isinstance(reply, dict) and "message" in reply:
        return reply["message"]
    inner = reply.values() if isinstance(reply, dict) else reply if isinstance(reply, list) else ()
    return next(filter(None, map(_answer, inner)), "")


def main() -> None:
    home = rig.own_home("limits")
    os.environ["ONEFACT_MODEL"] = "stand-in"
    server = connect(rig.fresh_space("limits"))
    server.change({"documentCreate": {"path": "small", "text": "Warm. ^k", "when": "Never."}})
    process = rig.process(home, "server")
    cap = process.memory_info().data + _SPARE_BYTES
    process.rlimit(psutil.RLIMIT_DATA, (cap, cap))
    rows = []
    try:
        for name, body in _requests():
            began = time.perf_counter()
            reply = server.decoded(server.http.post("/graphql", content=body, timeout=_SECONDS))
            rows.append([name, f"{time.perf_counter() - began:.2f} s", _answer(reply)[:90]])
            assert rows[-1][2] and "report it" not in _answer(reply), rows[-1]
        assert server.query("{ violations { message } }")["violations"] == []
    finally:
        rig.table(["Request", "Answered in", "With"], rows)
        Daemon(home).stop()


if __name__ == "__main__":
    main()
