"""The JSON schema of a reply, and the votes in a reply that keeps to it."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from math import exp
from typing import Any

from foreknow.base.redact import redact
from foreknow.domain.llm import votes
from foreknow.domain.llm.votes import NoProposal, Vote

MOST_FILES = 12
LONGEST_REPLY = 20_000  # characters
_LONGEST_REMARK = 200
_GAPS = ("success_criteria", "target_scope", "inputs_outputs", "constraints")
_VERDICT = re.compile(r'"verdict"\s*:\s*"')
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)

Token = tuple[str, float]  # its text, and the logarithm of its probability


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _choice(*choices: str) -> dict[str, Any]:
    return {"type": "string", "enum": list(choices)}


def _each(**properties: Any) -> dict[str, Any]:
    return {"type": "array", "items": _object(**properties), "maxItems": MOST_FILES}


_PATH = {"type": "string"}
_REMARK = {"type": "string", "maxLength": _LONGEST_REMARK}
_CHANCE = {"type": "number", "minimum": 0, "maximum": 1}
# The choices of one verdict start with different letters, so its first token decides it.
_PARTS = {
    votes.ASSUMPTION: _object(
        verdict=_choice(votes.PROCEED, votes.ASK),
        probability=_CHANCE,
        missing=_choice(*_GAPS, "none"),
        question=_REMARK,
    ),
    votes.ROUTE: _object(verdict=_choice(*votes.BANDS), probability=_CHANCE),
    votes.IMPACT: _each(file=_PATH, verdict=_choice(votes.YES, votes.NO), probability=_CHANCE),
    votes.GOAL: _each(file=_PATH, reason=_REMARK, verdict=_choice(votes.YES, votes.NO), probability=_CHANCE),
}


def schema(faculties: Collection[str]) -> dict[str, Any]:
    return _object(**{name: part for name, part in _PARTS.items() if name in faculties})


def narrowed(shown: Mapping[str, int]) -> dict[str, Any]:
    """For a request, with the number of files shown to each faculty: a small model fills a list to its limit."""
    parts = schema(shown)["properties"]
    return _object(**{name: part | {"maxItems": shown[name]} if shown[name] else part for name, part in parts.items()})


def parse(text: str, faculties: Collection[str], tokens: Sequence[Token] = ()) -> dict[str, list[Vote]]:
    """All of the votes or none: a reply that is wrong in one part is not trusted in another."""
    if len(text) > LONGEST_REPLY:
        raise NoProposal("oversized", f"the reply is longer than {LONGEST_REPLY:,} characters")
    fenced = _FENCED.fullmatch(text.strip())
    reply = decoded(fenced[1] if fenced else text)
    if fault := next(_faults("the reply", reply, schema(faculties)), ""):
        raise NoProposal("malformed", fault)
    given = [(name, one) for name, part in reply.items() for one in (part if isinstance(part, list) else [part])]
    measured = _by_tokens([one["verdict"] for _, one in given], tokens)
    found: dict[str, list[Vote]] = {name: [] for name in reply}
    for at, (name, one) in enumerate(given):
        chance, source = (measured[at], votes.TOKENS) if measured else (one["probability"], votes.STATED)
        remarks = {key: _remark(one[key]) for key in ("reason", "question") if key in one}
        vote = Vote(**one | remarks | {"probability": float(chance), "source": source})
        found[name].append(vote._replace(file=vote.file.removeprefix("./")))
    return found


def decoded(text: str | bytes) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError):
        raise NoProposal("malformed", "the reply is not JSON") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise NoProposal("malformed", "the reply gives a key twice")
    return found


def _faults(where: str, value: Any, rule: dict[str, Any]) -> Iterator[str]:
    """Many servers take a schema and do not enforce it. A remark that is too long is cut, and is no fault."""
    if rule["type"] == "object":
        if not isinstance(value, dict) or value.keys() != rule["properties"].keys():
            yield f"{where} must be an object with exactly the keys {', '.join(rule['properties'])}"
            return
        for key, inner in rule["properties"].items():
            yield from _faults(key if where == "the reply" else f"{where}.{key}", value[key], inner)
    elif rule["type"] == "array":
        if not isinstance(value, list) or len(value) > rule["maxItems"]:
            yield f"{where} must be a list of at most {rule['maxItems']}"
            return
        for at, item in enumerate(value):
            yield from _faults(f"{where}[{at}]", item, rule["items"])
    elif rule["type"] == "number":
        if type(value) not in (int, float) or not rule["minimum"] <= value <= rule["maximum"]:
            yield f"{where} must be a number from 0 to 1"
    elif not isinstance(value, str):
        yield f"{where} must be a text"
    elif "enum" in rule and value not in rule["enum"]:
        yield f"{where} must be one of {', '.join(rule['enum'])}"


def _by_tokens(verdicts: list[str], tokens: Sequence[Token]) -> list[float]:
    """The probability of the token that starts each verdict. Empty unless the tokens spell these verdicts."""
    spelled = "".join(text for text, _ in tokens)
    # A model that thinks aloud may draft its reply first, so the last ones count.
    starts = [found.end() for found in _VERDICT.finditer(spelled)][-len(verdicts) :]
    if len(starts) != len(verdicts) or not all(map(spelled.startswith, verdicts, starts)):
        return []
    chances, end = [], 0
    for text, logarithm in tokens:
        chances += [exp(min(0, logarithm)) for start in starts if end <= start < end + len(text)]
        end += len(text)
    return chances


def _remark(text: str) -> str:
    """A model's words go on to a terminal or an agent: one short printable line."""
    printable = "".join(letter if letter.isprintable() else " " for letter in redact(text))
    return " ".join(printable.split())[:_LONGEST_REMARK]
