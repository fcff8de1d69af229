"""Bytes to text. Each function makes one library call, and loads its library only then."""

import codecs

from foreknow.base.named_tuple import NamedTuple

_BINARY_SAMPLE = 8000  # as in git, a NUL this early marks a binary file
# The first that fits is taken. The library's own order would read some valid UTF-8 as a code page.
_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252", "latin_1"]


class SavedText(NamedTuple):
    """A file's text with its own line ends, and what is needed to write it back byte for byte."""

    text: str
    encoding: str = "utf_8"
    bom: str = ""

    def encode(self, text: str) -> bytes:
        """Raises `UnicodeEncodeError` if the file's encoding lacks a character."""
        return (self.bom + text).encode(self.encoding)


def decode(data: bytes) -> str | None:
    """Source text with `\\n` line ends, or None for a binary file.

    It reads UTF-8, and UTF-16 after a BOM. A byte of any other encoding becomes U+FFFD.
    """
    return _normalized(decode_verbatim(data))


def decode_verbatim(data: bytes) -> str:
    """As `decode`, but with the text's own line ends and NUL characters."""
    import webencodings

    text: str = webencodings.decode(data, webencodings.UTF8)[0]
    return text


def decode_any(data: bytes) -> str | None:
    """As `decode`, but also for UTF-32 and the Western Windows code page. For files that people type, like settings.

    Its library takes about 20 ms to load, so it is not for source files.
    """
    return _normalized(as_saved(data).text)


def as_saved(data: bytes) -> SavedText:
    """The text exactly as it is in the file. Any bytes decode, so a binary file shows only by its NUL characters."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, threshold=float("inf"), cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    match = min(matches, key=lambda candidate: _ENCODINGS.index(candidate.encoding))
    if not match.bom:
        return SavedText(str(match), match.encoding)
    byte_order = "" if match.encoding == "utf_8" else "_le" if data.startswith(codecs.BOM_LE) else "_be"
    return SavedText(str(match), match.encoding + byte_order, "\ufeff")


def _normalized(text: str) -> str | None:
    if "\0" in text[:_BINARY_SAMPLE]:
        return None
    if "\r" not in text:
        return text
    # As in git, a stray CR among LF line ends starts no line.
    return text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
