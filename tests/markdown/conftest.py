import pytest


@pytest.fixture(scope="session")
def assert_sane():
    """Checks what holds of the spans of any parsed text."""

    def check(parsed):
        text, parts = parsed.text, parsed.parts
        ends = {}
        for index, part in enumerate(parts):
            assert ends.get(part.parent, 0) <= part.start < part.end <= len(text)
            ends[part.parent] = part.end
            if part.parent is not None:
                parent = parts[part.parent]
                assert part.parent < index and parent.kind == "Section"
                assert parent.body_start <= part.start and part.end <= parent.end
            if part.kind == "Fact":
                assert text[part.end - 1] not in "\r\n"
                assert part.dated or f"^{part.key}" in text[part.start : part.end]
            for link in part.links:
                assert part.start <= link.start < link.end <= part.end
                if link.kind != "source" and part.kind != "FrontMatter":
                    assert text[link.start] in "![<" and text[link.end - 1] in "])>"
        at = 0
        for block in parsed.blocks:
            part = parts[block.part]
            assert max(at, part.start) <= block.start < block.end <= part.end
            at = block.end
        assert all(0 <= p.start <= p.end <= len(text) for p in parsed.problems)

    return check
