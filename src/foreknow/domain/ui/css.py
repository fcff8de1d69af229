"""Style sheets as flat lists of rules, with the places where they are broken."""

import re
from collections.abc import Iterable, Iterator

import tinycss2  # type: ignore[import-untyped]

from foreknow.domain.ui.records import Declaration, Problem, Rule, Sheet
from foreknow.domain.ui.tokens import Token, inside, significant, spelled, tokens

SIGILS = {"scss": "$", "less": "@"}
UNKNOWN = "var(--unknown-until-run)"  # stands for what a template or a script fills in

_DEEPEST = 60
_END = "end-of-the-sheet"
_NOT_STYLES = frozenset({"font-face", "font-feature-values", "font-palette-values", "counter-style", "page"})
_HOLES = re.compile(r"\{\{[^{}]*\}\}|\{%[^{}]*%\}|<[%?][^<>]*[%?]>|[$#@]\{[^{}]*\}")
_LITERALS = r"""("(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?|url\([^()'"]*\)|/\*(?s:.*?)(?:\*/|\Z))"""
_PREPROCESSED = {
    "scss": re.compile(_LITERALS + r"|//.*|!default\b|(?:\b\w+\.)?\$([\w-]+)(\s*:)?"),
    "less": re.compile(_LITERALS + r"|//.*|@(?!(?:media|import|supports|font-face|keyframes)\b)([\w-]+)(\s*:)?"),
}
_FAULTS = {
    "bad-string": "a string is never closed",
    "eof-in-string": "a string is never closed",
    "bad-url": "a url() is malformed",
    "eof-in-url": "a url() is never closed",
}


def read(sheet: Sheet, text: str, first_line: int = 1, dialect: str = "css") -> None:
    """Adds the rules of `text`. A dialect other than `css` is read for what it shares with CSS, without complaint."""
    reader = _Reader(sheet, first_line, dialect, text)
    reader.block(reader.parts, "", "", is_top=True)


def declarations(sheet: Sheet, text: str, first_line: int) -> list[Declaration]:
    """Those of a `style` attribute."""
    own = Sheet(sheet.path, [], sheet.problems)
    reader = _Reader(own, first_line, "css", text)
    reader.has_columns = False
    reader.block(reader.parts, "", "")
    return own.rules[0].declarations


def token_name(variable: str) -> str:
    """A variable as one writes its use. Those of Sass and Less are held as custom properties."""
    dialect, _, name = variable[2:].partition("__")
    return SIGILS[dialect] + name if dialect in SIGILS and name else f"var({variable})"


def _as_css(text: str, dialect: str) -> str:
    def variable(found: re.Match[str]) -> str:
        if found[1] or not found[2]:
            return found[1] or ""
        return f"--{dialect}__{found[2]}{found[3]}" if found[3] else f"var(--{dialect}__{found[2]})"

    return _PREPROCESSED[dialect].sub(variable, text) if dialect in _PREPROCESSED else text


