"""Parses CSS, Sass and Less into a flat list of rules, and reports syntax errors."""

import re
from collections.abc import Iterable, Iterator

import tinycss2  # type: ignore[import-untyped]

from foreknow.domain.ui.records import Declaration, ParseProblem, Sheet, StyleRule
from foreknow.domain.ui.tokens import Token, inside, serialize, significant, tokens

SIGILS = {"scss": "$", "less": "@"}
UNKNOWN = "var(--unknown-until-run)"  # stands for a value that a template or script fills in

_DEEPEST = 60
_END = "end-of-the-sheet"
_NOT_STYLES = frozenset({"font-face", "font-feature-values", "font-palette-values", "counter-style", "page"})
_INTERPOLATIONS = re.compile(r"\{\{[^{}]*\}\}|\{%[^{}]*%\}|<[%?][^<>]*[%?]>|[$#@]\{[^{}]*\}")
_LITERALS = r"""("(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?|url\([^()'"]*\)|/\*(?s:.*?)(?:\*/|\Z))"""
_PREPROCESSED = {
    "scss": re.compile(_LITERALS + r"|//.*|!default\b|(?:\b\w+\.)?\$([\w-]+)(\s*:)?"),
    "less": re.compile(_LITERALS + r"|//.*|@(?!(?:media|import|supports|font-face|keyframes)\b)([\w-]+)(\s*:)?"),
}
_ERROR_MESSAGES = {
    "bad-string": "a string is never closed",
    "eof-in-string": "a string is never closed",
    "bad-url": "a url() is malformed",
    "eof-in-url": "a url() is never closed",
}


def read(sheet: Sheet, text: str, first_line: int = 1, dialect: str = "css") -> None:
    """Adds the rules of `text` to the sheet. Other dialects are read as far as they are CSS, and give no errors."""
    parser = _CssParser(sheet, first_line, dialect, text)
    parser.block(parser.parts, "", "", is_top=True)


def declarations(sheet: Sheet, text: str, first_line: int) -> list[Declaration]:
    """The declarations of a `style` attribute."""
    scratch = Sheet(sheet.path, [], sheet.problems)
    parser = _CssParser(scratch, first_line, "css", text)
    parser.has_columns = False
    parser.block(parser.parts, "", "")
    return scratch.rules[0].declarations


def token_name(variable: str) -> str:
    """How a variable is written where it is used. Those of Sass and Less are stored as custom properties."""
    dialect, _, name = variable[2:].partition("__")
    return SIGILS[dialect] + name if dialect in SIGILS and name else f"var({variable})"


def _as_css(text: str, dialect: str) -> str:
    def variable(match: re.Match[str]) -> str:
        if match[1] or not match[2]:
            return match[1] or ""
        return f"--{dialect}__{match[2]}{match[3]}" if match[3] else f"var(--{dialect}__{match[2]})"

    return _PREPROCESSED[dialect].sub(variable, text) if dialect in _PREPROCESSED else text


