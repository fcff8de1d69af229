"""Leftovers that no resolver follows: a definition, a key or a route that templates, settings, tests or docs keep."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff import blocks, declarations, line_changes, terms
from foreknow.domain.diff.comments import has_known_syntax, is_comment
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.diff.line_edits import LineEdit
from foreknow.domain.findings import zones
from foreknow.domain.findings.codebase import FEW, MANY, Codebase, Query, Suspicion
from foreknow.domain.findings.finding import HINT, LEFTOVER, WARN, Finding, Place, quote
from foreknow.domain.findings.rules.leftover import wording
from foreknow.graph.files.file_types import language_of
from foreknow.graph.parse.facts import simple_name

# Something declares a definition. A key is spelt out by each side, as an option, a variable or a CSS class is.
DEFINITION, METHOD, KEY, ROUTE, TASK = "name", "renamed method", "key", "route", "task"
_MOST_NAMES = 40  # of one file
_ROUTE = (
    r"(?i)(?:\b(?:get|post|put|patch|delete|route|(?:re_)?path|url|match|group|use)|Mapping|Handle\w*)"
    r"(?: |\(r?|\(\w+ ?= ?)$"
)
_SCHEMAS = (".sql", ".proto", ".prisma", ".graphql", ".gql", ".thrift")
_ENVIRONMENT = r"(?i)(?:env\w*\W{1,3}|\$\{?)$"
_RUNS_A_TASK = r"\b(?:make|MAKE\)|just|rake|task|run|run-script|yarn|pnpm|composer)\s+(?:[\w=$./-]+\s+)*$"
_TELLS_OF_THE_PAST = r"(?i)deprecat|remov|renam|no longer|replac|previous|former|legacy|\bold\b"
_EXPECTS_ABSENCE = r"(?i)not|never|dont|refute|missing|absent|false|raises|throws"


class _Term(NamedTuple):
    text: str
    kind: str
    diff: FileDiff
    edit: LineEdit
    owner: str = ""  # of a method with a common name

    @property
    def successor(self) -> str:
        return wording.successor(self.text, self.edit)

    @property
    def query(self) -> Query:
        return Query(
            f"{self.text} {self.owner}".strip(), MANY if self.kind == TASK or terms.is_distinctive(self.text) else FEW
        )


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    seen = set()
    for diff in code.edited:
        for term in islice(_vanished_terms(diff), _MOST_NAMES):
            if (term.text, term.kind) not in seen:
                seen.add((term.text, term.kind))
                queries = [term.query, *([Query(term.successor)] if term.successor and term.kind == KEY else [])]
                yield Suspicion(queries, partial(_judge, code, term))


def _vanished_terms(diff: FileDiff) -> Iterator[_Term]:
    zone, path = zones.zone_of(diff.path), diff.path
    if zone == zones.DOC or (zone == zones.TEST and not diff.language):
        return
    for edit in diff.edits if zone in (zones.CODE, zones.LOCALE) else ():
        for match in re.finditer(terms.STRING, edit.old):
            text = match[0][1:-1]
            if re.search(_ROUTE, edit.old[: match.start()]) and (route := _route_in(text)):
                if route not in (diff.new_text or ""):
                    yield _Term(route, ROUTE, diff, edit)
            elif re.fullmatch(r"[^\W\d][\w-]*(?:[.:][\w-]+)+", text) and not terms.has(text, diff.new_text or ""):
                yield _Term(text, DEFINITION if zone == zones.LOCALE else KEY, diff, edit)
    for name, edit in diff.vanished_names.items():
        is_a_word_of_a_text = zone == zones.LOCALE and re.split(r"[:=]", edit.old)[0].strip("\"' ") != name
        if len(name) < 2 or is_a_word_of_a_text:
            continue
        if _is_task(name, edit, diff):
            yield _Term(name, TASK, diff, edit)
        elif zone != zones.TEST and _is_key(name, edit.old, zone) and not terms.has(name, diff.new_text or ""):
            yield _Term(name, KEY, diff, edit)
        elif declarations.declares(edit.old, name, path) or (diff.language and edit.old.rstrip(",;") == name):
            yield _Term(name, DEFINITION, diff, edit)
            if not terms.is_distinctive(name) and wording.successor(name, edit) and (owner := _owner(name, edit, diff)):
                yield _Term(name, METHOD, diff, edit, owner)


def _owner(name: str, edit: LineEdit, diff: FileDiff) -> str:
    """The type of which the line declares a method, if it does."""
    lines = diff.new_text_lines
    header = lines[number - 1] if (number := blocks.header_of(lines, edit.new_line)) else edit.old
    owner = re.search(r"^func \((?:\w+ )?\*?(\w+)|\b(?:class|struct|impl|object) (\w+)", header)
    return owner[1] or owner[2] if owner and diff.language and f"{name}(" in edit.old else ""


def _route_in(text: str) -> str:
    """The longest fixed part of a route, with its leading slash; empty for a string that is no route."""
    if not re.fullmatch(r"\^?/[^\s.]*|[^\s.]+/\$?", text):
        return ""
    parts = re.split(r"/[^/]*[:{<*(\[][^/]*", "/" + text.strip("^$/"))
    longest = max(parts, key=len)
    return longest if len(longest) > 4 else ""


def _is_task(name: str, edit: LineEdit, diff: FileDiff) -> bool:
    file_name = paths.basename(diff.path).lower()
    if file_name in ("makefile", "gnumakefile", "justfile") or file_name.endswith(".mk"):
        return any(re.match(rf"{re.escape(name)}\s*:(?!=)", line) for line in diff.removed_lines.values())
    if file_name in ("package.json", "composer.json") and edit.old.startswith(f'"{name}":'):
        lines = (diff.old_text or "").split("\n")
        return '"scripts"' in lines[blocks.header_of(lines, edit.old_line) - 1]
    return False


def _is_key(name: str, line: str, zone: int) -> bool:
    if not terms.is_distinctive(name) or zone not in (zones.CODE, zones.TEMPLATE):
        return False
    strings = terms.strings(line)
    if name in strings and not line_changes.is_import(line):
        return True
    if "-" in name and re.search(r"(?i)(?:class|id)\w*=|\bdata-", line):
        return any(name in text.split() for text in strings) or name.startswith("data-")
    return name.isupper() and bool(re.search(_ENVIRONMENT, line.partition(name)[0]))


def _judge(code: Codebase, term: _Term) -> Iterator[Finding]:
    places = code.places(term.text, code.files_with(term.query) or ())
    places = [place for place in places if not (has_known_syntax(place.file) and is_comment(place.text, place.file))]
    if not places:
        return
    by_level: dict[str, list[Place]] = {}
    for level, place in _JUDGES[term.kind](code, term, places):
        zone = zones.zone_of(place.file)
        if zone == zones.TEST and wording.is_a_title(place.text):
            continue
        if zone in (zones.DOC, zones.TEST) and code.is_new_line(place):
            continue  # its author knows that the name is gone
        if zone == zones.DOC and _tells_of_the_past(code, place):
            continue
        is_negative = zone == zones.TEST and re.search(_EXPECTS_ABSENCE, place.text.partition(term.text)[0])
        by_level.setdefault(HINT if is_negative else level, []).append(place)
    what = {ROUTE: "the route ", TASK: "the task "}.get(term.kind, "")
    detail = f"{what}{quote(term.text)} is gone from {quote(term.diff.old_path)}, and is still named"
    for level, found in by_level.items():
        cause, fix = wording.cause_of(term.diff, term.edit), wording.fix_for_name(term.text, term.edit)
        yield Finding(LEFTOVER, term.kind, level, detail, cause, found, fix, term.text)


def _tells_of_the_past(code: Codebase, place: Place) -> bool:
    return bool(
        re.search(_TELLS_OF_THE_PAST, "\n".join(code.lines(place.file)[max(place.line - 3, 0) : place.line + 2]))
    )


def _uses_of_definition(code: Codebase, term: _Term, places: Sequence[Place]) -> Iterator[tuple[str, Place]]:
    name, diff = term.text, term.diff
    home = zones.zone_of(diff.path)
    declaring = {place.file for place in places if declarations.declares(place.text, name, place.file)}
    supplying = (home,) if home == zones.STYLE else (*zones.PRODUCT, home)
    if home == zones.LOCALE:  # other languages keep the key, but the source language no longer has it
        is_source = re.search(r"\ben(?:\b|_)|values/", diff.path)
        if not is_source or diff.path in declaring:
            return
    elif any(zones.zone_of(path) in supplying for path in declaring):
        return
    if diff.language and home != zones.LOCALE and not _is_visible_outside(code, term):
        return
    others = [place for place in places if place.file not in declaring or zones.zone_of(place.file) == zones.DOC]
    if diff.language == "java" and re.match(r"[gs]et[A-Z]", name) and any(path.endswith(".kt") for path in code.diffs):
        return  # Kotlin makes these from a property
    if not terms.is_distinctive(name):
        if diff.language and all(zones.zone_of(place.file) != zones.CODE for place in places):
            member = rf"(?:\{{[{{%]|<%)[^}}]*(?:\.|->){re.escape(name)}\b"
            in_templates = (place for place in others if zones.zone_of(place.file) == zones.TEMPLATE)
            yield from ((WARN, place) for place in in_templates if re.search(member, place.text))
        return
    for place in others:
        if level := _level_of_use(code, term, place):
            yield level, place


def _uses_of_method(code: Codebase, term: _Term, places: Sequence[Place]) -> Iterator[tuple[str, Place]]:
    """A common word may be any library's method, so it warns only where the receiver is declared with the type."""
    if any(declarations.declares(place.text, term.text, place.file) for place in places):
        return
    called = rf"\b(\w+)(?:\.|->){re.escape(term.text)}\("
    for place in places:
        if language_of(place.file) == term.diff.language and (call := re.search(called, place.text)):
            is_its_own = rf"\b{call[1]}\b[^\n(]*\b\w*{term.owner}\b|\b{term.owner}\b\S* \$?{call[1]}\b"
            yield (WARN if re.search(is_its_own, code.text(place.file)) else HINT), place


