"""Finds what a change makes wrong elsewhere. Every surface that reports findings calls `find`."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from foreknow.base import config
from foreknow.base.errors import DeadlinePassed, SettingsError
from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded, FileChange
from foreknow.domain.diff.comments import has_known_syntax, is_comment
from foreknow.domain.findings.finding import BLOCK, Finding
from foreknow.history import cache
from foreknow.history.timeline import HistoryLimits, Timeline
from foreknow.usecases.commit.check_input import CheckInput

if TYPE_CHECKING:
    from foreknow.usecases.commit.reported_findings import ReportedFinding, Reporter

_SHARE_FOR_HISTORY = 0.1


class Found(NamedTuple):
    """The findings and hints about one change, with all their places. They may quote secrets."""

    findings: Sequence[Finding] = ()
    degraded: Sequence[Degraded] = ()
    reporter: "Reporter | None" = None  # None if there are no findings
    silenced: Collection[str] = ()  # the files of findings that `.forgotignore` silences by their rule

    def report(self, top_k: int) -> list["ReportedFinding"]:
        """The findings as they are shown: without hints and secrets, and cut to a few KB."""
        return self.reporter.report(self.findings, top_k) if self.reporter else []

    def about(self, path: str) -> "Found":
        """The findings that name a file or a folder, with only their places there."""
        parts = (
            (finding, [place for place in finding.places if place.file.rstrip("/") == path])
            for finding in self.findings
        )
        return self._replace(findings=[finding._replace(places=places) for finding, places in parts if places])

    def with_blocking(self, other: "Found") -> "Found":
        """These findings, after the blocking ones of another view of the change that name further files."""
        named = {path for finding in self.findings if finding.level == BLOCK for path in finding.files}
        new = [finding for finding in other.findings if finding.level == BLOCK and not named.issuperset(finding.files)]
        if not (new and other.reporter):
            return self
        return self._replace(findings=[*new, *self.findings], reporter=other.reporter.joined(self.reporter))

    def detail_of(self, finding: Finding) -> str:
        return self.reporter.without_secrets(finding.detail, finding) if self.reporter else ""


def find(
    repo: Repo,
    check_input: CheckInput,
    timeline: Timeline,
    use_cache: bool = True,
    causes: Collection[str] | None = None,
) -> Found:
    """What a change to `repo.head` makes wrong. With `causes`, only what those of its files do."""
    if not has_substance(check_input.changes):
        return Found()
    from foreknow.usecases.commit.rule_runner import run_on_commit

    code, findings, degraded = run_on_commit(
        repo, check_input.changes, timeline, check_input.texts, excluded_paths(repo)[0], use_cache, causes
    )
    rules, kept, silenced = check_input.rules, [], set()
    for finding in findings:
        names = {finding.because_of.file, code.diffs[finding.because_of.file].old_path}
        is_off = any(rules.silences_rule(finding.rule, name) for name in names)
        off = {path for path in finding.files if is_off or rules.silences_rule(finding.rule, path)}
        muted = {path for path in finding.files if rules.mutes(names, path)}
        silenced |= off
        if places := [place for place in finding.places if place.file not in off and place.file not in muted]:
            kept.append(finding._replace(places=places))
    silenced.difference_update(*(finding.files for finding in kept))
    if not kept:
        return Found((), degraded, None, silenced)
    from foreknow.usecases.commit.reported_findings import Reporter

    return Found(kept, degraded, Reporter(repo, code, kept), silenced)


def has_substance(changes: Sequence[FileChange]) -> bool:
    """Whether a change does more than add comments and blank lines, about which no rule has anything to say."""

    def is_code(line: str, path: str) -> bool:
        return bool(line.strip()) and not (has_known_syntax(path) and is_comment(line, path))

    return any(
        change.status != "M"
        or any(hunk.removed or any(is_code(line, change.path) for line in hunk.added) for hunk in change.hunks)
        for change in changes
    )


def quick_history(repo: Repo, limits: HistoryLimits | None = None, use_cache: bool = True) -> cache.History:
    """As much of the history as a small share of the time gives, so that a first run still gets to the rules."""
    limits = limits or HistoryLimits()
    with suppress(DeadlinePassed):
        return cache.load(repo.within(repo.deadline.share(_SHARE_FOR_HISTORY)), limits, use_cache)
    return cache.History(Timeline(limits), [Degraded(DeadlinePassed.code, "out of time while reading the history")])


def excluded_paths(repo: Repo) -> tuple[Sequence[str], list[Degraded]]:
    """The patterns that the settings keep out of the graph. A mistake in them must not switch the check off."""
    try:
        return config.load(repo.root).exclude, []
    except SettingsError as error:
        return (), [Degraded("settings", str(error))]
