"""Angular's templates: their expressions name the members of the component, and their tags and pipes other classes."""

import re
from collections.abc import Iterable

from foreknow.base import paths
from foreknow.graph.conventions.shared.nearest import nearest_registration
from foreknow.graph.conventions.templates.delimiters import EXPRESSION
from foreknow.graph.conventions.templates.expressions import COMPONENT_OF
from foreknow.graph.parse.facts import CALL, HERE, UNKNOWN, StringReference
from foreknow.graph.parse.source import Source, blanked
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Target, Workspace

_SELECTOR, _PIPE, _CHAIN = "angular selector ", "angular pipe ", "chain"
_BINDING = r"""[\])\w]=(?:(?<=[\])]=)|(?<=\*ngIf=)|(?<=\*ngFor=))(?:"([^"]*)"|'([^']*)')"""
_BLOCK = r"@(?:if|else if|for|switch|case|defer) *\(([^@\n]*)\) *\{|@let ([^@\n]*);"
_NAME = (
    r""""[^"\n]*"|'[^'\n]*'|(?<!\|)\|\s*(\w+)"""
    r"""|(?<![\w$.])([A-Za-z_$][\w$]*+(?:(?:\(\))?[?!]?\.[A-Za-z_$][\w$]*+)*+\(?)"""
)


def scan(source: Source) -> None:
    if source.language == "template":
        if "{%" not in source.text:
            _read_template(source, blanked(r"(?s)<!--.*?(?:-->|\Z)", source.text), 0, len(source.text))
        return
    for decorator in source.matches(r"@(Component|Directive|Pipe)\(\s*\{"):
        start, end = decorator.end(), source.brackets.end(decorator.end() - 1)
        owner = source.owner(start)
        for option in source.matches(r"""\b(selector|name|templateUrl): *["'`]([^"'`\n]+)""", start, end):
            if option[1] == "templateUrl":
                source.register(COMPONENT_OF + paths.basename(option[2]), owner, option[2])
            elif option[1] == "selector":
                for name in re.findall(r"([\w-]+)\]?\s*(?:,|$)", option[2]):
                    source.register(_SELECTOR + name, owner)
            elif decorator[1] == "Pipe":
                source.register(_PIPE + option[2], owner)
        for inline in source.matches(r"""\btemplate:\s*(?:`([^`]*)`|'([^'\n]*)')""", start, end):
            _read_template(source, source.text, *inline.span(inline.lastindex or 0))


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    what, chain = reference.parts[0], reference.parts[1:]
    components = _components_of(ws, path) if path.endswith(".html") else [(path, owner) for owner in reference.owners]
    for file, owner in components:
        resolver = ws.resolver(file)
        if resolver is None or not owner:
            continue
        if what != _CHAIN:
            used = tuple((other, entry.owner) for other, entry in nearest_registration(ws, path, what + chain[0]))
            yield from edges_to(
                "template", used + (resolver.members(used, "transform") if what == _PIPE else ()), reference
            )
            continue
        is_member = resolver.members(((file, owner),), chain[0])
        for name, _, targets in resolver.resolve_chain(
            file, "", (HERE + owner, *chain) if is_member else (UNKNOWN, *chain[1:])
        ):
            yield from edges_to("template", targets or [("", name)], reference)


def _components_of(ws: Workspace, template: str) -> list[Target]:
    entries = ws.registered(COMPONENT_OF + paths.basename(template))
    return [(file, entry.owner) for file, entry in entries if paths.join(paths.folder(file), *entry.value) == template]


def _read_template(source: Source, text: str, start: int, end: int) -> None:
    for pattern in (EXPRESSION, _BINDING, _BLOCK):
        for code in re.compile(pattern).finditer(text, start, end):
            for name in re.compile(_NAME).finditer(text, *code.span(1 if code[1] is not None else 2)):
                if name[1]:
                    source.refer("templates.angular", name.start(), _PIPE, name[1])
                elif name[2]:
                    chain = [CALL if part == "(" else part for part in re.findall(r"[\w$]+|\(", name[2])]
                    source.refer(
                        "templates.angular", name.start(), _CHAIN, *chain[chain[0] == "this" and len(chain) > 1 :]
                    )
    # A component's tag has a hyphen, and a directive's attribute a capital.
    for name in re.compile(r"<([a-z]\w*+-[\w-]+)|\s[*\[]?([a-z]++[A-Z]\w*+)(?=[\]=\s>])").finditer(text, start, end):
        source.refer("templates.angular", name.end(), _SELECTOR, name[1] or name[2])
