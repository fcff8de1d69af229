"""The role of a file (source, test, doc, manifest and so on) and its subject, from its path alone."""

import re
from functools import lru_cache
from itertools import pairwise

from foreknow.base import paths

ROLES = ("source", "test", "doc", "changelog", "manifest", "lock", "config", "fixture", "header", "example", "other")
SOURCE, TEST, DOC, CHANGELOG, MANIFEST, LOCK, CONFIG, FIXTURE, HEADER, EXAMPLE, OTHER = range(len(ROLES))


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_CODE_SUFFIXES = _word_set("""
    py js jsx mjs cjs ts tsx mts cts vue svelte go rs java kt cs c cc cpp cxx m mm rb php swift scala ex exs erl hs
    ml clj dart lua pl r jl zig sh bash zsh fish vim pyx sql css scss
""")
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".pyi", ".d.ts", ".rbs", ".proto")
_TEST_FOLDERS = frozenset(
    {"test", "tests", "__tests__", "spec", "specs", "testing", "e2e", "testdata", "__tests_dts__"}
)
_DOC_SUFFIXES = frozenset({"md", "mdx", "markdown", "rst", "txt", "adoc"})
_CONFIG_SUFFIXES = frozenset(
    {"json", "jsonc", "json5", "yaml", "yml", "toml", "ini", "cfg", "conf", "xml", "properties", "gradle", "csproj"}
)
_CONFIG_NAMES = ("Makefile", "Dockerfile", "CMakeLists.txt")
_MANIFESTS = _word_set("""
    package.json pyproject.toml setup.py setup.cfg cargo.toml go.mod pom.xml gemfile composer.json package.swift
    cmakelists.txt makefile makefile.am configure.ac meson.build pipfile deno.json jsr.json mix.exs
""")
_MANIFEST_ENDS = (".gradle", ".gradle.kts", ".csproj", ".props", ".gemspec", ".podspec", ".pbxproj", ".versions.toml")
_LOCK_ENDS = (".lock", "-lock.json", "-lock.yaml", ".lockb", "go.sum", ".resolved", ".lock.json", "shrinkwrap.json")
_FIXTURE_WORDS = _word_set("fixture fixtures")
_DOC_WORDS = _word_set("doc docs documentation man manual manpages")
_EXAMPLE_WORDS = _word_set("example examples")
_TOP_EXAMPLE_WORDS = _EXAMPLE_WORDS | _word_set("sample samples demo demos bench benches benchmark benchmarks docs")
_DOMAIN_FOLDERS = (["com"], ["org"], ["net"])
_CHANGELOG_WORDS = _word_set("changelog changelogs changeset changesets newsfragments releasenotes whatsnew")
_FRAGMENT_FOLDER_WORDS = _word_set("changes news")
_RELEASE_NOTE_WORDS = _FRAGMENT_FOLDER_WORDS | _word_set("change history release releases upgrade upgrading")
_FILLER_WORDS = frozenset({"test", "tests", "spec", "specs", "unittest", "snap", "index", "init", "mod", "main", "d"})
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


@lru_cache(maxsize=1 << 16)
def role_of(path: str) -> int:
    """The index in `ROLES` of the file's role. Names match by whole words: `docker/` holds no docs."""
    name = paths.basename(path).lower()
    is_code = name.rpartition(".")[2] in _CODE_SUFFIXES
    folder = paths.folder(path)
    if _is_test_folder(folder):
        return TEST if is_code and not _is_fixture_folder(folder) else FIXTURE
    folders = _words_by_folder(folder)
    if name.endswith(_LOCK_ENDS):
        return LOCK
    if name in _MANIFESTS or name.endswith(_MANIFEST_ENDS) or _is_requirements_file(path):
        return MANIFEST
    if name.endswith(_HEADERS):
        return HEADER
    if is_code:
        return TEST if has_test_name(path) else EXAMPLE if _is_example_folder(folders) else SOURCE
    if path.startswith(".") and not is_doc(path):
        return CONFIG
    if _is_changelog(path, folders):
        return CHANGELOG
    if is_doc(path) or _has_word(folders[:1], _DOC_WORDS):
        return DOC
    return FIXTURE if name.endswith(".snap") else CONFIG if is_config(path) else OTHER


