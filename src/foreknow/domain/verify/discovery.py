"""Which suites a full run consists of: what the project declares, and a guess only where it declares nothing."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from foreknow.base import globs, paths, roles
from foreknow.domain.verify import builds, configured, left_out
from foreknow.domain.verify.declared import declared_suite, script_suite
from foreknow.domain.verify.declared.calls import FORMATS
from foreknow.domain.verify.declared.declared_suite import Declared
from foreknow.domain.verify.declared.script_suite import Script
from foreknow.domain.verify.left_out import LeftOut
from foreknow.domain.verify.runners.table import RUNNERS
from foreknow.domain.verify.settings import Configured, Settings
from foreknow.domain.verify.suite import Suite
from foreknow.domain.verify.tree import Tree, is_at_or_below, within
from foreknow.graph.files.file_types import language_of


class Plan(NamedTuple):
    suites: list[Suite]  # builds first
    left_out: list[LeftOut]


def plan(tree: Tree, settings: Settings, changed: Collection[str] = ()) -> Plan:
    """Nothing is run. An example's tests are in the plan only if one of its files is among `changed`."""
    given: list[Suite] = [configured.Given(tree, one) for one in settings.suites]
    found, left = (given, []) if given else _found(tree, settings.exclude, changed)
    tests = [suite for suite in found if not suite.is_build]
    if not isinstance(settings.build, bool):
        return Plan([configured.Given(tree, Configured(settings.build), is_build=True), *tests], left)
    safe = []
    for build in (one for one in found if settings.build and one.is_build and isinstance(one, Declared)):
        if why := builds.why_skipped(build, changed):
            left.append(builds.left_out(build, why, tests))
        else:
            build.why += ", which only compiles or checks types"
            safe.append(build)
    return Plan([*safe, *tests], left)


def suites(tree: Tree, settings: Settings, changed: Collection[str] = ()) -> list[Suite]:
    return plan(tree, settings, changed).suites


def assign(found: Sequence[Suite], tests: Sequence[str]) -> dict[Suite, list[str]]:
    """Each test goes to the deepest suite that collects it, or to a part of that. The order of tests is kept."""
    assigned: dict[Suite, list[str]] = {}
    for test in tests:
        if owners := [suite for suite in found if suite.collects(test)]:
            owner = max(owners, key=lambda suite: (len(suite.folder), bool(suite.languages)))
            assigned.setdefault(owner.part_for(test), []).append(test)
    return assigned


def counterpart(found: Sequence[Suite], suite: Suite) -> Suite | None:
    """The suite of another state of the project that does what this one does."""
    every = list(found)
    for one in every:
        every += [part for _, part in one.parts] if isinstance(one, Declared) else []
    here = [one for one in every if (one.folder, one.is_build) == (suite.folder, suite.is_build)]
    alike = [one for one in here if one.runner == suite.runner or one.languages == suite.languages]
    return min(alike, key=lambda one: (one.runner != suite.runner, one.env.keys() != suite.env.keys()), default=None)


def _find_all(tree: Tree) -> list[Suite]:
    """Returns every candidate: the task runners' commands, then each language's suites in the table's order."""
    by_language: dict[str, list[Suite]] = {runner.language: [] for runner in RUNNERS}
    by_language[script_suite.LANGUAGE] += script_suite.find_suites(tree)
    for runner in RUNNERS:
        by_language[runner.language] += runner.find_suites(tree)
    return [*declared_suite.find_suites(tree), *(suite for suites in by_language.values() for suite in suites)]


def _found(tree: Tree, exclude: Sequence[str], changed: Collection[str]) -> tuple[list[Suite], list[LeftOut]]:
    every = _find_all(tree)
    is_excluded = globs.matcher(exclude)
    excluded = [
        suite
        for suite in every
        if (suite.folder and is_excluded(f"{suite.folder}/")) or (suite.tests and all(map(is_excluded, suite.tests)))
    ]
    members = left_out.workspace_members(tree)
    every = [one for one in every if one not in excluded and (one.folder in members or not left_out.is_foreign(one))]
    every = [suite for suite in every if _has_tests_to_run(suite, every)]
    aside = {suite: why for suite in every if suite.folder not in members and (why := left_out.why_aside(suite))}
    if all(suite.is_build or suite in aside for suite in every):  # the project may be a collection of examples
        aside = {}
    # A package that is set aside speaks for no other, but the project's own command may still run it.
    running = _unclaimed([suite for suite in every if suite not in aside], list(aside))
    aside = {suite: why for suite, why in aside.items() if suite in running}
    aside |= _outranked([suite for suite in running if suite not in aside])
    touched = [one for one in aside if not one.is_build and one.folder and _is_touched(one, changed)]
    touched += [one for one in aside if not one.folder and any(test in changed for test in one.tests)]
    running = [suite for suite in running if suite not in aside or suite in touched]
    running = [one for suite in running if _is_needed(suite, running) for one in _as_installed(suite)]
    _mark_standbys(running)
    left = [LeftOut(one.label, "verify.exclude names it") for one in excluded if not one.is_build]
    left += [LeftOut(one.label, why) for one, why in aside.items() if one not in touched and not one.is_build]
    others = [one for one in aside if one.folder and one not in touched and not one.is_build]

    def is_accounted_for(test: str) -> bool:
        return is_excluded(test) or any(suite.covers(test) for suite in others)

    return running, [*left_out.unrun_tests(tree, running, changed, is_accounted_for), *left]


