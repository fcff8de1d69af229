"""Rule `leftover`, before the edit: the places that have a name, a path or a text which the task takes away."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from foreknow.base import paths, roles
from foreknow.base.records import Degraded
from foreknow.domain.change_set.entries import DERIVED, LEFTOVER, ChangeEntry, ChangeSet, implied
from foreknow.domain.diff.terms import is_distinctive
from foreknow.domain.findings import orm, zones
from foreknow.domain.task import edit_kind, vocabulary
from foreknow.domain.task.edit_kind import VanishingName
from foreknow.domain.task.evidence import line_with, quoted_list
from foreknow.domain.task.grounding import Place
from foreknow.domain.task.names import LITERAL, PATH, SYMBOL, WORD
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import CALLABLES, container_of, simple_name
from foreknow.usecases.task.change_set.holders import Holder, Holders, is_kept_up
from foreknow.usecases.task.change_set.libraries import users_of_library
from foreknow.usecases.task.name_lookup import is_product_code
from foreknow.usecases.task.task_search import TaskSearch

_SURE = {edit_kind.RENAME: 0.9, edit_kind.REMOVE: 0.6, edit_kind.MOVE: 0.5, edit_kind.REPLACE: 0.4}
_PROBABLE = 0.4  # for another spelling, or a member of a value whose type is unknown
_POSSIBLE = 0.1  # too little to be listed, unless the model finds more
_MIGRATION = 0.7
_FEW_HOLDERS, _MOST_OF_A_FEATURE = 12, 80  # files


def places_of(name: VanishingName, graph: CodeGraph, found: TaskSearch, holders: Holders) -> ChangeSet:
    """Returns every file that must follow. Records, such as changelogs and old migrations, rightly keep the name."""
    defined = next((known.places for known in found.names if known.mention.text == name.text), ())
    if name.kind == PATH and defined:
        return ChangeSet([entry for place in defined for entry in _users_of_file(name, place.path, graph, holders)])
    text = simple_name(name.text) if name.kind == SYMBOL and defined else name.text
    is_feature = name.kind in (WORD, SYMBOL) and not name.nouns.isdisjoint(vocabulary.FEATURES)
    held = holders.of_feature(text) if is_feature else holders.of_name(text, text.replace("-", "_").isidentifier())
    definitions = [place for place in defined or map(Place._make, graph.places_named(text)) if place.symbol]
    live = [holder for holder in held.files if is_kept_up(holder.path)]
    sure = _POSSIBLE if _is_local(name, found, definitions) else _SURE[name.action]
    if not is_feature and _may_be_a_library(name, definitions) and (importers := users_of_library(text, live, holders)):
        chances = dict.fromkeys(importers, sure)
    elif is_feature or is_distinctive(text) or not text.isidentifier():
        unrelated = _of_other_definitions(graph, text, definitions, partial(_is_a_copy, holders))
        chances = {
            holder: sure if is_feature or holder.spelling == text else min(sure, _PROBABLE)
            for holder in live
            if holder.path not in unrelated
        }
    else:
        chances = _holders_of_a_plain_word(graph, holders, name, definitions, live, sure)
    entries = [
        implied(
            path, chance, LEFTOVER, f"has {quoted_list([spelling])}, which the task {name.action}", line, [spelling]
        )
        for (path, line, spelling), chance in chances.items()
    ]
    if name.action in (edit_kind.RENAME, edit_kind.REMOVE) and max(chances.values(), default=0) >= _PROBABLE:
        entries += _new_migration(held.files, definitions) if is_feature or _may_be_a_column(name) else []
        entries += _files_named_for(text, name, graph, sure) if is_feature else []
    detail = f"{held.unread} more files may have {quoted_list([text])}, and were not read"
    return ChangeSet(entries, [Degraded("capped", detail)] * bool(held.unread and is_distinctive(text)))


def _is_local(name: VanishingName, found: TaskSearch, definitions: Sequence[Place]) -> bool:
    """Whether the edit is confined to a place that only uses the name: "replace `OrderedDict` in cart.py"."""
    scope = {place.path for known in found.names if known.mention.text in name.scope for place in known.places}
    if not name.scope or not scope.isdisjoint(place.path for place in definitions):
        return False
    is_a_key = name.text.isupper() or name.text.startswith("--") or not name.nouns.isdisjoint(vocabulary.SHARED_KEYS)
    return bool(definitions) or name.action == edit_kind.MOVE or not (is_a_key or name.kind == LITERAL)


def _may_be_a_library(name: VanishingName, definitions: Sequence[Place]) -> bool:
    is_own = any(is_product_code(place.path) and not container_of(place.symbol) for place in definitions)
    return name.action in (edit_kind.REMOVE, edit_kind.REPLACE) and name.kind == WORD and not is_own


def _is_a_column(holders: Holders, place: Place) -> bool:
    mapper, lines = orm.mapper_of(place.path, holders.texts.text(place.path)), holders.texts.lines(place.path)
    own_lines = (line for symbol in holders.texts.symbols_with(*place) for line in lines[symbol.line - 1 : symbol.end])
    return mapper is not None and orm.declares_a_column(mapper, own_lines)


def _is_a_copy(holders: Holders, place: Place) -> bool:
    """Whether a definition is a field of a form or the like, which may mirror a model's under any class name."""
    is_a_field = any(symbol.kind not in CALLABLES for symbol in holders.texts.symbols_with(*place))
    return "." in place.symbol and is_a_field and not _is_a_column(holders, place)


