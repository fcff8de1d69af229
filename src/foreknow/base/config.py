"""Loads settings. Each source overrides the last: defaults, the user's file, the project's, the environment."""

import os
import re
from collections.abc import Iterable
from typing import Any

from foreknow.base import textfile
from foreknow.base.errors import SettingsError
from foreknow.base.named_tuple import NamedTuple

FORMAT_VERSION = 1
FILE_NAME = "forge.config.json"
DEFAULT_DEADLINE_MS = 2000
_DEADLINE_WITH_MODEL_MS = 8000
_LARGEST_FILE = 1 << 20
_SECTIONS = ("version", "defaults", "atlas", "route", "substrate", "verify", "hooks", "llm", "rules")
# Keys that editors add, and those of a file that was written for Forge.
_IGNORED_KEYS = (
    "$schema",
    "$comment",
    "_comment",
    "//",
    "profile",
    "disableSections",
    "primaryTool",
    "tools",
    "orchestration",
)


class Settings(NamedTuple):
    ask_threshold: float = 0.6
    impact_threshold: float = 0.1
    exclude: tuple[str, ...] = ()
    files: tuple[tuple[str, dict[str, Any]], ...] = ()  # path and content, for sections that are read elsewhere
    uses_model: bool = False  # a repository's settings file cannot turn this on
    is_bidirectional: bool = True  # whether the model may also relax a decision, not only tighten it


def load(root: str) -> Settings:
    """The settings for the project at `root`. Raises SettingsError for a file that is unreadable or invalid."""
    settings = Settings()
    for path in (personal_file(), os.path.join(root, ".forge", FILE_NAME)):
        if stored := _read_file(path):
            _refuse_unknown(path, "", stored, _SECTIONS, _IGNORED_KEYS)
            # The model layer checks its section when it is on. An error there must not stop a run without it.
            llm = stored["llm"] if isinstance(stored.get("llm"), dict) else {}
            settings = Settings(
                _read_threshold(path, stored, "askThreshold", settings.ask_threshold),
                _read_threshold(path, stored, "impactThreshold", settings.impact_threshold),
                _read_exclude(path, stored, settings.exclude),
                (*settings.files, (path, stored)),
                llm.get("enabled") is True if is_personal(path) else settings.uses_model,
                llm.get("bidirectional", settings.is_bidirectional) is not False,
            )
    switch = os.environ.get("FORGE_LLM", "").strip()
    return settings._replace(uses_model=switch == "1") if switch else settings


def for_hook(settings: Settings) -> Settings:
    """The settings for a hook. Hooks run unasked, so they call a model only with FORGE_LLM_AMBIENT=1."""
    return settings._replace(uses_model=settings.uses_model and hooks_may_use_model())


def hooks_may_use_model() -> bool:
    """Whether hooks may call a model."""
    return os.environ.get("FORGE_LLM_AMBIENT", "").strip() == "1"


def personal_file() -> str:
    return os.path.join(personal_folder(), FILE_NAME)


def is_personal(path: str) -> bool:
    """Whether this is the user's own settings file. A relative path is not, since it may be in a repository."""
    return path == personal_file() and os.path.isabs(path)


def personal_folder() -> str:
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return os.environ.get("FORGE_HOME") or os.path.join(state, "forgekit")


def debugging() -> bool:
    return os.environ.get("FORGE_DEBUG") == "1"


def deadline_seconds(with_model: bool = False, for_branch: bool = False) -> float | None:
    """The time limit of the commit check and the hooks, or None. An invalid FORGE_DEADLINE_MS is ignored.

    A branch has none by default. It is mostly checked in CI, where a fresh clone would run out of time and pass.
    """
    given = os.environ.get("FORGE_DEADLINE_MS", "").strip()
    default_ms = 0 if for_branch else _DEADLINE_WITH_MODEL_MS if with_model else DEFAULT_DEADLINE_MS
    return (int(given) if given.isdecimal() else default_ms) / 1000 or None


def _read_file(path: str) -> dict[str, Any]:
    if not os.path.isfile(path):
        return {}
    import json

    try:
        with open(path, "rb") as file:
            if len(data := file.read(_LARGEST_FILE + 1)) > _LARGEST_FILE:
                raise ValueError(f"it is over {_LARGEST_FILE >> 20} MB")
        if (text := textfile.decode_any(data)) is None:
            raise ValueError("it is not text")
        stored = json.loads(_as_strict_json(text)) if text.strip() else {}
    except RecursionError:
        raise SettingsError(f"cannot read {path}: it is nested too deeply") from None
    except (OSError, ValueError) as error:
        raise SettingsError(f"cannot read {path}: {error}") from error
    if not isinstance(stored, dict):
        raise SettingsError(f"{path} must hold one JSON object")
    if stored.get("version", FORMAT_VERSION) != FORMAT_VERSION:
        raise SettingsError(f"{path} has version {stored['version']!r}; it must be the number {FORMAT_VERSION}")
    return stored


def _as_strict_json(text: str) -> str:
    """Replaces comments and trailing commas with spaces, so that errors still give the right position."""
    for pattern in (r"//.*|/\*(?s:.*?)\*/", r",(?=\s*[]}])"):
        text = re.sub(rf'("(?:\\.|[^"\\])*")|{pattern}', lambda match: match[1] or re.sub(".", " ", match[0]), text)
    return text


def unknown_key_message(
    section: str, given: Iterable[str], known: Iterable[str], passed_over: Iterable[str] = ()
) -> str:
    """The error message for the first key that is neither known nor `passed_over`, or "" if there is none."""
    known = list(known)
    unknown = sorted(set(given).difference(known, passed_over))
    if not unknown:
        return ""
    from difflib import get_close_matches

    by_lower_case = {key.lower(): key for key in known}
    near = get_close_matches(unknown[0][:100].lower(), by_lower_case, 1, 0.7)
    prefix = f"{section}." if section else ""
    hint = f"Did you mean {prefix}{by_lower_case[near[0]]}?" if near else f"There are: {', '.join(known)}"
    return f"{prefix}{unknown[0][:100]} is not a setting. {hint}"


def _refuse_unknown(path: str, section: str, given: Iterable[str], *known: Iterable[str]) -> None:
    if problem := unknown_key_message(section, given, *known):
        raise SettingsError(f"{path}: {problem}")


def section_of(path: str, stored: dict[str, Any], name: str, known: Iterable[str]) -> dict[str, Any]:
    """One section of a settings file. Raises SettingsError if it is no object or has an unknown key."""
    section = stored.get(name, {})
    if not isinstance(section, dict):
        raise SettingsError(f"{path}: {name} must be an object")
    _refuse_unknown(path, name, section, known)
    return section


def _read_threshold(path: str, stored: dict[str, Any], key: str, default: float) -> float:
    value = section_of(path, stored, "defaults", ("askThreshold", "impactThreshold")).get(key, default)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise SettingsError(f"{path}: defaults.{key} must be a number from 0 to 1, not {value!r}")
    return float(value)


def _read_exclude(path: str, stored: dict[str, Any], default: tuple[str, ...]) -> tuple[str, ...]:
    value = section_of(path, stored, "atlas", ("exclude",)).get("exclude", default)
    if not isinstance(value, list | tuple) or not all(isinstance(pattern, str) for pattern in value):
        raise SettingsError(f"{path}: atlas.exclude must be a list of patterns")
    return tuple(value)
