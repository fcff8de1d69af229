"""`Copy`: a temporary copy of the work tree or of a commit, which can say how it may differ from the original."""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress

from foreknow.base import paths
from foreknow.base.errors import GitError
from foreknow.base.git import content_ids, work_tree_copy
from foreknow.base.git.repo import Repo, open_repo
from foreknow.base.git.state import code_state
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.verify.copying import dependencies, outputs, project, redirect
from foreknow.domain.verify.copying.mirror import Mirror
from foreknow.domain.verify.copying.survey import FileEntry, is_folder
from foreknow.domain.verify.execution import SuiteOutcome
from foreknow.domain.verify.suite import Suite
from foreknow.domain.verify.tree import Tree, within

_SUBMODULE = "160000"
_PIP_REFUSED = "Could not find an activated virtualenv"


class _Repository(NamedTuple):
    """The project's repository, or one of its submodules."""

    folder: str
    repo: Repo
    commit: str
    files: list[str]
    earlier: dict[str, str]  # the `MODE ID` at the commit of each file that differs from it


class Copy:
    """A copy to run tests in. It holds the work tree, or with `commit` that commit's files until `restore_change`."""

    def __init__(self, root: str, repo: Repo | None, files: Sequence[str], folder: str, commit: str = "") -> None:
        self._root, self._files = root, files
        self._mirror = mirror = Mirror(tempfile.mkdtemp(dir=folder))
        self._unlike_commit: list[tuple[str, str]] = []  # (language or "" for any, reason)
        parts = self._list_parts("", repo, commit or repo.head) if repo else []
        self.changed = {
            paths.join(part.folder, path): old_entry for part in parts for path, old_entry in part.earlier.items()
        }
        project_files = {*files, *(paths.join(part.folder, path) for part in parts for path in part.files)}
        self._filled = project.fill(mirror, root, project_files, self.changed, folder)
        for part in parts:
            work_tree_copy.make_repository(part.repo, self._in_copy(part.folder), part.commit)
        if commit:
            self._revert_to_commit(parts)
            files = sorted(
                {*files, *self.changed} - {path for path, old_entry in self.changed.items() if not old_entry}
            )
        self.tree = Tree(mirror.path_of(root), files, root)
        self.env = self._make_env()
        self.relocate = mirror.relocation.rewrite_text
        ignored = {self._relative_name(entry.path): entry for entry in self._filled.ignored}
        self.has_build_output = any(
            not entry.is_installed and is_folder(entry.status) and outputs.is_build_output(name)
            for name, entry in ignored.items()
        )
        sources = outputs.ChangedSources(root, self.changed)
        regular_files = {name: entry for name, entry in ignored.items() if stat.S_ISREG(entry.status.st_mode)}
        suspects = sources.containing_the_change(regular_files) if commit else sources.out_of_date(regular_files)
        self.watch = outputs.OutputWatch(mirror, {name: regular_files[name].path for name in suspects})

    def restore_change(self) -> None:
        """Turns the copy of a commit into a copy of the work tree. The files get new times, so builds notice them."""
        self._remove(self.changed)
        for path in self.changed:
            source = os.path.join(self._root, *path.split("/"))
            with suppress(OSError):
                entry = FileEntry(source, os.lstat(source))
                os.makedirs(os.path.dirname(self._in_copy(path)), exist_ok=True)
                self._mirror.put(entry, is_own=True)
                if stat.S_ISREG(entry.status.st_mode):
                    os.utime(self._in_copy(path))
        self.tree = Tree(self.tree.root, self._files, self._root)

    def size_limit_message(self) -> str:
        """Returns a message about what was too large to copy, or an empty string."""
        names = [self._relative_name(path) for path in self._filled.too_large]
        listed = ", ".join(names[:3]) + ", ..." * bool(names[3:])
        return listed and f"the copy lacks {listed}, which would take it over its size limit ({project.LIMIT_VARIABLE})"

    def missing_message(self, outcome: SuiteOutcome) -> str:
        """Returns a message about what a failing run may have missed in the copy, or an empty string."""
        folder = outcome.suite.folder
        absent = [
            self._relative_name(path)
            for path in self._mirror.to_rebuild
            if not os.path.lexists(self._mirror.path_of(path))
        ]
        near = [
            name
            for name in absent
            if within(name, folder) or within(folder, paths.folder(name)) or name.startswith("../")
        ]
        printed = "\n".join([outcome.output, *(failure.message for failure in outcome.failures)])
        if _PIP_REFUSED in printed:
            return "pip may install only into a virtual environment from the copy"
        missed = next(iter([*near, *self._missed_outside(printed)]), "")
        return self.size_limit_message() or (missed and f"the copy lacks {missed}")

    def unlike_commit(self, suite: Suite) -> str:
        """Returns why the copy may still contain some of the change for this suite, or an empty string."""
        reasons = [
            why for language, why in self._unlike_commit if not language or language in (suite.languages or [language])
        ]
        reasons += [
            f"{name} may have been made from the changed code, and was not rebuilt" for name in self.watch.used()
        ]
        return next(iter(reasons), "")

    def _list_parts(self, folder: str, repo: Repo, commit: str) -> list[_Repository]:
        """Returns a repository and its submodules, each with the files that differ from its commit."""
        state = code_state(repo.root, repo)
        differing = work_tree_copy.differences(repo, state, commit)
        modules = {path for path, entry in state.entries.items() if entry.startswith(_SUBMODULE)}
        modules |= {path for path, entry in differing.items() if entry.startswith(_SUBMODULE)}
        parts = [
            _Repository(
                folder,
                repo,
                commit,
                state.files,
                {path: old_entry for path, old_entry in differing.items() if path not in modules},
            )
        ]
        for path in sorted(modules):
            inner, old_entry = _open_submodule(repo, path), differing.get(path)
            if old_entry is not None and not (
                inner and old_entry.startswith(_SUBMODULE) and _has_commit(inner, old_entry[7:])
            ):
                self._unlike_commit.append(("", f"the submodule {path} cannot be had as it was"))
                old_entry = None
            if inner:
                parts += self._list_parts(paths.join(folder, path), inner, old_entry[7:] if old_entry else inner.head)
        return parts

    def _revert_to_commit(self, parts: Sequence[_Repository]) -> None:
        manifests = {
            path: _read_bytes(self._in_copy(path)) for path in self.changed if dependencies.dependency_language(path)
        }
        self._remove(self.changed)
        for part in parts:
            if present := [path for path, old_entry in part.earlier.items() if old_entry]:
                work_tree_copy.check_out(self._in_copy(part.folder), present)
                for path in sorted(content_ids.with_filter(part.repo, present)):
                    self._unlike_commit.append(("", f"the earlier {path} needs a git filter, which is not run"))
        for path in self.changed:
            self._mirror.redirect(os.path.join(self._root, *path.split("/")))
        project.copy_link_targets(self._mirror, self._root, project.limit(self._mirror.folder), self._filled)
        for path, current in manifests.items():
            if dependencies.differ(path, _read_bytes(self._in_copy(path)), current):
                why = f"{path} names other dependencies there than those that are installed"
                self._unlike_commit.append((dependencies.dependency_language(path), why))

    def _remove(self, files: Iterable[str]) -> None:
        """Removes files from the copy, and the folders that become empty, since Python would import those."""
        for path in sorted(files, reverse=True):
            target = self._in_copy(path)
            if os.path.realpath(os.path.dirname(target)) == os.path.dirname(target):
                with suppress(OSError):
                    os.remove(target)
                    for folder in paths.ancestors(path)[:-1]:
                        os.rmdir(self._in_copy(folder))

    def _make_env(self) -> dict[str, str]:
        os.mkdir(site := os.path.join(self._mirror.folder, ".site"))
        shutil.copyfile(redirect.__file__, os.path.join(site, "sitecustomize.py"))
        return self._filled.env | {
            "PYTHONPATH": site,
            "FORGE_COPY_OF": self._root,
            "FORGE_COPY": self.tree.root,
            "PYTHONDONTWRITEBYTECODE": "1",
            "PIP_REQUIRE_VIRTUALENV": "1",  # `pip install -e .` would point the user's own Python at the copy
            "pnpm_config_verify_deps_before_run": "false",
        }

    def _missed_outside(self, output: str) -> list[str]:
        """Returns the paths in a run's output that exist beside the original, but not beside the copy."""
        folder = self._mirror.folder
        named = [os.path.normpath(path) for path in re.findall(rf"{re.escape(folder)}(/[^\s'\"`:,)]+)", output)]
        named += [
            os.path.normpath(os.path.join(self._root, path))
            for path in re.findall(r"(?<![\w./-])(?:[\w.-]+/)*\.\./[\w./-]+", output)
        ]
        outer = [path for path in named if not self._mirror.is_copied(path) and os.path.exists(path)]
        return [self._relative_name(path) for path in outer if not os.path.lexists(self._mirror.path_of(path))]

    def _in_copy(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._mirror.path_of(self._root), path))

    def _relative_name(self, path: str) -> str:
        """Returns an absolute path relative to the root, also if it lies outside."""
        if path.startswith(self._root + os.sep):
            return path[len(self._root) + 1 :].replace(os.sep, "/")
        return os.path.relpath(self._mirror.path_of(path), self._mirror.path_of(self._root)).replace(os.sep, "/")


def _open_submodule(repo: Repo, path: str) -> Repo | None:
    folder = os.path.join(repo.root, path)
    with suppress(GitError):
        if os.path.exists(os.path.join(folder, ".git")) and (inner := open_repo(folder)).root != repo.root:
            return inner
    return None


def _has_commit(repo: Repo, commit: str) -> bool:
    with suppress(GitError):
        return bool(repo.commit_of(commit))
    return False


def _read_bytes(path: str) -> bytes:
    with suppress(OSError), open(path, "rb") as file:
        return file.read()
    return b""