class _CssParser:
    def __init__(self, sheet: Sheet, first_line: int, dialect: str, text: str) -> None:
        self.sheet, self.offset, self.has_columns = sheet, first_line - 1, dialect == "css"
        self.is_strict = dialect == "css"
        # The tokenizer starts a line at a form feed or a lone CR, and git does not.
        text = text.replace("\f", " ").replace("\r", " ")
        if not self.is_strict or _INTERPOLATIONS.search(re.sub(_LITERALS, "", text)):
            self.is_strict = False
            text = _as_css(_INTERPOLATIONS.sub(lambda match: UNKNOWN + "\n" * match[0].count("\n"), text), dialect)
        # CSS silently closes open blocks at the end. If this sentinel is not at the top level, one was open.
        self.parts = tinycss2.parse_component_value_list(f"{text}\n{_END}")
        is_closed = self.parts[-1].type == "ident"
        errors = list(_syntax_errors(self.parts))
        for error in errors[:1]:
            self.complain(*error)
        if not is_closed and not errors:
            self._report_unclosed(self.parts[-1])
        _drop_end(self.parts)
        # After one bracket error, further errors would be noise.
        self.is_strict = self.is_strict and is_closed and not errors

    def complain(self, token: Token, detail: str) -> None:
        if self.is_strict:
            column = token.source_column if self.has_columns else 0
            self.sheet.problems.append(ParseProblem(self.sheet.path, token.source_line + self.offset, column, detail))

    def block(self, parts: list[Token], selector: str, condition: str, is_top: bool = False) -> None:
        rule = StyleRule(selector, [], condition=condition)
        self.sheet.rules.append(rule)
        applied: list[tuple[str, int]] = []
        position = len(self.sheet.rules) - 1
        for node in tinycss2.parse_blocks_contents(_without_hacks(parts), skip_comments=True, skip_whitespace=True):
            if node.type == "declaration" and is_top and self.is_strict:
                self.complain(node, f"the declaration of `{node.name}` is outside any rule")
            elif node.type == "declaration":
                self._declare(rule, node)
            elif node.type == "qualified-rule":
                self.block(node.content, _nested_selector(selector, serialize(node.prelude)), condition)
            elif node.type == "error":
                self.complain(node, "expected a rule, as `a { }`" if is_top else "expected `property: value`")
            elif node.lower_at_keyword == "apply":
                applied += [(word, node.source_line + self.offset) for word in serialize(node.prelude).split()]
            elif node.content is not None and node.lower_at_keyword not in _NOT_STYLES:
                is_plain = node.lower_at_keyword in ("layer", "theme")
                around = "" if is_plain else f"@{node.lower_at_keyword} {serialize(node.prelude)} "
                self.block(node.content, ":root" if node.lower_at_keyword == "theme" else selector, condition + around)
        if applied:
            self.sheet.rules[position] = rule._replace(classes=tuple(applied))

    def _declare(self, rule: StyleRule, node: Token) -> None:
        is_custom = node.name.startswith("--")
        name, value = node.name if is_custom else node.lower_name, significant(node.value)
        is_valid = True
        if not is_custom and ":" in value and not name.endswith("filter"):
            self.complain(node, f"a `;` is missing after the value of `{name}`")
            is_valid = False
        elif not is_custom and not value:
            self.complain(node, f"`{name}` has no value")
        line = node.source_line + self.offset
        is_strict = self.is_strict and is_valid and not is_custom
        rule.declarations.append(Declaration(name, node.value, line, self.offset, "", is_strict))

    def _report_unclosed(self, token: Token) -> None:
        """Reports the innermost open block, since it consumed the closing brackets of the outer ones."""
        last = inside(token)[-1:]
        if last and last[0].type != "ident":
            self._report_unclosed(last[0])
        elif token.type == "comment":
            self.complain(token, "a comment is never closed")
        else:
            self.complain(token, _never_closed(token))


def _never_closed(block: Token) -> str:
    return f"`{f'{block.name}(' if block.type == 'function' else block.type[0]}` is never closed"


def _syntax_errors(parts: list[Token], around: Token = None, depth: int = 0) -> Iterator[tuple[Token, str]]:
    if depth > _DEEPEST:
        raise RecursionError  # here, and not halfway through the work on all files
    for part in parts:
        if part.type == "error" and part.kind == "}" and around:
            yield around, _never_closed(around)
        elif part.type == "error":
            yield part, _ERROR_MESSAGES.get(part.kind, f"`{part.kind}` closes nothing")
        elif inner := inside(part):
            yield from _syntax_errors(inner, part, depth + 1)


def _drop_end(parts: list[Token]) -> None:
    while parts and (parts[-1].type == "function" or parts[-1].type.endswith("block")):
        parts = parts[-1].arguments if parts[-1].type == "function" else parts[-1].content
    if parts and parts[-1].type == "ident":
        parts.pop()


def _without_hacks(parts: list[Token]) -> Iterable[Token]:
    """Leaves out the `*` of `*zoom: 1` and of Tailwind's `--color-*: initial`, and the `<!-- -->` of old pages."""
    for position, part in enumerate(parts):
        if part.type == "literal":
            after = parts[position + 1 : position + 3]
            if part.value == "*" and len(after) == 2 and after[0].type == "ident" and after[1] == ":":
                continue
            if (
                part.value == "*"
                and position
                and parts[position - 1].type == "ident"
                and parts[position - 1].value.startswith("--")
            ):
                continue
            if part.value in ("<!--", "-->"):
                continue
        yield part


def _nested_selector(outer: str, inner: str) -> str:
    if not outer:
        return inner
    # Nesting multiplies selector lists, so only the first outer selector is used.
    outer = selectors(outer)[0][:500]
    return ", ".join(
        selector.replace("&", outer) if "&" in selector else f"{outer} {selector}" for selector in selectors(inner)
    )


def selectors(text: str) -> list[str]:
    """Splits a selector list at its top-level commas."""
    if "(" not in text and "[" not in text:
        return [selector.strip() for selector in text.split(",")]
    groups: list[list[Token]] = [[]]
    for part in tokens(text):
        if part == ",":
            groups.append([])
        else:
            groups[-1].append(part)
    return [serialize(group) for group in groups]
