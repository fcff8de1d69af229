"""minitest and test-unit: through `rails test`, the Rakefile's `test` task, or Ruby itself."""

import re
from collections.abc import Iterator, Sequence

from foreknow.base import roles
from foreknow.domain.verify.formats.totals import NUMBER
from foreknow.domain.verify.recipe import RecipeCall
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, error_head
from foreknow.domain.verify.runner import Runner
from foreknow.domain.verify.suite import Suite, SuiteCommand, as_argument
from foreknow.domain.verify.toolchains import ruby
from foreknow.domain.verify.toolchains.ruby import RubySuite
from foreknow.domain.verify.tree import Tree

_TEST_TASK = (
    r"""(?m)^\s*(?:\S*TestTask\.(?:new|create)(?:[ (]+['":]test['"]?(?![\w:])|\s*(?:do|\{|$))"""
    r"""|task[ (]+[:'"]?test\b(?!:\w))"""
)
_LOAD_FILES = "ARGV.shift(ARGV.size).each { |file| require File.expand_path(file) }"
_MINITEST_FAILURE = rf"(?m)^(?: +\d+\) )?(?:Failure|Error):\n(.+?)(?: \[(.+):({NUMBER})\])?:\n((?:.+\n)*)"
_TEST_UNIT_FAILURE = r"(?m)^(?:Failure|Error):\s(.+?\([^()\n]+\))(?::\s(.*))?\n((?:(?!={20}).*\n)*)"
_FRAME = rf"^ *(\S.*?\.rb):({NUMBER}):in "


class Minitest(RubySuite):
    why = "Ruby test files, with no declared command"
    commands = ("rake test", "rails test")

    def __init__(self, tree: Tree, folder: str, tests: Sequence[str]) -> None:
        super().__init__(tree, folder, tests)
        self._rakefile = tree.text(folder, "Rakefile")
        self.runner = "rake test" if re.search(_TEST_TASK, self._rakefile) else "minitest"

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        if self.runner == "rake test" and not only:
            return self.launch(["rake", "test"], True, ["rake test"])
        # Rake can be given only one file, and a task of the project's own none.
        libraries = re.findall(r"""['"]([\w./-]+)['"]""", " ".join(re.findall(r"\.libs\b.*", self._rakefile)))
        tops = [self.relative_path(test).partition("/")[0] for test in self.tests]
        start = ["ruby", *(f"-I{name}" for name in dict.fromkeys(["lib", *tops, *libraries]))]
        files = [as_argument(self.relative_path(test)) for test in only or self.tests]
        return self.launch([*start, "-e", _LOAD_FILES, *files], not only, [*start, *(files if only else ["..."])])

    def read_results(self, scratch: str, output: str) -> SuiteResults | None:
        results = RUNNER.read(output)
        # minitest prints nothing if no file loads it.
        return SuiteResults() if results is None and not output.strip() else results

    def as_run_by(self, call: RecipeCall) -> Suite | None:
        is_plain = call.runner and not call.runner.arguments and call.folder == self.folder
        return self.with_env(call) if is_plain else None


class RailsTest(Minitest):
    why = "a Rails application with files in test/, and no declared command"

    def __init__(self, tree: Tree, folder: str, tests: Sequence[str]) -> None:
        super().__init__(tree, folder, tests)
        self.runner = "rails test"
        # It leaves out the system tests, which need a browser.
        self.tests = [test for test in tests if re.fullmatch(r"test/(?!system/).*_test\.rb", self.relative_path(test))]

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        words = ["bin/rails", "test", *(as_argument(self.relative_path(test)) for test in only)]
        return SuiteCommand(["ruby", *words], {"DISABLE_SPRING": "1"}, not only, " ".join(words))

    def fallback(self, output: str) -> Suite | None:
        """`bin/rails` loads Bundler itself."""
        return Suite.fallback(self, output)


def _list_failures(output: str) -> Iterator[ReportedFailure]:
    if re.search(r"(?m)^\d+ runs, ", output):
        for name, file, line, details in re.findall(_MINITEST_FAILURE, output):
            # An error has no place of its own, and a failed assertion may be in a helper.
            if not roles.has_test_name(file):
                file, line = _test_frame(details) or (file, line or 0)
            yield ReportedFailure(name, file, int(line), error_head(re.split(_FRAME, details, flags=re.M)[0]))
    else:
        for name, error, details in re.findall(_TEST_UNIT_FAILURE, output):
            said = [line for line in details.splitlines() if not re.match(rf"\s*(?:=> *)?\d+: |{_FRAME}", line)]
            file, line = _test_frame(details) or ("", 0)
            yield ReportedFailure(name, file, line, error_head("\n".join([error, *said])))


def _test_frame(trace: str) -> tuple[str, int] | None:
    """The outermost frame that is in a test file."""
    frames = [(file, int(line)) for file, line in re.findall(_FRAME, trace, re.M) if roles.has_test_name(file)]
    return frames[-1] if frames else None


def _find_suites(tree: Tree) -> list[Suite]:
    return [
        (RailsTest if tree.has(folder, "bin", "rails") else Minitest)(tree, folder, tests)
        for folder, tests in ruby.tests_by_package(tree, for_rspec=False).items()
    ]


RUNNER = Runner(
    languages=Minitest.languages,
    commands=Minitest.commands,
    find_suites=_find_suites,
    test_pattern=r"""def test|test ['"]""",
    totals=(rf"^(?P<ran>{NUMBER}) (?:runs|tests), \d+ assertions, .*",),
    list_failures=_list_failures,
    missing_message=ruby.MISSING_GEM,
)
