"""Settles where each name of a task points, and what the task will edit."""

from collections.abc import Sequence

from foreknow.base import paths
from foreknow.domain.task import clarity, names
from foreknow.domain.task.grounding import Name, Place
from foreknow.domain.task.names import EDIT, PATH, WORD, Reading
from foreknow.graph.index import CodeGraph
from foreknow.usecases.task.likely_files import Likely
from foreknow.usecases.task.task_names import Lookup, is_product_code

_MOST_TARGETS = 24
_MOST_PLACES = 4  # a name that is only mentioned, and has more definitions than this, points nowhere
_EVERY = frozenset({"all", "every", "each", "both", "everywhere"})
_LIKELY_ENOUGH, _CLOSE_TO_BEST = 0.2, 0.5


def ground(lookup: Lookup, reading: Reading) -> list[Name]:
    said = set(clarity.details_in(reading.words))
    found = [lookup.ground(mention) for mention in reading.mentions]
    found = [_narrowed(name, found, said) for name in found if name.places or name.mention.kind != WORD]
    if not _EVERY.isdisjoint(reading.words) or len(reading.words) > clarity.SHORT_TASK:
        return found
    return [name._replace(rivals=_rivals(lookup.graph, name)) for name in found]


def _narrowed(name: Name, everything: list[Name], said: set[str]) -> Name:
    """Of several places, keeps those that the rest of the task points to, and product code before tests."""
    if len(name.places) < 2:
        return name
    others = [other for other in everything if other is not name]
    files = {place.path for other in others for place in other.places}
    classes = {place.symbol for other in others for place in other.places} - {""}
    folders = tuple(f"/{paths.join(one.mention.text)}/" for one in others if one.mention.kind == PATH)
    places = name.places
    for kept in (
        {place for place in places if place.symbol.rpartition(".")[0] in classes},
        {place for place in places if any(folder in f"/{place.path}/" for folder in folders)},
        {place for place in places if place.path in files},
        {place for place in places if is_product_code(place.path)},
        {place for place in places if _homes(place) & (said - {name.mention.text.lower()})},
    ):
        places = tuple(place for place in places if place in kept) or places
    return name._replace(places=places)


def _homes(place: Place) -> set[str]:
    """The plain words by which a task may point to a place."""
    home = [paths.basename(paths.folder(place.path)), paths.stem(place.path), place.symbol.rpartition(".")[0]]
    return {word.strip("_").lower() for word in home}


def _rivals(graph: CodeGraph, name: Name) -> tuple[str, ...]:
    """The files of a name to edit, if they have nothing to do with each other."""
    top_level = [place for place in name.places if "." not in place.symbol]
    files = list(dict.fromkeys(place.path for place in top_level or name.places))
    if name.mention.role != EDIT or len(files) < 2:
        return ()
    if not name.places[0].symbol:
        return tuple(files)
    if name.mention.kind == WORD and not name.places[0].symbol.endswith(name.mention.text):
        return ()  # it may be just a word
    if not is_product_code(files[0]):  # tests often set a name that the product only reads
        return ()
    # A wrapper and what it wraps, overrides of one method, a header and its source, or one file for each platform.
    linked = {
        path for file in files for link in graph.dependencies(file) if link.path in files for path in (file, link.path)
    }
    is_one_package = all(path.endswith(".go") for path in files) and len(set(map(paths.folder, files))) == 1
    is_one_thing = linked == set(files) or (is_one_package and bool(top_level))
    return () if is_one_thing else tuple(files)


def stated(found: Sequence[Name]) -> list[Name]:
    """The names that the task says to edit. One to create may be taken in a file that the task does not touch."""
    return [
        name
        for name in found
        if name.places and (name.mention.role == EDIT or (name.mention.role == names.NEW and name.mention.kind == PATH))
    ]


def certain(reading: Reading, found: Sequence[Name]) -> list[str]:
    """The files that a short task leaves no doubt about."""
    if len(reading.words) > clarity.SHORT_TASK:
        return []
    sure = [name for name in stated(found) if not name.rivals and (name.mention.kind != WORD or len(name.places) == 1)]
    return list(dict.fromkeys(place.path for name in sure for place in name.places))


def of_request(found: Sequence[Name]) -> list[Place]:
    """Of a short task: what it says to edit; failing that, what it names."""
    telling = [name for name in found if 0 < len(name.places) <= _MOST_PLACES and not name.mention.pasted]
    # "the typo in auth.js" edits that file, whatever else the task names.
    chosen = [*(stated(found) or telling), *(name for name in telling if name.mention.kind == PATH)]
    return _narrowest([place for name in chosen for place in name.places])


def of_report(found: Sequence[Name], likely: Sequence[Likely]) -> list[Place]:
    """A long text names much in passing, so a definition counts only in a likely file."""
    first = {file.path for file in likely[:3]}
    named = [place for name in stated(found) for place in name.places if not place.symbol or place.path in first]
    return _narrowest([*guessed(likely), *named])


def guessed(likely: Sequence[Likely]) -> list[Place]:
    floor = max(_LIKELY_ENOUGH, _CLOSE_TO_BEST * likely[0].confidence) if likely else 0
    files = [*likely[:1], *(file for file in likely[1:3] if file.confidence >= floor)]
    return [Place(file.path, name) for file in files for name in [one.qualname for one in file.symbols] or [""]]


def _narrowest(places: Sequence[Place]) -> list[Place]:
    """In "verifyToken in auth.js" the target is the function, not the file; in "parse in Reader", not the class."""
    wider = {Place(place.path) for place in places if place.symbol}
    wider |= {Place(place.path, place.symbol.rpartition(".")[0]) for place in places if "." in place.symbol}
    return [place for place in dict.fromkeys(places) if place not in wider][:_MOST_TARGETS]
