"""PHPUnit or Pest, on each folder that has PHPUnit's settings, or a composer.json that requires one of them."""

import fnmatch
import os
import re
from collections.abc import Iterator, Sequence

from foreknow.base import paths, roles
from foreknow.domain.verify.formats import junit
from foreknow.domain.verify.formats.totals import NUMBER
from foreknow.domain.verify.recipe import RecipeCall
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, error_head
from foreknow.domain.verify.runner import Runner
from foreknow.domain.verify.suite import Suite, SuiteCommand
from foreknow.domain.verify.tree import Tree, is_at_or_below

_SETTINGS = ("phpunit.xml", "phpunit.dist.xml", "phpunit.xml.dist")  # as PHPUnit prefers them
_PROGRAMS = ("vendor/bin/pest", "bin/phpunit", "vendor/bin/phpunit", "vendor/bin/simple-phpunit")
_REPORT = "junit.xml"
_NOT_INSTALLED = r"(?:Failed opening|Cannot open|[Ff]ailed to open|require\S*\().*vendor/autoload\.php"
# A problem of the run, such as a missing class, is reported like a test.
_FAILURE = r"(?m)^\d+\) (\S+::.*)\n((?:(?!\d+\) |--$).*\n)*)"
_FAILURE_LISTS = r"(?ms)^There (?:was|were) \d+ (?:failure|error)s?:$(.*?)(?=^--$|^[A-Z]+!$|\Z)"


class PhpUnit(Suite):
    runner = "phpunit"
    languages = ("php",)
    why = "PHPUnit's settings or tests, with no declared command"
    cannot_start = _NOT_INSTALLED

    def __init__(self, tree: Tree, folder: str) -> None:
        super().__init__(tree, folder)
        self._settings = next((name for name in _SETTINGS if tree.has(folder, name)), "")
        root = junit.parse_xml(os.path.join(self.directory, self._settings)) if self._settings else None
        self._entries = [] if root is None else [entry for suite in root.iter("testsuite") for entry in suite]

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        program = next((path for path in _PROGRAMS if self.tree.has(self.folder, path)), "")
        words = [] if self._entries else [self._test_folder()]
        if not self._settings and self.tree.has(self.folder, "vendor", "autoload.php"):
            words += ["--bootstrap", "vendor/autoload.php"]
        # Before version 10 it takes only one path. A test's class has the name of its file.
        classes = "|".join(sorted({re.sub(r"\W", ".", paths.stem(test)) for test in only}))
        words += ["--filter", rf"/\b(?:{classes})::/"] * bool(only)
        start = ["php", program] if program else ["phpunit"]
        report = ["--log-junit", os.path.join(scratch, _REPORT)]
        return SuiteCommand([*start, *report, *words], {}, not only, " ".join([start[-1], *words]))

    def collects(self, test: str) -> bool:
        if not self.covers(test):
            return False
        inner = self.relative_path(test)
        if not self._entries:
            return is_at_or_below(inner, self._test_folder()) and inner.endswith("Test.php")
        matched = {
            entry.tag
            for entry in self._entries
            if _is_below_pattern(inner, (entry.text or "").strip())
            and (entry.tag != "directory" or inner.endswith(entry.get("suffix", "Test.php")))
        }
        return bool(matched) and "exclude" not in matched

    def as_run_by(self, call: RecipeCall) -> Suite | None:
        is_plain = call.runner and not call.runner.arguments and call.folder == self.folder
        return self.with_env(call) if is_plain else None

    def read_results(self, scratch: str, output: str) -> SuiteResults | None:
        results = junit.read_reports([os.path.join(scratch, _REPORT)], _name_and_file)
        if results is None:
            return SuiteResults() if "No tests executed" in output else None
        return results._replace(failed=tuple(map(_without_own_name, results.failed)))

    def _test_folder(self) -> str:
        return next((name for name in ("test", "Tests") if self.tree.has(self.folder, name)), "tests")


def _is_below_pattern(path: str, pattern: str) -> bool:
    place = paths.join(pattern.replace("\\", "/"))
    return not place or fnmatch.fnmatchcase(path, place) or fnmatch.fnmatchcase(path, f"{place}/*")


def _name_and_file(owner: str, name: str, file: str) -> tuple[str, str]:
    # The report has dots for a namespace's backslashes, and Pest adds the test's name to the file.
    owner = owner.replace(".", "\\")
    return f"{owner}::{name}" if owner else name, file.partition("::")[0]


def _without_own_name(failed: ReportedFailure) -> ReportedFailure:
    lines = failed.message.removeprefix(failed.name).strip().splitlines()
    return failed._replace(message="\n".join(line for line in lines if not re.search(r"\.php:\d+$", line)))


def _list_failures(output: str) -> Iterator[ReportedFailure]:
    for name, details in re.findall(_FAILURE, "".join(re.findall(_FAILURE_LISTS, output))):
        frames = re.findall(rf"(?m)^(\S.*\.php):({NUMBER})$", details)
        file, line = next((frame for frame in reversed(frames) if roles.has_test_name(frame[0])), ("", 0))
        name = re.sub(r"""( with data set (?:#\d+|".*?")) \(.*""", r"\1", name)
        yield _without_own_name(ReportedFailure(name, file, int(line), error_head(details)))


def _find_suites(tree: Tree) -> list[Suite]:
    requiring = [
        folder
        for folder in tree.folders_with("composer.json")
        if re.search(r'"(?:phpunit/phpunit|pestphp/pest)"', tree.text(folder, "composer.json"))
    ]
    configured = tree.folders_with(*_SETTINGS)
    suites = [PhpUnit(tree, folder) for folder in sorted({*configured, *requiring})]
    php_files = [path for path in tree.files if path.endswith(".php")]
    suites = [suite for suite in suites if suite.folder in configured or any(map(suite.collects, php_files))]
    # The packages of a monorepo often have settings of their own, and no `vendor`: the root runs their tests.
    return [
        suite
        for suite in suites
        if not any(
            other is not suite and is_at_or_below(suite.folder, other.folder) and other.collects(path)
            for path in filter(suite.collects, php_files)
            for other in suites
        )
    ]


RUNNER = Runner(
    languages=PhpUnit.languages,
    commands=("phpunit", "simple-phpunit", "pest", "paratest", "artisan test"),
    find_suites=_find_suites,
    test_pattern=r"(?:public )?function test|#\[Test\]",
    totals=(
        rf"^OK \((?P<ran>{NUMBER}) tests?, .*",
        rf"^Tests: (?P<ran>{NUMBER}), Assertions: .*",
        rf"^ +Tests: +(?:\d+ \w+, )*(?P<passed>{NUMBER}) passed.*",  # Pest and `artisan test`
    ),
    list_failures=_list_failures,
    always_reports=("phpunit",),
    missing_message=_NOT_INSTALLED,
)
