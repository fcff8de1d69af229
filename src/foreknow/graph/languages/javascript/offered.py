"""The names that a module exports, read from its text. The commit check has no time to parse it."""

import re

_DECLARED = (
    r"(?m)^\s*export\s+(?:(?:declare|abstract|async|const(?=\s+enum))\s+)*"
    r"(?:function\s*\*|function|const|let|var|class|type|interface|enum|namespace|\*\s*as)\s+([\w$]+)"
)
_LISTED = r"(?m)^\s*export\s+(?:type\s*)?\{([^}]*)\}"
_COMMENT = r"(?s)//[^\n]*|/\*.*?\*/"
_UNNAMED = r"\bexport\s*(?:\*\s*from|=|(?:const|let|var)\s*[{\[])|\bexports\b"


def unexported(before: str, after: str) -> set[str]:
    """What a module no longer exports; nothing if it has a new way to export without naming."""
    if len(re.findall(_UNNAMED, after)) > len(re.findall(_UNNAMED, before)):
        return set()
    return _exported(before) - _exported(after)


def _exported(text: str) -> set[str]:
    items = (item.split() for listed in re.findall(_LISTED, text) for item in re.sub(_COMMENT, "", listed).split(","))
    return {*re.findall(_DECLARED, text), *(words[-1] for words in items if words)} - {"default"}
