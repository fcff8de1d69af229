"""The fingerprint of interface files, and the design gate on them."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from foreknow.base import textfile
from foreknow.base.errors import UsageError
from foreknow.base.git import diff, files
from foreknow.base.records import Degraded
from foreknow.domain.ui import fingerprint, gate, reading, saved
from foreknow.domain.ui.fingerprint import Fingerprint
from foreknow.domain.ui.records import Pair, Problem, Use, Violation
from foreknow.domain.ui.style_presets import DEFAULT, TASTES
from foreknow.graph.files.snapshots import MAX_BYTES
from foreknow.usecases.shared.project import Project
from foreknow.usecases.ui import interface_files

Lines = Mapping[str, frozenset[int] | None]  # the changed lines of each changed file; None for all


class Taken(NamedTuple):
    fingerprint: Fingerprint
    problems: list[Problem]  # in the files that were named; with any, nothing is minted
    minted: str  # the path that it was saved at
    degraded: list[Degraded]


class Design(NamedTuple):
    files: list[str]
    verdict: gate.DesignVerdict
    problems: list[Problem]  # in what had to be judged
    has_fingerprint: bool
    taste: str
    degraded: list[Degraded]

    @property
    def violations(self) -> list[Violation]:
        return self.verdict.violations

    @property
    def passed(self) -> bool:
        return not self.problems and all(check.passed for check in self.verdict.checks)


def take(project: Project, given: Sequence[str], mint: bool = False) -> Taken:
    found = interface_files.named(project, given or [project.root])
    if not found.texts and not found.problems:
        raise UsageError(f"there is no interface file in {', '.join(given) or 'this project'}")
    read = reading.read(found.texts, interface_files.context(project, found.texts))
    own = fingerprint.take(read, list(found.texts))
    problems, others = _split(found.problems + read.problems, lambda problem: problem.path in found.named)
    if mint and not problems:
        if not read.uses:
            raise UsageError("these files hold no colour, spacing, font, radius or shadow, so nothing was minted")
        saved.save(project.root, own)
    return Taken(own, problems, saved.PATH if mint and not problems else "", interface_files.notes(problems + others))


def design(project: Project, given: Sequence[str] = (), taste: str = DEFAULT, base: str | None = None) -> Design:
    """Judges the given files whole, or else the lines that changed since `base`."""
    if not given and not project.repo:
        raise UsageError("there is no git repository to find the changed files in; name the files")
    own, changed = saved.load(project.root), _changed(project, base)
    if given:
        found = interface_files.named(project, given)
        if not found.texts and not found.problems:
            raise UsageError(f"there is no interface file in {', '.join(given)}")
    else:
        found = interface_files.load(project, interface_files.own(project, changed))
    read = reading.read(found.texts, interface_files.context(project, found.texts, own))

    def is_new(path: str, *lines: int) -> bool:
        touched = changed.get(path, frozenset())
        return touched is None or not touched.isdisjoint(lines)

    @cache
    def faults_before(path: str) -> set[str]:
        return {problem.detail for problem in reading.read(_texts_at(project, base, path), read.context).problems}

    def is_at_fault(problem: Problem) -> bool:
        if given or not problem.line:
            return True
        # A bracket that was deleted leaves its fault on a line that did not change.
        return is_new(*problem[:2]) or problem.detail not in faults_before(problem.path)

    @cache
    def committed() -> Fingerprint:
        return _committed(project, base, read.context)

    def is_excused(use: Use) -> bool:
        return (own is not None or not given) and is_new(*use.place[:2]) and committed().has(use)

    uses = [use for use in read.uses if given or is_new(*use.place[:2])]
    pairs = [_blamed(pair, is_new) for pair in read.pairs if given or is_new(pair.place.path, *pair.lines)]
    problems, others = _split(found.problems + read.problems, is_at_fault)
    verdict = gate.judge(uses, pairs, own, TASTES[taste], is_excused)
    return Design(
        list(found.texts), verdict, problems, own is not None, taste, interface_files.notes(problems + others)
    )


def lens(project: Project, base: str | None = None) -> Design | None:
    """For `verify --deep`. None unless there is a fingerprint and an interface file has changed."""
    if not project.repo or not os.path.isfile(os.path.join(project.root, saved.PATH)):
        return None
    result = design(project, base=base)
    return result if result.files or result.problems else None


def _split(problems: Sequence[Problem], counts: Callable[[Problem], bool]) -> tuple[list[Problem], list[Problem]]:
    verdicts = [(problem, counts(problem)) for problem in problems]
    return [one for one, is_in in verdicts if is_in], [one for one, is_in in verdicts if not is_in]


def _blamed(pair: Pair, is_new: Callable[[str, int], bool]) -> Pair:
    """Points at the background where only that changed."""
    line = next((line for line in pair.lines if is_new(pair.place.path, line)), pair.place.line)
    return pair._replace(place=pair.place._replace(line=line))


def _changed(project: Project, base: str | None) -> Lines:
    if not project.repo:
        return {}
    lines: dict[str, frozenset[int] | None] = dict.fromkeys(files.untracked(project.repo))
    for change in diff.uncommitted(project.repo, base):
        added = (range(hunk.new_start, hunk.new_start + len(hunk.added)) for hunk in change.hunks)
        if change.status != "D":
            lines[change.path] = None if change.status == "A" else frozenset(line for span in added for line in span)
    return lines


def _texts_at(project: Project, base: str | None, only: str | None = None) -> dict[str, str]:
    if not project.repo or not (commit := base or project.repo.head):
        return {}
    tree = files.tree(project.repo, commit)
    wanted = interface_files.own(project, tree if only is None else tree.keys() & {only})
    blobs = files.read_blobs(project.repo, [tree[path] for path in wanted], MAX_BYTES + 1)
    texts = {
        path: textfile.decode(data) for path, data in zip(wanted, blobs, strict=True) if data and len(data) <= MAX_BYTES
    }
    return {path: text for path, text in texts.items() if text and reading.is_interface(path, text)}


def _committed(project: Project, base: str | None, context: reading.Context) -> Fingerprint:
    """All that the project's committed files use, minted or not."""
    return fingerprint.take(reading.read(_texts_at(project, base), context, with_pairs=False))
