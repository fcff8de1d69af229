"""`forge imagine`: what a task may break, the fewest tests that would show it, and a run of those in a copy."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from foreknow.base import paths, roles
from foreknow.base.errors import GitError
from foreknow.base.git.state import code_state
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.task.grounding import Name, Place
from foreknow.domain.verify import cover, discovery, execution, scratch, settings
from foreknow.domain.verify.copies import Copy
from foreknow.domain.verify.execution import Outcome
from foreknow.domain.verify.runs import FAIL, INCOMPLETE, NOT_CONFIGURED, PASS
from foreknow.domain.verify.suite import Suite
from foreknow.domain.verify.tree import Tree
from foreknow.graph.files.file_types import language_of
from foreknow.graph.index import CodeGraph
from foreknow.graph.traverse.cached_graph import CachedGraph
from foreknow.graph.traverse.reach import TOP_LEVEL, Reached, Target
from foreknow.graph.traverse.selection import is_collected
from foreknow.usecases.impact import diff_targets
from foreknow.usecases.impact.impact import Impact, impact_of
from foreknow.usecases.impact.targets import qualified
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task import preflight, route
from foreknow.usecases.task.preflight import Preflight
from foreknow.usecases.verify import suite_runner
from foreknow.usecases.verify.suite_runner import Runner, Tell

_MOST_BREAKS = 60  # whose tests are looked for; each costs a walk
_MOST_NAMES = 5
_MOST_WORK = 1500
_AS_CLOSE = 0.9  # a test covers what it reaches nearly as surely as the closest test does


class Break(NamedTuple):
    file: str
    confidence: float
    tests: Sequence[str] | None  # that cover it; None if they were not looked for


class DryRun(NamedTuple):
    status: str
    reason: str
    outcomes: Sequence[Outcome] = ()
    assigned: Mapping[Suite, list[str]] = {}
    worktree: str = ""


class Imagined(NamedTuple):
    task: str
    targets: list[Target]
    are_guessed: bool
    absent: list[Name]
    breaks: list[Break]
    tests: list[str]
    degraded: list[Degraded]
    dry_run: DryRun | None = None

    @property
    def uncovered(self) -> list[str]:
        return [one.file for one in self.breaks if one.tests == []]


def imagine(project: Project, task: str, run: bool = False, tell: Tell = suite_runner.quietly) -> Imagined:
    scratch.sweep()
    rules = settings.load(project.settings.files)
    files = code_state(project.root, project.repo).files
    suites = discovery.suites(Tree(project.root, files), rules)
    found = _predict(project, task, suites)
    if not run:
        return found
    if not found.tests:
        why = (
            "no test is known to reach what the task edits" if found.targets else "the task names nothing in this code"
        )
        return found._replace(dry_run=DryRun(INCOMPLETE, why))
    if not discovery.assign(suites, found.tests):
        why = "no runner was found for these tests; name one as verify.command in .forge/forge.config.json"
        return found._replace(dry_run=DryRun(NOT_CONFIGURED, why))
    with suite_runner.runner(project, suites, rules, tell) as runner:
        try:
            copy = runner.make_copy(project, files)
        except (GitError, OSError) as error:
            return found._replace(dry_run=DryRun(INCOMPLETE, f"cannot copy the work tree: {error}"))
        dry_run, doubt = _dry_run(runner.in_copy(copy), copy, found.tests)
    if not doubt:
        return found._replace(dry_run=dry_run)
    degraded = [*found.degraded, Degraded("copy-differs", doubt)]
    outcomes = [one if one.suite.is_build else one._replace(status=INCOMPLETE) for one in dry_run.outcomes]
    return found._replace(
        dry_run=dry_run._replace(status=INCOMPLETE, reason=doubt, outcomes=outcomes), degraded=degraded
    )


def _dry_run(runner: Runner, copy: Copy, tests: list[str]) -> tuple[DryRun, str]:
    """Also says why the result may not hold for the work tree itself, if it may not."""
    assigned = discovery.assign(runner.suites, tests)
    outcomes = runner.run_each(assigned)
    if not runner.rebuilds and _has_failed(outcomes) and any(suite.is_build for suite in runner.suites):
        outcomes = runner._replace(rebuilds=True).run_each(assigned)  # the project may never have been built
    lacks = [copy.left_out(), *(copy.lacks(one) for one in outcomes if one.status != PASS)]
    doubt = next(filter(None, lacks), "")
    if not doubt and (stale := copy.watch.used()):
        # Some runners read every file that they can find. The tests used none if they do the same without them.
        copy.watch.remove()
        if _gist(runner.run_each(assigned)) != _gist(outcomes):
            doubt = f"the tests use {stale[0]}, which is older than the change and was not rebuilt"
    return DryRun(*execution.overall(outcomes), outcomes, assigned, copy.tree.root if outcomes else ""), doubt


def _has_failed(outcomes: Sequence[Outcome]) -> bool:
    return any(one.status == FAIL for one in outcomes)


def _gist(outcomes: Sequence[Outcome]) -> list[object]:
    tests = [one for one in outcomes if not one.suite.is_build]
    return [(one.status, one.results and one.results.passed, {f.signature for f in one.failures}) for one in tests]


@reruns_on_cache_fault
def _predict(project: Project, text: str, suites: Sequence[Suite]) -> Imagined:
    with preflight.open_task(project, text) as (graph, _, checked):
        if not (removed := _removed(project, checked)):
            return _predicted(project, graph, checked, suites)
        stated = [] if checked.targets_are_guessed else checked.targets
        targets = [*(Place(*target) for target in removed), *stated]
        with graph.at(project.work_tree({target.path: blob for target, blob in removed.items()})):
            return _predicted(project, graph, checked._replace(targets=targets, targets_are_guessed=False), suites)


def _predicted(project: Project, graph: CodeGraph, checked: Preflight, suites: Sequence[Suite]) -> Imagined:
    impact = route.impact_of_task(project, graph, checked, all_relations=False)
    reader = CachedGraph(graph)

    def closest(targets: list[Target]) -> list[str]:
        return _closest(reader, impact_of(graph, targets, most_work=_MOST_WORK), suites)

    own = [target for target in impact.targets if language_of(target.path)]
    edited = {target.path for target in own}
    others = [one for one in impact.files if one.path not in edited and not _is_for_tests(reader, one.path)]
    covered_by = {target: closest([target]) for target in own[:_MOST_BREAKS]}
    for file in others[:_MOST_BREAKS]:
        covered_by[Target(file.path)] = closest(_broken(file))
    tests = cover.smallest(covered_by, impact.tests)

    def chosen_for(path: str) -> list[str] | None:
        known = [covering for target, covering in covered_by.items() if target.path == path]
        return [test for test in tests if any(test in covering for covering in known)] if known else None

    sources = [path for path in dict.fromkeys(target.path for target in own) if not _is_for_tests(reader, path)]
    breaks = [Break(path, 1.0, chosen_for(path)) for path in sources]
    breaks += [Break(one.path, one.confidence, chosen_for(one.path)) for one in others]
    capped = Degraded("capped", f"tests were chosen for the {_MOST_BREAKS} likeliest of {len(breaks)} breaks")
    degraded = [*checked.degraded, *impact.degraded, *[capped] * any(one.tests is None for one in breaks)]
    return Imagined(checked.task, impact.targets, checked.targets_are_guessed, checked.absent, breaks, tests, degraded)


def _removed(project: Project, checked: Preflight) -> dict[Target, str]:
    """A task that is under way may have removed or renamed what it names. Gives each with the blob that had it."""
    unplaced = [name.mention.text for name in checked.grounding.names if not name.places][:_MOST_NAMES]
    found = (diff_targets.removed_definitions(project, qualified(name), None) for name in unplaced)
    return {target: blob for one in found for target, blob in one.items()}


def _is_for_tests(reader: CachedGraph, path: str) -> bool:
    return is_collected(reader, path) or roles.in_test_folder(path) or paths.stem(path) == "conftest"


def _broken(file: Reached) -> list[Target]:
    return [Target(file.path, name or TOP_LEVEL) for name in file.symbols] or [Target(file.path)]


def _can_run(suites: Sequence[Suite], test: str) -> bool:
    """False for a test that no suite collects, such as an example's. A language with no suite keeps all its tests."""
    has_suite = any(language_of(test) in suite.languages for suite in suites)
    return any(suite.collects(test) for suite in suites) or not has_suite


def _closest(reader: CachedGraph, impact: Impact, suites: Sequence[Suite]) -> list[str]:
    """A chain that rests on a guess counts only where there is no other."""
    itself = [target.path for target in impact.targets if is_collected(reader, target.path)]
    reached = [one for one in impact.files if one.path in impact.tests or is_collected(reader, one.path)]
    tests = [one for one in reached if _can_run(suites, one.path)]
    tests = [one for one in tests if not one.guessed] or tests
    best = max((one.confidence for one in tests), default=0)
    return itself or [one.path for one in tests if one.confidence >= _AS_CLOSE * best]
