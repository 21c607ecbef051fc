"""The CommonMark examples, and real folders of notes."""

import json
from collections import Counter
from html.parser import HTMLParser

from onefact.markdown.encoding import decode, encode
from onefact.markdown.parser import parse


class TopLevelHeadings(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found, self.depth, self.inside = [], 0, False
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.depth += tag in ("blockquote", "li")
        if tag in ("h1", "h2", "h3", "h4", "h5", "h6") and not self.depth:
            self.found.append([int(tag[1]), ""])
            self.inside = True

    def handle_endtag(self, tag):
        self.depth -= tag in ("blockquote", "li")
        self.inside = self.inside and tag != f"h{self.found[-1][0]}"

    def handle_data(self, data):
        if self.inside:
            self.found[-1][1] += data


def test_commonmark_examples_have_the_headings_of_their_html(shared, assert_sane):
    examples = json.loads((shared / "commonmark/examples.json").read_text("utf-8"))
    assert len(examples) == 655
    for example in examples:
        parsed = parse(example["markdown"])
        assert_sane(parsed)
        shown = TopLevelHeadings(example["html"]).found
        expected = [(level, " ".join(title.split())) for level, title in shown]
        assert [(p.level, p.chain[-1]) for p in parsed.parts if p.level] == expected, example
        assert encode(*decode(example["markdown"].encode())) == example["markdown"].encode()


def test_real_notes_parse_and_read_the_same_from_windows(shared, assert_sane):
    vaults = shared / "vaults"
    problems, superseded = Counter(), []
    for file in vaults.rglob("*.md"):
        text, encoding = decode(file.read_bytes())
        assert encode(text, encoding) == file.read_bytes()
        parsed = parse(text)
        assert_sane(parsed)
        windows = parse(text.replace("\r\n", "\n").replace("\n", "\r\n"))
        assert_sane(windows)
        assert (windows.fingerprint, windows.front) == (parsed.fingerprint, parsed.front)
        problems.update((file.relative_to(vaults).parts[0], p.kind) for p in parsed.problems)
        superseded += [parsed.superseded_by.target] if parsed.superseded_by else []
    assert problems == {("kepano-obsidian", "FRONT_MATTER"): 28}
    assert superseded == ["0015-dns-infrastructure.md"]
