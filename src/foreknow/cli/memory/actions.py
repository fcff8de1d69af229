"""Builds a command from a table of actions, as `forge ledger`, `recall`, `cortex` and `reuse` are."""

from collections.abc import Callable, Mapping
from types import SimpleNamespace

from foreknow.base.errors import UsageError
from foreknow.base.named_tuple import NamedTuple
from foreknow.cli.shared.command import JSON, REPO, Command, Option, Reply, closest_word
from foreknow.cli.shared.task_options import read_text_argument
from foreknow.render.memory.claims import not_found_json
from foreknow.render.shared.progress import ProgressBar
from foreknow.render.shared.text import visible
from foreknow.usecases.memory.open_ledgers import NotFound
from foreknow.usecases.shared.project import Project, open_project


class Action(NamedTuple):
    """A subcommand, such as the `add` of `forge ledger add`."""

    run: Callable[..., Reply]  # takes the project, the options, and then each word
    words: str = ""  # its arguments, as in the usage line: TEXT takes all the rest, and [ONE] is optional
    flags: tuple[str, ...] = ()  # which of the command's options it accepts


def command_from_actions(
    name: str, summary: str, example: str, actions: Mapping[str, Action], *options: Option
) -> Command:
    """A command whose first argument picks one of `actions`. The first action is the default."""
    usage = ", ".join(f"`{f'{word} {action.words}'.strip()}`" for word, action in actions.items())

    def run(args: SimpleNamespace) -> Reply:
        if not (action := actions.get(args.action)):
            near = closest_word(args.action, actions)
            hint = f"Did you mean `{near}`?" if near else f"It has {', '.join(actions)}."
            raise UsageError(f"`{name}` has no action {args.action[:40]!r}. {hint}")
        for option in options:
            if getattr(args, option.key) != option.default and option.name not in action.flags:
                raise UsageError(f"`{name} {args.action}` takes no {option.name}")
        words = _action_arguments(f"{name} {args.action}", action.words.split(), args.words)
        try:
            with ProgressBar() as bar:
                project: Project = open_project(args.repo, bar)
                return action.run(project, args, *words)
        except NotFound as error:
            return Reply(not_found_json(error), status=2, note=f"forge: {visible(str(error))}")

    positional = (
        Option("action", usage, default=next(iter(actions)), metavar="ACTION", nargs="?", completions=tuple(actions)),
        Option("words", "what the action takes; a TEXT of `-` is read from standard input", metavar="WORD", nargs="*"),
    )
    return Command(name, summary, example, (*positional, *options, JSON, REPO), run)


def _action_arguments(usage: str, expected: list[str], given: list[str]) -> list[str]:
    if expected[-1:] == ["TEXT"] and len(given) >= len(expected):
        return [*given[: len(expected) - 1], read_text_argument(given[len(expected) - 1 :])]
    if not sum(not word.startswith("[") for word in expected) <= len(given) <= len(expected):
        raise UsageError(f"`{usage}` takes {' '.join(expected) or 'no argument'}")
    return given
