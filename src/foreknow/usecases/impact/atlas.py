"""`forge atlas`: builds the code graph, searches its definitions, and checks whether a name exists."""

from collections import Counter

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.graph.files.file_types import language_of
from foreknow.graph.files.problems import PARTLY_READ
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import Symbol, simple_name
from foreknow.usecases.shared.project import Project, graph_notices


class GraphSummary(NamedTuple):
    files: int
    languages: dict[str, int]  # the number of source files in each
    symbols: int
    edges: int
    skipped: int
    degraded: list[Degraded]


class SymbolMatches(NamedTuple):
    symbols: list[Symbol]  # best first
    near: list[str]  # similar names; only when nothing was found
    degraded: list[Degraded]


@reruns_on_cache_fault
def build_graph(project: Project) -> GraphSummary:
    """Brings the graph up to date, and returns its size."""
    with project.open_graph() as graph:
        files = graph.files()
        counts = Counter(language for path in files if (language := language_of(path)))
        skipped = sum(problem not in PARTLY_READ for problem in graph.problems(sources_only=False).values())
        edges = graph.count("uses")
        return GraphSummary(
            len(files), dict(counts.most_common()), graph.count("symbols"), edges, skipped, graph_notices(graph)
        )


@reruns_on_cache_fault
def search_definitions(project: Project, text: str) -> SymbolMatches:
    """Returns the definitions whose name contains the text: exact names first, then those that start with it."""

    def closeness(symbol: Symbol) -> tuple[bool, bool, bool, int, int]:
        name = symbol.qualname if "." in text else simple_name(symbol.qualname)
        starts = name.lower().startswith(text.lower())
        return name != text, not starts, text.lower() not in name.lower(), len(name), symbol.qualname.count(".")

    with project.open_graph() as graph:
        return _matches(graph, text, sorted(graph.symbols_containing(text), key=closeness))


@reruns_on_cache_fault
def find_definitions(project: Project, name: str) -> SymbolMatches:
    """Returns the definitions with exactly this name, the least nested first."""
    with project.open_graph() as graph:
        symbols = graph.symbols_named(name.replace("::", "."))
        return _matches(graph, name, sorted(symbols, key=lambda symbol: symbol.qualname.count(".")))


def near_names(graph: CodeGraph, name: str, most: int = 5) -> list[str]:
    """Returns defined names that are similar to `name` or start with it, to suggest in its place."""
    from difflib import get_close_matches

    wanted = simple_name(name).lower()[:100]
    spellings: dict[str, list[str]] = {}
    for known in graph.names():
        spellings.setdefault(known.lower(), []).append(known)
    close = get_close_matches(wanted, spellings, most, 0.75)
    longer = sorted((known for known in spellings if len(wanted) > 2 and known.startswith(wanted)), key=len)
    return [known for lowered in dict.fromkeys(close + longer) for known in spellings[lowered]][:most]


def _matches(graph: CodeGraph, name: str, symbols: list[Symbol]) -> SymbolMatches:
    return SymbolMatches(symbols, [] if symbols else near_names(graph, name), graph_notices(graph))
