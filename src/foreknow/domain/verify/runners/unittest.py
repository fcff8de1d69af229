"""unittest, and Django's `manage.py test`. `runners.pytest` finds the Python packages, and hands some to this one."""

import os
import re
from collections.abc import Sequence

from foreknow.base import paths
from foreknow.domain.verify.recipe import RecipeCall
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, error_head, from_counts
from foreknow.domain.verify.runner import Runner
from foreknow.domain.verify.suite import Suite, SuiteCommand, as_argument
from foreknow.domain.verify.toolchains import python
from foreknow.domain.verify.toolchains.python import PythonSuite

_PLAIN_FLAGS = re.compile(r"discover|-[vbq]|--(?:verbose|buffer|no-?input|keepdb|parallel(?:=\w+)?|settings=.*)")


class Unittest(PythonSuite):
    runner = "unittest"

    def can_run_all(self) -> bool:
        """Whether unittest finds every test. It would silently skip a plain test function."""
        texts = [self.tree.text(test) for test in self.tests]
        plain = r"(?m)^(?:(?:async )?def test|(?:import|from) pytest|class Test\w*(?:\(\))?:)"
        return any("TestCase" in text for text in texts) and not any(re.search(plain, text) for text in texts)

    def collects(self, test: str) -> bool:
        return test in self.tests

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        is_whole = self.is_all(only)
        # Discovery does not enter a folder without `__init__.py`, so the files are named.
        chosen = [self.relative_path(test) for test in (self.tests if is_whole else only)]
        if self.tree.has(self.folder, "manage.py"):
            labels = [] if is_whole else [path[:-3].replace("/", ".") for path in chosen]
            arguments = ["manage.py", "test", *labels, *self.flags]
            return self.launch(arguments, is_whole, " ".join(arguments))
        shown = " ".join(["-m unittest", *([] if is_whole else chosen)])
        command = self.launch(["-m", "unittest", *self.flags, *map(as_argument, chosen)], is_whole, shown)
        # As under discovery, a test may import a helper that lies beside it.
        loose = sorted({paths.folder(path) for path in chosen} - {""})
        beside = [
            os.path.join(self.directory, folder)
            for folder in loose
            if not self.tree.has(self.folder, folder, "__init__.py")
        ]
        return command._replace(
            env={**command.env, "PYTHONPATH": os.pathsep.join([command.env["PYTHONPATH"], *beside])}
        )

    def read_results(self, scratch: str, output: str) -> SuiteResults | None:
        return _read_output(output)


def _adopt_suite(suite: Suite, call: RecipeCall) -> Suite | None:
    """Returns a package's tests as the call runs them, or None if the call has options that select tests."""
    if not isinstance(suite, PythonSuite) or not call.runner or call.folder != suite.folder:
        return None
    if call.runner.name != ("manage.py test" if suite.tree.has(suite.folder, "manage.py") else "unittest"):
        return None
    adopted = Unittest(suite.tree, suite.folder, suite.tests, suite.nested)
    adopted.flags = [word for word in call.runner.arguments if word != "discover"]
    return adopted.with_env(call) if all(map(_PLAIN_FLAGS.fullmatch, adopted.flags)) else None


def _read_output(output: str) -> SuiteResults | None:
    summaries = re.findall(r"(?m)^Ran (\d+) tests? in .*\n\n(OK|FAILED|NO TESTS RAN)(.*)", output)
    if not summaries:
        return None
    failed = []
    for name, owner, trace in re.findall(
        r"(?ms)^(?:FAIL|ERROR): (\S+) \(([^)\n]*)\).*?^-{70}\n(.*?)^(?=[=-]{70})", output
    ):
        frames = re.findall(r'File "(.+)", line (\d+), in (.*)', trace)
        test_frames = [frame for frame in frames if frame[2] in (name, "<module>")] or frames or [("", "0", "")]
        last = re.split(r'(?m)^  File ".*\n(?: {4}.*\n)*', trace)[-1]
        full = name if "_FailedTest" in owner else owner if owner.endswith(f".{name}") else f"{owner}.{name}"
        failed.append(ReportedFailure(full, test_frames[0][0], int(test_frames[0][1]), error_head(last)))
    details = " ".join(rest for _, _, rest in summaries)
    skipped = sum(map(int, re.findall(r"(?:skipped|expected failures)=(\d+)", details)))
    failures = sum(map(int, re.findall(r"(?:(?<!expected )failures|errors|successes)=(\d+)", details)))
    return from_counts(max(0, sum(int(ran) for ran, _, _ in summaries) - skipped - failures), skipped, failures, failed)


RUNNER = Runner(
    languages=Unittest.languages,
    commands=("unittest", "manage.py test", "django-admin test", "django test", "nose2", "nosetests", "stestr"),
    test_pattern=python.TEST_PATTERN,
    read_output=_read_output,
    always_reports=("unittest", "manage.py test"),
    no_tests_status=5,
    adopt_suite=_adopt_suite,
)
