"""Lock files that do not record a manifest's dependencies as they are now."""

import re
from collections.abc import Iterator
from functools import partial

from foreknow.base import paths, roles
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings import manifests
from foreknow.domain.findings.codebase import Codebase, Suspicion
from foreknow.domain.findings.finding import BLOCK, DERIVED, WARN, Finding, Place, quote, quote_all

# These keep only what was resolved, so they stay right when a dependency goes or its range widens.
_RESOLVED_ONLY = ("go.sum", "Cargo.lock", "Package.resolved", "mix.lock", "gradle.lockfile")
_WORKSPACE_LOCKS = ("package.json", "pyproject.toml", "Cargo.toml")


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    for diff in code.edited:
        if (
            diff.role in (roles.MANIFEST, roles.FIXTURE)
            and diff.status == "M"
            and (kind := manifests.kind_of(diff.path))
        ):
            yield Suspicion([], partial(_judge, code, diff, kind))


def _judge(code: Codebase, diff: FileDiff, kind: manifests.ManifestKind) -> Iterator[Finding]:
    old, new = manifests.both_versions(diff)
    for lock in _locks_of(code, diff.path, kind) if old != new else ():
        name, text = paths.basename(lock), _folded(code.text(lock))
        # A lock above may be another project's, and one that lacks the old dependencies is not kept up.
        if text and sum(_records(text, package) for package in old) < 0.8 * len(old):
            continue
        absent = [package for package in new if package not in old and text and not _records(text, package)]
        absent = [package for package in absent if not _is_unlocked(package, new[package], diff.path)]
        changed = [package for package in {**new, **old} if old.get(package) != new.get(package)]
        if name in _RESOLVED_ONLY:
            changed = [package for package in changed if _outgrows(new.get(package, ""), package, text)]
        is_beside = paths.folder(lock) == paths.folder(diff.path)
        if absent:
            level, detail = BLOCK if is_beside else WARN, f"{quote(diff.path)} now needs {quote_all(absent)}"
            detail += ", which the lock file lacks"
        elif changed and lock not in code.diffs:
            level, detail = WARN, f"{quote(diff.path)} changes its need of {quote_all(changed)}"
            detail += ", and the lock file is unchanged"
        else:
            continue
        line = next((edit.new_line for edit in diff.edits if (absent or changed)[0] in edit.new + edit.old), 0)
        yield Finding(DERIVED, "lock", level, detail, Place(diff.path, line), [Place(lock)], kind.locks[name])


def _locks_of(code: Codebase, manifest: str, kind: manifests.ManifestKind) -> list[str]:
    """The lock files beside a manifest, or else the nearest above it that names its folder or its package."""
    folders = paths.ancestors(manifest)[: None if paths.basename(manifest) in _WORKSPACE_LOCKS else 1]
    for folder in folders:
        if locks := [path for name in kind.locks if (path := paths.join(folder, name)) in code.paths]:
            own_name = re.search(r"""(?m)^\s*"?name"?\s*[:=]\s*"([^"]+)""", code.text(manifest))
            marks = [folders[0].removeprefix(f"{folder}/"), *([f'name = "{own_name[1]}"'] if own_name else [])]
            is_member = folder == folders[0] or "workspaces" in code.text(paths.join(folder, "package.json"))
            return [lock for lock in locks if is_member or any(mark in code.text(lock) for mark in marks)]
    return []


def _folded(text: str) -> str:
    """Python's tools write `Foo_bar` as `foo-bar`."""
    return text.lower().replace("_", "-")


def _records(lock_text: str, package: str) -> bool:
    name = _folded(package)
    return any(f"{spelling}{end}" in lock_text for spelling in {name, name.replace(".", "-")} for end in "\"@: '=.\n[")


def _is_unlocked(package: str, wanted: str, manifest: str) -> bool:
    """Whether this is the platform, one of the project's own packages, or an alias, which a lock need not name."""
    is_platform = package == "python" or (manifest.endswith("composer.json") and "/" not in package)
    is_renamed = manifest.endswith("Cargo.toml") and not wanted
    return is_platform or is_renamed or wanted.startswith(("workspace:", "file:", "link:", "*"))


def _outgrows(wanted: str, package: str, lock_text: str) -> bool:
    """Whether the lock has only versions below the wanted one."""

    def numbers(text: str) -> list[int]:
        return [int(part) for part in re.findall(r"\d{1,15}", text)[:3]]

    locked = re.findall(rf"""(?<![\w-]){re.escape(_folded(package))}(?:"\nversion = "| v|:)([\d.]+)""", lock_text)
    return bool(locked) and numbers(wanted) > max(map(numbers, locked))
