"""Android's resources that are a file each: `R.layout.cart` in code, and `@layout/cart` in XML."""

import re
from collections.abc import Iterable

from foreknow.base import paths
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.source import Source, blanked
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_KINDS = "layout|menu|navigation|xml|drawable|anim|raw"


def scan(source: Source) -> None:
    if source.language == "xml":
        matches = re.finditer(rf"@({_KINDS})/(\w+)", blanked(r"(?s)<!--.*?(?:-->|\Z)", source.text))
    else:
        matches = source.matches(rf"R(?<!\wR)(?<!android\.R)\.({_KINDS})\.(\w+)")
    for match in matches:
        source.refer("files.android", match.start(), match[1], match[2])


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    """The resource in the nearest module, in each of its variants, such as `layout-land`."""
    kind, name = reference.parts
    named = (file for extension in ("xml", "png", "webp", "json") for file in ws.paths_named(f"{name}.{extension}"))
    files = [file for file in named if re.search(rf"(?:^|/)res/{kind}(?:-[^/]+)?/[^/]+$", file) and file != path]
    depth = max((paths.shared_depth(path, file) for file in files), default=0)
    nearest = [file for file in files if paths.shared_depth(path, file) == depth]
    is_sure = len({file.rpartition("res/")[0] for file in nearest}) == 1
    return edges_to("file", [(file, "") for file in nearest if is_sure], reference)