def _is_visible_outside(code: Codebase, term: _Term) -> bool:
    """Whether the name was an attribute, or a definition that nothing else supplies. A local variable is neither."""
    if re.search(rf"(?:\bself\.|\bthis\.|^@){re.escape(term.text)}\b", term.edit.old):
        return True
    symbols = code.sources.graph.symbols_in(term.diff.old_path)
    dropped = FileDiff(term.diff.change, code.sources, symbols).definitions.dropped
    return any(simple_name(symbol.qualname).lstrip("$") == term.text for symbol in dropped)


def _level_of_use(code: Codebase, term: _Term, place: Place) -> str | None:
    name, diff = term.text, term.diff
    home, zone = zones.zone_of(diff.path), zones.zone_of(place.file)
    if home == zones.LOCALE:
        is_used = any(text == name or text.endswith(f".{name}") for text in terms.strings(place.text))
        return WARN if is_used and zone in (zones.CODE, zones.TEMPLATE) else None
    if home == zones.STYLE:  # a class without a style does no harm, but an undefined variable does
        is_variable = name.startswith("--") or f"${name}" in place.text or f"@include {name}" in place.text
        return WARN if is_variable and zone != zones.DOC else HINT
    if not diff.language:
        is_a_schema = home == zones.TEMPLATE or diff.path.endswith(_SCHEMAS)
        return WARN if (is_a_schema and zone != zones.DOC) or (term.successor and home != zones.TEST) else HINT
    if home == zones.TEST and zone != zones.TEST and zone != zones.CONFIG:
        return None
    if language_of(place.file) == diff.language and zone != zones.TEMPLATE:
        # A deleted file's member may have had a library's name, as a shim's has.
        is_member = (
            re.search(rf"(?:\.|->|::){re.escape(name)}\b", terms.without_strings(place.text)) and diff.status != "D"
        )
        return WARN if is_member or (home == zones.CODE and name in terms.strings(place.text)) else HINT
    return WARN if zone in (zones.TEMPLATE, zones.DOC, zones.CONFIG) else HINT


