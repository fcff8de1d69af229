"""The attributes of HTML: a link or a form reaches its route, and a page its scripts, styles and images."""

import re

from foreknow.graph.conventions.routes.urls import LINK, refer_to_url
from foreknow.graph.conventions.templates.tags import refer_to_asset
from foreknow.graph.parse.source import Source, blanked

_CODE = r"\{\{(?:[^{}]|\{\$[^{}]*\})*\}\}|\{\$[^{}]*\}|\{%[^%]*%\}|<%[^%]*%>|\$\{[^{}]*\}"
_VALUE = (
    rf"""=(?:(?<=href=)|(?<=src=)|(?<=action=)|(?<=hx-get=)|(?<=hx-post=))(["'])((?:{_CODE}|[^"'\s<>]){{1,200}}+)\1"""
)
_WRAPPED_URL = r"""\{\{ *(?:(?:url|asset)\(|\w+ (?="/))["']([^"'\n]+)["'](?:\)|(?: [\w.$]+)*) *\}\}"""


def scan(source: Source) -> None:
    text = blanked(r"(?s)<!--.*?(?:-->|\Z)|\{\{--.*?(?:--\}\}|\Z)", source.text)
    for match in re.finditer(_VALUE, text):
        value = re.sub(f"{_CODE}|%[sdv]", "*", re.sub(_WRAPPED_URL, lambda call: f"/{call[1].lstrip('/')}", match[2]))
        value = value.partition("?")[0].partition("#")[0]
        if ":" in value or "//" in value or not value.strip("*/") or source.is_secret(*match.span(2)):
            continue
        if "." in value.rpartition("/")[2] and re.fullmatch(r"\*?[\w./@-]+", value):
            refer_to_asset(source, match.start(), value.removeprefix("*").removeprefix("/"))
        if value[0] in "/*":
            tag = text[text.rfind("<", 0, match.start()) : match.start()]
            method = (
                _form_methods(tag + text[match.end() : match.end() + 200].partition(">")[0])
                if tag.endswith(("action", "post"))
                else "GET"
            )
            refer_to_url(source, match.start(1), match.end(), value, LINK, method)


def _form_methods(tag: str) -> str:
    """A form that posts may stand for any method that writes, by a hidden field."""
    return "POST PUT PATCH DELETE" if re.search(r"""(?i)method=["']?post|hx-post""", tag) else "GET"
