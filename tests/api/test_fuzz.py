"""Whatever our own parsers are given, they read it or refuse it."""

import contextlib
import json
import secrets

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onefact.folders.archive import read_graph
from onefact.folders.contents import file_hash
from onefact.folders.manifest import EDGES, FORMAT, MANIFEST, NODES
from onefact.markdown.parser import parse
from onefact.model.refs import Ref
from onefact.model.refusals import Refusal

seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)


def made_of(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=12).map("".join)


@seeded
@given(made_of("#", "^", "@", "/", "..", "[[", "]]", "|", "9" * 5000, "²", ".md", "file:", "\0"))
def test_refs(text):
    ref = Ref.parse(text)
    assert ref == Ref.parse(f" {text} ") and "#" not in ref.document


@seeded
@given(
    made_of("(source:", "(Quelle: ", ")", "[[", "]]", "](", "file:", "#L", "http://[", "9" * 5000)
)
def test_source_notes(text):
    parsed = parse(whole := f"A fact. (source: {text}) ^k\n")
    assert all(0 <= part.start <= part.end <= len(whole) for part in parsed.parts)


KEYS = st.sampled_from(("id", "labels", "properties", "type", "start", "end", "change", "settings"))
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(("", "Record", "OWNS", "a")),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=10,
)


@seeded
@given(VALUES, VALUES, VALUES)
def test_exports(node, edge, space):
    files = {NODES: json.dumps(node).encode(), EDGES: json.dumps(edge).encode()}
    hashes = {name: file_hash(content) for name, content in files.items()}
    files[MANIFEST] = json.dumps({"format": FORMAT, "space": space, "files": hashes}).encode()
    with contextlib.suppress(Refusal):
        _, snapshot = read_graph(files.__getitem__)
        assert len(snapshot.nodes) == 1


@pytest.fixture(scope="module")
def connection(server):
    with contextlib.closing(server.connect(f"t{secrets.token_hex(6)}")) as connection:
        connection.change({"memoryStore": {"text": "It rained on 2026-02-28."}})
        yield connection


@settings(seeded, max_examples=100)
@given(
    made_of('"', "\\", "~", "*", " AND ", ":", "/", "[", "31.02.2026", "9999-12-31", "0001-01-01")
)
def test_questions(connection, text):
    query = "query($q: String!) { search(text: $q) { confidence } }"
    found = connection.query(query, q=f"rain {text}")
    assert 0 <= found["search"]["confidence"] <= 1
