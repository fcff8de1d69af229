"""Finds the member folders of a workspace from its globs, as npm, pnpm, Lerna and uv spell them."""

import re
from collections.abc import Iterable
from typing import Any

from foreknow.base import paths
from foreknow.base.documents import as_dict, as_strings

_PNPM_PACKAGES = re.compile(r"""^["']?packages["']?[ \t]*:(.*(?:\n(?:[ \t#-].*)?$)*)""", re.MULTILINE)
_YAML_ITEM = re.compile(r"""#.*|"([^"\n]*)"|'([^'\n]*)'|([^\s,\[\]-][^\s,\]]*)""")
_GLOB_PART = re.compile(r"\*\*/?|\*|\?|\{[^{}]*\}|[^*?{]+|\{")


def npm_workspace_patterns(manifest: dict[str, Any], lerna: dict[str, Any], pnpm_workspace: str) -> list[str]:
    """The workspace globs in a package.json, a lerna.json and the text of a pnpm-workspace.yaml."""
    listed = manifest.get("workspaces")
    patterns = as_strings(as_dict(listed).get("packages", listed)) + as_strings(lerna.get("packages"))
    if block := _PNPM_PACKAGES.search(pnpm_workspace):
        patterns += filter(None, map("".join, _YAML_ITEM.findall(block[1])))
    return patterns


def matching_folders(root: str, patterns: list[str], folders: Iterable[str]) -> list[str]:
    """The folders that match some pattern and no `!` pattern. Patterns are relative to `root`."""
    wanted = [compile_glob(paths.join(root, pattern)) for pattern in patterns if pattern[:1] != "!"]
    unwanted = [compile_glob(paths.join(root, pattern[1:])) for pattern in patterns if pattern[:1] == "!"]
    return [
        folder
        for folder in folders
        if any(pattern.fullmatch(folder) for pattern in wanted)
        and not any(pattern.fullmatch(folder) or pattern.fullmatch(f"{folder}/") for pattern in unwanted)
    ]


def compile_glob(pattern: str) -> re.Pattern[str]:
    """Compiles a glob. `*` stays within a folder, `**` does not, and `{a,b}` matches either."""

    def translated(part: str) -> str:
        if part[0] == "{" and part[-1] == "}":
            return f"(?:{'|'.join(map(re.escape, part[1:-1].split(',')))})"
        return {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}.get(part) or re.escape(part)

    return re.compile("".join(map(translated, _GLOB_PART.findall(pattern))))
