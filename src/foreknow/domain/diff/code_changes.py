"""Whether a change alters what a program or its tests do, or only their comments and layout."""

from collections.abc import Iterable

from foreknow.base import paths, roles, textfile
from foreknow.base.git import files
from foreknow.base.git.repo import Repo
from foreknow.base.records import FileChange, Hunk
from foreknow.graph.files.snapshots import MAX_BYTES
from foreknow.graph.files.work_tree_text import read_text

_LOOKS = ("css", "scss")
_HASH_COMMENTS = ("py", "pyi", "pyx", "rb", "php", "sh", "bash", "zsh", "fish", "pl", "r", "jl", "ex", "exs")
_DASH_COMMENTS = ("sql", "lua", "hs")
_RUST_TESTS = ("#[cfg(test)]", "#[test]")


def changes_code(repo: Repo, change: FileChange) -> bool:
    path = change.path
    is_tooling = path.startswith(".") or paths.stem(path).endswith(".config")
    if roles.role_of(path) not in (roles.SOURCE, roles.HEADER) or paths.suffix(path) in _LOOKS or is_tooling:
        return False
    return change.status in ("D", "R") or _has_substance(repo, change)


def changes_a_test(repo: Repo, change: FileChange) -> bool:
    """Deleting a test is no evidence. Rust keeps tests at the end of the file that they test."""
    if change.status == "D":
        return False
    if roles.role_of(change.path) in (roles.TEST, roles.FIXTURE) and paths.stem(change.path) != "README":
        return _has_substance(repo, change)
    if paths.suffix(change.path) != "rs":
        return False
    lines = (read_text(repo.root, change.path) or "").split("\n")
    first = next((number for number, line in enumerate(lines, 1) if line.strip() in _RUST_TESTS), None)
    late = [hunk for hunk in change.hunks if first and hunk.added and hunk.new_start + len(hunk.added) > first]
    return _differ(change.path, late)


def _has_substance(repo: Repo, change: FileChange) -> bool:
    if not change.hunks:
        return False
    if paths.suffix(change.path) != "py":
        return _differ(change.path, change.hunks)
    # There a docstring is a comment, and indentation is not layout.
    [old] = files.read_blobs(repo, [change.old_blob], MAX_BYTES) if change.old_blob else [b""]
    before, after = _program(textfile.decode(old or b"")), _program(read_text(repo.root, change.path))
    return before != after if before and after else _differ(change.path, change.hunks)


def _differ(path: str, hunks: list[Hunk]) -> bool:
    suffix = paths.suffix(path).lower()
    marks: tuple[str, ...] = ("//", "/*", "* ", "*/")
    marks += ("# ", "#\t", "##") if suffix in _HASH_COMMENTS else ("--",) if suffix in _DASH_COMMENTS else ()

    def code(lines: Iterable[str]) -> str:
        return "".join("".join(line.split()) for line in lines if not f"{line.strip()} ".startswith(marks))

    return any(code(hunk.removed) != code(hunk.added) for hunk in hunks)


def _program(text: str | None) -> str:
    """A Python file's syntax without its docstrings, or nothing if this Python cannot read it."""
    import ast
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text or "")
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
                node.body = node.body[ast.get_docstring(node, clean=False) is not None :]
        return ast.dump(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""