def _uses_of_key(code: Codebase, term: _Term, places: Sequence[Place]) -> Iterator[tuple[str, Place]]:
    name, home = term.text, zones.zone_of(term.diff.path)
    if "." in name and code.files_named(name):
        return  # it names a file, which is still there
    is_selector = rf"""["'`][^"'`]*[#.\[]{re.escape(name)}|ById\(["']{re.escape(name)}"""
    producers = [place for place in places if zones.zone_of(place.file) in (zones.CODE, zones.TEMPLATE)]
    if any(home != zones.TEMPLATE or not re.search(is_selector, place.text) for place in producers):
        # Both sides spell a key, so one that is renamed on one side alone no longer meets the other.
        same = [place for place in places if name in terms.strings(place.text) or name.isupper()]
        if term.successor and len(same) <= 10 and not _is_known(code, term.successor):
            yield from ((WARN if home == zones.CODE else HINT, place) for place in same)
        return
    is_styled = any(zones.zone_of(place.file) == zones.STYLE for place in places)
    for place in places:
        zone = zones.zone_of(place.file)
        if zone in (zones.STYLE, zones.LOCALE) or (zone != zones.TEST and is_styled):
            yield HINT, place  # unused now, and harmless
        elif zone == zones.TEST:
            yield (WARN if any(name in text for text in terms.strings(place.text)) else HINT), place
        else:
            yield (WARN if name.isupper() or zone != zones.CONFIG else HINT), place


