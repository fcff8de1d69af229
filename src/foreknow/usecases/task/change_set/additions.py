"""Rules `sibling` and `derived`, before the edit: where a new thing's siblings are listed, and its migration."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from itertools import filterfalse, islice

from foreknow.base import paths, roles
from foreknow.domain.change_set import members
from foreknow.domain.change_set.entries import DERIVED, SIBLING, ChangeEntry, implied
from foreknow.domain.diff.terms import is_distinctive
from foreknow.domain.findings import orm, zones
from foreknow.domain.task.edit_kind import Addition
from foreknow.domain.task.evidence import LikelyFile, line_with, quoted_list
from foreknow.domain.task.grounding import Place
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import simple_name
from foreknow.search import terms
from foreknow.usecases.task.change_set.grown_sets import (
    MODEL_WORDS,
    GrownSet,
    is_a_bare_field,
    is_model,
    models_of_table,
    sets_joined,
)
from foreknow.usecases.task.change_set.holders import Holders, is_kept_up, is_translation
from foreknow.usecases.task.task_search import TaskSearch

_LISTS_ALL, _LISTS_MOST, _POSSIBLE = 0.5, 0.4, 0.1
_MIGRATION = 0.8
_LEAST_SHARE, _MOST_SHARE = 0.6, 0.75  # of a set's members
_MOST_HOLDERS, _MOST_READ, _MOST_LISTINGS = 300, 30, 8
_FEW_FIELDS, _MANY_FIELDS = 3, 6
_MOST_LIKE_IT = 25  # files
_SHAPE_WORDS = frozenset({"form", "serializer", "schema", "dto", "type", "resource", "request", "admin", "factory"})
_NO_LISTS = (zones.LOCALE, zones.STYLE)


def places_for(
    added: Addition, graph: CodeGraph, found: TaskSearch, likely: Sequence[LikelyFile], holders: Holders
) -> Iterator[ChangeEntry]:
    """Yields the files that a new member, field or plug-in must be added to."""
    like_it = list(_places_of_example(added.like, holders)) if added.like else []
    yield from like_it
    if added.words[-1:] in (["index"], ["constraint"]):
        yield from _migration_for_an_index(added, graph, found, holders)
    if is_a_bare_field(added, graph, holders):
        added = added._replace(words=[*added.words, "field"])
    for grown in sets_joined(added, graph, found, likely, holders):
        if grown.name and (added.is_field or (added.name and is_model(grown, holders))):
            grown = yield from _database_files(grown, added, graph, holders)
        if like_it or len(grown.members) < (2 if grown.name or all(map(is_distinctive, grown.members)) else 3):
            continue
        listings, is_folder = _listings(grown, added.is_field, holders), grown.path.endswith("/")
        if grown.prefix:
            values = [name.removeprefix(grown.prefix) for name in grown.members]
            listings += _listings(grown._replace(members=values), added.is_field, holders)
        is_listed = any(entry.confidence >= _LISTS_MOST for entry in listings)
        if is_folder and not is_listed and not _are_named_for(added.words[-1], grown.members):
            continue  # nothing shows that its files are a set
        yield _home(grown)
        yield from listings
        return


def _are_named_for(noun: str, files: Sequence[str]) -> bool:
    """Whether most files have their kind in their name, as slack_agent.rb does."""
    kind = set(roles.singular_words(noun))
    return sum(kind <= set(roles.singular_words(name)) for name in files) >= _MOST_SHARE * len(files)


def _home(grown: GrownSet) -> ChangeEntry:
    kin = f"{'holds' if grown.path.endswith('/') else 'has'} {quoted_list(grown.members)}, which the new one joins"
    detail = f"defines {quoted_list([grown.name])}, which the task adds to" if grown.name else kin
    return implied(grown.path, _LISTS_ALL, SIBLING, detail, grown.line, grown.members[-3:])._replace(is_home=True)


def _places_of_example(example: str, holders: Holders) -> Iterator[ChangeEntry]:
    """A file that is named for the example gets a twin, and one that only mentions it gets a line more."""
    held = holders.of_feature(simple_name(example)).files
    key = "".join(terms.pieces(example))
    # A text is written once, and translated later.
    held = [holder for holder in held if is_kept_up(holder.path) and not is_translation(holder.path)]
    for path, line, spelling in held if len(held) <= _MOST_LIKE_IT else ():
        if key not in "".join(terms.pieces(path)):
            detail = f"has {quoted_list([spelling])}, which the new one is like"
            yield implied(path, _LISTS_ALL, SIBLING, detail, line, [spelling])
            continue
        yield ChangeEntry(path, 0)  # it is to be copied, not changed
        if home := next((up for up in paths.ancestors(path) if key not in "".join(terms.pieces(up))), ""):
            yield implied(f"{home}/", _LISTS_ALL, SIBLING, f"holds {path[len(home) + 1 :]}, which the new one is like")


def _database_files(
    grown: GrownSet, added: Addition, graph: CodeGraph, holders: Holders
) -> Generator[ChangeEntry, None, GrownSet]:
    """Yields a model's schema files and its folder of migrations, and returns the set with the columns of its table."""
    is_stored = is_model(grown, holders) or "column" in added.words
    for path in (path for name in orm.SCHEMA_FILES for path in graph.files_named(name) if not roles.is_test(path)):
        if line := members.table_line(grown.name, holders.texts.text(path)):
            is_stored = True
            yield implied(path, _MIGRATION, DERIVED, f"has the table of {quoted_list([grown.name])}", line)
            grown = grown._replace(members=members.members_of(path, holders.texts.lines(path), line) or grown.members)
    mapper = orm.mapper_of(grown.path, holders.texts.text(grown.path))
    is_stored = is_stored or not MODEL_WORDS.isdisjoint(roles.singular_words(grown.path))
    if is_stored and len(grown.members) < 2:
        yield _home(grown)
    if is_stored and (folder := orm.migrations_folder(set(graph.files()), grown.path, mapper)):
        yield implied(folder, _MIGRATION, DERIVED, f"a new field of {quoted_list([grown.name])} needs a migration here")
    return grown


