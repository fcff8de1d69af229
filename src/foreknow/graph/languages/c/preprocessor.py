"""Reads the directives of a C or C++ file, and leaves text that the grammar can parse. Lines keep their numbers.

No configuration is known, so every branch but `#if 0` counts.
"""

import re
from typing import NamedTuple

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
    code: str
    definitions: list[Definition]
    imports: list[Import]
    references: list[Reference]  # those without owners belong to whatever is defined around their line


class _Group:
    """An `#if` with its branches."""

    def __init__(self, around: "_Group | None", start: int, condition: str) -> None:
        self.around = around
        # A hidden branch counts, but would not parse after the one before.
        self.is_hidden: bool = around is not None and around.is_hidden
        self.enter(start, condition)

    def enter(self, start: int, condition: str) -> None:
        self.start = start  # of the branch, among the pieces of code
        self.is_dead: bool = condition == "0" or (self.around is not None and self.around.is_dead)


def preprocess(text: str) -> Preprocessed:
    text = _LEXEME.sub(_emptied, text)
    found = Preprocessed("", [], [], [])
    pieces: list[str] = []
    group = _Group(None, 0, "")  # the file itself
    position, line, guard = 0, 1, ""
    for match in _DIRECTIVE.finditer(text):
        code = text[position : match.start()].replace("\\\n", "\n")
        is_dead, is_hidden = group.is_dead, group.is_dead or group.is_hidden
        if is_hidden and not is_dead:
            found.references.extend(mentions(code, line))
        pieces += (blank(code) if is_hidden else code, blank(match[0]))
        line += code.count("\n")
        word, rest = match[1], match[2].replace("\\\n", " ")
        if word.startswith(("if", "el", "endif")):
            group = _branch(word, rest.strip(), group, pieces)
            found.references.extend(mentions(rest, line))
        elif not is_dead and word == "define" and rest.strip() != guard:
            _define(rest, line, line + match[0].count("\n"), found)
        elif not is_dead and word.startswith(("include", "import")) and (included := _INCLUDED.match(rest)):
            kind = QUOTED_INCLUDE if included[1] == '"' else ANGLED_INCLUDE
            found.imports.append(Import(included[2].replace("\\", "/"), "", "", line, kind))
        guard = rest.strip() if word == "ifndef" else ""
        line += match[0].count("\n")
        position = match.end()
    return found._replace(code="".join(pieces) + text[position:].replace("\\\n", "\n"))


def mentions(code: str, line: int, owners: tuple[str, ...] = ()) -> list[Reference]:
    """The names in code that is not parsed. They are all put on its first line."""
    chains: dict[Chain, None] = {}
    for before, name, after in _NAME.findall(code):
        called = (CALL,) if after.endswith("(") else ()
        if before != "##" and not after.endswith("##"):
            chains[(UNKNOWN, name, *called) if before else (*name.split("::"), *called)] = None
    return [Reference("", chain, line, owners) for chain in chains]


def blank(text: str) -> str:
    return "\n" * text.count("\n")


def _emptied(match: re.Match[str]) -> str:
    """A comment or literal without its content. Its line breaks are escaped, since they end no directive."""
    if match[1]:
        return match[1]
    return (" " if match[2] else "0" if match[0][0] == "'" else '""') + "\\\n" * match[0].count("\n")


def _branch(word: str, condition: str, group: _Group, pieces: list[str]) -> _Group:
    """The group that is open after a conditional directive."""
    if word.startswith("if"):
        return _Group(group, len(pieces), condition)
    if word == "endif" or group.around is None:
        return group.around or group
    group.is_hidden = group.is_hidden or not _is_whole("".join(pieces[group.start :]).rstrip())
    group.enter(len(pieces), condition)
    return group


def _is_whole(code: str) -> bool:
    is_balanced = code.count("{") == code.count("}") and code.count("(") == code.count(")")
    return is_balanced and code[-1:] in ("", ";", "}", ",", ":")


def _define(rest: str, line: int, end: int, found: Preprocessed) -> None:
    if not (match := _DEFINED.match(rest)):
        return
    name, parameters, body = match[1], " ".join((match[2] or "").split()), match[3]
    found.definitions.append(Definition(name, "macro" if parameters else "constant", line, end, (), (), parameters))
    own = re.findall(r"\w+", parameters)
    found.references.extend(entry for entry in mentions(body, line, (name,)) if entry.chain[0] not in own)
    if body.count("{") > body.count("}"):
        found.imports.extend(Import(opened, "", "", line, OPENS) for opened in _OPENED.findall(body))
