"""The suite for a test or build command from the `verify` settings."""

from collections.abc import Sequence

from foreknow.base.process import system_shell
from foreknow.domain.verify import transcripts
from foreknow.domain.verify.declared import effects, shell
from foreknow.domain.verify.declared.calls import calls
from foreknow.domain.verify.formats import junit
from foreknow.domain.verify.recipe import Recipe, RecipeLine, TaskId
from foreknow.domain.verify.results import SuiteResults
from foreknow.domain.verify.settings import ConfiguredCommand
from foreknow.domain.verify.suite import Suite, SuiteCommand, as_argument
from foreknow.domain.verify.tree import Tree


class ConfiguredSuite(Suite):
    """A command that the settings name. It replaces the suites that would be detected."""

    def __init__(self, tree: Tree, configured: ConfiguredCommand, is_build: bool = False) -> None:
        super().__init__(tree, configured.folder)
        self.configured, self.is_build = configured, is_build
        self.runner = _shell_line(configured.command)
        self.must_report = bool(configured.report)
        self._before: dict[str, int] = {}
        self.why = "named in the settings"
        recipe = Recipe(
            TaskId("", self.folder, ""), (), self.why, [RecipeLine(self.runner, self.folder, {}, "the command")]
        )
        if part := shell.hides_failure(self.runner):
            self.flaw = f"the command hides failure with `{part}`"
        elif not is_build:
            idle = "the command runs no tests"
            self.flaw = idle if shell.runs_nothing(self.runner) else effects.hidden_failure(calls(tree, recipe))

    def collects(self, test: str) -> bool:
        return not self.is_build and self.covers(test)

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        self._before = self._report_times()
        is_whole = not (only and self.configured.affected)
        template = self.configured.command if is_whole else self.configured.affected
        files = [] if is_whole else [as_argument(self.relative_path(test)) for test in only]
        line = f"{_shell_line(template)} {system_shell.join(files)}".strip()
        return SuiteCommand(
            system_shell.command(line) if isinstance(template, str) else [*template, *files], {}, is_whole, line
        )

    def read_results(self, scratch: str, output: str) -> SuiteResults | None:
        if self.configured.report:
            return junit.read_reports(
                path for path, when in self._report_times().items() if self._before.get(path) != when
            )
        return None if self.is_build else transcripts.read_any(output)

    def _report_times(self) -> dict[str, int]:
        return junit.modified_times(self.directory, filter(None, [self.configured.report]))


def _shell_line(command: str | tuple[str, ...]) -> str:
    return command if isinstance(command, str) else system_shell.join(command)
