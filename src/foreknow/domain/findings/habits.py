"""What the history adds to the rules: it quiets a finding that the project has long ignored, and asks for fragments."""

from collections import Counter
from collections.abc import Iterator, Sequence

from foreknow.base import paths
from foreknow.domain.findings import zones
from foreknow.domain.findings.codebase import Codebase
from foreknow.domain.findings.finding import DERIVED, HINT, SIBLING, WARN, Finding, Place, quote
from foreknow.history.timeline import Timeline

_RECENT = 30  # commits
_ENOUGH = 8  # commits, to know a habit
_LEAST_SHARE, _LEAST_SHARE_OF_LOCALES = 0.05, 0.5
_LEAST_SHARE_WITH_A_FRAGMENT = 0.9


def quieted(findings: Sequence[Finding], code: Codebase, timeline: Timeline) -> Iterator[Finding]:
    """Yields the findings, with a hint in place of each that goes against habit."""
    for finding in findings:
        if finding.level != WARN or not (finding.rule == SIBLING or finding.kind in ("generated", "lock")):
            yield finding
            continue
        cause = code.diffs[finding.because_of.file].old_path
        counts = {path: _followed(timeline, cause, path) for path in finding.files}
        if zones.zone_of(cause) == zones.LOCALE:  # a translation service fills in all languages, or none
            both, total = map(sum, zip(*counts.values(), strict=True))
            is_apart = total >= _ENOUGH * len(counts) / 2 and both < _LEAST_SHARE_OF_LOCALES * total
            apart = set(counts) if is_apart else set()
        else:
            apart = {path for path, (both, total) in counts.items() if total >= _ENOUGH and both < _LEAST_SHARE * total}
            apart -= {path for path in apart if zones.zone_of(path) == zones.LOCALE}  # a text must be somewhere
        for level in (WARN, HINT):
            if places := [place for place in finding.places if (place.file in apart) == (level == HINT)]:
                yield finding._replace(level=level, places=places)


def _followed(timeline: Timeline, cause: str, other: str) -> tuple[int, int]:
    """How many of the recent commits of `cause` changed `other` too, and how many there are."""
    touches, recent = timeline.touches_of(other), timeline.touches_of(cause)[-_RECENT:]
    return len(set(recent).intersection(touches)), len(recent)


def missing_fragment(code: Codebase, timeline: Timeline) -> Iterator[Finding]:
    """Asks for a fragment if nearly every recent commit of this kind had one: with code, and with or without tests."""
    sources = [diff for diff in code.edited if zones.zone_of(diff.path) == zones.CODE]
    if not sources or any(map(zones.is_change_fragment, code.diffs)):
        return
    latest = (path.lower() for position in timeline.positions()[-10:] for path in _files(timeline, position))
    if not any(
        ("change" in path or "news" in path or "notes" in path) and zones.is_change_fragment(path) for path in latest
    ):
        return
    has_tests = any(zones.zone_of(path) == zones.TEST for path in code.diffs)
    folders: list[str] = []
    for position in reversed(timeline.positions()[-10 * _RECENT :]):
        files = _files(timeline, position)
        in_commit = set(map(zones.zone_of, files))
        if zones.CODE in in_commit and (zones.TEST in in_commit) == has_tests and len(folders) < _RECENT:
            folders.append(next((paths.folder(path) for path in files if zones.is_change_fragment(path)), ""))
    with_one = [folder for folder in folders if folder]
    if len(folders) >= _ENOUGH and len(with_one) >= _LEAST_SHARE_WITH_A_FRAGMENT * len(folders):
        [(folder, count)] = Counter(with_one).most_common(1)
        folder = folder if count == len(with_one) else folder.partition("/")[0]
        detail = (
            f"{len(with_one)} of the last {len(folders)} such commits have a file in {quote(folder)}, and this has none"
        )
        fix = "Add an entry for this change there."
        yield Finding(DERIVED, "fragment", WARN, detail, Place(sources[0].path), [Place(f"{folder}/")], fix)


def _files(timeline: Timeline, position: int) -> list[str]:
    return [timeline.paths[file] for file in timeline.files[position]]
