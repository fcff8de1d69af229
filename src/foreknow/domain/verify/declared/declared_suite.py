"""Commands that the project declares for make, just, Task, tox or nox. They run unchanged."""

import os
import re
import shlex
from collections.abc import Sequence

from foreknow.base.errors import ProcessError
from foreknow.domain.verify import transcripts
from foreknow.domain.verify.declared import effects, programs
from foreknow.domain.verify.declared.calls import FORMATS, calls
from foreknow.domain.verify.recipe import Call, Recipe, RunnerCall
from foreknow.domain.verify.results import Results, total
from foreknow.domain.verify.runners.table import BY_COMMAND, RUNNERS, any_of
from foreknow.domain.verify.suite import Command, Suite, installed
from foreknow.domain.verify.toolchains import python_environment
from foreknow.domain.verify.tree import Tree

_TEST_NAMES = ("test", "tests", "check")
_CANNOT_START = (
    r"^g?make.*: (?:\S+: No such file or directory|.*Error 127)$|(?:sh|bash): .*not found$|exit status 127$"
    r"|is not recognized as an internal|Couldn't find the node_modules state|Cannot connect to the Docker daemon"
    r"|No matching distribution found|Failed to (?:fetch|download)"
    r"|could not find python interpreter|InterpreterNotFound|Python interpreter \S+ not found"
)
# Tests can run without these steps before them.
_NO_SET_UP = (programs.TASK, programs.IDLE, programs.CHECK, programs.TEST, programs.INSTALL)


