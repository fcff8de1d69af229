"""`forge imagine`: predicts what a task may break, picks the fewest tests that cover it, and can run them in a copy."""

from collections.abc import Mapping, Sequence

from foreknow.base import paths, roles
from foreknow.base.errors import GitError
from foreknow.base.git.state import code_state
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.task.grounding import GroundedName, Place
from foreknow.domain.verify import cover, discovery, execution, scratch, settings
from foreknow.domain.verify.copies import Copy
from foreknow.domain.verify.execution import SuiteOutcome
from foreknow.domain.verify.runs import FAIL, INCOMPLETE, NOT_CONFIGURED, PASS
from foreknow.domain.verify.suite import Suite
from foreknow.domain.verify.tree import Tree
from foreknow.graph.files.file_types import format_of, language_of
from foreknow.graph.index import CodeGraph
from foreknow.graph.traverse.cached_graph import CachedGraph
from foreknow.graph.traverse.reach import TOP_LEVEL, ReachedFile, Target
from foreknow.graph.traverse.selection import is_collected
from foreknow.usecases.impact import diff_targets
from foreknow.usecases.impact.affected_files import Impact, find_impact
from foreknow.usecases.impact.name_targets import dotted_name
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task import preflight, reach
from foreknow.usecases.task.preflight import Preflight
from foreknow.usecases.verify import suite_runner
from foreknow.usecases.verify.suite_runner import ProgressCallback, SuiteRunner

_MOST_BREAKS = 60  # to find tests for; each costs a walk of the graph
_MOST_NAMES = 5
_MOST_WORK = 1500
_AS_CLOSE = 0.9  # a test covers a break if its confidence is at least this share of the best test's


class PredictedBreak(NamedTuple):
    """A file that the task may break."""

    file: str
    confidence: float
    tests: Sequence[str] | None  # the chosen tests that cover it; None if they were not looked for


class DryRun(NamedTuple):
    """The result of running the chosen tests in a copy of the work tree."""

    status: str
    reason: str
    outcomes: Sequence[SuiteOutcome] = ()
    assigned: Mapping[Suite, list[str]] = {}
    worktree: str = ""


class ImagineResult(NamedTuple):
    """The predicted breaks of a task, and the tests that cover them."""

    task: str
    targets: list[Target]
    targets_are_guessed: bool
    absent: list[GroundedName]
    breaks: list[PredictedBreak]
    tests: list[str]
    degraded: list[Degraded]
    dry_run: DryRun | None = None

    @property
    def uncovered(self) -> list[str]:
        """The predicted breaks that no test covers."""
        return [predicted.file for predicted in self.breaks if predicted.tests == []]


def imagine(
    project: Project, task: str, run: bool = False, tell: ProgressCallback = suite_runner.ignore_progress
) -> ImagineResult:
    """Returns the prediction for a task. With `run`, it also runs the chosen tests in a copy of the work tree."""
    scratch.sweep()
    verify_settings = settings.load(project.settings.files)
    files = code_state(project.root, project.repo).files
    suites = discovery.find_suites(Tree(project.root, files), verify_settings)
    result = _predict(project, task, suites)
    if not run:
        return result
    if not result.tests:
        reason = (
            "no test is known to reach what the task edits" if result.targets else "the task names nothing in this code"
        )
        return result._replace(dry_run=DryRun(INCOMPLETE, reason))
    if not discovery.assign_tests(suites, result.tests):
        reason = "no runner was found for these tests; name one as verify.command in .forge/forge.config.json"
        return result._replace(dry_run=DryRun(NOT_CONFIGURED, reason))
    with suite_runner.open_runner(project, suites, verify_settings, tell) as runner:
        try:
            copy = runner.make_copy(project, files)
        except (GitError, OSError) as error:
            return result._replace(dry_run=DryRun(INCOMPLETE, f"cannot copy the work tree: {error}"))
        dry_run, doubt = _run_in_copy(runner.in_copy(copy), copy, result.tests)
    if not doubt:
        return result._replace(dry_run=dry_run)
    degraded = [*result.degraded, Degraded("copy-differs", doubt)]
    outcomes = [
        outcome if outcome.suite.is_build else outcome._replace(status=INCOMPLETE) for outcome in dry_run.outcomes
    ]
    return result._replace(
        dry_run=dry_run._replace(status=INCOMPLETE, reason=doubt, outcomes=outcomes), degraded=degraded
    )


def _run_in_copy(runner: SuiteRunner, copy: Copy, tests: list[str]) -> tuple[DryRun, str]:
    """Runs the tests in the copy. Also returns why the result may differ in the work tree, or "" if it should not."""
    assigned = discovery.assign_tests(runner.suites, tests)
    outcomes = runner.run_each(assigned)
    if not runner.rebuilds and _has_failed(outcomes) and any(suite.is_build for suite in runner.suites):
        outcomes = runner._replace(rebuilds=True).run_each(assigned)  # the project may never have been built
    lacks = [
        copy.size_limit_message(),
        *(copy.missing_message(outcome) for outcome in outcomes if outcome.status != PASS),
    ]
    doubt = next(filter(None, lacks), "")
    if not doubt and (stale := copy.watch.used()):
        # Some runners read every file in sight. If the results are the same without the stale files, none was needed.
        copy.watch.remove()
        if _comparable_results(runner.run_each(assigned)) != _comparable_results(outcomes):
            doubt = f"the tests use {stale[0]}, which is older than the change and was not rebuilt"
    return DryRun(*execution.overall_status(outcomes), outcomes, assigned, copy.tree.root if outcomes else ""), doubt


