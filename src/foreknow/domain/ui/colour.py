"""CSS colours, and WCAG 2.2 contrast between them."""

import math
from functools import lru_cache
from typing import NamedTuple

import tinycss2  # type: ignore[import-untyped]
from coloraide import Color
from coloraide.css.color_names import name2val_map

from foreknow.domain.ui.tokens import Token, arguments, significant

AA, AA_LARGE, AAA, AAA_LARGE = 4.5, 3.0, 7.0, 4.5
FUNCTIONS = frozenset({"rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch", "color", "color-mix"})
NAMES = tuple(name2val_map)
_STEPS = 12  # halvings of lightness, which is finer than a step of 8-bit colour


class Colour(NamedTuple):
    """In sRGB, each part from 0 to 1."""

    red: float
    green: float
    blue: float
    alpha: float = 1.0

    @property
    def hex(self) -> str:
        """Without the alpha."""
        return "#" + "".join(f"{int(part * 255 + 0.5 + 1e-6):02x}" for part in self[:3])

    @property
    def spelled(self) -> str:
        return self.hex + (f"{int(self.alpha * 255 + 0.5):02x}" if self.alpha < 1 else "")

    def over(self, below: "Colour") -> "Colour":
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
    """Colours outside sRGB are clipped to it, as browsers do on an sRGB screen."""
    try:
        parts = significant(tinycss2.parse_component_value_list(text))
        return _plain(_read(parts[0])) if len(parts) == 1 else None
    except (ValueError, LookupError, ArithmeticError, RecursionError):
        return None


def ratio(foreground: Colour, background: Colour) -> float:
    """A translucent background lies on white, the default of a page."""
    ground = background.over(WHITE)
    dark, light = sorted((_luminance(foreground.over(ground)), _luminance(ground)))
    return (light + 0.05) / (dark + 0.05)


def shown(value: float) -> float:
    """A ratio to two places. WCAG does not round, so one that just fails never reads as the limit itself."""
    rounded = round(value, 2)
    return round(rounded - 0.01, 2) if value < rounded and rounded in (AA, AA_LARGE, AAA) else rounded


def required(is_large: bool, enhanced: bool = False) -> float:
    return (AAA_LARGE if is_large else AAA) if enhanced else (AA_LARGE if is_large else AA)


def is_large(pixels: float, weight: float) -> bool:
    """18 point, or 14 point in bold."""
    return pixels >= 24 or (pixels >= 18.66 and weight >= 700)


@lru_cache(maxsize=256)
def nearest_passing(foreground: Colour, background: Colour, least: float) -> Colour | None:
    """The opaque colour of the same hue that changes least. None if not even black or white is enough."""
    seen = foreground.over(background.over(WHITE))
    lightness, chroma, hue = _library(seen).convert("oklch").coords(nans=False)

    def at(level: float) -> Colour:
        fitted = Color("oklch", [level, chroma, hue]).convert("srgb").fit(method="raytrace")
        return from_hex(_plain(fitted).hex)

    found = []
    for end in (0.0, 1.0):
        failing, passing, best = lightness, end, Colour(end, end, end)
        if ratio(best, background) < least:
            continue
        for _ in range(_STEPS):
            middle = (failing + passing) / 2
            if ratio(candidate := at(middle), background) >= least:
                passing, best = middle, candidate
            else:
                failing = middle
        found.append(best)
    return min(found, key=lambda one: distance(one.hex, seen.hex), default=None)


def nearest_background(foreground: Colour, background: Colour, least: float) -> Colour | None:
    """For white on a brand's blue, a darker blue is a smaller change than black text. None where it is not."""
    ground = background.over(WHITE)
    other = nearest_passing(ground, foreground, least) if foreground.alpha == 1 else None
    text = nearest_passing(foreground, background, least)
    if other and text and distance(text.hex, foreground.hex) < 2 * distance(other.hex, ground.hex):
        return None
    return other


def from_hex(spelled: str) -> Colour:
    red, green, blue = (byte / 255 for byte in bytes.fromhex(spelled[1:7]))
    return Colour(red, green, blue)


def distance(one: str, other: str) -> float:
    """Between two hex colours, in Oklab: about 0.02 is the least that people notice."""
    return math.dist(_oklab(one), _oklab(other))


def hue(spelled: str) -> float | None:
    """In degrees of Oklch. None for a grey, or a colour close to one."""
    _, a, b = _oklab(spelled)
    return math.degrees(math.atan2(b, a)) % 360 if math.hypot(a, b) >= 0.05 else None


@lru_cache(maxsize=4096)
def _oklab(spelled: str) -> tuple[float, ...]:
    return tuple(Color(spelled).convert("oklab").coords())


def _luminance(colour: Colour) -> float:
    red, green, blue = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in colour[:3])
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _library(colour: Colour) -> Color:
    return Color("srgb", colour[:3], colour.alpha)


def _plain(colour: Color) -> Colour:
    red, green, blue = (min(1.0, max(0.0, part)) for part in colour.convert("srgb").coords(nans=False))
    return Colour(red, green, blue, colour.alpha(nans=False))


def _read(token: Token) -> Color:
    name = token.lower_name if token.type == "function" else ""
    if name == "color-mix":
        return _mix(arguments(token))
    if name == "light-dark" and len(sides := arguments(token)) == 2 and len(sides[0]) == 1:
        return _read(sides[0][0])
    if name == "rgba" and [len(side) for side in arguments(token)] == [1, 1]:  # as Sass has it
        (base,), (alpha,) = arguments(token)
        return _read(base).set("alpha", float(alpha.serialize()))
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
        colours.append(_read(colour))
        shares.append(next((token.value / 100 for token in part if token.type == "percentage"), None))
    first = shares[0] if shares[0] is not None else 0.5 if shares[1] is None else 1 - shares[1]
    second = shares[1] if shares[1] is not None else 1 - first
    space, way = {"xyz": "xyz-d65"}.get(method[1], method[1]), (*method[2:3], "shorter")[0]
    mixed = colours[0].mix(colours[1], second / (first + second), space=space, hue=way)
    return mixed.set("alpha", mixed.alpha(nans=False) * min(1, first + second))
