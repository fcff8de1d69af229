"""CTest, on each top-level CMake project that has tests. It is configured and built first."""

import os
import re
from collections.abc import Iterator, Sequence

from foreknow.base import paths, process, roles
from foreknow.base.documents import as_dict, parse_json
from foreknow.base.errors import ProcessError
from foreknow.domain.verify.formats.totals import NUMBER
from foreknow.domain.verify.recipe import RecipeCall
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, error_head, from_counts, sum_results
from foreknow.domain.verify.runner import Runner
from foreknow.domain.verify.suite import RunStep, Suite, SuiteCommand
from foreknow.domain.verify.toolchains import cmake
from foreknow.domain.verify.tree import Tree, outermost, within

_HAS_TESTS = re.compile(r"(?im)^\s*(?:enable_testing\s*\(|include\s*\(\s*CTest\b)")
_BUNDLED = frozenset({"deps", "extern", "external", "3rdparty", "thirdparty", "subprojects", "contrib"})
_TOTALS = rf"(?m)^\d+% tests passed(?:, ({NUMBER}) tests? failed)? out of ({NUMBER})((?:\n(?!\d+% tests passed).*)*)"
# With --output-on-failure, a test's own output follows its line.
_FAILED_OUTPUT = (
    r"(?m)^ *\d+/\d+ Test +#\d+: (.+?) \.+[\w ]*\*\*\*.*\n((?:(?! *Start +\d+: | *\d+/\d+ Test +#|\d+% tests).*\n)*)"
)
_GOOGLETEST_CASE = r"(?m)^\[ RUN      \] (\S+)\n((?:(?!\[ RUN      \]).*\n)*?)\[  FAILED  \] \1[ ,]"
_PLACE = rf"((?:[A-Za-z]:)?[^\s:(][^:(\n]*\.(?:c|cc|cpp|cxx))(?::|\()({NUMBER})"
_LONGEST_SELECTION = 6000  # characters; Windows limits a command line


class CTest(Suite):
    runner = "ctest"
    languages = ("c",)
    why = "a CMake project with tests, and no declared command"
    yields_to_declared = True
    cannot_start = (
        r"Could NOT find |Could not find a package configuration|No CMAKE_\w+_COMPILER could|CMAKE_\w+_COMPILER not set"
        r"|CMake [\d.]+ or higher is required|unable to find a build program|Failed to clone|Each download failed"
        r"|A required package was not found"
    )

    def __init__(self, tree: Tree, folder: str) -> None:
        super().__init__(tree, folder)
        self._names: list[str] = []  # of the tests that `set_up` has selected
        self._targets: list[cmake.Target] = []

    def set_up(self, scratch: str, only: Sequence[str], run: RunStep) -> None:
        """Configures and builds. For `only`, it builds just their programs, if CTest's tests start those directly."""
        configure, build = self._build_steps()
        directory = os.path.join(self.directory, build[2])
        try:
            cmake.prepare(directory)
        except OSError as error:
            raise ProcessError(f"cannot write {build[2]}: {error.strerror}") from error
        run(SuiteCommand(configure, is_whole=not only))
        build += self._configuration("--config")
        self._names, self._targets = [], list(cmake.executables(directory, self.folder))
        wanted = [target for target in self._targets if not target.sources.isdisjoint(only)]
        if only and all(any(test in target.sources for target in wanted) for test in only):
            run(SuiteCommand([*build, "--target", *sorted({target.name for target in wanted})], is_whole=False))
            listing = run(self._ctest(["--show-only=json-v1"], False))
            self._names = _tests_that_start(wanted, listing[listing.find("{") : listing.rfind("}") + 1])
        if not self._names:
            run(SuiteCommand(build, is_whole=not only))

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        if not scratch:  # for a plan, before CMake has said which tests there are
            steps = [*map(" ".join, self._build_steps()), "ctest" + " -R ..." * bool(only)]
            return SuiteCommand(["cmake"], {}, not only, " && ".join(steps))
        chosen = ["-R", _exactly(self._names)] * bool(self._names)
        return self._ctest(["--output-on-failure", *chosen], not chosen)

    def read_results(self, scratch: str, output: str) -> SuiteResults | None:
        results = _read_output(output)
        return results and results._replace(failed=tuple(map(self.locate, results.failed)))

    def locate(self, failed: ReportedFailure) -> ReportedFailure:
        """A test that crashes names no file, but it often has the name of its program or of its source."""
        if failed.file:
            return failed
        sources = [source for target in self._targets if target.name == failed.name for source in target.sources]
        sources = sources or [path for path in self.tree.files if paths.stem(path) == failed.name and self.covers(path)]
        tests = list(filter(roles.is_test, sources))
        return failed._replace(file=os.path.join(self.tree.root, tests[0])) if len(tests) == 1 else failed

    def as_run_by(self, call: RecipeCall) -> Suite | None:
        """A declared command has its own way to configure, which cannot be repeated for single tests."""
        return None

    def is_run_by(self, call: RecipeCall) -> bool:
        """CTest starts in a build folder, which may be anywhere."""
        return bool(call.runner and call.runner.name == self.runner)

    def _build_steps(self) -> tuple[list[str], list[str]]:
        build = cmake.build_folder(self.tree, self.folder)
        options = cmake.test_options(self.tree, self.folder) if build == cmake.OWN_BUILD_FOLDER else []
        build = f"./{build}" if build.startswith("-") else build
        jobs = [] if "CMAKE_BUILD_PARALLEL_LEVEL" in os.environ else ["--parallel", str(process.cores())]
        return ["cmake", "-S", ".", "-B", build, *options], ["cmake", "--build", build, *jobs]

    def _configuration(self, flag: str) -> list[str]:
        """Visual Studio and Xcode keep several configurations in one folder, and must be told one."""
        build = os.path.join(self.directory, cmake.build_folder(self.tree, self.folder))
        first = cmake.cached(build, "CMAKE_CONFIGURATION_TYPES").partition(";")[0]
        return [flag, first] if first else []

    def _ctest(self, arguments: Sequence[str], is_whole: bool) -> SuiteCommand:
        build = paths.join(self.folder, cmake.build_folder(self.tree, self.folder))
        return SuiteCommand(["ctest", *self._configuration("-C"), *arguments], {}, is_whole, folder=build)


