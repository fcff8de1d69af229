"""Runs the rules that a task's kind of edit calls for. Most tasks call for none, so each is loaded on demand."""

from collections.abc import Iterator, Sequence

from foreknow.base import paths, roles
from foreknow.base.records import Degraded
from foreknow.domain.change_set.entries import SIGNATURE, ChangeEntry, ChangeSet, implied
from foreknow.domain.task import edit_kind
from foreknow.domain.task.evidence import LikelyFile, quoted_list
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import CALLABLES, simple_name
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.task.task_search import TaskSearch

_MOST_NAMES = 4
_MUST_FOLLOW, _MAY_FOLLOW, _POSSIBLE = 0.8, 0.5, 0.1
_FEW_CALLERS = 6  # with more, a new parameter is likely to get a default
_INTERFACES = ("interface", "trait")
_MOST_IMPLEMENTERS = 12  # with more, a new method is likely to get a default
_WITHOUT_DEFAULTS = ("go", "rs", "java", "c", "h")
_MOST_DEFINERS = 3  # if more files define a member's name, a use of that name is no evidence of a call


def implied_files(graph: CodeGraph, texts: FileTexts, found: TaskSearch, likely: Sequence[LikelyFile]) -> ChangeSet:
    """Returns the files that the kind of edit implies, surest first, each with its surest fact."""
    entries: list[ChangeEntry] = []
    degraded: list[Degraded] = []
    vanishing, added = edit_kind.vanishing_names(found.parsed), edit_kind.addition(found.parsed)
    if need := edit_kind.signature_change(found.parsed):
        entries += _callers(graph, found, need, {name.text for name in vanishing})
    if entries:  # what is added or removed is then a parameter
        vanishing, added = [], None
    for name in vanishing[:_MOST_NAMES]:
        from foreknow.usecases.task.change_set.holders import Holders
        from foreknow.usecases.task.change_set.vanishing import places_of

        places = places_of(name, graph, found, Holders(graph, texts, found))
        entries += places.entries
        degraded += places.degraded
    if added and "method" in added.words:
        entries += _implementers(graph, found, added.into)
    if added:
        from foreknow.usecases.task.change_set.additions import places_for
        from foreknow.usecases.task.change_set.holders import Holders

        entries += places_for(added, graph, found, likely, Holders(graph, texts, found))
    surest: dict[str, ChangeEntry] = {}
    for entry in sorted(entries, key=lambda entry: -entry.confidence):
        first = surest.setdefault(entry.path, entry)
        surest[entry.path] = first._replace(names=list(dict.fromkeys([*first.names, *entry.names])))
    return ChangeSet(list(surest.values()), degraded)


def _implementers(graph: CodeGraph, found: TaskSearch, into: Sequence[str]) -> Iterator[ChangeEntry]:
    """Yields the files that implement an interface which gains a method. It may have a default."""
    for path, name in (place for known in found.names if known.mention.text.lower() in into for place in known.places):
        if not any(symbol.kind in _INTERFACES and symbol.path == path for symbol in graph.symbols_named(name)):
            continue
        uses = [use for use in graph.users(path, name) if use.kind == "inherit"]
        chance = _MAY_FOLLOW if len(uses) <= _MOST_IMPLEMENTERS else _POSSIBLE
        for use in uses:
            yield implied(
                use.source, chance, SIGNATURE, f"implements {quoted_list([name])}, which gains a method", use.line
            )


def _callers(graph: CodeGraph, found: TaskSearch, need: str, parameters: set[str]) -> Iterator[ChangeEntry]:
    """Yields the callers and the implementations of the functions that the task names."""
    named = (
        place for name in found.names if name.mention.text not in parameters for place in name.places[:_MOST_NAMES]
    )
    for path, name in (place for place in named if place.symbol and not roles.is_test(place.path)):
        if not any(symbol.kind in CALLABLES and symbol.path == path for symbol in graph.symbols_named(name)):
            continue
        uses = [use for use in graph.users(path, name) if use.kind in ("call", "override", "reference")]
        is_unique = "." in name and graph.files_defining(simple_name(name), _MOST_DEFINERS)
        guessed = graph.guessed_users(simple_name(name)) if is_unique else []
        is_forced = need == edit_kind.REQUIRED or paths.suffix(path) in _WITHOUT_DEFAULTS
        is_likely = need == edit_kind.UNSAID and len(uses) <= _FEW_CALLERS
        of_a_caller = _MUST_FOLLOW if is_forced else _MAY_FOLLOW if is_likely else _POSSIBLE
        whose = f"{quoted_list([name])}, whose signature the task changes"
        for use in uses:
            if use.kind == "override":
                yield implied(use.source, _MUST_FOLLOW, SIGNATURE, f"implements {whose}", use.line)
            else:
                verb = "calls" if use.kind == "call" else "uses"
                yield implied(use.source, of_a_caller, SIGNATURE, f"{verb} {whose}", use.line, [simple_name(name)])
        for use in guessed:
            yield implied(
                use.source, min(of_a_caller, _MAY_FOLLOW), SIGNATURE, f"may call {whose}", use.line, [simple_name(name)]
            )
        for use in (use for use in graph.overrides_in(path) if name in use.owners and use.target):
            yield implied(use.target, _MAY_FOLLOW, SIGNATURE, f"declares {quoted_list([use.name])}, which it overrides")
        for other in graph.symbols_named(name):
            if other.path == path or paths.stem(other.path) == paths.stem(path):  # a header, or a stub
                yield implied(other.path, _MUST_FOLLOW, SIGNATURE, f"declares {whose}", other.line)
