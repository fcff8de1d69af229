"""Commands and their options as data, from which the parser, `--help`, shell completion and the docs are made."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from foreknow.base.named_tuple import NamedTuple


class Option(NamedTuple):
    """A flag or a positional argument."""

    name: str  # "--flag", or a bare word for a positional argument
    help: str
    convert: Callable[[str], Any] | None = str  # None for a switch
    default: Any = None
    metavar: str = ""  # what `--help` calls the value
    nargs: str = ""  # "?", "*" or "+" for a value that is optional or repeats
    const: Any = None  # the value of a "?" flag that is given alone
    repeats: bool = False  # the flag may be repeated, and its values form a list
    completions: Sequence[str] = ()  # words for shell completion, where `convert` is not `one_of`

    @property
    def key(self) -> str:
        """The attribute that holds its parsed value: `top_k` for `--top-k`."""
        return self.name.lstrip("-").replace("-", "_")

    @property
    def is_required(self) -> bool:
        return not self.name.startswith("-") and self.nargs in ("", "+")

    @property
    def value_if_absent(self) -> Any:
        return [] if self.nargs == "*" else self.default

    @property
    def full_help(self) -> str:
        """The help text, followed by the default if there is one."""
        shows_default = self.convert is not None and self.default is not None
        return f"{self.help} (default: {self.default})" if shows_default else self.help


class Reply(NamedTuple):
    """What a command prints, and its exit status."""

    data: Mapping[str, Any]  # printed with --json
    text: str = ""  # standard output without --json
    status: int = 0
    note: str = ""  # standard error without --json


class Command(NamedTuple):
    name: str
    summary: str
    example: str
    options: Sequence[Option]
    run: Callable[[SimpleNamespace], Reply]


def switch(name: str, description: str) -> Option:
    """A flag that takes no value."""
    return Option(name, description, None, False)


JSON = switch("--json", "print one JSON object, errors included")
REPO = Option("--repo", "a folder of the repository", default=".", metavar="DIR")


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise ValueError(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def non_negative_number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = -1
    if not 0 <= number < float("inf"):
        raise ValueError(f"{text!r} is not a number of 0 or more")
    return number


def fraction(text: str) -> float:
    if (number := non_negative_number(text)) > 1:
        raise ValueError(f"{text!r} is not a number from 0 to 1")
    return number


class Choice:
    """A converter that accepts only the given words. Shell completion offers them."""

    def __init__(self, choices: Sequence[str]) -> None:
        self.choices = choices

    def __call__(self, text: str) -> str:
        if text not in self.choices:
            raise ValueError(f"{text!r} is not one of {', '.join(self.choices)}")
        return text


def one_of(*choices: str) -> Choice:
    return Choice(choices)


def closest_word(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is probably a misspelling of, if any."""
    from difflib import get_close_matches

    return next(iter(get_close_matches(word, list(known), 1, 0.7)), None)
