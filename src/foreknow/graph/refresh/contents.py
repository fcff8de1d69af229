"""Reads and parses the file contents that the graph has not seen, on every core, and stores them by content key."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from foreknow.base import paths, textfile
from foreknow.base.deadline import Deadline
from foreknow.base.errors import DeadlinePassed, ProcessError
from foreknow.base.process import workers
from foreknow.base.records import Progress
from foreknow.base.redact.files import holds_secrets, without_values
from foreknow.base.store.database import Database
from foreknow.graph.files import problems
from foreknow.graph.files.file_types import format_of, language_of
from foreknow.graph.files.snapshots import LARGE, Snapshot
from foreknow.graph.files.work_tree_text import MAX_BYTES
from foreknow.graph.refresh import prune
from foreknow.graph.schema import stored_path
from foreknow.search import words

_BATCH_BYTES = 64_000  # small, since the batches in flight are still finished after a deadline
_BATCH_FACTOR_WITHOUT_DEADLINE = 4
_MIN_FILES_FOR_WORKERS = 40
_LONGEST_MEAN_LINE = 400
_MINIFIABLE = ("javascript", None)  # in other source, long lines are only long strings

ReadFile = tuple[str, str, str, str | None]  # path, blob id, problem, and the text unless it is skipped
Sources = list[tuple[str, str]]  # path, text
Indexed = tuple[str, bytes | None, bytes | None, bytes]  # problem, outline, references, and the words' checksums


def content_key(path: str, blob: str) -> str:
    """The content key of a file: its blob id, plus whatever else decides how it is indexed (format, secrecy)."""
    if holds_secrets(path):
        return f"{blob}.secret.{paths.suffix(path)}"
    file_format = format_of(path)
    return f"{blob}.{paths.suffix(path)}.{file_format}" if file_format or words.is_catalogue(path) else blob


def store_missing(
    db: Database, snapshot: Snapshot, listed: dict[str, str], deadline: Deadline, progress: Progress
) -> dict[str, str]:
    """Stores the content of each path. Returns their keys, which differ where a file changed since it was listed."""
    keys = dict(listed)
    is_first = db.value("SELECT 1 FROM contents") is None
    missing = [path for path, key in keys.items() if is_first or not _is_stored(db, key)]
    _store(db, snapshot, list({keys[path]: path for path in missing}.values()), keys, deadline, progress)
    if keys != listed:  # a file changed meanwhile, so the copies of its old content are still unread
        _store(db, snapshot, [path for path in missing if not _is_stored(db, keys[path])], keys, deadline, progress)
    return keys


def _is_stored(db: Database, key: str) -> bool:
    return db.value("SELECT 1 FROM contents WHERE key = ?", key) is not None


def _store(
    db: Database, snapshot: Snapshot, unread: list[str], keys: dict[str, str], deadline: Deadline, progress: Progress
) -> None:
    batches = _read_batches(snapshot, [(path, keys[path].partition(".")[0]) for path in unread], deadline)
    is_many = sum(language_of(path) is not None for path in unread) >= _MIN_FILES_FOR_WORKERS
    if is_many and deadline.remaining() is None and workers.can_fork():
        # Load the languages before the fork, or each worker would load them again.
        _index_all([(f".{suffix}", "") for suffix in set(map(paths.suffix, filter(language_of, unread)))])
    done = 0
    stored: set[str] = set()
    with db.inserting("spare") as add_spare:
        for batch, indexed in (
            _index_in_workers(batches) if is_many else ((each, _index_all(_sources(each))) for each in batches)
        ):
            word_lists = []
            for path, blob, skipped, text in batch:
                listed, key = keys[path], content_key(path, blob)
                keys[path] = key
                if key not in stored and (key == listed or not _is_stored(db, key)):
                    stored.add(key)
                    problem, outline, references, checksums = indexed.get(path) or _unparsed(path, skipped, text)
                    values = key, problem, len(text or ""), outline, references
                    content = db.write("INSERT INTO contents VALUES (NULL, ?, ?, ?, ?, ?)", *values)
                    add_spare([prune.spare_row(content, stored_path(path))])
                    word_lists += [(content, checksums)] if text else []
            words.add(db, word_lists)
            done += len(batch)
            progress("Reading files", done, len(unread))
    if done < len(unread):
        raise DeadlinePassed(f"out of time while reading files ({done} of {len(unread)})")


def _read_batches(snapshot: Snapshot, wanted: list[tuple[str, str]], deadline: Deadline) -> Iterator[list[ReadFile]]:
    """Yields the files in batches. It ends early at the deadline, after at least one batch."""
    batch: list[ReadFile] = []
    size, max_size = 0, _BATCH_BYTES * (_BATCH_FACTOR_WITHOUT_DEADLINE if deadline.remaining() is None else 1)
    with suppress(DeadlinePassed):  # raised by a git call
        for (path, _), (blob, data) in zip(wanted, snapshot.read(wanted), strict=True):
            language = language_of(path)
            batch.append((path, blob, *_decode(path, language, blob, data)))
            size += 300 + len(data or b"") // (1 if language else 10)
            if size > max_size:
                yield batch
                batch, size = [], 0
                if deadline.passed():
                    break
    if batch:
        yield batch


def _decode(path: str, language: str | None, blob: str, data: bytes | None) -> tuple[str, str | None]:
    """The reason for skipping a file, if any, and otherwise its text."""
    if data is None or len(data) > MAX_BYTES:
        return blob if data is None else LARGE, None
    text = textfile.decode(data)
    if text is None:
        return problems.BINARY if language else "", None
    is_dense = len(text) > 20_000 and len(text) > _LONGEST_MEAN_LINE * (text.count("\n") + 1)
    if is_dense and language in _MINIFIABLE and not path.endswith(".ipynb"):  # a notebook's long lines are pictures
        return problems.MINIFIED, None
    return "", text


def _sources(batch: list[ReadFile]) -> Sources:
    """The files of a batch that are parsed. Sending others to a worker would cost as much as listing their words."""
    return [(path, text) for path, _, _, text in batch if text is not None and format_of(path)]


def _index_in_workers(batches: Iterator[list[ReadFile]]) -> Iterator[tuple[list[ReadFile], dict[str, Indexed]]]:
    """Yields each batch with its results. A crash loses every batch in flight, so those are retried in isolation."""
    in_flight: deque[list[ReadFile]] = deque()

    def submit() -> Iterator[Sources]:
        for batch in batches:
            in_flight.append(batch)
            yield _sources(batch)

    while True:
        try:
            for indexed in workers.parallel_map(_index_all, submit()):
                yield in_flight.popleft(), indexed
            return
        except ProcessError:
            if not in_flight:
                raise
        while in_flight:
            batch = in_flight.popleft()
            yield batch, _index_isolated(_sources(batch))


def _index_isolated(sources: Sources) -> dict[str, Indexed]:
    """Parses in a separate process, halving the batch after a crash until the file that causes it is found."""
    try:
        [indexed] = workers.parallel_map(_index_all, [sources])
    except ProcessError:
        if half := len(sources) // 2:
            return _index_isolated(sources[:half]) | _index_isolated(sources[half:])
        return {path: _unparsed(path, problems.FAILED, text) for path, text in sources}
    return indexed


def _index_all(sources: Sources) -> dict[str, Indexed]:
    """Parses each file, and lists its words."""
    if not sources:
        return {}
    from foreknow.graph.refresh.file_facts import packed_facts  # an edit of a document needs no parser

    indexed = {}
    for path, text in sources:
        distinct = _distinct_words(path, text)
        indexed[path] = *packed_facts(path, text, distinct), words.checksums(distinct)
    return indexed


def _unparsed(path: str, problem: str, text: str | None) -> Indexed:
    return problem, None, None, words.checksums(_distinct_words(path, text)) if text else b""


def _distinct_words(path: str, text: str) -> set[bytes]:
    return words.distinct(path, without_values(text) if holds_secrets(path) else text)
