"""Leftovers of a deleted or renamed file: a path or a name that leads to it, and to no file that is left."""

from collections.abc import Iterator
from functools import partial

from foreknow.domain.diff import line_changes, terms
from foreknow.domain.diff.comments import has_known_syntax, is_comment
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings import file_references, zones
from foreknow.domain.findings.codebase import MANY, MOST_CAUSES, Codebase, Query, Suspicion
from foreknow.domain.findings.finding import HINT, LEFTOVER, WARN, Finding, Place
from foreknow.domain.findings.rules.leftover import wording
from foreknow.graph.files.file_types import language_of

_MOST_NAMESAKES = 200


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    gone = [diff for diff in code.causes if diff.status in "DR" and not zones.is_change_fragment(diff.old_path)]
    for diff in gone[:MOST_CAUSES]:
        names = dict.fromkeys([file_references.name_of(diff.old_path), file_references.first_name(diff.old_path)])
        if list(names)[1:] and diff.language:  # every package has an index file, so its folder must be there too
            queries = [Query(next(iter(names)), MANY)]
        else:
            queries = [Query(name, MANY) for name in names]
        yield Suspicion(queries, partial(_judge, code, diff, queries))


def _judge(code: Codebase, diff: FileDiff, queries: list[Query]) -> Iterator[Finding]:
    old, name = diff.old_path, file_references.name_of(diff.old_path)
    rivals = code.namesakes(old)
    if old in rivals or len(rivals) > _MOST_NAMESAKES:
        return
    by_level: dict[str, list[Place]] = {}
    lines = {place for query in queries for place in code.places(query.text, code.files_with(query) or ())}
    for place in sorted(lines):
        fit = file_references.fit(place.text, place.file, old)
        # A moved file's relative paths were written for its old folder.
        if fit > file_references.best_fit(place.text, place.file, rivals) and not _is_excused(code, place, old):
            by_level.setdefault(WARN if _is_telling(place, fit, name, old) else HINT, []).append(place)
    for level, places in by_level.items():
        detail = f"{wording.fate_of_file(diff)}, and is still named"
        yield Finding(LEFTOVER, "file", level, detail, Place(diff.path), places, wording.fix_for_file(diff))


def _is_excused(code: Codebase, place: Place, path: str) -> bool:
    is_an_import = line_changes.is_import(place.text) and language_of(place.file) == language_of(path) is not None
    if is_an_import and not code.sources.graph.unfinished:
        return True  # the resolver has judged it, and knows the search paths
    # An ignore file names what is not tracked, and a new line of prose tells of the removal.
    return place.file.endswith("ignore") or (zones.zone_of(place.file) == zones.DOC and code.is_new_line(place))


def _is_telling(place: Place, fit: int, name: str, path: str) -> bool:
    if has_known_syntax(place.file) and is_comment(place.text, place.file):
        return False
    if fit == file_references.EXACT:
        return True
    zone = zones.zone_of(place.file)
    is_of_tests = zone == zones.TEST or (zone == zones.CODE and zones.zone_of(path) == zones.TEST)
    if is_of_tests and fit < max(3, path.count("/") + 2):  # tests make up files of any name, so half the path must fit
        return False
    if fit == file_references.BARE:
        return terms.is_distinctive(name)
    is_with_extension = fit % 2 == 0
    return (
        is_with_extension
        or fit >= 5
        or zones.zone_of(path) in (zones.TEMPLATE, zones.DOC)
        or terms.is_distinctive(name)
    )
