"""Checks keyboard access by pressing Tab through a page: reach, focus traps and visible focus."""

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.ui.browser import Tab
from foreknow.domain.ui.records import Violation
from foreknow.domain.ui.rendered import element_location

MOST_STOPS = 300
_LEAST_STEP, _LEAST_PIXELS = 12, 24  # a focus indicator changes this many pixels by this much, out of 255
_LONGEST_STAY = 100  # presses inside one frame or one widget


class KeyboardResult(NamedTuple):
    stops: int
    is_complete: bool  # false if it stopped at MOST_STOPS
    unreached: list[Violation]
    invisible_focus: list[Violation]  # no visible focus


async def check_keyboard(tab: Tab) -> KeyboardResult:
    stops, trapped = await _press_tab(tab)
    is_whole, unreached = stops < MOST_STOPS, []
    if trapped is not None and (trap := await tab.call("trap", trapped)):
        # Everything after the trap is unreachable for this one reason, so only the trap is reported.
        unreached = [Violation("keyboard", element_location(trap), "the focus is trapped here: Tab never leaves")]
    else:
        unreached = [
            Violation("keyboard", element_location(element), element["why"])
            for element in await tab.call("unreached", is_whole)
        ]
    unseen = []
    for group in await tab.call("doubtful"):
        if not await _shows_focus(tab, group[0]["element"]):
            unseen += [
                Violation("focus", element_location(element), "nothing shows that it has the focus")
                for element in group
            ]
    return KeyboardResult(stops, is_whole, unreached, unseen)


async def _press_tab(tab: Tab) -> tuple[int, int | None]:
    """The number of tab stops, and the one that traps the focus, if any. The focus may start mid-page."""
    lap: set[int] = set()
    stops, exits, last, stay = 0, 0, -1, 0
    while exits < 2 and stops < MOST_STOPS:
        await tab.page.keyboard.press("Tab")
        state = await tab.call("step")
        stop, stay = state["stop"], stay + 1 if state["stop"] == last else 0
        if stop < 0:
            lap, exits = set(), exits + 1
        elif stay and state["mayStay"] and stay < _LONGEST_STAY:
            continue
        elif stop in lap:
            # An editor captures Tab, but releases it after Escape.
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
    """Whether focusing changes enough pixels. So any kind of indicator counts, and an invisible outline does not."""
    around = await tab.call("focus", element)
    focused = await tab.page.screenshot(clip=around, caret="initial")
    await tab.call("blur", element)
    resting = await tab.page.screenshot(clip=around, caret="initial")
    return focused != resting and await tab.compare("changed", (focused, resting), least=_LEAST_STEP) >= _LEAST_PIXELS
