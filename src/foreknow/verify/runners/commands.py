"""Commands that may run anything: a Makefile's target, and what the settings name."""

import re
import shlex
from collections.abc import Sequence

from foreknow.process import group
from foreknow.verify import reports, scripts, transcripts
from foreknow.verify.results import Results
from foreknow.verify.settings import Configured
from foreknow.verify.suite import Command, Suite, Tree, as_argument, outermost

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")


class Make(Suite):
    must_report = False
    cannot_start = r"^make.*: (?:\S+: No such file or directory|.*Error 127)$"

    def __init__(self, tree: Tree, folder: str, target: str, makefile: str) -> None:
        super().__init__(tree, folder)
        self.runner, self.is_build = f"make {target}", target == "build"
        self.flaw = "" if self.is_build else _flaw(target, makefile)

    def collects(self, test: str) -> bool:
        return not self.is_build and self.covers(test)

    def command(self, scratch: str, only: Sequence[str]) -> Command:
        return Command(self.runner.split())

    def read(self, scratch: str, output: str) -> Results | None:
        return None if self.is_build else transcripts.recognised(output)


class Given(Suite):
    def __init__(self, tree: Tree, configured: Configured, is_build: bool = False) -> None:
        super().__init__(tree, configured.folder)
        self.configured, self.is_build = configured, is_build
        self.runner = _line(configured.command)
        self.must_report = bool(configured.report)
        self._before: dict[str, int] = {}
        if part := scripts.hides_failure(self.runner):
            self.flaw = f"the command hides failure with `{part}`"
        elif scripts.runs_nothing(self.runner) and not is_build:
            self.flaw = "the command runs no tests"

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
            return reports.junit(path for path, when in self._written().items() if self._before.get(path) != when)
        return None if self.is_build else transcripts.recognised(output)

    def _written(self) -> dict[str, int]:
        return reports.written(self.place, filter(None, [self.configured.report]))


def find(tree: Tree) -> list[Suite]:
    texts = {
        folder: next(filter(None, (tree.text(folder, name) for name in _MAKEFILES)), "")
        for folder in tree.folders_with(*_MAKEFILES)
    }
    targets = {
        folder: [name for name in ("test", "tests", "check") if _rule(name, text)] for folder, text in texts.items()
    }
    return [
        Make(tree, folder, target, texts[folder])
        for folder in outermost([folder for folder in texts if targets[folder]])
        for target in ["build"] * bool(_rule("build", texts[folder])) + targets[folder][:1]
    ]


def _line(command: str | tuple[str, ...]) -> str:
    return command if isinstance(command, str) else shlex.join(command)


def _rule(target: str, makefile: str) -> re.Match[str] | None:
    """Its groups are the prerequisites and the recipe."""
    head = rf"(?m)^(?:[\w./-]+ +)*{re.escape(target)}(?: +[\w./-]+)* *::?(?!:?=)(.*)\n?((?:\t.*\n?|#.*\n|\n)*)"
    return re.search(head, makefile.replace("\\\n", " "))


def _flaw(target: str, makefile: str) -> str:
    rule = _rule(target, makefile)
    needs, _, inline = rule[1].partition("#")[0].partition(";") if rule else ("", "", "")
    lines = [line.strip() for line in [inline, *(rule[2] if rule else "").split("\n")]]
    working = [
        line
        for line in lines
        if line.lstrip("@-+")[:1] not in ("", "#") and not scripts.runs_nothing(line.lstrip("@-+"))
    ]
    if not working and not needs.split():
        return f"the {target} target runs no tests"
    if re.search(r"(?m)^\.IGNORE *: *$", makefile):
        return "the Makefile hides failure with `.IGNORE`"
    for line in working:
        command = line.lstrip("@-+")
        if re.match(r"[@+]*-", line) and not re.match(r"(?:rm|mkdir|kill|\$\(RM\))(?:\s|$)", command):
            return f"the {target} target hides failure with a leading `-`"
        if (part := scripts.hides_failure(command.replace("$$", "$"))) and not re.search(
            r"SHELLFLAGS.*-\w*[eo]", makefile
        ):
            return f"the {target} target hides failure with `{part}`"
    return ""
