import pytest
import yaml

from onefact.markdown import patch
from onefact.markdown.parser import parse, statement
from onefact.model.refusals import Refusal

TABLE = "| a |\n|---|\n| 1 |"


@pytest.fixture(params=["\n", "\r\n", "\r"], ids=["lf", "crlf", "cr"])
def edit(request):
    """Patches the part with this heading or key, in a document with each kind of line end."""

    def run(function, text, name, *arguments):
        parsed = parse(text.replace("\n", request.param))
        named = (p for p in parsed.parts if name in (p.key, p.anchor, str(p.dated)))
        result = function(parsed, next(named) if name else None, *arguments)
        assert not set(result.replace(request.param, "")) & set("\r\n")
        return result.replace(request.param, "\n")

    return run


@pytest.mark.parametrize(
    ("text", "body", "expected"),
    [
        ("# A\n\nold\n\n## B\nb\n\n\n# C\n", "new\r\n", "# A\n\nnew\n\n\n# C\n"),
        ("# A\nold\n# C\n", "# Z\n\nnew", "# Z\n\nnew\n# C\n"),
        ("# A\n# C\n", "new", "# A\n\nnew\n\n# C\n"),
        ("x\n# A", "new", "x\n# A\n\nnew\n"),
        ("# A\n\nold\n\n# C\n", "", "# A\n\n# C\n"),
        ("# A\nold\n# C\n", "<div>", "# A\n<div>\n\n# C\n"),
    ],
)
def test_a_section_is_replaced_under_its_heading(edit, text, body, expected):
    assert edit(patch.replace_section, text, "a", body) == expected


@pytest.mark.parametrize(
    ("text", "new", "expected"),
    [
        ("# A\na\n\n## B\nb\n", "x", "# A\na\n\nx\n\n## B\nb\n"),
        ("# A\n* a\n", "- x\n- y", "# A\n* a\n* x\n* y\n"),
        ("# A\n1. a\n\n2. b\n# C\n", "1. x", "# A\n1. a\n\n2. b\n\n3. x\n\n# C\n"),
        ("# A\n- a", "x", "# A\n- a\n\nx\n"),
        (f"# A\n{TABLE}\n", "| 2 |", f"# A\n{TABLE}\n| 2 |\n"),
    ],
)
def test_appended_text_goes_before_subsections_and_joins_lists(edit, text, new, expected):
    assert edit(patch.append, text, "a", new) == expected


@pytest.mark.parametrize(
    ("text", "new", "expected"),
    [
        ("# A\n## B\n", "x\ny ^old", "# A\n## B\n\nx\ny ^k\n"),
        ("- a\n", "- x\n  - y", "- a\n- x ^k\n  - y\n"),
        ("- a\n", "- x\n- y", "- a\n\n* x\n* y\n\n^k\n"),
        ("---\na: b\n---\n", TABLE, f"---\na: b\n---\n\n{TABLE}\n\n^k\n"),
    ],
)
def test_an_added_fact_takes_in_nothing_that_was_there(edit, text, new, expected):
    assert edit(patch.add_fact, text, None, new, "k") == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a (Quelle: [[s]]) (about: t) ^k", "b", "b (Quelle: [[s]]) (about: t) ^k"),
        ("a (source: [[s]]) (about: t) ^k", "b (source: u) ^k", "b (source: u) (about: t) ^k"),
        ("- p\n  * 07.07.2026: a ^k\n  * q", "b\nc", "- p\n  * 07.07.2026: b\n    c ^k\n  * q"),
        ("3. 2026-07-07: a ^k", "- 2026-08-08: b", "3. 2026-08-08: b ^k"),
        ("> - a ^k\n> - z", "b\nc", "> - b\n>   c ^k\n> - z"),
        ("- p\n\t- a ^k", "b\nc", "- p\n\t- b\n\t  c ^k"),
        ("- a ^k\n  - c ^c", "b", "- b ^k\n  - c ^c"),
        ("a (source: s) ^k", TABLE, f"{TABLE}\n\n(source: s)\n\n^k"),
        (f"{TABLE}\n\n(source: s)\n\n^k", "b", "b (source: s) ^k"),
        ("> [!tip]\n> a\n\n^k", "b", "> [!tip]\n> b\n\n^k"),
    ],
)
def test_a_revised_fact_keeps_marker_date_notes_and_key(edit, old, new, expected):
    assert edit(patch.replace_fact, f"# A\n{old}\n", "k", new) == f"# A\n{expected}\n"


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("a\n\nb ^k\n\nc\n", "k", "a\n\nc\n"),
        ("a\n\nb ^k\n", "k", "a\n"),
        ("b ^k\n\nc\n", "k", "c\n"),
        ("- a\n  - b ^k\n- c\n", "k", "- a\n- c\n"),
        ("a\n1. b ^k\n2. c\n", "k", "a\n\n2. c\n"),
        ("a\n\n- b ^k\n- c\n", "k", "a\n\n- c\n"),
        ("# A\n\n## B\nb\n### C\n\n## D\n", "b", "# A\n\n## D\n"),
        ("- a\n\nb ^k\n\n- c\n- d\n\n^j\n", "k", "- a\n\n<!-- -->\n\n- c\n- d\n\n^j\n"),
    ],
)
def test_removal_leaves_no_gap_and_merges_nothing(edit, text, name, expected):
    assert edit(patch.remove, text, name) == expected