def _tests_that_start(targets: Sequence[cmake.Target], listing: str) -> list[str]:
    """Returns the tests that start the targets' programs. Empty unless each has one, and none needs a fixture."""
    names: list[str] = []
    tests = [as_dict(test) for test in parse_json(listing).get("tests", ())]
    for target in targets:
        own = [test for test in tests if not target.programs.isdisjoint(map(cmake.normalised, test.get("command", ())))]
        if not own or "FIXTURES_REQUIRED" in str(own):
            return []
        names += [str(test.get("name")) for test in own]
    return names if len(_exactly(names)) <= _LONGEST_SELECTION else []


def _exactly(names: Sequence[str]) -> str:
    return "^(" + "|".join(re.sub(r"[][^$.*+?|()\\]", r"\\\g<0>", name) for name in dict.fromkeys(names)) + ")$"


def _read_output(output: str) -> SuiteResults | None:
    runs = list(re.finditer(_TOTALS, output))
    if not runs:
        return SuiteResults() if "No tests were found!!!" in output else None
    printed = dict(re.findall(_FAILED_OUTPUT, output))
    return sum_results(_read_run(int(run[1] or 0), int(run[2]), run[3], printed) for run in runs)


def _read_run(failures: int, ran: int, summary: str, printed: dict[str, str]) -> SuiteResults:
    listed = re.findall(r"(?m)^\t *\d+ - (.+) \(([^()]+)\)", summary)
    skipped = sum(why == "Skipped" for _, why in listed)
    failed = [
        failure
        for name, why in listed
        if why not in ("Skipped", "Disabled")
        for failure in _failures_of(name, why, printed.get(name, ""))
    ]
    return from_counts(ran - failures - skipped, skipped, failures, failed)


def _failures_of(name: str, why: str, output: str) -> Iterator[ReportedFailure]:
    """Yields each failed case of a GoogleTest program, so that an old failure does not hide a new one."""
    for case, details in re.findall(_GOOGLETEST_CASE, output) or [("", output)]:
        places = [place for place in re.finditer(_PLACE, details) if roles.is_test(place[1].replace("\\", "/"))]
        message = details[places[0].end() :].lstrip(":) ") if places else "\n".join(details.splitlines()[-4:])
        title = name if case in ("", name) else f"{name}: {case}"
        file, line = places[0].groups() if places else ("", "0")
        yield ReportedFailure(title, file.strip(), int(line), error_head(message.removeprefix("Failure"), 6) or why)


def _find_suites(tree: Tree) -> list[Suite]:
    folders = [
        folder for folder in outermost(tree.folders_with("CMakeLists.txt")) if _BUNDLED.isdisjoint(folder.split("/"))
    ]
    scripts = [path for path in tree.files if path.endswith(("CMakeLists.txt", ".cmake"))]
    return [
        CTest(tree, folder)
        for folder in folders
        if any(_HAS_TESTS.search(tree.text(path)) for path in scripts if within(path, folder))
        and re.search(r"(?im)^\s*project\s*\(", tree.text(folder, "CMakeLists.txt"))
    ]


RUNNER = Runner(
    languages=CTest.languages,
    commands=("ctest",),
    find_suites=_find_suites,
    read_output=_read_output,
    contains_other_runners=True,
    always_reports=("ctest",),
    no_tests_message="No tests were found!!!",
)
