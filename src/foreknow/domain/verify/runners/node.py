"""The `test` and `build` scripts of package.json, through npm, pnpm, Yarn or Bun."""

import os
import re
import shlex
from collections.abc import Sequence

from foreknow.base import paths, roles
from foreknow.base.errors import SettingsError
from foreknow.base.process import group
from foreknow.domain.verify import reports
from foreknow.domain.verify.declared import package_json, programs, shell
from foreknow.domain.verify.declared.calls import Call
from foreknow.domain.verify.declared.recipe import Recipe
from foreknow.domain.verify.results import Results, total
from foreknow.domain.verify.runners.declared import Declared
from foreknow.domain.verify.suite import Command, Suite, as_argument
from foreknow.domain.verify.tree import Tree, nearest, outermost, upwards
from foreknow.graph.files.file_types import language_of

_WITH_VALUE = re.compile(
    r"-[rRtugfj]|--(?:require|import|loader|experimental-loader|env-file|reporter|timeout|ui|grep|file|config|"
    r"extension|ignore|exclude|preload|test-(?:reporter|reporter-destination|concurrency|name-pattern|timeout))"
)
_QUIET = {"npm_config_update_notifier": "false"}
# What keeps each of them from watching for changes.
_RUN_ONCE = {"vitest": ["--run"], "react-scripts": ["--watchAll=false"], "ng": ["--watch=false"]}


class Script(Declared):
    def __init__(self, tree: Tree, recipe: Recipe) -> None:
        super().__init__(tree, recipe)
        self.manager, self.name = recipe.command[0], recipe.task.name
        self.known = package_json.scripts(tree, self.folder)
        # `bun test` is Bun's own runner, and not the script.
        self.runner = f"{self.manager}{' run' * (self.is_build or self.manager == 'bun')} {self.name}"
        self.steps = shell.steps(self.known[self.name])
        self.tool = _tool(self.steps[-1]) if self.steps and self.steps[-1].joint in ("", "&&") else ""
        self.must_report = self.must_report or self.tool in ("vitest", "jest")
        is_own = self.has_unknown_step or not self.runners
        self.languages = tuple(sorted({*self.known_languages, *["javascript"] * is_own}))

    def is_run_by(self, call: Call) -> bool:
        """Also where the call starts the script's only runner itself."""
        steps = {one.runner.name if one.runner else one.kind for one in self.calls} - {programs.IDLE}
        is_same = call.runner and call.folder == self.folder and steps == {call.runner.name}
        return super().is_run_by(call) or bool(is_same)

    def as_run_by(self, call: Call) -> Suite | None:
        return self.with_env(call) if call.tasks and "--" not in call.words else None

    def stand_ins(self) -> list[Suite]:
        return []

    def command(self, scratch: str, only: Sequence[str]) -> Command:
        whole = super().command(scratch, ())
        files = [as_argument(self.inside(test)) for test in only]
        files = files if all(language_of(file) == "javascript" for file in files) else []
        if files and self.tool in ("node", "mocha", "bun") and len(self.steps) == 1 and "pretest" not in self.known:
            return self._directly(files)
        report = os.path.join(scratch, "report.json")
        line = self.known[self.name]
        flags, chosen = list(_RUN_ONCE.get(self.tool, ())), files if self.tool in ("vitest", "jest") else []
        flags = [flag for flag in flags if flag.partition("=")[0] not in line]
        if self.tool == "vitest" and "--outputFile" not in line:
            flags += ["--reporter=default", "--reporter=json", f"--outputFile.json={report}"]
            flags += ["--coverage.enabled=false"] * bool(chosen and "--coverage" not in line)
        elif self.tool == "jest" and "--outputFile" not in line:
            flags += [f"{flag}=false" for flag in ("--watch", "--watchAll") if flag in self.steps[-1].words]
            flags += ["--json", f"--outputFile={report}", *["--coverage=false"] * bool(chosen)]
            chosen = [re.sub(r"[^\w/.-]", ".", file) for file in chosen]  # Jest takes regular expressions
        start = [*whole.argv, *["--"] * bool(self.manager == "npm" and (flags or chosen))]
        return Command([*start, *flags, *chosen], {**whole.env, **_QUIET}, not chosen, " ".join([self.runner, *chosen]))

    def read(self, scratch: str, output: str) -> Results | None:
        if report := reports.jest(os.path.join(scratch, "report.json")):
            others = self.printed(output, ["javascript", ""]) if len(self.known_languages) > 1 else None
            return total([report, others])
        return super().read(scratch, output)

    def unattended(self, running: Sequence[Call]) -> dict[str, str]:
        """The script's last step gets a flag instead."""
        return super().unattended([call for call in running if len(call.lines) > 1 or self.tool not in _RUN_ONCE])

    def _directly(self, files: list[str]) -> Command:
        """These runners would add the files to those that the script names, so its own are taken out."""
        step = self.steps[0]
        cut = len(step.words) - len(step.program) + (2 if self.tool == "bun" else 1)
        pairs = zip(step.words[cut - 1 :], step.words[cut:], strict=False)
        flags = [word for before, word in pairs if word.startswith("-") or _WITH_VALUE.fullmatch(before)]
        line = shlex.join([*step.words[:cut], *flags, *files])
        folders = [os.path.join(self.tree.root, folder, "node_modules", ".bin") for folder in upwards(self.folder)]
        env = {**_QUIET, "PATH": os.pathsep.join([*folders, os.environ.get("PATH", os.defpath)])}
        return Command(group.shell(line), env, False, line)


