"""Leftovers of a definition where no resolver looks: in templates, settings, strings and docs, or on untyped values."""

import re
from collections.abc import Iterator, Sequence

from foreknow.base import paths
from foreknow.domain.diff import blocks, declarations, terms
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.diff.line_edits import LineEdit
from foreknow.domain.findings import zones
from foreknow.domain.findings.codebase import Codebase, Suspicion
from foreknow.domain.findings.finding import HINT, WARN, Place
from foreknow.domain.findings.rules.leftover import mentions
from foreknow.domain.findings.rules.leftover.mentions import Term
from foreknow.graph.files.file_types import language_of
from foreknow.graph.parse.facts import simple_name

_KIND = "name"
_SCHEMAS = (".sql", ".proto", ".prisma", ".graphql", ".gql", ".thrift")
_IN_A_TAG = r"(?:\{[{%]|<%|[$#*]\{)[^}]*(?:\.|->)"

Levels = Iterator[tuple[str, Place]]


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    return mentions.suspicions(code, _vanished_definitions)


def _vanished_definitions(diff: FileDiff) -> Iterator[Term]:
    zone = zones.zone_of(diff.path)
    if zone in (zones.DOC, zones.LOCALE) or (zone == zones.TEST and not diff.language):
        return
    for name, edit in diff.vanished_names.items():
        is_an_entry = diff.language and edit.old.rstrip(",;") == name
        if len(name) < 2 or not (is_an_entry or declarations.declares(edit.old, name, diff.path)):
            continue
        yield Term(_KIND, name, diff, edit, _uses)
        if diff.language and not terms.is_distinctive(name) and f"{name}(" in edit.old:
            yield Term(_KIND, name, diff, edit, _uses_with_its_owner, context=_owner(edit, diff))
        if getter := re.fullmatch(r"(?:get|is)([A-Z])(\w+?)(?:Attribute)?", name):
            yield Term(_KIND, _as_property(getter[1].lower() + getter[2], name), diff, edit, _uses_in_tags, origin=name)
        if name.islower() and "_" in name and diff.language == "python" and "BaseSettings" in (diff.old_text or ""):
            yield Term(_KIND, name.upper(), diff, edit, _uses_as_a_variable, origin=name)


def _as_property(name: str, getter: str) -> str:
    """The name by which a template reads a getter. Laravel's accessors are read in snake case."""
    return re.sub(r"[A-Z]", lambda letter: f"_{letter[0].lower()}", name) if getter.endswith("Attribute") else name


def _owner(edit: LineEdit, diff: FileDiff) -> str:
    """The type of which the old line declares a method, or else the module."""
    lines = (diff.old_text or "").split("\n")
    header = lines[number - 1] if (number := blocks.header_of(lines, edit.old_line)) else edit.old
    owner = re.search(r"^func \((?:\w+ )?\*?(\w+)|\b(?:class|struct|impl|object) (\w+)", header)
    return owner[1] or owner[2] if owner else paths.stem(diff.old_path)


def _uses(code: Codebase, term: Term, places: Sequence[Place]) -> Levels:
    name, diff, home = term.text, term.diff, zones.zone_of(term.diff.path)
    declaring = {place.file for place in places if declarations.declares(place.text, name, place.file)}
    supplying = (home,) if home == zones.STYLE else (*zones.PRODUCT, home)
    if any(zones.zone_of(path) in supplying for path in declaring):
        return
    if diff.language == "java" and re.match(r"[gs]et[A-Z]", name) and any(path.endswith(".kt") for path in code.diffs):
        return  # Kotlin makes these from a property
    if not terms.is_distinctive(name):
        if diff.language and all(zones.zone_of(place.file) != zones.CODE for place in places):
            yield from _uses_in_tags(code, term, places)
    elif not diff.language or _was_offered(code, term):
        for place in places:
            is_its_own = place.file in declaring and zones.zone_of(place.file) != zones.DOC
            if not is_its_own and (level := _level(term, place)):
                yield level, place


