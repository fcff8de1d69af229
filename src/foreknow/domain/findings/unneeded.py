"""The files that a change has no need of, whatever the habit: a record, and what its kind of edit leaves right."""

import re
from collections.abc import Sequence

from foreknow.base import roles
from foreknow.domain.diff import blocks, declarations, terms
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings import zones

# What a lock file records of a manifest, besides its dependencies.
_ALSO_LOCKED = (
    r"""["']?(?:name|version|license|engines|node|bin|workspaces?|members|overrides|resolutions|peerDep\w+|pnpm"""
    r"""|packageManager|requires-python|python|features|patch|source|git|branch|replace|go|toolchain|ruby|extra)\b"""
)


def reason_against(path: str, diffs: Sequence[FileDiff]) -> str:
    """Why the file is not to be suggested for these diffs; empty if nothing speaks against it."""
    if zones.is_migration(path) or zones.is_change_fragment(path):
        return "it is a record of a past change"
    if diffs and all(map(_only_renames_locals, diffs)):
        return "the change only renames local variables"
    if roles.role_of(path) == roles.LOCK:
        manifests = [diff for diff in diffs if diff.role == roles.MANIFEST]
        if manifests and not any(map(_may_alter_the_lock, manifests)):
            return "the change alters no dependency"
    elif zones.zone_of(path) == zones.LOCALE:
        locales = [diff for diff in diffs if zones.zone_of(diff.path) == zones.LOCALE]
        if len(locales) == 1 and _only_rewords(locales[0]):
            return "the change only rewords a text, and adds or removes no key"
    return ""


def _may_alter_the_lock(diff: FileDiff) -> bool:
    from foreknow.domain.findings import manifests

    if not (diff.status == "M" and diff.hunks and diff.path.endswith((".json", ".toml"))):
        return True
    old, new = manifests.both_versions(diff)
    lines = (line for edit in diff.edits for line in (edit.old, edit.new))
    return (
        old != new
        or not new
        or any(re.match(_ALSO_LOCKED, line) or re.search(r'"[~^>=]*\d+\.', line) for line in lines)
    )


def _only_rewords(diff: FileDiff) -> bool:
    def keys(lines: Sequence[str]) -> list[str]:
        return sorted(
            line if line.startswith("msgid") else re.split(r"""["']?\s*[:=>]|(?<=msgstr)""", line)[0] for line in lines
        )

    old, new = [edit.old for edit in diff.edits], [edit.new for edit in diff.edits]
    return diff.status == "M" and bool(old) and keys(old) == keys(new)


def _only_renames_locals(diff: FileDiff) -> bool:
    """Whether each edit only puts new names in the place of names that a function declares for itself."""
    if (
        diff.status != "M"
        or not diff.language
        or not diff.removed_lines
        or len(diff.removed_lines) != len(diff.added_lines)
    ):
        return False
    renamed, local = set(), set()
    for edit in diff.edits:
        old, new = terms.tokens(edit.old), terms.tokens(edit.new)
        if len(old) != len(new):
            return False
        for name, successor in zip(old, new, strict=True):
            if name[0] != successor[0]:
                if edit.old[: name.start()].endswith((".", "->", "::", "@", '"', "'")):
                    return False
                renamed.add(name[0])
                if declarations.declares(edit.old, name[0], diff.path) and _is_in_a_function(diff, edit.new_line):
                    local.add(name[0])
    return bool(renamed) and renamed == local and renamed <= diff.vanished_names.keys()


def _is_in_a_function(diff: FileDiff, number: int) -> bool:
    """Whether the line is a statement of a function's body, and not a key, an argument or a member of a type."""
    lines = diff.new_text_lines
    is_a_statement = number <= len(lines) and not lines[number - 1].rstrip().endswith(",")
    while is_a_statement and (number := blocks.header_of(lines, number)):
        header = lines[number - 1].strip()
        if re.search(r"\b(?:class|struct|interface|enum|object|trait)\b|\($", header):
            return False
        if header.startswith("def ") or "(" in header:
            return True
    return False
