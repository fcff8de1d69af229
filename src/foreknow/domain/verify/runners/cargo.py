"""`cargo test`, once for each workspace or lone crate."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any

from foreknow.base import paths
from foreknow.base.documents import as_dict, as_strings
from foreknow.domain.verify.formats.totals import NUMBER, sum_counts
from foreknow.domain.verify.recipe import RecipeCall
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, error_head, from_counts
from foreknow.domain.verify.runner import Runner
from foreknow.domain.verify.suite import Suite, SuiteCommand
from foreknow.domain.verify.tree import Tree, is_at_or_below, nearest


class Cargo(Suite):
    runner = "cargo test"
    languages = ("rust",)
    why = "Cargo.toml, with no declared command"
    flags: Sequence[str] = ()
    nested: Sequence[str] = ()  # crates inside it that are no part of it
    cannot_start = (
        r"^error: (?:failed to (?:get|download)|rustup could not|toolchain .* not installed|linker .* not found)"
    )

    def contains(self, path: str) -> bool:
        return super().contains(path) and nearest(path, self.nested) is None

    def as_run_by(self, call: RecipeCall) -> Suite | None:
        if not call.runner or call.runner.name != self.runner or call.folder != self.folder:
            return None
        flags = [word for word in call.runner.arguments if word not in ("--workspace", "--all", "--no-fail-fast")]
        if not re.fullmatch(
            r"(?:(?:--(?:all-features|no-default-features|release|locked|offline|verbose)|--features[= ]\S+) ?)*",
            " ".join(flags),
        ):
            return None
        variant = self.with_env(call)
        variant.flags = flags
        return variant

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        chosen = self._targets(only) or ["--workspace"]
        # A target folder that the copy shared with the project would take old builds for new.
        env = {"CARGO_TARGET_DIR": f"{self.directory}/target"} if self.tree.is_copy else {}
        return SuiteCommand(["cargo", "test", "--no-fail-fast", *self.flags, *chosen], env, chosen == ["--workspace"])

    def read_results(self, scratch: str, output: str) -> SuiteResults | None:
        if results := _read_output(output):
            return results
        errors = dict.fromkeys(re.findall(r"(?m)^error(?:\[\w+\])?: (.*)\n +--> (.+):(\d+):\d+", output))
        failed = tuple(ReportedFailure("", file, int(line), message) for message, file, line in errors)
        return SuiteResults(failed=failed) if failed else None

    def _targets(self, only: Sequence[str]) -> list[str]:
        """Returns the flags that select the packages and targets of these test files. Empty to run everything."""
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


def _find_suites(tree: Tree) -> list[Suite]:
    crates = tree.folders_with("Cargo.toml")
    tables = {folder: _manifest(tree, folder).get("workspace") for folder in crates}
    excluded = {
        folder: [paths.join(folder, path) for path in as_strings(as_dict(workspace_table).get("exclude"))]
        for folder, workspace_table in tables.items()
        if workspace_table is not None
    }

    def stands_alone(crate: str) -> bool:
        workspace = nearest(crate, list(excluded))
        return (
            workspace is None or crate in excluded or any(is_at_or_below(crate, path) for path in excluded[workspace])
        )

    roots = list(filter(stands_alone, crates))
    suites = [Cargo(tree, folder) for folder in roots]
    for suite in suites:
        suite.nested = [other for other in roots if other != suite.folder and is_at_or_below(other, suite.folder)]
        suite.expects_tests = False  # they may be anywhere in the sources
    return [*suites]


def _manifest(tree: Tree, folder: str) -> dict[str, Any]:
    try:
        return tomllib.loads(tree.text(folder, "Cargo.toml"))
    except ValueError:
        return {}


def _read_output(output: str) -> SuiteResults | None:
    summaries = re.findall(r"(?m)^test result: \w+\. (.*)", output)
    if not summaries:
        return None
    printed = dict(re.findall(r"(?ms)^---- ([^\n]+) stdout ----\n(.*?)(?=^---- |^failures:$)", output))
    failed = []
    for listing in re.findall(r"(?m)^failures:\n((?: {4}.+\n)+)\ntest result", output):
        for name in map(str.strip, listing.splitlines()):
            text = re.sub(r"(?ms)^(?:note: run with|stack backtrace:).*", "", printed.get(name, ""))
            panic = re.search(r"(?s)panicked at ([^\n]+?):(\d+):\d+:\n(.*)", text)
            failed.append(
                ReportedFailure(name, panic[1], int(panic[2]), error_head(panic[3]))
                if panic
                else ReportedFailure(name, message=error_head(text))
            )
    return from_counts(
        sum_counts("passed", summaries), sum_counts("ignored", summaries), sum_counts("failed", summaries), failed
    )


RUNNER = Runner(
    languages=Cargo.languages,
    commands=("cargo test", "cargo nextest", "cargo llvm-cov", "cargo tarpaulin"),
    find_suites=_find_suites,
    test_pattern=r"#\[(?:\w+::)?test\b",
    totals=(rf"^ +Summary \[.*\] [\d/]+ tests? run: (?P<passed>{NUMBER}) passed.*",),  # nextest
    read_output=_read_output,
    always_reports=("cargo test",),
)
