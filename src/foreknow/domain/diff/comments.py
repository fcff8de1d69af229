"""Decides whether a line is a comment, from how it starts and from its file's type.

Each line is judged alone, so an unmarked line inside a docstring or a block comment counts as code.
"""

from functools import lru_cache

from foreknow.base import paths
from foreknow.graph.files.file_types import language_of

_SLASHES = ("//", "/*", "* ", "*\t", "** ", "*/", "<!--")
_DOCSTRINGS = ('"""', "'''", ":param", ":return", ".. ")
# By language, or by suffix for code that is not parsed. Every kind of code also has `_SLASHES`.
_OWN_MARKS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("python", "pyx"), ("#", *_DOCSTRINGS)),
    **dict.fromkeys(("ruby", "rbs", "php", "sh", "bash", "zsh", "fish", "pl", "r", "jl", "ex", "exs"), ("#",)),
    **dict.fromkeys(("sql", "lua", "hs"), ("--",)),
    **dict.fromkeys(("m", "mm", "scala", "dart", "zig", "css", "scss", "proto"), ()),
}
_GUESSED_MARKS = ("//", "/*", "*", "# ", "#\t", '"""', "'''", "<!--", "-- ", ":param", ":return", "..")
_CODE_WITH_A_HASH = ("#!", "#[", "#{")  # a shebang, a PHP attribute, a Ruby interpolation


def is_comment(line: str, path: str) -> bool:
    """Whether a line of the file at `path` is a comment. In a file of unknown syntax, any common mark counts."""
    padded = f"{line.strip()} "
    return padded.startswith(_marks(path) or _GUESSED_MARKS) and not padded.startswith(_CODE_WITH_A_HASH)


def has_known_syntax(path: str) -> bool:
    """Whether `is_comment` knows this file's comment marks, and does not guess them."""
    return bool(_marks(path))


@lru_cache(maxsize=1 << 12)
def _marks(path: str) -> tuple[str, ...]:
    language = language_of(path)
    file_type = language or paths.suffix(path).lower()
    return _SLASHES + _OWN_MARKS.get(file_type, ()) if language or file_type in _OWN_MARKS else ()