class Bare(Suite):
    """Tests for the runner that is built into Node or Bun, with no script to start them."""

    languages = ("javascript",)

    def __init__(self, tree: Tree, folder: str, runner: str, tests: list[str]) -> None:
        super().__init__(tree, folder)
        self.runner, self.tests = runner, tests
        self.why = "test files import this runner, and no script starts it"

    def collects(self, test: str) -> bool:
        return test in self.tests

    def command(self, scratch: str, only: Sequence[str]) -> Command:
        files = [f"./{self.inside(test)}" for test in only or self.tests]
        is_whole = len(files) == len(self.tests)
        return Command([*self.runner.split(), *files], _QUIET, is_whole, self.runner if is_whole else "")


class Unreadable(Suite):
    runner, languages = "npm test", ("javascript",)
    why = "package.json may declare tests"

    def command(self, scratch: str, only: Sequence[str]) -> Command:
        raise SettingsError(f"{paths.join(self.folder, 'package.json')} is not valid JSON")


def find(tree: Tree) -> list[Suite]:
    packages = tree.folders_with("package.json")
    suites: list[Suite] = [
        Unreadable(tree, folder) for folder in packages if package_json.manifest(tree, folder) is None
    ]
    builds = {folder: recipe for folder in packages if (recipe := package_json.recipe(tree, folder, "build"))}
    # Packages build in an order that only the script above them knows.
    suites += [Script(tree, builds[folder]) for folder in outermost(list(builds))]
    test_files = [path for path in tree.files if roles.has_test_name(path)]
    for folder in packages:
        if recipe := package_json.recipe(tree, folder, "test"):
            suites.append(script := Script(tree, recipe))
            script.expects_tests = not folder or any(map(script.covers, test_files))
    return suites + _bare(tree, packages, [suite.folder for suite in suites if not suite.is_build])


def _bare(tree: Tree, packages: list[str], scripted: list[str]) -> list[Suite]:
    tests: dict[tuple[str, str], list[str]] = {}
    for path in tree.files:
        is_candidate = (
            language_of(path) == "javascript" and roles.has_test_name(path) and nearest(path, scripted) is None
        )
        if is_candidate and (found := re.search(r"""['"](node|bun):test['"]""", tree.text(path))):
            runner = "node --test" if found[1] == "node" else "bun test"
            tests.setdefault((nearest(path, packages) or "", runner), []).append(path)
    return [Bare(tree, folder, runner, files) for (folder, runner), files in tests.items()]


def _tool(step: shell.Step) -> str:
    """The runner that a step starts, if arguments can be added to it."""
    if any(set(word) & set("<>$`") for word in step.words):
        return ""
    if step.name in ("node", "tsx"):
        return "node" if "--test" in step.words else "jest" if any("bin/jest" in word for word in step.words) else ""
    if step.name == "bun":
        return "bun" if step.program[1:2] == ["test"] else ""
    if step.name in ("react-scripts", "craco", "ng") and step.program[1:2] == ["test"]:
        return "ng" if step.name == "ng" else "react-scripts"
    return step.name if step.name in ("vitest", "jest", "mocha") else ""
