"""Decides which suites a full run has: the commands that the project declares, and detected suites for the rest."""

from collections import Counter
from collections.abc import Collection, Sequence

from foreknow.base import globs, paths, roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.verify import builds, configured, left_out
from foreknow.domain.verify.declared import declared_suite, script_suite
from foreknow.domain.verify.declared.calls import FORMATS
from foreknow.domain.verify.declared.declared_suite import DeclaredSuite
from foreknow.domain.verify.declared.script_suite import ScriptSuite
from foreknow.domain.verify.left_out import LeftOut
from foreknow.domain.verify.runners.table import RUNNERS
from foreknow.domain.verify.settings import ConfiguredCommand, VerifySettings
from foreknow.domain.verify.suite import Suite
from foreknow.domain.verify.tree import Tree, is_at_or_below, within
from foreknow.graph.files.file_types import language_of


class SuitePlan(NamedTuple):
    suites: list[Suite]  # builds first
    left_out: list[LeftOut]


def plan(tree: Tree, settings: VerifySettings, changed: Collection[str] = ()) -> SuitePlan:
    """Returns the suites to run and what is left out. It runs nothing.

    An example's tests are included only if one of its files is in `changed`.
    """
    from_settings: list[Suite] = [configured.ConfiguredSuite(tree, command) for command in settings.suites]
    candidates, omitted = (from_settings, []) if from_settings else _discover(tree, settings.exclude, changed)
    tests = [suite for suite in candidates if not suite.is_build]
    if not isinstance(settings.build, bool):
        return SuitePlan(
            [configured.ConfiguredSuite(tree, ConfiguredCommand(settings.build), is_build=True), *tests], omitted
        )
    safe = []
    declared = (suite for suite in candidates if isinstance(suite, DeclaredSuite))
    for build in (suite for suite in declared if settings.build and suite.is_build):
        if why := builds.why_skipped(build, changed):
            omitted.append(builds.left_out(build, why, tests))
        else:
            build.why += ", which only compiles or checks types"
            safe.append(build)
    return SuitePlan([*safe, *tests], omitted)


def find_suites(tree: Tree, settings: VerifySettings, changed: Collection[str] = ()) -> list[Suite]:
    """Returns the suites of `plan`, without what it leaves out."""
    return plan(tree, settings, changed).suites


def assign_tests(candidates: Sequence[Suite], tests: Sequence[str]) -> dict[Suite, list[str]]:
    """Groups test files by the deepest suite that collects them, or by a part of that suite. Their order is kept."""
    assigned: dict[Suite, list[str]] = {}
    for test in tests:
        if owners := [suite for suite in candidates if suite.collects(test)]:
            owner = max(owners, key=lambda suite: (len(suite.folder), bool(suite.languages)))
            assigned.setdefault(owner.part_for(test), []).append(test)
    return assigned


def counterpart(candidates: Sequence[Suite], suite: Suite) -> Suite | None:
    """Returns the candidate that corresponds to `suite`, which was found in another version of the project."""
    with_parts = list(candidates)
    for other in with_parts:
        with_parts += [part for _, part in other.parts] if isinstance(other, DeclaredSuite) else []
    same_folder = [other for other in with_parts if (other.folder, other.is_build) == (suite.folder, suite.is_build)]
    alike = [other for other in same_folder if other.runner == suite.runner or other.languages == suite.languages]
    return min(
        alike, key=lambda other: (other.runner != suite.runner, other.env.keys() != suite.env.keys()), default=None
    )


def _find_all(tree: Tree) -> list[Suite]:
    """Returns every candidate: the task runners' commands, then each language's suites in the table's order."""
    by_language: dict[str, list[Suite]] = {runner.language: [] for runner in RUNNERS}
    by_language[script_suite.LANGUAGE] += script_suite.find_suites(tree)
    for runner in RUNNERS:
        by_language[runner.language] += runner.find_suites(tree)
    return [*declared_suite.find_suites(tree), *(suite for suites in by_language.values() for suite in suites)]


def _discover(tree: Tree, exclude: Sequence[str], changed: Collection[str]) -> tuple[list[Suite], list[LeftOut]]:
    """Returns the suites to run when the settings name none, and what is left out."""
    candidates = _find_all(tree)
    is_excluded = globs.matcher(exclude)
    excluded = [
        suite
        for suite in candidates
        if (suite.folder and is_excluded(f"{suite.folder}/")) or (suite.tests and all(map(is_excluded, suite.tests)))
    ]
    members = left_out.workspace_members(tree)
    candidates = [
        suite
        for suite in candidates
        if suite not in excluded and (suite.folder in members or not left_out.is_foreign(suite))
    ]
    candidates = [suite for suite in candidates if _has_tests_to_run(suite, candidates)]
    aside = {
        suite: why for suite in candidates if suite.folder not in members and (why := left_out.why_set_aside(suite))
    }
    if all(suite.is_build or suite in aside for suite in candidates):  # the project may be a collection of examples
        aside = {}
    # A package that is set aside cannot replace another suite, but the project's own command may still run it.
    running = _unclaimed([suite for suite in candidates if suite not in aside], list(aside))
    aside = {suite: why for suite, why in aside.items() if suite in running}
    aside |= _superseded([suite for suite in running if suite not in aside])
    touched = [suite for suite in aside if not suite.is_build and suite.folder and _is_touched(suite, changed)]
    touched += [suite for suite in aside if not suite.folder and any(test in changed for test in suite.tests)]
    running = [suite for suite in running if suite not in aside or suite in touched]
    running = [part for suite in running if _is_needed(suite, running) for part in _with_stand_ins(suite)]
    _mark_standbys(running)
    omitted = [LeftOut(suite.label, "verify.exclude names it") for suite in excluded if not suite.is_build]
    omitted += [
        LeftOut(suite.label, why) for suite, why in aside.items() if suite not in touched and not suite.is_build
    ]
    not_run = [suite for suite in aside if suite.folder and suite not in touched and not suite.is_build]

    def is_accounted_for(test: str) -> bool:
        return is_excluded(test) or any(suite.covers(test) for suite in not_run)

    return running, [*left_out.unrun_tests(tree, running, changed, is_accounted_for), *omitted]


