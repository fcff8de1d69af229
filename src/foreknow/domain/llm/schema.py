"""The JSON schema for a model's reply, and the parser that validates a reply and returns its votes."""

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

ReplyToken = tuple[str, float]  # its text, and the logarithm of its probability


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _choice(*choices: str) -> dict[str, Any]:
    return {"type": "string", "enum": list(choices)}


def _list_of(**properties: Any) -> dict[str, Any]:
    return {"type": "array", "items": _object(**properties), "maxItems": MOST_FILES}


_PATH = {"type": "string"}
_REMARK = {"type": "string", "maxLength": _LONGEST_REMARK}
_PROBABILITY = {"type": "number", "minimum": 0, "maximum": 1}
# The choices of one verdict start with different letters, so its first token decides it.
_PARTS = {
    votes.ASSUMPTION: _object(
        verdict=_choice(votes.PROCEED, votes.ASK),
        probability=_PROBABILITY,
        missing=_choice(*_GAPS, "none"),
        question=_REMARK,
    ),
    votes.ROUTE: _object(verdict=_choice(*votes.BANDS), probability=_PROBABILITY),
    votes.IMPACT: _list_of(file=_PATH, verdict=_choice(votes.YES, votes.NO), probability=_PROBABILITY),
    votes.GOAL: _list_of(file=_PATH, reason=_REMARK, verdict=_choice(votes.YES, votes.NO), probability=_PROBABILITY),
}


def schema(topics: Collection[str]) -> dict[str, Any]:
    return _object(**{name: part for name, part in _PARTS.items() if name in topics})


def request_schema(shown: Mapping[str, int]) -> dict[str, Any]:
    """The schema with each list limited to the number of files shown, since a small model fills a list to its limit."""
    parts = schema(shown)["properties"]
    return _object(**{name: part | {"maxItems": shown[name]} if shown[name] else part for name, part in parts.items()})


def parse(text: str, topics: Collection[str], tokens: Sequence[ReplyToken] = ()) -> dict[str, list[Vote]]:
    """The votes by topic. Raises `NoProposal` if any part is invalid, since the rest cannot be trusted then."""
    if len(text) > LONGEST_REPLY:
        raise NoProposal("oversized", f"the reply is longer than {LONGEST_REPLY:,} characters")
    fenced = _FENCED.fullmatch(text.strip())
    reply = parse_json(fenced[1] if fenced else text)
    if error := next(_schema_errors("the reply", reply, schema(topics)), ""):
        raise NoProposal("malformed", error)
    entries = [(name, entry) for name, part in reply.items() for entry in (part if isinstance(part, list) else [part])]
    measured = _token_probabilities([entry["verdict"] for _, entry in entries], tokens)
    by_topic: dict[str, list[Vote]] = {name: [] for name in reply}
    for position, (name, entry) in enumerate(entries):
        probability, source = (measured[position], votes.TOKENS) if measured else (entry["probability"], votes.STATED)
        remarks = {key: _clean_remark(entry[key]) for key in ("reason", "question") if key in entry}
        vote = Vote(**entry | remarks | {"probability": float(probability), "source": source})
        by_topic[name].append(vote._replace(file=vote.file.removeprefix("./")))
    return by_topic


def parse_json(text: str | bytes) -> Any:
    """Parses JSON. Raises `NoProposal` if it is invalid, or repeats a key."""
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError):
        raise NoProposal("malformed", "the reply is not JSON") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise NoProposal("malformed", "the reply gives a key twice")
    return mapping


def _schema_errors(where: str, value: Any, rule: dict[str, Any]) -> Iterator[str]:
    """Yields violations of the schema, which many servers do not enforce. A long remark is cut later, not refused."""
    if rule["type"] == "object":
        if not isinstance(value, dict) or value.keys() != rule["properties"].keys():
            yield f"{where} must be an object with exactly the keys {', '.join(rule['properties'])}"
            return
        for key, inner in rule["properties"].items():
            yield from _schema_errors(key if where == "the reply" else f"{where}.{key}", value[key], inner)
    elif rule["type"] == "array":
        if not isinstance(value, list) or len(value) > rule["maxItems"]:
            yield f"{where} must be a list of at most {rule['maxItems']}"
            return
        for position, item in enumerate(value):
            yield from _schema_errors(f"{where}[{position}]", item, rule["items"])
    elif rule["type"] == "number":
        if type(value) not in (int, float) or not rule["minimum"] <= value <= rule["maximum"]:
            yield f"{where} must be a number from 0 to 1"
    elif not isinstance(value, str):
        yield f"{where} must be a text"
    elif "enum" in rule and value not in rule["enum"]:
        yield f"{where} must be one of {', '.join(rule['enum'])}"


def _token_probabilities(verdicts: list[str], tokens: Sequence[ReplyToken]) -> list[float]:
    """The probability of the token that starts each verdict. Empty unless the tokens spell these verdicts."""
    reply = "".join(text for text, _ in tokens)
    # A model that thinks aloud may draft its reply first, so the last ones count.
    starts = [match.end() for match in _VERDICT.finditer(reply)][-len(verdicts) :]
    if len(starts) != len(verdicts) or not all(map(reply.startswith, verdicts, starts)):
        return []
    probabilities, end = [], 0
    for text, logprob in tokens:
        probabilities += [exp(min(0, logprob)) for start in starts if end <= start < end + len(text)]
        end += len(text)
    return probabilities


def _clean_remark(text: str) -> str:
    """A model's text as one short, printable, redacted line, since it goes to a terminal or an agent."""
    printable = "".join(letter if letter.isprintable() else " " for letter in redact(text))
    return " ".join(printable.split())[:_LONGEST_REMARK]
