from datetime import date

import pytest

from onefact.markdown.parser import parse, statement
from onefact.model.refusals import Refusal


def facts(text):
    return [text[p.start : p.end] for p in parse(text).parts if p.kind == "Fact"]


def fact(text):
    [found] = [p for p in parse(text).parts if p.kind == "Fact"]
    return found


def links(text):
    return [(link.kind, link.target) for part in parse(text).parts for link in part.links]


def problems(text):
    return [(p.kind, text[p.start : p.end]) for p in parse(text).problems]


def test_sections_nest_and_come_only_from_top_level_headings():
    text = "Intro\n\n# A\n> # quoted\n\n### B *b*\n- # listed\n\nC\n-\n```\n# code\n```\n# A\n"
    assert [(p.chain, p.level, p.parent, p.anchor, p.line) for p in parse(text).parts] == [
        ((), 0, None, None, 0),
        (("A",), 1, None, "a", 2),
        (("A", "B b"), 3, 1, "b-b", 5),
        (("A", "C"), 2, 1, "c", 8),
        (("A",), 1, None, "a-1", 13),
    ]


def test_anchors_follow_github_or_the_given_id():
    parts = parse("# Größe & `max_len` (neu)\n## Limits {#caps}\n").parts
    assert [(p.anchor, p.chain[-1]) for p in parts] == [
        ("größe--max_len-neu", "Größe & max_len (neu)"),
        ("caps", "Limits"),
    ]


@pytest.mark.parametrize(
    ("text", "title"),
    [("# A\n", "A"), ("## A\n# B\n", None), ("---\nTitel: T\n---\n# A\n", "T"), ("", None)],
)
def test_the_title_is_from_front_matter_or_a_leading_level_one_heading(text, title):
    assert parse(text).title == title


@pytest.mark.parametrize(
    "block",
    [
        "One\ntwo. ^k",
        "- One ^k",
        "12) One\n    two\n    ^k",
        "- One ^k\n  - detail",
        "- 2026-07-07: One\n\n  Two ^k",
        "| a |\n|---|\n| 1 |\n\n^k",
        "| a |\n|---|\n| 1 |\n^k",
        "| a |\n|---|\n| 1 |\n\n(source: [[x]])\n\n^k",
        "> One\n>\n> Two ^k",
        "> [!note] Title\n> One\n\n^k",
        "- a\n- b\n\n^k",
        "```\ncode\n```\n^k",
        "![[a.png]]^k",
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_fact_is_its_whole_block(block, end):
    text = f"# H\0\n\nBefore u\u0308.\n\n{block}\n\nAfter.\n".replace("\n", end)
    assert facts(text) == [block.replace("\n", end)]
    assert fact(text).key == "k"
    assert problems(text) == []


@pytest.mark.parametrize(
    "text", ["x^2", "a ^k b", "`a ^k`", "a \\^k", "a ^ü", "    a ^k", "2026-07-07: a", "- 1.2.3: a"]
)
def test_a_caret_or_date_elsewhere_makes_no_fact(text):
    assert facts(text) == problems(text) == []


def test_facts_never_nest():
    text = "- a ^a\n  - b ^b\n    - detail\n- c\n\n^list\n"
    assert facts(text) == ["- a ^a", "- b ^b\n    - detail"]
    assert problems(text) == [("STRAY_KEY", "^list")]


def test_the_first_of_a_repeated_key_wins():
    text = "a ^k\n\nb ^K\n\n- 2026-01-02: c ^k\n"
    assert [(p.key, p.dated) for p in parse(text).parts[1:]] == [
        ("k", None),
        (None, date(2026, 1, 2)),
    ]
    assert problems(text) == [("DUPLICATE_KEY", "^K"), ("DUPLICATE_KEY", "^k")]


@pytest.mark.parametrize(
    "typed",
    ["2026-07-13:", "13.07.2026:", "13.7.2026:", "2026/07/13:", "7/13/2026:", "**2026-07-13:**"],
)
def test_dates_are_read_as_people_type_them(typed):
    assert fact(f"- {typed} Pumps run.").dated == date(2026, 7, 13)


@pytest.mark.parametrize("typed", ["07/08/2026", "2026-02-30", "31.04.2026"])
def test_a_doubtful_date_is_a_problem_and_no_guess(typed):
    assert facts(f"- {typed}: a") == []
    assert problems(f"- {typed}: a") == [("AMBIGUOUS_DATE", f"{typed}: ")]


def test_code_holds_no_links():
    assert links("`[[boiler]]` [[pump]] \\[[no]]\n```\n[[valve]]\n```\n") == [("link", "pump")]


@pytest.mark.parametrize("bar", ["\\|", "|"])
def test_a_label_in_a_table_is_no_part_of_the_target(bar):
    text = f"| a | b |\n|-|-|\n| [[valve{bar}the valve]] | 30 |"
    assert links(text) == [("link", "valve")]
    assert parse(text).blocks[0].plain == "a | b\nthe valve | 30"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("![[a#^k]] ![x](b.md)", [("embed", "a#^k"), ("embed", "b.md")]),
        (
            "[x](../Ku%CC%88hl%20raum.MD#a) [[#Cause]]",
            [("link", "../Kühl raum.MD#a"), ("link", "#Cause")],
        ),
        ("[x][r]\n\n[r]: a.md", [("link", "a.md")]),
        ("[[Node.js]] [[1]](a.md)", [("link", "Node.js"), ("link", "a.md")]),
        ("![[a.PNG]] [x](a.pdf) [x](https://a.b/c.md) <m@a.b> [x](#) [[{{date}}]]", []),
        ("a[^1]\n\n[^1]: Ibid", []),
    ],
)
def test_links_point_at_records_only(text, found):
    assert links(text) == found


