"""Edits JSON with comments in place, keeping comments, key order, spacing and the spelling of numbers."""

import json
import re
from collections.abc import Sequence
from typing import Any

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.hosts.editing.reversible_edits import LeftAlone, newline_of

Path = Sequence[str | int]

_GAP = re.compile(r"(?:[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)
_REST_OF_LINE = re.compile(r"(?:[ \t]*(?://[^\r\n]*|/\*.*?\*/))*(?:[ \t]*(?=\r?\n))?", re.DOTALL)
_INDENT = re.compile(r"[ \t]*")
_MAX_DEPTH = 100


class Node(NamedTuple):
    """A JSON value, with its offsets in the text."""

    value: Any
    start: int  # of its key, if it has one
    opening: int  # of the value itself
    end: int
    comma: int  # where the comma after it is; 0 for none
    key: str | int
    children: list["Node"]

    def at(self, path: Path) -> "Node | None":
        """The node at a path below this one, or None."""
        if not path:
            return self
        # Of two equal keys, JSON readers take the last.
        child = next((child for child in reversed(self.children) if child.key == path[0]), None)
        return child.at(path[1:]) if child else None


def parse(text: str) -> Node:
    """The tree of a JSON object, which may have comments and trailing commas. Raises `LeftAlone` for anything else."""
    try:
        root = _parse_node(text, _skip_gap(text, 0), "", 0)
        if (end := _skip_gap(text, root.end)) < len(text):
            raise json.JSONDecodeError("Extra text", text, end)
    except ValueError as error:
        raise LeftAlone(f"it is not valid JSON: {error}") from None
    if not isinstance(root.value, dict):
        raise LeftAlone("it does not hold a JSON object")
    return root


def is_blank(text: str) -> bool:
    """Whether the text holds only spaces and comments."""
    return _skip_gap(text, 0) == len(text)


def value_at(text: str, path: Path) -> Any:
    """The value at a path, or None. Raises `LeftAlone` for invalid JSON."""
    node = None if is_blank(text) else parse(text).at(path)
    return node.value if node else None


def put(text: str, path: Sequence[str], value: Any) -> str:
    """The text with a new key, and any missing objects above it. Raises `LeftAlone` if the key exists."""
    if is_blank(text):
        text += ("" if text[-1:] in ("", "\n") else newline_of(text)) + "{}" + newline_of(text)
    root = parse(text)
    *above, key = path
    if (parent := root.at(above)) is None:
        return put(text, above, {key: value})
    if not isinstance(parent.value, dict):
        raise LeftAlone(f"its {'.'.join(above)} is not an object")
    if key in parent.value:
        raise LeftAlone(f"its {'.'.join(path)} is {json.dumps(parent.value[key])}")
    return _insert(text, root, parent, f"{json.dumps(key)}: ", value)


def append(text: str, path: Sequence[str], value: Any) -> str:
    """The text with a value added to the list at a path. An absent list is created."""
    if is_blank(text) or (node := (root := parse(text)).at(path)) is None:
        return put(text, path, [value])
    if not isinstance(node.value, list):
        raise LeftAlone(f"its {'.'.join(path)} is not a list")
    return _insert(text, root, node, "", value)


def replace(text: str, path: Path, value: str) -> str:
    """The text with another string in place of the value at a path, which must exist."""
    node = parse(text).at(path)
    assert node
    return text[: node.opening] + json.dumps(value) + text[node.end :]


def delete(text: str, path: Path) -> str:
    """The text without a value, and without the containers that this empties. "" if nothing else is left."""
    root = parse(text)
    node, parent = root.at(path), root.at(path[:-1])
    assert node and parent
    end = node.comma + 1 if node.comma else node.end
    if len(parent.children) == 1 and not (text[parent.opening + 1 : node.start] + text[end : parent.end - 1]).strip():
        if len(path) > 1:
            return delete(text, path[:-1])
        before, after = text[: root.start], text[root.end :].lstrip("\r\n")
        return before + after if (before + after).strip() else ""
    start = len(text[: node.start].rstrip(" \t"))
    if text[:start].endswith("\n") and text[end:].lstrip(" \t")[:1] in ("\r", "\n"):
        start = len(text[:start].removesuffix("\n").removesuffix("\r"))
    elif node is parent.children[0]:
        start, end = node.start, len(text) - len(text[end:].lstrip(" \t"))
    text = text[:start] + text[end:]
    if node.comma or len(parent.children) == 1:
        return text
    comma = parent.children[-2].comma
    return text[:comma] + text[comma + 1 :]


def _insert(text: str, root: Node, parent: Node, key: str, value: Any) -> str:
    """The text with a new last child of `parent`, laid out like its siblings."""
    newline = newline_of(text)
    last = parent.children[-1] if parent.children else None
    # The new last value takes a trailing comma where the old one had it.
    trailing = "," if last and last.comma else ""
    offset = (last.comma + 1 if last.comma else last.end) if last else 0
    line_end = _match_end(_REST_OF_LINE, text, offset)
    if last and not (_starts_line(text, last.start) and text[line_end] in "\r\n"):
        return f"{text[:offset]}{'' if trailing else ','} {key}{json.dumps(value)}{trailing}{text[offset:]}"
    unit = _indent(text, root.children[0].start) if root.children else ""
    unit, outer = unit or "  ", _indent(text, parent.start)
    indent = _indent(text, last.start) if last else outer + unit
    lines = newline + indent + key + _format(value, unit).replace("\n", newline + indent) + trailing
    if last is None:
        inside = text[parent.opening + 1 : parent.end - 1]
        kept = inside.rstrip()
        closing = inside[len(kept) :] if "\n" in inside[len(kept) :] else newline + outer
        return text[: parent.opening + 1] + kept + lines + closing + text[parent.end - 1 :]
    return text[: last.end] + ("" if trailing else ",") + text[last.end : line_end] + lines + text[line_end:]


def _format(value: Any, unit: str) -> str:
    """The value as indented JSON. A list of one word stays on one line, as formatters write it."""
    text = json.dumps(value, indent=unit)
    return re.sub(r'\[\n\s*("[\w-]*")\n\s*\]', r"[\1]", text)


def _starts_line(text: str, offset: int) -> bool:
    return not text[text.rfind("\n", 0, offset) + 1 : offset].strip()


def _indent(text: str, offset: int) -> str:
    start = text.rfind("\n", 0, offset) + 1
    return text[start : _match_end(_INDENT, text, start)]


def _match_end(pattern: re.Pattern[str], text: str, offset: int) -> int:
    match = pattern.match(text, offset)
    return match.end() if match else offset


def _skip_gap(text: str, offset: int) -> int:
    return _match_end(_GAP, text, offset)


def _parse_node(text: str, start: int, key: str | int, depth: int) -> Node:
    closing = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closing is None:
        value, end = json.JSONDecoder().raw_decode(text, start)
        return Node(value, start, start, end, 0, key, [])
    if depth > _MAX_DEPTH:
        raise json.JSONDecodeError("Nested too deeply", text, start)
    children: list[Node] = []
    position = _skip_gap(text, start + 1)
    while not text.startswith(closing, position):
        if children and not children[-1].comma:
            raise json.JSONDecodeError(f"Expecting ',' or '{closing}'", text, position)
        name, opening = _parse_key(text, position) if closing == "}" else (len(children), position)
        child = _parse_node(text, opening, name, depth + 1)._replace(start=position)
        if text.startswith(",", position := _skip_gap(text, child.end)):
            child, position = child._replace(comma=position), _skip_gap(text, position + 1)
        children.append(child)
    members = {child.key: child.value for child in children}
    return Node(members if closing == "}" else list(members.values()), start, start, position + 1, 0, key, children)


def _parse_key(text: str, start: int) -> tuple[str, int]:
    """The key that starts here, and where its value starts."""
    if not text.startswith('"', start):
        raise json.JSONDecodeError("Expecting a key in double quotes", text, start)
    name, end = json.JSONDecoder().raw_decode(text, start)
    if not text.startswith(":", end := _skip_gap(text, end)):
        raise json.JSONDecodeError("Expecting ':'", text, end)
    return name, _skip_gap(text, end + 1)
