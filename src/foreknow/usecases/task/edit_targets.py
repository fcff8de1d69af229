"""Chooses among the definitions of each name in a task, and decides which places the task will edit."""

from collections.abc import Sequence
from itertools import islice, pairwise

from foreknow.base import paths
from foreknow.domain.task import clarity, edit_kind, names
from foreknow.domain.task.evidence import LikelyFile
from foreknow.domain.task.grounding import GroundedName, Place
from foreknow.domain.task.names import EDIT, PATH, WORD, ParsedTask
from foreknow.domain.task.vocabulary import DESCRIPTORS, POLITE, VERBS
from foreknow.graph.index import CodeGraph
from foreknow.usecases.task.name_lookup import NameLookup, is_product_code

_MOST_TARGETS = 24
_MOST_PLACES = 4  # a name with more definitions is a target only if the task says to edit it
_WORDS_FOR_ALL = frozenset({"all", "every", "each", "both", "everywhere"})
_KINDS_OF_TYPE = frozenset({"class", "enum", "interface", "protocol", "struct", "trait"})
_LIKELY_ENOUGH, _CLOSE_TO_BEST = 0.2, 0.5


def ground_names(lookup: NameLookup, parsed: ParsedTask) -> list[GroundedName]:
    """Looks up every name in a task, narrows its definitions by the rest of the task, and marks ambiguous names."""
    details = set(clarity.detail_words(parsed.words)) - DESCRIPTORS
    pairs = pairwise(token.text for token in parsed.tokens)
    types = {name for name, following in pairs if following in _KINDS_OF_TYPE}
    grounded = [lookup.ground(mention) for mention in parsed.mentions]
    grounded = [
        _narrow_places(name, grounded, details, name.mention.text in types)
        for name in grounded
        if name.places or name.mention.kind != WORD
    ]
    if not _WORDS_FOR_ALL.isdisjoint(parsed.words) or len(parsed.words) > clarity.SHORT_TASK:
        return grounded
    # A rename means every place that has the name, so there is nothing to choose.
    renamed = [name.text for name in edit_kind.vanishing_names(parsed) if name.action == edit_kind.RENAME]
    return [
        name
        if name.mention.text in renamed and name.mention.kind != PATH
        else name._replace(rival_files=_rival_files(lookup.graph, name))
        for name in grounded
    ]


def _narrow_places(
    name: GroundedName, grounded: list[GroundedName], details: set[str], is_a_type: bool
) -> GroundedName:
    """Keeps the places of a name that the rest of the task points to, and prefers product code to tests."""
    if len(name.places) < 2:
        return name
    others = [other for other in grounded if other is not name]
    files = {place.path for other in others for place in other.places}
    classes = {place.symbol for other in others for place in other.places} - {""}
    folders = tuple(f"/{paths.join(other.mention.text)}/" for other in others if other.mention.kind == PATH)
    places = name.places
    for kept in (
        {place for place in places if place.symbol.rpartition(".")[0] in classes},
        {place for place in places if any(folder in f"/{place.path}/" for folder in folders)},
        {place for place in places if place.path in files},
        {place for place in places if is_product_code(place.path)},
        {place for place in places if is_a_type and "." not in place.symbol},
        {place for place in places if _place_words(place) & (details - {name.mention.text.lower()})},
    ):
        places = tuple(place for place in places if place in kept) or places
    return name._replace(places=places)


def _place_words(place: Place) -> set[str]:
    """Returns the words by which a task may refer to a place: the names of its folder, its file and its class."""
    words = [paths.basename(paths.folder(place.path)), paths.stem(place.path), place.symbol.rpartition(".")[0]]
    return {word.strip("_").lower() for word in words}


