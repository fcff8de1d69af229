"""Helpers for capturing lessons. Captured lessons go to the local ledger, never to the work tree."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from foreknow.base import textfile
from foreknow.base.errors import ForeknowError
from foreknow.base.git import files
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded
from foreknow.domain.memory import fixes
from foreknow.domain.memory.ledger_folder import LOCAL
from foreknow.domain.memory.lines import Record
from foreknow.domain.memory.pins import Pin, PinSource
from foreknow.graph.files.work_tree_text import MAX_BYTES
from foreknow.usecases.memory.open_ledgers import Ledgers, clean_text

_LONGEST_QUOTE = 160


@contextmanager
def collect_failure() -> Iterator[list[Degraded]]:
    """Turns a failure in the block into a warning in the yielded list, so that a lost lesson never fails a command."""
    warnings: list[Degraded] = []
    try:
        yield warnings
    except (ForeknowError, OSError) as error:
        warnings.append(Degraded("no-memory", f"nothing was learnt: {error}"))


def save_lesson(ledgers: Ledgers, statement: Record, oracle: str, ref: str) -> str:
    """Stores a lesson with the evidence that it came from, and returns its id. Repeated evidence adds nothing."""
    claim: str = statement["claim"]
    known = ledgers.load_claims([claim])
    is_counted = any(evidence.ref == ref for lesson in known for evidence in lesson.evidence)
    is_pinned = any(record.get("pins") == statement.get("pins") for lesson in known for record in lesson.statements)
    ledgers.write(
        LOCAL, [statement] * (not is_pinned) + [ledgers.new_evidence(claim, oracle, True, ref)] * (not is_counted)
    )
    return claim


def quote(text: str) -> str:
    """Text redacted and then shortened: in that order, since half a secret is no longer recognised."""
    clean = clean_text(text)
    return clean if len(clean) <= _LONGEST_QUOTE else f"{clean[: _LONGEST_QUOTE - 3]}..."


def describe_pins(pins: Sequence[Pin]) -> str:
    """Pins in words, such as "f, g in a.py and b.py"."""
    names: dict[str, list[str]] = {}
    for pin in pins:
        names.setdefault(pin.path, []).extend(filter(None, [pin.symbol]))
    return " and ".join(f"{', '.join(symbols)} in {path}" if symbols else path for path, symbols in names.items())


def parse_blobs(repo: Repo, blobs: Mapping[str, str]) -> dict[str, PinSource]:
    """Reads and parses blobs, by path. Binary and very large files are left out."""
    contents = list(files.read_blobs(repo, list(blobs.values()), MAX_BYTES + 1))
    texts = (textfile.decode_any(data) if data is not None and len(data) <= MAX_BYTES else None for data in contents)
    return {path: fixes.parse_source(path, text) for path, text in zip(blobs, texts, strict=True) if text is not None}
