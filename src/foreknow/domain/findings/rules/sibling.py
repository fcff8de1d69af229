"""Rule `sibling`: a member joined a set, and a file that lists its siblings lacks it."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from foreknow.base import paths, roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff import terms
from foreknow.domain.diff.comments import has_known_syntax, is_comment
from foreknow.domain.findings import file_references, lists, zones
from foreknow.domain.findings.codebase import FEW, Codebase, Query, Suspicion
from foreknow.domain.findings.finding import HINT, SIBLING, WARN, Finding, Place, quote, quote_all

_MOST_SETS = 20  # of one change
_MOST_LOCALES = 120
_LEAST_SHARE = 0.6  # of the siblings, for a hint
_CASE = r"(?:case|when) |[\w:.]+(?:\(.*\)| \{.*\})? (?:=>|->) "
_EXPORTS = r"""export |from \S+ import |["']\w+["'],$"""
_REGISTERS = r"[A-Z_]+\s*\(\s*\w+\s*\)[;,]?"  # as a macro does in a list of tests
_KEPT_BY_TOOLS = (".pbxproj", ".xcscheme", "ignore")
_NOT_MEMBERS = frozenset({*file_references.INDEX_FILES, "README", "testdata", ""})


class _GrownSet(NamedTuple):
    kind: str  # "member" of a list in a file, or "file" in a folder
    cause: Place
    added: Sequence[str]
    siblings: Sequence[str]
    owner: str = ""

    @property
    def queries(self) -> list[Query]:
        """A file may lack a sibling or two, so it is asked for by the first three and by the last three."""
        is_locale = zones.zone_of(self.cause.file) == zones.LOCALE or self.owner == lists.TEXT_KEYS
        samples = dict.fromkeys(" ".join(sorted(part)) for part in (self.siblings[:3], self.siblings[-3:]))
        return [Query(sample, _MOST_LOCALES if is_locale else FEW) for sample in samples]


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    sets: dict[frozenset[str], _GrownSet] = {}
    for grown in (*_new_files(code), *_new_members(code)):
        sets.setdefault(frozenset([*grown.added, *grown.siblings]), grown)
    for grown in list(sets.values())[:_MOST_SETS]:
        yield Suspicion([*grown.queries, Query(grown.added[0])], partial(_judge, code, grown))


def _new_members(code: Codebase) -> Iterator[_GrownSet]:
    seen = set()
    for diff in code.edited[: 2 * _MOST_SETS]:
        first_keys = tuple(edit.new.partition(":")[0] for edit in diff.edits[:3])
        is_next_locale = zones.zone_of(diff.path) == zones.LOCALE and first_keys in seen
        seen.add(first_keys)
        if diff.status not in "MR" or is_next_locale:
            continue
        for added, line, siblings, owner in lists.grown_lists(diff):
            # A file may list only the family that begins as the new name does.
            first = roles.singular_words(added[0])[:1]
            family = [name for name in siblings if roles.singular_words(name)[:1] == first]
            if not owner and lists.is_a_set(family, diff.path) and family != siblings:
                kin = [name for name in added if roles.singular_words(name)[:1] == first]
                yield _GrownSet("member", Place(diff.path, line), kin, family)
            yield _GrownSet("member", Place(diff.path, line), list(dict.fromkeys(added)), siblings, owner)


def _new_files(code: Codebase) -> Iterator[_GrownSet]:
    """Yields each new file or folder, with the names of those beside it."""
    added = [diff.path for diff in code.causes if diff.status == "A" and zones.zone_of(diff.path) != zones.RECORD]
    before = code.sources.tracked() if added else ()
    old_folders = paths.folders_of(before)
    for path in added[:_MOST_SETS]:
        if new_folder := next((up for up in paths.ancestors(path)[::-1] if up and up not in old_folders), ""):
            name, home = paths.basename(new_folder), paths.folder(new_folder)
            beside = [paths.basename(other) for other in old_folders if paths.folder(other) == home]
        else:
            name, home = file_references.first_name(path), paths.folder(path)
            ending = paths.basename(path).removeprefix(name)
            peers = (other for other in before if other.endswith(ending) and paths.folder(other) == home)
            beside = [paths.basename(other).removesuffix(ending) for other in peers if other in code.paths]
        beside = sorted(set(beside) - _NOT_MEMBERS)
        if len(beside) >= 3 and len(name) > 1 and name not in _NOT_MEMBERS:
            yield _GrownSet("file", Place(path), [name], beside[:: len(beside) // (lists.MOST_SIBLINGS + 1) + 1])


def _judge(code: Codebase, grown: _GrownSet) -> Iterator[Finding]:
    least = max(_LEAST_SHARE * len(grown.siblings), min(3, len(grown.siblings)))
    files = sorted({path for query in grown.queries for path in code.files_with(query) or ()} - {grown.cause.file})
    files = [path for path in files if sum(sibling in code.text(path) for sibling in grown.siblings) >= least]
    if grown.owner == lists.TEXT_KEYS:
        files = [path for path in files if zones.zone_of(path) == zones.LOCALE and zones.is_source_language(path)]
    lacking = {path: names for path in files if (names := _lacking(grown.added, code.text(path)))}
    known = code.files_with(Query(grown.added[0]))
    shared = {
        "siblings": len(grown.siblings),
        "followed": sum(path in code.diffs for path in files if path not in lacking),
        "left": len(lacking),
        "had_it": sum(path not in code.diffs for path in files if path not in lacking),
        "known": FEW if known is None else sum(path not in code.diffs for path in known),
    }
    found: dict[tuple[str, tuple[str, ...]], list[tuple[lists.Listing, dict[str, float]]]] = {}
    for path, names in lacking.items():
        listing = lists.listing(code.lines(path), {name: _in_code(code, name, path) for name in grown.siblings})
        if listing and len(listing.listed) >= least:
            measures = shared | {
                "share": len(listing.listed) / len(grown.siblings),
                "others": listing.others / len(listing.listed),
                "distinctive": sum(map(terms.is_distinctive, listing.listed)) / len(listing.listed),
                "in_change": path in code.diffs,
                "is_parallel": _is_parallel(path, grown.cause.file),
            }
            level = WARN if _is_telling(grown, listing, measures) else HINT
            found.setdefault((level, names), []).append((listing, measures))
    for (level, names), listings in found.items():
        best = max((measures for _, measures in listings), key=lambda measures: measures["share"])
        yield _finding(grown, level, names, [listing for listing, _ in listings])._replace(measures=best)


def _lacking(names: Sequence[str], text: str) -> tuple[str, ...]:
    """A short name is part of many words, so for it only the whole word counts."""
    text = text.lower()
    return tuple(
        name for name in names if not (terms.has(name.lower(), text) if len(name) < 6 else name.lower() in text)
    )


def _in_code(code: Codebase, name: str, path: str) -> list[Place]:
    places = code.places(name, [path])[:20]
    return [place for place in places if not is_comment(place.text, path)] if has_known_syntax(path) else places


def _is_parallel(first: str, second: str) -> bool:
    """Whether two files are of one series, as themes and locales are."""
    parts = first.split("/"), second.split("/")
    differing = sum(one != other for one, other in zip(*parts, strict=False))
    return len(parts[0]) == len(parts[1]) and differing == 1 and paths.suffix(first) == paths.suffix(second)


def _finding(grown: _GrownSet, level: str, names: Sequence[str], listings: Sequence[lists.Listing]) -> Finding:
    listed = [name for name in grown.siblings if all(name in listing.listed for listing in listings)]
    what = f"{quote_all(names)} {'is' if len(names) == 1 else 'are'} new"
    detail = f"{what} in {quote(grown.cause.file)}" if grown.kind == "member" else what
    detail += f", and missing beside {quote_all(listed) if listed else 'the others'}"
    places = [listing.last for listing in listings]
    return Finding(SIBLING, grown.kind, level, detail, grown.cause, places, f"Add {quote_all(names)} there.", names[0])


def _is_telling(grown: _GrownSet, listing: lists.Listing, measures: dict[str, float]) -> bool:
    """Whether the listing is of a kind that is meant to be complete. Most files that name siblings only use some."""
    place, share = listing.last, measures["share"]
    home, zone = zones.zone_of(grown.cause.file), zones.zone_of(place.file)
    is_an_index = file_references.first_name(place.file) in file_references.INDEX_FILES
    if grown.added[0].startswith("_") or (grown.kind == "member" and place.file.endswith(_KEPT_BY_TOOLS)):
        return False
    if grown.kind == "file":
        is_a_user = zone == zones.TEST or (place.text.startswith(("import ", "use ")) and not is_an_index)
        return share >= (0.75 if zone == zones.CONFIG else 0.9) and not is_a_user
    if grown.owner == lists.TEXT_KEYS:  # with several files of texts, another may have the key
        return share >= 0.75 and not (measures["had_it"] or measures["followed"]) and measures["known"] == 0
    if {zones.LOCALE, zones.STYLE} & {home, zone}:
        # A translator who catches up adds keys that another language had already.
        is_a_key = not measures["had_it"] if zone == zones.LOCALE else place.text.startswith(("--", "$", "@"))
        return home == zone and share >= 0.9 and bool(measures["is_parallel"]) and is_a_key
    return _is_telling_of_a_name(grown, listing, measures, is_an_index)


def _is_telling_of_a_name(
    grown: _GrownSet, listing: lists.Listing, measures: dict[str, float], is_an_index: bool
) -> bool:
    """Whether a name of the code is missing from a registry, a switch, the settings or a reference page."""
    place, share, is_new = listing.last, measures["share"], measures["known"] <= 1
    home, zone = zones.zone_of(grown.cause.file), zones.zone_of(place.file)
    if re.fullmatch(_REGISTERS, place.text) or (is_an_index and re.match(_EXPORTS, place.text)):
        is_above = paths.shared_depth(place.file, grown.cause.file) == place.file.count("/")
        return share == 1 and is_new and measures["distinctive"] >= 0.5 and is_above
    if zones.TEST in (home, zone):
        return False
    is_of_the_enum = grown.owner and re.search(rf"\b{grown.owner}(?:\.|::){re.escape(listing.listed[0])}\b", place.text)
    if re.match(_CASE, place.text) or (is_of_the_enum and len(listing.listed) >= 3):
        is_sure = is_new or measures["followed"] > 0 or bool(is_of_the_enum)
        return share == 1 and measures["others"] == 0 and is_sure
    if len(listing.listed) < 3:
        return False
    if all(name.isupper() and "_" in name for name in (*grown.added, *listing.listed)):
        return share >= 0.75 and is_new and zone in (zones.CONFIG, zones.DOC)
    if zone == zones.DOC:
        is_a_reference = len(listing.listed) >= 4 and measures["distinctive"] > 0.6 and not place.file.endswith(".html")
        return share >= 0.9 and is_new and is_a_reference and home != zones.DOC
    is_the_last = measures["followed"] >= 2 and measures["left"] == 1 and measures["distinctive"] >= 0.5
    return share == 1 and is_new and is_the_last
