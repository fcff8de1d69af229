"""Finds the files that a path in a string may mean, when the folder that it starts from is not known."""

import re
from collections.abc import Iterator

from foreknow.base import paths, roles
from foreknow.graph.conventions.shared.nearest import files_ending, is_visible
from foreknow.graph.files.file_types import is_template, language_of
from foreknow.graph.resolve.workspace import Workspace

# Frameworks look for a relative path in folders with these names.
_TEMPLATE_ROOTS = frozenset({"templates", "template", "views", "jinja2", "_includes", "_layouts", "layouts"})
_ROOTS = _TEMPLATE_ROOTS | {"static", "public", "assets", "resources", "fixtures", "testdata", "data", "sql", "files"}
# Programs make and read these anywhere, so the name alone does not mean the repository's own.
_EVERYWHERE = r"(?i)(?:readme|licen[cs]e|index\.(?!html)|__\w+__|main\.|conftest|[tj]sconfig|tox\.|pytest\.|\.)"
_MOST_THEMES = 4
_MOST_WILDCARDS = 5
_MOST_MATCHES = 300


def find_files(ws: Workspace, path: str, written: str) -> list[str]:
    """The one file that a path means; for a template, its copy in each theme; for a pattern with `*`, all matches."""
    if "*" not in written and not ws.paths_named(paths.basename(written)):  # as for most strings
        return []
    if written.startswith(("./", "../")):
        beside = paths.join(paths.folder(path), written)
        if "*" in written:
            return _matching(ws, path, beside, is_rooted=True)
        if ws.exists(beside):
            return [beside]
    name = re.sub(r"^(?:\.\.?/|\*+/|@?/)+", "", written) if written[0] in "./*@" else written
    if "*" in name:
        return _matching(ws, path, name, is_rooted=False)
    candidates = [file for file in files_ending(ws, name) if file != path and is_visible(path, file)]
    return _best(path, {file: file[: -len(name) - 1] for file in candidates}, name) if candidates else []


def files_below(ws: Workspace, folder: str) -> Iterator[str]:
    pending = ws.children(folder)
    for child in pending:
        if ws.is_folder(child):
            pending += ws.children(child)
        else:
            yield child


def _best(path: str, roots: dict[str, str], name: str) -> list[str]:
    """`roots` has each candidate with the folder that the name would start from."""
    above = paths.ancestors(path)
    ranks = {file: rank for file, root in roots.items() if (rank := _rank(path, above, file, root, name, len(roots)))}
    best = max(ranks.values(), default=None)
    files = [file for file, rank in ranks.items() if rank == best]
    are_themes = len(files) <= _MOST_THEMES and all(paths.basename(roots[file]) in _TEMPLATE_ROOTS for file in files)
    return files if len(files) == 1 or are_themes else []


def _rank(path: str, above: list[str], file: str, root: str, name: str, rivals: int) -> tuple[int, int] | None:
    """How likely a file is meant, by the kind of its root and then by its nearness; None if it is not."""
    depth = paths.shared_depth(path, file)
    is_in_a_root = paths.basename(root) in _ROOTS
    if "/" not in name:
        is_project_file = roles.role_of(name) in (roles.MANIFEST, roles.LOCK, roles.CHANGELOG)
        if is_project_file or re.match(_EVERYWHERE, name):
            is_own = root == above[0] and not roles.is_test(path) and not language_of(file)
            return (2, depth) if is_own else None
        if language_of(file) and not (root == above[0] or is_in_a_root):
            return None
    if is_in_a_root and (is_template(file) or paths.basename(root) not in _TEMPLATE_ROOTS or "/" in name):
        return 2, depth
    if root in above:
        return (2 if root == above[0] or not is_template(file) else 1), depth
    is_near = depth >= len(above) - 2 and depth > 0
    return (1, depth) if "/" in name or (rivals == 1 and is_near and _is_data_of(path, file)) else None


def _is_data_of(path: str, file: str) -> bool:
    """Whether a bare name may mean a file in a folder nearby. A test that makes its own files reuses common names."""
    return (roles.is_test(path) == roles.is_test(file) and not roles.is_doc(file)) or roles.in_test_folder(file)


def _matching(ws: Workspace, path: str, pattern: str, is_rooted: bool) -> list[str]:
    """The files that fit a pattern, under the one likeliest root."""
    fixed = paths.folder(pattern.partition("*")[0])
    name = paths.basename(pattern)
    if pattern.count("*") > _MOST_WILDCARDS:
        return []
    if is_rooted:
        folders = [fixed] if fixed not in paths.ancestors(path) or len(paths.stem(name)) > 3 else []
    elif fixed:
        named = [folder for folder in ws.paths_named(paths.basename(fixed)) if f"/{folder}".endswith(f"/{fixed}")]
        roots = {f"{folder}/{name}": folder[: -len(fixed) - 1] for folder in named if ws.is_folder(folder)}
        visible = {file: root for file, root in roots.items() if is_visible(path, file)}
        folders = [paths.folder(file) for file in _best(path, visible, f"{fixed}/")]
    elif len(paths.stem(name).replace("*", "")) > 3 and "/" not in pattern and is_template(name):
        folders = [folder for folder in ws.paths_named("templates") if is_visible(path, f"{folder}/{name}")]
        depth = max((paths.shared_depth(path, f"{folder}/") for folder in folders), default=0)
        folders = [folder for folder in folders if paths.shared_depth(path, f"{folder}/") == depth]
    else:
        return []
    from foreknow.base.workspaces import compile_glob  # few files have a pattern, and every edit loads this module

    rest = pattern[len(fixed) :].lstrip("/")
    fits = compile_glob(rest).fullmatch
    matches = [
        file
        for folder in folders
        for file in (files_below(ws, folder) if "/" in rest else ws.files_in(folder))
        if fits(file[len(folder) :].lstrip("/")) and file != path and (is_template(file) or not language_of(file))
    ]
    return matches[:_MOST_MATCHES]
