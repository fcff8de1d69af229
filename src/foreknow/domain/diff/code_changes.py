"""Whether a change alters what a program or its tests do, or only their comments and layout."""

from collections.abc import Iterable

from foreknow.base import paths, roles
from foreknow.base.records import Hunk
from foreknow.domain.diff import comments
from foreknow.domain.diff.file_diff import FileDiff

_STYLE_SHEETS = ("css", "scss")
_RUST_TEST_MARKS = ("#[cfg(test)]", "#[test]")


def changes_code(diff: FileDiff) -> bool:
    """Whether the product's code changes. Style sheets and the configuration of tools do not count."""
    is_tooling = diff.path.startswith(".") or paths.stem(diff.path).endswith(".config")
    if diff.role not in (roles.SOURCE, roles.HEADER) or paths.suffix(diff.path) in _STYLE_SHEETS or is_tooling:
        return False
    return diff.status in ("D", "R") or _changes_meaning(diff)


def changes_a_test(diff: FileDiff) -> bool:
    """Whether a test or a fixture is added or edited. Deleting one does not count."""
    if diff.status == "D":
        return False
    if diff.role in (roles.TEST, roles.FIXTURE) and paths.stem(diff.path) != "README":
        return _changes_meaning(diff)
    if diff.language != "rust":
        return False
    # Rust keeps tests at the end of the file that they test.
    lines = (diff.new_text or "").split("\n")
    first = next((number for number, line in enumerate(lines, 1) if line.strip() in _RUST_TEST_MARKS), None)
    in_tests = [hunk for hunk in diff.hunks if first and hunk.added and hunk.new_start + len(hunk.added) > first]
    return _code_differs(diff.path, in_tests)


def _changes_meaning(diff: FileDiff) -> bool:
    if diff.hunks and paths.suffix(diff.path) == "py":  # there a docstring is a comment, and indentation is not layout
        before, after = _python_syntax(diff.old_text), _python_syntax(diff.new_text)
        if before and after:
            return before != after
    return _code_differs(diff.path, diff.hunks)


def _code_differs(path: str, hunks: list[Hunk]) -> bool:
    has_comments = comments.has_known_syntax(path)  # in a text fixture, a line that looks like a comment is data

    def code(lines: Iterable[str]) -> str:
        kept = (line for line in lines if not (has_comments and comments.is_comment(line, path)))
        return "".join("".join(line.split()) for line in kept)

    return any(code(hunk.removed) != code(hunk.added) for hunk in hunks)


def _python_syntax(text: str | None) -> str:
    """A dump of a Python file's syntax tree without its docstrings; empty if this Python cannot parse it."""
    import ast
    import warnings

    if text is None:
        return ""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
                node.body = node.body[ast.get_docstring(node, clean=False) is not None :]
        return ast.dump(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ""
