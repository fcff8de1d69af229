"""The ledger's line format: one JSON record per line, with a checksum of its content."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from foreknow.base.named_tuple import NamedTuple

VERSION = 1
CLAIM, EVIDENCE, RATIFY, RETRACT = "claim", "evidence", "ratify", "retract"
CONFIRM, CONTRADICT = "confirm", "contradict"

Record = dict[str, Any]

_REQUIRED_STRINGS = {CLAIM: ("kind",), EVIDENCE: ("oracle", "result", "ref"), RATIFY: (), RETRACT: ("note",)}


class SegmentLine(NamedTuple):
    """One line of a segment: a valid record, a problem, or a record in a newer format."""

    number: int
    raw: bytes
    record: Record | None = None
    problem: str = ""
    newer: int = 0  # its version, if a later release wrote it


def digest(value: object) -> str:
    """A 16-digit hash of a JSON value. Line ends, spacing and the order of keys do not affect it."""
    import hashlib

    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()[:16]


def claim_id(kind: str, body: Mapping[str, Any], scope: Mapping[str, Any]) -> str:
    return digest({"kind": kind, "body": body, "scope": scope})


def new_record(kind: str, claim: str, at: float, by: str, fields: Mapping[str, Any]) -> Record:
    """A new record of type `kind`, with its checksum."""
    record = {"v": VERSION, "type": kind, "claim": claim, **fields, "at": format_time(at), "by": by}
    return record | {"sum": digest(record)}


def encode_line(record: Record) -> bytes:
    text = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
    return (text if text.isprintable() else json.dumps(record, separators=(",", ":"))).encode() + b"\n"


def format_time(seconds: float) -> str:
    """Epoch seconds as an ISO 8601 time in UTC."""
    return datetime.fromtimestamp(round(seconds, 3), UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def record_time(record: Record) -> float:
    """A record's time in epoch seconds."""
    return datetime.fromisoformat(record["at"]).timestamp()


def as_utf8(data: bytes) -> bytes:
    """A segment's bytes as UTF-8, since an editor may have saved it as UTF-16.

    UTF-8 is returned untouched, so an invalid byte damages only its own line, and survives `ledger verify --fix`.
    """
    import webencodings

    text, encoding = webencodings.decode(data, webencodings.UTF8)
    return data if encoding is webencodings.UTF8 else str(text).encode()


def parse_lines(data: bytes, first: int = 1) -> Iterator[SegmentLine]:
    """Yields the lines that are not blank, parsed and validated, and numbered from `first`."""
    for number, raw in enumerate(data.split(b"\n"), first):
        if raw.strip():
            yield _parse_line(number, raw.rstrip(b"\r"))


def _parse_line(number: int, raw: bytes) -> SegmentLine:
    try:
        record = json.loads(raw.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        is_torn = raw.startswith(b"{") and not re.search(rb'"sum": ?"\w+"}$', raw)
        return SegmentLine(number, raw, problem="the line is cut short" if is_torn else "the line is not JSON")
    if not isinstance(record, dict) or type(version := record.get("v")) is not int or not 0 < version < 1 << 31:
        return SegmentLine(number, raw, problem="the line has no format version")
    if version > VERSION:
        return SegmentLine(number, raw, newer=version)
    if record.get("sum") != digest({key: value for key, value in record.items() if key != "sum"}):
        return SegmentLine(number, raw, problem="the line does not match its checksum")
    if not _is_well_formed(record):
        return SegmentLine(number, raw, problem="a field is missing or of the wrong type")
    if record["type"] == CLAIM and record["claim"] != claim_id(record["kind"], record["body"], record["scope"]):
        return SegmentLine(number, raw, problem="the claim does not match its id")
    return SegmentLine(number, raw, record)


def _is_well_formed(record: Record) -> bool:
    """Whether the fields have the right types. A valid checksum does not prove it, since anyone can compute one."""
    try:
        texts = [record[key] for key in ("claim", "at", "by", *_REQUIRED_STRINGS[record["type"]])]
        texts += [record.get(key, "") for key in ("note", "ref", "commit")]
        texts += [pin[key] for pin in _require_list(record.get("pins", [])) for key in ("path", "symbol", "hash")]
        texts += record.get("needs", {}).values()
        if record["type"] == CLAIM:
            body, scope = record["body"], record["scope"]
            texts += [body["text"], *body.values(), *_require_list(scope["files"]), *_require_list(scope["symbols"])]
        return (
            all(isinstance(text, str) for text in texts)
            and bool(
                re.fullmatch("[0-9a-f]{16}", record["claim"]) and re.fullmatch("[0-9a-f]*", record.get("commit", ""))
            )
            and record["at"].endswith("Z")
            and record_time(record) >= 0
        )
    except (KeyError, TypeError, AttributeError, ValueError):
        return False


def _require_list(value: object) -> list[Any]:
    if not isinstance(value, list):
        raise TypeError
    return value
