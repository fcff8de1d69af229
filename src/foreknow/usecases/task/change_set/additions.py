"""Rules `sibling` and `derived`, before the edit: where the others of a new thing's kind are listed, and its migration."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from itertools import islice

from foreknow.base import paths, roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.redact.files import holds_secrets
from foreknow.domain.change_set import members
from foreknow.domain.change_set.entries import DERIVED, SIBLING, ChangeEntry, implied
from foreknow.domain.diff.terms import is_distinctive
from foreknow.domain.findings import orm, zones
from foreknow.domain.task import vocabulary
from foreknow.domain.task.edit_kind import Addition
from foreknow.domain.task.evidence import LikelyFile, quoted_list
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import CALLABLES, CONTAINERS, Symbol, container_of, simple_name
from foreknow.search import terms
from foreknow.usecases.task.change_set.holders import Holders
from foreknow.usecases.task.name_lookup import is_product_code
from foreknow.usecases.task.task_search import TaskSearch

_LISTS_ALL, _LISTS_MOST, _POSSIBLE = 0.5, 0.4, 0.1
_MIGRATION = 0.8
_LEAST_SHARE = 0.6  # of a set's members
_MOST_HOLDERS, _MOST_READ, _MOST_LISTINGS = 300, 30, 8
_MANY_FIELDS = 6
_MOST_LIKE_IT = 25  # files
_SHAPE_WORDS = frozenset({"form", "serializer", "schema", "dto", "type", "resource", "request", "admin", "factory"})
_PLUG_INS = frozenset(
    {"agent", "command", "engine", "extension", "protocol", "rule", "source", "strategy", "transport"}
)
_OF_TRANSLATIONS = ("translations", "locales")  # folders
_NO_LISTS = (zones.RECORD, zones.LOCALE, zones.STYLE)
_MODEL_WORDS = frozenset({"model", "entity", "entitie", "schema"})


class _Set(NamedTuple):
    """The existing members of the set that the new thing joins."""

    path: str  # of the file that defines them, or of their folder with a `/`
    line: int
    name: str  # of the class, the enum or the constant, if there is one
    members: list[str]


def places_for(
    added: Addition, graph: CodeGraph, found: TaskSearch, likely: Sequence[LikelyFile], holders: Holders
) -> Iterator[ChangeEntry]:
    """Yields the files that a new member, field or plug-in must be added to."""
    like_it = list(_places_of_example(added.like, holders)) if added.like else []
    yield from like_it
    for grown in _sets_joined(added, graph, found, likely, holders):
        if grown.name and (added.is_field or (added.name and _is_model(grown, holders))):
            grown = yield from _database_files(grown, added, graph, holders)
        if like_it or len(grown.members) < (2 if grown.name or all(map(is_distinctive, grown.members)) else 3):
            continue
        listings, is_folder = _listings(grown, added.is_field, holders), grown.path.endswith("/")
        if is_folder and not any(entry.confidence >= _LISTS_MOST for entry in listings):
            continue  # nothing shows that its files are a set
        detail = f"{'holds' if is_folder else 'has'} {quoted_list(grown.members)}, which the new one joins"
        yield implied(grown.path, _LISTS_ALL, SIBLING, detail, grown.line, grown.members)
        yield from listings
        return


def _places_of_example(example: str, holders: Holders) -> Iterator[ChangeEntry]:
    """A file that is named for the example gets a twin, and one that only mentions it gets a line more."""
    held = holders.of_feature(simple_name(example)).files
    key = "".join(terms.pieces(example))
    # A text is written once, and translated later.
    held = [
        holder for holder in held if zones.zone_of(holder.path) != zones.RECORD and not _is_translation(holder.path)
    ]
    for path, line, spelling in held if len(held) <= _MOST_LIKE_IT else ():
        if key not in "".join(terms.pieces(path)):
            yield implied(
                path, _LISTS_ALL, SIBLING, f"has {quoted_list([spelling])}, which the new one is like", line, [spelling]
            )
            continue
        yield ChangeEntry(path, 0)  # it is to be copied, not changed
        if home := next((up for up in paths.ancestors(path) if key not in "".join(terms.pieces(up))), ""):
            yield implied(f"{home}/", _LISTS_ALL, SIBLING, f"holds {path[len(home) + 1 :]}, which the new one is like")


def _is_translation(path: str) -> bool:
    is_a_locale = zones.zone_of(path) == zones.LOCALE or paths.basename(paths.folder(path)) in _OF_TRANSLATIONS
    return is_a_locale and zones.zone_of(path) != zones.CODE and not zones.is_source_language(path)


def _sets_joined(
    added: Addition, graph: CodeGraph, found: TaskSearch, likely: Sequence[LikelyFile], holders: Holders
) -> Iterator[_Set]:
    """Yields the sets that the task may mean, surest first: a definition, a family of settings, or a folder."""
    texts = holders.texts
    for symbol in _containers(added, graph, found, likely):
        listed = members.members_of(symbol.path, texts.lines(symbol.path), symbol.line)
        header = "".join(texts.lines(symbol.path)[symbol.line - 1 : symbol.line])
        is_named = added.name and any(
            place == (symbol.path, symbol.qualname) for name in found.names for place in name.places
        )
        is_a_key = is_named and not added.name.startswith("_")
        if added.is_field or is_a_key or members.is_enumeration(header, listed):
            yield _Set(symbol.path, symbol.line, simple_name(symbol.qualname), listed)
    for path in (file.path for file in likely[:3] if added.name and not holds_secrets(file.path)):
        family = members.family_of(added.name, texts.text(path)) if zones.zone_of(path) != zones.RECORD else []
        yield _Set(path, holders.holder(path, family).line, "", family)
    if added.is_field:
        for path in (path for name in orm.SCHEMA_FILES for path in graph.files_named(name)):
            for word in found.parsed.words[: 2 * len(added.words) + 6]:
                if word not in added.words and (line := members.table_line(word, texts.text(path))):
                    yield _Set(path, line, word, members.members_of(path, texts.lines(path), line))
    elif added.words and (added.name or len(set(added.words) - vocabulary.GRAMMAR) > 1):
        noun = added.words[-1].removesuffix("s")
        if noun in vocabulary.FEATURES | vocabulary.LOCALES | _PLUG_INS or noun.endswith(("er", "or")):
            yield from _folders_of_kind(noun, graph)


def _containers(added: Addition, graph: CodeGraph, found: TaskSearch, likely: Sequence[LikelyFile]) -> list[Symbol]:
    """Returns the classes, enums and constants that the task names, or spells out: "an order status"."""
    named = [
        symbol
        for name in found.names
        if name.mention.text not in (added.name, added.like) and len(name.places) <= 3
        for place in name.places
        for symbol in graph.symbols_named(place.symbol) if place.symbol and symbol.path == place.path
    ]  # fmt: skip
    said = {stem for word in found.parsed.words for stem in terms.stems(word)}
    described = {stem for word in (*added.words[-1:], *added.into) for stem in terms.stems(word)}
    spelled = [
        symbol
        for file in likely[:5]
        if is_product_code(file.path)
        for symbol in graph.symbols_in(file.path)
        if not container_of(symbol.qualname)
        and (stems := set(terms.stems(symbol.qualname)))
        and (stems - {"base"} or stems) <= said
        and (added.is_field or described & stems)
    ]
    spelled.sort(
        key=lambda symbol: (
            -len(terms.stems(symbol.qualname)),
            _MODEL_WORDS.isdisjoint(roles.singular_words(symbol.path)),
        )
    )
    is_behaviour = not {"method", "function", "helper", *vocabulary.PARAMETERS}.isdisjoint(added.words)
    sets = [symbol for symbol in (*named, *spelled) if symbol.kind in CONTAINERS or symbol.qualname[:1].isupper()]
    return [symbol for symbol in sets if symbol.kind not in (*CALLABLES, "field") and not is_behaviour][:3]


def _folders_of_kind(noun: str, graph: CodeGraph) -> Iterator[_Set]:
    """Yields the folder that holds things of a kind, as notifiers/ does for "a Telegram notifier"."""
    nouns = vocabulary.LOCALES if noun in vocabulary.LOCALES else [noun]
    names = {form for word in nouns for form in (word, f"{word}s")} if noun not in vocabulary.BROAD else ()
    folders = sorted(
        folder for name in names for spelling in (name, name.title()) for folder in graph.folders_named(spelling)
    )
    for folder in (
        folder
        for folder in folders
        if not roles.is_test(f"{folder}/x") and zones.zone_of(f"{folder}/x.c") != zones.RECORD
    ):
        inside = (
            path[len(folder) + 1 :]
            for path in graph.paths_containing(f"{folder}/", 2000)
            if path.startswith(f"{folder}/")
        )
        children = {name.partition("/")[0].partition(".")[0] for name in inside if not roles.has_test_name(name)}
        kept = sorted(
            name for name in children if name[:1].isalpha() and name not in ("index", "mod", "base", "README")
        )
        yield _Set(f"{folder}/", 0, "", kept)


def _is_model(grown: _Set, holders: Holders) -> bool:
    """Whether a library maps the set's class to a table."""
    mapper = orm.mapper_of(grown.path, holders.texts.text(grown.path))
    return mapper is not None and orm.declares_a_column(mapper, holders.texts.lines(grown.path)[grown.line :][:30])


