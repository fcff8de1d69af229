"""Parses Rust. An import's alias is qualified by its scope, as a definition's name is: `tests.Cart`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.languages.rust import macros
from foreknow.graph.languages.rust.macros import token_at
from foreknow.graph.parse.facts import CONTAINERS, HERE, Definition, Facts, Import, Reference, container_of
from foreknow.graph.parse.query import Captures
from foreknow.graph.parse.syntax import Syntax, line_of, load_binding, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

# The forms of import. The spec of the last four is a path: from the file's own folder if it starts with `./`.
USE, EXTERN, MOD, PATH, INCLUDE, DATA = "use", "extern", "mod", "path", "include", "data"
# The package of a file that loads modules from unusual places, so that a module can find its parent.
LOADS_BY_PATH = "#[path]"

_LANDMARK = re.compile(rb"\b(?P<impl>impl)\b|(?P<attribute>#)!?\[|(?<![\w:$])(?P<module>[a-z_]\w*)::")
_PATH_ATTRIBUTE = re.compile(r'\bpath\s*=\s*r?#*"([^"]+)"')
_INCLUDE = re.compile(rb'\b(include(?:_str|_bytes)?)!\s*\(\s*"([^"]+)"')
_ATTRIBUTES_AND_COMMENTS = ("attribute_item", "line_comment", "block_comment")
_NAMED_TYPES = ("type_identifier", "primitive_type")


class ImportKind(NamedTuple):
    """The fields that are packed into the `kind` of a Rust import."""

    form: str
    is_public: bool  # of a module or a crate: whether it has `#[macro_use]`
    scope: str

    def packed(self) -> str:
        return f"{self.form} {'+' if self.is_public else '-'}{self.scope}"


def import_kind(entry: Import) -> ImportKind:
    form, _, rest = entry.kind.partition(" ")
    return ImportKind(form, rest[:1] == "+", rest[1:])


def qualify(scope: str, name: str) -> str:
    return f"{scope}.{name}" if scope else name


class RustSyntax(Syntax):
    queries = ("rust/rust.scm",)
    accessors = ("::", ".")
    selves = frozenset({"self", "Self"})
    supers = frozenset()
    wrappers = frozenset(
        {"Option", "Result", "Box", "Rc", "Arc", "Cow", "Pin", "Cell", "RefCell", "Mutex", "RwLock", "Lazy", "LazyLock"}
    )
    implicit_members = True  # so that each reference knows its inline module
    quoted = re.compile(r"\{([A-Z][A-Z0-9_]+)(?:\}|:[^:])", re.ASCII)  # a constant in a format string
    statements = re.compile(r"^(?:pub(?:\(\w+\))? )?(?:async fn|fn|impl|struct|enum|trait|mod|use)\b", re.MULTILINE)

    def grammar(self) -> object:
        return load_binding("tree_sitter_rust").language()

    def prepare(self, text: str) -> str:
        return macros.unwrap_item_macros(text, lambda source: self.parse(source)[0].root_node)

    def more_matches(self, root: "Node", source: bytes) -> Iterator[Captures]:
        yield from macros.macro_matches(root, source)
        for landmark in _LANDMARK.finditer(source):
            token = token_at(root, landmark.span(landmark.lastgroup or 0))
            if token is None:
                continue
            if landmark["module"]:
                yield {"unshadowed": [token]}  # a module and a variable may share a name
            elif (parent := token.parent) is not None and parent.type == "impl_item":
                yield _impl_captures(parent)
            elif parent is not None and parent.type.endswith("attribute_item"):
                yield from _attribute_captures(parent)

    def read_imports(self, node: "Node", captures: Captures) -> Iterator[Import]:
        scope, line = _scope_of(node), line_of(node)
        if "derives" in captures:  # `#[proc_macro_derive(Name)]` exports its function under that name
            function = text_of(captures["derives"][0])
            yield Import(f"self::{function}", "", text_of(node), line, ImportKind(USE, True, "").packed())
        elif node.type == "use_declaration":
            kind = ImportKind(USE, node.children[0].type == "visibility_modifier", scope).packed()
            for segments, alias, item in _use_leaves(node.child_by_field_name("argument"), ()):
                star = "*" if alias == "*" else ""
                yield Import("::".join(segments), star, "" if star else qualify(scope, alias), line_of(item), kind)
        else:
            yield from _read_mod_or_crate(node, scope)

    def refine(self, facts: Facts, root: "Node", text: str) -> Facts:
        imports = [*facts.imports, *(_includes(root) if "include" in text else ())]
        loads = ((import_kind(entry).form, entry.spec) for entry in imports)
        by_path = any(form == PATH or (form != DATA and spec.startswith("./")) for form, spec in loads)
        references = [*_with_function_contexts(facts), *_impl_references(facts.definitions)]
        definitions = _without_conflicting_types(_with_module_functions(facts.definitions))
        return Facts(LOADS_BY_PATH if by_path else "", definitions, imports, references, facts.broken)


def _read_mod_or_crate(node: "Node", scope: str) -> Iterator[Import]:
    """The imports of a `mod x;` or an `extern crate x;`."""
    name, line = _compact_text(node.child_by_field_name("name")), line_of(node)
    attributes = _attributes_of(node)
    has_macros = "macro_use" in attributes
    if node.type == "extern_crate_declaration":
        alias = qualify(scope, _compact_text(node.child_by_field_name("alias")) or name)
        yield Import(name, "", alias, line, ImportKind(EXTERN, has_macros, scope).packed())
        return
    folder, path_attributes = _inline_folder(node), _PATH_ATTRIBUTE.findall(attributes)
    specs = [(PATH, (folder or "./") + path.replace("\\\\", "/")) for path in path_attributes]
    if not path_attributes or "cfg_attr" in attributes:
        specs.append((MOD, folder + name))
    for form, spec in specs:
        yield Import(spec, "", qualify(scope, name), line, ImportKind(form, has_macros, scope).packed())


def _impl_captures(node: "Node") -> Captures:
    """The match for an impl block.

    It is named after its type, or `impl` if the type has no name, as a tuple has not.
    """
    captures = {"definition.extension": [node]}
    if trait := node.child_by_field_name("trait"):
        captures["base"] = [trait]
    type_node = node.child_by_field_name("type")
    while type_node is not None and type_node.type not in _NAMED_TYPES:
        if path := type_node.child_by_field_name("path"):
            captures["receiver"] = [path]
        type_node = (
            type_node.child_by_field_name("name")
            or type_node.child_by_field_name("type")
            or type_node.child_by_field_name("trait")
        )
    return captures | {"name": [type_node or next(child for child in node.children if child.type == "impl")]}


def _attribute_captures(node: "Node") -> Iterator[Captures]:
    item = node.next_named_sibling if node.type == "attribute_item" else None
    while item is not None and item.type in _ATTRIBUTES_AND_COMMENTS:
        item = item.next_named_sibling
    if item is not None:
        yield {"extended": [item], "extent": [node]}
    parts = next((child.named_children for child in node.named_children if child.type == "attribute"), [])
    if not parts:
        return
    name = text_of(parts[0])
    if parts[0].type == "identifier":
        yield {"skip": parts[:1], "injected": parts[:1]}
    if name == "derive":
        yield from ({"injected": [macro]} for macro in parts[-1].named_children if macro.type == "identifier")
    elif name != "cfg_attr" and parts[-1].type == "token_tree":
        yield {"skip": parts[-1:]}
    if name.startswith("proc_macro") and item is not None and (function := item.child_by_field_name("name")):
        yield {"definition.macro": [item], "name": [function]}
        if derived := parts[-1].named_children[:1]:
            yield {"import": derived, "derives": [function]}


def _attributes_of(node: "Node") -> str:
    attributes = []
    before = node.prev_named_sibling
    while before is not None and before.type in _ATTRIBUTES_AND_COMMENTS:
        attributes += [text_of(before)] if before.type == "attribute_item" else []
        before = before.prev_named_sibling
    return " ".join(reversed(attributes))


def _ancestors(node: "Node") -> "list[Node]":
    """The nodes around a node, outermost first."""
    ancestors = []
    while (parent := node.parent) is not None:
        ancestors.append(node := parent)
    return ancestors[::-1]


def _scope_of(node: "Node") -> str:
    """The inline module or the function that an import belongs to. Blocks count as their outermost function."""
    names = []
    for outer in _ancestors(node):
        if outer.type == "impl_item":
            captures = _impl_captures(outer)
            names += [
                text_of(part).replace("::", ".") for key in ("receiver", "name") for part in captures.get(key, ())
            ]
        elif outer.type in ("mod_item", "trait_item", "function_item"):
            names.append(text_of(outer.child_by_field_name("name")))
            if outer.type == "function_item":
                break
    return ".".join(names)


def _inline_folder(node: "Node") -> str:
    """The folder that the inline modules around a `mod x;` add to its path."""
    folder = ""
    for outer in _ancestors(node):
        if outer.type == "mod_item":
            path_attribute = _PATH_ATTRIBUTE.search(_attributes_of(outer))
            folder = (
                f"{folder or './'}{path_attribute[1]}/"
                if path_attribute
                else f"{folder}{_compact_text(outer.child_by_field_name('name'))}/"
            )
    return folder


def _use_leaves(tree: "Node | None", start: tuple[str, ...]) -> "Iterator[tuple[tuple[str, ...], str, Node]]":
    """The path, the bound name and the node of each leaf of a `use` tree."""
    pending = [(tree, start)] if tree is not None else []
    while pending:
        node, prefix = pending.pop()
        if node.type == "use_list":
            pending += [
                (item, prefix) for item in reversed(node.named_children) if item.type not in _ATTRIBUTES_AND_COMMENTS
            ]
        elif node.type == "scoped_use_list":
            pending.append((node.children[-1], prefix + _segments(node.child_by_field_name("path"))))
        elif node.type == "use_wildcard":
            yield prefix + _segments(node.named_child(0) if node.named_child_count else None), "*", node
        elif node.type != "ERROR":
            segments = _segments(node.child_by_field_name("path") if node.type == "use_as_clause" else node)
            if path := prefix if prefix and segments == ("self",) else prefix + segments:
                yield path, _compact_text(node.child_by_field_name("alias")) or path[-1], node


def _segments(node: "Node | None") -> tuple[str, ...]:
    """The names of a path. One that starts with `::` has an empty first name."""
    return tuple(_compact_text(node).split("::")) if node is not None and node.end_byte > node.start_byte else ()


def _compact_text(node: "Node | None") -> str:
    return "".join(text_of(node).split())


def _includes(root: "Node") -> Iterator[Import]:
    for call in _INCLUDE.finditer(root.text or b""):
        if token := token_at(root, (root.start_byte + call.start(1), root.start_byte + call.end(1))):
            form, name = (INCLUDE, "*") if call[1] == b"include" else (DATA, "")
            kind = ImportKind(form, True, _scope_of(token)).packed()
            yield Import("./" + call[2].decode("utf-8", "replace"), name, "", line_of(token), kind)


def _with_function_contexts(facts: Facts) -> Iterator[Reference]:
    """Gives a reference its function as context, where that has imports or items of its own."""
    scopes = {import_kind(entry).scope for entry in facts.imports}
    scopes |= {container_of(entry.qualname) for entry in facts.definitions}
    scopes &= {entry.qualname for entry in facts.definitions if entry.kind not in CONTAINERS}
    for reference in facts.references:
        scoped_owners = [owner for owner in reference.owners if owner in scopes and len(owner) > len(reference.context)]
        yield from (reference._replace(context=owner, owners=(owner,)) for owner in scoped_owners)
        if others := tuple(owner for owner in reference.owners if owner not in scoped_owners):
            yield reference._replace(owners=others)


def _impl_references(definitions: list[Definition]) -> Iterator[Reference]:
    """A reference from each impl block to its type."""
    impls = (entry for entry in definitions if entry.kind == "extension")
    return (Reference("", (HERE + entry.qualname,), entry.line, (entry.qualname,)) for entry in impls)


def _with_module_functions(definitions: list[Definition]) -> list[Definition]:
    """Gives the functions of inline modules the kind `function` in place of `method`."""
    modules = {entry.qualname for entry in definitions if entry.kind == "namespace"}
    return [
        entry._replace(kind="function") if entry.kind == "method" and container_of(entry.qualname) in modules else entry
        for entry in definitions
    ]


def _without_conflicting_types(definitions: list[Definition]) -> list[Definition]:
    """Clears the type where a field and a method share a name but not a type, since they are one symbol."""
    fields = {entry.qualname: entry.type for entry in definitions if entry.kind == "field"}
    conflicting = {entry.qualname for entry in definitions if fields.get(entry.qualname, entry.type) != entry.type}
    return [entry._replace(type=()) if entry.qualname in conflicting else entry for entry in definitions]


def syntax(suffix: str) -> Syntax:
    return RustSyntax()
