"""Reads the directives of a C or C++ file, and leaves code that the grammar can parse. Lines keep their numbers.

The build configuration is unknown, so every branch except `#if 0` is read.
"""

import re

from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.parse.facts import CALL, UNKNOWN, Chain, Definition, Import, Reference

QUOTED_INCLUDE, ANGLED_INCLUDE, OPENS = "quoted", "angled", "opens"

_LEXEME = re.compile(
    r"""(?=[#/"'R])(?:(\#[ \t]*(?:include(?:_next)?|import)[ \t]*(?:"[^"\n]*"|<[^>\n]*>))"""
    r"""|(//(?:\\\n|[^\n])*+|/\*.*?(?:\*/|\Z))"""
    r"""|R"([^\s()\\"]{0,16})\(.*?(?:\)\3"|\Z)|"(?:\\.|[^"\\\n])*+"?|'(?:\\.[^'\n]{0,8}|[^'\\\n])')""",
    re.DOTALL,
)
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:\\[ \t]*\n|[^\n])*+)", re.MULTILINE)
_INCLUDED = re.compile(r'\s*(["<])([^">]+)[">]')
_DEFINED = re.compile(r"\s*(\w+)(\([^)]*\))?(.*)", re.DOTALL)
_NAME = re.compile(r"(?:(\.|->|##)\s*)?\b([A-Za-z_]\w*+(?:::\w+)*+)(\s*(?:\(|##))?")
_OPENED = re.compile(r"(?<!inline )\bnamespace\s+(\w+)[\w:\s]*\{")


class Preprocessed(NamedTuple):
    """The code without its directives, and what those define, include and refer to."""

    code: str
    definitions: list[Definition]
    imports: list[Import]
    references: list[Reference]  # those without owners belong to whatever is defined around their line


class _Conditional:
    """An `#if` with its branches."""

    def __init__(self, around: "_Conditional | None", start: int, condition: str) -> None:
        self.around = around
        # A hidden branch would not parse after the previous one, so it is only scanned for names.
        self.is_hidden: bool = around is not None and around.is_hidden
        self.enter(start, condition)

    def enter(self, start: int, condition: str) -> None:
        self.start = start  # index of the branch's first piece of code
        self.is_dead: bool = condition == "0" or (self.around is not None and self.around.is_dead)


def preprocess(text: str) -> Preprocessed:
    text = _LEXEME.sub(_empty_lexeme, text)
    result = Preprocessed("", [], [], [])
    pieces: list[str] = []
    group = _Conditional(None, 0, "")  # the file itself
    position, line, include_guard = 0, 1, ""
    for match in _DIRECTIVE.finditer(text):
        code = text[position : match.start()].replace("\\\n", "\n")
        is_dead, is_hidden = group.is_dead, group.is_dead or group.is_hidden
        if is_hidden and not is_dead:
            result.references.extend(scan_references(code, line))
        pieces += (newlines_only(code) if is_hidden else code, newlines_only(match[0]))
        line += code.count("\n")
        word, rest = match[1], match[2].replace("\\\n", " ")
        if word.startswith(("if", "el", "endif")):
            group = _enter_branch(word, rest.strip(), group, pieces)
            result.references.extend(scan_references(rest, line))
        elif not is_dead and word == "define" and rest.strip() != include_guard:
            _add_macro(rest, line, line + match[0].count("\n"), result)
        elif not is_dead and word.startswith(("include", "import")) and (included := _INCLUDED.match(rest)):
            kind = QUOTED_INCLUDE if included[1] == '"' else ANGLED_INCLUDE
            result.imports.append(Import(included[2].replace("\\", "/"), "", "", line, kind))
        include_guard = rest.strip() if word == "ifndef" else ""
        line += match[0].count("\n")
        position = match.end()
    return result._replace(code="".join(pieces) + text[position:].replace("\\\n", "\n"))


def scan_references(code: str, line: int, owners: tuple[str, ...] = ()) -> list[Reference]:
    """References to the names in code that is not parsed. All are placed on its first line."""
    chains: dict[Chain, None] = {}
    for before, name, after in _NAME.findall(code):
        called = (CALL,) if after.endswith("(") else ()
        if before != "##" and not after.endswith("##"):
            chains[(UNKNOWN, name, *called) if before else (*name.split("::"), *called)] = None
    return [Reference("", chain, line, owners) for chain in chains]


def newlines_only(text: str) -> str:
    return "\n" * text.count("\n")


def _empty_lexeme(match: re.Match[str]) -> str:
    """A comment or literal without its content. Its line breaks are escaped, since they end no directive."""
    if match[1]:
        return match[1]
    return (" " if match[2] else "0" if match[0][0] == "'" else '""') + "\\\n" * match[0].count("\n")


def _enter_branch(word: str, condition: str, group: _Conditional, pieces: list[str]) -> _Conditional:
    """Applies a conditional directive, and returns the `#if` that is open after it."""
    if word.startswith("if"):
        return _Conditional(group, len(pieces), condition)
    if word == "endif" or group.around is None:
        return group.around or group
    group.is_hidden = group.is_hidden or not _is_self_contained("".join(pieces[group.start :]).rstrip())
    group.enter(len(pieces), condition)
    return group


def _is_self_contained(code: str) -> bool:
    """Whether a branch's brackets balance and its last statement ends, so that another branch can follow it."""
    is_balanced = code.count("{") == code.count("}") and code.count("(") == code.count(")")
    return is_balanced and code[-1:] in ("", ";", "}", ",", ":")


def _add_macro(rest: str, line: int, end: int, result: Preprocessed) -> None:
    """Adds a `#define` to `result`, with the names that its body uses and the namespaces that it opens."""
    if not (match := _DEFINED.match(rest)):
        return
    name, parameters, body = match[1], " ".join((match[2] or "").split()), match[3]
    result.definitions.append(Definition(name, "macro" if parameters else "constant", line, end, (), (), parameters))
    parameter_names = re.findall(r"\w+", parameters)
    result.references.extend(
        entry for entry in scan_references(body, line, (name,)) if entry.chain[0] not in parameter_names
    )
    if body.count("{") > body.count("}"):
        result.imports.extend(Import(opened, "", "", line, OPENS) for opened in _OPENED.findall(body))
