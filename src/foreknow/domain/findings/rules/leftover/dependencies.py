"""Leftovers of a dropped dependency: code beside its manifest that still imports it."""

import re
from collections.abc import Iterator
from functools import partial

from foreknow.base import paths
from foreknow.domain.diff import line_changes
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings import manifests, zones
from foreknow.domain.findings.codebase import MANY, Codebase, Query, Suspicion
from foreknow.domain.findings.finding import LEFTOVER, WARN, Finding, Place, quote
from foreknow.graph.files.file_types import language_of

# By language: how a line imports the package `{}`.
_IMPORTS = {
    "python": r"(?:from|import) {}(?:[. ]|$)",
    "javascript": r""".*(?:from |import |require\(|import\()["']{}["'/]""",
    "rust": r"(?:pub )?(?:use|extern crate) {}\b",
    "go": r'(?:import )?(?:[\w.]+ )?"{}["/]',
    "ruby": r"""require ["']{}["'/]""",
}


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    for diff in code.edited:
        kind = manifests.kind_of(diff.path)
        if kind and kind.language in _IMPORTS and diff.status == "M" and diff.removed_lines:
            old, new = manifests.both_versions(diff)
            for package in sorted(old.keys() - new.keys())[:20]:
                module = package.replace("-", "_") if kind.language in ("python", "rust") else package
                queries = [Query(module, MANY), Query(package, MANY)]
                yield Suspicion(queries, partial(_judge, code, diff, kind.language, package, module))


def _judge(code: Codebase, diff: FileDiff, language: str, package: str, module: str) -> Iterator[Finding]:
    naming = code.files_with(Query(package, MANY)) or ()
    declaring = [path for path in naming if line_changes.first_line_with(package, code.text(path), path)]
    if any(
        manifests.kind_of(path) or paths.basename(path).startswith(("setup.", "requirements")) for path in declaring
    ):
        return  # it may only have moved to another manifest
    if language == "python" and any(map(language_of, code.files_named(module))):
        return
    folder = paths.join(paths.folder(diff.path), "")
    users = [path for path in code.files_with(Query(module, MANY)) or () if f"/{path}".startswith(f"/{folder}")]
    users = [path for path in users if language_of(path) == language and zones.zone_of(path) != zones.DOC]
    pattern = _IMPORTS[language].format(re.escape(module))
    imports = (place for place in code.places(module, users) if re.match(pattern, place.text))
    # An indented import may be optional.
    if places := [place for place in imports if language == "go" or code.lines(place.file)[place.line - 1][0] != " "]:
        line = next((edit.new_line for edit in diff.edits if package in edit.old), 0)
        detail = f"the dependency {quote(package)} is gone from {quote(diff.path)}, and is still imported"
        fix = "Remove these imports, or keep the dependency."
        yield Finding(LEFTOVER, "dependency", WARN, detail, Place(diff.path, line), places, fix)
