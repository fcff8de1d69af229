"""Validates and merges the `route` and `substrate` sections of the settings files. A later file wins, key by key."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from foreknow.base import config
from foreknow.base.errors import SettingsError
from foreknow.domain.task.settings import MODES, TOP_TIER_RULES, ModelTier, SubstrateSettings, TaskSettings, Topic


def load(files: Iterable[tuple[str, Mapping[str, Any]]]) -> TaskSettings:
    """Returns the settings from the (path, content) of each file. Raises `SettingsError` for an invalid value."""
    route, substrate = TaskSettings()
    for path, stored in files:
        try:
            route = route._replace(**_section_values(stored, "route", _ROUTE_VALIDATORS, route))
            substrate = substrate._replace(**_section_values(stored, "substrate", _SUBSTRATE_VALIDATORS, substrate))
            for key, floor in (("writesCodeFloor", route.writes_code_floor), ("riskFloor", route.risk_floor)):
                if isinstance(floor, str):
                    _one_of(*(tier.name for tier in route.tiers))(f"route.{key}", floor, None)
        except ValueError as error:
            raise SettingsError(f"{path}: {error}") from None
    return TaskSettings(route, substrate)


Validator = Callable[[str, Any, Any], Any]  # takes the key, the new value and the old; returns the value to use


def _section_values(
    stored: Mapping[str, Any], section: str, validators: Mapping[str, Validator], old: object
) -> dict[str, Any]:
    """Returns the validated values of one section, by field name."""
    changes = {}
    for key, value in require_object(section, stored.get(section, {}), validators).items():
        field = "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in key)
        changes[field] = validators[key](f"{section}.{key}", value, getattr(old, field))
    return changes


def require_object(
    key: str, value: Any, known: Iterable[str] | None = None, passed_over: Iterable[str] = ()
) -> dict[str, Any]:
    """Returns `value` if it is an object whose keys are `known` or `passed_over`. Otherwise raises `ValueError`."""
    if not isinstance(value, dict):
        raise ValueError(f"{key} must be an object")
    if known is not None and (problem := config.unknown_key_message(key, value, known, passed_over)):
        raise ValueError(problem)
    return value


def require_text(key: str, value: Any, _: Any = None) -> str:
    """Returns `value` if it is a string that is not blank. Otherwise raises `ValueError`."""
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"{key} must be a text, not {value!r}")
    return value


def _text_list(key: str, value: Any, _: Any = None) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise ValueError(f"{key} must be a list of texts")
    return tuple(require_text(f"{key}[{index}]", item) for index, item in enumerate(value))


def require_number(key: str, value: Any, most: float = 1) -> float:
    """Returns `value` if it is a number from 0 to `most`. Otherwise raises `ValueError`."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= most:
        raise ValueError(f"{key} must be a number from 0 to {most:,}, not {value!r}")
    return value


def _probability(key: str, value: Any, _: Any) -> float:
    return require_number(key, value)


def _one_of(*choices: str) -> Validator:
    def check(key: str, value: Any, _: Any) -> str:
        if value not in choices:
            raise ValueError(f"{key} must be one of {', '.join(choices)}, not {value!r}")
        return str(value)

    return check


def _floor(key: str, value: Any, _: Any) -> bool | str:
    if not isinstance(value, bool | str):
        raise ValueError(f"{key} must be true, false or the name of a tier, not {value!r}")
    return value


def _merged_entries(check: Callable[[str, Any], Any], is_open: bool = False) -> Validator:
    """Returns a validator that merges an object into the old one.

    With `is_open`, names may be new, and null drops one.
    """

    def merged(key: str, value: Any, old: Mapping[str, Any]) -> dict[str, Any]:
        given = require_object(key, value, None if is_open else old)
        dropped = {name for name, entry in given.items() if entry is None and is_open}
        new = {name: check(f"{key}.{name}", entry) for name, entry in given.items() if name not in dropped}
        return {name: entry for name, entry in {**old, **new}.items() if name not in dropped}

    return merged


def _topic(key: str, value: Any) -> Topic:
    given = require_object(key, value, ("score", "words"))
    return Topic(require_number(f"{key}.score", given.get("score")), _text_list(f"{key}.words", given.get("words")))


def _tiers(key: str, value: Any, _: Any) -> tuple[ModelTier, ...]:
    if not isinstance(value, list) or not value:
        raise ValueError(f"{key} must be a list of tiers, the cheapest first")
    tiers = [_tier(f"{key}[{index}]", entry, index == len(value) - 1) for index, entry in enumerate(value)]
    if [tier.below for tier in tiers] != sorted({tier.below for tier in tiers}):
        raise ValueError(f"{key}: each tier's `below` must be higher than that of the tier before")
    if len({tier.name for tier in tiers}) < len(tiers):
        raise ValueError(f"{key}: two tiers have one name")
    return tuple(tiers)


def _tier(key: str, value: Any, is_last: bool) -> ModelTier:
    given = require_object(key, value, ("tier", "below", "key", "name", "inCost", "outCost"))
    below = float("inf") if is_last else require_number(f"{key}.below", given.get("below"))
    name, alias = (require_text(f"{key}.{field}", given.get(field)) for field in ("tier", "key"))
    in_cost, out_cost = (require_number(f"{key}.{field}", given.get(field), 100_000) for field in ("inCost", "outCost"))
    return ModelTier(name, below, alias, require_text(f"{key}.name", given.get("name", alias)), in_cost, out_cost)


def _questions(key: str, value: Any, old: Mapping[str, str]) -> Any:
    questions = _merged_entries(require_text)(key, value, old)
    for name, question in questions.items():
        for field in re.findall(r"\{\w+\}", question):
            if field not in SubstrateSettings().questions.get(name, ""):
                raise ValueError(
                    f"{key}.{name} cannot use {field}; its default is {SubstrateSettings().questions.get(name)!r}"
                )
    return questions


_ROUTE_VALIDATORS: dict[str, Validator] = {
    "mode": _one_of(*MODES),
    "tiers": _tiers,
    "pricesAsOf": require_text,
    "signals": _merged_entries(_topic, is_open=True),
    "weights": _merged_entries(require_number),
    "writesCodeFloor": _floor,
    "riskFloor": _floor,
    "riskCategories": _merged_entries(_text_list, is_open=True),
    "topTier": _one_of(*TOP_TIER_RULES),
    "raiseConfidence": _probability,
    "midConfidence": _probability,
}
_SUBSTRATE_VALIDATORS: dict[str, Validator] = {
    "questions": _questions,
    "checklist": _text_list,
    "wording": _merged_entries(require_text),
}