class Declared(Suite):
    cannot_start = any_of([_CANNOT_START, *(runner.missing_message for runner in RUNNERS)])

    def __init__(self, tree: Tree, recipe: Recipe) -> None:
        super().__init__(tree, recipe.task.folder)
        self.recipe, self.calls = recipe, calls(tree, recipe)
        self.runner = recipe.task.tool if recipe.task.tool in ("tox", "nox") else " ".join(recipe.command[:2])
        self.why, self.is_build = recipe.source, recipe.task.name == "build"
        self.claimed: list[tuple[Call, Suite]] = []  # the suites that it runs, each with the command that does
        self.parts: list[tuple[Call, Suite]] = []  # those of them that can also run alone, with its options
        self.runners = [call.runner for call in self.calls if call.runner]
        self.has_unknown_step = any(call.kind == programs.OTHER for call in self.calls)
        self.languages = () if self.has_unknown_step else self.known_languages
        self.suffixes = tuple(suffix for runner in self.runners for suffix in BY_COMMAND[runner.name].suffixes)
        self.must_report = any(call.is_certain and call.runner and _always_reports(call.runner) for call in self.calls)
        self.is_installed = installed(recipe.command[0], self._environment(False).env.get("PATH"))
        if not self.is_build:
            idle = f"{recipe.lines[-1].owner if recipe.lines else recipe.source} runs no tests"
            self.flaw = effects.hidden_failure(self.calls) if self.may_test else idle

    @property
    def may_test(self) -> bool:
        return bool(self.runners) or self.has_unknown_step

    @property
    def known_languages(self) -> tuple[str, ...]:
        return tuple(sorted({language for runner in self.runners for language in BY_COMMAND[runner.name].languages}))

    def claim(self, suite: Suite) -> bool:
        """Takes in a suite if one of its commands runs it, and says whether it did."""
        found = [at for at, call in enumerate(self.calls) if suite.is_run_by(call)]
        for at in found:
            call = self.calls[at]
            variant = _as_run_by(suite, call)
            self.claimed.append((call, variant or suite))
            if variant and all(map(_is_no_set_up, self.calls[:at])):
                variant.whole, variant.why = self, f"taken from {self.why}"
                self.parts.append((call, variant))
        if found and suite.cannot_start not in self.cannot_start:
            self.cannot_start += f"|{suite.cannot_start}"
        return bool(found)

    def stand_ins(self) -> list[Suite]:
        """Suites that together do all that it does, for when its tool is missing. Empty if a step would be lost."""
        needed = [call for call in self.calls if not any(line.is_optional for line in call.lines)]
        steps = [
            call
            for call in needed
            if call.kind not in (programs.TASK, programs.IDLE, programs.INSTALL) and not _tidies(call)
        ]
        if not all(any(call is own for own, _ in self.parts) for call in steps):
            return []
        distinct = {(call.text, str(call.env), part.folder): part for call, part in self.parts if call in steps}
        for part in distinct.values():
            part.why = f"taken from {self.why}, since {self.recipe.command[0]} is not installed"
        return list(distinct.values())

    def is_run_by(self, call: Call) -> bool:
        return self.recipe.task in call.tasks

    def as_run_by(self, call: Call) -> Suite | None:
        return None

    def part_for(self, test: str) -> Suite:
        found = [part for call, part in self.parts if part.collects(test) and not call.lines[-1].is_optional]
        return max(found, key=lambda part: len(part.folder)).part_for(test) if found else self

    def collects(self, test: str) -> bool:
        owners = [suite for _, suite in self.claimed if suite.covers(test)]
        return not self.is_build and (any(one.collects(test) for one in owners) if owners else self.covers(test))

    def command(self, scratch: str, only: Sequence[str]) -> Command:
        """Always whole: `part_for` gives the suite that can run single files."""
        if dangerous := effects.discards_work(self.calls):
            raise ProcessError(f"it runs `{dangerous}`, which can lose uncommitted work; set verify.command to run it")
        for _, suite in self.claimed:
            suite.note_reports()
        environment = self._environment(
            "python" in self.known_languages and self.recipe.task.tool not in ("tox", "nox")
        )
        env = environment.env | self.unattended(self.calls)
        return Command([*environment.launcher, *self.recipe.command], env, shown=shlex.join(self.recipe.command))

    def read(self, scratch: str, output: str) -> Results | None:
        return None if self.is_build else self.printed(output)

    def printed(self, output: str, without: Sequence[str] = ()) -> Results | None:
        """The results in its output and in its runners' own reports, less those of some languages."""
        inner = {(suite.folder, suite.runner): suite for _, suite in self.claimed}.values()
        reports = {suite: found for suite in inner if (found := suite.fresh_reports())}
        if any(task.tool == "npm" and task.folder != call.folder for call in self.calls for task in call.tasks):
            output = transcripts.without_prefixes(output)
        skipped = [*without, *(language for suite in reports for language in suite.languages)]
        results = total([transcripts.read_any(output, skipped), *reports.values()])
        for suite in inner:
            results = results and results._replace(failed=tuple(map(suite.locate, results.failed)))
        return results

    def unattended(self, running: Sequence[Call]) -> dict[str, str]:
        """`CI=true`, only where a runner would otherwise watch for changes for ever. It also makes builds stricter."""
        watches = any(call.runner and _watches(call.runner) for call in running)
        builds = any(call.kind == programs.COMPILE and call.words[1:2] == ["build"] for call in self.calls)
        return {"CI": "true"} if watches and not builds and "CI" not in os.environ else {}

    def _environment(self, needs_python: bool) -> python_environment.Environment:
        return (python_environment.of if needs_python else python_environment.virtual)(self.tree, self.folder)


def find_suites(tree: Tree) -> list[Declared]:
    """Each folder's test command for each tool but the package managers, and the `build` beside it."""
    found = []
    for tool, module in FORMATS.items():
        for folder in tree.folders_with(*module.FILES) if tool != "npm" else ():
            recipes = (module.recipe(tree, folder, name) for name in _TEST_NAMES)
            suites = [one for recipe in recipes if recipe and not _calls_forge(one := Declared(tree, recipe))]
            if suites:
                build = module.recipe(tree, folder, "build")
                found += [Declared(tree, build)] if build else []
                found.append(next((one for one in suites if one.may_test), suites[0]))
    return found


def _as_run_by(suite: Suite, call: Call) -> Suite | None:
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


def _calls_forge(suite: Declared) -> bool:
    return any(re.match(r"(?:\S*/)?(?:forge|foreknow) verify", call.text) for call in suite.calls)


def _is_no_set_up(call: Call) -> bool:
    return call.kind in _NO_SET_UP or _tidies(call)


def _tidies(call: Call) -> bool:
    is_file_command = call.kind == programs.FILES or call.words[0] == "find"
    return call.words[0] == "touch" or (is_file_command and bool(re.search(r"cov|cache|\.py[c\[]", call.text)))
