"""Seeded random documents: what must hold for all of them."""

import random
import re

from onefact.markdown import patch
from onefact.markdown.parser import parse, statement
from onefact.model.refusals import Refusal

WORDS = ["pump", "Kühlung", "30", "**valve**", "`x y`", "[[a b|c]]", "[d](e.md)", "~~old~~", "(so)"]
# `{}` is a sentence, and `§` a place for a source note and a key.
SHAPES = [
    "{}§",
    "- {}§\n- {}§",
    "1. {}§\n   - {}§\n2. {}",
    "* 2026-07-07: {}§",
    "> {}§",
    "> - {}§\n> - {}",
    "| h |\n|---|\n| cell |\n\n§",
    "```\ncode\n```\n\n§",
    "## Heading",
    "### Deeper",
]
SCRAPS = [
    *("\n", "\n\n", "\r", "\r\n", " ", "    ", "\t", "\0", "\u00a0", "\u2028", "\x0c", "\ufeff"),
    *("- ", "1. ", "> ", "# ", "---\n", "===", "```", "`", "|", "|-|\n", "*", "~~", "\\", "<div>"),
    *("[[", "]]", "[[a]]", "![", "[", "](b.md)", "(source: ", "(about: ", ")", "a: ", "&a ", "*a"),
    *(" ^k", "^j\n", "- 2026-07-07: ", "word", "\ud83c", "[r]: c.md\n", "[r]", "https://x.y/z"),
]


def document(seed, *, marked=True, wrapped=False):
    content, form = random.Random(seed), random.Random(-seed)
    blocks = []
    for _ in range(content.randint(1, 7)):
        shape = content.choice(SHAPES)
        while "{}" in shape:
            words = ["Say", *content.choices(WORDS, k=3), f"w{content.getrandbits(40)}w"]
            gap = "\n" if wrapped and form.random() < 0.7 else " "
            shape = shape.replace("{}", gap.join(words), 1)
        while "§" in shape:
            note = content.choice(["", " (source: [[s]], a call)"])
            key = content.choice(["", f" ^k{content.getrandbits(40)}"])
            shape = shape.replace("§", note + key if marked else "", 1)
        blocks.append(shape)
    return ("\n\n".join(blocks) + "\n").replace("\n", content.choice(["\n", "\r\n"]))


def facts(text):
    return {p.key: p.fingerprint for p in parse(text).parts if p.key}


def sections(text):
    parsed = parse(text)
    return parsed.fingerprint, [p.fingerprint for p in parsed.parts if p.kind == "Section"]


def test_keys_notes_and_wrapping_change_no_fingerprint():
    for seed in range(300):
        text, wrapped = document(seed), document(seed, wrapped=True)
        assert sections(text) == sections(document(seed, marked=False)) == sections(wrapped)
        assert facts(text) == facts(wrapped)


def test_patching_one_fact_leaves_the_others():
    for seed in range(120):
        parsed = parse(document(seed, wrapped=seed % 2))
        before = facts(parsed.text)
        for part in (p for p in parsed.parts if p.key):
            others = {key: value for key, value in before.items() if key != part.key}
            revised = patch.replace_fact(parsed, part, "New\nwords.")
            assert facts(revised) == {**others, part.key: statement("New words.").fingerprint}
            assert revised.startswith(parsed.text[: part.start])
            assert revised.endswith(parsed.text[part.end :])
            assert facts(patch.remove(parsed, part)) == others
            embedded = facts(patch.replace_part(parsed, part, "![[x#^y]]"))
            # An item that is a fact takes in what is nested in it, unless that is a fact too.
            nested = parsed.text.endswith("   ", 0, part.start)
            assert embedded.keys() == others.keys() if nested else embedded == others
            alone = patch.add_sources(patch.fact_text(parsed, part), ["t#^u"])
            moved = patch.add_fact(parsed, parsed.parts[part.parent], alone, "moved")
            assert facts(moved) == {**before, "moved": part.fingerprint}


def test_any_block_outside_a_fact_can_be_marked():
    marked = 0
    for seed in range(150):
        parsed = parse(document(seed, wrapped=seed % 2))
        for block in parsed.blocks:
            name = re.search(r"w\d+w", block.plain)
            if name and parsed.parts[block.part].kind == "Section":
                after = patch.mark_fact(parsed, name[0], "new")
                assert after.replace(" ^new", "") == parsed.text
                assert facts(after).keys() == {*facts(parsed.text), "new"}
                marked += 1
    assert marked > 200


def test_a_section_replaced_by_its_own_text_is_unchanged():
    for seed in range(100):
        parsed = parse(document(seed))
        for part in (p for p in parsed.parts if p.kind == "Section"):
            for start in (part.start, part.body_start):
                body = parsed.text[start : part.end]
                assert patch.replace_section(parsed, part, body) == parsed.text


def scraps(seed):
    chance = random.Random(seed)
    return "".join(chance.choices(SCRAPS, k=chance.randint(1, 25)))


def test_any_text_parses(assert_sane):
    for seed in range(4000):
        assert_sane(parse(scraps(seed)))
        assert_sane(parse(f"---\na: {scraps(seed)[:12]}\n---\n"))


def test_any_patch_is_refused_or_keeps_the_other_keys():
    for seed in range(400):
        parsed, text = parse(scraps(seed) + "\n\nKept ^kept\n"), scraps(-seed - 1)[:20]
        calls = [
            (patch.append, None, text),
            (patch.add_fact, None, text, "new"),
            (patch.mark_fact, "word", "new"),
            (patch.set_front_matter, "when", text),
        ]
        for part in parsed.parts:
            if part.kind == "Fact" and part.key != "kept":
                calls += [(patch.replace_fact, part, text), (patch.remove, part)]
        for function, *arguments in calls:
            try:
                result = function(parsed, *arguments)
            except Refusal:
                continue
            assert ("kept" in facts(result)) >= ("kept" in facts(parsed.text))
