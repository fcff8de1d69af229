"""Runs a project's suites, in place or in a copy, for `forge verify` and `forge imagine`."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from foreknow.base.errors import UsageError
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.verify import discovery, execution, scratch
from foreknow.domain.verify.copies import Copy
from foreknow.domain.verify.execution import RunOptions, SelectedTests, SuiteOutcome
from foreknow.domain.verify.runs import PASS
from foreknow.domain.verify.settings import VerifySettings
from foreknow.domain.verify.suite import Suite
from foreknow.domain.verify.tree import within
from foreknow.usecases.shared import local_secrets
from foreknow.usecases.shared.project import Project

ProgressCallback = Callable[[str], None]  # takes a line of progress


def ignore_progress(line: str) -> None:
    """Discards a line of progress."""


class SuiteRunner(NamedTuple):
    """Runs suites with one set of options, and reports progress."""

    suites: list[Suite]
    options: RunOptions
    settings: VerifySettings
    tell: ProgressCallback
    rebuilds: bool = False

    def run(self, suite: Suite, only: SelectedTests = ()) -> SuiteOutcome:
        place = " in a copy" if suite.tree.is_copy else ""
        self.tell(f"running {suite.label}{place}" + (f", {len(only)} of its test files" if only else ""))
        outcome = execution.run(suite, only, self.options)
        if outcome.status != PASS and not outcome.is_whole:
            self.tell(f"  {outcome.reason}" + "".join(f"\n  {failure.name}" for failure in outcome.failures[:5]))
        return outcome

    def run_each(self, assigned: dict[Suite, list[str]]) -> list[SuiteOutcome]:
        """Runs each suite's tests. In a copy whose build output may be out of date, their builds run first."""
        builds = [build for build in self.suites if build.is_build and self.rebuilds]
        needed = [build for build in builds if any(within(f"{suite.folder}/", build.folder) for suite in assigned)]
        return [*map(self.run, needed), *(self.run(suite, tests) for suite, tests in assigned.items())]

    def make_copy(self, project: Project, files: Sequence[str], commit: str = "") -> Copy:
        self.tell("copying the work tree")
        return Copy(project.root, project.repo, files, self.options.scratch, commit)

    def in_copy(self, copy: Copy) -> "SuiteRunner":
        """Returns a runner for the suites that are found in the copy."""
        suites = discovery.find_suites(copy.tree, self.settings, copy.changed)
        options = self.options._replace(env=copy.env, relocate=copy.relocate)
        return self._replace(suites=suites, options=options, rebuilds=copy.has_build_output)


@contextmanager
def open_runner(
    project: Project, suites: list[Suite], settings: VerifySettings, tell: ProgressCallback
) -> Iterator[SuiteRunner]:
    """Yields a runner with a scratch folder. Raises `UsageError` if the project's own tests have called it."""
    if os.environ.get(execution.INSIDE) == project.root:
        raise UsageError("this project's tests are already running: its test command must not call forge to run them")
    with scratch.folder() as folder:
        secrets = local_secrets.find_secret_values(project.root, project.repo)
        seconds = settings.timeout_ms / 1000 or None
        options = RunOptions(folder, seconds, secrets=secrets, trusts_exit_status=settings.trusts_exit_status)
        yield SuiteRunner(suites, options, settings, tell)