def _has_tests_to_run(suite: Suite, every: Sequence[Suite]) -> bool:
    """False for a `test` target that only lints or echoes, and for a `check` target that may, beside other suites."""
    if not isinstance(suite, Declared) or isinstance(suite, Script) or suite.is_build or suite.runners:
        return True
    others = [
        one for one in every if one is not suite and not one.is_build and is_at_or_below(one.folder, suite.folder)
    ]
    if not others or (suite.may_test and suite.recipe.task.name != "check"):
        return True
    sources = [path for path in suite.tree.files if language_of(path) and within(path, suite.folder)]
    covered = Counter(any(one.covers(path) for one in others) for path in sources)
    return suite.may_test and covered[False] >= covered[True]


def _unclaimed(own: Sequence[Suite], aside: Sequence[Suite]) -> list[Suite]:
    """The suites that no declared command runs already. The others become parts of the commands that do."""
    tools = list(FORMATS)
    commands = [one for one in own if isinstance(one, Declared) and not one.is_build]
    commands.sort(key=lambda one: (len(paths.ancestors(one.folder)), tools.index(one.recipe.task.tool)))
    claimed: set[Suite] = set()
    for command in commands:
        if command in claimed and not isinstance(command, Script):
            continue
        for suite in (*own, *aside):
            is_candidate = suite is not command and not suite.is_build and command not in claimed
            is_reached = is_at_or_below(suite.folder, command.folder) or isinstance(suite, Declared)
            if is_candidate and is_reached and command.claim(suite):
                claimed.add(suite)
    return [suite for suite in (*own, *aside) if suite not in claimed]


def _outranked(running: Sequence[Suite]) -> dict[Suite, str]:
    """The declared commands that another one speaks for, each with the reason."""
    commands = [one for one in running if isinstance(one, Declared) and not one.is_build]
    found: dict[Suite, str] = {}
    for at, suite in enumerate(commands):
        for other in () if isinstance(suite, Script) else commands:
            is_before = other in commands[:at] and other.folder == suite.folder and not isinstance(other, Script)
            is_above = other.folder != suite.folder and within(suite.folder, other.folder)
            repeats = suite.runners and {(one.runner.name, one.folder) for one in suite.calls if one.runner} <= {
                (one.runner.name, one.folder) for one in other.calls if one.runner
            }
            if is_before and (other.has_unknown_step or set(suite.known_languages) <= set(other.languages)):
                found[suite] = f"`{other.label}` comes first"
            elif is_above and not isinstance(other, Script) and (repeats or not suite.runners):
                found[suite] = f"`{other.label}` speaks for the folders below it"
    return found


def _is_touched(suite: Suite, changed: Collection[str]) -> bool:
    return any(suite.covers(path) and not roles.is_doc(path) for path in changed)


def _is_needed(suite: Suite, running: Sequence[Suite]) -> bool:
    """False for a task runner's `build`, where the tests compile the code or there is nothing to compile."""
    if not suite.is_build or not isinstance(suite, Declared) or isinstance(suite, Script):
        return True
    place = suite.recipe.task._replace(name="")
    tests = (one for one in running if isinstance(one, Declared) and not one.is_build)
    return any(one.recipe.task._replace(name="") == place and not one.claimed for one in tests)


def _as_installed(suite: Suite) -> list[Suite]:
    return (isinstance(suite, Declared) and not suite.is_installed and suite.stand_ins()) or [suite]


def _mark_standbys(running: Sequence[Suite]) -> None:
    """A script that cannot be read may start a runner that was found by guessing. Its output will tell."""
    unread = [one for one in running if isinstance(one, Declared) and one.has_unknown_step and not one.is_build]
    for suite in (one for one in running if not isinstance(one, Declared) and one.whole is None):
        rivals = [one for one in running if one is not suite and one.languages == suite.languages]
        for command in unread:
            is_new = not set(suite.languages).intersection(command.known_languages)
            if is_new and (suite.folder == command.folder or (within(suite.folder, command.folder) and not rivals)):
                suite.standby_for = command
                suite.why += f", unless `{command.label}` turns out to run it"
                break
