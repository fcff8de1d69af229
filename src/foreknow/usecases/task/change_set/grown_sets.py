"""Finds the set that a task adds to: a class or an enum, a table, a family of settings, or a folder of plug-ins."""

from collections.abc import Iterator, Sequence
from itertools import islice

from foreknow.base import roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.redact.files import holds_secrets
from foreknow.domain.change_set import members
from foreknow.domain.findings import orm, zones
from foreknow.domain.task import vocabulary
from foreknow.domain.task.edit_kind import Addition
from foreknow.domain.task.evidence import LikelyFile
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import CALLABLES, CONTAINERS, Symbol, container_of, simple_name
from foreknow.search import terms
from foreknow.usecases.task.change_set.holders import Holders
from foreknow.usecases.task.change_set.prefixed_constants import prefixed_constants
from foreknow.usecases.task.name_lookup import is_product_code
from foreknow.usecases.task.task_search import TaskSearch

MODEL_WORDS = frozenset({"model", "entity", "entitie", "schema"})  # in the path of a table's class

_BEHAVIOUR = vocabulary.PARAMETERS | {"method", "function", "helper"}
_NO_PLUG_INS = ("index", "mod", "base", "README")
_MOST_SETS = 3
_MOST_IN_A_FOLDER = 2000


class GrownSet(NamedTuple):
    """The existing members of the set that the new thing joins."""

    path: str  # of the file that defines them, or of their folder with a `/`
    line: int
    name: str  # of the class, the enum or the constant, if there is one
    members: list[str]
    prefix: str = ""  # that all the members have, and that other languages leave out


def sets_joined(
    added: Addition, graph: CodeGraph, found: TaskSearch, likely: Sequence[LikelyFile], holders: Holders
) -> Iterator[GrownSet]:
    """Yields the sets that the task may mean, surest first: a definition, a family of settings, or a folder."""
    texts = holders.texts
    named = _named_definitions(added, graph, found)
    by_words = [*models_of_table(added.into if added.is_field else (), graph), *_enums_named_by(added, graph, found)]
    spelled = _spelled_definitions(added, graph, found, likely)
    definitions = filter(_may_have_members, dict.fromkeys([*named, *by_words, *spelled]))
    for symbol in islice(definitions, _MOST_SETS) if _BEHAVIOUR.isdisjoint(added.words) else ():
        listed = members.members_of(symbol.path, texts.lines(symbol.path), symbol.line)
        header = "".join(texts.lines(symbol.path)[symbol.line - 1 : symbol.line])
        inner = [other for other in texts.symbols(symbol.path) if container_of(other.qualname) == symbol.qualname]
        is_a_record = 2 * sum(other.kind in CALLABLES for other in inner) <= len(listed)
        is_a_key = symbol in named and added.name and is_a_record
        if added.is_field or is_a_key or members.is_enumeration(header, listed):
            yield GrownSet(symbol.path, symbol.line, simple_name(symbol.qualname), listed)
    for prefix, cases in prefixed_constants(added.words, graph):
        yield GrownSet(cases[0].path, cases[0].line, "", [simple_name(case.qualname) for case in cases], prefix)
    for path in (file.path for file in likely[:3] if added.name and not holds_secrets(file.path)):
        family = members.family_of(added.name, texts.text(path)) if zones.zone_of(path) != zones.RECORD else []
        yield GrownSet(path, holders.holder(path, family[:1]).line, "", family)
    if added.is_field:
        for path in (path for name in orm.SCHEMA_FILES for path in graph.files_named(name)):
            for word in found.parsed.words[: 2 * len(added.words) + 6]:
                if word not in added.words and (line := members.table_line(word, texts.text(path))):
                    yield GrownSet(path, line, word, members.members_of(path, texts.lines(path), line))
    elif added.words and (added.name or len(set(added.words) - vocabulary.GRAMMAR) > 1):
        noun = added.words[-1].removesuffix("s")
        if noun in vocabulary.FEATURES | vocabulary.LOCALES | vocabulary.PLUG_INS or noun.endswith(("er", "or")):
            yield from _folders_of_kind(noun, graph, likely)


def is_model(grown: GrownSet, holders: Holders) -> bool:
    """Whether a library maps the set's class to a table."""
    mapper = orm.mapper_of(grown.path, holders.texts.text(grown.path))
    return mapper is not None and orm.declares_a_column(mapper, holders.texts.lines(grown.path)[grown.line :][:30])


def is_a_bare_field(added: Addition, graph: CodeGraph, holders: Holders) -> bool:
    """Whether the task is like "add weight to Product", where `Product` is a table's model."""
    things = [word for word in added.words if word not in vocabulary.GRAMMAR]
    if len(things) != 1 or things[0].endswith(("ing", "ion", "index", "method")) or not added.into:
        return False
    classes = graph.symbols_named(added.into[-1].title()) or graph.symbols_named(added.into[0].title())
    return any(is_model(GrownSet(symbol.path, symbol.line, "", []), holders) for symbol in classes)


