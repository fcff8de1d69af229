"""Parses interface files into design values, colour pairs and problems."""

from collections.abc import Collection, Mapping

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.ui import css, markup, pairs, scripts, tailwind, values
from foreknow.domain.ui.records import ColourPair, ParseProblem, Sheet, ValueUse
from foreknow.domain.ui.variables import Variables
from foreknow.graph.files.problems import TooSlow

_STYLES = {"css": "css", "pcss": "postcss", "scss": "scss", "less": "less"}
_PAGES = ("html", "htm", "xhtml", "jinja", "njk", "twig", "liquid", "hbs", "erb", "ejs")
_MARKUP = {**dict.fromkeys(_PAGES, "html"), "vue": "vue", "svelte": "svelte", "astro": "svelte"}
_COMPONENTS = ("jsx", "tsx")
_SCRIPTS = ("js", "mjs", "cjs", "ts", "mts", "cts")
SUFFIXES = (*_STYLES, *_MARKUP, *_COMPONENTS, *_SCRIPTS)


class StyleContext(NamedTuple):
    """Variables, classes and the Tailwind version from the rest of the project."""

    variables: Mapping[str, str] = {}
    classes: Collection[str] = ()  # the project's own classes that look like Tailwind's
    tailwind: int = 3


class ParsedStyles(NamedTuple):
    """What was parsed from a set of interface files."""

    uses: list[ValueUse]
    pairs: list[ColourPair]
    problems: list[ParseProblem]
    context: StyleContext  # with what these files add


def is_readable(path: str) -> bool:
    """Whether the path has a supported suffix."""
    return paths.suffix(path).lower() in SUFFIXES


def is_interface(path: str, text: str) -> bool:
    """False for a plain script without JSX, styles or a theme. True for every other file."""
    return paths.suffix(path).lower() not in _SCRIPTS or scripts.may_have_styles(path, text)


def read(texts: Mapping[str, str], context: StyleContext, with_pairs: bool = True) -> ParsedStyles:
    """Parses files, given as text by path. They share their variables."""
    sheets = [_sheet(path, text) for path, text in texts.items()]
    rules = [rule for sheet in sheets for rule in sheet.rules]
    variables = Variables(rules, context.variables)
    own_classes = {*context.classes, *tailwind.lookalikes(rules)}
    for sheet in sheets:
        tailwind.expand(sheet, variables.shared, own_classes, context.tailwind)
    uses = values.find_uses(sheets, variables)
    colour_pairs = [pair for sheet in sheets if with_pairs for pair in pairs.find_pairs(sheet, variables)]
    problems = sorted({problem for sheet in sheets for problem in sheet.problems})
    return ParsedStyles(uses, colour_pairs, problems, StyleContext(variables.shared, own_classes, context.tailwind))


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
        return Sheet(path, [], [ParseProblem(path, 0, 0, "it is nested too deeply to be read")])
    except TooSlow:
        return Sheet(path, [], [ParseProblem(path, 0, 0, "it takes too long to parse")])
    return sheet
