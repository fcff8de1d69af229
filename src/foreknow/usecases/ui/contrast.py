"""The contrast of two colours, as people type them."""

import difflib
import re
from typing import NamedTuple

from foreknow.base.errors import UsageError
from foreknow.domain.ui import colour
from foreknow.domain.ui.colour import Colour


class Contrast(NamedTuple):
    foreground: Colour
    background: Colour
    ratio: float
    required: float
    is_large: bool
    nearest: Colour | None  # for a failure, if any colour of text is enough
    nearest_background: Colour | None  # where that is a much smaller change

    @property
    def passed(self) -> bool:
        return self.ratio >= self.required

    @property
    def level(self) -> str:
        levels = (("AAA", colour.required(self.is_large, True)), ("AA", colour.required(self.is_large)))
        return next((name for name, least in levels if self.ratio >= least), "fail")


def contrast(foreground: str, background: str, is_large: bool = False, enhanced: bool = False) -> Contrast:
    text, ground = _given(foreground, "foreground (first)"), _given(background, "background (second)")
    ratio, least = colour.ratio(text, ground), colour.required(is_large, enhanced)
    nearest = colour.nearest_passing(text, ground, least) if ratio < least else None
    other = colour.nearest_background(text, ground, least) if ratio < least else None
    return Contrast(text, ground, ratio, least, is_large, nearest, other)


def _given(text: str, role: str) -> Colour:
    text = text.strip().removesuffix(";")
    # A shell takes an unquoted # for a comment, so people leave it out.
    if found := colour.parse(f"#{text}" if re.fullmatch(r"[0-9a-fA-F]+", text) else text):
        return found
    near = difflib.get_close_matches(text[:40].lower(), colour.NAMES, 1, 0.75)
    hint = f"Did you mean {near[0]}?" if near else "Give a name, a hex colour, or rgb(), hsl(), oklch() and the like."
    if re.search(r"var\(|currentcolor|\bfrom\b|calc\(", text.lower()):
        hint = "It is only known in a page: give its value, or run `forge uicheck visual`."
    raise UsageError(f"the {role} argument, {text[:80]!r}, is not a colour. {hint}")
