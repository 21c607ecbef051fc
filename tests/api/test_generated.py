import pytest

from scripts.generate import ROOT, generated


@pytest.mark.parametrize(("name", "text"), generated().items(), ids=generated())
def test_a_generated_file_equals_the_code(name, text):
    assert (ROOT / name).read_text(encoding="utf-8") == text, "Run: make docs"