def test_a_site_route_is_optional():
    links = parse("[a](/docs/x/) [b](/docs/x.md) [c](docs/x.md)").parts[0].links
    assert [link.optional for link in links] == [True, True, False]


def test_a_note_holds_many_kinds_of_source():
    text = (
        "> - Pumps run. (QUELLE: [[a (old)#B|b]], [c](c.md); f-abcdefgh23@3 und\r\n"
        ">   https://x.example/a_(b)_c, file:a.txt, ticket:OPS-1, Anna, by phone, [[d.pdf]]) ^k"
    )
    found = fact(text)
    assert [(x.target, x.external, text[x.start : x.end]) for x in found.links] == [
        ("a (old)#B", False, "[[a (old)#B|b]]"),
        ("c.md", False, "[c](c.md)"),
        ("f-abcdefgh23@3", False, "f-abcdefgh23@3"),
        ("https://x.example/a_(b)_c", True, "https://x.example/a_(b)_c"),
        ("file:a.txt", True, "file:a.txt"),
        ("ticket:OPS-1", True, "ticket:OPS-1"),
    ]
    assert {x.kind for x in found.links} == {"source"}
    assert found.provenance == ("Anna, by phone", "d.pdf")
    assert parse(text).blocks[0].plain == "Pumps run."


def test_a_source_belongs_to_its_fact_else_to_its_section():
    parts = parse("# H\na (source: [[x]]) ^k\n\nb (source: [[y]])\n").parts
    assert [[x.target for x in p.links] for p in parts] == [["y"], ["x"]]


@pytest.mark.parametrize(
    "same",
    [
        "Kühl **pumps** run\nfor _30_ days. ^k",
        "* Ku\u0308hl pumps\u00a0run for 30 days (Quelle: [[a]]). ^other",
        "1. 07.07.2026: Kühl pumps run  \r\n   for 30 days. (source: a call)",
        "> Kühl pumps run for 30 days.\n\n^k",
    ],
)
def test_form_changes_neither_fingerprint_nor_claim(same):
    free = statement("Kühl pumps run for 30 days.")
    assert (fact(same).fingerprint, fact(same).claim) == (free.fingerprint, free.claim)


