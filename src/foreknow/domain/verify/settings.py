"""Parses the `verify` section of the settings files. A later file wins, key by key."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from foreknow.base import config, paths
from foreknow.base.errors import SettingsError
from foreknow.base.named_tuple import NamedTuple

THRASH_K = 3
_LONGEST_MS = 7 * 86_400_000


class ConfiguredCommand(NamedTuple):
    """A test command from the settings. The field names are settings keys."""

    command: str | tuple[str, ...]  # a shell line, or a program and its arguments
    folder: str = ""
    affected: str | tuple[str, ...] = ""  # the test files are added to it
    report: str = ""  # a glob, from the folder, for the JUnit XML that it writes


class VerifySettings(NamedTuple):
    suites: tuple[ConfiguredCommand, ...] = ()  # in place of those that would be found
    build: bool | str | tuple[str, ...] = True
    exclude: tuple[str, ...] = ()
    affected_first: bool = True
    trusts_exit_status: bool = False
    timeout_ms: int = 600_000
    thrash_k: int = THRASH_K


def load(files: Iterable[tuple[str, Mapping[str, Any]]]) -> VerifySettings:
    """Returns the settings from `(path, contents)` pairs and the environment.

    Raises `SettingsError` for a bad value.
    """
    settings = VerifySettings()
    for path, stored in files:
        try:
            settings = settings._replace(**_parse_section(stored.get("verify", {})))
        except ValueError as error:
            raise SettingsError(f"{path}: {error}") from None
    if timeout := os.environ.get("FORGE_VERIFY_TIMEOUT_MS", "").strip():
        if not (timeout.isascii() and timeout.isdecimal()):
            raise SettingsError(f"FORGE_VERIFY_TIMEOUT_MS must be a whole number of milliseconds, not {timeout!r}")
        settings = settings._replace(timeout_ms=int(timeout[:12]))
    return settings._replace(timeout_ms=min(settings.timeout_ms, _LONGEST_MS))


def _parse_section(section: Any) -> dict[str, Any]:
    """Returns the `VerifySettings` fields that one file's section sets."""
    other_keys = ("suites", "build", "exclude", "affectedFirst", "trustExitStatus", "timeoutMs", "thrashK")
    given = _require_object("verify", section, (*ConfiguredCommand._fields, *other_keys))
    changes: dict[str, Any] = {}
    if single := {key: value for key, value in given.items() if key in ConfiguredCommand._fields}:
        if "suites" in given:
            raise ValueError(f"verify.{next(iter(single))} cannot go with verify.suites")
        changes["suites"] = (_parse_suite("verify", single),)
    if "suites" in given:
        listed = enumerate(_require_type("suites", given, list, "a list"))
        changes["suites"] = tuple(_parse_suite(f"verify.suites[{index}]", entry) for index, entry in listed)
    if "build" in given:
        changes["build"] = build if isinstance(build := given["build"], bool) else _parse_command("verify.build", build)
    if "exclude" in given:
        changes["exclude"] = tuple(
            _require_text("verify.exclude", pattern) for pattern in _require_type("exclude", given, list, "a list")
        )
    for key, field in (("affectedFirst", "affected_first"), ("trustExitStatus", "trusts_exit_status")):
        if key in given:
            changes[field] = _require_type(key, given, bool, "true or false")
    for key, field, least in (("timeoutMs", "timeout_ms", 0), ("thrashK", "thrash_k", 2)):
        if key in given:
            changes[field] = _require_type(key, given, int, "a whole number")
            if changes[field] < least:
                raise ValueError(f"verify.{key} must be {least} or more, not {changes[field]}")
    return changes


def _parse_suite(key: str, value: Any) -> ConfiguredCommand:
    given = _require_object(key, value, ConfiguredCommand._fields)
    typed = _require_text(f"{key}.folder", given.get("folder", "."))
    folder = paths.join(typed.replace("\\", "/"))
    if os.path.isabs(typed) or folder.split("/")[0] == "..":
        raise ValueError(f"{key}.folder must be a path from the repository's root, not {typed!r}")
    affected = _parse_command(f"{key}.affected", given["affected"]) if "affected" in given else ""
    report = _require_text(f"{key}.report", given["report"]) if "report" in given else ""
    return ConfiguredCommand(_parse_command(f"{key}.command", given.get("command")), folder, affected, report)


def _require_object(key: str, value: Any, known: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{key} must be an object")
    if problem := config.unknown_key_message(key, value, known):
        raise ValueError(problem)
    return value


def _require_type(key: str, given: Mapping[str, Any], kind: type, described: str) -> Any:
    if type(given[key]) is not kind:
        raise ValueError(f"verify.{key} must be {described}, not {given[key]!r}")
    return given[key]


def _require_text(key: str, value: Any) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError(f"{key} must be a text, not {value!r}")
    return value


def _parse_command(key: str, value: Any) -> str | tuple[str, ...]:
    return (
        tuple(_require_text(key, word) for word in value)
        if isinstance(value, list) and value
        else _require_text(key, value)
    )
