"""Finds the tags of a template, and marks one whose tag is never closed as broken."""

import re

from foreknow.graph.parse.source import Source, blanked

_INERT = (
    r"(?s)\{(?:#(?:[^#\n{]|\{(?!#)|#(?!\}))*+#\}|#\s.*?(?:#\}|\Z)"
    r"|\{--.*?(?:--\}\}|\Z)|\{-? ?/\*.*?(?:\*/ ?-?\}\}|\Z)|\{![^!{}][^{}]*\}\}"
    r"|%-?\s*(comment|verbatim|raw)\b.*?(?:\{%-?\s*end\1\b[^%]*%\}|\Z))"
)
STATEMENT = r"\{%[-+~]?\s*(\w*)((?:[^%{]++|%(?!\})|\{(?!%))*+)(%\})?"
EXPRESSION = r"\{\{((?:[^{}]++|\{(?!\{)|\}(?!\}))*+)(\}\})?"
# A script or a style in the page may have `{{` too, but then a `}` comes before the next tag.
_UNCLOSED = r"""\{\{ *[\w.$]++[^{}"'\n]*+(?:\n[^{}]*+)?(?:\{[{%]|\Z)"""
_SCRIPTLET = r"<%(?!%)(?:[^%<]++|%(?!>)|<(?!%))*+(%>)?"


def live_text(source: Source) -> str:
    """The text without comments and verbatim blocks."""
    return blanked(_INERT, source.text) if "{" in source.text else source.text


def scan(source: Source) -> None:
    if source.language == "erb":
        source.is_broken |= any(not tag[1] for tag in re.finditer(_SCRIPTLET, source.text))
    elif "{%" in source.text or "{{" in source.text:
        text = live_text(source)
        source.is_broken |= any(tag[1] and not tag[3] for tag in re.finditer(STATEMENT, text))
        source.is_broken |= re.search(_UNCLOSED, text) is not None
