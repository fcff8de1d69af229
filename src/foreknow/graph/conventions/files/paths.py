"""A string that is a path reaches the file: a template, a fixture, data, SQL, a script."""

import re
from collections.abc import Iterable

from foreknow.base import paths, roles
from foreknow.graph.conventions.shared.files import files_below, find_files
from foreknow.graph.files.file_types import is_template
from foreknow.graph.parse.facts import StringReference
from foreknow.graph.parse.literals import FILE_EXTENSIONS
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, edges_to
from foreknow.graph.resolve.workspace import Workspace

_PATH = r"[\w@*./+-]+"
# The strings after these words are modules, which the language's resolver follows.
_LOADERS = frozenset({"from", "import", "require", "mock", "glob", "context", "URL", "importActual", "requireActual"})
_JOINED_FOLDERS = r"""(?:["'][\w/-]+["']\)?\s*[,/]\s*(?:joinpath\()?)+[fr]?$"""
_DATA_FOLDERS = ("testdata", "fixtures", "__fixtures__", "test-data", "test_data")
_MOST_IN_A_FOLDER = 300


def scan(source: Source) -> None:
    is_script = source.language == "javascript"
    imported = {entry.spec for entry in source.facts.imports}
    for value, start, end, opener, name in source.literals:
        value = value.removeprefix("classpath:").removeprefix("<rootDir>")
        stem, _, extension = value.rpartition(".")
        if not ((extension in FILE_EXTENSIONS and stem) or ("/" in value and _may_be_a_path(value))):
            continue
        if value in imported or (is_script and name in _LOADERS) or "//" in value or not re.fullmatch(_PATH, value):
            continue
        refer_to_file(source, start, end, value, _folders_before(source.text, start) if opener in ",/" else "")
    if source.language == "go":
        for match in source.matches(r'"testdata"(?=\)|, *\w)'):
            source.refer("files.paths", match.start(), "testdata", "")


def refer_to_file(source: Source, start: int, end: int, written: str, folders: str = "") -> None:
    """Records the path in the string between two positions. `folders` were joined to it, and may be part of it."""
    if not source.is_secret(start + 1, end - 1):
        source.refer("files.paths", start, written, folders)


def resolve(ws: Workspace, path: str, reference: StringReference) -> Iterable[Edge]:
    written, folders = reference.parts
    files = find_files(ws, path, f"{folders}/{written}") if folders else []
    files = files or find_files(ws, path, written) or _data_folder(ws, path, written)
    return [
        edge
        for file in files
        for edge in edges_to("template" if is_template(file) else "file", [(file, "")], reference)
    ]


def _may_be_a_path(value: str) -> bool:
    """Whether a string with a slash has an extension, or is in a folder of scripts or of test data."""
    name = value.rpartition("/")[2]
    return "." in name[1:] or "bin/" in value or "scripts/" in value or any(map(value.__contains__, _DATA_FOLDERS))


def _folders_before(text: str, start: int) -> str:
    """The folders in `"a" / "b" /` or `"a", "b",` before a position."""
    before = text[max(0, start - 80) : start]
    joined = re.search(_JOINED_FOLDERS, before) if before.rstrip("fr \n,/)")[-1:] in "'\"" else None
    return "/".join(re.findall(r"""["']([\w/-]+)["']""", joined[0])) if joined else ""


def _data_folder(ws: Workspace, path: str, written: str) -> list[str]:
    """All the files of a folder of test data that a test names, since it probably lists them."""
    written = written.strip("*/")
    if not roles.is_test(path) or "*" in written or not any(map(written.__contains__, _DATA_FOLDERS)):
        return []
    folders = (paths.join(above, written) for above in paths.ancestors(path))
    folder = next((folder for folder in folders if ws.is_folder(folder)), "")
    return list(files_below(ws, folder))[:_MOST_IN_A_FOLDER] if folder else []