def _migration_for_an_index(
    added: Addition, graph: CodeGraph, found: TaskSearch, holders: Holders
) -> Iterator[ChangeEntry]:
    """Yields the folder of migrations for the model that the task names, or whose table it names: `events.kind`."""
    stated = [place for known in found.names for place in known.places if place.symbol and place.path in found.stated]
    models = [place for place in stated if orm.mapper_of(place.path, holders.texts.text(place.path))]
    tables = [[known.mention.text.partition(".")[0]] for known in found.names if "." in known.mention.text]
    models += [
        Place(model.path, model.qualname) for table in (*tables, added.into) for model in models_of_table(table, graph)
    ]
    for path, name in models[:1]:
        if folder := orm.migrations_folder(set(graph.files()), path, orm.mapper_of(path, holders.texts.text(path))):
            yield implied(folder, _MIGRATION, DERIVED, f"a change to {quoted_list([name])} needs a migration here")


def _listings(grown: GrownSet, is_field: bool, holders: Holders) -> list[ChangeEntry]:
    """Returns the files that list most of the members, fullest first."""
    sample = members.sample(grown.members)
    rarity: Counter[str] = Counter()
    for name in [*sample, *[grown.name] * bool(grown.name)]:
        files = holders.proposed_for(members.spellings(name))
        rarity.update(dict.fromkeys(files, 1 + (len(files) <= _MOST_HOLDERS) + (len(files) <= _MOST_READ)))
    others = [
        path for path in rarity if path != grown.path and is_kept_up(path) and zones.zone_of(path) not in _NO_LISTS
    ]
    best_first = sorted(others, key=lambda path: (-rarity[path], path))
    entries = []
    for path in islice(filterfalse(is_translation, best_first), _MOST_READ):
        text = holders.texts.text(path)
        # A table's columns may be scattered over queries, and over a single file of migrations.
        listed = members.listing(sample, text, is_close=not is_field)
        if len(listed.names) <= (_FEW_FIELDS if is_field else 2) and _may_be_chance(
            listed.names, grown.name, path, text
        ):
            continue
        if chance := _chance_of(path, text, len(listed.names), len(sample), grown.name if is_field else ""):
            detail = f"lists {quoted_list(listed.names)}" + f" of {quoted_list([grown.name])}" * bool(grown.name)
            entries.append(implied(path, chance, SIBLING, detail, listed.line, listed.names))
    return sorted(entries, key=lambda entry: (-entry.confidence, -len(entry.names)))[:_MOST_LISTINGS]


def _may_be_chance(listed: Sequence[str], model: str, path: str, text: str) -> bool:
    """Whether a file has only common words such as `name` and `value`, as any may, and does not name their set."""
    if any(map(is_distinctive, listed)):
        return False
    return not (set(roles.singular_words(model)) <= set(roles.singular_words(path)) or line_with(model, text))


def _chance_of(path: str, text: str, listed: int, total: int, model: str) -> float:
    """Returns the chance that a file which has some of the members needs the new one. `model` is given for a field."""
    knows_the_model = bool(model) and "".join(roles.singular_words(model)) in (path + text).lower().replace("_", "")
    is_a_shape = knows_the_model and listed >= 2 and not _SHAPE_WORDS.isdisjoint(roles.singular_words(path))
    is_a_copy = knows_the_model and listed >= max(_MANY_FIELDS, total / 2)
    if not (is_a_shape or is_a_copy or listed >= max(_LEAST_SHARE * total, min(3, total))):
        return 0
    if zones.zone_of(path) == zones.TEST and not (is_a_shape or is_a_copy):  # most tests only use what they name
        return _POSSIBLE
    if listed == total:
        return _LISTS_ALL
    return _LISTS_MOST if is_a_shape or is_a_copy or listed >= _MOST_SHARE * total else _POSSIBLE
