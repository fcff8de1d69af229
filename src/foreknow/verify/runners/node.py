"""The `test` and `build` scripts of package.json, through npm, pnpm, Yarn or Bun."""

import json
import os
import re
import shlex
from collections.abc import Sequence
from typing import Any

from foreknow import paths
from foreknow.errors import SettingsError
from foreknow.graph.languages import language_of
from foreknow.process import group
from foreknow.verify import reports, scripts, transcripts
from foreknow.verify.results import Results
from foreknow.verify.suite import Command, Suite, Tree, as_argument, nearest, upwards

_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
_EACH_PACKAGE = re.compile(r"npm .*(?:--workspaces|-ws)\b|pnpm .*(?:-r|--recursive)\b|yarn workspaces |bun .*--filter")
_ORCHESTRATOR = re.compile(r"\b(?:turbo|lerna|nx|rush)\b")
_WITH_VALUE = re.compile(
    r"-[rRtugfj]|--(?:require|import|loader|experimental-loader|env-file|reporter|timeout|ui|grep|file|config|"
    r"extension|ignore|exclude|preload|test-(?:reporter|reporter-destination|concurrency|name-pattern|timeout))"
)
# Runners watch for changes, and write new snapshots, unless they think that they are in CI.
_UNATTENDED = {"CI": "true", "npm_config_update_notifier": "false"}


class Script(Suite):
    languages = ("javascript",)
    cannot_start = r"(?:sh|bash): .*not found$|is not recognized as an internal|Couldn't find the node_modules state"

    def __init__(self, tree: Tree, folder: str, name: str, known: dict[str, str]) -> None:
        super().__init__(tree, folder)
        self.manager = _manager(tree, folder)
        self.name, self.known, self.is_build = name, known, name == "build"
        # `bun test` is Bun's own runner, and not the script.
        self.runner = f"{self.manager}{' run' * (self.is_build or self.manager == 'bun')} {name}"
        self.steps = scripts.steps(known[name])
        self.tool = _tool(self.steps[-1]) if self.steps and self.steps[-1].joint in ("", "&&") else ""
        self.must_report = self.tool in ("vitest", "jest")
        self.flaw = "" if self.is_build else _flaw(name, known)

    def collects(self, test: str) -> bool:
        return not self.is_build and self.covers(test)

    def command(self, scratch: str, only: Sequence[str]) -> Command:
        files = [as_argument(self.inside(test)) for test in only]
        if files and self.tool in ("node", "mocha", "bun") and len(self.steps) == 1 and "pretest" not in self.known:
            return self._directly(files)
        report = os.path.join(scratch, "report.json")
        line = self.known[self.name]
        flags, chosen = [], files if self.tool in ("vitest", "jest") else []
        if self.tool == "vitest" and "--outputFile" not in line:
            flags = ["--reporter=default", "--reporter=json", f"--outputFile.json={report}"]
            flags += ["--coverage.enabled=false"] * bool(chosen and "--coverage" not in line)
        elif self.tool == "jest" and "--outputFile" not in line:
            flags = ["--json", f"--outputFile={report}", *["--coverage=false"] * bool(chosen)]
            chosen = [re.sub(r"[^\w/.-]", ".", file) for file in chosen]  # Jest takes regular expressions
        start = [self.manager, "run", self.name, *["--"] * bool(self.manager == "npm" and (flags or chosen))]
        return Command([*start, *flags, *chosen], _UNATTENDED, not chosen, " ".join([self.runner, *chosen]))

    def read(self, scratch: str, output: str) -> Results | None:
        if self.is_build:
            return None
        return reports.jest(os.path.join(scratch, "report.json")) or transcripts.recognised(output)

    def _directly(self, files: list[str]) -> Command:
        """These runners would add the files to those that the script names, so its own are taken out."""
        step = self.steps[0]
        cut = len(step.words) - len(step.program) + (2 if self.tool == "bun" else 1)
        pairs = zip(step.words[cut - 1 :], step.words[cut:], strict=False)
        flags = [word for before, word in pairs if word.startswith("-") or _WITH_VALUE.fullmatch(before)]
        line = shlex.join([*step.words[:cut], *flags, *files])
        folders = [os.path.join(self.tree.root, folder, "node_modules", ".bin") for folder in upwards(self.folder)]
        env = {**_UNATTENDED, "PATH": os.pathsep.join([*folders, os.environ.get("PATH", os.defpath)])}
        return Command(group.shell(line), env, False, line)


