"""A bundler's imports of many files at once: `require.context`, and `import.meta.glob` with a list."""

import re

from foreknow.graph.conventions.shared.arguments import Arguments
from foreknow.graph.conventions.shared.code import refer_to_code
from foreknow.graph.languages.javascript.normalize import FILE
from foreknow.graph.parse.source import Source

_CONTEXT = r"""require\.context\(\s*["'](\.[\w./-]*)["'](?:\s*,\s*(true|false))?(?:\s*,\s*/(.{1,200}?)/\w*\s*[,)])?"""
_ENDING = r"((?:\\\.[\w-]+)*)\\\.(?:\((?:\?:)?([\w|?\[\]]+)\)|([\w?\[\]]+))\$$"
_MODULES = ("js", "jsx", "ts", "tsx", "mjs", "vue", "json")


def scan(source: Source) -> None:
    for match in source.matches(_CONTEXT):
        pattern = f"{match[1].rstrip('/')}/{'' if match[2] == 'false' else '**/'}*{_ending(match[3] or '')}"
        refer_to_code(source, match.start(), "reference", (FILE + pattern,))
    for match in source.matches(r"import\.meta\.glob(?:<[^()]*>)?\(\s*\["):
        items = Arguments(source, match.end() - 1)
        for index in range(len(items.positional)):
            if (pattern := items.string(index) or "").startswith((".", "/")):
                refer_to_code(source, match.start(), "reference", (FILE + pattern,))


def _ending(regex: str) -> str:
    """The end of a glob for a filter such as `\\.stories\\.[jt]sx?$`. A repository's own pattern is never run."""
    match = re.search(_ENDING, regex)
    if not match:
        return f".{{{','.join(_MODULES)}}}"
    extensions = []
    for written in (match[2] or match[3]).split("|"):
        spellings = [""]
        for letters, letter, optional in re.findall(r"(?:\[(\w+)\]|(\w))(\??)", written)[:8]:
            spellings = [start + end for start in spellings for end in (*(letters or letter), *[""] * len(optional))][
                :32
            ]
        extensions += spellings
    return match[1].replace("\\", "") + f".{{{','.join(extensions)}}}"
