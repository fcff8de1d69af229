"""Matches `.gitignore` and `.gitattributes` patterns without git, so that they work on any commit."""

import re
from collections.abc import Callable, Iterable

from foreknow.base import globs, paths

_LINGUIST_ATTRIBUTES = ("linguist-vendored", "linguist-generated")
_ATTRIBUTE_LINE = re.compile(r'\s*(?:"((?:\\.|[^"\\])*)"|(\S+))\s+(.*)')
_TOKEN = re.compile(r"(?<![^/])\*\*(?:/|$)|\*+|\?|\[[!^]?+[^/][^]/]*\]|\\?.", re.DOTALL)


def excluded_paths(listed: Iterable[str], exclude: Iterable[str], attributes: Iterable[tuple[str, str]]) -> set[str]:
    """The excluded, vendored and generated paths. `attributes` has the path and text of each `.gitattributes`."""
    rules: dict[str, list[tuple[Callable[[str], object], bool]]] = {name: [] for name in _LINGUIST_ATTRIBUTES}
    for file, text in sorted(attributes, key=lambda entry: entry[0].count("/")):
        for line in filter(None, map(_ATTRIBUTE_LINE.match, text.split("\n"))):
            for word in line[3].split() if not line[0].lstrip().startswith(("#", "!", "[attr]")) else ():
                name, _, value = word.partition("=")
                if name.lstrip("-!") in rules:
                    is_set = name in rules and value in ("", "true")
                    rules[name.lstrip("-!")].insert(0, (_matcher(paths.folder(file), line[1] or line[2]), is_set))
    listed = list(listed)
    excluded = set(filter(globs.matcher(exclude), listed))
    for strongest_first in rules.values():
        undecided = listed
        for matches, is_set in strongest_first:
            if matched := set(filter(matches, undecided)):
                undecided = [path for path in undecided if path not in matched]
                excluded.update(matched if is_set else ())
    return excluded


class IgnoreRules:
    """The rules of the `.gitignore` files from the root down to one folder. Call it to test a path."""

    def __init__(self, parent: "IgnoreRules | None" = None, folder: str = "", text: str = "") -> None:
        self._rules: list[tuple[Callable[[str], object], bool, bool]] = list(parent._rules) if parent else []
        for line in text.split("\n"):
            pattern = line.rstrip().removeprefix("!")
            if pattern and not line.startswith("#"):
                rule = _matcher(folder, pattern.rstrip("/")), pattern.endswith("/"), not line.startswith("!")
                self._rules.insert(0, rule)

    def __call__(self, path: str, is_folder: bool) -> bool:
        for matches, folders_only, ignores in self._rules:
            if (is_folder or not folders_only) and matches(path):
                return ignores
        return False


def _matcher(folder: str, pattern: str) -> Callable[[str], object]:
    start = re.escape(f"{folder}/" if folder else "") + ("" if "/" in pattern else "(?:.*/)?")
    try:
        return re.compile(start + _TOKEN.sub(_token_to_regex, pattern.removeprefix("/")), re.DOTALL).fullmatch
    except re.error:  # a range that runs backwards
        return lambda path: False


def _token_to_regex(match: re.Match[str]) -> str:
    token = match[0]
    if token[0] == "*":
        is_whole_part = token[:2] == "**" and match.string[: match.start()][-1:] in ("", "/")
        if is_whole_part and (token == "**/" or match.end() == len(match.string)):
            return "(?:.*/)?" if token == "**/" else ".+"
        return "[^/]*"
    if token[0] == "[" and len(token) > 2:
        inside = token[2:-1] if token[1] in "!^" else token[1:-1]
        return f"[{'^/' if token[1] in '!^' else ''}{'-'.join(map(re.escape, inside.split('-')))}]"
    return "[^/]" if token == "?" else re.escape(token[-1])