def test_meaning_changes_fingerprint_and_claim():
    texts = [
        *("a b", "A b", "a b.", "ab", "a 1", "a 2", "a `b`", "a ~~b~~", "- [ ] a b", "- [x] a b"),
        *("a [b](x)", "a [b](y)", "a [[b]]", "a ![[b]]", "a [[c|b]]", "a b (about: x)"),
        *("```\na b\n```", "```\na  b\n```", "|a|\n|-|\n|b|1|", "|a|\n|-|\n|b|2|", "m²", "m2"),
    ]
    assert len({statement(text).fingerprint for text in texts}) == len(texts)
    assert len({statement(text).claim for text in texts}) == len(texts)


def test_a_qualifier_comes_from_the_note_else_from_front_matter():
    front = "---\nabout: Billing\n---\n"
    assert fact(front + "Port 80. ^k").claim == fact("Port 80. (about: billing) ^k").claim
    assert (
        fact(front + "Port 80. (about: mail) ^k").claim == statement("Port 80 (about: mail).").claim
    )
    assert fact(front + "Port 80. ^k").claim != fact("Port 80. ^k").claim


def test_a_change_reaches_all_that_contain_it_and_nothing_else():
    text = "# A\n## B\nx 30 ^k\n\ny ^j\n## C\nz\n"
    old, new = parse(text), parse(text.replace("30", "7"))
    changed = [a.fingerprint != b.fingerprint for a, b in zip(old.parts, new.parts, strict=True)]
    assert changed == [True, True, True, False, False]
    assert old.fingerprint != new.fingerprint


def test_front_matter_stays_as_typed():
    front = parse("---\ntitle: 2031-04-09\ntags: [no, 1.10, 007]\n---\n").front
    assert (front.title, front.keywords) == ("2031-04-09", ("no", "1.10", "007"))


def test_front_matter_is_read_as_people_save_it():
    text = "\ufeff\r\n\r\n--- \r\nTITLE:\u00a0Pumps\r\n"
    text += "Wann: Früh\r\nStichworte: a, b\r\nalias: P\r\n---\r\n"
    front = parse(text).front
    assert (front.title, front.when, front.keywords, front.aliases) == (
        "Pumps",
        "Früh",
        ("a", "b"),
        ("P",),
    )


def test_links_in_front_matter_belong_to_it():
    text = (
        '---\nx: 😀ü\r\nup: [[a]]\nderived_from: ["[[b#^k]]", ops/c, ticket:1, a call]\n---\nText'
    )
    part = parse(text).parts[0]
    assert [(x.kind, text[x.start : x.end]) for x in part.links] == [
        ("link", "[[a]]"),
        ("source", "[[b#^k]]"),
        ("source", "ops/c"),
        ("source", "ticket:1"),
    ]
    assert part.provenance == ("a call",)


def test_front_matter_counts_without_its_sources_and_style():
    def of(front):
        return parse(f"---\n{front}\n---\n# A\n").fingerprint

    assert of("a: x\nb: [1, 2]") == of("B:\n  - '1'\n  - 2 # two\na: \"x\"\nderived_from: [[y]]")
    assert of("a: x") != of("a: y") != of("b: y")
    assert of("derived_from: [[y]]") == parse("# A\n").fingerprint


BOMB = "a0: &a0 [x, x]\n" + "\n".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]" for n in range(12))


@pytest.mark.parametrize(
    ("front", "line"),
    [
        ("a: b\ntitle: Backups: weekly", "title: Backups: weekly"),
        ('a: "open\nb: c', 'a: "open'),
        ("ä: b\ncreated: {{date}}", "created: {{date}}"),
        ("a: b\nc: \0", "c: \0"),
        ("a: &x [*x]", "a: &x [*x]"),
        ("a: " + "[" * 9000, "a: [[["),
        (BOMB, "a6: "),
    ],
    ids=["colon", "quote", "template", "nul", "cycle", "deep", "bomb"],
)
def test_unreadable_front_matter_is_kept_with_a_problem_at_its_line(front, line):
    text = f"---\n{front}\n---\n# A\n"
    [(kind, where)] = problems(text)
    assert kind == "FRONT_MATTER" and where.startswith(line)
    assert [part.kind for part in parse(text).parts] == ["FrontMatter", "Section"]


