"""Finds a CMake project's build folder, and asks CMake which targets are built from which sources."""

import glob
import os
import re
from collections.abc import Iterator
from typing import Any

from foreknow.base import paths, textfile
from foreknow.base.documents import as_dict, parse_json
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.verify.tree import Tree

OWN_BUILD_FOLDER = "cmake-build-forge"

_API = os.path.join(".cmake", "api", "v1")
_USUAL_BUILD_FOLDERS = ("", "*", "build/*", "out/*", "out/build/*")
_TEST_OPTION = r"(?im)^\s*option\s*\(\s*((?:[A-Z0-9]+_|(?:\w+_)?(?:BUILD|ENABLE|WITH)_)(?:UNIT_?)?TEST(?:S|ING)?)[\s)]"


class Target(NamedTuple):
    name: str
    sources: frozenset[str]  # from the repository's root
    programs: frozenset[str]  # what it builds, as normalised absolute paths


def build_folder(tree: Tree, folder: str) -> str:
    """Returns the build folder with tests that was last configured, or else ours. It is relative to `folder`."""
    source = os.path.join(tree.root, folder)
    caches = [
        path
        for pattern in _USUAL_BUILD_FOLDERS
        for path in glob.glob(os.path.join(pattern, "CMakeCache.txt"), root_dir=source)
        if tree.has(folder, os.path.dirname(path), "CTestTestfile.cmake")
        and _is_same(cached(os.path.join(source, os.path.dirname(path)), "CMAKE_HOME_DIRECTORY"), source)
    ]
    newest = max(caches, key=lambda path: os.path.getmtime(os.path.join(source, path)), default=None)
    return OWN_BUILD_FOLDER if newest is None else os.path.dirname(newest).replace(os.sep, "/") or "."


def cached(build: str, variable: str) -> str:
    """Returns a variable of a build folder's cache, or an empty string."""
    found = re.search(rf"(?m)^{variable}:\w+=(.*?)\r?$", _text(os.path.join(build, "CMakeCache.txt")))
    return found[1] if found else ""


def test_options(tree: Tree, folder: str) -> list[str]:
    """Returns the flags that turn on options such as `FOO_BUILD_TESTS`, which are often off by default."""
    return [f"-D{name}=ON" for name in dict.fromkeys(re.findall(_TEST_OPTION, tree.text(folder, "CMakeLists.txt")))]


def prepare(build: str) -> None:
    """Asks the next configuration to describe its targets. A build folder of ours is hidden from git."""
    query = os.path.join(build, _API, "query", "client-forge")
    os.makedirs(query, exist_ok=True)
    open(os.path.join(query, "codemodel-v2"), "wb").close()
    if os.path.basename(build) == OWN_BUILD_FOLDER:
        with open(os.path.join(build, ".gitignore"), "wb") as file:
            file.write(b"*\n")


def executables(build: str, folder: str) -> Iterator[Target]:
    """Yields the executable targets of a configured project, by CMake's file API. Nothing before CMake 3.14."""
    replies = os.path.join(build, _API, "reply")
    for name in sorted(glob.glob("target-*.json", root_dir=replies)):
        target = parse_json(_text(os.path.join(replies, name)))
        if target.get("type") == "EXECUTABLE":
            sources = frozenset(paths.join(folder, path) for path in _paths(target.get("sources")))
            programs = frozenset(normalised(os.path.join(build, path)) for path in _paths(target.get("artifacts")))
            yield Target(str(target.get("name")), sources, programs)


def normalised(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))


def _is_same(path: str, other: str) -> bool:
    return bool(path) and normalised(path) == normalised(other)


def _paths(entries: Any) -> list[str]:
    return [str(as_dict(entry).get("path")) for entry in entries or ()]


def _text(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        return textfile.decode(file.read()) or ""
