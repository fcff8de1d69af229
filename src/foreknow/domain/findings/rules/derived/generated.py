"""Generated files that are checked in, and that were not made again after their source changed."""

import re
from collections.abc import Iterator
from functools import partial

from foreknow.base import paths, roles
from foreknow.domain.diff import blocks, terms
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings import zones
from foreknow.domain.findings.codebase import Codebase, Query, Suspicion
from foreknow.domain.findings.finding import DERIVED, HINT, WARN, Finding, Place, quote

_MOST_SOURCES = 40
_HEADER_LINES = 12
# By a source's suffix: how the names of its products end, after the source's stem.
_PRODUCTS = {
    "proto": (
        ".pb.go",
        "_grpc.pb.go",
        "_pb2.py",
        "_pb2.pyi",
        ".pb.cc",
        ".pb.h",
        "_pb.js",
        "_pb.ts",
        "_pb.rb",
        ".pb.swift",
    ),
    "templ": ("_templ.go",),
    "sql": (".sql.go",),
    "y": (".c", ".tab.c", ".go", ".rb"),
    "rl": (".c", ".go", ".rb", ".java"),
    "pyx": (".c", ".cpp"),
}
# These have other uses for one name, so the product must lie beside its source.
_PRODUCTS_BESIDE = {
    **dict.fromkeys(("scss", "sass", "less"), (".css", ".min.css")),
    **dict.fromkeys(("md", "rst", "adoc"), (".html", ".htm", ".1")),
    **dict.fromkeys(("coffee", "ts"), (".js",)),
    "js": (".min.js",),
    "css": (".min.css",),
}


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    for diff in [
        diff for diff in code.edited if diff.status == "M" and diff.role != roles.FIXTURE and paths.suffix(diff.path)
    ][:_MOST_SOURCES]:
        query = Query(f"{paths.basename(diff.path)} generated")
        queries = [query] if not diff.language or _edits_a_type(diff) else []
        yield Suspicion(queries, partial(_judge, code, diff, queries))


def _edits_a_type(diff: FileDiff) -> bool:
    """Mocks and the like are made from a file's interfaces and enums, and do not follow its functions."""
    lines = diff.new_text_lines
    headers = {blocks.header_of(lines, edit.new_line) for edit in diff.edits[:20]} - {0}
    return any(
        re.search(r"\b(?:interface|enum|protocol)\b(?!\{\})|^const \($", lines[header - 1]) for header in headers
    )


def _judge(code: Codebase, diff: FileDiff, queries: list[Query]) -> Iterator[Finding]:
    named = _named_after(code, diff.path)
    saying = [path for query in queries for path in code.files_with(query, records=True) or ()]
    candidates = [path for path in dict.fromkeys([*named, *saying]) if path != diff.path]
    code.sources.preload(candidates)
    headers = {path: _header_naming(code, path, diff.path) for path in candidates}
    products = [headers[path] or Place(path) for path in candidates if headers[path] or path in named]
    # One product may have nothing to follow, as a service's stubs when a message changes.
    if products and not any(place.file in code.diffs for place in products):
        detail = f"{quote(diff.path)} changed, and what is generated from it did not"
        is_stated = any(headers.values()) or paths.suffix(diff.path) != "ts"
        cause = Place(diff.path, diff.edits[0].new_line)
        yield Finding(DERIVED, "generated", WARN if is_stated else HINT, detail, cause, products, "Generate it again.")


def _named_after(code: Codebase, source: str) -> list[str]:
    stem, suffix = paths.stem(source), paths.suffix(source)
    if endings := _PRODUCTS.get(suffix):
        names = {stem + ending for ending in endings}
        named = [path for path in code.paths if paths.basename(path) in names]
        nearest = max((paths.shared_depth(path, source) for path in named), default=0)
        is_only_source = sum(paths.basename(path) == paths.basename(source) for path in code.paths) == 1
        code.sources.preload(named)
        near = (
            path for path in named if is_only_source or nearest == source.count("/") == paths.shared_depth(path, source)
        )
        return sorted(path for path in near if zones.is_generated(code.text(path)))
    starts = tuple(source.removesuffix(f".{suffix}") + ending for ending in _PRODUCTS_BESIDE.get(suffix, ()))
    beside = code.files_named(stem) if starts else []
    return [path for path in beside if path in starts or path.startswith(tuple(f"{start}-" for start in starts))]


def _header_naming(code: Codebase, path: str, source: str) -> Place | None:
    """The line in which a generated file names this source."""
    if not zones.is_generated(code.text(path)):
        return None
    name = paths.basename(source)
    for number, line in enumerate(code.lines(path)[:_HEADER_LINES], 1):
        for offset in terms.offsets(name, line[:300]):
            written = paths.join(line[: offset + len(name)].split()[-1].strip("\"'`(")).replace("../", "")
            is_only = sum(paths.basename(other) == name for other in code.files_named(name)) == 1
            is_clear = "/" in written or is_only or paths.folder(path) == paths.folder(source)
            if is_clear and f"/{source}".endswith(f"/{written}"):
                return code.place(path, number)
    return None