def test_front_matter_that_never_ends_is_a_problem():
    assert problems("---\ntitle: A\n\n# B\n") == [("FRONT_MATTER", "---")]


@pytest.mark.parametrize(
    "text",
    [
        "# 4. DNS\n\n## Status\n\nSuperseded by [Partial zones](new.md)\n",
        "# DNS\n\n## Status\n\nAccepted\n\n**Superseded** by\nADR [[new.md]]\n",
        "# DNS\n\nDate: 2026-01-01\n**Status:** superseded by [[new.md]]\n",
        "# DNS\n\n* Deciders: [[anna]]\n* Status: Ersetzt durch [[new.md]]\n",
        "# DNS\n\n| a | b |\n|-|-|\n| Status | Superseded by [[new.md]] |\n",
        "## Status\nDurch [[new.md]] abgelöst.\n",
        '---\nStatus: "superseded by [ADR 5](new.md)"\n---\n',
        '---\nstatus: superseded\nsuperseded_by: "[[new.md]]"\n---\n',
    ],
)
def test_a_status_names_the_successor(text):
    assert parse(text).superseded_by.target == "new.md"


@pytest.mark.parametrize(
    "text",
    [
        "## Status\nPartly superseded by [[new]]\n",
        "## Status\nSuperseded by [[new]] in part\n",
        "## Status\nTeilweise ersetzt durch [[new]]\n",
        "## Status\nPartly\nsuperseded by [[new]]\n",
        "## Status\nNot superseded by [[new]]\n",
        "## Status\nAccepted, and will be\nsuperseded by [[new]]\n",
        "## Status\nSupersedes [[old]]\n",
        "## Status\n~~Superseded by [[new]]~~\n",
        "## Status\nAccepted\n## Context\nSuperseded by [[new]]\n",
        "# Log\n## Option A\nStatus: superseded by [[new]]\n### Status\nSuperseded by [[new]]\n",
        "# Index\n\n| ADR | Status |\n|-|-|\n| 1 | Superseded by [[new]] |\n",
        "# Index\n\n- ADR 1\n  - Status: superseded by [[new]]\n- ADR 2\n  - Status: accepted\n",
        "```\nStatus: superseded by [[new]]\n```\n",
    ],
)
def test_those_words_elsewhere_or_in_part_retire_nothing(text):
    assert parse(text).superseded_by is None


def test_deep_nesting_loses_nothing_after_it():
    text = "- " * 500 + "deep\n\n# After\n\nKept. ^k\n"
    assert facts(text) == ["Kept. ^k"]


@pytest.mark.parametrize(
    "text",
    [
        "a" * 5_000_001,
        "\n" * 200_001,
        ("|a" * 250 + "\n" + "|-" * 250 + "\n" + "a\n" * 250 + "\n") * 99,
    ],
    ids=["characters", "lines", "cells"],
)
def test_hard_limits_are_refused(text):
    with pytest.raises(Refusal, match="Split it") as refusal:
        parse(text)
    assert refusal.value.code == "TOO_LARGE"


def test_one_table_cannot_pass_the_limit_on_cells(monkeypatch):
    monkeypatch.setattr("onefact.model.limits.MARKDOWN_TOKENS", 100)
    with pytest.raises(Refusal, match="table cells"):
        parse("|a|b|\n|-|-|\n" + "|1|2|\n" * 50)


def test_brackets_are_limited_over_the_whole_text_but_not_in_code(monkeypatch):
    monkeypatch.setattr("onefact.model.limits.MARKDOWN_BRACKETS", 100)
    assert parse("```\n" + "[" * 200 + "\n```\n").blocks
    with pytest.raises(Refusal, match="square brackets"):
        parse("[a\n\n" * 101)
