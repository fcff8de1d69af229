"""The design values in declarations: colours, spacing, fonts, radii and shadows."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from foreknow.domain.ui import colour, css, variables
from foreknow.domain.ui.records import (
    COLOUR,
    FONT,
    PILL,
    RADIUS,
    SHADOW,
    SPACING,
    Declaration,
    Place,
    Problem,
    Sheet,
    Use,
    Value,
)
from foreknow.domain.ui.tokens import Token, at_commas, inside, is_call, pixels, significant, spelled, tokens, walk

Found = Iterator[tuple[Value, Token]]

_SIDE = r"(?:-(?:top|right|bottom|left|inline|block))?(?:-start|-end)?"
_PROPERTIES = {
    SPACING: rf"(?:margin|padding){_SIDE}|(?:grid-)?(?:row-|column-)?gap",
    RADIUS: r"border(?:-\w+-\w+)?-radius",
    SHADOW: r"box-shadow",
    FONT: r"font(?:-family)?",
    COLOUR: rf"(?:.*-)?color|background(?:-image)?|border{_SIDE}|outline|column-rule|text-decoration|fill|stroke",
}
# What a variable is for, where no property that reads it is in sight.
_NAMES = {
    SHADOW: r"(?<!text-)(?<!drop-)shadow|elevation",
    RADIUS: r"radi(?:us|i)|rounded",
    SPACING: r"(?<!letter-)(?<!word-)spac(?:e|ing)|gap|gutter|padding|margin",
    FONT: r"font(?!.*(?:size|weight|style|feature|variation|stretch|smooth|height|colou?r))|typeface",
}
_KEYWORDS = frozenset({"inherit", "initial", "unset", "revert", "revert-layer", "none", "auto", "normal"})
_OTHER_COLOURS = re.compile(
    r"currentcolor|transparent|invert|context-\w+|-.*|(?:accentcolor|button|canvas|field|highlight|mark|selecteditem"
    r"|window|menu|info|threed|(?:in)?active|gray|link|visited|caption)(?:text|face|border|shadow|background|frame)?"
)
_PILL_FROM = 100  # pixels


@lru_cache(maxsize=1024)
def kind_of(name: str) -> str:
    name = re.sub(r"^-(?:webkit|moz|ms|o)-", "", name)
    return next((kind for kind, pattern in _PROPERTIES.items() if re.fullmatch(pattern, name)), "")


def uses(sheets: Sequence[Sheet], known: variables.Variables) -> list[Use]:
    """Also adds each unknown colour to its sheet's problems."""
    everything = (one for sheet in sheets for rule in sheet.rules for one in rule.declarations)
    purposes = variables.purposes(everything, kind_of)
    found: list[Use] = []
    for sheet in sheets:
        for rule in sheet.rules:
            local = variables.defined(rule)
            for one in rule.declarations:
                if kind := _purpose(one, purposes):
                    found += _uses(sheet.path, one, kind, known, local)
                if one.is_strict and kind in (COLOUR, SHADOW):
                    sheet.problems.extend(_unknown_colours(sheet.path, one))
    return found


def read(kind: str, parts: Sequence[Token], name: str = "") -> Found:
    """Each value of a kind, with the token that it starts at. `name` is the property's."""
    parts = significant(parts)
    if kind == COLOUR:
        yield from ((one.hex, token) for one, token in colours(parts) if one.alpha)
    elif kind == FONT:
        yield from _family(parts, name == "font" or name.startswith("--"))
    elif kind == SHADOW:
        if layers := shadow(parts):
            yield layers, parts[0]
    else:
        yield from _lengths(kind, parts)


def colours(parts: Iterable[Token]) -> Iterator[tuple[colour.Colour, Token]]:
    for part in parts:
        may_be_one = part.type in ("hash", "ident") or is_call(part, *colour.FUNCTIONS)
        if may_be_one and (found := colour.parse(spelled([part]))):
            yield found, part
        elif part.type == "function" and not is_call(part, "var", "url", "theme"):
            yield from colours(part.arguments)


def shadow(parts: Sequence[Token]) -> str:
    """One spelling for each shadow: four lengths in pixels and a hex colour a layer. Empty for none or unknown."""
    layers = []
    for layer in at_commas(parts):
        lengths = [length for part in layer if (length := pixels(part)) is not None]
        words = {part.lower_value for part in layer if part.type == "ident"} & {"inset", "currentcolor"}
        tint = [found for found, _ in colours(layer)]
        if not 2 <= len(lengths) <= 4 or len(lengths) + len(words) + len(tint) != len(layer):
            return ""
        if any(lengths) and not (tint and tint[0].alpha == 0):
            sizes = [f"{length:g}px" if length else "0" for length in [*lengths, 0, 0][:4]]
            layers.append(" ".join([*(words & {"inset"}), *sizes, *(one.spelled for one in tint[:1])]))
    return ", ".join(layers)


