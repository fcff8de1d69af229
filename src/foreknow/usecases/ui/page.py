"""`forge uicheck visual` and `interact`: checks a page in a real browser."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from urllib.parse import urlsplit

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.redact import redact
from foreknow.domain.ui import browser, gate, keyboard, rendered, saved, targets
from foreknow.domain.ui.browser import Tab
from foreknow.domain.ui.fingerprint import Fingerprint
from foreknow.domain.ui.records import UiCheck, UiLocation, Violation
from foreknow.domain.ui.style_presets import DEFAULT, PRESETS
from foreknow.usecases.memory.ledger import observe
from foreknow.usecases.shared.project import Project
from foreknow.usecases.ui import screenshots

_MOST_MARKS = 60


class PageOptions(NamedTuple):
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
    skipped: str = ""  # why nothing was checked, if so
    violations: Sequence[Violation] = ()
    checks: Sequence[UiCheck] = ()
    verdict: gate.DesignVerdict | None = None  # of the design gate
    screenshots: Sequence[str] = ()
    claim: str = ""  # with `record`, the id of the claim in the ledger
    degraded: Sequence[Degraded] = ()

    @property
    def passed(self) -> bool:
        return bool(self.checks) and all(check.passed for check in self.checks)


def check_page(project: Project, action: str, target: str, options: PageOptions) -> PageCheck:
    """Runs the `visual` or `interact` checks on a file or URL, and saves screenshots. Skips if there is no browser."""
    url = targets.url_of(target, project.start, options.remote)
    if options.screenshot:
        screenshots.check_destination(project, options.screenshot)
    minted = saved.load(project.root) if action == "visual" else None
    initial = PageCheck(action, target, options.taste, minted is not None)

    async def inspect(tab: Tab) -> tuple[PageCheck, dict[str, bytes]]:
        page = await tab.call("settle")
        result = await (_check_visual(tab, initial, minted) if action == "visual" else _check_keyboard(tab, initial))
        overflowing = await rendered.find_overflow(tab)
        result = _with_check(
            result, "overflow", overflowing, f"{len(overflowing)} past the edge at {browser.PHONE[0]}px"
        )
        if action == "interact":
            errors = list(_console_errors(tab, url))
            result = _with_check(result, "console", errors, f"{len(errors)} errors")
        result = result._replace(degraded=[*result.degraded, *_coverage_warnings(tab, page["frames"], options.remote)])
        return result, await _marked_screenshots(tab, result.violations)

    try:
        result, pictures = browser.visit(url, options.remote, options.seconds, inspect)
    except browser.NoBrowser as error:
        return initial._replace(skipped=str(error), degraded=[Degraded("skipped", str(error))])
    result = _save(project, result, url, pictures, options.screenshot)
    return _record(project, result, pictures[""]) if options.record else result


async def _check_visual(tab: Tab, initial: PageCheck, minted: Fingerprint | None) -> PageCheck:
    uses = await rendered.design_values(tab)
    pairs, unjudged = await rendered.text_colours(tab)
    # In a rendered page, even the low-contrast pairs that the fingerprint accepts must pass.
    strict = minted._replace(weak_pairs=frozenset()) if minted else None
    verdict = gate.check_design(uses, pairs, strict, PRESETS[initial.taste], lambda use: False)
    if not pairs and not uses and not unjudged:
        raise browser.PageError(f"{initial.target} shows no text and no styles, so there is nothing to check")
    note = (
        f"the contrast of {unjudged} texts was not judged: they are painted with a pattern, or on an image out of view"
    )
    return initial._replace(
        violations=_grouped(verdict.violations),
        checks=verdict.checks,
        verdict=verdict,
        degraded=[Degraded("unjudged", note)] if unjudged else [],
    )


async def _check_keyboard(tab: Tab, initial: PageCheck) -> PageCheck:
    walk = await keyboard.check_keyboard(tab)
    result = _with_check(initial, "keyboard", walk.unreached, f"{walk.stops} tab stops, {len(walk.unreached)} faults")
    result = _with_check(
        result, "focus", walk.invisible_focus, f"{len(walk.invisible_focus)} stops without a visible focus"
    )
    note = Degraded(
        "cut-short", f"Tab was pressed for the first {keyboard.MOST_STOPS} stops; a later trap would be missed"
    )
    return result if walk.is_complete else result._replace(degraded=[note])


def _with_check(result: PageCheck, name: str, violations: Sequence[Violation], detail: str) -> PageCheck:
    checks = [*result.checks, UiCheck(name, not violations, detail)]
    return result._replace(violations=[*result.violations, *violations], checks=checks)


def _grouped(violations: Iterable[Violation]) -> list[Violation]:
    """Each distinct violation once, at its first element, since one CSS rule styles many elements."""
    groups: dict[tuple[str, ...], list[Violation]] = {}
    for violation in violations:
        groups.setdefault((violation.check, violation.kind, violation.value, violation.nearest), []).append(violation)
    return [
        first._replace(detail=f"{first.detail} (and on {len(rest)} more)")
        if rest and first.check == "contrast"
        else first
        for first, *rest in groups.values()
    ]


def _console_errors(tab: Tab, url: str) -> Iterable[Violation]:
    folder = url.rpartition("/")[0] + "/" if urlsplit(url).path else url + "/"
    for where, text in dict.fromkeys(tab.errors):
        yield Violation("console", UiLocation("", 0, redact(where.removeprefix(folder)) or "page"), redact(text))


def _coverage_warnings(tab: Tab, frames: int, remote: bool) -> Iterable[Degraded]:
    if hosts := sorted({urlsplit(url).hostname or url for url in tab.blocked}):
        yield Degraded("blocked", f"judged without what it asks of {', '.join(hosts[:5])}; --remote allows that")
    if frames:
        yield Degraded("frames", f"the inside of its frames ({frames}) was not checked")
    if remote and not tab.is_sandboxed:
        yield Degraded("no-sandbox", "Chromium has no sandbox here, so the page ran without one")


async def _marked_screenshots(tab: Tab, violations: Sequence[Violation]) -> dict[str, bytes]:
    """Screenshots with the violations marked, by file name suffix: desktop, and each other view with violations."""
    views: dict[str, list[Violation]] = {"": []}
    for violation in violations:
        view = "-phone" if violation.check == "overflow" else "-dark" if violation.place.is_dark else ""
        views.setdefault(view, []).append(violation)
    views[""] += views.get("-phone", [])
    pictures = {}
    for view, in_view in views.items():
        await tab.page.emulate_media(color_scheme="dark" if view == "-dark" else "light")
        await tab.resize(browser.PHONE if view == "-phone" else browser.DESKTOP)
        labels: dict[int | None, list[str]] = {}
        for violation in in_view[:_MOST_MARKS]:
            label = (
                f"console: {violation.detail[:80]}"
                if violation.check == "console"
                else f"{violation.check} {violation.value[:24]}".strip()
            )
            labels.setdefault(violation.place.element, []).append(label)
        await tab.call(
            "mark", [{"element": element, "label": ", ".join(texts[:3])} for element, texts in labels.items()]
        )
        pictures[view] = await tab.screenshot()
    return pictures


def _save(project: Project, result: PageCheck, url: str, pictures: dict[str, bytes], wanted: str | None) -> PageCheck:
    name = re.sub(r"[^\w-]+", "-", paths.stem(urlsplit(url).path.rstrip("/")) or "page")[:40]
    name = f"{name}-{hashlib.sha256(url.encode()).hexdigest()[:6]}-{result.action}"
    written, notes = screenshots.save(project, pictures, name, wanted)
    return result._replace(screenshots=written, degraded=[*result.degraded, *notes])


def _record(project: Project, result: PageCheck, picture: bytes) -> PageCheck:
    """Stores the result as evidence in the ledger. Reruns with the same result and screenshot count once."""
    is_file = "://" not in result.target
    page = (paths.relative(project.root, result.target, project.start) if is_file else None) or redact(result.target)
    text = f"{page} works by keyboard, fits a phone and logs no errors"
    ref = f"uicheck:{hashlib.sha256(picture).hexdigest()[:12]}"
    return result._replace(claim=observe(project, "fingerprint", text, result.passed, ref))
