"""Measures a rendered page: its computed design values, the colours behind its text, and its overflow on a phone."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from foreknow.domain.ui import browser, colour, values
from foreknow.domain.ui.browser import Tab
from foreknow.domain.ui.colour import Colour
from foreknow.domain.ui.fingerprint import format_value
from foreknow.domain.ui.records import ColourPair, UiLocation, ValueUse, Violation
from foreknow.domain.ui.tokens import tokens

PageData = Mapping[str, Any]  # as the scripts in the page give it

_CLEAR = Colour(0, 0, 0, 0)
_WORST_SHARE = 0.1  # of a text's pixels may lie on a worse background than the one that is judged
_FEWEST_PIXELS = 4


def element_location(element: PageData) -> UiLocation:
    return UiLocation("", 0, element["selector"], element["element"])


async def design_values(tab: Tab) -> list[ValueUse]:
    """The design values that the page's author set."""
    page_uses = []
    for declaration in await tab.call("declared"):
        kind = values.kind_of(declaration["name"])
        scales = tuple(16 / size for size in (declaration["size"], declaration["rootSize"]) if size)
        for value, _ in values.read(kind, tokens(declaration["value"]), declaration["name"]):
            page_uses.append(ValueUse(kind, value, element_location(declaration), format_value(value), scales=scales))
    return page_uses


async def text_colours(tab: Tab) -> tuple[list[ColourPair], int]:
    """Each text on its background, in the dark scheme too if the page has one, and how many could not be judged."""
    colour_pairs: list[ColourPair] = []
    unjudged, before = 0, None
    for scheme in ("light", "dark"):
        await tab.page.emulate_media(color_scheme="dark" if scheme == "dark" else "light")
        await tab.call("settle")
        texts, canvas = await tab.call("texts"), await tab.call("canvas")
        if (texts, canvas) == before:
            break
        before = texts, canvas
        page = colour.parse(canvas) or colour.WHITE
        for text, behind in zip(texts, await _backgrounds(tab, texts), strict=True):
            is_seen = sum(count for *_, count in behind) >= _FEWEST_PIXELS
            is_elsewhere = text["isScrolledAway"] or text["boxes"][0][1] >= browser.TALLEST
            ink = colour.parse(text["color"])
            if ink and ink.alpha and (is_seen or (is_elsewhere and text["isPlain"])):
                note = f" ({text['words']!r}{', dark scheme' if scheme == 'dark' else ''})"
                both = _effective_colours(ink, text["layers"], page, behind if is_seen else ())
                where = element_location(text)._replace(is_dark=scheme == "dark")
                colour_pairs.append(ColourPair(*both, colour.is_large(text["size"], text["weight"]), where, note=note))
            elif scheme == "light" and (is_seen or is_elsewhere):
                unjudged += 1
    await tab.page.emulate_media(color_scheme="light")
    return colour_pairs, unjudged


async def find_overflow(tab: Tab) -> list[Violation]:
    """The elements that make the page scroll sideways at a phone's width."""
    await tab.resize(browser.PHONE)
    elements = await tab.call("overflow")
    await tab.resize(browser.DESKTOP)
    detail = f"reaches {{}}px past the edge of a {browser.PHONE[0]}px screen, so the page scrolls sideways"
    return [Violation("overflow", element_location(element), detail.format(element["past"])) for element in elements]


async def _backgrounds(tab: Tab, texts: Sequence[PageData]) -> list[list[list[int]]]:
    """For each text, the colours behind its letters in a screenshot, as (red, green, blue, pixel count)."""
    if not texts:
        return []
    pictures = []
    for ink in ("transparent", "#fe01fd"):
        await tab.call("paint", ink)
        pictures.append(await tab.screenshot())
    await tab.call("paint", "")
    return list(await tab.compare("backgrounds", pictures, texts=[text["boxes"] for text in texts]))


def _effective_colours(
    ink: Colour, layers: Sequence[Sequence[Any]], page: Colour, behind: Sequence[Sequence[int]]
) -> tuple[Colour, Colour]:
    """The text and background colours by the ancestors' styles, or by the screenshot if it differs."""
    text, ground = ink, _CLEAR
    for background, opacity in layers:
        below = colour.parse(background) or _CLEAR
        text, ground = text.over(below).faded(opacity), ground.over(below).faded(opacity)
        ink = ink.faded(opacity)
    text, ground = text.over(page), ground.over(page)
    if not behind:
        return text, ground
    seen = sorted(_sampled_pairs(ink, behind), key=lambda entry: colour.contrast_ratio(*entry[:2]))
    allowed = _WORST_SHARE * sum(count for *_, count in seen)
    for seen_text, seen_ground, count in seen:
        if (allowed := allowed - count) < 0:
            if any(abs(a - b) > 2 / 255 for a, b in zip(seen_ground, ground, strict=True)):
                return seen_text, seen_ground
            break
    return text, ground


def _sampled_pairs(ink: Colour, behind: Sequence[Sequence[int]]) -> Iterator[tuple[Colour, Colour, int]]:
    for red, green, blue, count in behind:
        ground = Colour(red / 255, green / 255, blue / 255)
        yield ink.over(ground), ground, count
