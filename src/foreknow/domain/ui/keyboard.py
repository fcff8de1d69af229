"""Walks a page with the Tab key."""

from typing import NamedTuple

from foreknow.domain.ui.browser import Tab
from foreknow.domain.ui.records import Violation
from foreknow.domain.ui.rendered import place

MOST_STOPS = 300
_LEAST_STEP, _LEAST_PIXELS = 12, 24  # a sign of focus changes so many pixels by so many 255ths
_LONGEST_STAY = 100  # presses inside one frame or one widget


class Walk(NamedTuple):
    stops: int
    is_whole: bool
    unreached: list[Violation]
    unseen: list[Violation]


async def walk(tab: Tab) -> Walk:
    stops, trapped = await _press_tab(tab)
    is_whole, unreached = stops < MOST_STOPS, []
    if trapped is not None and (trap := await tab.call("trap", trapped)):
        # All that lies beyond is out of reach for this one reason.
        unreached = [Violation("keyboard", place(trap), "the focus is trapped here: Tab never leaves")]
    else:
        unreached = [Violation("keyboard", place(one), one["why"]) for one in await tab.call("unreached", is_whole)]
    unseen = []
    for group in await tab.call("doubtful"):
        if not await _shows_focus(tab, group[0]["element"]):
            unseen += [Violation("focus", place(one), "nothing shows that it has the focus") for one in group]
    return Walk(stops, is_whole, unreached, unseen)


async def _press_tab(tab: Tab) -> tuple[int, int | None]:
    """The number of stops, and the one that traps the focus. A page may start with its focus halfway down."""
    lap: set[int] = set()
    stops, exits, last, stay = 0, 0, -1, 0
    while exits < 2 and stops < MOST_STOPS:
        await tab.page.keyboard.press("Tab")
        at = await tab.call("step")
        stop, stay = at["stop"], stay + 1 if at["stop"] == last else 0
        if stop < 0:
            lap, exits = set(), exits + 1
        elif stay and at["mayStay"] and stay < _LONGEST_STAY:
            continue
        elif stop in lap:
            # An editor keeps Tab for itself, and lets go after Escape.
            await tab.page.keyboard.press("Escape")
            await tab.page.keyboard.press("Tab")
            if (await tab.call("step"))["stop"] in lap:
                return stops, stop
        elif stop < stops and exits:
            break
        else:
            lap.add(stop)
        stops, last = max(stops, stop + 1), stop
    return stops, None


async def _shows_focus(tab: Tab, element: int) -> bool:
    """By its pixels, so that any kind of sign counts, and an outline that nobody can see does not."""
    around = await tab.call("focus", element)
    focused = await tab.page.screenshot(clip=around, caret="initial")
    await tab.call("blur", element)
    resting = await tab.page.screenshot(clip=around, caret="initial")
    return focused != resting and await tab.compare("changed", (focused, resting), least=_LEAST_STEP) >= _LEAST_PIXELS
