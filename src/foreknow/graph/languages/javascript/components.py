"""Reads Vue and Svelte files. Scripts are parsed as TypeScript, and the file is a component that uses its template."""

import re
from collections.abc import Iterator

from foreknow.graph.languages.javascript.imports import EXPORT
from foreknow.graph.parse.facts import CALL, UNKNOWN, Chain, Definition, Facts, Import, Reference

DEFAULT = "default"
TSX = "/*tsx*/"  # put before the scripts of a file that needs the JSX grammar

_BLOCK = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(script|style)((?:\s(?:"[^"]*"|'[^']*'|[^"'<>])*+)?)(?<!/)>(.*?)(?:</\1\s*>|\Z)""", re.DOTALL
)
_SOURCE = re.compile(r"""<(script|style|template)\s[^<>]*?\bsrc\s*=\s*["'](\.[^"'\n]+)""")
_JSX = re.compile(r"""lang\s*=\s*["']?[jt]sx""")
_DATA = re.compile(r"""type\s*=\s*["']?[\w/+-]*(?:json|importmap|template)""")
_TAG = re.compile(r"<([A-Za-z][\w.-]*)")
_PUG = re.compile(r"""<template[^<>]*lang=["']pug""")
_PUG_TAG = re.compile(r"(?m)^[ \t]*+([A-Za-z][\w-]*)")
_DIRECTIVE = re.compile(r"\s(?:(v-[\w-]+)|(?:use|transition|in|out|animate):([\w.]+))")
_EXPRESSIONS = {
    "vue": re.compile(
        r"""\{\{((?:(?!\{\{).)*?)\}\}|\s(?:[:@#]|v-)[^\s=<>]*\s*=\s*(?:"([^"]*)"|'([^']*)')""", re.DOTALL
    ),
    "svelte": re.compile(r"\{((?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+)\}"),
}
_NAME = re.compile(r"""'[^'\n]*'|"[^"\n]*"|(?:\.\.\.|(?<![\w$.]))([A-Za-z_$][\w$]*(?:\??\.[A-Za-z_$][\w$]*)*)(\()?""")


def extract_scripts(text: str) -> str:
    """The contents of a file's script tags, with each line at its original number."""
    pieces, last = [], 0
    for block in _BLOCK.finditer(text):
        if block[1] == "script" and not _DATA.search(block[2]):
            pieces += ["\n" * text.count("\n", last, block.start(3)), block[3], ";"]
            pieces[:0] = [TSX] if _JSX.search(block[2]) else []
            last = block.end(3)
    return "".join(pieces)


def with_template(facts: Facts, text: str, dialect: str) -> Facts:
    """Adds the component as the default export, with references to the names that its template uses."""
    known = {entry.qualname for entry in facts.definitions} | {entry.alias for entry in facts.imports if entry.alias}
    markup = _BLOCK.sub(lambda block: "\n" * block[0].count("\n"), text)
    used: dict[Chain, int] = {}
    line, last = 1, 0
    for position, chain in sorted([*_tag_chains(markup, known), *_expression_chains(markup, known, dialect)]):
        line, last = line + markup.count("\n", last, position), position
        used.setdefault(chain, line)
    # A script's own statements run for each instance, so they too belong to the component.
    references = [
        entry._replace(owners=tuple(owner or DEFAULT for owner in entry.owners)) for entry in facts.references
    ]
    references += [Reference("", chain, line, (DEFAULT,)) for chain, line in used.items()]
    definitions = facts.definitions
    if all(entry.qualname != DEFAULT for entry in definitions):
        definitions = [Definition(DEFAULT, "component", 1, text.rstrip().count("\n") + 1, (), (), ""), *definitions]
    imports = [*facts.imports, Import("", DEFAULT, "", 1, EXPORT), *_src_imports(text)]
    return facts._replace(definitions=definitions, imports=imports, references=references)


def _src_imports(text: str) -> Iterator[Import]:
    """The imports of `src` attributes on script, style and template tags."""
    for match in _SOURCE.finditer(text):
        name = DEFAULT if match[1] == "script" else ""
        yield Import(match[2], name, name, text.count("\n", 0, match.start()) + 1, EXPORT if name else "")


def _tag_chains(markup: str, known: set[str]) -> Iterator[tuple[int, Chain]]:
    """Yields the position and chain of each component tag and custom directive."""
    for tag in (_PUG_TAG if _PUG.search(markup) else _TAG).finditer(markup):
        written, *members = filter(None, tag[1].split("."))
        camel = _camel(written)
        pascal = camel[0].upper() + camel[1:]
        if not written.islower() or "-" in written or members:  # any other tag is a built-in element
            yield tag.start(), (camel if camel in known else pascal, *members, CALL)
    for directive in _DIRECTIVE.finditer(markup):
        chain = tuple(filter(None, _camel(directive[1] or directive[2]).split(".")))
        if chain and chain[0] in known:
            yield directive.end(), chain


def _expression_chains(markup: str, known: set[str], dialect: str) -> Iterator[tuple[int, Chain]]:
    """Yields the position and chain of each name in a template's expressions that may be defined in a script."""
    for expression in _EXPRESSIONS[dialect].finditer(markup):
        for name in _NAME.finditer(markup, *expression.span(expression.lastindex or 0)):
            head, *rest = (name[1] or "?").replace("?.", ".").split(".")
            if dialect == "svelte" and head not in known:
                head = head.removeprefix("$")  # the value of a store
            if head not in known and rest:  # a loop's variable, or a member of an options object
                head = UNKNOWN
            if head in known or rest or (name[2] and head.isidentifier()):  # a call may be of an auto-import
                yield name.start(), (head, *rest, CALL) if name[2] else (head, *rest)


def _camel(name: str) -> str:
    first, *rest = name.split("-")
    return first + "".join(word[:1].upper() + word[1:] for word in rest)
