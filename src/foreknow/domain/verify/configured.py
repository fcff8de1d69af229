"""The commands that the settings name."""

import shlex
from collections.abc import Sequence

from foreknow.base.process import group
from foreknow.domain.verify import transcripts
from foreknow.domain.verify.declared import effects, shell
from foreknow.domain.verify.declared.calls import calls
from foreknow.domain.verify.formats import junit
from foreknow.domain.verify.recipe import Line, Recipe, Task
from foreknow.domain.verify.results import Results
from foreknow.domain.verify.settings import Configured
from foreknow.domain.verify.suite import Command, Suite, as_argument
from foreknow.domain.verify.tree import Tree


class Given(Suite):
    def __init__(self, tree: Tree, configured: Configured, is_build: bool = False) -> None:
        super().__init__(tree, configured.folder)
        self.configured, self.is_build = configured, is_build
        self.runner = _line(configured.command)
        self.must_report = bool(configured.report)
        self._before: dict[str, int] = {}
        self.why = "named in the settings"
        recipe = Recipe(Task("", self.folder, ""), (), self.why, [Line(self.runner, self.folder, {}, "the command")])
        if part := shell.hides_failure(self.runner):
            self.flaw = f"the command hides failure with `{part}`"
        elif not is_build:
            idle = "the command runs no tests"
            self.flaw = idle if shell.runs_nothing(self.runner) else effects.hidden_failure(calls(tree, recipe))

    def collects(self, test: str) -> bool:
        return not self.is_build and self.covers(test)

    def command(self, scratch: str, only: Sequence[str]) -> Command:
        self._before = self._written()
        is_whole = not (only and self.configured.affected)
        given = self.configured.command if is_whole else self.configured.affected
        files = [] if is_whole else [as_argument(self.inside(test)) for test in only]
        line = f"{_line(given)} {shlex.join(files)}".strip()
        return Command(group.shell(line) if isinstance(given, str) else [*given, *files], {}, is_whole, line)

    def read(self, scratch: str, output: str) -> Results | None:
        if self.configured.report:
            return junit.read_reports(path for path, when in self._written().items() if self._before.get(path) != when)
        return None if self.is_build else transcripts.read_any(output)

    def _written(self) -> dict[str, int]:
        return junit.modified_times(self.place, filter(None, [self.configured.report]))


def _line(command: str | tuple[str, ...]) -> str:
    return command if isinstance(command, str) else shlex.join(command)
