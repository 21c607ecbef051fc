"""Real folders and the CommonMark examples, in and out again through the CLI."""

import json
from collections import Counter

import pytest

from tests.folders.support import contents, fill

# What a reader of these folders would call faults: pages that are not there, and templates.
VAULTS = {
    "cline-memory-bank": {},
    "evcc-de": {},
    "govuk-aws-adr": {},
    "kepano-obsidian": {"BROKEN_LINK": 49, "FRONT_MATTER": 28},
    "opensa-memory": {"BROKEN_LINK": 1},
    "prometheus-runbooks": {},
    "raspibackup-de": {"BROKEN_LINK": 10},
}


def round_trip(cli, folder, out, space):
    files = {path: data for path, data in contents(folder).items() if path.endswith(".md")}
    first, again = cli.json("import", folder), cli.json("import", folder)
    assert (first["created"], first["failed"]) == (len(files), [])
    assert (again["unchanged"], again["changes"]) == (len(files), [])
    cli("export", out)
    assert contents(out) == files
    restored = cli.json("import", out, "--space", f"{space}-restored")
    assert (restored["restored"], restored["changes"]) == (len(files), [])
    assert cli.json("doctor", "--space", f"{space}-restored")["violations"] == []


@pytest.mark.parametrize("name", VAULTS)
def test_a_real_folder_comes_back_byte_for_byte(cli, shared, tmp_path, space, name):
    round_trip(cli, shared / "vaults" / name, tmp_path, space)
    kinds = Counter(finding["kind"] for finding in cli.json("findings")["findings"])
    of_reading = ("BROKEN_LINK", "AMBIGUOUS_LINK", "FRONT_MATTER", "STRAY_KEY", "DUPLICATE_KEY")
    assert {kind: kinds[kind] for kind in of_reading if kinds[kind]} == VAULTS[name]


def test_the_commonmark_examples_come_back_byte_for_byte(cli, shared, tmp_path, space):
    examples = json.loads((shared / "commonmark/examples.json").read_text("utf-8"))
    files = {f"{number}.md": example["markdown"] for number, example in enumerate(examples)}
    round_trip(cli, fill(tmp_path / "in", files), tmp_path / "out", space)
