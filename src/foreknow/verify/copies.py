"""A copy of the work tree, as it is or as a commit had it, that uses the dependencies installed in the original."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from foreknow import paths
from foreknow.errors import GitError
from foreknow.git import scratch, state
from foreknow.git.repo import Repo
from foreknow.verify.suite import Tree

_LARGEST_IGNORED = 64 << 20
_MOST_IGNORED = 2000
_CACHES = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")
_BUILT = ("dist", "build", "lib", "out")


class Copy(NamedTuple):
    tree: Tree
    env: dict[str, str]
    needs_build: bool  # the original holds a build's output, which would be stale here


def make(root: str, repo: Repo | None, files: Sequence[str], folder: str, commit: str = "") -> Copy:
    """Without `commit`, uncommitted work is in it."""
    holder = tempfile.mkdtemp(dir=folder)
    top = os.path.join(holder, "tree", os.path.basename(root) or "root")
    os.makedirs(top)
    earlier = scratch.as_it_was(repo, commit) if repo and commit else {}
    _copy_all(root, top, (path for path in files if path not in earlier))
    for path, entry in earlier.items():
        if entry:
            _write(os.path.join(top, path), *entry)
    listed = sorted({path for path in files if path not in earlier} | {path for path in earlier if earlier[path]})
    tree = Tree(top, listed, root)
    ignored = scratch.ignored(repo) if repo else []
    # Such as a generated version file, a compiled extension or `.env`.
    _copy_all(root, top, (file for path in ignored for file in _generated(root, path)))
    for package in {"", *tree.folders_with("package.json")}:
        _mirror_modules(root, top, paths.join(package, "node_modules"))
    for path in ignored:
        if paths.basename(path[:-1]) == "vendor" and not tree.has(path) and tree.has(paths.folder(path[:-1])):
            _link(os.path.join(root, path[:-1]), os.path.join(top, path[:-1]))
    if repo:
        scratch.make_repository(repo, top, commit or repo.head)
    os.mkdir(site := os.path.join(holder, "site"))
    shutil.copyfile(os.path.join(os.path.dirname(__file__), "copy_site.py"), os.path.join(site, "sitecustomize.py"))
    env = {"PYTHONPATH": site, "FORGE_COPY_OF": root, "FORGE_COPY": top, "pnpm_config_verify_deps_before_run": "false"}
    return Copy(tree, env, any(path.endswith("/") and paths.basename(path[:-1]) in _BUILT for path in ignored))


def _copy_all(root: str, top: str, files: Iterable[str]) -> None:
    made = {top}
    for path in files:
        source, target = os.path.join(root, path), os.path.join(top, path)
        if (parent := os.path.dirname(target)) not in made:
            os.makedirs(parent, exist_ok=True)
            made.add(parent)
        if os.path.lexists(target):
            continue
        if os.path.islink(source):
            _link(_led_to(source, root, top), target)
        elif os.path.isdir(source):  # a submodule
            shutil.copytree(source, target, symlinks=True, ignore=shutil.ignore_patterns(".git"))
        elif os.path.isfile(source):
            with suppress(PermissionError, FileNotFoundError):
                shutil.copy2(source, target)


def _write(target: str, mode: str, data: bytes | None) -> None:
    if data is None:
        raise GitError(f"this partial clone lacks the earlier content of {os.path.basename(target)}")
    os.makedirs(os.path.dirname(target), exist_ok=True)
    if mode == "120000":
        _link(os.fsdecode(data), target)
        return
    with open(target, "xb") as file:
        file.write(data)
    os.chmod(target, int(mode[-3:], 8))


def _mirror_modules(root: str, top: str, folder: str) -> None:
    """Each library is a link to the installed one. A link to one of the project's own packages leads to the copy's."""
    source = os.path.join(root, folder)
    if not os.path.isdir(source) or os.path.lexists(os.path.join(top, folder)):
        return
    os.makedirs(os.path.join(top, folder))
    for name in os.listdir(source):
        entry = os.path.join(source, name)
        if name.startswith("@") and not os.path.islink(entry):
            _mirror_modules(root, top, f"{folder}/{name}")
        elif name not in _CACHES:
            _link(_led_to(entry, root, top), os.path.join(top, folder, name))


def _led_to(link: str, root: str, top: str) -> str:
    real = os.path.realpath(link)
    inner = real[len(root) :] if os.path.join(real, "").startswith(os.path.join(root, "")) else None
    return real if inner is None or "node_modules" in inner.split(os.sep) else top + inner


def _link(target: str, link: str) -> None:
    try:
        os.symlink(target, link, os.path.isdir(target))
    except OSError:  # Windows allows links only in developer mode
        if os.path.isdir(target):
            shutil.copytree(target, link)
        elif os.path.isfile(target):
            shutil.copy2(target, link)


def _generated(root: str, ignored: str) -> list[str]:
    """The files at an ignored path, unless it is large, a cache or a build's output."""
    full, name = os.path.join(root, ignored), paths.basename(ignored.rstrip("/"))
    if not ignored.endswith("/"):
        found = [] if ignored.endswith(".pyc") else [ignored]
    elif name.startswith(".") or name in (*_BUILT, "target", "vendor", "coverage") or state.holds_output(full[:-1]):
        return []
    else:
        found = [ignored + path for path in islice(state.walk(full), _MOST_IGNORED + 1)]
    found = [path for path in found if os.path.isfile(os.path.join(root, path))]
    size = sum(os.path.getsize(os.path.join(root, path)) for path in found)
    return found if len(found) <= _MOST_IGNORED and size <= _LARGEST_IGNORED else []
