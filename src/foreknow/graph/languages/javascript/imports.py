"""Reads JavaScript's imports and exports: statements, calls that load a module, and comments that name one."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.languages.javascript.annotations import destructured_keys
from foreknow.graph.languages.javascript.nodes import declared_names, field, nodes_matching, parts
from foreknow.graph.parse.facts import Import
from foreknow.graph.parse.query import Captures
from foreknow.graph.parse.syntax import line_of, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

# Kinds of import. An EXPORT with neither a spec nor an alias says that the file exports `name`; a GLOBAL, that every
# file sees it.
REQUIRE, EXPORT, GLOBAL = "require", "export", "global"

_MODULE_STATEMENTS = ("import_statement", "export_statement", "expression_statement")  # the last for `export =`
_DECLARATIONS = ("ambient_declaration", "interface_declaration", "type_alias_declaration")
_LOADS = re.compile(
    rb"(?:require(?:\.resolve)?|import(?:\.meta\.(?:glob|resolve))?|URL"
    rb"|(?:vi|jest)\.(?:mock|doMock|importActual|requireActual))(?=\s*[(<])"
)
_COMMENTED = re.compile(rb"<reference\s+path|@import\s")
_REFERENCE = re.compile(r"""^///\s*<reference\s+path\s*=\s*["']([^"'\n]+)""")
_JSDOC = re.compile(r"""@import\s[^@'"]*?\sfrom\s*["']([^"'\n]+)|(?:[{<|&(,:]|=>|typeof)\s*import\(["']([^"'\n]+)""")


def load_captures(root: "Node", source: bytes, typed: bool) -> Iterator[Captures]:
    """The matches for calls and comments that load or name a module.

    The arguments of `require()` and `import()` are captured as one identifier, so that a chain can start at a module.
    For a call that only names a file, such as a mock, the string is the identifier.
    """
    nodes = (*nodes_matching(_LOADS, root, source), *nodes_matching(_COMMENTED, root, source))
    for node in {node.id: node for node in nodes}.values():
        if not node.is_named:  # the keyword inside the `import` node
            node = node.parent or node
        call = node.parent
        if node.type == "comment":
            if not typed or text_of(node).startswith("///"):
                yield {"import": [node]}
        elif call and node in (field(call, "function"), field(call, "constructor")):
            yield from _call_captures(node, call)


def _call_captures(function: "Node", call: "Node") -> Iterator[Captures]:
    name, arguments = text_of(function), call.children_by_field_name("arguments")
    given = parts(arguments[0]) if arguments else []
    if not given or given[0].type not in ("string", "template_string"):
        return
    is_fixed = "${" not in text_of(given[0])
    if is_fixed and name in ("require", "import"):
        yield {"import": [function], "spec": given[:1]}
        yield {"identifier": arguments}
        yield from _then_captures(call)
    elif is_fixed and name in ("vi.importActual", "jest.requireActual"):
        yield {"identifier": arguments}
    elif name in ("require", "import") or "." in name or (name == "URL" and text_of(given[-1]) == "import.meta.url"):
        yield {"identifier": given[:1]}


def _then_captures(call: "Node") -> Iterator[Captures]:
    """The matches for the callback's parameter in `import("x").then(module => ...)`."""
    then = call.parent
    callbacks = parts(field(then.parent, "arguments")) if then and text_of(field(then, "property")) == "then" else []
    for callback in callbacks[:1]:
        for parameter in callback.children_by_field_name("parameter") or parts(field(callback, "parameters"))[:1]:
            pattern = field(parameter, "pattern") or parameter
            if pattern.type == "identifier":
                yield {"local": [pattern], "value": [call]}
            for key, name in destructured_keys(pattern) if pattern.type == "object_pattern" else ():
                yield {"local": [name], "value": [call], "key": [key]}


