"""A test reaches the snapshots that its runner keeps for it: Jest, Vitest, Playwright, syrupy, insta and PHPUnit."""

from collections.abc import Iterator

from foreknow.base import paths
from foreknow.graph.resolve.convention import Edge, LinkedFile
from foreknow.graph.resolve.workspace import Workspace


def implied(ws: Workspace, file: LinkedFile) -> Iterator[Edge]:
    folder, name, stem = paths.folder(file.path), paths.basename(file.path), paths.stem(file.path)
    snapshots = ws.files_in(f"{file.path}-snapshots") if file.language == "javascript" else []
    for holder in (paths.join(folder, "__snapshots__"), paths.join(folder, "snapshots")):
        if ws.is_folder(holder):
            own = (f"{name}.snap", f"{stem}.ambr", f"{stem}__", f"snap_{stem}.py")
            snapshots = [*snapshots, *(path for path in ws.files_in(holder) if paths.basename(path).startswith(own))]
            snapshots += ws.files_in(paths.join(holder, stem))
    yield from (Edge("runner", (snapshot, "")) for snapshot in snapshots)
