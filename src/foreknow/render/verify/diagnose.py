"""`forge diagnose` as text and JSON."""

from typing import Any

from foreknow.domain.verify.repeats import Repeat
from foreknow.render.shared.text import counted, degraded_json, degraded_lines, quoted
from foreknow.usecases.verify.diagnose import FailureDiagnosis

_MAX_OTHERS = 5


def as_json(diagnosis: FailureDiagnosis) -> dict[str, Any]:
    return {**summary_json(diagnosis), "degraded": degraded_json(diagnosis.degraded)}


def summary_json(diagnosis: FailureDiagnosis) -> dict[str, Any]:
    data: dict[str, Any] = {"thrash": diagnosis.thrash, "threshold": diagnosis.thrash_k}
    data |= _repeat_json(diagnosis.repeat) if diagnosis.repeat else {"signature": None, "count": 0}
    if diagnosis.others:
        data["others"] = [_repeat_json(repeat) for repeat in diagnosis.others[:_MAX_OTHERS]]
    if diagnosis.tier:
        data |= {"claimId": diagnosis.claim or None, "escalate": advice(diagnosis), "escalateTo": diagnosis.tier.name}
    return data


def as_text(diagnosis: FailureDiagnosis) -> str:
    if diagnosis.repeat is None:
        return "Nothing has failed since the tests last passed."
    error, times = diagnosis.repeat
    head = f"signature {error.signature}: seen {counted(times, 'time')}"
    lines = (
        [head, advice(diagnosis)]
        if diagnosis.thrash
        else [f"{head} (the limit is {diagnosis.thrash_k})", f"  {_describe(diagnosis.repeat)}"]
    )
    lines += [
        f"also seen {counted(repeat.times, 'time')}: {_describe(repeat)}" for repeat in diagnosis.others[:_MAX_OTHERS]
    ]
    return "\n".join([*lines, *degraded_lines(diagnosis.degraded)])


def advice(diagnosis: FailureDiagnosis) -> str:
    """Returns the message that says to stop and escalate, or an empty string below the limit."""
    if diagnosis.repeat is None or diagnosis.tier is None:
        return ""
    return (
        f"STOP: the same failure has come back {diagnosis.repeat.times} times: {_describe(diagnosis.repeat)}. "
        "Do not try the same fix again. "
        f"Escalate to the {diagnosis.tier.name} tier ({diagnosis.tier.model}), or ask a person."
    )


def _describe(repeat: Repeat) -> str:
    error = repeat.error
    places = [error.symbol, *[error.file] * (error.file not in error.symbol)]
    return " in ".join(quoted(part) for part in (error.summary, *places) if part)


def _repeat_json(repeat: Repeat) -> dict[str, Any]:
    error = repeat.error
    places = {key: value for key, value in (("file", error.file), ("symbol", error.symbol)) if value}
    return {"signature": error.signature, "count": repeat.times, "summary": error.summary, **places}
