"""Reads a whole atlas, to compare it with expectations or with another."""

from foreknow.graph.files import problems
from foreknow.graph.files.snapshots import WorkTree
from foreknow.graph.index import with_atlas
from foreknow.usecases.shared.project import open_project


def everything(atlas):
    found = atlas.problems(sources_only=False)
    faults = {path: problem for path, problem in found.items() if problem in (problems.FAILED, problems.UNLINKED)}
    assert not faults, f"{faults} (FORGE_DEBUG=1 shows where)"
    return {
        path: (
            atlas.symbols_in(path),
            atlas.used_by(path),
            atlas.dependencies(path),
            (atlas.size(path), found.get(path)),
        )
        for path in atlas.files()
    }


def refreshed(root):
    return open_project(str(root)).with_atlas(everything)


def fresh(root):
    """Built from nothing, in memory."""
    project = open_project(str(root))
    return with_atlas([], WorkTree(project.root, project.repo), everything, project.settings.exclude)


def edges(graph):
    """Every edge, in each of the forms that a `Case` may name it."""
    found = set()
    for path, (_, uses, _, _) in graph.items():
        for use in uses:
            ends = [use.target, f"{use.target}:{use.name}"] if use.target else [f"?{use.name}"]
            starts = [path, *(f"{path}:{owner}" for owner in use.owners)]
            found.update(f"{start} -> {end}" for start in starts for end in ends)
    return found


def indexed(project):
    return open_project(str(project.root)).with_atlas(lambda atlas: atlas.files())


def defined_in(project, name):
    """The files that `forge atlas has` names."""
    answer = project.forge("atlas", "has", name, "--json", "--limit", "0").json
    return [entry["file"] for entry in answer["definitions"]]


def users_of(project, target):
    """The other files that `forge impact` names."""
    answer = project.forge("impact", target, "--json", "--limit", "0").json
    return sorted(entry["file"] for entry in answer["impacted"] if entry["hopDistance"])