def _may_have_members(symbol: Symbol) -> bool:
    """False for what may list secrets, since members are quoted."""
    if holds_secrets(symbol.path) or roles.singular_words(symbol.qualname)[-1:] in (["password"], ["secret"]):
        return False
    return symbol.kind in CONTAINERS or (symbol.qualname[:1].isupper() and symbol.kind not in (*CALLABLES, "field"))


def _named_definitions(added: Addition, graph: CodeGraph, found: TaskSearch) -> list[Symbol]:
    names = [name for name in found.names if name.mention.text not in (added.name, added.like)]
    places = [place for name in names if len(name.places) <= _MOST_SETS for place in name.places if place.symbol]
    return [symbol for path, name in places for symbol in graph.symbols_named(name) if symbol.path == path]


def models_of_table(words: Sequence[str], graph: CodeGraph) -> list[Symbol]:
    """Returns the model `Agent`, for "the agents table"."""
    nouns = [word for word in words if word not in vocabulary.GRAMMAR | {"model", "table"}]
    singular = [word for noun in nouns for word in roles.singular_words(noun)]
    names = dict.fromkeys("".join(map(str.title, spelling)) for spelling in (singular, nouns) if spelling)
    models = (symbol for name in names for symbol in graph.symbols_named(name) if is_product_code(symbol.path))
    return [symbol for symbol in models if not MODEL_WORDS.isdisjoint(roles.singular_words(symbol.path))]


def _enums_named_by(added: Addition, graph: CodeGraph, found: TaskSearch) -> Iterator[Symbol]:
    """Yields `LogLevel` for "a trace log level", and `ArchivedFormat` for "an archive format". The longest leads."""
    for start in range(len(added.words) - 1) if not added.is_field else ():
        tail = added.words[start:]
        stems = tuple(stem for word in tail for stem in terms.stems(word))
        definers = found.text_search.files_with(terms.DEFINED + "".join(stems))[:_MOST_SETS]
        alike = (symbol for path in definers for symbol in graph.symbols_in(path))
        for symbol in (*graph.symbols_named("".join(map(str.title, tail))), *alike):
            if terms.stems(simple_name(symbol.qualname)) == stems and is_product_code(symbol.path):
                yield symbol


def _spelled_definitions(
    added: Addition, graph: CodeGraph, found: TaskSearch, likely: Sequence[LikelyFile]
) -> list[Symbol]:
    """Returns the definitions of the likely files that the task spells out, as "an order status" does `OrderStatus`."""
    said = {stem for word in found.parsed.words for stem in terms.stems(word)}
    described = {stem for word in (*added.words[-1:], *added.into) for stem in terms.stems(word)}

    def is_spelled(symbol: Symbol) -> bool:
        stems = set(terms.stems(symbol.qualname))
        return bool(stems if added.is_field else stems & described) and (stems - {"base"} or stems) <= said

    def fullest_model_first(symbol: Symbol) -> tuple[int, bool]:
        return -len(terms.stems(symbol.qualname)), MODEL_WORDS.isdisjoint(roles.singular_words(symbol.path))

    symbols = [symbol for file in likely[:5] if is_product_code(file.path) for symbol in graph.symbols_in(file.path)]
    top_level = (symbol for symbol in symbols if not container_of(symbol.qualname) and symbol.kind != "trait")
    return sorted(filter(is_spelled, top_level), key=fullest_model_first)


def _folders_of_kind(noun: str, graph: CodeGraph, likely: Sequence[LikelyFile]) -> Iterator[GrownSet]:
    """Yields the folder that holds things of a kind, as notifiers/ does for "a Telegram notifier"."""
    nouns = vocabulary.LOCALES if noun in vocabulary.LOCALES else {noun} - vocabulary.BROAD
    names = {form for word in nouns for stem in (word, word.title()) for form in (stem, f"{stem}s")}
    folders = sorted(f"{folder}/" for name in names for folder in graph.folders_named(name))
    # Where each module has its own, the task's other words tell which.
    for folder in sorted(
        folders, key=lambda folder: -sum(file.confidence for file in likely if file.path.startswith(folder))
    ):
        if zones.zone_of(f"{folder}new.c") in (zones.TEST, zones.RECORD):
            continue
        files = [path for path in graph.paths_containing(folder, _MOST_IN_A_FOLDER) if path.startswith(folder)]
        inside = (path.removeprefix(folder) for path in files if not roles.has_test_name(path))
        children = {name.partition("/")[0].partition(".")[0] for name in inside}.difference(_NO_PLUG_INS)
        yield GrownSet(folder, 0, "", sorted(name for name in children if name[:1].isalpha()))
