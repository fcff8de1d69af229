"""Reads a whole graph, to compare it with expectations or with another."""

import pytest

from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.graph.files import problems
from foreknow.graph.files.snapshots import WorkTree
from foreknow.graph.index import open_graph
from foreknow.usecases.shared.project import open_project


@reruns_on_cache_fault
def ask_project(root, query):
    """The result of `query(graph)` on a project's work tree, through its cache."""
    with open_project(str(root)).open_graph() as graph:
        return query(graph)


@reruns_on_cache_fault
def ask_snapshot(folders, snapshot, query, *options, **named):
    with open_graph(folders, snapshot, *options, **named) as graph:
        return query(graph)


def everything(graph):
    found = graph.problems(sources_only=False)
    faults = {path: problem for path, problem in found.items() if problem in (problems.FAILED, problems.UNLINKED)}
    assert not faults, f"{faults} (FORGE_DEBUG=1 shows where)"
    assert not graph.lacks_routes(), "FORGE_DEBUG=1 shows where"
    return {
        path: (
            graph.symbols_in(path),
            graph.uses_from(path),
            graph.dependencies(path),
            (graph.size(path), found.get(path)),
        )
        for path in graph.files()
    }


def refreshed(root):
    return ask_project(root, everything)


def fresh(root):
    """Built from nothing, in memory."""
    project = open_project(str(root))
    return ask_snapshot([], WorkTree(project.root, project.repo), everything, project.settings.exclude)


def edges(graph):
    """Every edge, in each of the forms that a `Case` may name it."""
    found = set()
    for path, (_, uses, _, _) in graph.items():
        for use in uses:
            ends = [use.target, f"{use.target}:{use.name}"] if use.target else [f"?{use.name}"]
            starts = [path, *(f"{path}:{owner}" for owner in use.owners)]
            arrows = "->", f"-{use.kind}->"
            found.update(f"{start} {arrow} {end}" for start in starts for arrow in arrows for end in ends)
    return found


def indexed(project):
    return ask_project(project.root, lambda graph: graph.files())


def defined_in(project, name):
    """The files that `forge atlas has` names."""
    answer = project.forge("atlas", "has", name, "--json", "--limit", "0").json
    return [entry["file"] for entry in answer["definitions"]]


def users_of(project, target):
    """The other files that `forge impact` names."""
    answer = project.forge("impact", target, "--json", "--limit", "0").json
    return sorted(entry["file"] for entry in answer["impacted"] if entry["hopDistance"])


def mostly_slow(values):
    """The parameters of a property test, of which `make test` runs every fourth, and `make test-slow` the rest."""
    return [pytest.param(value, marks=[pytest.mark.slow] * bool(index % 4)) for index, value in enumerate(values)]
