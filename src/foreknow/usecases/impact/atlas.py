"""`forge atlas`: build the graph, search its definitions, and ask whether a name exists."""

from collections import Counter
from typing import NamedTuple

from foreknow.base.records import Degraded
from foreknow.graph.files.file_types import language_of
from foreknow.graph.files.problems import PARTLY_READ
from foreknow.graph.index import CodeGraph, Symbol
from foreknow.graph.parse.facts import simple_name
from foreknow.usecases.shared.project import Project, gaps


class Summary(NamedTuple):
    files: int
    languages: dict[str, int]  # source files of each
    symbols: int
    edges: int
    skipped: int
    degraded: list[Degraded]


class Found(NamedTuple):
    symbols: list[Symbol]  # best first
    near: list[str]  # only when nothing was found
    degraded: list[Degraded]


def build(project: Project) -> Summary:
    def summarise(atlas: CodeGraph) -> Summary:
        files = atlas.files()
        counts = Counter(language for path in files if (language := language_of(path)))
        skipped = sum(problem not in PARTLY_READ for problem in atlas.problems(sources_only=False).values())
        edges = atlas.count("uses")
        return Summary(len(files), dict(counts.most_common()), atlas.count("symbols"), edges, skipped, gaps(atlas))

    return project.with_atlas(summarise)


def query(project: Project, text: str) -> Found:
    """Definitions whose name contains the text: exact names first, then those that start with it."""

    def closeness(symbol: Symbol) -> tuple[bool, bool, bool, int, int]:
        name = symbol.qualname if "." in text else simple_name(symbol.qualname)
        starts = name.lower().startswith(text.lower())
        return name != text, not starts, text.lower() not in name.lower(), len(name), symbol.qualname.count(".")

    return project.with_atlas(lambda atlas: _found(atlas, text, sorted(atlas.symbols_containing(text), key=closeness)))


def has(project: Project, name: str) -> Found:
    """Definitions with exactly this name, the least nested first."""

    def look(atlas: CodeGraph) -> Found:
        symbols = atlas.symbols_named(name.replace("::", "."))
        return _found(atlas, name, sorted(symbols, key=lambda symbol: symbol.qualname.count(".")))

    return project.with_atlas(look)


def near_names(atlas: CodeGraph, name: str, most: int = 5) -> list[str]:
    """Defined names that the user may have meant."""
    from difflib import get_close_matches

    wanted = simple_name(name).lower()[:100]
    spellings: dict[str, list[str]] = {}
    for known in atlas.names():
        spellings.setdefault(known.lower(), []).append(known)
    close = get_close_matches(wanted, spellings, most, 0.75)
    longer = sorted((known for known in spellings if len(wanted) > 2 and known.startswith(wanted)), key=len)
    return [known for lowered in dict.fromkeys(close + longer) for known in spellings[lowered]][:most]


def _found(atlas: CodeGraph, name: str, symbols: list[Symbol]) -> Found:
    return Found(symbols, [] if symbols else near_names(atlas, name), gaps(atlas))
