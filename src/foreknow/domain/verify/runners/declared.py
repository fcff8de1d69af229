"""Commands that the project declares for make, just, Task, tox or nox. They run unchanged."""

import os
import re
import shlex
from collections.abc import Sequence

from foreknow.base.errors import ProcessError
from foreknow.domain.verify import transcripts
from foreknow.domain.verify.declared import effects, programs
from foreknow.domain.verify.declared.calls import FORMATS, TASK, Call, calls
from foreknow.domain.verify.declared.recipe import Recipe
from foreknow.domain.verify.results import Results, total
from foreknow.domain.verify.runners import python_environment
from foreknow.domain.verify.suite import Command, Suite, installed
from foreknow.domain.verify.tree import Tree

_TEST_NAMES = ("test", "tests", "check")
_ALWAYS_COUNT = frozenset(
    {"pytest", "py.test", "unittest", "manage.py test", "go test", "cargo test", "rspec", "phpunit"}
)
_CANNOT_START = (
    r"^g?make.*: (?:\S+: No such file or directory|.*Error 127)$|(?:sh|bash): .*not found$|exit status 127$"
    r"|is not recognized as an internal|Couldn't find the node_modules state|Cannot connect to the Docker daemon"
    r"|No module named '?pytest'?$|No matching distribution found|Failed to (?:fetch|download)"
    r"|could not find python interpreter|InterpreterNotFound|Python interpreter \S+ not found"
)
# Tests can run without these steps before them.
_NO_SET_UP = (TASK, programs.IDLE, programs.CHECK, programs.TEST, programs.INSTALL)


class Declared(Suite):
    cannot_start = _CANNOT_START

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
        self.must_report = any(
            call.is_certain and call.runner and call.runner.name in _ALWAYS_COUNT for call in self.calls
        )
        self.is_installed = installed(recipe.command[0], self._environment(False).env.get("PATH"))
        if not self.is_build:
            idle = f"{recipe.lines[-1].owner if recipe.lines else recipe.source} runs no tests"
            self.flaw = effects.hidden_failure(self.calls) if self.may_test else idle

    @property
    def may_test(self) -> bool:
        return bool(self.runners) or self.has_unknown_step

    @property
    def known_languages(self) -> tuple[str, ...]:
        found = {runner.language for runner in self.runners}
        return tuple(sorted(found | {"kotlin"} if "java" in found else found))

    def claim(self, suite: Suite) -> bool:
        """Takes in a suite if one of its commands runs it, and says whether it did."""
        found = [at for at, call in enumerate(self.calls) if suite.is_run_by(call)]
        for at in found:
            call = self.calls[at]
            variant = (
                suite.as_run_by(call)
                if call.is_certain and (call.tasks or (call.runner and call.runner.is_direct))
                else None
            )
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
            call for call in needed if call.kind not in (TASK, programs.IDLE, programs.INSTALL) and not _tidies(call)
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
        results = total([transcripts.recognised(output, skipped), *reports.values()])
        for suite in inner:
            results = results and results._replace(failed=tuple(map(suite.locate, results.failed)))
        return results

    def unattended(self, running: Sequence[Call]) -> dict[str, str]:
        """`CI=true`, only where a runner would otherwise watch for changes for ever. It also makes builds stricter."""
        watches = any(
            call.runner
            and call.runner.name in ("vitest", "react-scripts test", "craco test")
            and not {"run", "--run", "--watchAll=false"}.intersection(call.runner.arguments)
            for call in running
        )
        builds = any(call.kind == programs.COMPILE and call.words[1:2] == ["build"] for call in self.calls)
        return {"CI": "true"} if watches and not builds and "CI" not in os.environ else {}

    def _environment(self, needs_python: bool) -> python_environment.Environment:
        return (python_environment.of if needs_python else python_environment.virtual)(self.tree, self.folder)


def find(tree: Tree) -> list[Declared]:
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


def _calls_forge(suite: Declared) -> bool:
    return any(re.match(r"(?:\S*/)?(?:forge|foreknow) verify", call.text) for call in suite.calls)


def _is_no_set_up(call: Call) -> bool:
    return call.kind in _NO_SET_UP or _tidies(call)


def _tidies(call: Call) -> bool:
    is_file_command = call.kind == programs.FILES or call.words[0] == "find"
    return call.words[0] == "touch" or (is_file_command and bool(re.search(r"cov|cache|\.py[c\[]", call.text)))
