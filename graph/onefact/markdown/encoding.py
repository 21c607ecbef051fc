"""Bytes to text and back, so that a file is exported exactly as it came."""

import codecs
import re

from onefact.model.refusals import Code, Refusal

_WINDOWS = "windows-1252"
# Each name gives the byte order mark and the codec. UTF-32's mark begins with UTF-16's.
_UNICODE = {
    "utf-8-bom": (codecs.BOM_UTF8, "utf-8"),
    "utf-32-le-bom": (codecs.BOM_UTF32_LE, "utf-32-le"),
    "utf-32-be-bom": (codecs.BOM_UTF32_BE, "utf-32-be"),
    "utf-16-le-bom": (codecs.BOM_UTF16_LE, "utf-16-le"),
    "utf-16-be-bom": (codecs.BOM_UTF16_BE, "utf-16-be"),
    "utf-16-le": (b"", "utf-16-le"),
    "utf-16-be": (b"", "utf-16-be"),
    "utf-8": (b"", "utf-8"),
}
# Windows reads its five unassigned bytes as control characters; Python's codec refuses them.
_WINDOWS_TABLE = "".join(bytes([b]).decode("cp1252", "ignore") or chr(b) for b in range(256))
_WINDOWS_BYTES = {ord(character): byte for byte, character in enumerate(_WINDOWS_TABLE)}
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def decode(data: bytes) -> tuple[str, str]:
    """The text without its byte order mark, and the name that `encode` needs to restore it."""
    for name, (mark, codec) in _UNICODE.items():
        if mark and data.startswith(mark):
            text = _read(data[len(mark) :], codec)
            if text is None or _is_binary(text):
                raise Refusal(
                    Code.INVALID,
                    f"The file is marked as {codec.upper()} but is damaged or cut off. "
                    "Open it in an editor and save it as UTF-8.",
                )
            return text, name
    for name in (*_unmarked_utf16(data), "utf-8"):
        text = _read(data, name)
        if text is not None and not _is_binary(text):
            return text, name
    text = data.decode("latin-1").translate(_WINDOWS_TABLE)
    if "\0" in text or _is_binary(text):
        raise Refusal(
            Code.INVALID,
            "The file holds binary data, not text. Save it as UTF-8, or take it out of the folder.",
        )
    return text, _WINDOWS


def encode(text: str, encoding: str) -> bytes:
    """The inverse of `decode`. Gives UTF-8 where the encoding cannot hold the text."""
    text = _SURROGATE.sub("\ufffd", text)
    try:
        if encoding == _WINDOWS:
            data = codecs.charmap_encode(text, "strict", _WINDOWS_BYTES)[0]
        else:
            mark, codec = _UNICODE.get(encoding, _UNICODE["utf-8"])
            data = mark + text.encode(codec)
        # With no mark, new text may come out as bytes that read as another encoding.
        if encoding == "utf-8" or decode(data)[0] == text:
            return data
    except (UnicodeEncodeError, Refusal):
        pass
    return text.encode("utf-8")


def _read(data: bytes, codec: str) -> str | None:
    try:
        return data.decode(codec)
    except UnicodeDecodeError:
        return None


def _unmarked_utf16(data: bytes) -> tuple[str, ...]:
    """Spaces, line ends and Latin letters leave a zero in every second byte."""
    even, odd = data[0::2].count(0), data[1::2].count(0)
    most = max(even, odd)
    if most <= 4 * min(even, odd):
        return ()
    if most * 4 < len(data) and _read(data, "utf-8") is not None:
        newline = b"\n\0" if odd > even else b"\0\n"
        if most * 20 < len(data) or newline not in data:
            return ()
    return ("utf-16-le",) if odd > even else ("utf-16-be",)


def _is_binary(text: str) -> bool:
    return len(_CONTROL.findall(text)) > max(2, len(text) // 50)
