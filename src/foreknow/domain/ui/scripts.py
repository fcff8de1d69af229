"""Reads styles from JSX and TypeScript: classes, style objects, styled templates and Tailwind themes."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.base import paths
from foreknow.domain.ui import colour, css, values
from foreknow.domain.ui.records import RADIUS, SPACING, Declaration, ParseProblem, Sheet, StyleRule
from foreknow.domain.ui.tokens import tokens
from foreknow.graph.languages.javascript.syntax import syntax
from foreknow.graph.parse.syntax import text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_CLASS_HELPERS = frozenset({"clsx", "cn", "cx", "cva", "tv", "classnames", "classNames", "twMerge", "twJoin", "tw"})
_STYLED = re.compile(rb"styled[.(]|(?:css|createGlobalStyle|keyframes|injectGlobal)[`<]")
_STYLE_HINTS = re.compile(
    r"\bclass(?:Name)?=[\"'{]|\b(?:style|sx)=\{|\bstyled[.(]|\bcss[`(]|\btw`|\b(?:clsx|cn|cva|twMerge)\("
    r"|StyleSheet\.create|CSSProperties"
)
_THEME_FILE = re.compile(r"(?:^|[-_.])(?:theme|tokens|palette|colou?rs)(?:$|[-_.])")
_SECTIONS = {
    "colors": "color",
    "palette": "color",
    "spacing": "spacing",
    "borderRadius": "radius",
    "radii": "radius",
    "boxShadow": "shadow",
    "shadows": "shadow",
    "fontFamily": "font",
    "fonts": "font",
}
_CHOICES = ("ternary_expression", "binary_expression")
_WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression", "jsx_expression")
_FOR_CONTRAST = ("font-size", "font-weight", "opacity")


def is_tailwind_config(path: str) -> bool:
    return paths.basename(path).startswith("tailwind.config.")


def may_have_styles(path: str, text: str) -> bool:
    """Whether a plain script seems to have styles, and so is worth parsing."""
    return _is_theme(path) or _STYLE_HINTS.search(text) is not None


def read(sheet: Sheet, text: str, suffix: str, first_line: int = 1) -> None:
    """Adds the script's rules to the sheet."""
    root = _parse(text, suffix)
    reader = _ScriptReader(sheet, first_line)
    if root.type == "ERROR" or (root.has_error and all(child.has_error for child in root.named_children)):
        sheet.problems.append(
            ParseProblem(sheet.path, first_line, 0, "the script has a syntax error; styles may be missed")
        )
    if _is_theme(sheet.path):
        sheet.rules.append(StyleRule(":root", list(reader.theme(root, ()))))
    else:
        reader.visit(root, text.encode("utf-8", "replace"))


def attribute(sheet: Sheet, name: str, expression: str, first_line: int) -> StyleRule:
    """The rule for a bound `class` or `style` attribute of a Vue or Svelte template."""
    statement = _parse(f"({expression})", "ts").named_children[0]
    return _ScriptReader(sheet, first_line).attribute(name, (statement.named_children or [statement])[0])


def words(text: str, line: int) -> list[tuple[str, int]]:
    """The words of a text that starts at `line`, each with its own line."""
    return [(word, number) for number, row in enumerate(text.split("\n"), line) for word in row.split()]


def _is_theme(path: str) -> bool:
    is_script = paths.suffix(path) in ("js", "cjs", "mjs", "ts", "cts", "mts")
    return is_tailwind_config(path) or (is_script and _THEME_FILE.search(paths.stem(path).lower()) is not None)


def _parse(text: str, suffix: str) -> "Node":
    return syntax(suffix).parse(text.encode("utf-8", "replace"))[0].root_node


def _unwrapped(node: "Node") -> "Node":
    while node.type in _WRAPPERS and node.named_children:
        node = node.named_children[0]
    return node


def _string(node: "Node") -> str | None:
    """The text of a string or template literal, with `${}` for each substitution. None for any other node."""
    if node.type == "string":
        return text_of(node)[1:-1].replace("\\'", "'").replace('\\"', '"')
    if node.type != "template_string":
        return None
    return "".join(
        "${}" + "\n" * text_of(part).count("\n") if part.type == "template_substitution" else text_of(part)
        for part in node.named_children
    )


def _key(pair: "Node") -> str:
    return text_of(pair.child_by_field_name("key")).strip("\"'")