def test_an_item_replaced_by_an_embed_stays_an_item(edit):
    assert edit(patch.replace_part, "- a ^k\n- b\n", "k", "![[x#^y]]") == "- ![[x#^y]]\n- b\n"


@pytest.mark.parametrize(
    ("text", "quote", "expected"),
    [
        (
            "Kept for\n**30** days.\n\nOther\n",
            "for  30 days",
            "Kept for\n**30** days. ^k\n\nOther\n",
        ),
        ("- one\n- one more\n", "one", "- one ^k\n- one more\n"),
        (f"{TABLE}\n\n(source: s)\n", "| 1 |", f"{TABLE}\n\n(source: s) ^k\n"),
        ("Said.\n\n(source: s)\n", "Said", "Said.\n\n(source: s) ^k\n"),
        ("Fine. (source: [a](b.md#^c))\n", "Fine", "Fine. (source: [a](b.md#^c)) ^k\n"),
        ("```\nrun it\n```\nThen\n", "run", "```\nrun it\n```\n\n^k\n\nThen\n"),
        ("a ^j\n\nb ^j\n", "b", "a ^j\n\nb ^k\n"),
    ],
)
def test_marking_adds_only_the_key(text, quote, expected):
    assert patch.mark_fact(parse(text), quote, "k") == expected


def test_a_section_narrows_an_ambiguous_quote():
    parsed = parse("# A\nsame\n# B\nsame\n")
    assert patch.mark_fact(parsed, "same", "k", parsed.parts[1]) == "# A\nsame\n# B\nsame ^k\n"


DOC = parse("## A\n\nsame one\n\nsame two ^k\n\n#### B\n")
SECTION, FACT = DOC.parts[:2]


@pytest.mark.parametrize(
    ("call", "code", "says"),
    [
        (lambda: patch.replace_section(DOC, SECTION, "x\n# Top"), "INVALID", "###"),
        (lambda: patch.replace_section(DOC, SECTION, "```\nx"), "INVALID", "Close it"),
        (lambda: patch.replace_section(DOC, FACT, "x"), "INVALID", "section"),
        (lambda: patch.append(DOC, SECTION, "### Adopts B"), "INVALID", "heading"),
        (lambda: patch.append(DOC, None, "x ^k"), "INVALID", "another key"),
        (lambda: patch.append(DOC, None, " \n"), "INVALID", "nothing"),
        (lambda: patch.append(parse("```\nopen"), None, "x"), "INVALID", "unclosed"),
        (lambda: patch.add_fact(DOC, None, "x\n\ny", "j"), "INVALID", "one paragraph"),
        (lambda: patch.add_fact(DOC, None, "", "j"), "INVALID", "no words"),
        (lambda: patch.add_fact(DOC, None, "x", "größe"), "INVALID", "Latin"),
        (lambda: patch.add_fact(DOC, None, "x", "K"), "ALREADY_EXISTS", "Revise"),
        (lambda: patch.replace_fact(DOC, FACT, "x ^j"), "INVALID", "keeps"),
        (lambda: patch.replace_fact(DOC, FACT, "(source: x)"), "INVALID", "no words"),
        (lambda: patch.mark_fact(DOC, "same", "j"), "AMBIGUOUS", "lines 3, 5"),
        (lambda: patch.mark_fact(DOC, "three", "j"), "NOT_FOUND", "one block"),
        (lambda: patch.mark_fact(DOC, "two", "j"), "ALREADY_EXISTS", "Cite"),
        (lambda: patch.add_sources("x", ["a.png"]), "INVALID", "file:"),
        (
            lambda: patch.set_front_matter(parse("---\na: b: c\n---\n"), "a", "x"),
            "INVALID",
            "line 2",
        ),
    ],
)
def test_a_refusal_names_its_cause(call, code, says):
    with pytest.raises(Refusal, match=says) as refusal:
        call()
    assert refusal.value.code == code


