"""A Go test reaches the `TestMain` of its package, which runs around it."""

from foreknow.base import paths
from foreknow.graph.resolve.convention import Edge, LinkedFile
from foreknow.graph.resolve.workspace import Workspace


def implied(ws: Workspace, file: LinkedFile) -> list[Edge]:
    return [
        Edge("runner", (path, name))
        for path, name in ws.definitions_named("TestMain")
        if paths.folder(path) == paths.folder(file.path) and path != file.path and path.endswith("_test.go")
    ]
