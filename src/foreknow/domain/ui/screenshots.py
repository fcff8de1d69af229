"""Marks our screenshots with a PNG text chunk, to tell them from other pictures."""

import struct
import zlib
from collections.abc import Iterator

from foreknow.domain.ui.browser import DESKTOP, PHONE

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_HEADER_END = len(_SIGNATURE) + 25
_NOTE = b"tEXtSoftware\0foreknow uicheck"
_CHUNK = struct.pack(">I", len(_NOTE) - 4) + _NOTE + struct.pack(">I", zlib.crc32(_NOTE))


def sign(picture: bytes) -> bytes:
    return picture[:_HEADER_END] + _CHUNK + picture[_HEADER_END:]


def is_signed(content: bytes) -> bool:
    return content.startswith(_SIGNATURE) and content.startswith(_CHUNK, _HEADER_END)


def may_be_of_first_release(content: bytes, is_phone: bool) -> bool:
    """Whether a PNG has our window's size and no metadata, like the unsigned screenshots of release 0.1.0."""
    if not content.startswith(_SIGNATURE) or len(content) < _HEADER_END:
        return False
    width, height = struct.unpack_from(">II", content, 16)
    fits = width >= PHONE[0] and height >= PHONE[1] if is_phone else width == DESKTOP[0] and height >= DESKTOP[1]
    return fits and set(_chunk_types(content)) - {b"sRGB"} == {b"IHDR", b"IDAT", b"IEND"}


def _chunk_types(content: bytes) -> Iterator[bytes]:
    offset = len(_SIGNATURE)
    while offset + 8 <= len(content):
        length, kind = struct.unpack_from(">I4s", content, offset)
        yield kind
        offset += length + 12
