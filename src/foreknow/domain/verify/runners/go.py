"""`go test`, once for each module. It also builds the packages that have no tests."""

import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence

from foreknow.base import paths
from foreknow.domain.verify.formats.totals import NUMBER
from foreknow.domain.verify.recipe import RecipeCall
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, error_head, from_counts
from foreknow.domain.verify.runner import Runner
from foreknow.domain.verify.suite import Suite, SuiteCommand
from foreknow.domain.verify.tree import Tree, nearest, within

_TEST = re.compile(r"(?m)^func ((?:Test|Example|Fuzz)\w*)\(")
_NOISE = re.compile(r"(?m)^\s*(?:=== \w+|--- \w+:|Error Trace:|Test: ).*\n")
# `-count=1` turns the cache off, which cannot see what a test reads through another program.
_START = ("go", "test", "-json", "-count=1", "-timeout=0")
_WITH_VALUE = frozenset(
    {"-tags", "-timeout", "-count", "-p", "-parallel", "-cpu", "-skip", "-shuffle", "-mod", "-ldflags", "-gcflags"}
    | {"-covermode", "-coverpkg", "-coverprofile", "-exec", "-vet", "-o"}
)
_MAX_PATTERN_LENGTH = 20_000


class Go(Suite):
    runner = "go test"
    languages = ("go",)
    why = "go.mod, with no declared command"
    cannot_start = (
        r"dial tcp|module lookup disabled|^go: .*(?:requires go >=|toolchain not available)|matched no packages"
    )

    def __init__(self, tree: Tree, folder: str, modules: list[str]) -> None:
        super().__init__(tree, folder)
        self.modules = modules
        self.flags: list[str] = []
        self.packages = ["./..."]
        declared = re.search(r'(?m)^module\s+"?([^\s"]+)', tree.text(folder, "go.mod"))
        self.module = declared[1] if declared else ""
        self.tests = [path for path in tree.files if path.endswith("_test.go") and self.collects(path)]
        self.expects_tests = bool(self.tests)

    def contains(self, path: str) -> bool:
        return super().contains(path) and nearest(path, self.modules) == self.folder

    def as_run_by(self, call: RecipeCall) -> Suite | None:
        if not call.runner or call.runner.name != self.runner or call.folder != self.folder:
            return None
        variant = self.with_env(call)
        variant.flags, variant.packages = [], []
        words = iter(call.runner.arguments)
        for word in words:
            if word in ("-args", "-C") or word.startswith(("-run", "-bench", "-fuzz")):
                return None
            flag = [word, next(words, "")] if word in _WITH_VALUE else [word]
            if not word.startswith("-"):
                variant.packages.append(word)
            elif not word.startswith(("-cover", "-json", "-v")) or word.startswith("-vet"):
                variant.flags += flag
        variant.packages = variant.packages or ["."]
        return variant

    def locate(self, failed: ReportedFailure) -> ReportedFailure:
        defining = f"func {failed.name.partition('/')[0]}("
        files = [test for test in self.tests if failed.name.isprintable() and defining in self.tree.text(test)]
        files.sort(key=lambda test: paths.basename(test) != failed.file)
        if not files or os.path.isabs(failed.file):
            return failed
        line = failed.line if paths.basename(files[0]) == failed.file else 0
        return failed._replace(file=os.path.join(self.tree.root, files[0]), line=line)

    def collects(self, test: str) -> bool:
        return (
            test.endswith("_test.go")
            and self.covers(test)
            and not re.search(r"(?:^|/)(?:testdata/|[_.])", self.relative_path(test))
            and any(self._is_in_package(test, package) for package in self.packages)
        )

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        if not only or set(self.tests) <= set(only):
            chosen = [*self.flags, *self.packages]
            return SuiteCommand([*_START, *chosen], shown=shlex.join(["go", "test", *chosen]))
        return self.command_for_cases(scratch, dict.fromkeys(only, ()))

    def command_for_cases(self, scratch: str, cases: Mapping[str, Sequence[str]]) -> SuiteCommand:
        names: set[str] = set()
        for test, reached in cases.items():
            defined = set(_TEST.findall(self.tree.text(test)))
            names |= defined.intersection(reached) or defined
        packages = sorted({f"./{paths.folder(self.relative_path(test))}" for test in cases})
        pattern = f"^(?:{'|'.join(sorted(names))})$"
        chosen = ["-run", pattern] if names and len(pattern) < _MAX_PATTERN_LENGTH else []
        # Vetting takes longer than a few tests do, and the whole run has it.
        argv = [*_START, "-vet=off", *self.flags, *chosen, *packages]
        return SuiteCommand(argv, {}, False, shlex.join(["go", "test", *self.flags, *packages, *chosen]))

    def read_results(self, scratch: str, output: str) -> SuiteResults | None:
        printed: dict[tuple[str, str], list[str]] = {}
        ended: dict[tuple[str, str], str] = {}
        for event in _parse_events(output):
            key, action = (event.get("Package", ""), event.get("Test", "")), event.get("Action")
            if action in ("output", "build-output"):
                printed.setdefault(key, []).append(event.get("Output", ""))
            elif action in ("run", "pass", "fail", "skip"):
                ended[key] = action
        if not ended:
            return None
        # A test that exits, or crashes the program, never ends.
        broken = [key for key, action in ended.items() if key[1] and action in ("fail", "run")]
        broken = [key for key in broken if ended[key] == "fail" or ended.get((key[0], "")) == "fail"]
        parents = {(package, above) for package, name in broken for above in paths.ancestors(name)}
        failed = [self._test_failure(*key, "".join(printed.get(key, ()))) for key in broken if key not in parents]
        built = "".join(printed.get(("", ""), ()))
        if not re.search(self.cannot_start, built, re.MULTILINE):
            failed_packages = [
                key for key, action in ended.items() if action == "fail" and not key[1] and key not in parents
            ]
            failed += [self._build_failure(key[0], built, "".join(printed.get(key, ()))) for key in failed_packages]
        actions = [action for (_, name), action in ended.items() if name]
        return SuiteResults(actions.count("pass"), actions.count("skip"), tuple(failed))

    def readable_output(self, output: str) -> str:
        lines = (event.get("Output", "") for event in _parse_events(output[-(4 << 20) :]))
        return "".join(line for line in lines if not line.lstrip().startswith(("=== ", "--- PASS")))

    def _is_in_package(self, test: str, package: str) -> bool:
        folder = paths.join(self.folder, package.removeprefix(self.module).removesuffix("..."))
        return within(test, folder) if package.endswith("...") else paths.folder(test) == folder

    def _test_failure(self, package: str, name: str, text: str) -> ReportedFailure:
        folder = paths.join(self.folder, package.removeprefix(self.module))
        package_tests = (test for test in self.tests if paths.folder(test) == folder)
        file = next((test for test in package_tests if f"func {name.partition('/')[0]}(" in self.tree.text(test)), "")
        line = re.search(rf"{re.escape(paths.basename(file))}:(\d+)", text) if file else None
        start = re.search(r"(?m)^(?:panic: |\s+\S+\.go:\d+: ?)", text)
        message = _NOISE.sub("", text[start.start() :] if start else text).partition("\ngoroutine ")[0]
        message = re.sub(r"[ \t]+", " ", re.sub(r"(?m)^\s*\S+\.go:\d+: ?", "", message))
        return ReportedFailure(
            name, file and os.path.join(self.tree.root, file), int(line[1]) if line else 0, error_head(message)
        )

    def _build_failure(self, package: str, built: str, printed: str) -> ReportedFailure:
        error = re.search(r"(?m)^(\S+\.go):(\d+):\d+: (.*)", built.partition(f"# {package}")[2] or built)
        return (
            ReportedFailure(package, error[1], int(error[2]), error[3])
            if error
            else ReportedFailure(package, message=error_head(printed))
        )


