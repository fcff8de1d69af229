"""Decides whether a call fits a list of parameters, both read from their text. Whatever is in doubt is None."""

import re

from foreknow.base.named_tuple import NamedTuple

_STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`"""
_TOKEN = rf"(?s:\"\"\".*?\"\"\"|'''.*?''')|{_STRING}|[-=]>|//|/\*|\w+|\S"
_RECEIVER = r"(?:\[ \] )?(?:self|cls|this)\b|&.* self$|mut self$"
_VARIADIC = r"\*|vararg |params \w+ (?!=)\S|[^=]*\. \. \."
_MAY_SKIP_BY_NAME = ("swift", "kotlin", "csharp", "php")  # so only the number of arguments tells
_MOST_TOKENS = 2000


class CallArguments(NamedTuple):
    """The arguments of one call: how many are positional, and the names of the others."""

    positional: int
    keywords: frozenset[str]


class Parameters(NamedTuple):
    """The parameters of one function. Outside Python, each is named by its position."""

    positional: list[str]
    required: frozenset[str]
    keywords: frozenset[str]  # all that may be given by name
    is_variadic: bool  # further positional arguments
    takes_any_keyword: bool

    def accepts(self, call: CallArguments) -> bool:
        """Whether the call gives every required parameter, and no argument that has no place."""
        given = {*self.positional[: call.positional], *call.keywords}
        return (
            self.required <= given
            and (self.is_variadic or call.positional <= len(self.positional))
            and (self.takes_any_keyword or call.keywords <= self.keywords)
        )


def read_parameters(signature: str, language: str) -> Parameters | None:
    """Reads a signature such as `(a, b=1)`. None if it was cut short or cannot be read."""
    is_python = language == "python"
    if not signature.startswith("("):
        return None
    unquoted = re.sub(r"'(?=\w+\b(?!'))", "", signature) if language == "rust" else signature  # lifetimes
    if (items := _items(unquoted, 0, angles=language not in ("python", "ruby", "php"))) is None:
        return None
    positional: list[str] = []
    required, keywords = set(), set()
    is_variadic = takes_any_keyword = is_named_only = False
    for position, item in enumerate(items):
        text = " ".join(item)
        name = item[0] if is_python else str(position)
        if text in ("/", "void") or (not position and re.match(_RECEIVER, text)):
            continue
        if text.startswith("* *"):
            takes_any_keyword = True
        elif re.match(_VARIADIC, text):
            is_variadic, is_named_only = text != "*", is_python
        else:
            positional += [] if is_named_only else [name]
            keywords.add(name)
            if "=" not in item and item[1:2] != ["?"] and not (language == "ruby" and (":" in item or "&" in item)):
                required.add(name)
    if language in _MAY_SKIP_BY_NAME:
        required = set(positional[: len(required)])
    return Parameters(positional, frozenset(required), frozenset(keywords), is_variadic, takes_any_keyword)


def call_at(text: str, bracket: int, language: str) -> CallArguments | None:
    """Reads the call whose opening bracket is at this offset. None if it spreads arguments or cannot be read."""
    items = _items(text, bracket, angles=False)
    if items is None or any(item[0] == "*" or ". . ." in " ".join(item) for item in items):
        return None
    named = [item[0] for item in items if language == "python" and item[1:2] == ["="] and item[2:3] != ["="]]
    end = bracket + len(bracketed(text, bracket))
    has_closure = language in ("swift", "kotlin") and text.startswith(" {", end)
    return CallArguments(len(items) - len(named) + has_closure, frozenset(named))


def bracketed(text: str, bracket: int) -> str:
    """The text from the bracket at this offset to the one that closes it; empty if none does."""
    depth = 0
    for count, match in enumerate(re.compile(_TOKEN).finditer(text, bracket) if bracket >= 0 else ()):
        depth += (match[0] in ("(", "[", "{")) - (match[0] in (")", "]", "}"))
        if depth <= 0 or count > _MOST_TOKENS:
            return text[bracket : match.end()] * (not depth)
    return ""


def _items(text: str, bracket: int, angles: bool) -> list[list[str]] | None:
    """The tokens between the commas of one pair of brackets, without those in inner brackets."""
    opening, closing = ("([{<", ")]}>") if angles else ("([{", ")]}")
    items: list[list[str]] = [[]]
    depth = 0
    for count, match in enumerate(re.compile(_TOKEN).finditer(text, bracket)):
        token = match[0]
        # A comment may hold anything, and a lambda commas of its own.
        if token in ("#", "//", "/*") or (token == "lambda" and depth == 1) or count > _MOST_TOKENS:
            return None
        depth -= len(token) == 1 and token in closing
        if token == ")" and not depth:
            return [item for item in items if item]
        if depth == 1 and token == ",":
            items.append([])
        elif depth == 1:
            items[-1].append(token)
        depth += len(token) == 1 and token in opening
    return None
