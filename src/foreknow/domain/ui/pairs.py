"""Finds text and background colours that are certain to meet, from source alone. `rendered` finds the rest."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.ui import colour, css, values, variables
from foreknow.domain.ui.records import ColourPair, Declaration, Sheet, StyleRule, UiLocation
from foreknow.domain.ui.tokens import is_call, pixels, significant, tokens

_TEXT, _BACKGROUND = ("color",), ("background", "background-color", "background-image")
_PAGE = ("body", "html", ":root")
# WCAG exempts disabled controls, and these parts seldom hold text.
_EXEMPT = re.compile(
    r"disabled|:(?:before|after|marker)\b|::-|\b(?:hr|svg|progress|meter)$|icon|@keyframes|@media print"
)
_OUTER = re.compile(r"(.+?)(?::hover|:focus(?:-visible)?|:active|:visited|:link|(?: >)? (?:p|span|small|a|li|h[1-6]))")
_HEADING = re.compile(r"\bh[123]$")


class _Paint(NamedTuple):
    """A declared colour with its line. `shade` is None if it cannot be known."""

    shade: colour.Colour | None
    line: int


def find_pairs(sheet: Sheet, known_variables: variables.Variables) -> Iterator[ColourPair]:
    merged: dict[tuple[str, str], list[Declaration]] = defaultdict(list)
    for rule in sheet.rules:
        for selector in css.selectors(rule.selector) if rule.selector and rule.declarations else ():
            merged[rule.condition, selector] += rule.declarations
    rules = {key: StyleRule(key[1], declared, condition=key[0]) for key, declared in merged.items()}
    page = _page_rules(rules, sheet)
    chains = [_selector_chain(rule, rules, page) for rule in rules.values()]
    chains += [_element_chain(rule, sheet, page) for rule in sheet.rules if not rule.selector and rule.has_text]
    for chain in chains:
        state = re.sub(r":not\([^()]*\)", "", chain[0].condition + chain[0].selector)
        if not _EXEMPT.search(state) and (pair := _pair(sheet.path, chain, known_variables)):
            yield pair


def _declares(rule: StyleRule, names: Sequence[str]) -> bool:
    return any(declaration.name in names for declaration in rule.declarations)


def _page_rules(rules: Mapping[tuple[str, str], StyleRule], sheet: Sheet) -> list[StyleRule]:
    """The rules for `body`, `html` and `:root`; none if another background in the file could lie over them."""
    painted = (rule for rule in sheet.rules if _declares(rule, _BACKGROUND))
    if any(not set(css.selectors(rule.selector)) <= set(_PAGE) for rule in painted):
        return []
    return [rules["", selector] for selector in _PAGE if ("", selector) in rules]


def _selector_chain(
    rule: StyleRule, rules: Mapping[tuple[str, str], StyleRule], page: list[StyleRule]
) -> list[StyleRule]:
    """A rule and those it inherits colours from: `.card p` from `.card`, and `a:hover` from `a`."""
    chain = [rule]
    if (outer := _OUTER.fullmatch(rule.selector)) and (rule.condition, outer[1]) in rules:
        chain.append(rules[rule.condition, outer[1]])
    if not _declares(rule, _TEXT) and (not outer or " " in rule.selector[outer.end(1) :]):
        return chain[:1]
    return chain if rule.condition else chain + page


def _element_chain(rule: StyleRule, sheet: Sheet, page: list[StyleRule]) -> list[StyleRule]:
    chain = [rule]
    while (parent := chain[-1].parent) is not None and len(chain) < 100:
        chain.append(sheet.rules[parent])
    return chain + page


def _pair(path: str, chain: Sequence[StyleRule], known_variables: variables.Variables) -> ColourPair | None:
    """The text colour and opaque background of a chain of rules, innermost first. None if either is unknown."""
    if not any(_declares(rule, _TEXT) for rule in chain):
        return None
    local = {name: value for rule in reversed(chain) for name, value in variables.defined_variables(rule).items()}

    def paints(names: Sequence[str]) -> Iterator[_Paint]:
        for rule in chain:
            declared = [
                _paint(declaration, known_variables, local)
                for declaration in rule.declarations
                if declaration.name in names
            ]
            if (rule.is_opaque and len(declared) != 1) or any(paint.shade is None for paint in declared):
                return
            yield from declared[-1:]

    text = next(paints(_TEXT), None)
    if text is None or text.shade is None or not text.shade.alpha:
        return None
    ground, lines = colour.Colour(0, 0, 0, 0), [text.line]
    for layer in paints(_BACKGROUND):
        ground = ground.over(layer.shade or ground)
        lines.append(layer.line)
        if ground.alpha >= 1:
            return ColourPair(
                text.shade, ground, _is_large(chain, known_variables, local), UiLocation(path, text.line), tuple(lines)
            )
    return None


def _paint(declaration: Declaration, known_variables: variables.Variables, local: Mapping[str, str]) -> _Paint:
    parts = significant(tokens(known_variables.resolve(declaration.value, local, sure=True) or ""))
    if declaration.name in _BACKGROUND and len(parts) == 1 and parts[0].serialize().lower() == "none":
        return _Paint(colour.Colour(0, 0, 0, 0), declaration.line)
    shades = [shade for shade, token in values.colours(parts) if any(token is part for part in parts)]
    if len(parts) == 1 and is_call(parts[0], "light-dark"):
        shades = [shade for shade, _ in values.colours(parts)][:1]
    return _Paint(shades[0] if len(shades) == len(parts) == 1 else None, declaration.line)


def _is_large(chain: Sequence[StyleRule], known_variables: variables.Variables, local: Mapping[str, str]) -> bool:
    def nearest(*names: str) -> str | None:
        declared = (
            declaration for rule in chain for declaration in reversed(rule.declarations) if declaration.name in names
        )
        return next((known_variables.resolve(declaration.value, local) or "" for declaration in declared), None)

    size = nearest("font-size", "font")
    if size is None:
        return _HEADING.search(chain[0].selector) is not None
    sizes = [length for part in tokens(size) if (length := pixels(part))]
    weight = re.search(r"\b(?:bold|bolder|[789]00)\b", nearest("font-weight", "font") or "")
    # A fluid size gets the benefit of the doubt.
    return colour.is_large(sizes[0], 700 if weight else 400) if sizes else "(" in size or "large" in size
