"""`cargo test`, once for each workspace or lone crate."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any

from foreknow import paths
from foreknow.verify import transcripts
from foreknow.verify.results import Failed, Results
from foreknow.verify.suite import Command, Suite, Tree, nearest


class Cargo(Suite):
    runner = "cargo test"
    languages = ("rust",)
    cannot_start = (
        r"^error: (?:failed to (?:get|download)|rustup could not|toolchain .* not installed|linker .* not found)"
    )

    def command(self, scratch: str, only: Sequence[str]) -> Command:
        chosen = self._targets(only) or ["--workspace"]
        # A target folder that the copy shared with the project would take old builds for new.
        env = {"CARGO_TARGET_DIR": f"{self.place}/target"} if self.tree.is_copy else {}
        return Command(["cargo", "test", "--no-fail-fast", *chosen], env, chosen == ["--workspace"])

    def read(self, scratch: str, output: str) -> Results | None:
        if results := transcripts.cargo(output):
            return results
        errors = dict.fromkeys(re.findall(r"(?m)^error(?:\[\w+\])?: (.*)\n +--> (.+):(\d+):\d+", output))
        failed = tuple(Failed("", file, int(line), message) for message, file, line in errors)
        return Results(failed=failed) if failed else None

    def _targets(self, only: Sequence[str]) -> list[str]:
        crates = self.tree.folders_with("Cargo.toml")
        packages, targets = set(), set()
        for test in only:
            crate = nearest(test, crates) or ""
            manifest = _manifest(self.tree, crate)
            if not isinstance(package := manifest.get("package"), dict) or "name" not in package:
                return []
            packages.add(f"--package={package['name']}")
            is_target = paths.folder(test) == paths.join(crate, "tests") and package.get("autotests", True)
            if is_target and "test" not in manifest:
                targets.add(f"--test={paths.stem(test)}")
            else:
                is_library = "/src/" in f"/{test}" and not self.tree.has(crate, "src/main.rs") and "/bin/" not in test
                targets.add("--lib" if is_library and self.tree.has(crate, "src/lib.rs") else "--tests")
        return [*sorted(packages), *sorted(targets)]


def find(tree: Tree) -> list[Suite]:
    crates = tree.folders_with("Cargo.toml")
    workspaces = [folder for folder in crates if "workspace" in _manifest(tree, folder)]
    suites: list[Suite] = [Cargo(tree, folder) for folder in crates if nearest(folder, workspaces) is None]
    for suite in suites:
        suite.expects_tests = False  # they may be anywhere in the sources
    return suites


def _manifest(tree: Tree, folder: str) -> dict[str, Any]:
    try:
        return tomllib.loads(tree.text(folder, "Cargo.toml"))
    except ValueError:
        return {}
