"""The test and build commands that a project declares for make, just, Task, tox or nox, as suites."""

import os
import re
import shlex
from collections.abc import Sequence

from foreknow.base.errors import ProcessError
from foreknow.domain.verify import transcripts
from foreknow.domain.verify.declared import effects, programs
from foreknow.domain.verify.declared.calls import FORMATS, calls
from foreknow.domain.verify.recipe import Recipe, RecipeCall, RunnerCall
from foreknow.domain.verify.results import SuiteResults, sum_results
from foreknow.domain.verify.runners.table import BY_COMMAND, RUNNERS, any_of
from foreknow.domain.verify.suite import Suite, SuiteCommand, is_on_path
from foreknow.domain.verify.toolchains import python_environment
from foreknow.domain.verify.tree import Tree

_TEST_NAMES = ("test", "tests", "check")
_CANNOT_START = (
    r"^g?make.*: (?:\S+: No such file or directory|.*Error 127)$|(?:sh|bash): .*not found$|exit status 127$"
    r"|is not recognized as an internal|Couldn't find the node_modules state|Cannot connect to the Docker daemon"
    r"|No matching distribution found|Failed to (?:fetch|download)"
    r"|could not find python interpreter|InterpreterNotFound|Python interpreter \S+ not found"
    r"|HandledError\|"  # tox gave up before it ran anything
)
_LACKS_PLUGIN = r"is not available \(plugin may not be installed\)"  # as for projects that use tox-uv
# What make, the package managers and Task print around a recipe's own output.
_FRAMING = re.compile(
    r"[>$] |g?make(?:\[\d+\])?: (?:Entering|Leaving) |task: \[|yarn run v|Done in \d|npm (?:warn|notice)"
)
_SKIPPABLE_KINDS = (programs.TASK, programs.IDLE, programs.CHECK, programs.TEST, programs.INSTALL)


class DeclaredSuite(Suite):
    """A project's own command, which runs unchanged. It absorbs the detected suites that its recipe runs."""

    cannot_start = any_of([_CANNOT_START, *(runner.missing_message for runner in RUNNERS)])

    def __init__(self, tree: Tree, recipe: Recipe) -> None:
        super().__init__(tree, recipe.task.folder)
        self.recipe, self.calls = recipe, calls(tree, recipe)
        self.runner = recipe.task.tool if recipe.task.tool in ("tox", "nox") else " ".join(recipe.command[:2])
        self.why, self.is_build = recipe.source, recipe.task.name == "build"
        self.claimed: list[tuple[RecipeCall, Suite]] = []  # the suites that it runs, each with the command that does
        self.parts: list[tuple[RecipeCall, Suite]] = []  # those of them that can also run alone, with its options
        self.runners = [call.runner for call in self.calls if call.runner]
        self.has_unknown_step = any(call.kind == programs.OTHER for call in self.calls)
        self.languages = () if self.has_unknown_step else self.known_languages
        self.suffixes = tuple(suffix for runner in self.runners for suffix in BY_COMMAND[runner.name].suffixes)
        self.must_report = any(call.is_certain and call.runner and _always_reports(call.runner) for call in self.calls)
        self.is_installed = is_on_path(recipe.command[0], self._environment(False).env.get("PATH"))
        if not self.is_build:
            idle = f"{recipe.lines[-1].owner if recipe.lines else recipe.source} runs no tests"
            self.flaw = effects.hidden_failure(self.calls) if self.may_test else idle

    @property
    def may_test(self) -> bool:
        return bool(self.runners) or self.has_unknown_step

    @property
    def known_languages(self) -> tuple[str, ...]:
        """The languages of the known runners that it starts."""
        return tuple(sorted({language for runner in self.runners for language in BY_COMMAND[runner.name].languages}))

    def claim(self, suite: Suite) -> bool:
        """Absorbs a suite if one of its commands runs it, and returns whether it did."""
        positions = [position for position, call in enumerate(self.calls) if suite.is_run_by(call)]
        for position in positions:
            call = self.calls[position]
            variant = _as_run_by(suite, call)
            self.claimed.append((call, variant or suite))
            if variant and all(map(_is_skippable, self.calls[:position])):
                variant.parent, variant.why = self, f"taken from {self.why}"
                self.parts.append((call, variant))
        if positions and suite.cannot_start not in self.cannot_start:
            self.cannot_start += f"|{suite.cannot_start}"
        return bool(positions)

    def stand_ins(self) -> list[Suite]:
        """Returns suites that together do all of its work, for when its tool is missing.

        Empty if a step would be lost.
        """
        needed = [call for call in self.calls if not any(line.is_optional for line in call.lines)]
        steps = [
            call
            for call in needed
            if call.kind not in (programs.TASK, programs.IDLE, programs.INSTALL) and not _is_cleanup(call)
        ]
        if not all(any(call is part_call for part_call, _ in self.parts) for call in steps):
            return []
        distinct = {(call.text, str(call.env), part.folder): part for call, part in self.parts if call in steps}
        for part in distinct.values():
            part.why = f"taken from {self.why}, since {self.recipe.command[0]} is not installed"
        return list(distinct.values())

    def fallback(self, output: str) -> Suite | None:
        """A tool without the plugin that the project needs is as good as missing."""
        if not re.search(_LACKS_PLUGIN, output) or len(stand_ins := self.stand_ins()) != 1:
            return super().fallback(output)
        self.is_installed, stand_ins[0].replaces = False, self
        stand_ins[0].why = f"taken from {self.why}, since {self.runner} lacks a plugin"
        return stand_ins[0]

    def is_run_by(self, call: RecipeCall) -> bool:
        return self.recipe.task in call.tasks

    def as_run_by(self, call: RecipeCall) -> Suite | None:
        return None

    def part_for(self, test: str) -> Suite:
        parts = [part for call, part in self.parts if part.collects(test) and not call.lines[-1].is_optional]
        return max(parts, key=lambda part: len(part.folder)).part_for(test) if parts else self

    def collects(self, test: str) -> bool:
        owners = [suite for _, suite in self.claimed if suite.covers(test)]
        return not self.is_build and (any(suite.collects(test) for suite in owners) if owners else self.covers(test))

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        """Returns the whole command, whatever `only` says. `part_for` gives a suite that can run single files."""
        if dangerous := effects.discards_work(self.calls):
            raise ProcessError(f"it runs `{dangerous}`, which can lose uncommitted work; set verify.command to run it")
        for _, suite in self.claimed:
            suite.snapshot_reports()
        environment = self._environment(
            "python" in self.known_languages and self.recipe.task.tool not in ("tox", "nox")
        )
        env = environment.env | self.unattended_env(self.calls)
        return SuiteCommand([*environment.launcher, *self.recipe.command], env, shown=shlex.join(self.recipe.command))

    def read_results(self, scratch: str, output: str) -> SuiteResults | None:
        return None if self.is_build else self.read_all_results(output)

    def is_silent(self, output: str) -> bool:
        lines = (
            " ".join(line.split()) for line in output.replace("\\\n", " ").splitlines() if not _FRAMING.match(line)
        )
        echoes = {" ".join(line.text.split()) for call in self.calls for line in call.lines}
        return all(not line or line in echoes for line in lines)

    def read_all_results(self, output: str, without: Sequence[str] = ()) -> SuiteResults | None:
        """Returns the results in its output and its runners' reports, except for the languages in `without`."""
        inner = {(suite.folder, suite.runner): suite for _, suite in self.claimed}.values()
        reports = {suite: report for suite in inner if (report := suite.fresh_reports(output))}
        if any(task.tool == "npm" and task.folder != call.folder for call in self.calls for task in call.tasks):
            output = transcripts.without_prefixes(output)
        skipped = [*without, *(language for suite in reports for language in suite.languages)]
        results = sum_results([transcripts.read_any(output, skipped), *reports.values()])
        for suite in inner:
            results = results and results._replace(failed=tuple(map(suite.locate, results.failed)))
        return results

    def unattended_env(self, running: Sequence[RecipeCall]) -> dict[str, str]:
        """Returns `CI=true` if a runner would otherwise watch for ever. Never with a build, which it makes stricter."""
        watches = any(call.runner and _watches(call.runner) for call in running)
        builds = any(call.kind == programs.COMPILE and call.words[1:2] == ["build"] for call in self.calls)
        return {"CI": "true"} if watches and not builds and "CI" not in os.environ else {}

    def _environment(self, needs_python: bool) -> python_environment.PythonEnvironment:
        return (python_environment.for_project if needs_python else python_environment.nearest_venv)(
            self.tree, self.folder
        )


