"""Selects what `forge verify` runs and what it leaves out. `--plan` shows the selection, and a run follows it."""

import shlex
from collections.abc import Mapping, Sequence

from foreknow.base import roles
from foreknow.base.errors import ForeknowError, GitError, UsageError
from foreknow.base.git.state import CodeState, code_state
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.redact import redact
from foreknow.domain.verify import discovery, settings
from foreknow.domain.verify.execution import SelectedTests
from foreknow.domain.verify.left_out import LeftOut
from foreknow.domain.verify.settings import VerifySettings
from foreknow.domain.verify.suite import Suite
from foreknow.domain.verify.tree import Tree
from foreknow.graph.traverse.widening import Widening
from foreknow.usecases.commit import check_input
from foreknow.usecases.shared import local_secrets
from foreknow.usecases.shared.project import Project
from foreknow.usecases.verify import uncommitted_work
from foreknow.usecases.verify.uncommitted_work import UncommittedWork

_FEW = 4  # test files


class VerifyOptions(NamedTuple):
    """The flags of `forge verify`."""

    affected: bool = False
    baseline: bool = False
    deep: bool = False
    base: str | None = None


class VerifySelection(NamedTuple):
    """The change, and the suites and tests that were selected for it."""

    settings: VerifySettings
    state: CodeState
    work: UncommittedWork
    is_analysed: bool
    suites: list[Suite]
    assigned: dict[Suite, list[str]]  # the tests that the change reaches
    left_out: list[LeftOut]
    unreached: list[str]  # with `--affected`: the changed files that none of those tests is known to reach
    widened: Sequence[Widening]  # with `--affected`: why tests that it does not reach run too

    @property
    def has_tests(self) -> bool:
        return not all(suite.is_build for suite in self.suites)

    def closest(self, suite: Suite) -> dict[str, Sequence[str]]:
        """Returns the tests nearest to the change, if it reaches many. Among a few, a second start saves nothing."""
        tests, closest = self.assigned[suite], self.work.closest
        return {test: closest[test] for test in tests if test in closest} if len(tests) > _FEW else {}

    def first(self) -> dict[Suite, SelectedTests]:
        """Returns the affected tests that a full run starts with, for the suites that can run single files."""
        early = (suite for suite in self.assigned if suite in self.suites and not suite.standby_for)
        whole = {test for widening in self.work.widened for test in widening.tests}  # no gain in running these twice
        first = {
            suite: self.closest(suite) or [test for test in self.assigned[suite] if test not in whole]
            for suite in early
        }
        return {suite: tests for suite, tests in first.items() if tests and self.settings.affected_first}


class PlanStep(NamedTuple):
    """One command of a plan."""

    suite: Suite
    command: str  # empty where it cannot start
    folder: str
    why: str
    problem: str  # why it cannot pass


class VerifyPlan(NamedTuple):
    selection: VerifySelection
    steps: list[PlanStep]


def select(project: Project, options: VerifyOptions) -> VerifySelection:
    """Reads the change and the project's files, and selects the suites. It runs nothing."""
    verify_settings = settings.load(project.settings.files)
    state = code_state(project.root, project.repo)
    work, is_analysed = _read_change(project, state, options)
    changed = {change.path for change in work.changes}
    suites, left_out = discovery.plan(Tree(project.root, state.files), verify_settings, changed)
    assigned = discovery.assign_tests(suites, work.tests)
    unreached = _unreached_files(work, assigned) if options.affected else []
    widened = work.widened if options.affected else ()
    return VerifySelection(verify_settings, state, work, is_analysed, suites, assigned, left_out, unreached, widened)


def plan(project: Project, options: VerifyOptions) -> VerifyPlan:
    """Returns the commands in the order in which they would start. None of the project's programs is run."""
    selection = select(project, options)
    secrets = local_secrets.find_secret_values(project.root, project.repo)

    def step(suite: Suite, only: SelectedTests = ()) -> PlanStep:
        try:
            command = suite.command_for_cases("", only) if isinstance(only, Mapping) else suite.command("", only)
        except ForeknowError as error:
            return PlanStep(suite, "", suite.folder, suite.why, redact(str(error), secrets))
        shown = redact(command.shown or shlex.join(command.argv), secrets)
        why = suite.why if command.is_whole else f"the tests that the change reaches; {suite.why}"
        problem = suite.flaw or ("" if suite.is_installed else f"{command.argv[0]} is not installed")
        return PlanStep(suite, shown, suite.folder if command.folder is None else command.folder, why, problem)

    if options.affected:
        return VerifyPlan(selection, [step(*pair) for pair in selection.assigned.items()])
    whole = [step(suite) for suite in selection.suites] if selection.has_tests else []
    early = [step(*pair) for pair in selection.first().items()]
    return VerifyPlan(selection, [*(early_step for early_step in early if early_step not in whole), *whole])


def _read_change(project: Project, state: CodeState, options: VerifyOptions) -> tuple[UncommittedWork, bool]:
    """Returns the change, and whether it could be analysed with the code graph."""
    if options.base is not None and project.repo is None:
        raise UsageError("--base needs a git repository")
    base = (
        check_input.merge_base(project.repo, options.base) if project.repo and options.base is not None else state.head
    )
    work = UncommittedWork(base)
    try:
        work = uncommitted_work.read_changes(project, state, base)
        return uncommitted_work.with_graph_facts(project, work, by_file=options.affected), project.repo is not None
    except (ForeknowError, RecursionError) as error:  # the tests can run without the graph
        why = f"the change could not be analysed: {error}"
        return work._replace(degraded=[Degraded(GitError.code, why)]), False


def _unreached_files(work: UncommittedWork, assigned: Mapping[Suite, Sequence[str]]) -> list[str]:
    running = {test for tests in assigned.values() for test in tests}
    return [
        change.path
        for change in work.changes
        if running.isdisjoint([change.path, *work.tests_by_file.get(change.path, ())])
        and not (roles.is_doc(change.path) or change.path.startswith(".forge/"))
        and not (change.status == "D" and roles.has_test_name(change.path))
    ]
