"""Finds known secret values in text, also where a test runner has shortened, escaped, wrapped or diffed them."""

import re
from collections.abc import Iterator
from functools import lru_cache

Span = tuple[int, int]

_SEED = 6  # letters and digits in a row that text must share with a secret
_SHORTEST_END = 4  # of what is left of a secret beside an ellipsis
# Escapes and punctuation are passed over, so that one comparison serves every way of writing the same value.
_SKIPPED = (
    r"\x1b\[[0-9;]*m|\\{1,4}(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrt])|%[0-9A-F]{2}|&(?:#x?[0-9a-fA-F]{2,6}|[a-z]{2,4});"
    r"|[^A-Za-z0-9]"
)
_ELLIPSIS = r"\.\.\.|…|\[\d+ chars\]|\*{3,}"


def find(text: str, known: tuple[str, ...]) -> list[Span]:
    """Where the `known` values, or telling parts of them, are in the text. The spans have no order, and may overlap."""
    known = tuple(filter(None, known))
    return (
        [*_whole_values(text, known), *_shortened_values(text, known), *_shared_pieces(text, known)]
        if known and text
        else []
    )


def _whole_values(text: str, known: tuple[str, ...]) -> Iterator[Span]:
    for spelling in _encodings(known):
        is_word = len(spelling) < 8 or (spelling.isalpha() and len(spelling) < 12)
        position = -1
        while (position := text.find(spelling, position + 1)) >= 0:
            end = position + len(spelling)
            if not (is_word and (text[position - 1 : position].isalnum() or text[end : end + 1].isalnum())):
                yield position, end


@lru_cache(maxsize=8)
def _encodings(known: tuple[str, ...]) -> set[str]:
    """The values as they are, and as JSON, Python, URLs, hex and base64 would encode them."""
    import base64
    import json
    from urllib.parse import quote

    encoded = set(known)
    for value in known:
        data = value.encode("utf-8", "replace")
        encoded |= {json.dumps(value)[1:-1], repr(data)[2:-1], quote(data, safe="")}
        if len(data) >= 8:
            encoded.add(data.hex())
            # In a longer text, such as `user:password`, a value may start at any of three places in a group.
            for skip in range(3):
                groups = data[skip : skip + (len(data) - skip) // 3 * 3]
                encoded.add(base64.b64encode(groups).decode())
            encoded.add(base64.b64encode(data).decode())
    return encoded


def _shortened_values(text: str, known: tuple[str, ...]) -> Iterator[Span]:
    """The start of a secret before an ellipsis, and its end after one."""
    for gap in re.finditer(_ELLIPSIS, text):
        before, after = text[max(0, gap.start() - 200) : gap.start()], text[gap.end() : gap.end() + 200]
        for value in known:
            if value[:2] not in before and value[-2:] not in after:
                continue
            sizes = range(min(len(value), 200), 1, -1)
            head = next((size for size in sizes if before.endswith(value[:size])), 0)
            tail = next((size for size in sizes if after.startswith(value[-size:])), 0)
            if head and tail and head + tail > _SHORTEST_END:
                yield gap.start() - head, gap.end() + tail
            elif head >= _SHORTEST_END and _is_cut_value(value[:head], before[-head - 1 : -head]):
                yield gap.start() - head, gap.start()
            elif tail >= _SHORTEST_END and _is_cut_value(value[-tail:], after[tail : tail + 1]):
                yield gap.end(), gap.end() + tail


def _is_cut_value(piece: str, beside: str) -> bool:
    """Whether a piece next to an ellipsis is part of a value. A plain word there is prose, unless it is quoted."""
    return not piece.isalpha() or (beside != "" and beside in "'\"<>[]=")


def _shared_pieces(text: str, known: tuple[str, ...]) -> Iterator[Span]:
    """Stretches that the text shares with a secret, when both are reduced to letters and digits."""
    seeds, reduced = _seeds(known), re.sub(_SKIPPED, "", text).lower()
    offsets: list[int] = []
    covered = 0
    for position in [
        position for position in range(len(reduced) - _SEED + 1) if reduced[position : position + _SEED] in seeds
    ]:
        if position + _SEED <= covered:
            continue
        for value, letters, start in seeds[reduced[position : position + _SEED]]:
            size = _SEED
            while (
                start + size < len(letters)
                and reduced[position + size : position + size + 1] == letters[start + size].lower()
            ):
                size += 1
            offsets = offsets or _kept_offsets(text)
            first, last = offsets[position], offsets[position + size - 1] + 1
            if _reveals_secret(value, letters[start : start + size], size == len(letters), text[first:last]):
                covered = max(covered, position + size)
                yield first, last


def _reveals_secret(value: str, piece: str, is_whole: bool, written: str) -> bool:
    """Whether a shared piece is telling enough to mask. A secret made of words shares pieces with ordinary text."""
    changes = len(re.findall(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z][^a-z])", piece))
    if changes >= 2 and (len(piece) >= 8 or written.isalnum()):
        return True
    if " " in written and " " not in value:
        return False
    return len(piece) >= 16 or (is_whole and len(piece) >= 8 and not value.isalpha())


@lru_cache(maxsize=8)
def _seeds(known: tuple[str, ...]) -> dict[str, list[tuple[str, str, int]]]:
    """For each short stretch of a secret: the secret, its letters and digits, and where the stretch starts in them."""
    seeds: dict[str, list[tuple[str, str, int]]] = {}
    for value in known:
        letters = re.sub(_SKIPPED, "", value)
        for start in range(len(letters) - _SEED + 1):
            owners = seeds.setdefault(letters[start : start + _SEED].lower(), [])
            if len(owners) < 8:  # padding repeats one stretch many times
                owners.append((value, letters, start))
    return seeds


def _kept_offsets(text: str) -> list[int]:
    """Where in the text each letter and digit is that is not skipped."""
    offsets: list[int] = []
    position = 0
    for skipped in re.finditer(_SKIPPED, text):
        offsets += range(position, skipped.start())
        position = skipped.end()
    return [*offsets, *range(position, len(text))]