def _database_files(
    grown: _Set, added: Addition, graph: CodeGraph, holders: Holders
) -> Generator[ChangeEntry, None, _Set]:
    """Yields a model's schema files and its folder of migrations, and returns the set with the columns of its table."""
    is_stored = _is_model(grown, holders) or "column" in added.words
    for path in (path for name in orm.SCHEMA_FILES for path in graph.files_named(name) if not roles.is_test(path)):
        if line := members.table_line(grown.name, holders.texts.text(path)):
            is_stored = True
            yield implied(path, _MIGRATION, DERIVED, f"has the table of {quoted_list([grown.name])}", line)
            grown = grown._replace(members=members.members_of(path, holders.texts.lines(path), line) or grown.members)
    mapper = orm.mapper_of(grown.path, holders.texts.text(grown.path))
    is_stored = is_stored or not _MODEL_WORDS.isdisjoint(roles.singular_words(grown.path))
    if is_stored and len(grown.members) < 2:
        yield implied(grown.path, _LISTS_ALL, SIBLING, f"defines {quoted_list([grown.name])}", grown.line)
    if is_stored and (folder := orm.migrations_folder(set(graph.files()), grown.path, mapper)):
        yield implied(folder, _MIGRATION, DERIVED, f"a new field of {quoted_list([grown.name])} needs a migration here")
    return grown