def find_suites(tree: Tree) -> list[DeclaredSuite]:
    """Returns each folder's test command for each tool but the package managers, and the `build` beside it."""
    declared = []
    for tool, module in FORMATS.items():
        for folder in tree.folders_with(*module.FILES) if tool != "npm" else ():
            recipes = (module.recipe(tree, folder, name) for name in _TEST_NAMES)
            suites = [suite for recipe in recipes if recipe and not _calls_forge(suite := DeclaredSuite(tree, recipe))]
            if suites:
                build = module.recipe(tree, folder, "build")
                declared += [DeclaredSuite(tree, build)] if build else []
                declared.append(next((suite for suite in suites if suite.may_test), suites[0]))
    return declared


def _as_run_by(suite: Suite, call: RecipeCall) -> Suite | None:
    """Returns the suite with the call's variables and options, or None if the call cannot be reproduced."""
    if not (call.is_certain and (call.tasks or (call.runner and call.runner.is_direct))):
        return None
    adopt = BY_COMMAND[call.runner.name].adopt_suite if call.runner else None
    return adopt(suite, call) if adopt else suite.as_run_by(call)


def _always_reports(runner: RunnerCall) -> bool:
    return runner.name in BY_COMMAND[runner.name].always_reports


def _watches(runner: RunnerCall) -> bool:
    once = BY_COMMAND[runner.name].once_arguments
    return bool(once) and set(once).isdisjoint(runner.arguments)


def _calls_forge(suite: DeclaredSuite) -> bool:
    return any(re.match(r"(?:\S*/)?(?:forge|foreknow) verify", call.text) for call in suite.calls)


def _is_skippable(call: RecipeCall) -> bool:
    """Whether the tests can run without this step before them."""
    return call.kind in _SKIPPABLE_KINDS or _is_cleanup(call)


def _is_cleanup(call: RecipeCall) -> bool:
    is_file_command = call.kind == programs.FILES or call.words[0] == "find"
    return call.words[0] == "touch" or (is_file_command and bool(re.search(r"cov|cache|\.py[c\[]", call.text)))
