"""`forge uicheck contrast`: the WCAG contrast of two typed colours, and the nearest that pass."""

import difflib
import re

from foreknow.base.errors import UsageError
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.ui import colour
from foreknow.domain.ui.colour import Colour


class Contrast(NamedTuple):
    foreground: Colour
    background: Colour
    ratio: float
    required: float
    is_large: bool
    nearest: Colour | None  # after a failure, the nearest text colour that passes, if any
    nearest_background: Colour | None  # given only if it is a much smaller change than `nearest`

    @property
    def passed(self) -> bool:
        return self.ratio >= self.required

    @property
    def level(self) -> str:
        levels = (("AAA", colour.required_ratio(self.is_large, True)), ("AA", colour.required_ratio(self.is_large)))
        return next((name for name, least in levels if self.ratio >= least), "fail")


def contrast(foreground: str, background: str, is_large: bool = False, enhanced: bool = False) -> Contrast:
    """`is_large` is for large text, and `enhanced` requires level AAA."""
    text, ground = _parse_argument(foreground, "foreground (first)"), _parse_argument(background, "background (second)")
    ratio, least = colour.contrast_ratio(text, ground), colour.required_ratio(is_large, enhanced)
    nearest = colour.nearest_passing(text, ground, least) if ratio < least else None
    nearest_background = colour.nearest_background(text, ground, least) if ratio < least else None
    return Contrast(text, ground, ratio, least, is_large, nearest, nearest_background)


def _parse_argument(text: str, role: str) -> Colour:
    text = text.strip().removesuffix(";")
    # A shell takes an unquoted # for a comment, so people leave it out.
    if parsed := colour.parse(f"#{text}" if re.fullmatch(r"[0-9a-fA-F]+", text) else text):
        return parsed
    near = difflib.get_close_matches(text[:40].lower(), colour.NAMES, 1, 0.75)
    hint = f"Did you mean {near[0]}?" if near else "Give a name, a hex colour, or rgb(), hsl(), oklch() and the like."
    if re.search(r"var\(|currentcolor|\bfrom\b|calc\(", text.lower()):
        hint = "It is only known in a page: give its value, or run `forge uicheck visual`."
    raise UsageError(f"the {role} argument, {text[:80]!r}, is not a colour. {hint}")
