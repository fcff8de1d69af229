"""A project's design fingerprint: the colours, spacing, fonts, radii and shadows it uses, and its tokens for them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.ui import colour
from foreknow.domain.ui.reading import ParsedStyles, StyleContext
from foreknow.domain.ui.records import COLOUR, FONT, KINDS, PILL, SHADOW, SPACING, ColourPair, Value, ValueUse

_BASES = (8, 4, 5, 6)
_OPTICAL_CORRECTION = 2  # pixels; a space this small fits every scale
_HAIRLINE = 1  # pixels; it offsets a border, so any project may use it
_TOLERANCE = 0.06  # pixels
_ROUNDING = 2  # steps of 255 that a colour may move when it is written as hsl() or oklch()
_MOST_TOKENS = 4  # kept for each value
# Names for the system font, which all count as the same.
_SYSTEM_FONTS = re.compile(r"system-ui|-apple-system|blinkmacsystemfont|(?:ui-)?(?:sans-serif|monospace)")
_MONOSPACED = re.compile(r"mono|code|consol|courier|menlo|monaco")


class Fingerprint(NamedTuple):
    values: Mapping[str, Mapping[Value, Sequence[str]]]  # by kind, most used first, each with its tokens
    weak_pairs: frozenset[str]  # colour pairs that fail contrast, but that the project has accepted
    context: StyleContext
    sources: Sequence[str] = ()

    def has(self, use: ValueUse) -> bool:
        """Whether a used value is in the fingerprint, allowing for rounding and for em or rem scaling."""
        known = self.values[use.kind]
        if use.value in known or (use.kind == SPACING and float(use.value) <= _HAIRLINE):
            return True
        factors = (1, *use.scales)
        if isinstance(use.value, float):
            return any(_lengths_match([use.value], [float(other)], factors) for other in known)
        if use.kind == SHADOW:
            # If a variable gave the colour, only lengths are compared. In a rendered page, that may always be so.
            shadow = use.value
            shapes = (str(other) for other in known if use.scales or "#" not in shadow or "#" not in str(other))
            alike = (other for other in shapes if other.count("inset") == shadow.count("inset"))
            return any(_lengths_match(_lengths(shadow), _lengths(other), factors) for other in alike)
        if use.kind == COLOUR and not use.written.startswith("#") and "(" in use.written and "rgb" not in use.written:
            rgb = bytes.fromhex(use.value[1:])
            steps = (zip(rgb, bytes.fromhex(str(other)[1:]), strict=True) for other in known)
            return any(all(abs(a - b) <= _ROUNDING for a, b in channels) for channels in steps)
        return use.kind == FONT and _SYSTEM_FONTS.fullmatch(use.value) is not None

    def nearest(self, use: ValueUse) -> list[Value]:
        """The closest value. If that has no token, also the closest that has one, unless it is over twice as far."""
        known = self.values[use.kind]
        distances = {value: distance(use.kind, use.value, value) for value in known}
        ranked = sorted(known, key=lambda value: (distances[value], not known[value]))
        named = [value for value in ranked if known[value] and distances[value] <= 2 * distances[ranked[0]]]
        return list(dict.fromkeys(ranked[:1] + named[:1]))


def compute_fingerprint(reading: ParsedStyles, sources: Sequence[str] = ()) -> Fingerprint:
    """The fingerprint of some parsed files."""
    counts = Counter((use.kind, use.value) for use in reading.uses)
    names: dict[tuple[str, Value], set[str]] = defaultdict(set)
    for use in reading.uses:
        if use.token:
            names[use.kind, use.value].add(use.token)
    values: dict[str, dict[Value, Sequence[str]]] = {kind: {} for kind in KINDS}
    for kind, value in sorted(counts, key=lambda key: (-counts[key], key)):
        best_first = sorted(names[kind, value], key=lambda name: (not is_variable(name), len(name), name))
        values[kind][value] = best_first[:_MOST_TOKENS]
    weak = frozenset(pair_key(pair) for pair in reading.pairs if colour.contrast_ratio(*pair[:2]) < colour.AA)
    return Fingerprint(values, weak, reading.context, sources)


def is_variable(token: str) -> bool:
    """Whether a token is a variable. Any other is a Tailwind class."""
    return token.startswith(("var(", "theme(", "$", "@"))


def pair_key(pair: ColourPair) -> str:
    return f"{pair.foreground.over(pair.background).hex} on {pair.background.hex}"


def format_value(value: Value) -> str:
    return value if isinstance(value, str) else f"{value:g}px"


def hue_buckets(palette: Iterable[Value]) -> int:
    """How many twelfths of the colour wheel are in use."""
    return len({int(hue // 30) for value in palette if (hue := colour.hue(str(value))) is not None})


def spacing_scale(lengths: Iterable[Value]) -> tuple[int | None, float]:
    """The step that most lengths are multiples of, and the share of them that are."""
    distinct = {float(length) for length in lengths}
    if not distinct:
        return None, 1.0
    shares = {base: sum(is_on_scale(length, base) for length in distinct) / len(distinct) for base in _BASES}
    base = max(shares, key=shares.__getitem__)
    return base, shares[base]


def is_on_scale(length: float, base: int) -> bool:
    step = 2 if base == 4 and length < 16 else base  # the 4px scale has half steps at its small end
    return length <= _OPTICAL_CORRECTION or abs(length - round(length / step) * step) < _TOLERANCE


def distance(kind: str, value: Value, other: Value) -> float:
    """How different two values of a kind are. The unit depends on the kind."""
    if not isinstance(value, str) or not isinstance(other, str):
        return abs(float(value) - float(other)) if (value == PILL) == (other == PILL) else PILL
    if kind == COLOUR:
        return colour.distance(value, other)
    if kind == SHADOW:
        gaps = (abs(a - b) for a, b in zip(_lengths(value)[:4], _lengths(other), strict=False))
        return sum(gaps) + 100 * (value.startswith("inset") != other.startswith("inset"))
    return float(bool(_MONOSPACED.search(value)) != bool(_MONOSPACED.search(other)))


def _lengths(shadow: str) -> list[float]:
    """A shadow's lengths, four for each layer."""
    return [float(word.removesuffix("px")) for word in shadow.replace(",", "").split() if word[0] not in "i#"]


def _lengths_match(lengths: Sequence[float], others: Sequence[float], factors: Iterable[float]) -> bool:
    return len(lengths) == len(others) and any(
        all(abs(mine * factor - theirs) < _TOLERANCE for mine, theirs in zip(lengths, others, strict=True))
        for factor in factors
    )