class _Reader:
    def __init__(self, sheet: Sheet, first_line: int, dialect: str, text: str) -> None:
        self.sheet, self.offset, self.has_columns = sheet, first_line - 1, dialect == "css"
        self.is_strict = dialect == "css"
        # The tokenizer starts a line at a form feed or a lone CR, and git does not.
        text = text.replace("\f", " ").replace("\r", " ")
        if not self.is_strict or _HOLES.search(re.sub(_LITERALS, "", text)):
            self.is_strict = False
            text = _as_css(_HOLES.sub(lambda hole: UNKNOWN + "\n" * hole[0].count("\n"), text), dialect)
        # CSS closes whatever is open at the end of a file. A last word that goes missing shows that it had to.
        self.parts = tinycss2.parse_component_value_list(f"{text}\n{_END}")
        is_closed = self.parts[-1].type == "ident"
        faults = list(_faults(self.parts))
        for fault in faults[:1]:
            self.complain(*fault)
        if not is_closed and not faults:
            self._unclosed(self.parts[-1])
        _drop_end(self.parts)
        # One fault in the brackets garbles all that follows it.
        self.is_strict = self.is_strict and is_closed and not faults

    def complain(self, token: Token, detail: str) -> None:
        if self.is_strict:
            column = token.source_column if self.has_columns else 0
            self.sheet.problems.append(Problem(self.sheet.path, token.source_line + self.offset, column, detail))

    def block(self, parts: list[Token], selector: str, condition: str, is_top: bool = False) -> None:
        rule = Rule(selector, [], condition=condition)
        self.sheet.rules.append(rule)
        applied: list[tuple[str, int]] = []
        at = len(self.sheet.rules) - 1
        for node in tinycss2.parse_blocks_contents(_without_hacks(parts), skip_comments=True, skip_whitespace=True):
            if node.type == "declaration" and is_top and self.is_strict:
                self.complain(node, f"the declaration of `{node.name}` is outside any rule")
            elif node.type == "declaration":
                self._declare(rule, node)
            elif node.type == "qualified-rule":
                self.block(node.content, _nested(selector, spelled(node.prelude)), condition)
            elif node.type == "error":
                self.complain(node, "expected a rule, as `a { }`" if is_top else "expected `property: value`")
            elif node.lower_at_keyword == "apply":
                applied += [(word, node.source_line + self.offset) for word in spelled(node.prelude).split()]
            elif node.content is not None and node.lower_at_keyword not in _NOT_STYLES:
                is_plain = node.lower_at_keyword in ("layer", "theme")
                around = "" if is_plain else f"@{node.lower_at_keyword} {spelled(node.prelude)} "
                self.block(node.content, ":root" if node.lower_at_keyword == "theme" else selector, condition + around)
        if applied:
            self.sheet.rules[at] = rule._replace(classes=tuple(applied))

    def _declare(self, rule: Rule, node: Token) -> None:
        is_custom = node.name.startswith("--")
        name, value = node.name if is_custom else node.lower_name, significant(node.value)
        is_sound = True
        if not is_custom and ":" in value and not name.endswith("filter"):
            self.complain(node, f"a `;` is missing after the value of `{name}`")
            is_sound = False
        elif not is_custom and not value:
            self.complain(node, f"`{name}` has no value")
        line = node.source_line + self.offset
        is_strict = self.is_strict and is_sound and not is_custom
        rule.declarations.append(Declaration(name, node.value, line, self.offset, "", is_strict))

    def _unclosed(self, token: Token) -> None:
        """Names the innermost thing that is open, since it took the closing brackets of the others."""
        last = inside(token)[-1:]
        if last and last[0].type != "ident":
            self._unclosed(last[0])
        elif token.type == "comment":
            self.complain(token, "a comment is never closed")
        else:
            self.complain(token, _never_closed(token))


def _never_closed(block: Token) -> str:
    return f"`{f'{block.name}(' if block.type == 'function' else block.type[0]}` is never closed"


def _faults(parts: list[Token], around: Token = None, depth: int = 0) -> Iterator[tuple[Token, str]]:
    if depth > _DEEPEST:
        raise RecursionError  # here, and not halfway through the work on all files
    for part in parts:
        if part.type == "error" and part.kind == "}" and around:
            yield around, _never_closed(around)
        elif part.type == "error":
            yield part, _FAULTS.get(part.kind, f"`{part.kind}` closes nothing")
        elif inner := inside(part):
            yield from _faults(inner, part, depth + 1)


def _drop_end(parts: list[Token]) -> None:
    while parts and (parts[-1].type == "function" or parts[-1].type.endswith("block")):
        parts = parts[-1].arguments if parts[-1].type == "function" else parts[-1].content
    if parts and parts[-1].type == "ident":
        parts.pop()


def _without_hacks(parts: list[Token]) -> Iterable[Token]:
    """Leaves out the `*` of `*zoom: 1` and of Tailwind's `--color-*: initial`, and the `<!-- -->` of old pages."""
    for at, part in enumerate(parts):
        if part.type == "literal":
            after = parts[at + 1 : at + 3]
            if part.value == "*" and len(after) == 2 and after[0].type == "ident" and after[1] == ":":
                continue
            if part.value == "*" and at and parts[at - 1].type == "ident" and parts[at - 1].value.startswith("--"):
                continue
            if part.value in ("<!--", "-->"):
                continue
        yield part


def _nested(outer: str, inner: str) -> str:
    if not outer:
        return inner
    # Nesting multiplies lists of selectors, so the first of the outer ones stands for all.
    outer = selectors(outer)[0][:500]
    return ", ".join(one.replace("&", outer) if "&" in one else f"{outer} {one}" for one in selectors(inner))


def selectors(text: str) -> list[str]:
    if "(" not in text and "[" not in text:
        return [one.strip() for one in text.split(",")]
    groups: list[list[Token]] = [[]]
    for part in tokens(text):
        if part == ",":
            groups.append([])
        else:
            groups[-1].append(part)
    return [spelled(group) for group in groups]
