"""Finds a file's Maven, Gradle, Bazel or MSBuild module, to choose between definitions with one qualified name."""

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

    def compute() -> tuple[str, ...]:
        projects: dict[str, list[str]] = {}
        if is_dotnet:
            projects = ws.remember("csproj", lambda: _csproj_by_folder(ws), projects)
        for folder in paths.ancestors(path):
            if is_dotnet:
                manifests = tuple(projects.get(folder, ()))
            else:
                manifests = tuple(file for name in _JVM_MANIFESTS if ws.exists(file := paths.join(folder, name)))
            if manifests:
                return manifests
        return ()

    return ws.remember(("manifests", paths.folder(path), is_dotnet), compute, ())


def nearest(ws: Workspace, path: str, targets: Targets, by_folder: bool = True) -> Targets:
    """The targets in the module of `path`, or else in a module that it depends on, or else in the nearest folder."""
    if len(targets) < 2:
        return targets
    own_manifests = manifests_of(ws, path)
    is_test = roles.in_test_folder(path)

    def rank(file: str) -> tuple[bool, bool, bool, int]:
        other_manifests = manifests_of(ws, file)
        place = file if by_folder else _module_of(file, other_manifests)
        is_visible = is_test or not roles.in_test_folder(file)
        return (
            is_visible,
            other_manifests == own_manifests,
            _depends_on(ws, own_manifests, other_manifests),
            paths.shared_depth(path, place),
        )

    ranks = [rank(file) for file, _ in targets]
    best = max(ranks)
    return tuple(target for target, target_rank in zip(targets, ranks, strict=True) if target_rank == best)


def nearest_module_files(ws: Workspace, path: str, files: list[str]) -> list[str]:
    """Those of a namespace's files that are in the nearest module.

    Test files count only for a test, as a last resort.
    """
    files = [file for file in files if not roles.in_test_folder(file)] or files * roles.in_test_folder(path)
    return [file for file, _ in nearest(ws, path, tuple((file, "") for file in files), by_folder=False)]


def _module_of(path: str, manifests: tuple[str, ...]) -> str:
    """A path directly in the file's module folder.

    Gradle can declare a module from above, so a `src` folder marks one too.
    """
    above, is_under_src, _ = f"/{path}".rpartition("/src/")
    candidates = [*manifests[:1], *([f"{above}/src"[1:]] if is_under_src and not path.endswith(".cs") else [])]
    return max(candidates, key=lambda candidate: candidate.count("/"), default=path)


def _csproj_by_folder(ws: Workspace) -> dict[str, list[str]]:
    projects: dict[str, list[str]] = {}
    for project in ws.paths_named("*.csproj"):
        projects.setdefault(paths.folder(project), []).append(project)
    return projects


def _depends_on(ws: Workspace, manifests: tuple[str, ...], other_manifests: tuple[str, ...]) -> bool:
    """Whether one module's build files mention another module. Gradle's are programs, so any mention counts."""

    def words() -> set[str]:
        texts = (_COMMENT.sub("", XML_COMMENT.sub("", ws.text(manifest))) for manifest in manifests)
        return {word.removeprefix("projects.") for text in texts for word in _WORD.findall(text)}

    mentioned: set[str] = ws.remember(("manifest words", manifests), words, set())
    return any(
        paths.basename(file if file.endswith(".csproj") else paths.folder(file)) in mentioned
        for file in other_manifests
    )
