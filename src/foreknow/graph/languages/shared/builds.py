"""Build modules of Maven, Gradle, Bazel and MSBuild, to choose between declarations with one qualified name."""

import re

from foreknow.base import paths, roles
from foreknow.graph.resolve.workspace import Targets, Workspace

_JVM_MANIFESTS = ("pom.xml", "build.gradle", "build.gradle.kts", "BUILD", "BUILD.bazel")
XML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_COMMENT = re.compile(r"(?<!\S)(?:/\*.*?(?:\*/|\Z)|(?://|# )[^\n]*)", re.DOTALL)
_WORD = re.compile(r"\w[\w-]*(?:\.[\w-]+)*")


def manifests_of(ws: Workspace, path: str) -> tuple[str, ...]:
    """The build files in the nearest folder above a source file that has any."""
    is_dotnet = path.endswith(".cs")

    def look() -> tuple[str, ...]:
        projects: dict[str, list[str]] = {}
        if is_dotnet:
            projects = ws.remember("csproj", lambda: _projects(ws), projects)
        for folder in paths.ancestors(path):
            if is_dotnet:
                found = tuple(projects.get(folder, ()))
            else:
                found = tuple(file for name in _JVM_MANIFESTS if ws.exists(file := paths.join(folder, name)))
            if found:
                return found
        return ()

    return ws.remember(("manifests", paths.folder(path), is_dotnet), look, ())


def nearest(ws: Workspace, path: str, targets: Targets, by_folder: bool = True) -> Targets:
    """Those in the module of `path`, or else in one that its build file names, or else in the nearest folder."""
    if len(targets) < 2:
        return targets
    own = manifests_of(ws, path)
    is_test = roles.in_test_folder(path)

    def rank(file: str) -> tuple[bool, bool, bool, int]:
        theirs = manifests_of(ws, file)
        place = file if by_folder else _module_of(file, theirs)
        is_seen = is_test or not roles.in_test_folder(file)
        return is_seen, theirs == own, _depends(ws, own, theirs), paths.shared_depth(path, place)

    ranks = [rank(file) for file, _ in targets]
    best = max(ranks)
    return tuple(target for target, its in zip(targets, ranks, strict=True) if its == best)


def within_reach(ws: Workspace, path: str, files: list[str]) -> list[str]:
    """The nearest module's share of a namespace's files, less the tests that share the namespace."""
    files = [file for file in files if not roles.in_test_folder(file)] or files * roles.in_test_folder(path)
    return [file for file, _ in nearest(ws, path, tuple((file, "") for file in files), by_folder=False)]


def _module_of(path: str, manifests: tuple[str, ...]) -> str:
    """A path in the module's own folder. Gradle can declare a module from above, so a `src` folder marks one too."""
    above, is_under_src, _ = f"/{path}".rpartition("/src/")
    marks = [*manifests[:1], *([f"{above}/src"[1:]] if is_under_src and not path.endswith(".cs") else [])]
    return max(marks, key=lambda mark: mark.count("/"), default=path)


def _projects(ws: Workspace) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for project in ws.called("*.csproj"):
        found.setdefault(paths.folder(project), []).append(project)
    return found


def _depends(ws: Workspace, own: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """Gradle's build files are programs, so it counts as a dependency when one names the other module at all."""

    def words() -> set[str]:
        texts = (_COMMENT.sub("", XML_COMMENT.sub("", ws.text(manifest))) for manifest in own)
        return {word.removeprefix("projects.") for text in texts for word in _WORD.findall(text)}

    named: set[str] = ws.remember(("manifest words", own), words, set())
    return any(paths.basename(file if file.endswith(".csproj") else paths.folder(file)) in named for file in theirs)
