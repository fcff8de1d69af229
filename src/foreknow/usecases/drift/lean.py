"""`forge lean`: finds what a change adds that its task did not ask for."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from foreknow.base import roles
from foreknow.base.errors import UsageError
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.drift import goal as stored_goal
from foreknow.domain.sessions.work import SessionWork
from foreknow.graph.index import CodeGraph
from foreknow.usecases.drift import anchor, own_work
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.shared.project import Project

if TYPE_CHECKING:
    from foreknow.domain.drift.drift_file import DriftFile
    from foreknow.domain.drift.parsed_goal import ParsedGoal

NOT_MEASURED = "pre-existing diff (not measured)"
_MOST_STRAY_FILES = 3
_MOST_NAMED = 5


class LeanWarning(NamedTuple):
    """One kind of excess. The field names are JSON keys."""

    kind: str  # size, files, abstractions, dependency or repeat
    detail: str
    path: str = ""
    line: int = 0


class Footprint(NamedTuple):
    """The size of a change, beside what its task allows."""

    files: int = 0
    lines_added: int = 0
    lines_removed: int = 0
    growth: int = 0  # in lines of the product's code
    allowance: int = 0
    abstractions: Sequence[str] = ()
    unrequested: Sequence[str] = ()
    dependencies: Sequence[str] = ()


class LeanReport(NamedTuple):
    warnings: list[LeanWarning]
    footprint: Footprint
    work: SessionWork
    degraded: list[Degraded]

    @property
    def note(self) -> str:
        return NOT_MEASURED if self.work.set_aside and not self.work.changes else ""


@reruns_on_cache_fault
def lean(project: Project, task: str | None = None, session: str | None = None) -> LeanReport:
    """Measures the session's work against a task, or else against the stored goal."""
    text = stored_goal.read(project.root) if task is None else task.strip()
    if not text:
        raise UsageError("name the task, or store it with `forge anchor set`" if task is None else "the task is empty")
    own_work.require_repo(project)
    with project.open_graph() as graph:
        from foreknow.domain.drift import drift_file, parsed_goal

        work = own_work.work_to_check(project, graph, session)
        texts = FileTexts(project.root, graph)
        goal, files = parsed_goal.parse_goal(text), drift_file.look_up_files(graph, work.changes, texts.lines)
        stray: list[str] = []
        if len(files) >= _MOST_STRAY_FILES:
            stray = anchor.check_against_goal(project, graph, goal, files, work).off_goal
        report = measure_excess(graph, texts, goal, files, work, stray)
        return report._replace(degraded=[*work.degraded, *report.degraded])


def measure_excess(
    graph: CodeGraph,
    texts: FileTexts,
    goal: "ParsedGoal",
    files: Sequence["DriftFile"],
    work: SessionWork,
    off_goal: Sequence[str],
) -> LeanReport:
    """Measures files that are already looked up. `off_goal` are those that `anchor` could not explain."""
    from foreknow.domain.drift import excess

    product = list(filter(excess.is_product, files))
    growth, allowed = excess.growth(product), _allowance_from_environment() or excess.allowance(goal)
    new_definitions = excess.find_new_definitions(goal, product)
    abstractions = excess.abstractions(new_definitions)
    unrequested = [definition for definition in abstractions if not definition.is_requested]
    names, unrequested_names = (
        [definition.symbol.qualname for definition in group] for group in (abstractions, unrequested)
    )
    warnings = []
    if growth > allowed:
        warnings.append(
            LeanWarning("size", f"the code grows by {growth} lines, where such a task takes up to {allowed}")
        )
    if len(stray := [file.path for file in product if file.path in off_goal]) >= _MOST_STRAY_FILES:
        warnings.append(LeanWarning("files", f"{len(stray)} changed files are not about the task: {_listed(stray)}"))
    if excess.are_too_many(goal, unrequested):
        detail = f"new abstractions that the task does not ask for: {_listed(unrequested_names)}"
        warnings.append(LeanWarning("abstractions", detail, unrequested[0].symbol.path, unrequested[0].symbol.line))
    packages, unwanted, degraded = _dependencies(texts, goal, files)
    if new_definitions:
        from foreknow.usecases.drift import repeated_functions

        for new, old in repeated_functions.find(graph, texts, [definition.symbol for definition in new_definitions]):
            detail = f"{new.qualname} ({new.path}:{new.line}) repeats {old.qualname} ({old.path}:{old.line})"
            warnings.append(LeanWarning("repeat", detail, new.path, new.line))
    hunks = [hunk for file in files for hunk in file.change.hunks]
    added = sum(len(hunk.added) for hunk in hunks)
    removed = sum(len(hunk.removed) for hunk in hunks)
    footprint = Footprint(len(files), added, removed, growth, allowed, names, unrequested_names, packages)
    return LeanReport([*warnings, *unwanted], footprint, work, degraded)


def _dependencies(
    texts: FileTexts, goal: "ParsedGoal", files: Sequence["DriftFile"]
) -> tuple[list[str], list[LeanWarning], list[Degraded]]:
    """The new packages, a warning for each manifest with unrequested ones, and notes on unreadable manifests."""
    manifests = [file for file in files if file.role == roles.MANIFEST and not file.path.startswith(("example", "doc"))]
    if not manifests:
        return [], [], []
    from foreknow.domain.drift import dependencies

    removed = "\n".join(line for file in manifests for hunk in file.change.hunks for line in hunk.removed)
    packages, warnings, degraded = [], [], []
    for file in manifests:
        try:
            new = dependencies.added_packages(file.change, texts.lines(file.path), removed)
        except ValueError as error:
            degraded.append(Degraded("unparsed", f"the dependencies in {file.path} are not known: {error}"))
            continue
        packages += new
        if unwanted := [name for name in new if not dependencies.is_requested(goal, name)]:
            what = "new dependencies" if unwanted[1:] else "a new dependency"
            detail = f"{what} in {file.path} that the task does not ask for: {_listed(unwanted)}"
            warnings.append(LeanWarning("dependency", detail, file.path))
    return packages, warnings, degraded


def _allowance_from_environment() -> int:
    given = os.environ.get("FORGE_LEAN_THRESHOLD", "").strip()
    if given and not (given.isdecimal() and int(given)):
        raise UsageError(f"FORGE_LEAN_THRESHOLD must be a whole number of lines above 0, not {given!r}")
    return int(given or 0)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else "")