class _ScriptReader:
    def __init__(self, sheet: Sheet, first_line: int) -> None:
        self.sheet, self.first_line = sheet, first_line

    def line(self, node: "Node") -> int:
        return node.start_point[0] + self.first_line

    def visit(self, root: "Node", source: bytes) -> None:
        rules = self.sheet.rules
        starts: dict[int, int] = {}
        waiting: list[tuple[Node, int | None]] = [(root, None)]
        while waiting:
            node, parent = waiting.pop()
            children = node.named_children
            if node.type in ("jsx_element", "jsx_self_closing_element"):
                tag = children[0] if node.type == "jsx_element" else node
                inner = children[1:] if node.type == "jsx_element" else []
                rule, others = self._element(tag, inner)
                rules.append(rule._replace(parent=parent))
                waiting += [(other, None) for other in others]
                children, parent = inner, len(rules) - 1
            elif node.type == "call_expression" and len(children) > 1:
                callee, given = text_of(children[0])[:80], children[-1]
                if callee in _CLASS_HELPERS or callee.startswith("tw."):
                    rules += [StyleRule("", [], classes=tuple(group)) for group in self._classes(given)]
                    continue
            elif node.type == "template_string":
                # The grammar reads styled.div<Props>`` as a comparison, so the start of the parent decides.
                if _STYLED.match(source, starts.get(node.id, node.start_byte)):
                    css.read(self.sheet, f"styled {{{_string(node)}}}", self.line(node), "scss")
            elif node.type == "object" and (declared := self._style(node, True)):
                rules.append(
                    StyleRule(
                        "", declared, is_opaque=len({declaration.name for declaration in declared}) < len(declared)
                    )
                )
            starts.update((child.id, node.start_byte) for child in children if child.type == "template_string")
            waiting += [(child, parent) for child in reversed(children)]

    def attribute(self, name: str, value: "Node") -> StyleRule:
        value = _unwrapped(value)
        text = _string(value)
        if name == "class":
            classes = tuple(entry for group in self._classes(value) for entry in group)
            return StyleRule("", [], classes=classes, is_opaque=text is None or "${" in text)
        if text is not None:
            return StyleRule("", css.declarations(self.sheet, text, self.line(value)))
        objects = (
            [value] if value.type == "object" else [child for child in value.named_children if child.type == "object"]
        )
        # A number in `sx` is a step of the theme's scale.
        declared = [declaration for style_object in objects for declaration in self._style(style_object, name != "sx")]
        is_plain = value.type == "object" and all(part.type == "pair" for part in value.named_children)
        return StyleRule(
            "", declared, is_opaque=not is_plain or len({declaration.name for declaration in declared}) < len(declared)
        )

    def theme(self, node: "Node", keys: tuple[str, ...]) -> Iterator[Declaration]:
        """Yields a theme's entries as the custom properties that Tailwind 4 would define."""
        if node.type in ("pair", "variable_declarator"):
            keys = (*keys, _key(node) or text_of(node.child_by_field_name("name")))
            value = _unwrapped(node.child_by_field_name("value") or node)
            start = next((position for position, key in enumerate(keys) if key in _SECTIONS), None)
            section = "color" if start is None else _SECTIONS[keys[start]]
            if section == "font" and value.type == "array" and value.named_children:
                value = value.named_children[0]
            text = _string(value)
            if text is not None and (start is not None or (text[:1] in "#rho" and colour.parse(text))):
                rest = keys if start is None else keys[start + 1 :]
                name = re.sub(r"[^\w.-]", "", "-".join([section, *rest])).removesuffix("-DEFAULT").replace(".", "_")
                is_named = start is not None and is_tailwind_config(self.sheet.path)
                token = f"theme({'.'.join(keys[start:])})" if is_named else ""
                parts = tokens(text.replace("<alpha-value>", "1"))
                yield Declaration(f"--{name}", parts, self.line(value), token=token)
                return
        for child in node.named_children:
            yield from self.theme(child, keys)

    def _element(self, tag: "Node", inner: list["Node"]) -> tuple[StyleRule, list["Node"]]:
        """A JSX element's rule, and its other attributes, which may contain more elements."""
        name = text_of(tag.child_by_field_name("name"))
        parts, others = [], []
        is_opaque = bool(name) and not (name.islower() and name.isalnum())
        for attribute in tag.named_children:
            key = text_of(attribute.named_children[0]) if attribute.type == "jsx_attribute" else ""
            if key in ("class", "className", "tw", "style", "sx") and len(attribute.named_children) > 1:
                parts.append(self.attribute(key if key in ("style", "sx") else "class", attribute.named_children[1]))
            else:
                others.append(attribute)
        has_text = name == "input" or any(
            (child.type == "jsx_text" and text_of(child).strip())
            or (child.type == "jsx_expression" and not re.search(r"<[A-Za-z>]|^\{\s*/\*", text_of(child)))
            for child in inner
        )
        return StyleRule(
            "",
            [declaration for part in parts for declaration in part.declarations],
            condition="disabled" if any(text_of(other) == "disabled" for other in others) else "",
            classes=tuple(entry for part in parts for entry in part.classes),
            has_text=has_text,
            is_opaque=is_opaque or any(part.is_opaque for part in parts),
        ), others

    def _classes(self, node: "Node") -> Iterator[list[tuple[str, int]]]:
        """Yields the class names of each string as a group, since those of one string apply together."""
        if (text := _string(node)) is not None:
            yield words(text, self.line(node))
        elif node.type == "property_identifier" and node.parent and node.parent.type == "pair":
            yield [(text_of(node), self.line(node))]
        for child in node.named_children:
            yield from self._classes(child)

    def _style(self, node: "Node", has_pixels: bool) -> list[Declaration]:
        """The declarations of a style object. With `has_pixels`, a bare number is a length in pixels."""
        declared = []
        for pair in (child for child in node.named_children if child.type == "pair"):
            key = _key(pair)
            name = key if key.startswith("--") else re.sub("[A-Z]", lambda letter: f"-{letter[0].lower()}", key)
            kind = values.kind_of(name)
            if not (kind or name in _FOR_CONTRAST or name.startswith("--")):
                continue
            for value in self._alternatives(pair.child_by_field_name("value") or pair):
                text = _string(value)
                if text is None and re.fullmatch(r"-?[\d.]+", text_of(value)):
                    is_length = kind in (SPACING, RADIUS) or name == "font-size"
                    text = text_of(value) + ("px" if is_length and has_pixels else "")
                text = css.UNKNOWN if text is None else text.replace("${}", css.UNKNOWN)
                declared.append(Declaration(name, tokens(text), self.line(value)))
        return declared

    def _alternatives(self, node: "Node") -> list["Node"]:
        """The values that a conditional expression may have."""
        node = _unwrapped(node)
        if node.type not in _CHOICES or text_of(node.child_by_field_name("operator")) not in ("", "||", "??", "&&"):
            return [node]
        return [option for child in node.named_children[-2:] for option in self._alternatives(child)]
