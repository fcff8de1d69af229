"""CSS colours, and WCAG 2.2 contrast between them."""

import math
from functools import lru_cache

import tinycss2  # type: ignore[import-untyped]
from coloraide import Color
from coloraide.css.color_names import name2val_map

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.ui.tokens import Token, arguments, significant

AA, AA_LARGE, AAA, AAA_LARGE = 4.5, 3.0, 7.0, 4.5
FUNCTIONS = frozenset({"rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch", "color", "color-mix"})
NAMES = tuple(name2val_map)
_BISECTION_STEPS = 12  # enough to be finer than a step of 8-bit colour


class Colour(NamedTuple):
    """An sRGB colour, with each channel from 0 to 1."""

    red: float
    green: float
    blue: float
    alpha: float = 1.0

    @property
    def hex(self) -> str:
        """`#rrggbb`, without the alpha."""
        return "#" + "".join(f"{int(part * 255 + 0.5 + 1e-6):02x}" for part in self[:3])

    @property
    def hex_with_alpha(self) -> str:
        """`#rrggbb`, or `#rrggbbaa` if it is translucent."""
        return self.hex + (f"{int(self.alpha * 255 + 0.5):02x}" if self.alpha < 1 else "")

    def over(self, below: "Colour") -> "Colour":
        """This colour composited over another."""
        rest = below.alpha * (1 - self.alpha)
        if not (alpha := self.alpha + rest):
            return self
        red, green, blue = ((a * self.alpha + b * rest) / alpha for a, b in zip(self[:3], below[:3], strict=True))
        return Colour(red, green, blue, alpha)

    def faded(self, opacity: float) -> "Colour":
        return self._replace(alpha=self.alpha * opacity)


WHITE = Colour(1, 1, 1)


@lru_cache(maxsize=4096)
def parse(text: str) -> Colour | None:
    """Any CSS colour, or None. One outside sRGB is clipped, as browsers do on an sRGB screen."""
    try:
        parts = significant(tinycss2.parse_component_value_list(text))
        return _from_coloraide(_parse_token(parts[0])) if len(parts) == 1 else None
    except (ValueError, LookupError, ArithmeticError, RecursionError):
        return None


def contrast_ratio(foreground: Colour, background: Colour) -> float:
    """The WCAG contrast ratio. A translucent background is composited over white, a page's default."""
    ground = background.over(WHITE)
    dark, light = sorted((_luminance(foreground.over(ground)), _luminance(ground)))
    return (light + 0.05) / (dark + 0.05)


def rounded_ratio(value: float) -> float:
    """A ratio rounded to two places, but never up to a WCAG limit that it fails."""
    rounded = round(value, 2)
    return round(rounded - 0.01, 2) if value < rounded and rounded in (AA, AA_LARGE, AAA) else rounded


def required_ratio(is_large: bool, enhanced: bool = False) -> float:
    """The least ratio for level AA, or for AAA if `enhanced`."""
    return (AAA_LARGE if is_large else AAA) if enhanced else (AA_LARGE if is_large else AA)


def is_large(pixels: float, weight: float) -> bool:
    """Whether text is large by WCAG: 18 point, or 14 point in bold."""
    return pixels >= 24 or (pixels >= 18.66 and weight >= 700)


@lru_cache(maxsize=256)
def nearest_passing(foreground: Colour, background: Colour, least: float) -> Colour | None:
    """The nearest opaque colour of the same hue with at least this ratio. None if even black and white fail."""
    visible = foreground.over(background.over(WHITE))
    lightness, chroma, hue = _to_coloraide(visible).convert("oklch").coords(nans=False)

    def with_lightness(level: float) -> Colour:
        fitted = Color("oklch", [level, chroma, hue]).convert("srgb").fit(method="raytrace")
        return from_hex(_from_coloraide(fitted).hex)

    candidates = []
    for end in (0.0, 1.0):
        failing, passing, best = lightness, end, Colour(end, end, end)
        if contrast_ratio(best, background) < least:
            continue
        for _ in range(_BISECTION_STEPS):
            middle = (failing + passing) / 2
            if contrast_ratio(candidate := with_lightness(middle), background) >= least:
                passing, best = middle, candidate
            else:
                failing = middle
        candidates.append(best)
    return min(candidates, key=lambda option: distance(option.hex, visible.hex), default=None)