class Bare(Suite):
    """Tests for the runner that is built into Node or Bun, with no script to start them."""

    languages = ("javascript",)

    def __init__(self, tree: Tree, folder: str, runner: str, tests: list[str]) -> None:
        super().__init__(tree, folder)
        self.runner, self.tests = runner, tests

    def collects(self, test: str) -> bool:
        return test in self.tests

    def command(self, scratch: str, only: Sequence[str]) -> Command:
        files = [f"./{self.inside(test)}" for test in only or self.tests]
        is_whole = len(files) == len(self.tests)
        return Command([*self.runner.split(), *files], _UNATTENDED, is_whole, self.runner if is_whole else "")


class Unreadable(Suite):
    runner, languages = "npm test", ("javascript",)

    def command(self, scratch: str, only: Sequence[str]) -> Command:
        raise SettingsError(f"{paths.join(self.folder, 'package.json')} is not valid JSON")


def find(tree: Tree) -> list[Suite]:
    manifests = {folder: _manifest(tree, folder) for folder in tree.folders_with("package.json")}
    known = {folder: _scripts(manifest) for folder, manifest in manifests.items() if manifest is not None}
    suites: list[Suite] = [Unreadable(tree, folder) for folder in manifests if folder not in known]
    for name in ("build", "test"):
        lines = {
            folder: own[name]
            for folder, own in known.items()
            if "no test specified" not in own.get(name, "no test specified")
        }
        for folder, line in lines.items():
            has_members = any(folder in paths.ancestors(other) for other in lines)
            # Packages build in an order that only the script above them knows.
            above = [lines[up] for up in paths.ancestors(folder) if up in lines]
            if any(name == "build" or _ORCHESTRATOR.search(one) for one in above):
                continue
            if name == "test" and has_members and _EACH_PACKAGE.search(line) and len(scripts.steps(line)) == 1:
                continue
            suites.append(script := Script(tree, folder, name, known[folder]))
            script.expects_tests = not folder or any(
                paths.has_test_name(path) and script.covers(path) for path in tree.files
            )
    return suites + _bare(tree, list(manifests), [suite.folder for suite in suites if not suite.is_build])


def _bare(tree: Tree, packages: list[str], scripted: list[str]) -> list[Suite]:
    tests: dict[tuple[str, str], list[str]] = {}
    for path in tree.files:
        is_candidate = (
            language_of(path) == "javascript" and paths.has_test_name(path) and nearest(path, scripted) is None
        )
        if is_candidate and (found := re.search(r"""['"](node|bun):test['"]""", tree.text(path))):
            runner = "node --test" if found[1] == "node" else "bun test"
            tests.setdefault((nearest(path, packages) or "", runner), []).append(path)
    return [Bare(tree, folder, runner, files) for (folder, runner), files in tests.items()]


def _manifest(tree: Tree, folder: str) -> dict[str, Any] | None:
    try:
        found = json.loads(tree.text(folder, "package.json") or "{}")
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def _scripts(manifest: dict[str, Any]) -> dict[str, str]:
    listed = manifest.get("scripts")
    pairs = listed.items() if isinstance(listed, dict) else ()
    return {name: line for name, line in pairs if isinstance(line, str) and line.strip()}


def _manager(tree: Tree, folder: str) -> str:
    for above in upwards(folder):
        declared = str((_manifest(tree, above) or {}).get("packageManager", "")).partition("@")[0]
        locked = [manager for lock, manager in _LOCKS.items() if tree.has(above, lock)]
        if found := [declared] * (declared in _LOCKS.values()) + locked:
            return found[0]
    return "pnpm" if any(tree.has(above, "pnpm-workspace.yaml") for above in upwards(folder)) else "npm"


def _tool(step: scripts.Step) -> str:
    """The runner that a step starts, if arguments can be added to it."""
    if any(set(word) & set("<>$`") for word in step.words):
        return ""
    if step.name in ("node", "tsx"):
        return "node" if "--test" in step.words else "jest" if any("bin/jest" in word for word in step.words) else ""
    if step.name == "bun":
        return "bun" if step.program[1:2] == ["test"] else ""
    return step.name if step.name in ("vitest", "jest", "mocha") else ""


def _flaw(name: str, known: dict[str, str]) -> str:
    """Follows the scripts that a script calls."""
    called = [name]
    for one in called:
        if part := scripts.hides_failure(known[one]):
            return f"the {one} script hides failure with `{part}`"
        for step in scripts.steps(known[one]):
            if step.name in _LOCKS.values() or step.name in ("run-s", "run-p", "npm-run-all"):
                named = (word for word in step.program[1:] if word in known and word not in called)
                called += [word for word in named if not re.search("lint|format|clean|build", word)]
    is_idle = scripts.runs_nothing(known[called[-1]]) and all(
        len(scripts.steps(known[one])) == 1 for one in called[:-1]
    )
    return f"the {called[-1]} script runs no tests" if is_idle else ""
