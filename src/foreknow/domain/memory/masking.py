"""Redacts secrets in loaded records, to keep them out of answers, the index and other ledgers. No file is rewritten."""

from collections.abc import Callable, Sequence

from foreknow.base.errors import UsageError
from foreknow.domain.memory import lines
from foreknow.domain.memory.lines import Record

Redact = Callable[[str], str]

_MASKED = "masked"  # marks a record that no longer matches its checksum


def free_text(record: Record) -> list[str]:
    """The free-text fields of a record."""
    body = record["body"].values() if record["type"] == lines.CLAIM else ()
    return [*body, record.get("note", ""), record.get("ref", "")]


def redact_records(records: Sequence[Record], redact: Redact) -> list[Record]:
    """The records with their secrets redacted. A record without any is returned as the same object."""
    # One search of all the text is much faster than one per record, and nearly always finds nothing.
    all_text = "\n;\n".join(filter(None, (text for record in records for text in free_text(record))))
    if not all_text or redact(all_text) == all_text:
        return list(records)
    return [_masked(record, redact) for record in records]


def for_copying(record: Record) -> Record:
    """The record with a valid checksum, fit for another ledger. Raises if redaction changed the claim's id."""
    if not record.get(_MASKED):
        return record
    if record["type"] == lines.CLAIM and record["claim"] != lines.claim_id(
        record["kind"], record["body"], record["scope"]
    ):
        raise UsageError(f"the text of {record['claim']} holds a secret: state it anew with `forge ledger add`")
    fields = {key: value for key, value in record.items() if key not in (_MASKED, "sum")}
    return fields | {"sum": lines.digest(fields)}


def _masked(record: Record, redact: Redact) -> Record:
    redacted = record | {key: redact(record[key]) for key in ("note", "ref") if key in record}
    if record["type"] == lines.CLAIM:
        redacted["body"] = {key: redact(text) for key, text in record["body"].items()}
    return record if redacted == record else redacted | {_MASKED: True}
