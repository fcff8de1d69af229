"""Calls and overrides that fitted a function's old parameters, and do not fit its new ones."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from foreknow.base import paths
from foreknow.domain.diff import arity, blocks, declarations, terms
from foreknow.domain.diff.comments import is_comment
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings.codebase import MANY, Codebase, Query, Suspicion
from foreknow.domain.findings.finding import BLOCK, SIGNATURE, WARN, Finding, Place, quote
from foreknow.domain.findings.resolved_uses import is_resolved
from foreknow.graph.files.file_types import language_of
from foreknow.graph.parse.facts import container_of, simple_name

if TYPE_CHECKING:
    from foreknow.domain.diff.parsed_definitions import SignatureChange

_TAKES_ANY_ARGUMENTS = ("js", "jsx", "mjs", "cjs", "vue", "svelte")
_CONSTRUCTORS = ("__init__", "constructor", "initialize", "__construct", "init")
_HAS_NO_TYPES = ("python", "ruby", "php")
_HAS_OVERLOADS = ("java", "kotlin", "csharp", "swift", "c")
_OVERRIDES = r"@Override\b|\boverride "
_LONGEST_HEADER = 25  # lines
_MOST_HUNKS = 100

Overloads = Sequence[arity.Parameters | None]


def suspicions(code: Codebase, diff: FileDiff) -> Iterator[Suspicion]:
    if paths.suffix(diff.path) not in _TAKES_ANY_ARGUMENTS and (names := _edited_headers(diff)):
        yield Suspicion([Query(name, MANY) for name in names], partial(_judge, code, diff))


def _edited_headers(diff: FileDiff) -> list[str]:
    """The functions whose parameters the change may touch. It is a guess from the lines, which spares most parsing."""
    lines, names = diff.new_text_lines, {}
    for hunk in diff.hunks[:_MOST_HUNKS]:
        for line in hunk.removed[:400]:
            names.update(dict.fromkeys(name for name in _declared_in(line, diff) if name not in diff.vanished_names))
        depth = 0
        above = lines[max(hunk.new_start - _LONGEST_HEADER, 0) : hunk.new_start - bool(hunk.added)]
        for line in reversed(above):
            if (depth := depth + line.count("(") - line.count(")")) > 0:
                names.update(dict.fromkeys(_declared_in(line, diff)))
                break
    if not names.keys().isdisjoint(_CONSTRUCTORS):
        names.update(dict.fromkeys(re.findall(r"\b(?:class|struct) (\w+)", diff.new_text or "")[:5]))
    return [name for name in names if name not in _CONSTRUCTORS][:20]


def _declared_in(line: str, diff: FileDiff) -> list[str]:
    if "(" not in line and not line.lstrip().startswith("def "):
        return []
    line = line[:300].strip()
    called = re.findall(r"(\w+)(?:<[^()]*>|\[[^()]*\])?(?: ?\(| = (?:async )?\()|^def (?:self\.)?(\w+)", line)[:3]
    names = [first or second for first, second in called]
    return [name for name in names if name in _CONSTRUCTORS or declarations.declares(line, name, diff.path)]


def _judge(code: Codebase, diff: FileDiff) -> Iterator[Finding]:
    language = diff.language or ""
    if diff.parsed.breaks_syntax:
        return
    for name, signatures in diff.parsed.changed_signatures.items():
        old, new = ([arity.read_parameters(signature, language) for signature in side] for side in signatures[:2])
        if None in new or old == new or _base_may_keep_it(code, diff, name, signatures):
            continue
        cause, takes = Place(diff.path, signatures.line), f"{quote(name)} now takes {quote(signatures.new[-1])}"
        for level, calls in _calls_by_level(code, diff, name).items():
            places = [place for place, call in calls if _fits(call, old) and not _fits(call, new)]
            if places:
                detail, fix = f"{takes}, which these calls do not fit", "Pass the new arguments there."
                yield Finding(SIGNATURE, "call", level, detail, cause, sorted(set(places)), fix)
        if places := list(_stale_overrides(code, diff, name, old, new)):
            detail, fix = f"{takes}, and these overrides do not", "Give them the same parameters."
            level = WARN if language in ("python", "ruby", "javascript", "c") else BLOCK
            yield Finding(SIGNATURE, "override", level, detail, cause, places, fix)


def _base_may_keep_it(code: Codebase, diff: FileDiff, name: str, signatures: "SignatureChange") -> bool:
    """Whether the old signature was an override's, in a language with overloads. A base class still has that one."""
    if diff.language not in _HAS_OVERLOADS:
        return False
    if len(signatures.new) < len(signatures.old):
        return any(re.search(_OVERRIDES, line) for line in diff.removed_lines.values())
    others = (other for other in code.edited if other is not diff)
    base_changes = any(simple_name(name) in _edited_headers(other) for other in others)
    header = "\n".join(diff.new_text_lines[signatures.line - 1 : signatures.line + 1])
    return not base_changes and bool(re.search(_OVERRIDES, header.partition("(")[0]))


def _fits(call: arity.CallArguments, overloads: Overloads) -> bool:
    return any(parameters and parameters.accepts(call) for parameters in overloads)