def _of_other_definitions(
    graph: CodeGraph, text: str, meant: Sequence[Place], is_a_copy: Callable[[Place], bool] = lambda place: False
) -> set[str]:
    """Returns the files whose name is another one. `User.full_name` is `UserForm`'s too, and not `Company`'s."""
    owners = {word for place in meant for word in _words_of_owner(place)}
    others = [
        place
        for place in map(Place._make, graph.places_named(text) if meant else ())
        if place not in meant
        and is_product_code(place.path)
        and owners.isdisjoint(_words_of_owner(place))
        and not is_a_copy(place)
    ]
    return _definers_and_users(graph, others) - _definers_and_users(graph, meant) if others else set()


def _words_of_owner(place: Place) -> list[str]:
    return roles.singular_words(simple_name(container_of(place.symbol)))


def _definers_and_users(graph: CodeGraph, places: Sequence[Place]) -> set[str]:
    return {place.path for place in places} | {use.source for place in places for use in graph.users(*place)}


def _holders_of_a_plain_word(
    graph: CodeGraph,
    holders: Holders,
    name: VanishingName,
    definitions: Sequence[Place],
    live: Sequence[Holder],
    sure: float,
) -> dict[Holder, float]:
    """A word such as `total` is in many files by chance. It counts where the graph or its form shows it to be code."""
    word = simple_name(name.text)
    exact = [holder for holder in live if holder.spelling == word]
    is_named_as_code = name.kind != WORD or bool(name.nouns) or name.action == edit_kind.RENAME
    if not definitions:
        is_rare = len(exact) <= _FEW_HOLDERS and is_named_as_code
        return dict.fromkeys(exact, min(sure, _PROBABLE)) if is_rare else {}
    resolved = _definers_and_users(graph, definitions)
    unrelated = _of_other_definitions(graph, word, definitions)
    is_member = any(container_of(place.symbol) for place in definitions)
    forms = [f"`{word}`", *([f".{word}", f"->{word}", f":{word}", f'"{word}"', f"'{word}'"] if is_member else [])]
    chances = {holders.holder(path, [word]): sure for path in sorted(resolved)}
    if is_member and word.isupper() and len(live) <= _FEW_HOLDERS:  # an enum's case is often stored in lower case
        chances |= {holder: min(sure, _PROBABLE) for holder in live if holder.path not in resolved | unrelated}
    for path in (holder.path for holder in exact if holder.path not in resolved | unrelated):
        if line := next(filter(None, (line_with(form, holders.texts.text(path)) for form in forms)), 0):
            chances[Holder(path, line, word)] = min(sure, _PROBABLE if len(exact) <= 3 * _FEW_HOLDERS else _POSSIBLE)
    return {holder: chance if is_named_as_code else _POSSIBLE for holder, chance in chances.items() if holder.line}


def _users_of_file(name: VanishingName, path: str, graph: CodeGraph, holders: Holders) -> Iterator[ChangeEntry]:
    if name.action == edit_kind.REPLACE:
        return
    sure, base = _SURE[edit_kind.RENAME], paths.basename(path)
    importers = {link.path for link in graph.dependents(path) if link.imported}
    for use in graph.users(path):
        chance = (
            sure
            if use.source in importers or name.action == edit_kind.REMOVE or use.kind in ("file", "template")
            else _POSSIBLE
        )
        if use.source != path:
            yield implied(use.source, chance, LEFTOVER, f"uses {path}, which the task {name.action}", use.line)
    text = base if graph.files_named(base) == [path] else path
    for other, line, _ in holders.of_name(text, False).files:
        if is_kept_up(other):
            yield implied(
                other, sure, LEFTOVER, f"has {quoted_list([text])}, which the task {name.action}", line, [text]
            )


def _files_named_for(text: str, name: VanishingName, graph: CodeGraph, sure: float) -> Iterator[ChangeEntry]:
    """Yields a feature's own files, such as its images, which need not have its name inside."""
    words = roles.singular_words(text)
    for path in graph.paths_containing(max(words, key=len, default=text), _MOST_OF_A_FEATURE):
        if set(words) <= set(roles.singular_words(path)) and not zones.is_migration(path):
            yield implied(path, sure, LEFTOVER, f"is named for {quoted_list([text])}, which the task {name.action}")


def _may_be_a_column(name: VanishingName) -> bool:
    is_called_one = not name.nouns.isdisjoint(vocabulary.FIELDS)
    return is_called_one or name.action == edit_kind.RENAME or is_distinctive(simple_name(name.text))


def _new_migration(held: Sequence[Holder], definitions: Sequence[Place]) -> list[ChangeEntry]:
    """What a migration put in the database needs another to change it."""
    if not (steps := [holder for holder in held if zones.is_migration(holder.path)]):
        return []
    near = definitions[0].path if definitions else ""
    step = max(steps, key=lambda holder: (paths.shared_depth(holder.path, near), holder.path))
    detail = f"{paths.basename(step.path)} has {quoted_list([step.spelling])}, so a new migration belongs here"
    return [implied(orm.folder_of_step(step.path), _MIGRATION, DERIVED, detail)]
