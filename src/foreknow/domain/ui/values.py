"""Extracts design values from declarations: colours, spacing, fonts, radii and shadows."""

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
    ParseProblem,
    Sheet,
    UiLocation,
    Value,
    ValueUse,
)
from foreknow.domain.ui.tokens import (
    Token,
    inside,
    is_call,
    pixels,
    serialize,
    significant,
    split_at_commas,
    tokens,
    walk,
)

ValueTokens = Iterator[tuple[Value, Token]]

_SIDE = r"(?:-(?:top|right|bottom|left|inline|block))?(?:-start|-end)?"
_PROPERTIES = {
    SPACING: rf"(?:margin|padding){_SIDE}|(?:grid-)?(?:row-|column-)?gap",
    RADIUS: r"border(?:-\w+-\w+)?-radius",
    SHADOW: r"box-shadow",
    FONT: r"font(?:-family)?",
    COLOUR: rf"(?:.*-)?color|background(?:-image)?|border{_SIDE}|outline|column-rule|text-decoration|fill|stroke",
}
# A variable's kind by its name, for one that no known property reads.
_VARIABLE_NAMES = {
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
    """The kind of design value that a CSS property takes, or ""."""
    name = re.sub(r"^-(?:webkit|moz|ms|o)-", "", name)
    return next((kind for kind, pattern in _PROPERTIES.items() if re.fullmatch(pattern, name)), "")


def find_uses(sheets: Sequence[Sheet], known_variables: variables.Variables) -> list[ValueUse]:
    """Every design value in the sheets. Also adds each invalid colour to its sheet's problems."""
    declarations = (declaration for sheet in sheets for rule in sheet.rules for declaration in rule.declarations)
    purposes = variables.variable_kinds(declarations, kind_of)
    all_uses: list[ValueUse] = []
    for sheet in sheets:
        for rule in sheet.rules:
            local = variables.defined_variables(rule)
            for declaration in rule.declarations:
                if kind := _declaration_kind(declaration, purposes):
                    all_uses += _declaration_uses(sheet.path, declaration, kind, known_variables, local)
                if declaration.is_strict and kind in (COLOUR, SHADOW):
                    sheet.problems.extend(_unknown_colours(sheet.path, declaration))
    return all_uses


def read(kind: str, parts: Sequence[Token], name: str = "") -> ValueTokens:
    """Yields each value of a kind, with the token that it starts at. `name` is the CSS property."""
    parts = significant(parts)
    if kind == COLOUR:
        yield from ((shade.hex, token) for shade, token in colours(parts) if shade.alpha)
    elif kind == FONT:
        yield from _family(parts, name == "font" or name.startswith("--"))
    elif kind == SHADOW:
        if layers := shadow(parts):
            yield layers, parts[0]
    else:
        yield from _lengths(kind, parts)


def colours(parts: Iterable[Token]) -> Iterator[tuple[colour.Colour, Token]]:
    for part in parts:
        may_be_colour = part.type in ("hash", "ident") or is_call(part, *colour.FUNCTIONS)
        if may_be_colour and (shade := colour.parse(serialize([part]))):
            yield shade, part
        elif part.type == "function" and not is_call(part, "var", "url", "theme"):
            yield from colours(part.arguments)


def shadow(parts: Sequence[Token]) -> str:
    """A shadow in normal form: four pixel lengths and a hex colour for each layer. Empty for none or unknown."""
    layers = []
    for layer in split_at_commas(parts):
        lengths = [length for part in layer if (length := pixels(part)) is not None]
        words = {part.lower_value for part in layer if part.type == "ident"} & {"inset", "currentcolor"}
        tint = [shade for shade, _ in colours(layer)]
        if not 2 <= len(lengths) <= 4 or len(lengths) + len(words) + len(tint) != len(layer):
            return ""
        if any(lengths) and not (tint and tint[0].alpha == 0):
            sizes = [f"{length:g}px" if length else "0" for length in [*lengths, 0, 0][:4]]
            layers.append(" ".join([*(words & {"inset"}), *sizes, *(shade.hex_with_alpha for shade in tint[:1])]))
    return ", ".join(layers)


def _declaration_kind(declaration: Declaration, purposes: Mapping[str, str]) -> str:
    if not declaration.name.startswith("--"):
        return kind_of(declaration.name)
    parts = significant(declaration.value)
    if len(parts) == 1 and next(colours(parts), None):
        return COLOUR
    name = declaration.name.lower()
    by_name = next((kind for kind, pattern in _VARIABLE_NAMES.items() if re.search(pattern, name)), COLOUR)
    return purposes.get(declaration.name, by_name)


def _declaration_uses(
    path: str, declaration: Declaration, kind: str, known_variables: variables.Variables, local: Mapping[str, str]
) -> list[ValueUse]:
    """The values that a declaration states directly, and those that it gets through variables."""
    is_custom = declaration.name.startswith("--")
    value = _as_colour_function(declaration) if is_custom and kind == COLOUR else declaration.value
    variable_names = variables.variables_used(value)
    is_whole = kind in (SHADOW, FONT)
    # If only a shadow's colour is a variable, its lengths are still checked here.
    is_own_shape = kind == SHADOW and any(part.type == "dimension" for part in value)
    direct = [] if is_whole and variable_names else list(read(kind, value, declaration.name))
    resolved = known_variables.resolve(value, local) if variable_names else None
    indirect = list(read(kind, tokens(resolved), declaration.name)) if resolved else []
    if is_own_shape and variable_names and not indirect:
        indirect = list(read(kind, _without_colours(value)))
    # A variable can be suggested as a token only if it holds this value alone,
    is_single = is_whole or len(significant(value)) == 1
    # and is set for the whole page, not just for one component or theme.
    is_token = (
        is_custom
        and is_single
        and value is declaration.value
        and known_variables.shared.get(declaration.name) == serialize(value)
    )
    token = (
        css.token_name(declaration.name)
        if is_token
        else ""
        if re.search(r"[\[:]", declaration.source)
        else declaration.source
    )
    token = token if declaration.token is None else declaration.token
    result = []
    for amount, part in direct:
        line = (
            declaration.line
            if declaration.offset is None or value is not declaration.value
            else part.source_line + declaration.offset
        )
        written = declaration.source or serialize(value if is_whole else [part])
        result.append(ValueUse(kind, amount, UiLocation(path, line), written, token, False, bool(declaration.source)))
    for amount in dict.fromkeys(amount for amount, _ in indirect):
        if all(amount != other for other, _ in direct):
            written = declaration.source or serialize(value)
            result.append(
                ValueUse(
                    kind,
                    amount,
                    UiLocation(path, declaration.line),
                    written,
                    token,
                    not is_own_shape,
                    bool(declaration.source),
                )
            )
    return result


def _without_colours(shadows: Sequence[Token]) -> list[Token]:
    """Drops the variable that ends a shadow's layer, which by convention is its colour."""
    parts = significant(shadows)
    return [
        part
        for part, after in zip(parts, [*parts[1:], ","], strict=True)
        if after != "," or not variables.variables_used([part])
    ]


def _as_colour_function(declaration: Declaration) -> list[Token]:
    """Wraps bare channels in `hsl()` or `rgb()`: `222 47% 11%`, or `13, 110, 253` if the name suggests a colour."""
    types = [part.type for part in significant(declaration.value) if part != ","]
    if types[1:] == ["percentage", "percentage"] and types[0] in ("number", "dimension"):
        return tokens(f"hsl({serialize(declaration.value)})")
    if types == ["number"] * 3 and re.search("rgb|colou?r", declaration.name.lower()):
        return tokens(f"rgb({serialize(declaration.value)})")
    return declaration.value


def _lengths(kind: str, parts: Sequence[Token]) -> ValueTokens:
    for part in parts:
        length = pixels(part)
        if kind == RADIUS and (part.value >= 50 if part.type == "percentage" else (length or 0) >= _PILL_FROM):
            yield PILL, part
        elif length:
            yield abs(length), part
        elif is_call(part, "clamp", "min", "max"):
            yield from _lengths(kind, significant(part.arguments))


def _family(parts: list[Token], may_be_shorthand: bool) -> ValueTokens:
    """Yields the first font family of a stack. The rest are fallbacks, which few readers see."""
    first = split_at_commas(parts)[0]
    sizes = [position for position, part in enumerate(first) if part.type not in ("ident", "string")]
    if may_be_shorthand and sizes:
        first = first[sizes[-1] + 1 :]
    if not first or any(part.type not in ("ident", "string") for part in first):
        return
    name = " ".join(part.value for part in first).strip()
    if name and name.lower() not in _KEYWORDS | {"bold", "italic", "true", "false", "null", "menu", "caption"}:
        yield name.lower(), first[0]


def _unknown_colours(path: str, declaration: Declaration) -> Iterator[ParseProblem]:
    parts = significant(declaration.value)
    takes_one_word = len(parts) == 1 and (declaration.name.endswith("color") or declaration.name == "background")
    suspects = [part for part in walk(parts) if part.type == "hash" or is_call(part, *colour.FUNCTIONS)]
    if takes_one_word and parts[0].type == "ident":
        word = parts[0].lower_value
        is_layout = declaration.name == "background" and re.fullmatch(
            r"center|top|left|right|bottom|fixed|.*(repeat|box)", word
        )
        suspects += [] if word in _KEYWORDS or is_layout or _OTHER_COLOURS.fullmatch(word) else parts
    for part in suspects:
        is_dynamic = any(
            inner.type == "function" or (inner.type == "ident" and inner.lower_value in ("from", "currentcolor"))
            for inner in walk(inside(part))
        )
        # `\9` after a value hid it from all but old Internet Explorer.
        if (
            not is_dynamic
            and "\t" not in getattr(part, "value", "")
            and colour.parse(text := serialize([part])) is None
        ):
            yield ParseProblem(path, part.source_line + (declaration.offset or 0), 0, f"`{text}` is not a colour")