def _find_suites(tree: Tree) -> list[Suite]:
    modules = tree.folders_with("go.mod")
    return [suite for folder in modules if any(map((suite := Go(tree, folder, modules)).covers, tree.files))]


def _workspace_members(tree: Tree) -> Iterator[str]:
    for root in tree.folders_with("go.work"):
        for used in re.findall(r"(?m)^(?:use)?[ \t]+\"?([^\s\"()]+)", tree.text(root, "go.work")):
            yield paths.join(root, used)


def _parse_events(output: str) -> Iterator[dict[str, str]]:
    """Yields the events of `go test -json`. What the go command itself prints comes as output of no package."""
    for line in output.split("\n"):
        try:
            yield json.loads(line) if line.startswith('{"') else {"Action": "output", "Output": f"{line}\n"}
        except ValueError:
            continue


def _read_output(output: str) -> SuiteResults | None:
    """Reads the plain output of `go test`. Without `-v`, it counts packages and not tests."""
    packages = re.findall(r"(?m)^(ok  |FAIL|\?   )\t\S+[\t ](.*)", output)
    if not packages:
        return None
    failed = {}
    for match in re.finditer(r"(?m)^ *--- FAIL: (\S+).*\n(?: +(\S+\.go):(\d+): ?(.*))?", output):
        # With `-v`, what a test printed comes before its verdict.
        start = output.rfind(f"=== RUN   {match[1]}\n", 0, match.start())
        printed = re.search(r"(?m)^ +(\S+\.go):(\d+): ?(.*)", output[start : match.start()] if start >= 0 else "")
        file, line, message = printed.groups() if printed else match.groups("")[1:]
        failed[match[1], file] = ReportedFailure(match[1], file, int(line or 0), message)
    parents = {above for name, _ in failed for above in paths.ancestors(name)}
    named = [failure for failure in failed.values() if failure.name not in parents]
    named += (
        ReportedFailure(package, message="build failed")
        for package in re.findall(r"(?m)^FAIL\t(\S+) \[build failed", output)
    )
    passed, skipped = (len(re.findall(rf"(?m)^ *--- {verdict}: ", output)) for verdict in ("PASS", "SKIP"))
    if not (passed or skipped):
        passed = sum(verdict == "ok  " and "no tests to run" not in rest for verdict, rest in packages)
    return from_counts(passed, skipped, sum(verdict == "FAIL" for verdict, _ in packages), named)


RUNNER = Runner(
    languages=Go.languages,
    commands=("go test", "gotestsum", "ginkgo"),
    find_suites=_find_suites,
    test_pattern="func Test",
    workspace_members=_workspace_members,
    totals=(rf"^DONE (?P<ran>{NUMBER}) tests?\b.*",),  # gotestsum
    read_output=_read_output,
    always_reports=("go test",),
)