def _listings(grown: _Set, is_field: bool, holders: Holders) -> list[ChangeEntry]:
    """Returns the files that list most of the members, fullest first."""
    sample = members.sample(grown.members)
    rarity: Counter[str] = Counter()
    for name in [*sample, *[grown.name] * bool(grown.name)]:
        files = holders.proposed_for(members.spellings(name))
        rarity.update(dict.fromkeys(files, 1 + (len(files) <= _MOST_HOLDERS) + (len(files) <= _MOST_READ)))
    others = (path for path in sorted(rarity, key=lambda path: (-rarity[path], path)) if path != grown.path)
    entries = []
    for path in islice(
        (path for path in others if zones.zone_of(path) not in _NO_LISTS and not _is_translation(path)), _MOST_READ
    ):
        text = holders.texts.text(path)
        # A table's columns may be scattered over queries, and over a single file of migrations.
        listed = members.listing(sample, text, is_close=not is_field)
        if chance := _chance_of(path, text, len(listed.names), len(sample), grown.name if is_field else ""):
            detail = f"lists {quoted_list(listed.names)}" + f" of {quoted_list([grown.name])}" * bool(grown.name)
            entries.append(implied(path, chance, SIBLING, detail, listed.line, listed.names))
    return sorted(entries, key=lambda entry: (-entry.confidence, -len(entry.names)))[:_MOST_LISTINGS]


def _chance_of(path: str, text: str, listed: int, total: int, model: str) -> float:
    """Returns the chance that a file which has some of the members needs the new one. `model` is given for a field."""
    knows_the_model = bool(model) and "".join(roles.singular_words(model)) in text.lower().replace("_", "")
    is_a_shape = knows_the_model and listed >= 2 and not _SHAPE_WORDS.isdisjoint(roles.singular_words(path))
    is_a_copy = knows_the_model and listed >= max(_MANY_FIELDS, total / 2)
    if not (is_a_shape or is_a_copy or listed >= max(_LEAST_SHARE * total, min(3, total))):
        return 0
    if zones.zone_of(path) == zones.TEST and not (is_a_shape or is_a_copy):  # most tests only use what they name
        return _POSSIBLE
    return (
        _LISTS_ALL
        if listed == total
        else _LISTS_MOST
        if is_a_shape or is_a_copy or listed >= 0.75 * total
        else _POSSIBLE
    )