def _has_failed(outcomes: Sequence[SuiteOutcome]) -> bool:
    return any(outcome.status == FAIL for outcome in outcomes)


def _comparable_results(outcomes: Sequence[SuiteOutcome]) -> list[object]:
    """Returns what must be equal for two runs to count as having the same result."""
    tests = [outcome for outcome in outcomes if not outcome.suite.is_build]
    return [
        (
            outcome.status,
            outcome.results and outcome.results.passed,
            {failure.signature for failure in outcome.failures},
        )
        for outcome in tests
    ]


@reruns_on_cache_fault
def _predict(project: Project, text: str, suites: Sequence[Suite]) -> ImagineResult:
    """Returns the prediction for a task.

    Definitions that it names and has already removed are restored for the walk.
    """
    with preflight.open_task(project, text) as (graph, _, checked):
        if not (removed := _removed_targets(project, checked)):
            return _predict_breaks(project, graph, checked, suites)
        stated = [] if checked.targets_are_guessed else checked.targets
        targets = [*(Place(*target) for target in removed), *stated]
        with graph.at(project.work_tree({target.path: blob for target, blob in removed.items()})):
            return _predict_breaks(project, graph, checked._replace(targets=targets, targets_are_guessed=False), suites)


def _predict_breaks(project: Project, graph: CodeGraph, checked: Preflight, suites: Sequence[Suite]) -> ImagineResult:
    """Finds the files that the targets may break, and a small set of tests that covers them."""
    impact = reach.impact_of_task(project, graph, checked, all_relations=False)
    cached_graph = CachedGraph(graph)

    def closest(targets: list[Target]) -> list[str]:
        return _closest_tests(cached_graph, find_impact(graph, targets, most_work=_MOST_WORK), suites)

    code_targets = [target for target in impact.targets if format_of(target.path)]
    edited = {target.path for target in code_targets}
    dependents = [
        file for file in impact.files if file.path not in edited and not _is_test_code(cached_graph, file.path)
    ]
    covered_by = {target: closest([target]) for target in code_targets[:_MOST_BREAKS]}
    for file in dependents[:_MOST_BREAKS]:
        covered_by[Target(file.path)] = closest(_reached_targets(file))
    tests = cover.smallest_cover(covered_by, impact.tests)

    def chosen_for(path: str) -> list[str] | None:
        known = [covering for target, covering in covered_by.items() if target.path == path]
        return [test for test in tests if any(test in covering for covering in known)] if known else None

    sources = [
        path for path in dict.fromkeys(target.path for target in code_targets) if not _is_test_code(cached_graph, path)
    ]
    breaks = [PredictedBreak(path, 1.0, chosen_for(path)) for path in sources]
    breaks += [PredictedBreak(file.path, file.confidence, chosen_for(file.path)) for file in dependents]
    capped = Degraded("capped", f"tests were chosen for the {_MOST_BREAKS} likeliest of {len(breaks)} breaks")
    degraded = [*checked.degraded, *impact.degraded, *[capped] * any(predicted.tests is None for predicted in breaks)]
    return ImagineResult(
        checked.task, impact.targets, checked.targets_are_guessed, checked.absent_names, breaks, tests, degraded
    )


def _removed_targets(project: Project, checked: Preflight) -> dict[Target, str]:
    """Returns the named definitions that uncommitted work has removed or renamed, each with the blob that had it."""
    unresolved = [name.mention.text for name in checked.grounding.names if not name.places][:_MOST_NAMES]
    removed_by_name = (diff_targets.removed_definitions(project, dotted_name(name), None) for name in unresolved)
    return {target: blob for removed in removed_by_name for target, blob in removed.items()}


def _is_test_code(cached_graph: CachedGraph, path: str) -> bool:
    return is_collected(cached_graph, path) or roles.in_test_folder(path) or paths.stem(path) == "conftest"


def _reached_targets(file: ReachedFile) -> list[Target]:
    return [Target(file.path, name or TOP_LEVEL) for name in file.symbols] or [Target(file.path)]


def _can_run(suites: Sequence[Suite], test: str) -> bool:
    """False for a test that no suite collects, such as an example's. A language with no suite keeps all its tests."""
    has_suite = any(language_of(test) in suite.languages for suite in suites)
    return any(suite.collects(test) for suite in suites) or not has_suite


def _closest_tests(cached_graph: CachedGraph, impact: Impact, suites: Sequence[Suite]) -> list[str]:
    """Returns the tests that reach the targets with the most confidence.

    Guessed links count only if there is no other, and a widened selection only if there is no link.
    """
    target_tests = [target.path for target in impact.targets if is_collected(cached_graph, target.path)]
    reached = [file for file in impact.files if file.path in impact.tests or is_collected(cached_graph, file.path)]
    tests = [file for file in reached if _can_run(suites, file.path)]
    tests = [file for file in tests if not file.guessed] or tests
    best = max((file.confidence for file in tests), default=0)
    closest = [file.path for file in tests if file.confidence >= _AS_CLOSE * best]
    widened = [test for widening in impact.widened for test in widening.tests if _can_run(suites, test)]
    return target_tests or closest or widened
