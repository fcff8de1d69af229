"""`uicheck visual` and `uicheck interact`: the checks of a page in a real browser."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from foreknow.base import paths
from foreknow.base.records import Degraded
from foreknow.base.redact import redact
from foreknow.domain.ui import browser, gate, keyboard, rendered, saved, targets
from foreknow.domain.ui.browser import Tab
from foreknow.domain.ui.fingerprint import Fingerprint
from foreknow.domain.ui.records import Check, Place, Violation
from foreknow.domain.ui.style_presets import DEFAULT, TASTES
from foreknow.usecases.shared.project import Project
from foreknow.usecases.ui import screenshots

_MOST_MARKS = 60


class Options(NamedTuple):
    remote: bool = False
    taste: str = DEFAULT
    screenshot: str | None = None
    seconds: float = 120
    record: bool = False


class PageCheck(NamedTuple):
    action: str
    target: str
    taste: str
    has_fingerprint: bool = False
    skipped: str = ""  # the reason
    violations: Sequence[Violation] = ()
    checks: Sequence[Check] = ()
    verdict: gate.DesignVerdict | None = None  # of the design gate
    screenshots: Sequence[str] = ()
    claim: str = ""  # the ledger's, with `record`
    degraded: Sequence[Degraded] = ()

    @property
    def passed(self) -> bool:
        return bool(self.checks) and all(check.passed for check in self.checks)


def check_page(project: Project, action: str, target: str, options: Options) -> PageCheck:
    url = targets.url_of(target, project.start, options.remote)
    if options.screenshot:
        screenshots.check_place(project, options.screenshot)
    own = saved.load(project.root) if action == "visual" else None
    start = PageCheck(action, target, options.taste, own is not None)

    async def work(tab: Tab) -> tuple[PageCheck, dict[str, bytes]]:
        page = await tab.call("settle")
        result = await (_visual(tab, start, own) if action == "visual" else _interact(tab, start))
        wide = await rendered.overflow(tab)
        result = _with(result, "overflow", wide, f"{len(wide)} past the edge at {browser.PHONE[0]}px")
        if action == "interact":
            errors = list(_console(tab, url))
            result = _with(result, "console", errors, f"{len(errors)} errors")
        result = result._replace(degraded=[*result.degraded, *_gaps(tab, page["frames"], options.remote)])
        return result, await _marked(tab, result.violations)

    try:
        result, pictures = browser.visit(url, options.remote, options.seconds, work)
    except browser.NoBrowser as error:
        return start._replace(skipped=str(error), degraded=[Degraded("skipped", str(error))])
    result = _save(project, result, url, pictures, options.screenshot)
    return _record(project, result, pictures[""]) if options.record else result


async def _visual(tab: Tab, start: PageCheck, own: Fingerprint | None) -> PageCheck:
    uses = await rendered.uses(tab)
    pairs, unjudged = await rendered.pairs(tab)
    # People read a page as it is, so here not even the project's own pairs may fail.
    strict = own._replace(weak_pairs=frozenset()) if own else None
    verdict = gate.judge(uses, pairs, strict, TASTES[start.taste], lambda use: False)
    if not pairs and not uses and not unjudged:
        raise browser.PageError(f"{start.target} shows no text and no styles, so there is nothing to check")
    note = (
        f"the contrast of {unjudged} texts was not judged: they are painted with a pattern, or on an image out of view"
    )
    return start._replace(
        violations=_grouped(verdict.violations),
        checks=verdict.checks,
        verdict=verdict,
        degraded=[Degraded("unjudged", note)] if unjudged else [],
    )


async def _interact(tab: Tab, start: PageCheck) -> PageCheck:
    walk = await keyboard.walk(tab)
    result = _with(start, "keyboard", walk.unreached, f"{walk.stops} tab stops, {len(walk.unreached)} faults")
    result = _with(result, "focus", walk.unseen, f"{len(walk.unseen)} stops without a visible focus")
    note = Degraded(
        "cut-short", f"Tab was pressed for the first {keyboard.MOST_STOPS} stops; a later trap would be missed"
    )
    return result if walk.is_whole else result._replace(degraded=[note])


def _with(result: PageCheck, name: str, found: Sequence[Violation], detail: str) -> PageCheck:
    checks = [*result.checks, Check(name, not found, detail)]
    return result._replace(violations=[*result.violations, *found], checks=checks)


def _grouped(violations: Iterable[Violation]) -> list[Violation]:
    """One rule styles many elements, so each value is reported at the first of them."""
    groups: dict[tuple[str, ...], list[Violation]] = {}
    for one in violations:
        groups.setdefault((one.check, one.kind, one.value, one.nearest), []).append(one)
    return [
        first._replace(detail=f"{first.detail} (and on {len(rest)} more)")
        if rest and first.check == "contrast"
        else first
        for first, *rest in groups.values()
    ]


def _console(tab: Tab, url: str) -> Iterable[Violation]:
    folder = url.rpartition("/")[0] + "/" if urlsplit(url).path else url + "/"
    for where, text in dict.fromkeys(tab.errors):
        yield Violation("console", Place("", 0, redact(where.removeprefix(folder)) or "page"), redact(text))


def _gaps(tab: Tab, frames: int, remote: bool) -> Iterable[Degraded]:
    if hosts := sorted({urlsplit(url).hostname or url for url in tab.blocked}):
        yield Degraded("blocked", f"judged without what it asks of {', '.join(hosts[:5])}; --remote allows that")
    if frames:
        yield Degraded("frames", f"the inside of its frames ({frames}) was not checked")
    if remote and not tab.is_sandboxed:
        yield Degraded("no-sandbox", "Chromium has no sandbox here, so the page ran without one")


async def _marked(tab: Tab, violations: Sequence[Violation]) -> dict[str, bytes]:
    """A screenshot for each view that has faults of its own, by the ending of its name."""
    views: dict[str, list[Violation]] = {"": []}
    for one in violations:
        view = "-phone" if one.check == "overflow" else "-dark" if one.place.is_dark else ""
        views.setdefault(view, []).append(one)
    views[""] += views.get("-phone", [])
    pictures = {}
    for view, faults in views.items():
        await tab.page.emulate_media(color_scheme="dark" if view == "-dark" else "light")
        await tab.resize(browser.PHONE if view == "-phone" else browser.DESKTOP)
        labels: dict[int | None, list[str]] = {}
        for one in faults[:_MOST_MARKS]:
            label = f"console: {one.detail[:80]}" if one.check == "console" else f"{one.check} {one.value[:24]}".strip()
            labels.setdefault(one.place.element, []).append(label)
        await tab.call("mark", [{"element": at, "label": ", ".join(some[:3])} for at, some in labels.items()])
        pictures[view] = await tab.picture()
    return pictures


def _save(project: Project, result: PageCheck, url: str, pictures: dict[str, bytes], wanted: str | None) -> PageCheck:
    name = re.sub(r"[^\w-]+", "-", paths.stem(urlsplit(url).path.rstrip("/")) or "page")[:40]
    name = f"{name}-{hashlib.sha256(url.encode()).hexdigest()[:6]}-{result.action}"
    written, notes = screenshots.save(project, pictures, name, wanted)
    return result._replace(screenshots=written, degraded=[*result.degraded, *notes])


def _record(project: Project, result: PageCheck, picture: bytes) -> PageCheck:
    """The same verdict on the same look counts once, so that running it again proves nothing more."""
    from foreknow.usecases.memory.ledger import observe

    is_file = "://" not in result.target
    page = (paths.relative(project.root, result.target, project.start) if is_file else None) or redact(result.target)
    text = f"{page} works by keyboard, fits a phone and logs no errors"
    ref = f"uicheck:{hashlib.sha256(picture).hexdigest()[:12]}"
    return result._replace(claim=observe(project, "fingerprint", text, result.passed, ref))
