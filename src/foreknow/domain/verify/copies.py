"""A copy of the work tree, as it is or as a commit had it, and the ways in which it may differ from the real thing."""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from foreknow.base import paths
from foreknow.base.errors import GitError
from foreknow.base.git import content_ids, scratch
from foreknow.base.git.repo import Repo, open_repo
from foreknow.base.git.state import code_state
from foreknow.domain.verify.copying import dependencies, outputs, project, redirect
from foreknow.domain.verify.copying.mirror import Mirror
from foreknow.domain.verify.copying.survey import Entry, is_folder
from foreknow.domain.verify.execution import Outcome
from foreknow.domain.verify.suite import Suite
from foreknow.domain.verify.tree import Tree, within

_SUBMODULE = "160000"
_PIP_REFUSED = "Could not find an activated virtualenv"


class _Part(NamedTuple):
    """The project's repository, or a submodule."""

    folder: str
    repo: Repo
    commit: str
    files: list[str]
    earlier: dict[str, str]  # the `MODE ID` at the commit of each file that differs from it


class Copy:
    """With `commit` it holds that commit's files until `restore_change`. Without, it holds the uncommitted work."""

    def __init__(self, root: str, repo: Repo | None, files: Sequence[str], folder: str, commit: str = "") -> None:
        self._root, self._files = root, files
        self._mirror = mirror = Mirror(tempfile.mkdtemp(dir=folder))
        self._unlike_commit: list[tuple[str, str]] = []  # a language, or empty text for any; and a reason
        parts = self._parts("", repo, commit or repo.head) if repo else []
        self.changed = {paths.join(part.folder, path): then for part in parts for path, then in part.earlier.items()}
        own = {*files, *(paths.join(part.folder, path) for part in parts for path in part.files)}
        self._filled = project.fill(mirror, root, own, self.changed, folder)
        for part in parts:
            scratch.make_repository(part.repo, self._in_copy(part.folder), part.commit)
        if commit:
            self._go_back(parts)
            files = sorted({*files, *self.changed} - {path for path, then in self.changed.items() if not then})
        self.tree = Tree(mirror.of(root), files, root)
        self.env = self._variables()
        self.relocate = mirror.relocation.of_text
        ignored = {self._name(entry.path): entry for entry in self._filled.ignored}
        self.has_build_output = any(
            not entry.is_installed and is_folder(entry.about) and outputs.is_build_output(name)
            for name, entry in ignored.items()
        )
        sources = outputs.Sources(root, self.changed)
        plain = {name: entry for name, entry in ignored.items() if stat.S_ISREG(entry.about.st_mode)}
        suspects = sources.holding_the_change(plain) if commit else sources.out_of_date(plain)
        self.watch = outputs.Watch(mirror, {name: plain[name].path for name in suspects})

    def restore_change(self) -> None:
        """Turns the copy of a commit into one of the work tree. The files are new, so that builds notice them."""
        self._remove(self.changed)
        for path in self.changed:
            source = os.path.join(self._root, *path.split("/"))
            with suppress(OSError):
                entry = Entry(source, os.lstat(source))
                os.makedirs(os.path.dirname(self._in_copy(path)), exist_ok=True)
                self._mirror.put(entry, is_own=True)
                if stat.S_ISREG(entry.about.st_mode):
                    os.utime(self._in_copy(path))
        self.tree = Tree(self.tree.root, self._files, self._root)

    def left_out(self) -> str:
        """Says what was too large to copy, if anything was."""
        names = [self._name(path) for path in self._filled.too_large]
        listed = ", ".join(names[:3]) + ", ..." * bool(names[3:])
        return listed and f"the copy lacks {listed}, which would take it over its size limit ({project.LIMIT_VARIABLE})"

    def lacks(self, outcome: Outcome) -> str:
        """Says what a failing run may have missed in the copy, if anything."""
        folder = outcome.suite.folder
        absent = [self._name(path) for path in self._mirror.to_rebuild if not os.path.lexists(self._mirror.of(path))]
        near = [
            name
            for name in absent
            if within(name, folder) or within(folder, paths.folder(name)) or name.startswith("../")
        ]
        said = "\n".join([outcome.output, *(failure.message for failure in outcome.failures)])
        if _PIP_REFUSED in said:
            return "pip may install only into a virtual environment from the copy"
        missed = next(iter([*near, *self._missed_outside(said)]), "")
        return self.left_out() or (missed and f"the copy lacks {missed}")

    def unlike_commit(self, suite: Suite) -> str:
        """Says why the copy may still hold some of the change for this suite, if it may."""
        reasons = [
            why for language, why in self._unlike_commit if not language or language in (suite.languages or [language])
        ]
        reasons += [
            f"{name} may have been made from the changed code, and was not rebuilt" for name in self.watch.used()
        ]
        return next(iter(reasons), "")

    def _parts(self, folder: str, repo: Repo, commit: str) -> list[_Part]:
        state = code_state(repo.root, repo)
        differing = scratch.differences(repo, state, commit)
        modules = {path for path, entry in state.entries.items() if entry.startswith(_SUBMODULE)}
        modules |= {path for path, entry in differing.items() if entry.startswith(_SUBMODULE)}
        parts = [
            _Part(folder, repo, commit, state.files, {p: then for p, then in differing.items() if p not in modules})
        ]
        for path in sorted(modules):
            inner, then = _submodule(repo, path), differing.get(path)
            if then is not None and not (inner and then.startswith(_SUBMODULE) and _has(inner, then[7:])):
                self._unlike_commit.append(("", f"the submodule {path} cannot be had as it was"))
                then = None
            if inner:
                parts += self._parts(paths.join(folder, path), inner, then[7:] if then else inner.head)
        return parts

    def _go_back(self, parts: Sequence[_Part]) -> None:
        manifests = {path: _bytes(self._in_copy(path)) for path in self.changed if dependencies.installed_for(path)}
        self._remove(self.changed)
        for part in parts:
            if present := [path for path, then in part.earlier.items() if then]:
                scratch.check_out(self._in_copy(part.folder), present)
                for path in sorted(content_ids.with_filter(part.repo, present)):
                    self._unlike_commit.append(("", f"the earlier {path} needs a git filter, which is not run"))
        for path in self.changed:
            self._mirror.mend(os.path.join(self._root, *path.split("/")))
        project.take_wanted(self._mirror, self._root, project.limit(self._mirror.holder), self._filled)
        for path, now in manifests.items():
            if dependencies.differ(path, _bytes(self._in_copy(path)), now):
                why = f"{path} names other dependencies there than those that are installed"
                self._unlike_commit.append((dependencies.installed_for(path), why))

    def _remove(self, files: Iterable[str]) -> None:
        """With the folders that this empties, since Python would import those."""
        for path in sorted(files, reverse=True):
            target = self._in_copy(path)
            if os.path.realpath(os.path.dirname(target)) == os.path.dirname(target):
                with suppress(OSError):
                    os.remove(target)
                    for folder in paths.ancestors(path)[:-1]:
                        os.rmdir(self._in_copy(folder))

    def _variables(self) -> dict[str, str]:
        os.mkdir(site := os.path.join(self._mirror.holder, ".site"))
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
        """Paths in a run's output that exist beside the original, and not beside the copy."""
        holder = self._mirror.holder
        named = [os.path.normpath(path) for path in re.findall(rf"{re.escape(holder)}(/[^\s'\"`:,)]+)", output)]
        named += [
            os.path.normpath(os.path.join(self._root, path))
            for path in re.findall(r"(?<![\w./-])(?:[\w.-]+/)*\.\./[\w./-]+", output)
        ]
        outer = [path for path in named if not self._mirror.is_taken(path) and os.path.exists(path)]
        return [self._name(path) for path in outer if not os.path.lexists(self._mirror.of(path))]

    def _in_copy(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._mirror.of(self._root), path))

    def _name(self, path: str) -> str:
        """From the root, also for a path outside it."""
        if path.startswith(self._root + os.sep):
            return path[len(self._root) + 1 :].replace(os.sep, "/")
        return os.path.relpath(self._mirror.of(path), self._mirror.of(self._root)).replace(os.sep, "/")


def _submodule(repo: Repo, path: str) -> Repo | None:
    folder = os.path.join(repo.root, path)
    with suppress(GitError):
        if os.path.exists(os.path.join(folder, ".git")) and (inner := open_repo(folder)).root != repo.root:
            return inner
    return None


def _has(repo: Repo, commit: str) -> bool:
    with suppress(GitError):
        return bool(repo.commit_of(commit))
    return False


def _bytes(path: str) -> bytes:
    with suppress(OSError), open(path, "rb") as file:
        return file.read()
    return b""
