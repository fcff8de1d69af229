"""Finds the comments of source code, and the strings that may be a path or a URL, in any language."""

import re
from functools import cache

from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.parse.matches import Span

ANY = "*"  # in a literal's value: text that is filled in at run time

# Without a folder, only these tell a file's name from a dotted name or a host.
_EXTENSIONS = """
    html htm jinja jinja2 j2 njk twig liquid tmpl tpl gohtml hbs mustache ejs pug erb haml vm ftl txt md rst eml json
    jsonl json5 geojson yaml yml toml ini cfg conf xml xsd xsl csv tsv sql graphql gql proto properties dat bin golden
    snap out expected css scss less svg png jpg jpeg gif webp ico pdf zip gz tar pem crt sh py js mjs cjs ts rb php lua
    wasm ics rss atom har parquet npy xlsx docx ipynb db sqlite sqlite3 tiff mp3 wav ttf woff2
"""
FILE_EXTENSIONS = frozenset(_EXTENSIONS.split())

_HASH, _SLASHES = r"\#[^\n]*+", r"//[^\n]*+|/\*.*?(?:\*/|\Z)"
_TRIPLE = r'"""(?:[^"\\]++|\\.|"(?!""))*+(?:"""|\Z)'
_CHARACTER = r"'\\?.'"
# For each language: the characters that start a comment, what is not code, and the quotes of a string.
_SYNTAX = {
    "python": ("#", f"{_HASH}|{_TRIPLE}|" + _TRIPLE.replace('"', "'"), "\"'"),
    "ruby": ("#", _HASH, "\"'"),
    "php": ("#/", rf"\#(?!\[)[^\n]*+|{_SLASHES}", "\"'"),
    "javascript": ("/", _SLASHES, "\"'`"),
    "go": ("/'", f"{_SLASHES}|{_CHARACTER}", '"`'),
}
_LIKE_C = ("/'", f"{_SLASHES}|{_CHARACTER}|{_TRIPLE}", '"')
_FIELD = r"[$#]?\{(?:[^{}]++|\{[^{}]*+\})*+\}|%(?:\(\w+\))?[sdv]|\$\w+(?:->\w+)*|\\\([^)]*\)"
_OPERAND = r"""\s*(?:[fr]?(["'`])([^"'`\n]*)\1|(?:[\w$.]++|->|::|\([^()\n]*\)|\[[^][\n]*\])++)"""
_WORD = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
_LONGEST = 300
_LOOK_BACK = 120


class Literal(NamedTuple):
    """A string, with whatever is joined to it."""

    value: str  # with `ANY` for each field and operand, unless that is a constant of the file
    start: int  # of its opening quote
    end: int  # after its last operand
    opener: str  # the character before it, such as `(`, `=` or `:`
    name: str  # the word before that: the function, variable or key


def token_patterns(language: str) -> tuple[str, str]:
    """The patterns of what is not code in a language, and of its strings."""
    _, comments, quotes = _SYNTAX.get(language, _LIKE_C)
    strings = [
        r"`(?:[^`\\]++|\\.)*+`" if quote == "`" else rf"{quote}(?:[^{quote}\\\n]++|\\.)*+{quote}" for quote in quotes
    ]
    return comments, "|".join(strings)


def read_tokens(language: str, text: str) -> tuple[list[Span], list[Span]]:
    """The spans of comments and docstrings, and those of the strings that have a `/` or a `.` and are no sentence."""
    comments: list[Span] = []
    strings: list[Span] = []
    for match in _lexer(language).finditer(text):
        if group := match.lastindex:
            (comments if group == 1 else strings).append(match.span(group))
    return comments, strings


def read_literals(language: str, text: str, spans: list[Span]) -> list[Literal]:
    """The strings that have a slash or a file's extension. One that is joined to an earlier one is part of that."""
    literals = []
    joiner = "." if language == "php" else "+"
    constants: dict[str, str] = {}
    done = 0
    for start, end in spans:
        if start < done or end - start > _LONGEST:
            continue
        value = text[start + 1 : end - 1]
        if "/" not in value and value.rpartition(".")[2] not in FILE_EXTENSIONS:  # mostly a dotted name
            continue
        if "{" in value or "%" in value or "$" in value or "\\(" in value:
            value = _with_fields(value, constants)
        before = text[start - _LOOK_BACK if start > _LOOK_BACK else 0 : start]
        before = (
            before.rstrip("frb$") if before[-3:-2] not in _WORD or before[-2:-1] not in _WORD else before
        ).rstrip()
        if before[-1:] == joiner:
            before = before[:-1].rstrip()
            value = constants.get(last_word(before), ANY) + value
            before = before.removesuffix("()").rstrip(f"{_WORD}.$->").rstrip()
        if joiner in text[end : end + 2]:
            value, end = _with_operands(value, text, end, joiner)
        opener = before[-1:]
        name = last_word(_without_type(before[:-1].rstrip(" :'\""))) if opener not in _WORD else last_word(before)
        if opener == "=" and "/" in value:
            constants[name] = value
        literals.append(tuple.__new__(Literal, (value, start, end, opener, name)))
        done = end
    return literals


def last_word(text: str) -> str:
    return text[len(text.rstrip(_WORD)) :]


def _without_type(head: str) -> str:
    """The start of a call without its type arguments, or of an assignment without its annotation."""
    if head[-1:] == ">" and "<" in head:
        return re.sub(r"<[^()=]*$", "", head)
    return head.removesuffix(": string").removesuffix(": str")


def _with_fields(value: str, constants: dict[str, str]) -> str:
    def filled(field: re.Match[str]) -> str:
        return ANY if field.start() else constants.get(last_word(field[0].rstrip("}")), ANY)

    return re.sub(_FIELD, filled, value)


def _with_operands(value: str, text: str, end: int, joiner: str) -> tuple[str, int]:
    operand = re.compile(rf" ?\{joiner}{_OPERAND}")
    while len(value) < _LONGEST and (match := operand.match(text, end)):
        value += re.sub(_FIELD, ANY, match[2]) if match[1] else ANY
        end = match.end()
    return value, end


@cache
def _lexer(language: str) -> re.Pattern[str]:
    """One match skips all that is of no interest, since a step in Python for each string would cost far more."""
    starts, _, quotes = _SYNTAX.get(language, _LIKE_C)
    comments, strings = token_patterns(language)
    plain = "|".join(
        rf"{quote}(?:[^{quote}\\\n/. ]++{quote}|{quote}(?!{quote})|[^{quote}\\\n{{ ]*+ [^{quote}\\\n]*+{quote})"
        for quote in quotes
    )
    return re.compile(rf"(?:[^{starts}{quotes}]++|{plain})*+(?:({comments})|({strings})|.|\Z)", re.DOTALL)
