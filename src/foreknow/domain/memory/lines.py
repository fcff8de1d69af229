"""One record of a ledger as one line of JSON, sealed with a checksum of its content. docs/ledger.md has the format."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

VERSION = 1
CLAIM, EVIDENCE, RATIFY, RETRACT = "claim", "evidence", "ratify", "retract"
CONFIRM, CONTRADICT = "confirm", "contradict"

Record = dict[str, Any]

_TEXTS = {CLAIM: ("kind",), EVIDENCE: ("oracle", "result", "ref"), RATIFY: (), RETRACT: ("note",)}
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff")


class Line(NamedTuple):
    number: int
    raw: bytes
    record: Record | None = None
    problem: str = ""
    newer: int = 0  # its version, if a later release wrote it


def digest(value: object) -> str:
    """Of the value and not of its spelling, so that line ends, spacing and the order of keys change no id."""
    import hashlib

    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()[:16]


def claim_id(kind: str, body: Mapping[str, Any], scope: Mapping[str, Any]) -> str:
    return digest({"kind": kind, "body": body, "scope": scope})


def sealed(kind: str, claim: str, at: float, by: str, fields: Mapping[str, Any]) -> Record:
    record = {"v": VERSION, "type": kind, "claim": claim, **fields, "at": moment(at), "by": by}
    return record | {"sum": digest(record)}


def encoded(record: Record) -> bytes:
    text = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
    return (text if text.isprintable() else json.dumps(record, separators=(",", ":"))).encode() + b"\n"


def moment(seconds: float) -> str:
    return datetime.fromtimestamp(round(seconds, 3), UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def seconds(record: Record) -> float:
    return datetime.fromisoformat(record["at"]).timestamp()


def as_utf8(data: bytes) -> bytes:
    """An editor may have saved a segment again. Its lines are decoded one by one, so that damage stays in its line."""
    return data.decode("utf-16", "replace").encode() if data.startswith(_WIDE_MARKS) else data


def parsed(data: bytes, first: int = 1) -> Iterator[Line]:
    for number, raw in enumerate(data.split(b"\n"), first):
        if raw.strip():
            yield _line(number, raw.rstrip(b"\r"))


def _line(number: int, raw: bytes) -> Line:
    try:
        record = json.loads(raw.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        is_torn = raw.startswith(b"{") and not re.search(rb'"sum": ?"\w+"}$', raw)
        return Line(number, raw, problem="the line is cut short" if is_torn else "the line is not JSON")
    if not isinstance(record, dict) or type(version := record.get("v")) is not int or not 0 < version < 1 << 31:
        return Line(number, raw, problem="the line has no format version")
    if version > VERSION:
        return Line(number, raw, newer=version)
    if record.get("sum") != digest({key: value for key, value in record.items() if key != "sum"}):
        return Line(number, raw, problem="the line does not match its checksum")
    if not _is_well_formed(record):
        return Line(number, raw, problem="a field is missing or of the wrong type")
    if record["type"] == CLAIM and record["claim"] != claim_id(record["kind"], record["body"], record["scope"]):
        return Line(number, raw, problem="the claim does not match its id")
    return Line(number, raw, record)


def _is_well_formed(record: Record) -> bool:
    """Anyone can compute a checksum, so it vouches for no shape."""
    try:
        texts = [record[key] for key in ("claim", "at", "by", *_TEXTS[record["type"]])]
        texts += [record.get(key, "") for key in ("note", "ref", "commit")]
        texts += [pin[key] for pin in _list(record.get("pins", [])) for key in ("path", "symbol", "hash")]
        texts += record.get("needs", {}).values()
        if record["type"] == CLAIM:
            body, scope = record["body"], record["scope"]
            texts += [body["text"], *body.values(), *_list(scope["files"]), *_list(scope["symbols"])]
        return (
            all(isinstance(text, str) for text in texts)
            and bool(
                re.fullmatch("[0-9a-f]{16}", record["claim"]) and re.fullmatch("[0-9a-f]*", record.get("commit", ""))
            )
            and record["at"].endswith("Z")
            and seconds(record) >= 0
        )
    except (KeyError, TypeError, AttributeError, ValueError):
        return False


def _list(value: object) -> list[Any]:
    if not isinstance(value, list):
        raise TypeError
    return value
