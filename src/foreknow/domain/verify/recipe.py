"""What a declared command consists of, in the one form that every task runner's file is read into."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

# Stands for a value that only running the tool would give. A shell would take it for a variable too.
UNKNOWN = "${UNKNOWN?}"


class Line(NamedTuple):
    """Shell text that runs in a shell of its own."""

    text: str
    folder: str | None  # from the root; None where it cannot be told
    env: Mapping[str, str] = {}
    owner: str = ""  # for messages, as in "the test target"
    ignored_by: str = ""  # what makes the tool go on after this line has failed
    stops_at_errors: bool = False  # the shell runs with -e or pipefail
    is_optional: bool = False  # it only repeats the tests against other libraries


class Task(NamedTuple):
    """A named command of a task runner, such as make's `test`."""

    tool: str
    folder: str
    name: str


class Recipe(NamedTuple):
    task: Task
    command: Sequence[str]
    source: str  # where it is declared, as in "the `test` target of Makefile"
    lines: Sequence[Line]  # in the order in which they run, prerequisites first


class RunnerCall(NamedTuple):
    """The part of a command that starts a test runner."""

    name: str  # one of that runner's `commands`
    language: str
    arguments: Sequence[str]  # those after its name
    is_direct: bool  # nothing in front of it, such as `docker run`, changes where it runs


class Call(NamedTuple):
    """A single command that a recipe runs."""

    words: Sequence[str]  # without launchers and variables in front
    kind: str  # one of the kinds in `declared.programs`
    folder: str | None  # from the root; None if unknown
    env: Mapping[str, str]  # what the recipe sets for it
    is_certain: bool  # its words, variables and folder are all known, and it is under no condition
    lines: Sequence[Line]  # those that lead to it, outermost first
    runner: RunnerCall | None = None
    tasks: Sequence[Task] = ()  # that it starts

    @property
    def text(self) -> str:
        return " ".join(self.words).replace(UNKNOWN, "...")
