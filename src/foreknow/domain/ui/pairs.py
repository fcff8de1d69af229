"""Text and background colours that surely meet, as far as source can tell. A browser sees the rest."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from foreknow.domain.ui import colour, css, values, variables
from foreknow.domain.ui.records import Declaration, Pair, Place, Rule, Sheet
from foreknow.domain.ui.tokens import is_call, pixels, significant, tokens

_TEXT, _GROUND = ("color",), ("background", "background-color", "background-image")
_PAGE = ("body", "html", ":root")
# WCAG exempts disabled controls, and these parts seldom hold text.
_EXEMPT = re.compile(
    r"disabled|:(?:before|after|marker)\b|::-|\b(?:hr|svg|progress|meter)$|icon|@keyframes|@media print"
)
_OUTER = re.compile(r"(.+?)(?::hover|:focus(?:-visible)?|:active|:visited|:link|(?: >)? (?:p|span|small|a|li|h[1-6]))")
_HEADING = re.compile(r"\bh[123]$")


class _Paint(NamedTuple):
    """`shade` is None for a colour that cannot be known."""

    shade: colour.Colour | None
    line: int


def pairs(sheet: Sheet, known: variables.Variables) -> Iterator[Pair]:
    merged: dict[tuple[str, str], list[Declaration]] = defaultdict(list)
    for rule in sheet.rules:
        for selector in css.selectors(rule.selector) if rule.selector and rule.declarations else ():
            merged[rule.condition, selector] += rule.declarations
    rules = {key: Rule(key[1], declared, condition=key[0]) for key, declared in merged.items()}
    page = _page(rules, sheet)
    chains = [_outwards(rule, rules, page) for rule in rules.values()]
    chains += [_ancestry(rule, sheet, page) for rule in sheet.rules if not rule.selector and rule.has_text]
    for chain in chains:
        state = re.sub(r":not\([^()]*\)", "", chain[0].condition + chain[0].selector)
        if not _EXEMPT.search(state) and (pair := _pair(sheet.path, chain, known)):
            yield pair


def _page(rules: Mapping[tuple[str, str], Rule], sheet: Sheet) -> list[Rule]:
    """The page's own rules, if nothing else in the file has a background that could lie between."""
    painted = (rule for rule in sheet.rules if any(one.name in _GROUND for one in rule.declarations))
    if any(not set(css.selectors(rule.selector)) <= set(_PAGE) for rule in painted):
        return []
    return [rules["", selector] for selector in _PAGE if ("", selector) in rules]


def _outwards(rule: Rule, rules: Mapping[tuple[str, str], Rule], page: list[Rule]) -> list[Rule]:
    """`.card p` lies on `.card`, and `a:hover` keeps what `a` has."""
    chain = [rule]
    if (outer := _OUTER.fullmatch(rule.selector)) and (rule.condition, outer[1]) in rules:
        chain.append(rules[rule.condition, outer[1]])
    if not any(one.name in _TEXT for one in rule.declarations) and (not outer or " " in rule.selector[outer.end(1) :]):
        return chain[:1]
    return chain if rule.condition else chain + page


def _ancestry(rule: Rule, sheet: Sheet, page: list[Rule]) -> list[Rule]:
    chain = [rule]
    while (parent := chain[-1].parent) is not None and len(chain) < 100:
        chain.append(sheet.rules[parent])
    return chain + page


def _pair(path: str, chain: Sequence[Rule], known: variables.Variables) -> Pair | None:
    if not any(one.name in _TEXT for rule in chain for one in rule.declarations):
        return None
    local = {name: value for rule in reversed(chain) for name, value in variables.defined(rule).items()}

    def paints(names: Sequence[str]) -> Iterator[_Paint]:
        for rule in chain:
            found = [_paint(one, known, local) for one in rule.declarations if one.name in names]
            if (rule.is_opaque and len(found) != 1) or any(one.shade is None for one in found):
                return
            yield from found[-1:]

    text = next(paints(_TEXT), None)
    if text is None or text.shade is None or not text.shade.alpha:
        return None
    ground, lines = colour.Colour(0, 0, 0, 0), [text.line]
    for layer in paints(_GROUND):
        ground = ground.over(layer.shade or ground)
        lines.append(layer.line)
        if ground.alpha >= 1:
            return Pair(text.shade, ground, _is_large(chain, known, local), Place(path, text.line), tuple(lines))
    return None


def _paint(one: Declaration, known: variables.Variables, local: Mapping[str, str]) -> _Paint:
    parts = significant(tokens(known.resolve(one.value, local, sure=True) or ""))
    if one.name in _GROUND and len(parts) == 1 and parts[0].serialize().lower() == "none":
        return _Paint(colour.Colour(0, 0, 0, 0), one.line)
    found = [shade for shade, token in values.colours(parts) if any(token is part for part in parts)]
    if len(parts) == 1 and is_call(parts[0], "light-dark"):
        found = [shade for shade, _ in values.colours(parts)][:1]
    return _Paint(found[0] if len(found) == len(parts) == 1 else None, one.line)


def _is_large(chain: Sequence[Rule], known: variables.Variables, local: Mapping[str, str]) -> bool:
    def nearest(*names: str) -> str | None:
        declared = (one for rule in chain for one in reversed(rule.declarations) if one.name in names)
        return next((known.resolve(one.value, local) or "" for one in declared), None)

    size = nearest("font-size", "font")
    if size is None:
        return _HEADING.search(chain[0].selector) is not None
    sizes = [length for part in tokens(size) if (length := pixels(part))]
    weight = re.search(r"\b(?:bold|bolder|[789]00)\b", nearest("font-weight", "font") or "")
    # A fluid size gets the benefit of the doubt.
    return colour.is_large(sizes[0], 700 if weight else 400) if sizes else "(" in size or "large" in size
