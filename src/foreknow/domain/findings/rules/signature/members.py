"""Implementations that lack a new abstract method, and literals that lack a new required field."""

import re
from collections.abc import Iterator
from functools import partial

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff import arity, blocks, terms
from foreknow.domain.diff.comments import is_comment
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings.codebase import MANY, Codebase, Query, Suspicion
from foreknow.domain.findings.finding import BLOCK, SIGNATURE, WARN, Finding, Place, quote
from foreknow.graph.files.file_types import language_of

_TYPE = r"\b(interface|trait|protocol|class|struct|type)\s+(\w+)(?:\[.*\])?( interface)?"
_METHOD = r"(\w+)\s*(?:<[^()]*>)?\("
_FIELD = r"(?:(?:pub\S*|readonly|public|let|var) )*(\w+): *[^=]+$"
_MOST_MEMBERS = 10  # of one file


class _Member(NamedTuple):
    diff: FileDiff
    owner: str
    name: str
    line: int
    header: int

    @property
    def cause(self) -> Place:
        return Place(self.diff.path, self.line)


def suspicions(code: Codebase, diff: FileDiff) -> Iterator[Suspicion]:
    lines, found = diff.new_text_lines, 0
    for edit in diff.edits:
        if not edit.new or edit.new_line > len(lines) or not ("(" in edit.new or ":" in edit.new):
            continue
        header = blocks.header_of(lines, edit.new_line)
        if not header or header in diff.added_lines or not (owner := re.search(_TYPE, lines[header - 1][:300])):
            continue
        is_interface = owner[1] in ("interface", "trait", "protocol") or bool(owner[3])
        method, field = _abstract_method(diff, edit.new_line, is_interface), _required_field(diff, edit.new, header)
        for name, judge in ((method, _implementations), (field, _literals)):
            if name and not any(terms.has(name, line) for line in diff.removed_lines.values()):
                member = _Member(diff, owner[2], name, edit.new_line, header)
                found += 1
                yield Suspicion([_query(member)], partial(judge, code, member))
        if found >= _MOST_MEMBERS:
            return


def _abstract_method(diff: FileDiff, number: int, is_interface: bool) -> str:
    """The name of the method on this line, if every implementation must now have it."""
    lines = diff.new_text_lines
    line = lines[number - 1].strip()
    if line.startswith(("@", "#", "[")) or not (method := re.search(_METHOD, line)) or line[0] in "()":
        return ""
    if diff.language == "python":
        return method[1] * any("abstractmethod" in above for above in lines[max(number - 3, 0) : number - 1])
    if (re.search(r"\babstract\b", line) and "class" not in line) or re.search(r"\bvirtual\b.*= *0;", line):
        return method[1]
    text = "\n".join(lines[number - 1 : number + 20])
    after = text[text.find("(") + len(arity.bracketed(text, text.find("("))) :]
    has_body = re.match(r"[^\n;]*(?:(?<!interface)(?<!struct)\{|=)|[^\n;]*\n\s*(?:\{|where\b)", after)
    is_optional = re.search(r"\b(?:default|static|optional|private)\b|[?:=]", line[: method.start()])
    return method[1] if is_interface and not has_body and not is_optional else ""


def _required_field(diff: FileDiff, line: str, header: int) -> str:
    """The name of the field on this line, if every literal of its type must now give it."""
    opening = "\n".join(diff.new_text_lines[max(header - 3, 0) : header])
    is_record = {
        "rust": r"\bstruct\b",
        "javascript": r"\b(?:interface|type)\b.*$",
        "python": r"dataclass|NamedTuple|BaseModel|attrs?\.|@define|@frozen",
    }.get(diff.language or "")
    field = re.match(_FIELD, line.partition("#")[0].partition("//")[0])
    return field[1] if field and is_record and re.search(is_record, opening) and "ClassVar" not in line else ""


def _query(member: _Member) -> Query:
    """Go names no interface where it implements one, so there the other methods are looked for."""
    return Query(" ".join(_other_methods(member)[:4]) if member.diff.language == "go" else member.owner, MANY)


def _other_methods(member: _Member) -> list[str]:
    lines, added = member.diff.new_text_lines, member.diff.added_lines
    body = (lines[number - 1] for number in blocks.body_of(lines, member.header) if number not in added)
    return [method[1] for line in body if (method := re.match(r"\s*(\w+)\(", line))]


def _users(code: Codebase, member: _Member) -> list[str]:
    """The files that may mean the member's type; none if another type has its name."""
    files = [path for path in code.files_with(_query(member)) or () if _family(path) == _family(member.diff.path)]
    declared = rf"\b(?:interface|trait|protocol|class|struct|type|enum)\s+{member.owner}\b(?![,;]| *\}}|$)"
    others = code.places(member.owner, [path for path in files if path != member.diff.path])
    return [] if any(re.search(declared, place.text) and "import" not in place.text for place in others) else files


def _family(path: str) -> str | None:
    return "java" if language_of(path) == "kotlin" else language_of(path)


