"""Reads diffs as `FileChange` records. It uses only git's plumbing, so that no diff setting alters the result."""

import os
from collections.abc import Iterator, Sequence

from foreknow.base import textfile
from foreknow.base.deadline import Deadline
from foreknow.base.errors import GitError
from foreknow.base.git import files
from foreknow.base.git.repo import Repo
from foreknow.base.records import FileChange, Hunk

MAX_BYTES = 2 << 20
_LARGEST_DIFF = 32 << 20  # its lines take ten times that in memory
# Above the threshold git calls a file binary and prints none of its lines.
_SETTINGS = ("-c", f"core.bigFileThreshold={MAX_BYTES}")
_LISTING = ("--raw", "-z", "--no-abbrev", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty")
_LINES = ("--patch", "--unified=0", "--ignore-cr-at-eol", "--submodule=short", "--no-color")
_RENAMES = ("--find-renames", "-l1000")
_CACHED = ("--cached", "--ita-invisible-in-index")
_ONLY_TOUCHED = "touched"


def staged(repo: Repo, base: str | None = None, lines: bool = True) -> list[FileChange]:
    """The changes in the index against `base`, which is HEAD unless given. Without `lines`, they have no hunks."""
    against = base or repo.head or repo.empty_tree()
    return _run_diff(repo, (), "diff-index", (*_CACHED, against), lines)


def prefetch_staged(repo: Repo, lines: bool) -> None:
    """Starts the command of `staged` now, so that git works while the caller does."""
    if repo.head:
        repo.start_early(
            *_SETTINGS, "diff-index", *_LISTING, *_RENAMES, *(_LINES if lines else ()), *_CACHED, repo.head
        )


def between(repo: Repo, old: str, new: str, lines: bool = True) -> list[FileChange]:
    """The changes from one commit or tree to another."""
    return _run_diff(repo, (), "diff-tree", ("-r", old, new), lines)


def uncommitted(repo: Repo, base: str | None = None, among: Sequence[str] = ()) -> list[FileChange]:
    """The changes to tracked files of the work tree against `base`, which is HEAD unless given."""
    against = base or repo.head or repo.empty_tree()
    return _really_changed(_run_diff(repo, without_filters(repo), "diff-index", (against, "--", *among), True))


def unstaged(repo: Repo, among: Sequence[str] = ()) -> list[FileChange]:
    """The changes to tracked files of the work tree against the index."""
    return _really_changed(_run_diff(repo, without_filters(repo), "diff-files", ("--", *among), True))


def as_added(repo: Repo, path: str) -> FileChange:
    """An untracked file, as the change that would add it."""
    text = work_text(repo, path)
    return FileChange("A", path, path, "", "", [Hunk(0, 1, [], _lines(text))] if text else [])


def merge_base(repo: Repo, commit: str) -> str | None:
    done = repo.start("merge-base", commit, repo.head).finish()
    return None if done.status else done.out.decode().strip()


def without_filters(repo: Repo) -> tuple[str, ...]:
    """Git arguments that turn off clean filters. Reading the work tree would run those of `.gitattributes`."""
    names = repo.config("--name-only", "--get-regexp", r"^filter\.")
    drivers = sorted({name.rpartition(".")[0] for name in names})
    return tuple(
        word
        for driver in drivers
        for off in ("clean=", "process=", "required=false")
        for word in ("-c", f"{driver}.{off}")
    )


def _really_changed(changes: list[FileChange]) -> list[FileChange]:
    """Drops the files whose time stamp alone differs from the index, which plumbing also lists."""
    return [change for change in changes if change.status != _ONLY_TOUCHED]


def _run_diff(
    repo: Repo, settings: tuple[str, ...], command: str, rest: tuple[str, ...], lines: bool
) -> list[FileChange]:
    def read_output(*options: str) -> tuple[int, bytes]:
        child, output = repo.start(*_SETTINGS, *settings, command, *_LISTING, *options, *rest), bytearray()
        for chunk in child.chunks():
            output += chunk
            if len(output) > _LARGEST_DIFF:
                child.stop()
                raise GitError(f"the change's diff is over {_LARGEST_DIFF >> 20} MB; commit it in parts")
        return child.status or 0, bytes(output)

    status, output = read_output(*_RENAMES, *(_LINES if lines else ()))
    if status:
        # A partial clone may lack the old blobs. Names and exact renames need none.
        output = repo.run(*_SETTINGS, *settings, command, *_LISTING, "--find-renames=100%", *rest)
    changes, patch = _parse_raw(output, repo.deadline)
    return _with_hunks(repo, changes, patch) if lines and not status else changes


def _parse_raw(output: bytes, deadline: Deadline) -> tuple[list[FileChange], bytes]:
    """Splits git's output into the changes of its `--raw` part, and the patch that follows."""
    changes = []
    position = 0
    while output.startswith(b":", position):
        deadline.check("reading the diff")
        end = output.index(b"\0", position)
        _, _, old, new, status = output[position:end].decode().split(" ")
        names = []
        for _ in range(2 if status[0] == "R" else 1):
            position, end = end + 1, output.index(b"\0", end + 1)
            names.append(output[position:end].decode("utf-8", "surrogateescape"))
        blobs = (blob if blob.strip("0") else "" for blob in (old, new))
        changes.append(FileChange(status[0], names[-1], names[0], next(blobs), next(blobs), []))
        position = end + 1
    return changes, output[position + 1 :]


def _with_hunks(repo: Repo, changes: list[FileChange], patch: bytes) -> list[FileChange]:
    sections = {}
    for section in (b"\n" + patch).split(b"\ndiff --git ")[1:]:
        header, _, body = section.partition(b"\n")
        sections[header] = body
    result: list[FileChange] = []
    binary_indexes = []
    for change in changes:
        repo.deadline.check("reading the diff")
        text = sections.get(_quoted("a/" + change.old_path) + b" " + _quoted("b/" + change.path))
        if text is None:
            result.append(
                change._replace(status=_ONLY_TOUCHED) if change.status == "M" and not change.new_blob else change
            )
        elif b"\nBinary files " in text and b"\n@@ " not in text:
            binary_indexes.append(len(result))
            result.append(change)
        else:
            result.append(change._replace(hunks=_parse_hunks(text)))
    # One git process reads them all, since a commit may hold thousands of images.
    blobs = [blob for index in binary_indexes for blob in (result[index].old_blob, result[index].new_blob) if blob]
    texts = map(_text, files.read_blobs(repo, blobs, MAX_BYTES + 1))
    for index in binary_indexes:
        repo.deadline.check("reading the diff")
        result[index] = result[index]._replace(hunks=_binary_file_hunks(repo, result[index], texts))
    return result


def _quoted(path: str) -> bytes:
    """A path as a patch's header spells it."""
    raw = path.encode("utf-8", "surrogateescape")
    if path.isprintable() and '"' not in path and "\\" not in path:
        return raw
    escapes = dict(zip(b'\a\b\t\n\v\f\r"\\', b'abtnvfr"\\', strict=True))
    escaped = b"".join(
        b"\\%c" % escapes[byte] if byte in escapes else b"\\%03o" % byte if byte < 32 or byte == 127 else b"%c" % byte
        for byte in raw
    )
    return raw if escaped == raw else b'"' + escaped + b'"'


def _parse_hunks(section: bytes) -> list[Hunk]:
    hunks = []
    for block in section.decode("utf-8", "replace").split("\n@@ ")[1:]:
        header, *lines = block.split("\n")
        old, new = (int(side[1:].partition(",")[0]) for side in header.split(" ")[:2])
        removed = [line[1:].rstrip("\r") for line in lines if line.startswith("-")]
        added = [line[1:].rstrip("\r") for line in lines if line.startswith("+")]
        hunks.append(Hunk(old, new, removed, added))
    return hunks


def _binary_file_hunks(repo: Repo, change: FileChange, texts: Iterator[str | None]) -> list[Hunk]:
    """The hunks of a file that git calls binary, as it does UTF-16. `texts` must yield the change's blobs next."""
    old = next(texts) if change.old_blob else ""
    new = next(texts) if change.new_blob else "" if change.status == "D" else work_text(repo, change.path)
    if old is None or new is None:
        return []
    from difflib import SequenceMatcher

    before, after = _lines(old), _lines(new)
    return [
        Hunk(
            old_start + (old_end > old_start),
            new_start + (new_end > new_start),
            before[old_start:old_end],
            after[new_start:new_end],
        )
        for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes()
        if tag != "equal"
    ]


def work_text(repo: Repo, path: str) -> str | None:
    """A file's text in the work tree; None if it is gone, a link, binary or too large."""
    full = os.path.join(repo.root, path)
    if os.path.islink(full) or not os.path.isfile(full):
        return None
    try:
        with open(full, "rb") as file:
            return _text(file.read(MAX_BYTES + 1))
    except OSError:
        return None


def _text(data: bytes | None) -> str | None:
    return None if data is None or len(data) > MAX_BYTES else textfile.decode(data)


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []
