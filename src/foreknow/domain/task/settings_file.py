"""Checks the `route` and `substrate` sections of the settings files. A later file wins, key by key."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from foreknow.base import config
from foreknow.base.errors import SettingsError
from foreknow.domain.task.settings import MODES, TOP_TIER_RULES, Advice, Settings, Tier, Topic


def load(files: Iterable[tuple[str, Mapping[str, Any]]]) -> Settings:
    """Takes the path and the content of each settings file."""
    route, advice = Settings()
    for path, stored in files:
        try:
            route = route._replace(**_changes(stored, "route", _ROUTE, route))
            advice = advice._replace(**_changes(stored, "substrate", _ADVICE, advice))
            for key, floor in (("writesCodeFloor", route.writes_code_floor), ("riskFloor", route.risk_floor)):
                if isinstance(floor, str):
                    _one_of(*(tier.name for tier in route.tiers))(f"route.{key}", floor, None)
        except ValueError as error:
            raise SettingsError(f"{path}: {error}") from None
    return Settings(route, advice)


Check = Callable[[str, Any, Any], Any]  # takes the key, the new value and the value so far


def _changes(stored: Mapping[str, Any], name: str, checks: Mapping[str, Check], old: object) -> dict[str, Any]:
    changes = {}
    for key, value in an_object(name, stored.get(name, {}), checks).items():
        field = "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in key)
        changes[field] = checks[key](f"{name}.{key}", value, getattr(old, field))
    return changes


def an_object(
    key: str, value: Any, known: Iterable[str] | None = None, passed_over: Iterable[str] = ()
) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{key} must be an object")
    if known is not None and (problem := config.unknown_key(key, value, known, passed_over)):
        raise ValueError(problem)
    return value


def a_text(key: str, value: Any, _: Any = None) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"{key} must be a text, not {value!r}")
    return value


def _texts(key: str, value: Any, _: Any = None) -> tuple[str, ...]:
    if not isinstance(value, list):
        raise ValueError(f"{key} must be a list of texts")
    return tuple(a_text(f"{key}[{at}]", one) for at, one in enumerate(value))


def a_number(key: str, value: Any, most: float = 1) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= most:
        raise ValueError(f"{key} must be a number from 0 to {most:,}, not {value!r}")
    return value


def _chance(key: str, value: Any, _: Any) -> float:
    return a_number(key, value)


def _one_of(*choices: str) -> Check:
    def check(key: str, value: Any, _: Any) -> str:
        if value not in choices:
            raise ValueError(f"{key} must be one of {', '.join(choices)}, not {value!r}")
        return str(value)

    return check


def _floor(key: str, value: Any, _: Any) -> bool | str:
    if not isinstance(value, bool | str):
        raise ValueError(f"{key} must be true, false or the name of a tier, not {value!r}")
    return value


def _entries(check: Callable[[str, Any], Any], is_open: bool = False) -> Check:
    """An object whose entries replace the old ones of the same name. An open one takes new names; null drops one."""

    def merged(key: str, value: Any, old: Mapping[str, Any]) -> dict[str, Any]:
        given = an_object(key, value, None if is_open else old)
        dropped = {name for name, one in given.items() if one is None and is_open}
        new = {name: check(f"{key}.{name}", one) for name, one in given.items() if name not in dropped}
        return {name: one for name, one in {**old, **new}.items() if name not in dropped}

    return merged


def _topic(key: str, value: Any) -> Topic:
    given = an_object(key, value, ("score", "words"))
    return Topic(a_number(f"{key}.score", given.get("score")), _texts(f"{key}.words", given.get("words")))


def _tiers(key: str, value: Any, _: Any) -> tuple[Tier, ...]:
    if not isinstance(value, list) or not value:
        raise ValueError(f"{key} must be a list of tiers, the cheapest first")
    tiers = [_tier(f"{key}[{at}]", one, at == len(value) - 1) for at, one in enumerate(value)]
    if [tier.below for tier in tiers] != sorted({tier.below for tier in tiers}):
        raise ValueError(f"{key}: each tier's `below` must be higher than that of the tier before")
    if len({tier.name for tier in tiers}) < len(tiers):
        raise ValueError(f"{key}: two tiers have one name")
    return tuple(tiers)


def _tier(key: str, value: Any, is_last: bool) -> Tier:
    given = an_object(key, value, ("tier", "below", "key", "name", "inCost", "outCost"))
    below = float("inf") if is_last else a_number(f"{key}.below", given.get("below"))
    name, alias = (a_text(f"{key}.{field}", given.get(field)) for field in ("tier", "key"))
    in_cost, out_cost = (a_number(f"{key}.{field}", given.get(field), 100_000) for field in ("inCost", "outCost"))
    return Tier(name, below, alias, a_text(f"{key}.name", given.get("name", alias)), in_cost, out_cost)


def _questions(key: str, value: Any, old: Mapping[str, str]) -> Any:
    questions = _entries(a_text)(key, value, old)
    for name, question in questions.items():
        for field in re.findall(r"\{\w+\}", question):
            if field not in Advice().questions.get(name, ""):
                raise ValueError(f"{key}.{name} cannot use {field}; its default is {Advice().questions.get(name)!r}")
    return questions


_ROUTE: dict[str, Check] = {
    "mode": _one_of(*MODES),
    "tiers": _tiers,
    "pricesAsOf": a_text,
    "signals": _entries(_topic, is_open=True),
    "weights": _entries(a_number),
    "writesCodeFloor": _floor,
    "riskFloor": _floor,
    "riskCategories": _entries(_texts, is_open=True),
    "topTier": _one_of(*TOP_TIER_RULES),
    "raiseConfidence": _chance,
    "midConfidence": _chance,
}
_ADVICE: dict[str, Check] = {"questions": _questions, "checklist": _texts, "wording": _entries(a_text)}