def nearest_background(foreground: Colour, background: Colour, least: float) -> Colour | None:
    """A passing background, if that is a much smaller change than a passing text colour, as for white on blue."""
    ground = background.over(WHITE)
    other = nearest_passing(ground, foreground, least) if foreground.alpha == 1 else None
    text = nearest_passing(foreground, background, least)
    if other and text and distance(text.hex, foreground.hex) < 2 * distance(other.hex, ground.hex):
        return None
    return other


def from_hex(hex_colour: str) -> Colour:
    red, green, blue = (byte / 255 for byte in bytes.fromhex(hex_colour[1:7]))
    return Colour(red, green, blue)


def distance(first: str, second: str) -> float:
    """The Oklab distance between two hex colours. About 0.02 is the least that people notice."""
    return math.dist(_oklab(first), _oklab(second))


def hue(hex_colour: str) -> float | None:
    """The Oklch hue in degrees. None for grey or nearly grey."""
    _, a, b = _oklab(hex_colour)
    return math.degrees(math.atan2(b, a)) % 360 if math.hypot(a, b) >= 0.05 else None


@lru_cache(maxsize=4096)
def _oklab(hex_colour: str) -> tuple[float, ...]:
    return tuple(Color(hex_colour).convert("oklab").coords())


def _luminance(colour: Colour) -> float:
    red, green, blue = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in colour[:3])
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _to_coloraide(colour: Colour) -> Color:
    return Color("srgb", colour[:3], colour.alpha)


def _from_coloraide(colour: Color) -> Colour:
    red, green, blue = (min(1.0, max(0.0, part)) for part in colour.convert("srgb").coords(nans=False))
    return Colour(red, green, blue, colour.alpha(nans=False))


def _parse_token(token: Token) -> Color:
    name = token.lower_name if token.type == "function" else ""
    if name == "color-mix":
        return _mix(arguments(token))
    if name == "light-dark" and len(sides := arguments(token)) == 2 and len(sides[0]) == 1:
        return _parse_token(sides[0][0])
    if name == "rgba" and [len(side) for side in arguments(token)] == [1, 1]:  # as Sass has it
        (base,), (alpha,) = arguments(token)
        return _parse_token(base).set("alpha", float(alpha.serialize()))
    if name:
        return Color(f"{name}({tinycss2.serialize(token.arguments).strip()})")
    return Color(token.serialize() if token.type != "hash" else f"#{token.value}")


def _mix(parts: list[list[Token]]) -> Color:
    method = [token.serialize().lower() for token in parts[0]] if len(parts) == 3 else ["in", "oklab"]
    if len(parts) not in (2, 3) or method[:1] != ["in"] or len(method) not in (2, 4):
        raise ValueError("not a mix of two colours")
    colours, shares = [], []
    for part in parts[-2:]:
        (colour,) = (token for token in part if token.type != "percentage")
        colours.append(_parse_token(colour))
        shares.append(next((token.value / 100 for token in part if token.type == "percentage"), None))
    first = shares[0] if shares[0] is not None else 0.5 if shares[1] is None else 1 - shares[1]
    second = shares[1] if shares[1] is not None else 1 - first
    space, way = {"xyz": "xyz-d65"}.get(method[1], method[1]), (*method[2:3], "shorter")[0]
    mixed = colours[0].mix(colours[1], second / (first + second), space=space, hue=way)
    return mixed.set("alpha", mixed.alpha(nans=False) * min(1, first + second))
