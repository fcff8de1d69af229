"""Rule `same-edit`: a line was changed here, and its twin elsewhere was not."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from foreknow.base import roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff import declarations, line_changes, terms
from foreknow.domain.diff.comments import has_known_syntax, is_comment
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.diff.line_edits import LineEdit
from foreknow.domain.findings import file_references, zones
from foreknow.domain.findings.codebase import FEW, Codebase, Query, Suspicion
from foreknow.domain.findings.finding import HINT, SAME_EDIT, WARN, Finding, Place, quote

_MOST_TWINS = 60  # kinds of edit that are looked up
_MOST_LEFT = 12  # lines; a text in more places is an idiom
_SHORTEST = 12  # characters


class _Edit(NamedTuple):
    diff: FileDiff
    line: LineEdit


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    by_replacement: dict[tuple[str, str], list[_Edit]] = {}
    for diff in code.edited:
        for edit in diff.edits if diff.status != "D" and zones.zone_of(diff.path) != zones.LOCALE else ():
            if edit.old and edit.new:
                by_replacement.setdefault(edit.replaced()[1:], []).append(_Edit(diff, edit))
    most_made_first = sorted(by_replacement.values(), key=lambda edits: -len(edits))
    twins = {old: edits for edits in most_made_first[::-1] for old in _old_texts(edits)}
    for old in sorted(twins, key=lambda old: (-len(twins[old]), -len(old)))[:_MOST_TWINS]:
        query = Query(old, FEW + len(twins[old]))
        yield Suspicion([query], partial(_judge, code, query, twins[old]))


def _old_texts(edits: Sequence[_Edit]) -> list[str]:
    """What a twin must have: a whole old line, or what all old lines of a repeated edit have around the change."""
    texts = list(dict.fromkeys(edit.line.old for edit in edits))[:3]
    if len(texts) > 1:
        texts = [_common_context([edit.line for edit in edits]), *texts]
    else:
        texts.append(_version_in_context(edits[0].line) or _dotted_text(edits[0].line) or _close_context(edits[0].line))
    return [text for text in texts if len(text) >= _SHORTEST and len(re.findall(r"\w+", text)) >= 2]


def _common_context(edits: Sequence[LineEdit]) -> str:
    sides = [(edit.old[:start], edit.old[start:]) for edit in edits for start in [edit.replaced()[0]]]
    left = _common_start([before[::-1] for before, _ in sides])[::-1]
    common = left + _common_start([after for _, after in sides])
    if all(terms.has(common, edit.old) for edit in edits):
        return common.strip()
    return re.sub(r"^[\w-]+|[\w-]+$", "", common).strip()


def _common_start(texts: Sequence[str]) -> str:
    first, last = min(texts), max(texts)  # all others sort between them
    return next((first[:index] for index, letter in enumerate(first) if letter != last[index]), first)


def _version_in_context(edit: LineEdit) -> str:
    """A replaced version with the name that it belongs to, as in `alpine:3.18`."""
    start, old, _ = edit.replaced()
    name = re.search(r"""[\w./-]+["']?\s*[:=@ ]+\s*["'^~v]*$""", edit.old[:start])
    return name[0] + old if name and re.fullmatch(r"v?\d+(?:\.\d+)+", old) else ""


def _dotted_text(edit: LineEdit) -> str:
    """The address or key within a string that the edit alters, as `example.com/docs/old`."""
    start, old, _ = edit.replaced()
    runs = re.finditer(r"\w[\w-]*(?:[./:]+[\w-]+){2,}", edit.old)
    run = next((match[0] for match in runs if match.start() <= start and start + len(old) <= match.end()), "")
    return run if old and any(run in text for text in terms.strings(edit.old)) else ""


def _close_context(edit: LineEdit) -> str:
    """The replaced part with the names and marks that touch it, as `user.roles().first(`."""
    start, old, _ = edit.replaced()
    left, right = (
        re.findall(r"[\w.$>()-]*$", edit.old[:start])[0],
        re.findall(r"^[\w.$>()-]*", edit.old[start + len(old) :])[0],
    )
    return (left + old + right).strip(" .>-") if left and len(old) < 40 else ""


def _judge(code: Codebase, query: Query, edits: Sequence[_Edit]) -> Iterator[Finding]:
    old = query.text
    made = [edit for edit in edits if old in edit.line.old]
    diff, line = made[0]
    _, gone, put = line.replaced()
    is_whole = old == line.old
    found = [place for place in code.places(old, code.files_with(query) or ()) if not code.is_new_line(place)]
    places = [place for place in found if not (has_known_syntax(place.file) and is_comment(place.text, place.file))]
    # Where the edit only adds something, a line that has it already is done.
    places = [place for place in places if not (put and not gone and put in place.text)]
    if not places or len(places) > _MOST_LEFT or _follows_its_own_file(diff, line, gone, put):
        return
    changed_files = {edit.diff.path for edit in made}
    by_level: dict[str, list[tuple[Place, dict[str, float]]]] = {}
    for place in places:
        measures = {
            "made": len(made),
            "made_in": len(changed_files),
            "left": len(places),
            "left_in": len({other.file for other in places}),
            "length": len(old),
            "whole": is_whole and place.text == old,
            "context": max(_context(code, edit, place) for edit in made[:5]),
            "namesake": place.file not in changed_files and any(_is_a_copy(path, place.file) for path in changed_files),
            "in_change": place.file in code.diffs,
            "likeness": 1 - max(len(gone), len(put)) / max(len(line.old), len(line.new)),
            "is_import": line_changes.is_import(line.old),
        }
        by_level.setdefault(WARN if _is_telling(measures, diff, place) else HINT, []).append((place, measures))
    times = f"in {len(made)} places" if len(made) > 1 else f"in {quote(diff.path)}"
    fix = f"Replace {quote(gone)} with {quote(put)} there too." if gone and put else "Make the same edit there."
    for level, twins in by_level.items():
        detail = f"{quote(old)} is changed {times}, and is unchanged elsewhere"
        best = max((measures for _, measures in twins), key=lambda measures: measures["context"])
        cause = Place(diff.path, line.new_line)
        yield Finding(SAME_EDIT, "twin", level, detail, cause, [place for place, _ in twins], fix, old, best)


def _follows_its_own_file(diff: FileDiff, edit: LineEdit, gone: str, put: str) -> bool:
    """Whether the edit only follows a name that the same file declares or renames. A twin has its own names."""
    if not diff.language:
        return False
    names = set(terms.names(terms.without_strings(gone))) ^ set(terms.names(terms.without_strings(put)))
    lines = [line for other in diff.edits for line in (other.old, other.new) if not line_changes.is_import(line)]
    return any(
        terms.has(name, line) and (declarations.declares(line, name, diff.path) or _is_a_header(line, edit))
        for name in sorted(names)[:6]
        for line in lines
    )


def _is_a_header(line: str, edit: LineEdit) -> bool:
    """Whether this is another line of the change, and one that may name a parameter."""
    return line not in edit[:2] and bool(re.search(r"\b(?:def|func|fn|fun|function)\b", line))


def _context(code: Codebase, edit: _Edit, place: Place) -> int:
    """How many of the six lines around the edited one also stand around its twin."""

    def around(lines: list[str], number: int) -> set[str]:
        near = [*lines[max(number - 4, 0) : number - 1], *lines[number : number + 3]]
        return {line.strip() for line in near if len(line.strip()) > 5}

    return len(around(edit.diff.new_text_lines, edit.line.new_line) & around(code.lines(place.file), place.line))


def _is_a_copy(first: str, second: str) -> bool:
    """Whether two files are named as variants of one, as `Dockerfile` and `Dockerfile.dev` are."""
    name = file_references.first_name(first)
    is_generic = name in (*file_references.INDEX_FILES, "main", "lib", "README")
    return (
        name == file_references.first_name(second) and zones.zone_of(first) == zones.zone_of(second) and not is_generic
    )


def _is_telling(measures: dict[str, float], diff: FileDiff, place: Place) -> bool:
    """Whether such a twin is usually one that was missed. The limits are from the training repositories."""
    zone = zones.zone_of(place.file)
    if measures["is_import"] or measures["left"] > max(3, measures["made"]) or zone != zones.zone_of(diff.path):
        return False
    if measures["made_in"] >= 2 and not measures["in_change"]:
        return measures["left_in"] <= 2 and measures["length"] >= 20 and zone != zones.DOC
    if measures["namesake"] and zone == zones.CONFIG and measures["length"] >= 15:
        return bool(measures["context"] or "Dockerfile" in place.file) and roles.role_of(place.file) != roles.MANIFEST
    is_a_copy = measures["whole"] and measures["context"] and measures["likeness"] > 0.4
    shortest = (
        30
        if measures["namesake"]
        else 36
        if re.match(r"(?:\} )?(?:if|elif|else if|unless|while)\b", place.text)
        else 45
    )
    return bool(is_a_copy) and measures["length"] >= shortest and zone in zones.PRODUCT
