"""Widens a selection of tests where a change reaches them in a way that no edge can follow."""

import re
from collections.abc import Iterator, Sequence

from foreknow.base import paths, roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.files.file_types import language_of
from foreknow.graph.index import CodeGraph
from foreknow.graph.traverse.cached_graph import CachedGraph
from foreknow.graph.traverse.reach import Target
from foreknow.graph.traverse.selection import is_collected
from foreknow.graph.traverse.walk import Trail

_LEAST_CONFIDENCE = 0.45  # a hook, or what it calls through two more files
_MANIFESTS = ("manage.py", "pyproject.toml", "setup.py", "package.json", "go.mod", "Gemfile", "composer.json")
_JVM_MANIFESTS = ("pom.xml", "build.gradle", "build.gradle.kts")
_DJANGO_SETTINGS = frozenset({"INSTALLED_APPS", "ROOT_URLCONF", "DATABASES", "MIDDLEWARE"})
# What a framework reads by itself for every test: the path, a file at the project's root, and the tests' languages.
_LOADED = (
    (
        "settings",
        r"config/(?:initializers/.*|application|environment|environments/test|boot)\.rb",
        "Gemfile",
        ("ruby",),
    ),
    ("settings", r"config/database\.yml", "Gemfile", ("ruby",)),
    ("schema", r"db/(?:schema\.rb|structure\.sql)", "Gemfile", ("ruby",)),
    ("settings", r"config/[\w-]+\.php|bootstrap/app\.php|app/Providers/\w+\.php", "artisan", ("php",)),
    ("schema", r"database/migrations/\w+\.php", "artisan", ("php",)),
    ("schema", r"(?:\w+/)+migrations/\d\w+\.py", "manage.py", ("python",)),
    *(("settings", r"src/\w+/resources/application[\w-]*\.\w+", name, ("java", "kotlin")) for name in _JVM_MANIFESTS),
)


class Widening(NamedTuple):
    """Why every test of a project is selected."""

    cause: str  # "middleware", "signal", "settings" or "schema"
    path: str  # where the hook is installed, or the file that the framework loads
    line: int  # 0 for a whole file
    name: str  # the hook, if there is one
    tests: list[str]


def widenings(
    graph: CodeGraph, cached: CachedGraph, targets: Sequence[Target], hooks: Sequence[Trail]
) -> list[Widening]:
    """One widening for each cause and project. `hooks` are the chains that end where one is installed."""
    found: dict[tuple[str, str, tuple[str, ...]], Widening] = {}
    for hook in sorted(hooks, key=lambda hook: -hook.confidence):
        if hook.confidence >= _LEAST_CONFIDENCE and hook.before:
            languages: tuple[str, ...] = (language_of(hook.path) or "",)
            key = hook.kind, _project_of(graph, hook.path), languages
            found.setdefault(key, Widening(hook.kind, hook.path, hook.line, hook.before.name, []))
    for path in dict.fromkeys(target.path for target in targets):
        for key in _loaded_for(graph, path):
            found.setdefault(key, Widening(key[0], path, 0, "", []))
    if not found:
        return []
    tests = [path for path in graph.paths_like_tests() if is_collected(cached, path)]
    for (_, root, languages), widening in found.items():
        same_language = [path for path in tests if language_of(path) in languages]
        widening.tests.extend([path for path in same_language if path.startswith(root)] or same_language)
    return [widening for widening in found.values() if widening.tests]


def _project_of(graph: CodeGraph, path: str) -> str:
    """The nearest folder with a manifest, ending in `/`; empty for the root."""
    for folder in paths.ancestors(path)[:-1]:
        if any(graph.has_file(f"{folder}/{name}") for name in _MANIFESTS):
            return f"{folder}/"
    return ""


def _loaded_for(graph: CodeGraph, path: str) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """If a framework loads a file for every test: the cause, the project's folder, and the tests' languages."""
    if path.endswith(".py") and "settings" in path:
        modules = graph.files_in(paths.folder(path)) if "settings" in paths.basename(paths.folder(path)) else [path]
        names = {name for module in modules if "settings" in module for name in graph.qualnames_in(module)}
        if not _DJANGO_SETTINGS.isdisjoint(names) and not roles.has_test_name(path):
            yield "settings", _project_of(graph, path), ("python",)
    if any(word in path for word in ("config/", "db/", "migrations/", "bootstrap/", "Providers/", "/application")):
        for cause, pattern, mark, languages in _LOADED:
            for root in (f"{folder}/".lstrip("/") for folder in paths.ancestors(path)):
                if re.fullmatch(pattern, path[len(root) :]) and graph.has_file(root + mark):
                    yield cause, root, languages