def _implementations(code: Codebase, member: _Member) -> Iterator[Finding]:
    find = _go_types if member.diff.language == "go" else _declared_implementations
    by_level: dict[str, list[Place]] = {}
    for level, place in find(code, member):
        by_level.setdefault(level, []).append(place)
    detail = f"{quote(member.owner)} now requires {quote(member.name)}, which these implementations lack"
    for level, places in by_level.items():
        yield Finding(
            SIGNATURE, "method", level, detail, member.cause, places, f"Add {quote(member.name)} to each.", member.name
        )


def _declared_implementations(code: Codebase, member: _Member) -> Iterator[tuple[str, Place]]:
    owner, language = member.owner, member.diff.language
    files = _users(code, member)
    if language == "swift" and any(
        f"extension {owner}" in code.text(path) and member.name in code.text(path)
        for path in files
        if path != member.diff.path or code.text(path).count(member.name) > 1
    ):
        return
    implements = (
        rf"\b(?:class|struct|object|enum|record|extension|actor)\b.*?"
        rf"(?::|\(|implements|extends)(?:[^<(]*[ ,.\\])?{owner}\b"
        rf"|^impl\b.*\b{owner}(?:<.*>)? for |\bnew {owner}(?:<.*>)?\(\) *\{{"
    )
    for place in code.places(owner, files):
        if not re.search(implements, place.text) or is_comment(place.text, place.file):
            continue
        lines = code.lines(place.file)
        body = "\n".join(lines[number - 1] for number in blocks.body_of(lines, place.line))
        is_split = language in ("swift", "c") or "partial " in place.text
        is_abstract = re.search(r"\b(?:abstract|sealed|by|ABC\w*|Protocol)\b", place.text) or "abstractmethod" in body
        is_a_parameter = language != "python" and re.search(rf"\([^)]*\b{owner}\b", place.text)
        if not (terms.has(member.name, code.text(place.file) if is_split else body) or is_abstract or is_a_parameter):
            bases = re.split(r":|\(|implements|extends", place.text, maxsplit=1)[-1]
            may_inherit = is_split or "," in bases or "implements" in bases or re.search(r"(?m)^\s+use \w", body)
            yield (WARN if may_inherit else BLOCK), place


def _go_types(code: Codebase, member: _Member) -> Iterator[tuple[str, Place]]:
    """Yields the types that have all the other methods of an interface. Go may not use them as one, so they warn."""
    others, home = _other_methods(member), paths.folder(member.diff.path)
    for path in code.files_with(_query(member)) or () if others else ():
        methods: dict[str, dict[str, int]] = {}
        for number, line in enumerate(code.lines(path) if path.endswith(".go") else (), 1):
            if method := re.match(r"func \((?:\w+ )?\*?(\w+)[^)]*\) (\w+)\(", line):
                methods.setdefault(method[1], {})[method[2]] = number
        for receiver, own in methods.items():
            is_related = len(others) > 1 or paths.folder(path) == home or terms.has(member.owner, code.text(path))
            if is_related and own.keys() >= set(others) and not _go_type_has(code, path, receiver, member.name):
                yield WARN, code.place(path, own[others[0]])


def _go_type_has(code: Codebase, path: str, receiver: str, method: str) -> bool:
    """Whether a file of the type's package gives it the method, or the type embeds another that may have it."""
    package = [other for other in code.paths if paths.folder(other) == paths.folder(path) and other.endswith(".go")]
    code.sources.preload(package)
    text = "\n".join(map(code.text, package))
    embeds = rf"type {receiver} struct \{{[^}}]*\n\s*\*?(?!sync\.)[\w.]+ *\n"
    return bool(re.search(rf"func \((?:\w+ )?\*?{receiver}\b[^)]*\) {method}\(|{embeds}", text))


def _literals(code: Codebase, member: _Member) -> Iterator[Finding]:
    owner, language = member.owner, member.diff.language or ""
    opening = {
        "rust": rf"(?:[=(,]\s*|^|return )(?:\w+::)*{owner} \{{",
        "javascript": rf"\w: {owner}(?:<[^=]*>)? = \{{",
        "python": rf"(?<!class )\b{owner}\(",
    }[language]
    places = []
    for place in code.places(owner, _users(code, member)):
        if (found := re.search(opening, place.text)) and not is_comment(place.text, place.file):
            text = "\n".join([place.text, *code.lines(place.file)[place.line : place.line + 80]])
            literal = arity.bracketed(text, found.end() - 1)
            if literal and not terms.has(member.name, literal) and not _gives_more(literal, language):
                places.append(place)
    if places:
        detail = f"{quote(owner)} now requires the field {quote(member.name)}, which these values lack"
        level = BLOCK if language == "rust" else WARN
        yield Finding(
            SIGNATURE, "field", level, detail, member.cause, places, f"Give each a {quote(member.name)}.", member.name
        )


def _gives_more(literal: str, language: str) -> bool:
    """Whether a literal may give fields that it does not name."""
    if language != "python":
        return ".." in literal
    call = arity.call_at(literal, 0, language)
    return call is None or call.positional > 0
