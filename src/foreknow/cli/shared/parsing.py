"""Parses one command's arguments with argparse, from the command's table of options."""

import argparse
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, NoReturn

from foreknow.base.errors import UsageError
from foreknow.cli.shared.command import Command, Option

# Put before each word that follows `--`, because `parse_intermixed_args` may take such a word for a flag.
# No real argument can contain it.
_LITERAL = "\0"


def parse(program: str, command: Command, argv: Sequence[str]) -> SimpleNamespace:
    """The value of each option. Flags and positional arguments may come in any order.

    Raises UsageError for bad arguments. With `--help`, it prints the help and exits.
    """
    words = list(argv)
    if "--" in words:
        end = words.index("--")
        literals = [_LITERAL + word for word in words[end + 1 :]]
        words[end:] = ["--", *literals] if literals else []
    return SimpleNamespace(**vars(_CommandParser(f"{program} {command.name}", command).parse_intermixed_args(words)))


class _CommandParser(argparse.ArgumentParser):
    """A parser that makes a help formatter only for `--help`.

    A formatter imports shutil, and _colorize from Python 3.14 on, which take longer than argparse itself. argparse
    makes one to generate the usage line, and one for each argument that is added outside a group.
    """

    def __init__(self, prog: str, command: Command) -> None:
        super().__init__(prog, usage=argparse.SUPPRESS, add_help=False)
        self._command = command
        group = self.add_argument_group()
        group.add_argument("-h", "--help", action="help")
        for option in command.options:
            group.add_argument(option.name, **_argparse_settings(option))

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message.replace(_LITERAL, '')} (see `{self.prog} --help`)")

    def format_help(self) -> str:
        parser = argparse.ArgumentParser(
            self.prog,
            description=self._command.summary,
            epilog=f"example:\n  {self._command.example}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        for option in self._command.options:
            parser.add_argument(option.name, help=option.full_help.replace("%", "%%"), **_argparse_settings(option))
        return parser.format_help()


def _argparse_settings(option: Option) -> dict[str, Any]:
    if option.convert is None:
        return {"action": "store_true"}
    return {
        "action": "append" if option.repeats else "store",
        "type": _argparse_type(option.convert),
        "nargs": option.nargs or None,
        "const": option.const,
        "default": option.value_if_absent,
        "metavar": option.metavar or None,
    }


def _argparse_type(convert: Callable[[str], Any]) -> Callable[[str], Any]:
    """Wraps a converter so that argparse shows its message, which it would drop from a ValueError."""

    def converted(text: str) -> Any:
        try:
            return convert(text.removeprefix(_LITERAL))
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from error

    return converted
