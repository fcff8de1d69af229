"""Reads the names that a module exports from its text by regex, since the commit check has no time to parse it."""

import re

_DECLARED = (
    r"(?m)^\s*export\s+(?:(?:declare|abstract|async|const(?=\s+enum))\s+)*"
    r"(?:function\s*\*|function|const|let|var|class|type|interface|enum|namespace|\*\s*as)\s+([\w$]+)"
)
_LISTED = r"(?m)^\s*export\s+(?:type\s*)?\{([^}]*)\}"
_COMMENT = r"(?s)//[^\n]*|/\*.*?\*/"
_UNNAMED = r"\bexport\s*(?:\*\s*from|=|(?:const|let|var)\s*[{\[])|\bexports\b"


def removed_exports(before: str, after: str) -> set[str]:
    """The names that a module no longer exports; none if it gained an export without names, such as `export *`."""
    if len(re.findall(_UNNAMED, after)) > len(re.findall(_UNNAMED, before)):
        return set()
    return _exported_names(before) - _exported_names(after)


def _exported_names(text: str) -> set[str]:
    items = (item.split() for listed in re.findall(_LISTED, text) for item in re.sub(_COMMENT, "", listed).split(","))
    return {*re.findall(_DECLARED, text), *(words[-1] for words in items if words)} - {"default"}
