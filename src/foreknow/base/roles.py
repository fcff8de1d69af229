"""What a file's name says about its role and its subject."""

import re
from functools import lru_cache

from foreknow.base import paths

ROLES = ("source", "test", "doc", "changelog", "manifest", "lock", "config", "fixture", "header", "example", "other")
SOURCE, TEST, DOC, CHANGELOG, MANIFEST, LOCK, CONFIG, FIXTURE, HEADER, EXAMPLE, OTHER = range(len(ROLES))


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


_CODE = _listed("""
    py js jsx mjs cjs ts tsx mts cts vue svelte go rs java kt cs c cc cpp cxx m mm rb php swift scala ex exs erl hs
    ml clj dart lua pl r jl zig sh bash zsh fish vim pyx sql css scss
""")
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".pyi", ".d.ts", ".rbs", ".proto")
_CHANGELOGS = ("change", "history", "news", "release", "whatsnew", "upgrad")
_MANIFESTS = _listed("""
    package.json pyproject.toml setup.py setup.cfg cargo.toml go.mod pom.xml gemfile composer.json package.swift
    cmakelists.txt makefile makefile.am configure.ac meson.build pipfile deno.json jsr.json mix.exs
""")
_MANIFEST_ENDS = (".gradle", ".gradle.kts", ".csproj", ".props", ".gemspec", ".podspec", ".pbxproj", ".versions.toml")
_LOCK_ENDS = (".lock", "-lock.json", "-lock.yaml", ".lockb", "go.sum", ".resolved", ".lock.json", "shrinkwrap.json")
_TOOL_SET_UP = tuple(
    _listed("""
    AGENT.md AGENTS. CLAUDE.md GEMINI.md .mcp.json .vscode/mcp.json .aider.conf .claude/ .codex/ .continue/ .cursor/
    .devin/ .gemini/ .openclaw/ .roo/ .zed/ .github/copilot-instructions.md .github/hooks/ .forge/ .forgotignore
    .husky/ lefthook. .lefthook. .config/lefthook.
    """)
)
_EXAMPLE_FOLDERS = ("example", "sample", "demo", "bench", "docs")
_FILLERS = frozenset({"test", "tests", "spec", "specs", "unittest", "snap", "index", "init", "mod", "main", "d"})
_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


@lru_cache(maxsize=1 << 16)
def role_of(path: str) -> int:
    folder, _, name = path.lower().rpartition("/")
    is_code = name.rpartition(".")[2] in _CODE
    if paths.in_test_folder(path):
        return TEST if is_code and "fixture" not in folder else FIXTURE
    if name.endswith(_LOCK_ENDS):
        return LOCK
    if name in _MANIFESTS or name.endswith(_MANIFEST_ENDS) or "requirements" in path:
        return MANIFEST
    if name.endswith(_HEADERS):
        return HEADER
    if is_code:
        if paths.has_test_name(path):
            return TEST
        return EXAMPLE if folder.startswith(_EXAMPLE_FOLDERS) or "/example" in folder else SOURCE
    if path.startswith(".") and not paths.is_doc(path):
        return CONFIG
    if name.startswith(_CHANGELOGS) or "change" in folder or "news" in folder:
        return CHANGELOG
    if paths.is_doc(path) or folder.startswith(("doc", "man")):
        return DOC
    return FIXTURE if name.endswith(".snap") else CONFIG if paths.is_config(path) else OTHER


def sets_up_a_tool(path: str) -> bool:
    """Whether the file speaks to a coding tool or a hook runner, as those of `forge init` do."""
    return path.startswith(_TOOL_SET_UP) and role_of(path) != SOURCE


@lru_cache(maxsize=1 << 16)
def subject_of(path: str) -> tuple[str, ...]:
    """The words that say what a file is about: ("auth",) for auth.py, AuthTest.java and auth/index.spec.js."""
    for part in reversed(path.split("/")):
        name = part.removesuffix(".snap")
        if words := tuple(word for word in pieces(name.rpartition(".")[0] or name) if word not in _FILLERS):
            return words
    return ()


@lru_cache(maxsize=1 << 16)
def folder_words(path: str) -> frozenset[str]:
    return frozenset(pieces(paths.folder(path))) - _FILLERS - {"src", "lib"}


def pieces(text: str) -> list[str]:
    """The lower-case words of `parseHTTP_header`, without a plural's s."""
    words = (word.lower() for word in _PIECE.findall(text))
    return [word[:-1] if len(word) > 3 and word[-1] == "s" else word for word in words]
