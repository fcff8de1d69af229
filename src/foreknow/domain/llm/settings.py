"""The `llm` section of the settings. A repository may tune the rails, but only the user may choose the back end."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from foreknow.base import config
from foreknow.base.errors import SettingsError
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.task import settings_file

_LONGEST_WAIT_MS = 600_000
_VARIABLES = {"url": "FORGE_LLM_URL", "model": "FORGE_LLM_MODEL", "command": "FORGE_LLM_COMMAND"}
_PERSONAL = ("enabled", *_VARIABLES)
_SHARED = ("timeoutMs", "minConfidence", "signalFloor", "bidirectional")
# Keys of the original Forge that are accepted, but have no effect here.
_IGNORED_KEYS = ("band", "routingBand", "ambient", "note", "description")


class Rails(NamedTuple):
    """Limits on what a vote may change."""

    min_confidence: float = 0.8
    signal_floor: float = 0.4  # a vote cannot lower a hard task's score below this
    bidirectional: bool = True  # whether a vote may also make an answer less cautious


class Backend(NamedTuple):
    url: str = ""  # of an OpenAI-compatible endpoint; without one, `command` runs
    model: str = ""
    command: str = "claude"

    @property
    def name(self) -> str:
        return "openai" if self.url else "claude"


class LlmSettings(NamedTuple):
    backend: Backend
    seconds: float
    rails: Rails
    ignored: list[str]  # personal settings that were found in the repository's file


def load(files: Iterable[tuple[str, Mapping[str, Any]]]) -> LlmSettings:
    """Merges the settings files, given as (path, content), and then the environment variables."""
    values: dict[str, Any] = {}
    ignored = []
    for path, stored in files:
        try:
            section = settings_file.require_object("llm", stored.get("llm", {}), (*_PERSONAL, *_SHARED), _IGNORED_KEYS)
            for key, value in section.items():
                if key in _PERSONAL and not config.is_personal(path):
                    ignored.append(f"llm.{key}")
                elif key not in _IGNORED_KEYS:
                    values[key] = _validated(key, value)
        except ValueError as error:
            raise SettingsError(f"{path}: {error}") from None
    values |= {key: given for key, name in _VARIABLES.items() if (given := os.environ.get(name, "").strip())}
    if given := os.environ.get("FORGE_LLM_TIMEOUT_MS", "").strip():
        if not (given.isdecimal() and len(given) < 9 and int(given) <= _LONGEST_WAIT_MS):
            raise SettingsError(f"FORGE_LLM_TIMEOUT_MS must be a number from 0 to {_LONGEST_WAIT_MS:,}, not {given!r}")
        values["timeoutMs"] = int(given)
    defaults = Rails()
    return LlmSettings(
        Backend(**{key: values[key] for key in _VARIABLES if key in values}),
        (values.get("timeoutMs", 20_000) or _LONGEST_WAIT_MS) / 1000,
        Rails(
            values.get("minConfidence", defaults.min_confidence),
            values.get("signalFloor", defaults.signal_floor),
            values.get("bidirectional", defaults.bidirectional),
        ),
        ignored,
    )


def _validated(key: str, value: Any) -> Any:
    if key in _VARIABLES:
        return settings_file.require_text(f"llm.{key}", value)
    if key not in ("enabled", "bidirectional"):
        return settings_file.require_number(f"llm.{key}", value, _LONGEST_WAIT_MS if key == "timeoutMs" else 1)
    if not isinstance(value, bool):
        raise ValueError(f"llm.{key} must be true or false, not {value!r}")
    return value
