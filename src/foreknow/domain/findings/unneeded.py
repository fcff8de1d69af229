"""The files that a change has no need of, whatever the habit: a record, and what its kind of edit leaves right."""

import re
from collections.abc import Sequence

from foreknow.base import roles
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
