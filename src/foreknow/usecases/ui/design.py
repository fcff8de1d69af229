"""`forge uicheck fingerprint` and `design`: extracts the design values of interface files, and checks them."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from foreknow.base import textfile
from foreknow.base.errors import UsageError
from foreknow.base.git import diff, files
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.domain.ui import fingerprint, gate, reading, saved
from foreknow.domain.ui.fingerprint import Fingerprint
from foreknow.domain.ui.records import ColourPair, ParseProblem, ValueUse, Violation
from foreknow.domain.ui.style_presets import DEFAULT, PRESETS
from foreknow.graph.files.work_tree_text import MAX_BYTES
from foreknow.usecases.shared.project import Project
from foreknow.usecases.ui import interface_files

ChangedLines = Mapping[str, frozenset[int] | None]  # the changed lines of each changed file; None for all


class FingerprintResult(NamedTuple):
    fingerprint: Fingerprint
    problems: list[ParseProblem]  # in the files that were named; with any, nothing is minted
    minted: str  # the path it was saved at, or empty
    degraded: list[Degraded]


class DesignResult(NamedTuple):
    files: list[str]
    verdict: gate.DesignVerdict
    problems: list[ParseProblem]  # parse problems in the code that was to be checked
    has_fingerprint: bool
    taste: str
    degraded: list[Degraded]

    @property
    def violations(self) -> list[Violation]:
        return self.verdict.violations

    @property
    def passed(self) -> bool:
        return not self.problems and all(check.passed for check in self.verdict.checks)


def take_fingerprint(project: Project, given: Sequence[str], mint: bool = False) -> FingerprintResult:
    """The fingerprint of the given files and folders, or of the whole project. `mint` also saves it."""
    loaded = interface_files.read_named(project, given or [project.root])
    if not loaded.texts and not loaded.problems:
        raise UsageError(f"there is no interface file in {', '.join(given) or 'this project'}")
    parsed = reading.read(loaded.texts, interface_files.style_context(project, loaded.texts))
    taken = fingerprint.compute_fingerprint(parsed, list(loaded.texts))
    problems, others = _partition(loaded.problems + parsed.problems, lambda problem: problem.path in loaded.named)
    if mint and not problems:
        if not parsed.uses:
            raise UsageError("these files hold no colour, spacing, font, radius or shadow, so nothing was minted")
        saved.save(project.root, taken)
    return FingerprintResult(
        taken,
        problems,
        saved.PATH if mint and not problems else "",
        interface_files.problem_warnings(problems + others),
    )


def design(project: Project, given: Sequence[str] = (), taste: str = DEFAULT, base: str | None = None) -> DesignResult:
    """Checks the given files whole, or else only the lines that changed since `base`."""
    if not given and not project.repo:
        raise UsageError("there is no git repository to find the changed files in; name the files")
    minted, changed = saved.load(project.root), _changed_lines(project, base)
    if given:
        loaded = interface_files.read_named(project, given)
        if not loaded.texts and not loaded.problems:
            raise UsageError(f"there is no interface file in {', '.join(given)}")
    else:
        loaded = interface_files.load(project, interface_files.project_files(project, changed))
    parsed = reading.read(loaded.texts, interface_files.style_context(project, loaded.texts, minted))

    def is_new(path: str, *lines: int) -> bool:
        touched = changed.get(path, frozenset())
        return touched is None or not touched.isdisjoint(lines)

    @cache
    def old_problems(path: str) -> set[str]:
        return {problem.detail for problem in reading.read(_texts_at(project, base, path), parsed.context).problems}

    def is_new_problem(problem: ParseProblem) -> bool:
        if given or not problem.line:
            return True
        # A deleted bracket causes an error on a line that did not change.
        return is_new(*problem[:2]) or problem.detail not in old_problems(problem.path)

    @cache
    def committed() -> Fingerprint:
        return _committed_fingerprint(project, base, parsed.context)

    def is_excused(use: ValueUse) -> bool:
        return (minted is not None or not given) and is_new(*use.place[:2]) and committed().has(use)

    uses = [use for use in parsed.uses if given or is_new(*use.place[:2])]
    pairs = [_at_changed_line(pair, is_new) for pair in parsed.pairs if given or is_new(pair.place.path, *pair.lines)]
    problems, others = _partition(loaded.problems + parsed.problems, is_new_problem)
    verdict = gate.check_design(uses, pairs, minted, PRESETS[taste], is_excused)
    return DesignResult(
        list(loaded.texts),
        verdict,
        problems,
        minted is not None,
        taste,
        interface_files.problem_warnings(problems + others),
    )


def check_changed_design(project: Project, base: str | None = None) -> DesignResult | None:
    """The design check of `verify --deep`. None unless there is a fingerprint and an interface file has changed."""
    if not project.repo or not os.path.isfile(os.path.join(project.root, saved.PATH)):
        return None
    result = design(project, base=base)
    return result if result.files or result.problems else None


def _partition(
    problems: Sequence[ParseProblem], predicate: Callable[[ParseProblem], bool]
) -> tuple[list[ParseProblem], list[ParseProblem]]:
    verdicts = [(problem, predicate(problem)) for problem in problems]
    return [problem for problem, is_in in verdicts if is_in], [problem for problem, is_in in verdicts if not is_in]


def _at_changed_line(pair: ColourPair, is_new: Callable[[str, int], bool]) -> ColourPair:
    """The pair, reported at its background's line if only that line changed."""
    line = next((line for line in pair.lines if is_new(pair.place.path, line)), pair.place.line)
    return pair._replace(place=pair.place._replace(line=line))


def _changed_lines(project: Project, base: str | None) -> ChangedLines:
    if not project.repo:
        return {}
    lines: dict[str, frozenset[int] | None] = dict.fromkeys(files.untracked(project.repo))
    for change in diff.uncommitted(project.repo, base):
        added = (range(hunk.new_start, hunk.new_start + len(hunk.added)) for hunk in change.hunks)
        if change.status != "D":
            lines[change.path] = None if change.status == "A" else frozenset(line for span in added for line in span)
    return lines


def _texts_at(project: Project, base: str | None, only: str | None = None) -> dict[str, str]:
    """The interface files of a commit, by path, or `only` one of them."""
    if not project.repo or not (commit := base or project.repo.head):
        return {}
    tree = files.tree(project.repo, commit)
    wanted = interface_files.project_files(project, tree if only is None else tree.keys() & {only})
    blobs = files.read_blobs(project.repo, [tree[path] for path in wanted], MAX_BYTES + 1)
    texts = {
        path: textfile.decode(data) for path, data in zip(wanted, blobs, strict=True) if data and len(data) <= MAX_BYTES
    }
    return {path: text for path, text in texts.items() if text and reading.is_interface(path, text)}


def _committed_fingerprint(project: Project, base: str | None, context: reading.StyleContext) -> Fingerprint:
    """The fingerprint of the committed files, whether or not their values were minted."""
    return fingerprint.compute_fingerprint(reading.read(_texts_at(project, base), context, with_pairs=False))
