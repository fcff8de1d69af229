"""A test reaches its runner's configuration and the set-up files in that: Jest, Vitest, Mocha, RSpec and PHPUnit."""

import re
from collections.abc import Iterator

from foreknow.base import paths
from foreknow.graph.languages.javascript.files import file_at
from foreknow.graph.parse.source import Source
from foreknow.graph.resolve.convention import Edge, LinkedFile
from foreknow.graph.resolve.workspace import Workspace

_SET_UP = "set-up files"  # as a `Registration.key`
_OPTION = (
    r"""(?:setupFiles(?:AfterEnv)?|globalSetup|globalTeardown|testEnvironment(?=["']?\s*:\s*["'][.<]))"""
    r"""["']?\s*:\s*(\[[^\]]{0,2000}|["'][^"'\n]*["']|.*)"""
)
_SCRIPTS = [f"{tool}.config.{end}" for tool in ("jest", "vitest", "vite") for end in ("js", "ts", "mjs", "cjs", "mts")]
# For each language: the manifest at which the search upwards ends, and files of settings with what they load.
_SETTINGS = {
    "javascript": (
        "package.json",
        {
            **dict.fromkeys(("package.json", "jest.config.json"), _OPTION),
            **dict.fromkeys(
                (".mocharc.json", ".mocharc.yml", ".mocharc.yaml"),
                r"""\b(?:require|file)"?\s*:\s*(\[[^\]]*|.+|(?:\s+-.*)+)""",
            ),
        },
    ),
    "ruby": ("Gemfile", {".rspec": r"(?:--require|-r)[ =](\S+)"}),
    "php": ("composer.json", dict.fromkeys(("phpunit.xml", "phpunit.xml.dist"), r'bootstrap="([^"]+)')),
}


def scan(source: Source) -> None:
    for option in source.matches(_OPTION):
        source.register(_SET_UP, "", *_paths_in(" ".join(re.findall(r"""["'`]([^"'`\n]*)["'`]""", option[1]))))


def implied(ws: Workspace, file: LinkedFile) -> list[Edge]:
    if ".cy." in file.path or any("playwright" in entry.spec for entry in ws.outline(file.path).imports):
        return []  # a browser's runner
    folder = paths.folder(file.path)
    return ws.remember(("runner loads", file.language, folder), lambda: list(_loaded(ws, file.language, folder)), [])


def _loaded(ws: Workspace, language: str, folder: str) -> Iterator[Edge]:
    manifest, settings = _SETTINGS[language]
    for above in dict.fromkeys((folder, *paths.ancestors(folder))):
        written = []
        for name, pattern in settings.items():
            if ws.exists(path := paths.join(above, name)):
                written += _paths_in(" ".join(re.findall(pattern, ws.text(path))))
                yield from [Edge("runner", (path, ""))] * (name != manifest)
        scripts = [path for name in _SCRIPTS if language == "javascript" and ws.exists(path := paths.join(above, name))]
        for script in scripts:
            listed = [name for entry in ws.registrations(script, _SET_UP) for name in entry.value]
            written += listed
            yield from _whole_file(ws, script) if listed or "vite." not in script else ()
        for name in written:
            candidates = [paths.join(above, name), paths.join(above, "spec", f"{name}.rb")]
            found = [*filter(ws.exists, candidates), *file_at(ws, candidates[0], True)]
            yield from _whole_file(ws, found[0]) if found else ()
        # A workspace's packages may leave the runner to its root.
        if written or scripts or (language != "javascript" and ws.exists(paths.join(above, manifest))):
            return


def _whole_file(ws: Workspace, path: str) -> Iterator[Edge]:
    """The file's top level, and what it exports for the runner to call."""
    names = (name for name in ws.qualnames(path) if name in ("default", "exports", "config", "setup", "teardown"))
    yield from (Edge("runner", (path, name)) for name in ("", *names))


def _paths_in(text: str) -> list[str]:
    return [path.lstrip("/") for path in re.findall(r"[\w./-]*\w", text.replace("<rootDir>", ""))]
