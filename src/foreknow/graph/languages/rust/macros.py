"""Reads Rust's macro calls, whose arguments the grammar leaves as bare tokens."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from foreknow.graph.parse.query import Captures

if TYPE_CHECKING:
    from tree_sitter import Node

Span = tuple[int, int]

_MAX_NESTING = 3
_WRAPPER = re.compile(r"^[ \t]*[\w:]+![ \t]*\{", re.MULTILINE)
_ITEMS = ("_item", "use_declaration", "extern_crate_declaration", "macro_definition", "macro_invocation", "_comment")
_KINDS = {"fn": "function", "const": "constant", "static": "constant", "type": "type"}
_KINDS |= {kind: kind for kind in ("struct", "enum", "trait")}
_PREAMBLE = ("(", "[", "{", "#", "token_tree", "line_comment", "block_comment")
_FIRST_NAME = re.compile(rb"\$(\w+):\s*ident\b")
_CALL = re.compile(rb"\b(\w+)!\s*(?:\w+\s*)?[(\[{]")
_TOKEN = re.compile(
    rb"(?:\.|::)(?P<keyword>await|default|union)\b"
    rb"|\b(?P<labelled>[a-z_]\w*)\s*:(?!:)"
    rb"|[(,]\s*(?P<argument>\w+)\s*=(?![=>])"
    rb"|(?:\b(?:let|for)\s+(?:mut\s+)?|[(,=]\s*(?:move\s+)?\|&?)(?P<variable>[a-z_]\w*)\b(?![:(])"
    rb"|[(,]\s*(?:ref\s+|mut\s+)?(?P<bound>[a-z_]\w*)(?=\)+\s*=[>\s]|\|\s)"
)


def unwrap_item_macros(text: str, parse: "Callable[[bytes], Node]") -> str:
    """Moves items out of macros that only wrap them, like `cfg_if!`, so that they are parsed as ordinary items."""
    for _ in range(_MAX_NESTING):
        if not _WRAPPER.search(text):
            break
        source = text.encode("utf-8", "replace")
        edited = bytearray(source)
        for arguments in _item_macros(parse(source)):
            if kept := _wrapped_items(arguments, source, parse):
                start, end = arguments.byte_range
                edited[start:end] = re.sub(rb"[^\n]", b" ", source[start:end])
                for first, last in kept:
                    edited[first:last] = source[first:last]
                edited[start:start] = b"{}"
        if edited == source:
            break
        text = edited.decode("utf-8", "replace")
    return text


def _item_macros(root: "Node") -> "list[Node]":
    """The argument nodes of the macro calls in item position, last first."""
    arguments, items = [], root.named_children[:]
    for item in items:
        if item.type == "macro_invocation":
            arguments.append(item.children[-1])
        elif item.type in ("mod_item", "impl_item", "trait_item") and (body := item.child_by_field_name("body")):
            items += body.named_children
    return sorted(arguments, key=lambda node: -node.start_byte)


def _wrapped_items(arguments: "Node", source: bytes, parse: "Callable[[bytes], Node]") -> list[Span]:
    """The spans that hold nothing but items: all of the arguments, or each branch of an `if #[cfg(...)]`."""
    tokens = [token for token in arguments.children if not token.type.endswith("comment")]
    blocks = tokens if [token.type for token in tokens[1:3]] == ["if", "#"] else [arguments]
    spans = []
    for start, end in (block.byte_range for block in blocks):
        if source[start : start + 1] == b"{" and source[start + 1 : end - 1].strip():
            inner = parse(source[start + 1 : end - 1] + b"\n")
            if not inner.has_error and all(map(_is_item, inner.named_children)):
                spans.append((start + 1, end - 1))
    return spans


def _is_item(node: "Node") -> bool:
    return (node.children[0] if node.type == "expression_statement" else node).type.endswith(_ITEMS)


def macro_matches(root: "Node", source: bytes) -> Iterator[Captures]:
    """The matches in macro calls and definitions.

    Macros have their own namespace, so a macro's name is captured as @injected: `write!` never means a function
    `write`.
    """
    read_until = 0
    for call in _CALL.finditer(source):
        name = token_at(root, call.span(1))
        if name is None or name.parent is None:
            continue
        if call[1] != b"macro_rules" and not source.endswith(b"::", 0, call.start()):
            yield {"injected": [name], "skip": [name]}
        invocation = name.parent.parent if name.parent.type == "scoped_identifier" else name.parent
        if (
            invocation is not None
            and call.start() >= read_until
            and invocation.type in ("macro_invocation", "macro_definition")
        ):
            read_until = invocation.end_byte
            yield from _generated_items(invocation, source) or [{"scope": [invocation]}]
            for token in _TOKEN.finditer(source, call.end() - 1, read_until):
                if (role := token.lastgroup) and (node := token_at(root, token.span(role))):
                    yield from _token_captures(role, node)


def _generated_items(call: "Node", source: bytes) -> list[Captures]:
    """The items that a macro call in item position seems to define, like the `get` of `route_fn!(get, GET)`."""
    container = call.parent.parent if call.parent and call.parent.type == "expression_statement" else call.parent
    if (
        call.type != "macro_invocation"
        or container is None
        or container.type not in ("source_file", "declaration_list")
    ):
        return []
    tokens = [token for token in call.children[-1].children if token.type not in _PREAMBLE]
    items = [(_KINDS[word.type], name) for word, name in pairwise(tokens) if word.type in _KINDS]
    if items := [(kind, name) for kind, name in items if name.type == "identifier"]:
        return [{f"definition.{kind}": [call if len(items) == 1 else name], "name": [name]} for kind, name in items]
    if len(tokens) < 2 or tokens[0].type != "identifier":
        return []
    kind = _generated_kind(call.children[0].text or b"", source)
    if kind is None and tokens[1].type == "," and (tokens[0].text or b"").islower():
        kind = "function"  # by a macro of another file: most often a test
    return [{f"definition.{kind}": [call], "name": tokens[:1]}] if kind else []


def _generated_kind(macro: bytes, source: bytes) -> str | None:
    """The kind of item that a macro makes of its first argument: empty for none, None if it is defined elsewhere."""
    start = source.find(b"macro_rules! " + macro + b" ")
    if start < 0:
        return None
    end = source.find(b"\n}", start)
    first = _FIRST_NAME.search(source, start, end)
    item = first and re.search(rb"\b(%s) \$%s\b" % ("|".join(_KINDS).encode(), first[1]), source[start:end])
    return _KINDS[item[1].decode()] if item else ""


def token_at(root: "Node", span: Span) -> "Node | None":
    """The token with exactly this span; None for a word in a comment or a string."""
    node = root.descendant_for_byte_range(*span)
    return node if node is not None and node.byte_range == span and node.type != "string_content" else None


def _token_captures(role: str, name: "Node") -> Iterator[Captures]:
    if role == "keyword":
        yield {"identifier": [name]}
    elif role == "argument":
        yield {"skip": [name]}
    elif role in ("variable", "bound"):
        yield {"local": [name]}
    elif (struct := _struct_around(name)) is not None:
        yield {"member": [name], "object": [struct]}
    else:
        type_node = name.next_named_sibling
        if type_node is not None and type_node.type == "mutable_specifier":
            type_node = type_node.next_named_sibling
        is_type = type_node is not None and (type_node.text or b"")[:1].isupper()
        yield {"local": [name], "type": [type_node]} if type_node is not None and is_type else {"local": [name]}


def _struct_around(name: "Node") -> "Node | None":
    """The `Point` of `Point { x: 1 }`."""
    body = name.parent
    before = body.prev_sibling if body is not None and (opener := body.child(0)) and opener.type == "{" else None
    return before if before is not None and (before.text or b"")[:1].isupper() else None
