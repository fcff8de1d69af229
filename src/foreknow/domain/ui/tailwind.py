"""Translates Tailwind classes into CSS declarations."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from importlib.resources import files

from foreknow.domain.ui import values
from foreknow.domain.ui.records import Declaration, Sheet, StyleRule
from foreknow.domain.ui.tokens import pixels, tokens

_CLASS = re.compile(r"((?:(?:[^:\[\]]|\[[^\[\]]*\])++:)*)!?-?(.+?)!?")
_CORNER = r"(?:-(?:[trblse]|[tb][lr]|[se][se]))?"
_UTILITIES = (
    (r"p[xytrblse]?", "padding", "spacing"),
    (r"m[xytrblse]?|space-[xy]", "margin", "spacing"),
    (r"gap(?:-[xy])?", "gap", "spacing"),
    (rf"rounded{_CORNER}", "border-radius", "radius"),
    (r"shadow", "box-shadow", "shadow"),
    (r"font", "font-family", "font"),
    (r"text", "color", "color"),
    (r"bg", "background-color", "color"),
    (r"from|via|to", "background-image", "color"),
    (r"border(?:-[xytrblse])?|divide|ring(?:-offset)?|outline", "border-color", "color"),
    (r"fill|stroke|decoration|accent|caret|placeholder", "fill", "color"),
)
_PATTERNS = [(re.compile(rf"(?:{start})(?:-(.+))?"), name, section) for start, name, section in _UTILITIES]
_LARGE = {"xl": 20, "2xl": 24, **{f"{step}xl": 30 for step in range(3, 10)}}
_WEIGHTS = {"font-bold": 700, "font-extrabold": 800, "font-black": 900, "font-normal": 400, "font-medium": 500}
# Classes that put no background behind the text. Any other unknown class might.
_NEUTRAL = re.compile(
    r"(?:inline-)?(?:flex|grid|block|table)|inline|hidden|relative|container|group|peer|border|underline|italic|truncate"
    r"|uppercase|lowercase|capitalize|grow|shrink|transition|antialiased|ring|outline|rounded|shadow"
    r"|(?:flex|grid|col|row|items|justify|content|self|place|order|size|[wh]|m(?:in|ax)-[wh]|[mp][xytrblse]?|gap|space"
    r"|leading|tracking|font|border|overflow|whitespace|break|list|cursor|transition|duration|ease|shrink|grow|z|ring"
    r"|outline|align|select|divide|line|rounded|shadow)-.+|text-(?:xs|sm|base|lg|left|center|right|balance|pretty)"
)


def expand(sheet: Sheet, theme: Collection[str], own_classes: Collection[str], version: int) -> None:
    """Adds declarations for the classes of each rule.

    `theme` has the names of the project's variables, and `own_classes` the classes that its style sheets define.
    """
    for position, rule in enumerate(sheet.rules[:]):
        plain: list[Declaration] = []
        variants: dict[str, list[Declaration]] = {}
        is_opaque = rule.is_opaque
        for name, line in rule.classes:
            if not (parts := _CLASS.fullmatch(name[:200])):
                continue
            translated = None if name in own_classes else _declaration(parts[2], theme, version)
            if translated:
                declaration = Declaration(translated[0], tokens(translated[1]), line, None, name)
                (variants.setdefault(parts[1], []) if parts[1] else plain).append(declaration)
            elif not parts[1] and (name in own_classes or not _NEUTRAL.fullmatch(parts[2])):
                is_opaque = True
        sheet.rules[position] = rule._replace(declarations=[*plain, *rule.declarations], is_opaque=is_opaque)
        sheet.rules.extend(
            StyleRule("", declared, condition=variant, is_opaque=True) for variant, declared in variants.items()
        )


def lookalikes(rules: Iterable[StyleRule]) -> set[str]:
    """The classes that these rules define and that would pass for Tailwind's, as Bootstrap's `p-3` does."""
    alone = (rule.selector[1:] for rule in rules if rule.declarations and re.fullmatch(r"\.[\w-]+", rule.selector))
    return {name for name in alone if _declaration(name, (), 3)}


def _declaration(utility: str, theme: Collection[str], version: int) -> tuple[str, str] | None:
    """The CSS property and value of a utility class, or None if it is unknown."""
    if written := re.fullmatch(r"\[([\w-]+):(.+)\]", utility):
        return written[1], written[2].replace("_", " ")
    if utility in _WEIGHTS:
        return "font-weight", str(_WEIGHTS[utility])
    if utility.startswith("text-") and utility[5:] in _LARGE:
        return "font-size", f"{_LARGE[utility[5:]]}px"
    for pattern, name, section in _PATTERNS:
        if not (match := pattern.fullmatch(utility)):
            continue
        key, opacity = match[1] or "", ""
        if section == "color" and (faded := re.fullmatch(r"(.+)/(\d+)", key)):
            key, opacity = faded.groups()
        value = _value(section, key, theme, version)
        if value and key.startswith("["):
            parts = tokens(value)
            if name == "color" and len(parts) == 1 and pixels(parts[0]):
                return "font-size", value
            if name == "box-shadow" and len(parts) == 1 and next(values.colours(parts), None):
                return None
        if value:
            return name, f"color-mix(in srgb, {value} {opacity}%, transparent)" if opacity else value
    return None


def _value(section: str, key: str, theme: Collection[str], version: int) -> str | None:
    if key.startswith("[") and key.endswith("]"):
        written = re.sub(r"^[\w-]+:", "", key[1:-1]).replace("_", " ")
        return f"var({written})" if written.startswith("--") else written
    if key.startswith("(--") and key.endswith(")"):
        return f"var{key}"
    variable = f"--{section}-{key}".rstrip("-").replace(".", "_")
    if variable in theme and (key or section in ("radius", "shadow")):
        return f"var({variable})"
    if section == "spacing":
        return "1px" if key == "px" else f"{float(key) * 4:g}px" if re.fullmatch(r"\d{1,3}(?:\.\d+)?", key) else None
    return defaults(version).get(variable[2:])


@cache
def defaults(version: int) -> Mapping[str, str]:
    """The default theme of Tailwind 3 or 4, by names like `color-blue-500`."""
    table = {}
    for row in files(__package__).joinpath("tailwind.tsv").read_text("ascii").splitlines():
        versions, name, *cells = row.split("\t") if not row.startswith("#") else ("", "")
        if str(version) not in versions:
            continue
        if len(cells) == 1:
            table[name] = cells[0]
        else:
            shades = (50, *range(100, 1000, 100), 950)
            table |= {f"{name}-{shade}": f"#{cell}" for shade, cell in zip(shades, cells, strict=True)}
    return table
