"""Rule: secrets in the lines that a change adds."""

from collections.abc import Iterator, Sequence

from foreknow.base import roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.redact import find_secrets
from foreknow.domain.diff.file_diff import FileDiff

_MOST_IN_A_HUNK = 100
_OFTEN_MADE_UP = ("credential", "password in an address")


class AddedSecret(NamedTuple):
    kind: str
    file: str
    line: int
    may_be_made_up: bool  # tests are full of made-up passwords


def find(diffs: Sequence[FileDiff]) -> Iterator[AddedSecret]:
    """Yields each added secret. One that the file's removed lines also have has only moved."""
    for diff in diffs:
        removed = "\n".join(diff.removed_lines.values())
        for hunk in diff.hunks:
            text = "\n".join(hunk.added)
            for kind, start, end in find_secrets(text)[:_MOST_IN_A_HUNK]:
                if text[start:end] not in removed:
                    line = hunk.new_start + text.count("\n", 0, start)
                    yield AddedSecret(kind, diff.path, line, kind in _OFTEN_MADE_UP and roles.is_test(diff.path))