def _purpose(one: Declaration, purposes: Mapping[str, str]) -> str:
    if not one.name.startswith("--"):
        return kind_of(one.name)
    parts = significant(one.value)
    if len(parts) == 1 and next(colours(parts), None):
        return COLOUR
    name = one.name.lower()
    by_name = next((kind for kind, pattern in _NAMES.items() if re.search(pattern, name)), COLOUR)
    return purposes.get(one.name, by_name)


def _uses(path: str, one: Declaration, kind: str, known: variables.Variables, local: Mapping[str, str]) -> list[Use]:
    is_custom = one.name.startswith("--")
    value = _channels(one) if is_custom and kind == COLOUR else one.value
    reads = variables.named(value)
    is_whole = kind in (SHADOW, FONT)
    # A shadow whose colour alone is a variable has a shape of its own to answer for.
    is_own_shape = kind == SHADOW and any(part.type == "dimension" for part in value)
    direct = [] if is_whole and reads else list(read(kind, value, one.name))
    resolved = known.resolve(value, local) if reads else None
    through = list(read(kind, tokens(resolved), one.name)) if resolved else []
    if is_own_shape and reads and not through:
        through = list(read(kind, _without_colours(value)))
    # Only a token that holds this value and nothing else can stand in for it.
    is_single = is_whole or len(significant(value)) == 1
    # Nor can a variable that only one component or one theme sets.
    is_token = is_custom and is_single and value is one.value and known.shared.get(one.name) == spelled(value)
    token = css.token_name(one.name) if is_token else "" if re.search(r"[\[:]", one.source) else one.source
    token = token if one.token is None else one.token
    found = []
    for amount, part in direct:
        line = one.line if one.offset is None or value is not one.value else part.source_line + one.offset
        written = one.source or spelled(value if is_whole else [part])
        found.append(Use(kind, amount, Place(path, line), written, token, False, bool(one.source)))
    for amount in dict.fromkeys(amount for amount, _ in through):
        if all(amount != other for other, _ in direct):
            written = one.source or spelled(value)
            found.append(Use(kind, amount, Place(path, one.line), written, token, not is_own_shape, bool(one.source)))
    return found


def _without_colours(shadows: Sequence[Token]) -> list[Token]:
    """Drops the variable that ends a layer, which by custom is its colour."""
    parts = significant(shadows)
    return [
        part
        for part, after in zip(parts, [*parts[1:], ","], strict=True)
        if after != "," or not variables.named([part])
    ]


def _channels(one: Declaration) -> list[Token]:
    """A variable may hold only the inside of a colour: `222 47% 11%`, or `13, 110, 253` if its name says so."""
    types = [part.type for part in significant(one.value) if part != ","]
    if types[1:] == ["percentage", "percentage"] and types[0] in ("number", "dimension"):
        return tokens(f"hsl({spelled(one.value)})")
    if types == ["number"] * 3 and re.search("rgb|colou?r", one.name.lower()):
        return tokens(f"rgb({spelled(one.value)})")
    return one.value


def _lengths(kind: str, parts: Sequence[Token]) -> Found:
    for part in parts:
        length = pixels(part)
        if kind == RADIUS and (part.value >= 50 if part.type == "percentage" else (length or 0) >= _PILL_FROM):
            yield PILL, part
        elif length:
            yield abs(length), part
        elif is_call(part, "clamp", "min", "max"):
            yield from _lengths(kind, significant(part.arguments))


def _family(parts: list[Token], may_be_shorthand: bool) -> Found:
    """The first family of a stack. The rest are stand-ins, which few readers see."""
    first = at_commas(parts)[0]
    sizes = [at for at, part in enumerate(first) if part.type not in ("ident", "string")]
    if may_be_shorthand and sizes:
        first = first[sizes[-1] + 1 :]
    if not first or any(part.type not in ("ident", "string") for part in first):
        return
    name = " ".join(part.value for part in first).strip()
    if name and name.lower() not in _KEYWORDS | {"bold", "italic", "true", "false", "null", "menu", "caption"}:
        yield name.lower(), first[0]


def _unknown_colours(path: str, one: Declaration) -> Iterator[Problem]:
    parts = significant(one.value)
    takes_one_word = len(parts) == 1 and (one.name.endswith("color") or one.name == "background")
    suspects = [part for part in walk(parts) if part.type == "hash" or is_call(part, *colour.FUNCTIONS)]
    if takes_one_word and parts[0].type == "ident":
        word = parts[0].lower_value
        is_layout = one.name == "background" and re.fullmatch(
            r"center|top|left|right|bottom|fixed|.*(repeat|box)", word
        )
        suspects += [] if word in _KEYWORDS or is_layout or _OTHER_COLOURS.fullmatch(word) else parts
    for part in suspects:
        is_open = any(
            inner.type == "function" or (inner.type == "ident" and inner.lower_value in ("from", "currentcolor"))
            for inner in walk(inside(part))
        )
        # `\9` after a value hid it from all but old Internet Explorer.
        if not is_open and "\t" not in getattr(part, "value", "") and colour.parse(text := spelled([part])) is None:
            yield Problem(path, part.source_line + (one.offset or 0), 0, f"`{text}` is not a colour")
