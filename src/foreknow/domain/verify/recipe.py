"""The records into which Makefiles, package.json scripts and other task files are read."""

from collections.abc import Mapping, Sequence

from foreknow.base.named_tuple import NamedTuple

# Placeholder for a value that is known only when the tool runs. It has the form of a shell variable.
UNKNOWN = "${UNKNOWN?}"


class RecipeLine(NamedTuple):
    """Shell text that runs in a shell of its own."""

    text: str
    folder: str | None  # from the root; None if unknown
    env: Mapping[str, str] = {}
    owner: str = ""  # for messages, as in "the test target"
    ignored_by: str = ""  # what makes the tool go on after this line has failed
    stops_at_errors: bool = False  # the shell runs with -e or pipefail
    is_optional: bool = False  # it only repeats the tests against other libraries


class TaskId(NamedTuple):
    """A named command of a task runner, such as make's `test`."""

    tool: str
    folder: str
    name: str


class Recipe(NamedTuple):
    """A task with the shell lines that it runs."""

    task: TaskId
    command: Sequence[str]
    source: str  # where it is declared, as in "the `test` target of Makefile"
    lines: Sequence[RecipeLine]  # in the order in which they run, prerequisites first


class RunnerCall(NamedTuple):
    """The part of a command that starts a test runner."""

    name: str  # one of that runner's `commands`
    language: str
    arguments: Sequence[str]  # those after its name
    is_direct: bool  # nothing in front of it, such as `docker run`, changes where it runs


class RecipeCall(NamedTuple):
    """A single command that a recipe runs."""

    words: Sequence[str]  # without launchers and variables in front
    kind: str  # one of the kinds in `declared.programs`
    folder: str | None  # from the root; None if unknown
    env: Mapping[str, str]  # what the recipe sets for it
    is_certain: bool  # its words, variables and folder are all known, and it is under no condition
    lines: Sequence[RecipeLine]  # those that lead to it, outermost first
    runner: RunnerCall | None = None
    tasks: Sequence[TaskId] = ()  # that it starts

    @property
    def text(self) -> str:
        return " ".join(self.words).replace(UNKNOWN, "...")
