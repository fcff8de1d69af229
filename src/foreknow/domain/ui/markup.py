"""Reads styles from HTML, Vue and Svelte: style blocks, `style` attributes, classes, and the nesting of elements."""

import html
import re
from html.parser import HTMLParser

from foreknow.domain.ui import css, scripts
from foreknow.domain.ui.records import Declaration, Sheet, StyleRule
from foreknow.domain.ui.tokens import tokens

_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
)
_IMPLICITLY_CLOSED = frozenset({"p", "li", "dt", "dd", "td", "th", "tr", "option"})
_BRACES = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"
# HTMLParser gives no attribute positions, and does not know Svelte's `name={expression}`.
_ATTRIBUTE = re.compile(rf"""(?<=[\s"'])([^\s=<>"'/]++)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|({_BRACES})|([^\s>]*)))?""")
_SVELTE = re.compile(rf"<(script|style)\b(?s:.*?)(?:</\1\s*>|\Z)|{_BRACES}")
_HIDE, _SHOW = str.maketrans("<>\"'", "\ue000\ue001\ue002\ue003"), str.maketrans("\ue000\ue001\ue002\ue003", "<>\"'")
_BOOTSTRAP = re.compile(r"<link\b[^<>]{0,300}bootstrap[^<>]{0,100}\.css", re.IGNORECASE)
_LANGUAGES = {"": "css", "css": "css", "postcss": "postcss", "scss": "scss", "less": "less"}


def read(sheet: Sheet, text: str, dialect: str) -> None:
    """Adds the file's rules to the sheet."""
    if dialect == "svelte":  # the `>` of an arrow function would end its tag
        text = _SVELTE.sub(lambda match: match[0] if match[1] else match[0].translate(_HIDE), text)
    parser = _Parser(sheet, dialect)
    # Bootstrap's `p-3` is not Tailwind's.
    parser.has_classes = not _BOOTSTRAP.search(text)
    parser.feed(text.replace("<![", "<!-"))  # some versions of the parser raise at an unknown `<![`
    parser.feed("</style>")  # instead of close(), which takes quadratic time over tags that never end


class _Parser(HTMLParser):
    def __init__(self, sheet: Sheet, dialect: str) -> None:
        super().__init__()
        self.sheet, self.dialect, self.has_classes = sheet, dialect, True
        self.open: list[tuple[str, int | None]] = []  # each tag, and the nearest rule at or above it
        self.language: str | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _IMPLICITLY_CLOSED and self.open and self.open[-1][0] == tag:
            self.open.pop()
        if tag == "style":
            self.language = _LANGUAGES.get(dict(attrs).get("lang") or "")
        parent = self.open[-1][1] if self.open else None
        rule = self._element(tag, self.get_starttag_text() or "")
        if rule.declarations or rule.classes or rule.is_opaque:
            self.sheet.rules.append(rule._replace(parent=parent))
            parent = len(self.sheet.rules) - 1
        if tag not in _VOID:
            self.open.append((tag, parent))

    def handle_endtag(self, tag: str) -> None:
        for position in range(len(self.open) - 1, max(-1, len(self.open) - 100), -1):
            if self.open[position][0] == tag:
                del self.open[position:]
                return

    def handle_data(self, data: str) -> None:
        tag, position = self.open[-1] if self.open else ("", None)
        if tag == "style":
            if self.language:
                css.read(self.sheet, data, self.getpos()[0], self.language)
        elif tag == "script":
            if self.dialect != "html":
                scripts.read(self.sheet, data, "ts", self.getpos()[0])
        elif position is not None and data.strip():
            self.sheet.rules[position] = self.sheet.rules[position]._replace(has_text=True)

    def _element(self, tag: str, source: str) -> StyleRule:
        declared: list[Declaration] = []
        classes: list[tuple[str, int]] = []
        is_opaque = "-" in tag or (self.dialect != "html" and source[1:2].isupper())
        line, last, state = self.getpos()[0], 0, ""
        for match in _ATTRIBUTE.finditer(source):
            start = match.start(match.lastindex or 1)
            line, last = line + source.count("\n", last, start), start
            name = match[1].lower()
            value = next((group for group in match.groups()[1:] if group is not None), "").translate(_SHOW)
            bound = name.removeprefix("v-bind").removeprefix("x-bind")
            if bound in (":class", ":style") or (match[4] and name in ("class", "style")):
                code = value[1:-1] if match[4] else html.unescape(value)
                element = scripts.attribute(self.sheet, bound.lstrip(":"), code, line)
                declared += element.declarations
                classes += element.classes
                is_opaque |= element.is_opaque
            elif name == "class":
                classes += scripts.words(re.sub(r"""['"]""", " ", value) if "{" in value else value, line)
                is_opaque |= "{" in value
            elif name == "style":
                text = html.unescape(value)
                declared += css.declarations(self.sheet, self._without_expressions(text), line)
            elif name.startswith("class:"):
                classes.append((match[1][6:], line))
                is_opaque = True
            elif name.startswith("style:"):
                declared.append(Declaration(name[6:].partition("|")[0], tokens(value.strip("{}'\"")), line))
            state = name if name == "disabled" and not value.startswith("{") else state
        kept = tuple(entry for entry in classes if self.has_classes or "[" in entry[0])
        is_opaque |= len(kept) < len(classes)
        return StyleRule("", declared, None, state, kept, tag == "input", is_opaque)

    def _without_expressions(self, text: str) -> str:
        return re.sub(_BRACES, lambda match: "${}" + "\n" * match[0].count("\n"), text)
