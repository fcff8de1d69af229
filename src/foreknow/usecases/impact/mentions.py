"""The documents and configuration files that name a target."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from foreknow.base import paths, roles
from foreknow.base.records import Degraded
from foreknow.graph.files.work_tree_text import read_texts
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import container_of, simple_name
from foreknow.graph.traverse.reach import TOP_LEVEL, Mention, Target

_MOST_NAMES = 12
_MOST_HOLDERS = 600
_MOST_CHARACTERS = 3_000_000


class _Search(NamedTuple):
    name: str
    words: tuple[str, ...]  # a file that mentions it holds all of these
    pattern: str  # starts with a literal, which makes the search quick


def mentions(root: str, graph: CodeGraph, targets: Sequence[Target]) -> tuple[list[Mention], list[Degraded]]:
    searches = list(dict.fromkeys(_search(graph, target) for target in targets if target.qualname != TOP_LEVEL))
    own = {target.path for target in targets}
    found: dict[str, Mention] = {}
    skipped = [search.name for search in searches[_MOST_NAMES:]]
    allowance = _MOST_CHARACTERS
    for search in searches[:_MOST_NAMES]:
        holders = graph.holders(" ".join(search.words), _MOST_HOLDERS)
        kinds = {}
        for path in holders or ():
            kind = "doc" if roles.is_doc(path) else "config" if roles.is_config(path) else ""
            if kind and path not in found and path not in own and (allowance := allowance - graph.size(path)) >= 0:
                kinds[path] = kind
        for path, text in read_texts(root, kinds).items():
            if text and (match := re.search(search.pattern, text)):
                found[path] = Mention(path, kinds[path], search.name, text.count("\n", 0, match.start()) + 1)
        skipped += [search.name] if holders is None or allowance < 0 else []
    detail = f"not every mention was looked for: {', '.join(skipped[:3])}{', ...' if len(skipped) > 3 else ''}"
    ordered = sorted(found.values(), key=lambda one: (one.kind != "config", one.path.count("/"), one.path))
    return ordered, [Degraded("mentions", detail)] if skipped else []


def _search(graph: CodeGraph, target: Target) -> _Search:
    if not target.qualname:
        return _for_file(target.path)
    name = simple_name(target.qualname)
    word = re.escape(name)
    is_distinct = "_" in name.strip("_") or (any(map(str.isupper, name[1:])) and not name.isupper())
    holder = simple_name(container_of(target.qualname))
    if is_distinct:
        words = (holder, name) if holder and not graph.definers(name, 1) else (name,)
        return _Search(name, words, rf"{word}(?<!\w{word})(?!\w)")
    if holder:  # a plain member name means little without its class
        owner = re.escape(holder)
        return _Search(target.qualname, (holder, name), rf"{owner}(?<!\w{owner})(?:\.|::|#|->){word}(?!\w)")
    # An ordinary word counts only where it is written as code.
    marks = (rf"(?<=`{word})(?=[`(])", rf"(?<!\w{word})(?=\()", rf"(?<=\w[.:]{word})(?!\w)", rf"(?<=:: {word})(?!\w)")
    return _Search(name, (name,), f"{word}(?:{'|'.join(marks)})")


def _for_file(path: str) -> _Search:
    """By its path from its own folder on, or as a dotted module."""
    parent, stem = paths.basename(paths.folder(path)), paths.stem(path)
    if not parent:
        name = re.escape(path)
        return _Search(path, (path,), rf"{name}(?<![\w-]{name})(?<!\w/{name})(?!\w)")
    folder, name = re.escape(parent), re.escape(paths.basename(path))
    return _Search(path, (parent, stem), rf"{folder}(?<![\w-]{folder})(?:/{name}|\.{re.escape(stem)})(?![\w-])")
