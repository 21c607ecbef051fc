"""Each folder here is what a release offered and wrote. All of it must go on working."""

import json
import zipfile
from pathlib import Path

import pytest
from graphql import build_schema, find_breaking_changes

from onefact_api.graphql.schema import schema
from onefact_api.mcp.tools import TOOLS

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/schema.graphql"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


@each_release
def test_the_schema_breaks_no_query(release):
    released = build_schema((release / "schema.graphql").read_text(encoding="utf-8"))
    assert find_breaking_changes(released, build_schema(schema().as_str())) == []


@each_release
def test_the_tools_take_what_they_took(release):
    for name, took in json.loads((release / "tools.json").read_text()).items():
        takes = TOOLS[name][1]
        assert set(took["properties"]) <= set(takes["properties"])
        assert set(takes.get("required", ())) <= set(took["required"])


@each_release
def test_its_export_opens_whole_and_answers_as_it_did(release, cli, tmp_path):
    with zipfile.ZipFile(release / "export.zip") as export:
        export.extractall(tmp_path)
    assert cli.json("import", tmp_path)["failed"] == []
    assert cli.json("doctor")["violations"] == []
    query = (release / "query.graphql").read_text()
    answer = json.loads((release / "answer.json").read_text(encoding="utf-8"))
    assert cli.json("graphql", query) == answer
