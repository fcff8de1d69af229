"""What the kinds of leftover share: where the cause is, and how the fact and the fix are put."""

import re

from foreknow.domain.diff import declarations, terms
from foreknow.domain.diff.comments import is_comment
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.diff.line_edits import LineEdit
from foreknow.domain.findings.finding import Place, quote


def cause_of(diff: FileDiff, edit: LineEdit | None) -> Place:
    return Place(diff.path, edit.new_line if edit and diff.status != "D" else 0)


def fate_of_file(diff: FileDiff) -> str:
    return f"{quote(diff.old_path)} is {'deleted' if diff.status == 'D' else 'renamed'}"


def fix_for_file(diff: FileDiff) -> str:
    return "Remove these references, or keep the file." if diff.status == "D" else f"Point them to {quote(diff.path)}."


def fix_for_name(name: str, edit: LineEdit | None) -> str:
    new_name = successor(name, edit) if edit else ""
    return f"Rename it to {quote(new_name)} there." if new_name else "Update or remove these uses."


def successor(name: str, edit: LineEdit) -> str:
    """The name or string that the edit puts in the place of this one, if any."""
    for parts in (terms.strings, terms.names):
        old, new = parts(edit.old), parts(edit.new)
        successors = {after for before, after in zip(old, new, strict=False) if before == name != after}
        if len(old) == len(new) and len(successors) == 1 and successors.isdisjoint(old):
            return successors.pop()
    return ""


def is_a_title(line: str) -> bool:
    """Whether a line names a test. Its string is then prose, and nothing that is expected."""
    return bool(re.match(r"""(?:it|test|describe|context|specify|scenario|t\.Run)[ (]["'`]""", line))


def spelling_in(line: str, name: str) -> str:
    """The name with the receiver that this line gives it, as in `cart.total`; empty if the line lacks it."""
    offset = next(terms.offsets(name, line), None)
    return "" if offset is None else re.findall(r"(?:[\w$]+(?:\(\))?(?:\.|->|::))*$", line[:offset][-100:])[0] + name


def is_plain_use(place: Place, spelling: str) -> bool:
    """Whether a line has this spelling in its code, with no further receiver, and does not declare it."""
    line = terms.without_strings(place.text)
    is_used = any(not line[:offset].endswith((".", "->", "::")) for offset in terms.offsets(spelling, line))
    return is_used and not is_comment(line, place.file) and not declarations.declares(line, spelling, place.file)