def declared_globals(root: "Node") -> Iterator[Import]:
    """The global names of a file: those in `declare global`, and all it declares if it has no import or export."""
    statements = root.named_children
    is_module = any(node.type in _MODULE_STATEMENTS for node in statements)
    for node in statements:
        if node.type in _DECLARATIONS and (not is_module or any(child.type == "global" for child in node.children)):
            yield from (Import("", text_of(name), "", line_of(name), GLOBAL) for name in declared_names(node))


def read_imports(node: "Node", captures: Captures) -> Iterator[Import]:
    """The imports and exports of one @import match."""
    line = line_of(node)
    if "alias" in captures:
        alias, target = (".".join(map(text_of, captures[end])).replace(".prototype", "") for end in ("alias", "target"))
        if alias != target:
            yield Import("", target, alias, line_of(captures["alias"][-1]), EXPORT if alias == "default" else "")
    elif "spec" in captures:
        if spec := _unquoted(captures["spec"][0]):
            yield Import(spec, "", "", line, REQUIRE if node.type == "identifier" else "")
    elif node.type == "comment":
        yield from _comment_imports(text_of(node), line)
    elif node.type == "import_alias":
        names = ["".join(text_of(part).split()) for part in parts(node)]
        if len(names) == 2 and all(names):
            yield Import("", names[1], names[0], line)
    elif node.type == "import_statement":
        yield from _read_import_statement(node)
    elif (statement := node.parent) and statement.type == "export_statement" and _is_outermost(statement):
        yield from _read_export_statement(statement)


def _comment_imports(comment: str, line: int) -> Iterator[Import]:
    if reference := _REFERENCE.match(comment):
        yield Import(f"./{reference[1]}", "", "", line)
    for match in _JSDOC.finditer(comment) if comment.startswith("/**") else ():
        yield Import(match[1] or match[2], "", "", line + comment.count("\n", 0, match.start()))


def _read_import_statement(statement: "Node") -> Iterator[Import]:
    clause = next((part for part in parts(statement) if part.type.endswith("_clause")), None)
    spec, line = _unquoted(field(statement, "source") or field(clause, "source")), line_of(statement)
    if not spec:
        return
    is_require = clause is not None and clause.type == "import_require_clause"
    entries = []
    for part in parts(clause):
        if part.type == "identifier":
            entries.append(Import(spec, "" if is_require else "default", text_of(part), line, REQUIRE * is_require))
        elif part.type == "namespace_import":
            entries += [Import(spec, "", text_of(name), line) for name in parts(part)]
        elif part.type == "named_imports":
            entries += [Import(spec, *named) for named in _specifiers(part)]
    yield from entries or [Import(spec, "", "", line)]


def _read_export_statement(statement: "Node") -> Iterator[Import]:
    spec, line = _unquoted(field(statement, "source")), line_of(statement)
    children = {child.type: child for child in statement.children}
    names = [name for name in map(text_of, declared_names(field(statement, "declaration"))) if name]
    if "default" in children:
        yield Import("", names[0], "default", line, EXPORT) if names else Import("", "default", "", line, EXPORT)
    elif "export_clause" in children:
        for name, alias, name_line in _specifiers(children["export_clause"]):
            yield Import(spec, name, alias if spec or alias != name else "", name_line, EXPORT)
        if not parts(children["export_clause"]):
            yield Import(spec, "", "", line, EXPORT)
    elif spec and "namespace_export" in children:
        yield Import(spec, "", _unquoted(children["namespace_export"].children[-1]), line, EXPORT)
    elif spec:
        yield Import(spec, "*", "", line, EXPORT)
    else:
        yield from (Import("", name, "", line, EXPORT) for name in names)


def _is_outermost(statement: "Node") -> bool:
    return statement.parent is not None and statement.parent.type in ("program", "ERROR")


def _specifiers(clause: "Node") -> Iterator[tuple[str, str, int]]:
    for specifier in parts(clause):
        name = _unquoted(field(specifier, "name"))
        if name[:1] not in ("", "*", ".") and not name.endswith(".") and ".." not in name:
            yield name, _unquoted(field(specifier, "alias")) or name, line_of(specifier)


def _unquoted(node: "Node | None") -> str:
    return text_of(node).strip("'\"`")
