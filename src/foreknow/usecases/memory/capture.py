"""What every kind of captured lesson needs. Captures go to local state, never to the work tree."""

from collections.abc import Callable, Mapping, Sequence

from foreknow.base import textfile
from foreknow.base.errors import ForeknowError
from foreknow.base.git import files
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded
from foreknow.domain.memory import fixes
from foreknow.domain.memory.ledger_folder import LOCAL
from foreknow.domain.memory.lines import Record
from foreknow.domain.memory.pins import Pin, Source
from foreknow.graph.files.snapshots import MAX_BYTES
from foreknow.usecases.memory.open_ledgers import Ledgers, cleaned

_LONGEST_QUOTE = 160


def quietly(capture: Callable[[], object]) -> list[Degraded]:
    """A lesson that is lost must not cost the answer that it was drawn from."""
    try:
        capture()
    except (ForeknowError, OSError) as error:
        return [Degraded("no-memory", f"nothing was learnt: {error}")]
    return []


def learn(stores: Ledgers, statement: Record, oracle: str, ref: str) -> str:
    """States a lesson with the outcome that it came from. The same outcome again adds nothing."""
    claim: str = statement["claim"]
    known = stores.read(lambda index: index.claims([claim], stores.seen))
    is_counted = any(one.ref == ref for lesson in known for one in lesson.evidence)
    is_pinned = any(one.get("pins") == statement.get("pins") for lesson in known for one in lesson.minted)
    stores.write(LOCAL, [statement] * (not is_pinned) + [stores.evidence(claim, oracle, True, ref)] * (not is_counted))
    return claim


def quote(text: str) -> str:
    """Redacted before it is cut, since half a secret is no longer recognised."""
    said = cleaned(text)
    return said if len(said) <= _LONGEST_QUOTE else f"{said[: _LONGEST_QUOTE - 3]}..."


def labels(tied: Sequence[Pin]) -> str:
    names: dict[str, list[str]] = {}
    for pin in tied:
        names.setdefault(pin.path, []).extend(filter(None, [pin.symbol]))
    return " and ".join(f"{', '.join(some)} in {path}" if some else path for path, some in names.items())


def committed(repo: Repo, blobs: Mapping[str, str]) -> dict[str, Source]:
    """The files among these that are text, parsed."""
    read = list(files.read_blobs(repo, list(blobs.values()), MAX_BYTES + 1))
    texts = (textfile.decode_any(data) if data is not None and len(data) <= MAX_BYTES else None for data in read)
    return {path: fixes.parsed(path, text) for path, text in zip(blobs, texts, strict=True) if text is not None}