def _is_known(code: Codebase, key: str) -> bool:
    """Whether a line that the change leaves alone has the key."""
    files = code.files_with(Query(key))
    return files is None or not all(map(code.is_new_line, code.places(key, files)))


def _uses_of_route(code: Codebase, term: _Term, places: Sequence[Place]) -> Iterator[tuple[str, Place]]:
    route, language = term.text, term.diff.language
    for place in places:
        is_server = language_of(place.file) == language and zones.zone_of(place.file) == zones.CODE
        opening = re.search(r"""["'`][^"'`]*$""", place.text.partition(route)[0])
        if is_server and opening and re.search(_ROUTE, place.text[: opening.start()]):
            return
    is_client = re.search(r"(?i)axios|fetch|client|http\.|api\.|request", term.edit.old.partition("(")[0])
    for place in places:
        ends_there = re.search(rf"""{re.escape(route)}/?(?:["'`?#)\s]|$|/[$%{{:<])""", place.text)
        if ends_there and not line_changes.is_import(place.text) and not is_client:
            yield (HINT if "://" in place.text else WARN), place


def _uses_of_task(code: Codebase, term: _Term, places: Sequence[Place]) -> Iterator[tuple[str, Place]]:
    file_name = paths.basename(term.diff.path)
    is_defined = rf"""\s*"?{re.escape(term.text)}"?\s*:"""
    if any(paths.basename(place.file) == file_name and re.match(is_defined, place.text) for place in places):
        return
    for place in places:
        before = place.text[: next(terms.offsets(term.text, place.text))]
        runner = re.search(_RUNS_A_TASK, before)
        is_whole = not place.text[len(before) + len(term.text) :].startswith((":", "/", "."))
        if runner and is_whole and ("make" in runner[0].lower() or "just" in runner[0]) != file_name.endswith(".json"):
            is_prose = zones.zone_of(place.file) == zones.DOC and len(before.split()) > 2 and "`" not in before
            if not is_prose:
                yield WARN, place


_JUDGES = {
    DEFINITION: _uses_of_definition,
    METHOD: _uses_of_method,
    KEY: _uses_of_key,
    ROUTE: _uses_of_route,
    TASK: _uses_of_task,
}
