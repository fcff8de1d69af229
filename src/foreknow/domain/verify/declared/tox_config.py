"""Reads tox's environments from its INI or TOML settings."""

import configparser
import os
import re
import shlex
import tomllib
from collections.abc import Mapping
from typing import Any

from foreknow.base import paths
from foreknow.base.documents import as_dict
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.verify.recipe import UNKNOWN
from foreknow.domain.verify.tree import Tree

FILES = ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml")
OWN_FOLDER = "<tox>"  # stands for a folder that tox makes

_COMMANDS = ("commandspre", "commands", "commandspost")
_MAX_DEPTH = 8


class ToxEnvironment(NamedTuple):
    name: str
    commands: list[str]  # as shell lines
    env: dict[str, str]
    folder: str  # as it is given
    own_keys: frozenset[str]  # what its own section sets, without `_`


class ToxConfig:
    """tox's settings. Keys are stored without `_`, since tox accepts both `set_env` and `setenv`."""

    def __init__(self, path: str, place: str, sections: Mapping[str, Mapping[str, Any]]) -> None:
        self.path, self._place = path, place
        self._sections = {
            name: {key.replace("_", ""): value for key, value in section.items()}
            for heading, section in sections.items()
            for name in _expand_braces(heading)
        }

    def default_names(self) -> list[str]:
        listed = self._sections.get("tox", {}).get("envlist", [])
        given = re.findall(r"(?:\{[^}]*\}|[^,\s{])+", listed) if isinstance(listed, str) else listed
        return [name for entry in given if isinstance(entry, str) for name in _expand_braces(entry)] or ["py"]

    def environment(self, name: str) -> ToxEnvironment:
        section = self._sections.get(f"testenv:{name}", {})
        settings = self._sections.get("testenv", {}) | section
        env: dict[str, str] = {}
        if isinstance(given := settings.get("setenv", {}), dict):
            env = {key: value if isinstance(value, str) else UNKNOWN for key, value in given.items()}
        for line in self._lines(given, name):
            key, has_value, value = line.partition("=")
            env |= {key.strip(): value.strip()} if has_value else {"FILE": UNKNOWN}
        commands = [line for key in _COMMANDS for line in self._commands(settings.get(key), name, env)]
        folder = self._expand(str(settings.get("changedir", ".")), name, env)
        expanded = {key: self._expand(value, name, env, key) for key, value in env.items()}
        return ToxEnvironment(name, commands, expanded, folder, frozenset(section))

    def _commands(self, value: Any, name: str, env: Mapping[str, str]) -> list[str]:
        if not isinstance(value, list):
            return [self._expand(line, name, env) for line in self._lines(value, name)]
        listed = (_arguments(command) if isinstance(command, list) else [UNKNOWN] for command in value)
        return [" ".join(self._word(word, name, env) for word in words) for words in listed]

    def _word(self, word: str, name: str, env: Mapping[str, str]) -> str:
        expanded = self._expand(word, name, env)
        return expanded if word.startswith("{posargs") else shlex.quote(expanded)

    def _lines(self, value: Any, name: str, depth: int = 0) -> list[str]:
        """Returns the lines of an INI value whose conditions, such as `py311-!django:`, hold for an environment."""
        kept = []
        for line in filter(None, value.replace("\\\n", " ").split("\n") if isinstance(value, str) else ()):
            if condition := re.match(r"([\w!{},.-]+):\s+(.*)", line):
                choices = (choice for spelled in _expand_braces(condition[1]) for choice in spelled.split(","))
                if not any(_condition_holds(choice, name) for choice in choices):
                    continue
                line = condition[2]
            if (other := re.fullmatch(r"\{\[(.+)\](\w+)\}", line)) and depth < _MAX_DEPTH:
                kept += self._lines(self._sections.get(other[1], {}).get(other[2].replace("_", "")), name, depth + 1)
            else:
                kept.append(line)
        return kept[:200]

    def _expand(self, text: str, name: str, env: Mapping[str, str], defining: str = "") -> str:
        known = {"toxinidir": self._place, "toxroot": self._place, "envname": name, "envpython": "python"}
        known |= {"/": os.sep, ":": os.pathsep, "basepython": "python"}

        def value(match: re.Match[str]) -> str:
            kind, _, rest = match[1].partition(":")
            if kind in ("posargs", "tty"):
                return rest if kind == "posargs" else rest.partition(":")[2]
            if kind == "env":
                key, _, default = rest.partition(":")
                return env[key] if key in env and key != defining else os.environ.get(key, default)
            key = match[1].replace("_", "")
            return known.get(key, OWN_FOLDER if key.endswith("dir") else "\0")

        text = text.replace("[]", "").replace(UNKNOWN, "\0")
        for _ in range(_MAX_DEPTH):
            text = re.sub(r"\{([^{}]*)\}", value, text)[:10_000]
        return text.replace("\0", UNKNOWN).strip()


def read(tree: Tree, folder: str) -> ToxConfig | None:
    """Returns a folder's tox settings, or None if none of its files gives tox a command."""
    for name in FILES:
        text = tree.text(folder, name)
        try:
            sections = _from_toml(text, name) if name.endswith(".toml") else _from_ini(text)
        except (ValueError, configparser.Error):
            continue
        if any("commands" in section for heading, section in sections.items() if heading.startswith("testenv")):
            return ToxConfig(paths.join(folder, name), os.path.normpath(os.path.join(tree.root, folder)), sections)
    return None


def _from_ini(text: str) -> dict[str, Mapping[str, Any]]:
    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#",))
    parser.read_string(text)
    return {name.removeprefix("tox:"): dict(parser[name]) for name in parser.sections()}


def _from_toml(text: str, name: str) -> dict[str, Mapping[str, Any]]:
    document = tomllib.loads(text)
    top = document if name == "tox.toml" else as_dict(as_dict(document.get("tool")).get("tox"))
    if isinstance(legacy := top.get("legacy_tox_ini"), str):
        return _from_ini(legacy)
    environments = {f"testenv:{key}": as_dict(section) for key, section in as_dict(top.get("env")).items()}
    return {"tox": top, "testenv": as_dict(top.get("env_run_base")), **environments}


def _arguments(command: list[Any]) -> list[str]:
    words = []
    for word in command:
        is_posargs = as_dict(word).get("replace") == "posargs" and isinstance(word.get("default", []), list)
        words += _arguments(word.get("default", [])) if is_posargs else [word if isinstance(word, str) else UNKNOWN]
    return words


def _condition_holds(condition: str, name: str) -> bool:
    return all((factor.lstrip("!") in name.split("-")) != factor.startswith("!") for factor in condition.split("-"))


def _expand_braces(text: str) -> list[str]:
    """Expands `py{311,312}-a` to `py311-a` and `py312-a`. It also expands a range such as `{10-13}`."""
    names = [""]
    for plain, choices in re.findall(r"([^{]+)|\{([^}]*)\}", text):
        ends = [plain] if plain else [end for choice in choices.split(",") for end in _expand_range(choice.strip())]
        names = [name + end for name in names for end in ends][:1000]
    return names


def _expand_range(text: str) -> list[str]:
    match = re.fullmatch(r"(\d{1,3})-(\d{1,3})", text)
    return list(map(str, range(int(match[1]), int(match[2]) + 1))) if match else [text]
