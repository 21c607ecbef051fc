import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onefact.markdown.encoding import decode, encode
from onefact.model.refusals import Refusal

TEXT = "---\r\ntitle: Kühlung\r\n---\r\n„Preis“: 3 €\n"


@pytest.mark.parametrize(
    ("mark", "codec"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "utf-16-le"),
        (b"", "utf-16-be"),
        (b"", "cp1252"),
    ],
)
def test_every_encoding_reads_the_same_and_comes_back_exactly(mark, codec):
    data = mark + TEXT.encode(codec)
    text, name = decode(data)
    assert text == TEXT
    assert encode(text, name) == data


def test_a_stray_nul_leaves_utf8_as_it_is():
    assert decode(b"# Pump\0 notes\n") == ("# Pump\0 notes\n", "utf-8")


@pytest.mark.parametrize("text", ["Pump → 泵", "Ã¼"])
def test_text_that_the_old_encoding_would_garble_becomes_utf8(text):
    assert encode(text, "windows-1252") == text.encode()


@pytest.mark.parametrize(
    "data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1", bytes(range(256)), bytes(64), b"\xff\xfea"]
)
def test_binary_is_refused_with_the_fix(data):
    with pytest.raises(Refusal, match="UTF-8"):
        decode(data)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE]), st.binary(max_size=12))
def test_whatever_is_read_is_written_back_exactly(mark, rest):
    try:
        text, name = decode(mark + rest)
    except Refusal:
        return
    assert encode(text, name) == mark + rest
