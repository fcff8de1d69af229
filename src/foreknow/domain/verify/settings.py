"""The `verify` section of the settings files. A later file wins, key by key."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from foreknow.base import config, paths
from foreknow.base.errors import SettingsError

THRASH_K = 3
_LONGEST_MS = 7 * 86_400_000


class Configured(NamedTuple):
    command: str | tuple[str, ...]  # a shell line, or a program and its arguments
    folder: str = ""
    affected: str | tuple[str, ...] = ""  # the test files are added to it
    report: str = ""  # a pattern, from the folder, for the JUnit XML that it writes


class Settings(NamedTuple):
    suites: tuple[Configured, ...] = ()  # in place of those that would be found
    build: bool | str | tuple[str, ...] = True
    exclude: tuple[str, ...] = ()
    affected_first: bool = True
    timeout_ms: int = 600_000
    thrash_k: int = THRASH_K


def load(files: Iterable[tuple[str, Mapping[str, Any]]]) -> Settings:
    settings = Settings()
    for path, stored in files:
        try:
            settings = settings._replace(**_changes(stored.get("verify", {})))
        except ValueError as error:
            raise SettingsError(f"{path}: {error}") from None
    if given := os.environ.get("FORGE_VERIFY_TIMEOUT_MS", "").strip():
        if not (given.isascii() and given.isdecimal()):
            raise SettingsError(f"FORGE_VERIFY_TIMEOUT_MS must be a whole number of milliseconds, not {given!r}")
        settings = settings._replace(timeout_ms=int(given[:12]))
    return settings._replace(timeout_ms=min(settings.timeout_ms, _LONGEST_MS))


def _changes(section: Any) -> dict[str, Any]:
    own = ("suites", "build", "exclude", "affectedFirst", "timeoutMs", "thrashK")
    given = _object("verify", section, (*Configured._fields, *own))
    changes: dict[str, Any] = {}
    if single := {key: value for key, value in given.items() if key in Configured._fields}:
        if "suites" in given:
            raise ValueError(f"verify.{next(iter(single))} cannot go with verify.suites")
        changes["suites"] = (_suite("verify", single),)
    if "suites" in given:
        listed = enumerate(_of_type("suites", given, list, "a list"))
        changes["suites"] = tuple(_suite(f"verify.suites[{at}]", one) for at, one in listed)
    if "build" in given:
        changes["build"] = build if isinstance(build := given["build"], bool) else _command("verify.build", build)
    if "exclude" in given:
        changes["exclude"] = tuple(_text("verify.exclude", one) for one in _of_type("exclude", given, list, "a list"))
    if "affectedFirst" in given:
        changes["affected_first"] = _of_type("affectedFirst", given, bool, "true or false")
    for key, field, least in (("timeoutMs", "timeout_ms", 0), ("thrashK", "thrash_k", 2)):
        if key in given:
            changes[field] = _of_type(key, given, int, "a whole number")
            if changes[field] < least:
                raise ValueError(f"verify.{key} must be {least} or more, not {changes[field]}")
    return changes


def _suite(key: str, value: Any) -> Configured:
    given = _object(key, value, Configured._fields)
    typed = _text(f"{key}.folder", given.get("folder", "."))
    folder = paths.join(typed.replace("\\", "/"))
    if os.path.isabs(typed) or folder.split("/")[0] == "..":
        raise ValueError(f"{key}.folder must be a path from the repository's root, not {typed!r}")
    affected = _command(f"{key}.affected", given["affected"]) if "affected" in given else ""
    report = _text(f"{key}.report", given["report"]) if "report" in given else ""
    return Configured(_command(f"{key}.command", given.get("command")), folder, affected, report)


def _object(key: str, value: Any, known: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{key} must be an object")
    if problem := config.unknown_key(key, value, known):
        raise ValueError(problem)
    return value


def _of_type(key: str, given: Mapping[str, Any], kind: type, described: str) -> Any:
    if type(given[key]) is not kind:
        raise ValueError(f"verify.{key} must be {described}, not {given[key]!r}")
    return given[key]


def _text(key: str, value: Any) -> str:
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise ValueError(f"{key} must be a text, not {value!r}")
    return value


def _command(key: str, value: Any) -> str | tuple[str, ...]:
    return tuple(_text(key, word) for word in value) if isinstance(value, list) and value else _text(key, value)
