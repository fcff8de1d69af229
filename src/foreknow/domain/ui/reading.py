"""From the text of interface files to their design values."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from foreknow.base import paths
from foreknow.domain.ui import css, markup, pairs, scripts, tailwind, values
from foreknow.domain.ui.records import Pair, Problem, Sheet, Use
from foreknow.domain.ui.variables import Variables
from foreknow.graph.files.problems import TooSlow

_STYLES = {"css": "css", "pcss": "postcss", "scss": "scss", "less": "less"}
_PAGES = ("html", "htm", "xhtml", "jinja", "njk", "twig", "liquid", "hbs", "erb", "ejs")
_MARKUP = {**dict.fromkeys(_PAGES, "html"), "vue": "vue", "svelte": "svelte", "astro": "svelte"}
_COMPONENTS = ("jsx", "tsx")
_SCRIPTS = ("js", "mjs", "cjs", "ts", "mts", "cts")
SUFFIXES = (*_STYLES, *_MARKUP, *_COMPONENTS, *_SCRIPTS)


class Context(NamedTuple):
    """What the rest of the project says about the files that are read."""

    variables: Mapping[str, str] = {}
    classes: Collection[str] = ()  # its own, which look like Tailwind's
    tailwind: int = 3


class Reading(NamedTuple):
    uses: list[Use]
    pairs: list[Pair]
    problems: list[Problem]
    context: Context  # with what these files add


def is_readable(path: str) -> bool:
    return paths.suffix(path).lower() in SUFFIXES


def is_interface(path: str, text: str) -> bool:
    """Of the plain scripts, only one with JSX, styles or a theme is."""
    return paths.suffix(path).lower() not in _SCRIPTS or scripts.may_have_styles(path, text)


def read(texts: Mapping[str, str], context: Context, with_pairs: bool = True) -> Reading:
    sheets = [_sheet(path, text) for path, text in texts.items()]
    rules = [rule for sheet in sheets for rule in sheet.rules]
    known = Variables(rules, context.variables)
    own = {*context.classes, *tailwind.lookalikes(rules)}
    for sheet in sheets:
        tailwind.expand(sheet, known.shared, own, context.tailwind)
    uses = values.uses(sheets, known)
    found = [pair for sheet in sheets if with_pairs for pair in pairs.pairs(sheet, known)]
    problems = sorted({problem for sheet in sheets for problem in sheet.problems})
    return Reading(uses, found, problems, Context(known.shared, own, context.tailwind))


def _sheet(path: str, text: str) -> Sheet:
    sheet, suffix = Sheet(path, [], []), paths.suffix(path).lower()
    try:
        if suffix in _STYLES:
            css.read(sheet, text, 1, _STYLES[suffix])
        elif suffix in _MARKUP:
            markup.read(sheet, text, _MARKUP[suffix])
        else:
            scripts.read(sheet, text, suffix)
    except RecursionError:
        return Sheet(path, [], [Problem(path, 0, 0, "it is nested too deeply to be read")])
    except TooSlow:
        return Sheet(path, [], [Problem(path, 0, 0, "it takes too long to parse")])
    return sheet