def _has_tests_to_run(suite: Suite, candidates: Sequence[Suite]) -> bool:
    """False for a `test` target that only lints or echoes, and for a `check` target whose code other suites cover."""
    if not isinstance(suite, DeclaredSuite) or isinstance(suite, ScriptSuite) or suite.is_build or suite.runners:
        return True
    others = [
        other
        for other in candidates
        if other is not suite and not other.is_build and is_at_or_below(other.folder, suite.folder)
    ]
    if not others or (suite.may_test and suite.recipe.task.name != "check"):
        return True
    sources = [path for path in suite.tree.files if language_of(path) and within(path, suite.folder)]
    covered = Counter(any(other.covers(path) for other in others) for path in sources)
    return suite.may_test and covered[False] >= covered[True]


def _unclaimed(candidates: Sequence[Suite], aside: Sequence[Suite]) -> list[Suite]:
    """Returns the suites that no declared command already runs. The others become parts of the commands that do."""
    tools = list(FORMATS)
    commands = [suite for suite in candidates if isinstance(suite, DeclaredSuite) and not suite.is_build]
    commands.sort(key=lambda suite: (len(paths.ancestors(suite.folder)), tools.index(suite.recipe.task.tool)))
    claimed: set[Suite] = set()
    for command in commands:
        if command in claimed and not isinstance(command, ScriptSuite):
            continue
        for suite in (*candidates, *aside):
            is_candidate = suite is not command and not suite.is_build and command not in claimed
            is_reached = is_at_or_below(suite.folder, command.folder) or isinstance(suite, DeclaredSuite)
            if is_candidate and is_reached and command.claim(suite):
                claimed.add(suite)
    return [suite for suite in (*candidates, *aside) if suite not in claimed]


def _superseded(running: Sequence[Suite]) -> dict[Suite, str]:
    """Returns the suites that a declared command makes redundant, each with the reason."""
    commands = [suite for suite in running if isinstance(suite, DeclaredSuite) and not suite.is_build]
    reasons: dict[Suite, str] = {}
    for index, suite in enumerate(commands):
        for other in () if isinstance(suite, ScriptSuite) else commands:
            is_before = (
                other in commands[:index] and other.folder == suite.folder and not isinstance(other, ScriptSuite)
            )
            is_above = other.folder != suite.folder and within(suite.folder, other.folder)
            repeats = suite.runners and {(call.runner.name, call.folder) for call in suite.calls if call.runner} <= {
                (call.runner.name, call.folder) for call in other.calls if call.runner
            }
            if is_before and (other.has_unknown_step or set(suite.known_languages) <= set(other.languages)):
                reasons[suite] = f"`{other.label}` comes first"
            elif is_above and not isinstance(other, ScriptSuite) and (repeats or not suite.runners):
                reasons[suite] = f"`{other.label}` speaks for the folders below it"
    for second_way in (suite for suite in running if suite.yields_to_declared):
        for other in commands:
            if other.folder == second_way.folder and other.has_unknown_step and not isinstance(other, ScriptSuite):
                reasons[second_way] = f"`{other.label}` comes first"
    return reasons


def _is_touched(suite: Suite, changed: Collection[str]) -> bool:
    return any(suite.covers(path) and not roles.is_doc(path) for path in changed)


def _is_needed(suite: Suite, running: Sequence[Suite]) -> bool:
    """False for a task runner's `build` if the tests compile the code themselves, or there is nothing to compile."""
    if not suite.is_build or not isinstance(suite, DeclaredSuite) or isinstance(suite, ScriptSuite):
        return True
    task_file = suite.recipe.task._replace(name="")
    tests = (other for other in running if isinstance(other, DeclaredSuite) and not other.is_build)
    return any(other.recipe.task._replace(name="") == task_file and not other.claimed for other in tests)


def _with_stand_ins(suite: Suite) -> list[Suite]:
    """Returns the suite itself, or the suites that replace it if its task runner is not installed."""
    return (isinstance(suite, DeclaredSuite) and not suite.is_installed and suite.stand_ins()) or [suite]


def _mark_standbys(running: Sequence[Suite]) -> None:
    """Marks detected suites that an opaque declared command may also run. That command's output will tell."""
    opaque = [
        other for other in running if isinstance(other, DeclaredSuite) and other.has_unknown_step and not other.is_build
    ]
    for suite in (other for other in running if not isinstance(other, DeclaredSuite) and other.parent is None):
        rivals = [other for other in running if other is not suite and other.languages == suite.languages]
        for command in opaque:
            is_new = not set(suite.languages).intersection(command.known_languages)
            if is_new and (suite.folder == command.folder or (within(suite.folder, command.folder) and not rivals)):
                suite.standby_for = command
                suite.why += f", unless `{command.label}` turns out to run it"
                break
