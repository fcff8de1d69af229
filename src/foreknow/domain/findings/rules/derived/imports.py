"""Manifests that lack a package which the change begins to import."""

import re
import sys
from collections.abc import Iterator
from functools import partial

from foreknow.base import paths
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings import file_references, manifests, zones
from foreknow.domain.findings.codebase import Codebase, Query, Suspicion
from foreknow.domain.findings.finding import DERIVED, HINT, WARN, Finding, Place, quote

# By language: the line that imports a package, and the manifests that may declare it.
_IMPORTS = {
    "python": (r"(?:from|import) ([a-zA-Z]\w+)", ("pyproject.toml", "requirements.txt", "setup.py", "Pipfile")),
    "javascript": (r""".*(?:\bfrom |^import |\brequire\()["']((?:@[\w.-]+/)?\w[\w.-]+)["'/]""", ("package.json",)),
    "go": (r'(?:import )?(?:[\w.]+ )?"([\w-]+\.[\w.-]+/[\w.-]+(?:/[\w.-]+)?)[^"]*"$', ("go.mod",)),
    "rust": (r"(?:pub )?use ([a-z]\w+)::", ("Cargo.toml",)),
}
_BUILT_IN = {
    "python": " ".join(sys.stdlib_module_names),
    "rust": "std core alloc crate self super proc_macro test",
    "javascript": """
        assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain
        events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl
        stream string_decoder timers tls tty url util v8 vm worker_threads zlib bun vscode k6
    """,
}


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    seen: set[tuple[str, str]] = set()
    for diff in code.edited:
        if diff.language in _IMPORTS and zones.zone_of(diff.path) == zones.CODE:
            for package, line in _imported(diff):
                if (package, paths.folder(diff.path)) not in seen and len(seen) < 30:
                    seen.add((package, paths.folder(diff.path)))
                    yield Suspicion([Query(package)], partial(_judge, code, diff, package, line))


def _imported(diff: FileDiff) -> Iterator[tuple[str, int]]:
    """Yields the packages on new import lines. An indented import may be optional."""
    language = diff.language or ""
    for number, line in list(diff.added_lines.items())[:150]:
        found = re.match(_IMPORTS[language][0], line[:300].strip() if language == "go" else line[:300])
        if found and line[:1] not in " /*#" and found[1] not in _BUILT_IN.get(language, "").split():
            yield found[1], number


def _judge(code: Codebase, diff: FileDiff, package: str, line: int) -> Iterator[Finding]:
    names = _IMPORTS[diff.language or ""][1]
    if (naming := code.files_with(Query(package), records=True)) is None:
        return
    above = (paths.join(folder, name) for folder in paths.ancestors(diff.path) for name in names)
    own = [path for path in above if path in code.files_named(paths.basename(path))]
    if not own or _is_the_projects_own(code, package):
        return
    home = paths.join(paths.folder(own[0]), "")
    key = re.sub(r"[-_]", "", package.lower())
    lists = [*own, *(path for path in naming if diff.language == "python" and zones.zone_of(path) == zones.CONFIG)]
    if any(key in re.sub(r"[-_]", "", code.text(path).lower()) for path in lists):
        return
    users = [path for path in naming if f"/{path}".startswith(f"/{home}") and zones.zone_of(path) == zones.CODE]
    if any(not code.is_new_line(place) for place in code.places(package, users)) or package in (diff.old_text or ""):
        return  # it gets there in some other way
    if diff.language == "go" and any(module in package for module in manifests.declared(own[0], code.text(own[0]))):
        return
    # The lock may show that another package brings it.
    is_brought = any(zones.zone_of(path) == zones.RECORD and path not in code.diffs for path in naming)
    level = HINT if is_brought else WARN
    detail = f"{quote(diff.path)} now imports {quote(package)}, which its manifest does not name"
    fix = f"Declare {quote(package)} there."
    yield Finding(DERIVED, "manifest", level, detail, Place(diff.path, line), [Place(own[0])], fix, package)


def _is_the_projects_own(code: Codebase, package: str) -> bool:
    name = package.rpartition("/")[2].partition(".")[0] if package.startswith("@") else package
    files = (*code.paths, *code.untracked)
    return any(f"/{name}/" in f"/{path}" or file_references.first_name(path) == name for path in files if name in path)
