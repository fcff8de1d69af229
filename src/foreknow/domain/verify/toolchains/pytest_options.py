"""Reads pytest's options from a folder's settings files and from a declared command line."""

import configparser
import re
import tomllib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.verify.tree import Tree, is_at_or_below

_SECTIONS = {"pytest.ini": "pytest", ".pytest.ini": "pytest", "tox.ini": "pytest", "setup.cfg": "tool:pytest"}
_WITH_VALUE = re.compile(
    r"-[ckmnoprW]|--(?:ignore(?:-glob)?|deselect|rootdir|confcutdir|basetemp|junit-?xml|cov(?:-report|-config|-fail-under)?"
    r"|numprocesses|dist|tb|durations|maxfail|timeout|ds|import-mode|override-ini)"
)
# These shape the report or the pace of a whole run, and may need a plugin that only tox installs.
_NOT_CARRIED = re.compile(r"--(?:cov|junit|basetemp|numprocesses|dist|tb|durations|html)|-n|-[qv]+$")


class PytestArguments(NamedTuple):
    """A parsed pytest command line. Paths are from the root."""

    flags: Sequence[str] = ()
    paths: Sequence[str] = ()
    ignored: Sequence[str] = ()

    def includes(self, path: str) -> bool:
        return not any(is_at_or_below(path, ignored) for ignored in self.ignored)


def parse_arguments(tree: Tree, folder: str, arguments: Sequence[str]) -> PytestArguments:
    """Parses the arguments of a pytest call in `folder`, without those that only affect reporting or speed."""
    flags, starts, ignored = [], [], []
    rest = list(reversed(arguments))
    while rest:
        option = [rest.pop()]
        if _WITH_VALUE.fullmatch(option[0]) and rest and not rest[-1].startswith("-"):
            option.append(rest.pop())
        path = tree.resolve(folder, option[-1].removeprefix("--ignore=").partition("::")[0])
        if not option[0].startswith("-") and path is not None and ("*" in path or tree.has(path)):
            starts.append(path)
        elif not _NOT_CARRIED.match(option[0]):
            flags += option
            ignored += [path] if path and option[0].partition("=")[0] == "--ignore" else []
    return PytestArguments(flags, starts, ignored)


def read_settings(tree: Tree, folder: str) -> dict[str, Any] | None:
    """Returns pytest's settings in a folder, or None if it has none."""
    try:
        table = _parse_toml(tree.text(folder, "pytest.toml")).get("pytest")
        table = table or _parse_toml(tree.text(folder, "pyproject.toml")).get("tool", {}).get("pytest")
        if isinstance(table, dict) and not tree.has(folder, "pytest.ini"):
            return dict(table.get("ini_options", table))
        for name, section in _SECTIONS.items():
            parser = configparser.ConfigParser(interpolation=None, strict=False)
            parser.read_string(tree.text(folder, name))
            if parser.has_section(section):
                return dict(parser[section])
    except (ValueError, TypeError, AttributeError, configparser.Error):
        return None  # pytest will say what is wrong with the file
    return {} if tree.has(folder, "pytest.ini") else None


@lru_cache(maxsize=64)
def _parse_toml(text: str) -> dict[str, Any]:
    """Cached, since the settings are read for every test file. Do not change the result."""
    return tomllib.loads(text)


def test_paths(tree: Tree, folder: str) -> list[str]:
    """Returns the `testpaths` of a folder's settings, from the root."""
    return [paths.join(folder, start) for start in as_words((read_settings(tree, folder) or {}).get("testpaths"))]


def as_words(value: Any) -> list[str]:
    """Returns a setting that is a list or a space-separated string as a list."""
    return [str(word) for word in value] if isinstance(value, list) else str(value or "").split()