def _rival_files(graph: CodeGraph, name: GroundedName) -> tuple[str, ...]:
    """Returns the files that define a name to edit, if there are several and they are unrelated."""
    top_level = [place for place in name.places if "." not in place.symbol]
    files = list(dict.fromkeys(place.path for place in top_level or name.places))
    if name.mention.role != EDIT or len(files) < 2:
        return ()
    if not name.places[0].symbol:
        return tuple(files)
    if name.mention.kind == WORD and not name.places[0].symbol.endswith(name.mention.text):
        return ()  # it may be just a word
    if not is_product_code(files[0]):  # tests often define a name that the product code only reads
        return ()
    # Related files are one target: a wrapper and what it wraps, overrides, a header and its source, platform variants.
    linked = {
        path for file in files for link in graph.dependencies(file) if link.path in files for path in (file, link.path)
    }
    is_one_package = all(path.endswith(".go") for path in files) and len(set(map(paths.folder, files))) == 1
    are_related = linked == set(files) or (is_one_package and bool(top_level))
    return () if are_related else tuple(files)


def names_to_edit(grounded: Sequence[GroundedName]) -> list[GroundedName]:
    """Returns the existing names that the task says to edit.

    A symbol to create is left out, because an unrelated file may already define one of that name.
    """
    return [
        name
        for name in grounded
        if name.places and (name.mention.role == EDIT or (name.mention.role == names.NEW and name.mention.kind == PATH))
    ]


def is_report(parsed: ParsedTask) -> bool:
    """Whether a task has several lines or pasted text, and does not open with a verb."""
    return _has_lines(parsed) and not _opens_with_a_verb(parsed)


def is_request(parsed: ParsedTask) -> bool:
    """Whether a task is one paragraph that opens with a verb."""
    return not _has_lines(parsed) and _opens_with_a_verb(parsed)


def _has_lines(parsed: ParsedTask) -> bool:
    return parsed.has_paste or any(token.text == "\n" for token in parsed.tokens)


def _opens_with_a_verb(parsed: ParsedTask) -> bool:
    return not VERBS.isdisjoint(islice((word for word in parsed.words if word not in POLITE), 1))


def certain_files(parsed: ParsedTask, grounded: Sequence[GroundedName]) -> list[str]:
    """Returns the files that a short request unambiguously says to edit.

    A report has none, however few its words: what it names is where the fault shows, and often not where it is.
    """
    if len(parsed.words) > clarity.SHORT_TASK or is_report(parsed):
        return []
    unambiguous = [
        name
        for name in names_to_edit(grounded)
        if not name.rival_files and (name.mention.kind != WORD or len(name.places) == 1)
    ]
    return list(dict.fromkeys(place.path for name in unambiguous for place in name.places))


def short_task_targets(grounded: Sequence[GroundedName]) -> list[Place]:
    """Returns what a short task says to edit or, failing that, what it names."""
    specific = [name for name in grounded if 0 < len(name.places) <= _MOST_PLACES and not name.mention.is_pasted]
    # "the typo in auth.js" edits that file, whatever else the task names.
    chosen = [*(names_to_edit(grounded) or specific), *(name for name in specific if name.mention.kind == PATH)]
    return _narrowest([place for name in chosen for place in name.places])


def long_task_targets(grounded: Sequence[GroundedName], likely: Sequence[LikelyFile]) -> list[Place]:
    """Returns the targets of a long task, such as a bug report: the guessed ones, and what it says to edit.

    A long text names much in passing, so a named definition counts only if it is in one of the likeliest files.
    """
    top_files = {file.path for file in likely[:3]}
    named = [
        place
        for name in names_to_edit(grounded)
        for place in name.places
        if not place.symbol or place.path in top_files
    ]
    return _narrowest([*guessed_targets(likely), *named])


def guessed_targets(likely: Sequence[LikelyFile]) -> list[Place]:
    """Returns the likely definitions of the best file, and of the next two if they are nearly as likely."""
    floor = max(_LIKELY_ENOUGH, _CLOSE_TO_BEST * likely[0].confidence) if likely else 0
    files = [*likely[:1], *(file for file in likely[1:3] if file.confidence >= floor)]
    return [Place(file.path, name) for file in files for name in [symbol.qualname for symbol in file.symbols] or [""]]


def _narrowest(places: Sequence[Place]) -> list[Place]:
    """Drops each place that contains another. In "verifyToken in auth.js" the target is the function, not the file."""
    wider = {Place(place.path) for place in places if place.symbol}
    wider |= {Place(place.path, place.symbol.rpartition(".")[0]) for place in places if "." in place.symbol}
    return [place for place in dict.fromkeys(places) if place not in wider][:_MOST_TARGETS]
