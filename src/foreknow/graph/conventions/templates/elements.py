"""A tag reaches what is registered under its name for every page: a custom element, or a global Vue component."""

import re
from collections.abc import Iterable

from foreknow.graph.conventions.shared.code import targets_of
from foreknow.graph.conventions.shared.nearest import nearest_registration
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source, blanked
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_NAME = r"""\(\s*["']([\w-]{1,60})["']"""
_REGISTRATIONS = (
    rf"customElements\.define{_NAME}, *(\w+)",
    rf"\.component{_NAME}, *(\w+)\)",
    rf"@customElement{_NAME}",
)
_TAG = r"<([a-z]\w*+(?:-\w++)+|[A-Z]\w*+)(?=[\s/>])"


def scan(source: Source) -> None:
    is_script = source.language == "javascript"
    for match in (match for pattern in _REGISTRATIONS if is_script for match in source.matches(pattern)):
        source.register(_key_of(match[1]), source.owner(match.start()), *match.groups()[1:])
    if not is_script or "<template" in source.text or "html`" in source.text:
        own = {entry.alias for entry in source.facts.imports}
        for tag in re.finditer(_TAG, blanked(r"(?s)<!--.*?(?:-->|\Z)", source.text)):
            if tag[1] not in own and (is_script or "-" in tag[1]):
                source.refer("templates.elements", tag.start(), _key_of(tag[1]))


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    targets = [
        target
        for file, (_, owner, chain) in nearest_registration(ws, path, reference.parts[0])
        for target in (targets_of(ws, file, chain) if chain else ()) or [(file, owner)]
    ]
    return edges_to("template", targets, reference)


def _key_of(name: str) -> str:
    """The same for `BaseButton` and `base-button`."""
    return f"element {name.replace('-', '').lower()}"