def _calls_by_level(code: Codebase, diff: FileDiff, name: str) -> dict[str, list[tuple[Place, arity.CallArguments]]]:
    """The calls that the resolver ties to the function, and those that only its name does, if it has no namesake."""
    short, language = simple_name(name), diff.language or ""
    uses = [use for use in code.sources.graph.users(diff.old_path, name) if use.kind == "call" and is_resolved(use)][
        :MANY
    ]
    code.sources.preload(use.source for use in uses)
    moved = {other.old_path: other.path for other in code.diffs.values()}
    sure: list[tuple[Place, arity.CallArguments]] = []
    for use in uses:
        line = "".join(code.sources.text_before(use.source).split("\n")[use.line - 1 : use.line])[:1000]
        called = f"(?:{short}\\.new|{short})" if language == "ruby" else re.escape(short)
        if first := re.search(rf"(?<![\w.>:])(?:[\w$]*(?:\(\))?(?:\.|->|::))*{called}(?=\()", line):
            calls = _calls(code, moved.get(use.source, use.source), first[0], is_whole=True)
            sure += [call for call in calls if not _calls_its_own(code, call[0], first[0], name)]
    files = [path for path in code.files_with(Query(short, MANY)) or () if language_of(path) == language]
    rivals = (place for place in code.places(short, files) if place.file != diff.path)
    is_unique = sum(simple_name(entry.qualname) == short for entry in diff.new_facts.definitions) == 1
    if not (is_unique and terms.is_distinctive(short)) or any(map(partial(_declares, short), rivals)):
        return {BLOCK: sure}
    if container_of(name) and language not in _HAS_NO_TYPES:  # elsewhere the call may be of a library's method
        files = [path for path in files if terms.has(simple_name(container_of(name)), code.text(path))]
    others = [call for path in files for call in _calls(code, path, short, is_whole=False) if call not in sure]
    return {BLOCK: sure, WARN: others}


def _calls_its_own(code: Codebase, place: Place, spelling: str, name: str) -> bool:
    """Whether a call on `self` stands in another class of the file, which has a method of that name too."""
    lines, short = code.lines(place.file), simple_name(name)
    if not re.fullmatch(rf"(?:self|cls|\$?this)(?:\.|->){re.escape(short)}", spelling):
        return False
    header = place.line
    while (header := blocks.header_of(lines, header)) and not re.search(
        r"\b(?:class|impl|struct)\b", lines[header - 1]
    ):
        pass
    if not header or terms.has(simple_name(container_of(name)), lines[header - 1]):
        return False
    return any(_declares(short, code.place(place.file, number)) for number in blocks.body_of(lines, header))


def _declares(name: str, place: Place) -> bool:
    return declarations.declares(place.text, name, place.file)


def _calls(code: Codebase, path: str, spelling: str, is_whole: bool) -> Iterator[tuple[Place, arity.CallArguments]]:
    """Yields a file's calls that are spelt so. With `is_whole`, no further receiver may stand before."""
    text, lines = code.text(path), code.lines(path)
    number, counted = 1, 0
    for offset in terms.offsets(spelling, text):
        bracket = offset + len(spelling)
        if text[bracket : bracket + 1] != "(" or (is_whole and text[offset - 1 : offset] in (".", ">", ":") and offset):
            continue
        number, counted = number + text.count("\n", counted, offset), offset
        line = lines[number - 1][:1000].strip()
        is_code = not is_comment(line, path) and spelling in terms.without_strings(line)
        is_a_call = is_code and not declarations.declares(line, spelling, path) and not _may_fail(lines, number)
        if is_a_call and (call := arity.call_at(text, bracket, language_of(path) or "")):
            yield code.place(path, number), call


def _may_fail(lines: list[str], number: int) -> bool:
    return bool(re.search(r"TypeError|ArgumentError|ts-expect-error", "\n".join(lines[max(number - 2, 0) : number])))


def _stale_overrides(code: Codebase, diff: FileDiff, name: str, old: Overloads, new: Overloads) -> Iterator[Place]:
    """Yields the overrides that still take as many parameters as the old method did, where the new one takes others."""
    short, language = simple_name(name), diff.language or ""
    counts = [{len(entry.positional) for entry in side if entry} for side in (old, new)]
    if not container_of(name) or not (dropped := counts[0] - counts[1]):
        return
    if language == "javascript" and max(counts[1]) > max(dropped):  # TypeScript lets a method ignore the last ones
        return
    for use in code.sources.graph.users(diff.old_path, name):
        for place in code.places(short, [use.source]) if use.kind == "override" else ():
            is_one = use.source in code.diffs or 0 <= place.line - use.line <= 3
            if is_one and _declares(short, place) and place.file != diff.path:
                header = "\n".join(code.lines(place.file)[place.line - 1 : place.line + _LONGEST_HEADER])
                own = arity.read_parameters(arity.bracketed(header, header.find("(", header.find(short))), language)
                if own and len(own.positional) in dropped and not (own.is_variadic or own.takes_any_keyword):
                    yield place