def _level(term: Term, place: Place) -> str | None:
    name, diff = term.text, term.diff
    home, zone = zones.zone_of(diff.path), zones.zone_of(place.file)
    if home == zones.STYLE:  # a class without a style does no harm, but an undefined variable does
        is_variable = name.startswith("--") or f"${name}" in place.text or f"@include {name}" in place.text
        return WARN if is_variable and zone != zones.DOC else HINT
    if not diff.language:
        is_a_schema = home == zones.TEMPLATE or diff.path.endswith(_SCHEMAS)
        return WARN if (is_a_schema and zone != zones.DOC) or term.successor else HINT
    if home == zones.TEST and zone not in (zones.TEST, zones.CONFIG):
        return None
    if language_of(place.file) == diff.language and zone != zones.TEMPLATE:
        code_only = place.text if place.file.endswith((".vue", ".svelte")) else terms.without_strings(place.text)
        # A member may have had the name of the library's that it wraps, or that a deleted shim stood in for.
        is_member = (
            diff.status != "D" and place.file != diff.path and re.search(rf"(?:\.|->|::){re.escape(name)}\b", code_only)
        )
        return WARN if is_member or (home == zones.CODE and name in terms.strings(place.text)) else HINT
    return WARN if zone in (zones.TEMPLATE, zones.DOC, zones.CONFIG) else HINT


def _uses_in_tags(code: Codebase, term: Term, places: Sequence[Place]) -> Levels:
    """Yields where a template reads the term from an object, unless another class may be that object's."""
    others = (place for place in places if language_of(place.file) and place.file != term.diff.path)
    if term.origin and any(declarations.declares(place.text, term.text, place.file) for place in others):
        return
    in_templates = [place for place in places if zones.zone_of(place.file) == zones.TEMPLATE]
    reading = [place for place in in_templates if re.search(rf"{_IN_A_TAG}{re.escape(term.text)}\b", place.text)]
    if reading and _was_offered(code, term):
        yield from ((WARN, place) for place in reading)


def _uses_with_its_owner(code: Codebase, term: Term, places: Sequence[Place]) -> Levels:
    """A common word may be any library's, so it counts only after its owner, or on a value of the owner's type."""
    name, owner = re.escape(term.text), re.escape(term.context)
    in_code = [place for place in places if language_of(place.file) == term.diff.language]
    if any(declarations.declares(place.text, term.text, place.file) for place in in_code):
        return
    found = []
    for place in places:
        language = language_of(place.file)
        if not language or {language, term.diff.language} == {"java", "kotlin"}:
            found += [(WARN, place)] if re.search(rf"\b{owner}(?:[.#]|::){name}\b(?!\.\w)", place.text) else []
        elif place in in_code and term.successor and (call := re.search(rf"\b(\w+)(?:\.|->){name}\(", place.text)):
            is_its_own = rf"\b{call[1]}\b[^\n(]*\b\w*{owner}\b|\b{owner}\b\S* \$?{call[1]}\b"
            found.append((WARN if re.search(is_its_own, code.text(place.file)) else HINT, place))
    yield from found if found and _was_offered(code, term) else ()


def _uses_as_a_variable(code: Codebase, term: Term, places: Sequence[Place]) -> Levels:
    """Pydantic reads a setting from the variable of its name in upper case."""
    if all(zones.zone_of(place.file) != zones.CODE for place in places) and _was_offered(code, term):
        yield from ((WARN, place) for place in places)


def _was_offered(code: Codebase, term: Term) -> bool:
    """Whether the name was an attribute, or a definition that nothing else supplies. A local variable is neither."""
    name = term.origin or term.text
    if re.search(rf"(?:\bself\.|\bthis\.|^@){re.escape(name)}\b", term.edit.old):
        return True
    if code.sources.graph.unfinished:
        return name in map(simple_name, term.diff.parsed.removed)
    symbols = code.sources.graph.symbols_in(term.diff.old_path)
    dropped = FileDiff(term.diff.change, code.sources, symbols).definitions.dropped
    return any(simple_name(symbol.qualname).lstrip("$") == name for symbol in dropped)
