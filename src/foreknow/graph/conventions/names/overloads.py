"""Tells Swift's overloads apart by their argument labels.

Overloads stay one definition, `brew`. Each also gets a name that only edges have, `brew(beans:)`. That name owns the
references in its body, and only the calls that fit its labels use it.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from foreknow.graph.parse.facts import CALL, Definition, simple_name
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, LinkedFile
from foreknow.graph.resolve.workspace import Workspace

_OVERLOADS, _CALLS = "overloads of ", "labels of calls"  # as `Registration.key`s
_Parameters = tuple[tuple[str, bool], ...]  # each label, and whether a call may leave it out
_TRAILING_CLOSURE = "{"


def scan(source: Source) -> None:
    by_name: dict[str, list[Definition]] = {}
    for definition in source.facts.definitions:
        if definition.kind in ("function", "method") and simple_name(definition.qualname).isidentifier():
            by_name.setdefault(definition.qualname, []).append(definition)
    lines, starts = source.text.split("\n"), [0, *(match.end() for match in re.finditer("\n", source.text))]
    bodies: dict[str, list[tuple[str, set[str]]]] = {}  # for a name, each overload's own name and its words
    for qualname, definitions in by_name.items():
        overloads = [(entry, _parameters(source, entry, starts[entry.line - 1])) for entry in definitions[:50]]
        if len({labels for _, labels in overloads}) < 2 or len(definitions) > 50:
            continue
        for entry, parameters in overloads:
            source.register(_OVERLOADS + simple_name(qualname), qualname, *parameters)
            words = set(re.findall(r"\w+", " ".join(lines[entry.line - 1 : entry.end])))
            bodies.setdefault(qualname, []).append((_name_of(qualname, parameters), words))
    for index, reference in enumerate(source.facts.references if bodies else ()):
        last = next(name for name in reversed(reference.chain) if name != CALL)
        owners = [name for owner in reference.owners for name in _holders(bodies.get(owner, []), last) or [owner]]
        source.facts.references[index] = reference._replace(owners=tuple(dict.fromkeys(owners)))
    calls = {(call[1], _labels(source, call.end() - 1)) for call in source.matches(r"(?<!func )\b([a-z_]\w*)\(")}
    source.register(_CALLS, "", *sorted(calls))


def implied(ws: Workspace, file: LinkedFile) -> Iterator[Edge]:
    resolver = ws.resolver(file.path)
    calls: dict[str, list[tuple[str, ...]]] = {}
    for entry in ws.registrations(file.path, _CALLS):
        for name, labels in entry.value:
            calls.setdefault(name, []).append(labels)
    for context, chain, line, owners in file.references:
        if resolver is None or not any(ws.registered(_OVERLOADS + name) for name in chain if name != CALL):
            continue
        for name, _, targets in resolver.resolve_chain(file.path, context, chain):
            overloads = [
                (path, entry) for path, entry in ws.registered(_OVERLOADS + name) if (path, entry.owner) in targets
            ]
            written = calls.get(name, []) if (name, CALL) in pairwise(chain) else []
            fitting = [each for each in overloads if any(_fits(labels, each[1].value) for labels in written)]
            for path, entry in fitting or overloads:
                yield Edge("call", (path, _name_of(entry.owner, entry.value)), line, owners)


def _name_of(qualname: str, parameters: _Parameters) -> str:
    return f"{qualname}({''.join(f'{label}:' for label, _ in parameters)})"


def _holders(bodies: list[tuple[str, set[str]]], word: str) -> list[str]:
    """The overloads whose text has a word; all of them if none has."""
    return [name for name, words in bodies if word in words] or [name for name, _ in bodies]


def _parameters(source: Source, definition: Definition, start: int) -> _Parameters:
    header = re.compile(rf"func +`?{re.escape(simple_name(definition.qualname))}[^(]*\(").search(source.text, start)
    items = [source.text[a:b] for a, b in source.brackets.items(header.end() - 1)] if header else []
    named = (re.match(r"(?:@\w+ +)*`?(\w+)`?[\w\s`]*:(.*)", item, re.DOTALL) for item in items)
    return tuple((match[1], "=" in match[2] or "..." in match[2]) for match in named if match)


def _labels(source: Source, opening: int) -> tuple[str, ...]:
    label = re.compile(r"(\w+) *:")
    labels = [
        match[1] if (match := label.match(source.text, *span)) else "_" for span in source.brackets.items(opening)
    ]
    end = source.brackets.end(opening)
    return (*labels, *[_TRAILING_CLOSURE] * source.text.startswith((" {", "{"), end))


def _fits(labels: tuple[str, ...], parameters: _Parameters) -> bool:
    """Whether a call's labels are those of the parameters, in order, without some that may be left out."""
    left = [label for label in labels if label != _TRAILING_CLOSURE]
    for label, is_optional in parameters:
        if left[:1] == [label]:
            del left[0]
        elif not is_optional and (left or _TRAILING_CLOSURE not in labels):
            return False
    return all(label == "_" for label in left) and (not left or any(is_optional for _, is_optional in parameters))
