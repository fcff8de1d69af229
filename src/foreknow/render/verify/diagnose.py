"""`forge diagnose` as text and JSON."""

from typing import Any

from foreknow.domain.verify.repeats import Repeat
from foreknow.render.shared.text import counted, degraded_json, degraded_lines, quoted
from foreknow.usecases.verify.diagnose import Diagnosis

_MOST_OTHERS = 5


def as_json(found: Diagnosis) -> dict[str, Any]:
    return {**summary_json(found), "degraded": degraded_json(found.degraded)}


def summary_json(found: Diagnosis) -> dict[str, Any]:
    data: dict[str, Any] = {"thrash": found.thrash, "threshold": found.thrash_k}
    data |= _repeat_json(found.repeat) if found.repeat else {"signature": None, "count": 0}
    if found.others:
        data["others"] = [_repeat_json(one) for one in found.others[:_MOST_OTHERS]]
    if found.tier:
        data |= {"claimId": found.claim or None, "escalate": advice(found), "escalateTo": found.tier.name}
    return data


def as_text(found: Diagnosis) -> str:
    if found.repeat is None:
        return "Nothing has failed since the tests last passed."
    error, times = found.repeat
    head = f"signature {error.signature}: seen {counted(times, 'time')}"
    lines = (
        [head, advice(found)]
        if found.thrash
        else [f"{head} (the limit is {found.thrash_k})", f"  {_what(found.repeat)}"]
    )
    lines += [f"also seen {counted(one.times, 'time')}: {_what(one)}" for one in found.others[:_MOST_OTHERS]]
    return "\n".join([*lines, *degraded_lines(found.degraded)])


def advice(found: Diagnosis) -> str:
    if found.repeat is None or found.tier is None:
        return ""
    return (
        f"STOP: the same failure has come back {found.repeat.times} times: {_what(found.repeat)}. "
        f"Do not try the same fix again. Escalate to the {found.tier.name} tier ({found.tier.model}), or ask a person."
    )


def _what(repeat: Repeat) -> str:
    error = repeat.error
    places = [error.symbol, *[error.file] * (error.file not in error.symbol)]
    return " in ".join(quoted(part) for part in (error.summary, *places) if part)


def _repeat_json(repeat: Repeat) -> dict[str, Any]:
    error = repeat.error
    places = {key: value for key, value in (("file", error.file), ("symbol", error.symbol)) if value}
    return {"signature": error.signature, "count": repeat.times, "summary": error.summary, **places}
