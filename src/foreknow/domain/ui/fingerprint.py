"""A project's look: the values that it uses, and the names that it has for them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from foreknow.domain.ui import colour
from foreknow.domain.ui.reading import Context, Reading
from foreknow.domain.ui.records import COLOUR, FONT, KINDS, PILL, SHADOW, SPACING, Pair, Use, Value

_BASES = (8, 4, 5, 6)
_FINE = 2  # pixels; so small a space is an optical correction, and belongs to every scale
_HAIRLINE = 1  # makes up for a border, in any project
_SAME = 0.06  # pixels
_ROUNDING = 2  # steps of 255 that a colour may move when it is written as hsl() or oklch()
_TOKENS = 4  # kept for each value
# Names for the platform's own fonts, which differ in nothing that a designer chose.
_PLATFORM = re.compile(r"system-ui|-apple-system|blinkmacsystemfont|(?:ui-)?(?:sans-serif|monospace)")
_MONOSPACED = re.compile(r"mono|code|consol|courier|menlo|monaco")


class Fingerprint(NamedTuple):
    values: Mapping[str, Mapping[Value, Sequence[str]]]  # by kind, most used first, each with its tokens
    weak_pairs: frozenset[str]  # text on backgrounds that the project lives with, although they fail
    context: Context
    sources: Sequence[str] = ()

    def has(self, use: Use) -> bool:
        known = self.values[use.kind]
        if use.value in known or (use.kind == SPACING and float(use.value) <= _HAIRLINE):
            return True
        factors = (1, *use.scales)
        if isinstance(use.value, float):
            return any(_agree([use.value], [float(other)], factors) for other in known)
        if use.kind == SHADOW:
            # Where a variable gave the colour, only the shape is known. In a page, any variable may have.
            mine = use.value
            shapes = (str(other) for other in known if use.scales or "#" not in mine or "#" not in str(other))
            alike = (other for other in shapes if other.count("inset") == mine.count("inset"))
            return any(_agree(_lengths(mine), _lengths(other), factors) for other in alike)
        if use.kind == COLOUR and not use.written.startswith("#") and "(" in use.written and "rgb" not in use.written:
            own = bytes.fromhex(use.value[1:])
            steps = (zip(own, bytes.fromhex(str(other)[1:]), strict=True) for other in known)
            return any(all(abs(a - b) <= _ROUNDING for a, b in channels) for channels in steps)
        return use.kind == FONT and _PLATFORM.fullmatch(use.value) is not None

    def nearest(self, use: Use) -> list[Value]:
        """The closest value. If that has no token, also the closest that has one, unless it is over twice as far."""
        known = self.values[use.kind]
        far = {value: distance(use.kind, use.value, value) for value in known}
        ranked = sorted(known, key=lambda value: (far[value], not known[value]))
        named = [value for value in ranked if known[value] and far[value] <= 2 * far[ranked[0]]]
        return list(dict.fromkeys(ranked[:1] + named[:1]))


def take(reading: Reading, sources: Sequence[str] = ()) -> Fingerprint:
    counts = Counter((use.kind, use.value) for use in reading.uses)
    names: dict[tuple[str, Value], set[str]] = defaultdict(set)
    for use in reading.uses:
        if use.token:
            names[use.kind, use.value].add(use.token)
    values: dict[str, dict[Value, Sequence[str]]] = {kind: {} for kind in KINDS}
    for kind, value in sorted(counts, key=lambda key: (-counts[key], key)):
        values[kind][value] = sorted(names[kind, value], key=lambda name: (not is_variable(name), len(name), name))[
            :_TOKENS
        ]
    weak = frozenset(pair_key(pair) for pair in reading.pairs if colour.ratio(*pair[:2]) < colour.AA)
    return Fingerprint(values, weak, reading.context, sources)


def is_variable(token: str) -> bool:
    """Any other token is a Tailwind class."""
    return token.startswith(("var(", "theme(", "$", "@"))


def pair_key(pair: Pair) -> str:
    return f"{pair.foreground.over(pair.background).hex} on {pair.background.hex}"


def spelled(value: Value) -> str:
    return value if isinstance(value, str) else f"{value:g}px"


def hue_buckets(palette: Iterable[Value]) -> int:
    """How many twelfths of the colour wheel are in use."""
    return len({int(hue // 30) for value in palette if (hue := colour.hue(str(value))) is not None})


def scale(lengths: Iterable[Value]) -> tuple[int | None, float]:
    """The step that most lengths are multiples of, and the share of them that are."""
    distinct = {float(length) for length in lengths}
    if not distinct:
        return None, 1.0
    shares = {base: sum(is_on_scale(length, base) for length in distinct) / len(distinct) for base in _BASES}
    base = max(shares, key=shares.__getitem__)
    return base, shares[base]


def is_on_scale(length: float, base: int) -> bool:
    step = 2 if base == 4 and length < 16 else base  # the 4px scale has half steps at its small end
    return length <= _FINE or abs(length - round(length / step) * step) < _SAME


def distance(kind: str, one: Value, other: Value) -> float:
    if not isinstance(one, str) or not isinstance(other, str):
        return abs(float(one) - float(other)) if (one == PILL) == (other == PILL) else PILL
    if kind == COLOUR:
        return colour.distance(one, other)
    if kind == SHADOW:
        gaps = (abs(a - b) for a, b in zip(_lengths(one)[:4], _lengths(other), strict=False))
        return sum(gaps) + 100 * (one.startswith("inset") != other.startswith("inset"))
    return float(bool(_MONOSPACED.search(one)) != bool(_MONOSPACED.search(other)))


def _lengths(shadow: str) -> list[float]:
    """Four a layer."""
    return [float(word.removesuffix("px")) for word in shadow.replace(",", "").split() if word[0] not in "i#"]


def _agree(lengths: Sequence[float], others: Sequence[float], factors: Iterable[float]) -> bool:
    return len(lengths) == len(others) and any(
        all(abs(mine * factor - theirs) < _SAME for mine, theirs in zip(lengths, others, strict=True))
        for factor in factors
    )
