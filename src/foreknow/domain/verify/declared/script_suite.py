"""The `test` and `build` scripts of package.json as suites, run through npm, pnpm, Yarn or Bun."""

import os
import re
from collections.abc import Sequence

from foreknow.base import paths, roles
from foreknow.base.errors import SettingsError
from foreknow.base.process import system_shell
from foreknow.domain.verify.declared import package_json, programs, shell
from foreknow.domain.verify.declared.declared_suite import DeclaredSuite
from foreknow.domain.verify.formats import jest_json
from foreknow.domain.verify.recipe import Recipe, RecipeCall
from foreknow.domain.verify.results import SuiteResults, sum_results
from foreknow.domain.verify.runner import ScriptRun, ScriptSupport
from foreknow.domain.verify.runners.table import RUNNERS
from foreknow.domain.verify.suite import Suite, SuiteCommand, as_argument
from foreknow.domain.verify.toolchains import npm
from foreknow.domain.verify.tree import Tree, outermost, upwards
from foreknow.graph.files.file_types import language_of

LANGUAGE = "javascript"

_WITH_VALUE = re.compile(
    r"-[rRtugfj]|--(?:require|import|loader|experimental-loader|env-file|reporter|timeout|ui|grep|file|config|"
    r"extension|ignore|exclude|preload|test-(?:reporter|reporter-destination|concurrency|name-pattern|timeout))"
)
_UNSUPPORTED = ScriptSupport(lambda *_: False)


class ScriptSuite(DeclaredSuite):
    """A package.json script. If its last step starts a known runner, it can run single files and write a report."""

    def __init__(self, tree: Tree, recipe: Recipe) -> None:
        super().__init__(tree, recipe)
        self.manager, self.name = recipe.command[0], recipe.task.name
        self.scripts = npm.scripts(tree, self.folder)
        # `bun test` is Bun's own runner, and not the script.
        self.runner = f"{self.manager}{' run' * (self.is_build or self.manager == 'bun')} {self.name}"
        self.steps = shell.steps(self.scripts[self.name])
        self.support = _support_for(self.steps[-1]) if self.steps else _UNSUPPORTED
        self.must_report = self.must_report or self.support.extra_arguments is not None
        may_be_javascript = self.has_unknown_step or not self.runners
        self.languages = tuple(sorted({*self.known_languages, *[LANGUAGE] * may_be_javascript}))

    def is_run_by(self, call: RecipeCall) -> bool:
        """Whether a call starts this script, or directly starts the script's only runner."""
        steps = {step.runner.name if step.runner else step.kind for step in self.calls} - {programs.IDLE}
        is_same = call.runner and call.folder == self.folder and steps == {call.runner.name}
        return super().is_run_by(call) or bool(is_same)

    def as_run_by(self, call: RecipeCall) -> Suite | None:
        return self.with_env(call) if call.tasks and "--" not in call.words else None

    def stand_ins(self) -> list[Suite]:
        return []

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        full = super().command(scratch, ())
        files = [as_argument(self.relative_path(test)) for test in only]
        files = files if all(language_of(file) == LANGUAGE for file in files) else []
        if files and self.support.command_words and len(self.steps) == 1 and "pretest" not in self.scripts:
            return self._direct_command(files)
        line, once = self.scripts[self.name], self.support.once_flag
        flags = [once] if once and once.partition("=")[0] not in line else []
        chosen: list[str] = []
        if self.support.extra_arguments:
            run = ScriptRun(line, self.steps[-1].words, files, os.path.join(scratch, "report.json"))
            report_flags, chosen = self.support.extra_arguments(run)
            flags += report_flags
        argv = [*full.argv, *["--"] * bool(self.manager == "npm" and (flags or chosen)), *flags, *chosen]
        return SuiteCommand(argv, {**full.env, **npm.QUIET_ENV}, not chosen, " ".join([self.runner, *chosen]))

    def read_results(self, scratch: str, output: str) -> SuiteResults | None:
        if report := jest_json.read_report(os.path.join(scratch, "report.json")):
            others = self.read_all_results(output, [LANGUAGE, ""]) if len(self.known_languages) > 1 else None
            return sum_results([report, others])
        return super().read_results(scratch, output)

    def unattended_env(self, running: Sequence[RecipeCall]) -> dict[str, str]:
        """Leaves out the script's own steps if `command` turns watch mode off with a flag."""
        return super().unattended_env([call for call in running if len(call.lines) > 1 or not self.support.once_flag])

    def _direct_command(self, files: list[str]) -> SuiteCommand:
        """Returns the script's one step, with these files in place of those that it names."""
        step = self.steps[0]
        cut = len(step.words) - len(step.program) + self.support.command_words
        pairs = zip(step.words[cut - 1 :], step.words[cut:], strict=False)
        flags = [word for before, word in pairs if word.startswith("-") or _WITH_VALUE.fullmatch(before)]
        line = system_shell.join([*step.words[:cut], *flags, *files])
        folders = [os.path.join(self.tree.root, folder, "node_modules", ".bin") for folder in upwards(self.folder)]
        env = {**npm.QUIET_ENV, "PATH": os.pathsep.join([*folders, os.environ.get("PATH", os.defpath)])}
        return SuiteCommand(system_shell.command(line), env, False, line)


class UnreadablePackage(Suite):
    """A package.json that is not valid JSON. It may declare tests, so the run cannot pass."""

    runner, languages = "npm test", ("javascript",)
    why = "package.json may declare tests"

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        raise SettingsError(f"{paths.join(self.folder, 'package.json')} is not valid JSON")


def find_suites(tree: Tree) -> list[Suite]:
    """Returns each package's `test` script, the outermost `build` scripts, and the packages that cannot be read."""
    packages = tree.folders_with("package.json")
    suites: list[Suite] = [UnreadablePackage(tree, folder) for folder in packages if npm.manifest(tree, folder) is None]
    builds = {folder: recipe for folder in packages if (recipe := package_json.recipe(tree, folder, "build"))}
    # Packages build in an order that only the script above them knows.
    suites += [ScriptSuite(tree, builds[folder]) for folder in outermost(list(builds))]
    test_files = [path for path in tree.files if roles.has_test_name(path)]
    for folder in packages:
        if recipe := package_json.recipe(tree, folder, "test"):
            suites.append(script := ScriptSuite(tree, recipe))
            script.expects_tests = not folder or any(map(script.covers, test_files))
    return suites


def _support_for(last: shell.ShellStep) -> ScriptSupport:
    """Returns how to control the runner in a script's last step, if arguments can safely be added to that step."""
    if last.operator not in ("", "&&") or any(set(word) & set("<>$`") for word in last.words):
        return _UNSUPPORTED
    supports = (runner.in_script for runner in RUNNERS if runner.in_script)
    return next((support for support in supports if support.is_started_by(last.name, last.program[1:])), _UNSUPPORTED)