def test_sources_go_before_the_key_and_are_not_repeated():
    refs = ["a#^b@2", "https://x.example/y", "ticket:1", "old"]
    assert patch.add_sources("- x (source: [[old]]) ^k", refs) == (
        "- x (source: [[old]]) (source: [[a#^b@2]], https://x.example/y, ticket:1) ^k"
    )
    assert patch.add_sources(f"{TABLE}\n\n^k", ["a"]) == f"{TABLE}\n\n(source: [[a]])\n\n^k"


@pytest.mark.parametrize(
    "ref", ["a#[x] | y", "file:my notes (1.pdf", "https://x.example/a.", "a :)"]
)
def test_an_awkward_ref_reads_back_as_given(ref):
    assert [link.target for link in statement(patch.add_sources("x", [ref])).links] == [ref]


@pytest.mark.parametrize(
    ("text", "key", "value", "expected"),
    [
        ("# A\r\n", "when", "Early", "---\r\nwhen: Early\r\n---\r\n# A\r\n"),
        ("---\nWann: x # why\nb: c\n---\n", "when", "no", '---\nWann: "no" # why\nb: c\n---\n'),
        ("---\nwhen: |\n  x\n\nb: c\n---\n", "when", "new", "---\nwhen: new\n\nb: c\n---\n"),
        (
            "---\nstichworte:\n- a\n---\n",
            "keywords",
            ["ab", "1"],
            '---\nstichworte: [ab, "1"]\n---\n',
        ),
        ("---\nwhen:\nb: c\n---\n", "when", None, "---\nb: c\n---\n"),
        ("---\nwhen: x\n---\n# A\n", "when", None, "# A\n"),
        ("---\n  b: c\n---\n", "when", "new", "---\n  b: c\n  when: new\n---\n"),
    ],
)
def test_one_front_matter_key_is_set(text, key, value, expected):
    assert patch.set_front_matter(parse(text), key, value) == expected


@pytest.mark.parametrize(
    "value", ["a: b", "x\n---\ny", "[[a]]", "007", "# x", "😀 \"'\\\x85\0 z", "null"]
)
def test_a_value_stays_text_for_any_yaml_reader(value):
    text = patch.set_front_matter(parse(""), "title", value)
    assert yaml.safe_load(text.removesuffix("---\n")) == {"title": value}


def test_a_fact_stands_alone_when_taken_out():
    parsed = parse("> - p\r\n>   - a [b][r]\r\n>     c ^k\r\n>     - d\r\n\r\n[r]: x.md\r\n")
    text = patch.fact_text(parsed, parsed.parts[1])
    assert text == "- a [b](<x.md>)\n  c ^k\n  - d"
    assert statement(text).claim == parsed.parts[1].claim


def test_a_suggested_key_is_readable_and_free():
    assert patch.suggest_key("Backups are kept for 30 days.", []) == "backups-kept-days"
    assert patch.suggest_key("- 2026-07-07: Die Größe ist 3.", ["Groesse"]) == "groesse-2"
    assert patch.suggest_key("仓库", ["fact", "fact-2"]) == "fact-3"
