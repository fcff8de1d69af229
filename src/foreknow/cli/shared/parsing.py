"""Arguments to values. argparse is loaded only for what the quick path does not know: help, errors, abbreviations."""

from collections.abc import Callable, Iterable, Sequence
from types import SimpleNamespace
from typing import Any, NoReturn

from foreknow.base.errors import UsageError
from foreknow.cli.shared.command import Command, Option


def parse(program: str, command: Command, argv: Sequence[str]) -> SimpleNamespace:
    try:
        return _quickly(command, argv)
    except (LookupError, ValueError, StopIteration):
        return _fully(program, command, argv)


def suggestion(word: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(word, list(known), 1, 0.7)), None)


def _quickly(command: Command, argv: Sequence[str]) -> SimpleNamespace:
    flags = {option.name: option for option in command.options}
    values = {option.key: option.default for option in command.options}
    plain: list[str] = []
    words = iter(argv)
    for word in words:
        if word == "--":
            plain.extend(words)
        elif not word.startswith("-") or word == "-":
            plain.append(word)
        elif (option := flags[word]).convert is None:
            values[option.key] = True
        elif option.nargs or (value := next(words)).startswith("-"):
            raise ValueError(word)
        elif option.repeats:
            values[option.key] = [*(values[option.key] or ()), option.convert(value)]
        else:
            values[option.key] = option.convert(value)
    for option in command.options:
        if option.name.startswith("-") or option.convert is None:
            continue
        if not plain and option.nargs in ("", "+"):
            raise ValueError(option.name)
        if option.nargs in ("*", "+"):
            values[option.key], plain = [option.convert(word) for word in plain], []
        elif plain:
            values[option.key] = option.convert(plain.pop(0))
    if plain:
        raise ValueError(plain[0])
    return SimpleNamespace(**values)


def _fully(program: str, command: Command, argv: Sequence[str]) -> SimpleNamespace:
    import argparse

    class Parser(argparse.ArgumentParser):
        def error(self, message: str) -> NoReturn:
            raise UsageError(f"{message} (see `{self.prog} --help`)")

    def explained(convert: Callable[[str], Any]) -> Callable[[str], Any]:
        def attempt(text: str) -> Any:
            try:
                return convert(text)
            except ValueError as error:
                raise argparse.ArgumentTypeError(str(error)) from error

        return attempt

    parser = Parser(
        prog=f"{program} {command.name}",
        description=command.summary,
        epilog=f"example:\n  {command.example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    for option in command.options:
        text = described(option).replace("%", "%%")
        if option.convert is None:
            parser.add_argument(option.name, action="store_true", help=text)
            continue
        details: dict[str, Any] = {"nargs": option.nargs} if option.nargs else {}
        if option.repeats:
            details["action"] = "append"
        if option.bare is not None:
            details["const"] = option.bare
        default = [] if option.nargs == "*" else option.default
        convert, shown = explained(option.convert), option.value or None
        parser.add_argument(option.name, type=convert, default=default, metavar=shown, help=text, **details)
    read = parser.parse_args if "--" in argv else parser.parse_intermixed_args
    return SimpleNamespace(**vars(read(list(argv))))


def described(option: Option) -> str:
    shows_default = option.convert is not None and option.default is not None
    return f"{option.help} (default: {option.default})" if shows_default else option.help
