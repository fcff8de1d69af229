"""Finds the documents and configuration files that mention a target by name."""

import re
from collections.abc import Sequence

from foreknow.base import paths, roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.graph.files.work_tree_text import read_texts
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import container_of, is_route, simple_name
from foreknow.graph.traverse.reach import TOP_LEVEL, Target, TextMention

_MOST_NAMES = 12
_MOST_FILES = 600
_MOST_CHARACTERS = 3_000_000


class _Search(NamedTuple):
    name: str
    words: tuple[str, ...]  # a file that mentions it contains all of these
    pattern: str  # starts with a literal, which makes the search quick


def find_mentions(root: str, graph: CodeGraph, targets: Sequence[Target]) -> tuple[list[TextMention], list[Degraded]]:
    """Returns the first mention in each doc or config file, config first, and a notice if the search was cut."""
    named = [target for target in targets if target.qualname != TOP_LEVEL and not is_route(target.qualname)]
    searches = list(dict.fromkeys(_search_for(graph, target) for target in named))
    target_files = {target.path for target in targets}
    by_path: dict[str, TextMention] = {}
    skipped = [search.name for search in searches[_MOST_NAMES:]]
    characters_left = _MOST_CHARACTERS
    for search in searches[:_MOST_NAMES]:
        containing = graph.files_containing_or_none(" ".join(search.words), _MOST_FILES)
        kinds = {}
        for path in containing or ():
            kind = "doc" if roles.is_doc(path) else "config" if roles.is_config(path) else ""
            if (
                kind
                and path not in by_path
                and path not in target_files
                and (characters_left := characters_left - graph.size(path)) >= 0
            ):
                kinds[path] = kind
        for path, text in read_texts(root, kinds):
            if text and (match := re.search(search.pattern, text)):
                by_path[path] = TextMention(path, kinds[path], search.name, text.count("\n", 0, match.start()) + 1)
        skipped += [search.name] if containing is None or characters_left < 0 else []
    detail = f"not every mention was looked for: {', '.join(skipped[:3])}{', ...' if len(skipped) > 3 else ''}"
    ordered = sorted(
        by_path.values(), key=lambda mention: (mention.kind != "config", mention.path.count("/"), mention.path)
    )
    return ordered, [Degraded("mentions", detail)] if skipped else []


def _search_for(graph: CodeGraph, target: Target) -> _Search:
    """Returns how to search for a target. The more ordinary its name, the more it must look like code to match."""
    if not target.qualname:
        return _search_for_file(target.path)
    name = simple_name(target.qualname)
    word = re.escape(name)
    is_distinctive = "_" in name.strip("_") or (any(map(str.isupper, name[1:])) and not name.isupper())
    container = simple_name(container_of(target.qualname))
    if is_distinctive:
        words = (container, name) if container and not graph.files_defining(name, 1) else (name,)
        return _Search(name, words, rf"{word}(?<!\w{word})(?!\w)")
    if container:  # a common word as a member name counts only after its class
        owner = re.escape(container)
        return _Search(target.qualname, (container, name), rf"{owner}(?<!\w{owner})(?:\.|::|#|->){word}(?!\w)")
    # An ordinary word counts only where it is written as code.
    marks = (rf"(?<=`{word})(?=[`(])", rf"(?<!\w{word})(?=\()", rf"(?<=\w[.:]{word})(?!\w)", rf"(?<=:: {word})(?!\w)")
    return _Search(name, (name,), f"{word}(?:{'|'.join(marks)})")


def _search_for_file(path: str) -> _Search:
    """Returns a search for a file by its folder and name, or as a dotted module."""
    parent, stem = paths.basename(paths.folder(path)), paths.stem(path)
    if not parent:
        name = re.escape(path)
        return _Search(path, (path,), rf"{name}(?<![\w-]{name})(?<!\w/{name})(?!\w)")
    folder, name = re.escape(parent), re.escape(paths.basename(path))
    return _Search(path, (parent, stem), rf"{folder}(?<![\w-]{folder})(?:/{name}|\.{re.escape(stem)})(?![\w-])")
