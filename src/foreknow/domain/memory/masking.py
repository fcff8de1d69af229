"""Keeps a secret that a ledger already holds out of answers, the index and other ledgers. No ledger is rewritten."""

from collections.abc import Callable, Sequence

from foreknow.base.errors import UsageError
from foreknow.domain.memory import lines
from foreknow.domain.memory.lines import Record

Redact = Callable[[str], str]

_MASKED = "masked"  # marks a record that no longer matches its checksum


def prose(record: Record) -> list[str]:
    body = record["body"].values() if record["type"] == lines.CLAIM else ()
    return [*body, record.get("note", ""), record.get("ref", "")]


def masked(records: Sequence[Record], redact: Redact) -> list[Record]:
    """A record without secrets is returned as the same object."""
    # One search of all is far quicker than one of each, and nearly always finds nothing.
    whole = "\n;\n".join(filter(None, (text for record in records for text in prose(record))))
    if not whole or redact(whole) == whole:
        return list(records)
    return [_masked(record, redact) for record in records]


def copyable(record: Record) -> Record:
    """The record as another ledger can hold it. Raises if the secret is part of the claim's id."""
    if not record.get(_MASKED):
        return record
    if record["type"] == lines.CLAIM and record["claim"] != lines.claim_id(
        record["kind"], record["body"], record["scope"]
    ):
        raise UsageError(f"the text of {record['claim']} holds a secret: state it anew with `forge ledger add`")
    fields = {key: value for key, value in record.items() if key not in (_MASKED, "sum")}
    return fields | {"sum": lines.digest(fields)}


def _masked(record: Record, redact: Redact) -> Record:
    shown = record | {key: redact(record[key]) for key in ("note", "ref") if key in record}
    if record["type"] == lines.CLAIM:
        shown["body"] = {key: redact(text) for key, text in record["body"].items()}
    return record if shown == record else shown | {_MASKED: True}
