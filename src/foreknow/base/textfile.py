"""Bytes to text, for files as people really save them."""

import codecs

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE = 8000


def decode(data: bytes) -> str | None:
    """The text with `\\n` line ends, or None for a binary file."""
    encoding = _wide_or_marked(data)
    if encoding:
        text = data.decode(encoding, "replace")
    elif b"\0" in data[:_SAMPLE]:
        return None
    else:
        text = decode_line(data)
    if "\r" not in text:
        return text
    # As in git, a stray CR among LF line ends starts no line.
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")


def decode_line(data: bytes) -> str:
    """UTF-8 where that is valid, else the Western Windows code page, else Latin-1."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        try:
            return data.decode("cp1252")
        except UnicodeDecodeError:
            return data.decode("latin-1")


def _wide_or_marked(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    sample = data[:_SAMPLE]
    if b"\0" not in sample or len(data) % 2:
        return None
    # UTF-16 without a mark: mostly ASCII, so every other byte is zero.
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) * 0.35 and min(even, odd) < len(sample) * 0.01:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None