def is_test(path: str) -> bool:
    """Whether a file is a test, or a helper or fixture of tests. `selection.is_collected` says if a runner runs it."""
    return has_test_name(path) or in_test_folder(path)


@lru_cache(maxsize=1 << 14)
def has_test_name(path: str) -> bool:
    name = paths.stem(path)
    return (
        name.startswith(("test_", "test-", "spec_"))
        or name.endswith(("_test", "_tests", "-test", ".test", ".spec", "_spec", ".test-d", ".cy", ".tst", "_unittest"))
        or name in ("test", "tests")
        or (name.endswith(("Test", "Tests", "Spec", "IT")) and not name.isupper() and in_test_folder(path))
    )


def in_test_folder(path: str) -> bool:
    return _is_test_folder(paths.folder(path))


def is_doc(path: str) -> bool:
    is_build_file = paths.basename(path).startswith("CMakeLists") or _is_requirements_file(path)
    return paths.suffix(path).lower() in _DOC_SUFFIXES and not is_build_file


def is_config(path: str) -> bool:
    return paths.suffix(path).lower() in _CONFIG_SUFFIXES or paths.basename(path) in _CONFIG_NAMES


@lru_cache(maxsize=1 << 16)
def subject_of(path: str) -> tuple[str, ...]:
    """The words that say what a file is about: ("auth",) for auth.py, AuthTest.java and auth/index.spec.js."""
    for part in reversed(path.split("/")):
        name = part.removesuffix(".snap")
        if words := tuple(
            word for word in singular_words(name.rpartition(".")[0] or name) if word not in _FILLER_WORDS
        ):
            return words
    return ()


@lru_cache(maxsize=1 << 16)
def folder_words(path: str) -> frozenset[str]:
    """The words in the names of a file's folders, without generic ones such as `src`."""
    return frozenset(singular_words(paths.folder(path))) - _FILLER_WORDS - {"src", "lib"}


def singular_words(text: str) -> list[str]:
    """The lower-case words of a name such as `parseHTTP_header`, each without a plural's s."""
    return [word[:-1] if len(word) > 3 and word[-1] == "s" else word for word in _words(text)]


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


@lru_cache(maxsize=1 << 14)
def _words_by_folder(folder: str) -> list[list[str]]:
    return [_words(part) for part in folder.split("/")]


@lru_cache(maxsize=1 << 14)
def _is_test_folder(folder: str) -> bool:
    return any(
        part.lower() in _TEST_FOLDERS or part.endswith(("Tests", ".Test", "Test", "-tests", "_tests"))
        for part in folder.split("/")
    )


def _is_fixture_folder(folder: str) -> bool:
    # Splitting into words is slow, and test data has many folders.
    return "fixture" in folder.lower() and _has_word(_words_by_folder(folder), _FIXTURE_WORDS)


def _has_word(folders: list[list[str]], wanted: frozenset[str]) -> bool:
    return not all(map(wanted.isdisjoint, folders))


def _is_requirements_file(path: str) -> bool:
    return path.endswith((".txt", ".in", ".pip")) and "requirements" in _words(path)


def _is_example_folder(folders: list[list[str]]) -> bool:
    # `com/example/` is a package's name.
    inner = [words for parent, words in pairwise(folders) if parent not in _DOMAIN_FOLDERS]
    return _has_word(folders[:1], _TOP_EXAMPLE_WORDS) or _has_word(inner, _EXAMPLE_WORDS)


def _is_changelog(path: str, folders: list[list[str]]) -> bool:
    """Whether this is a changelog. `news`, `history` and `release` also name app pages, so count only for prose."""
    name = _words(paths.stem(path))[:1]
    if _has_word([*folders, name], _CHANGELOG_WORDS):
        return True
    if is_doc(path) or not paths.suffix(path):
        return _has_word([name], _RELEASE_NOTE_WORDS) or _has_word(folders, _FRAGMENT_FOLDER_WORDS)
    is_numbered_fragment = paths.basename(path)[:1].isdigit() and len(folders) == 1  # news/1234.bugfix
    return is_numbered_fragment and _has_word(folders, _FRAGMENT_FOLDER_WORDS)
