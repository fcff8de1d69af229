"""Parses Python's statements: definitions by their indentation, assignments, imports and other bindings."""

import re

from foreknow.graph.languages.python.bindings import Bindings
from foreknow.graph.languages.python.chains import PythonChains
from foreknow.graph.languages.python.imports import parse_import
from foreknow.graph.languages.python.layout import PythonLayout
from foreknow.graph.languages.python.mask import masked, with_annotations
from foreknow.graph.languages.python.syntax_errors import has_syntax_error
from foreknow.graph.parse.matches import DeclaredName, Matches, Span

_BLOCKS = frozenset({"if", "elif", "else", "while", "for", "try", "except", "finally", "with"})
_SOFT_BLOCKS = ("match", "case")
_SQUARE = ord("[")

# Most lines are a call or a docstring, or assign one. Those need no closer look.
_LINE = re.compile(
    r"""(?:[ ]*+\n){0,20}+ ^([ ]*+)  # to match blank lines is quicker than to search past them
        (?: (?!\d|return) (?:([W]++)(?:\.([W]++))?+[ ]=[ ])?+ ([W.()\x01]++) (?<!\.) [ ]*+$
          | (?:async[ ]++)?+ ([W]*+) (.*[^ \n]|(?<=\w)) )""".replace("W", "0-9A-Z_a-z"),
    re.VERBOSE | re.MULTILINE,
)
_HEADER = re.compile(r" +([A-Za-z_]\w*) *(\(\x01*\))? *(\(\x01*\))? *(?:->([^:\n]+))?(:)?")
_ALIAS = re.compile(r"type +(\w+) *(?:\(\x01*\))? *=(?!=)")
_SOFT_BLOCK = re.compile(r"(?: +[^ =:.,]|[(\x01]).*?:(?!=)")
_LAZY = re.compile(r"lazy +(?:import|from)\b")  # anywhere else, `lazy` is a name
_IMPORT = re.compile(r"(?:lazy +)?(?:from\b([\w. ]+?)\b)?import\b *(?=[\w(*])")
_WORD = re.compile(r" *(\w*)")
_COLON = re.compile(r":(?!=)")
_EQUALS = re.compile(r"(?<![-+*/%&|^@<>=!:])=(?!=)")
_TARGET = re.compile(r" *([A-Za-z_]\w*)(?:\.(\w+))? *")
_AS = re.compile(r"as(?<!\was)\s+(\w++)(?!\s*[.(])")
_BASE = re.compile(r"[\w.]+(?:\[|$)")
_FIXTURE = re.compile(r"@[\w.]*fixture\b")


def read(source: bytes) -> tuple[Matches, PythonChains]:
    """The matches and chains of a Python file."""
    code = masked(source)
    layout, matches = PythonLayout(code), Matches()
    bindings = Bindings(layout, matches)
    matches.broken = not layout.is_balanced or b'"' in code or b"'" in code
    _StatementReader(source, code, layout, matches, bindings).read()
    layout.check_time()
    matches.returns.sort()
    return matches, PythonChains(source, with_annotations(code, source, bindings.annotations), layout, matches)


class _StatementReader:
    def __init__(self, source: bytes, code: bytes, layout: PythonLayout, matches: Matches, bindings: Bindings) -> None:
        self._source = source
        self._code = code
        self._layout = layout
        self._matches = matches
        self._bindings = bindings
        self._flat = _mask_lambda_heads(layout.flat, bindings.in_expressions())
        self._has_semicolon = ";" in self._flat
        self._line = (0, 1)  # an offset and its line, so that lines are counted only once

    def read(self) -> None:
        flat, matches = self._flat, self._matches
        open_definitions: list[
            tuple[int, int, DeclaredName]
        ] = []  # the indentation and start of each definition around this line
        levels = [0]
        innermost, last_end, is_block, decorated = -1, 0, False, -1
        for line in _LINE.finditer(flat):
            line_start, start = line.span(1)
            indent = start - line_start
            while indent <= innermost:
                _, first, declared = open_definitions.pop()
                declared.whole = first, last_end
                innermost = open_definitions[-1][0] if open_definitions else -1
            if is_block and indent > levels[-1]:
                levels.append(indent)
                is_block = False
            elif is_block or indent != levels[-1]:
                matches.broken |= not _dedent_to(levels, indent) or is_block
                is_block = False
            if (last_end := line.end(4)) >= 0:
                if line[2]:
                    self._assign(line, (start, last_end), None, line.span(4), 2)
                continue
            word, after, last_end = line[5], line.end(5), line.end()
            is_block = flat[last_end - 1] == ":"
            if word == "def" or word == "class":
                if defined := self._define(word, after, last_end, (decorated, start)):
                    open_definitions.append((indent, start if decorated < 0 else decorated, defined))
                    innermost = indent
                decorated = -1
            elif flat[start] != "@":
                self._statement(word, start, after, last_end)
                decorated = -1
            elif decorated < 0:
                decorated = start
        for _, first, declared in open_definitions:
            declared.whole = first, last_end
        matches.broken |= is_block

    def _define(self, word: str, start: int, end: int, decorators: Span) -> DeclaredName | None:
        """Records a `def` or a `class`; None if its header is malformed."""
        matches, bindings = self._matches, self._bindings
        header = _HEADER.match(self._flat, start, end)
        if not header:
            matches.broken = True
            return None
        declared = matches.declare(*header.span(1))
        first, last = parentheses = header.span(2)
        if is_generic := first >= 0 and self._code[first] == _SQUARE:
            first, last = parentheses = header.span(3)
        if word == "class":
            declared.kind = "class"
            if last - first > 2:
                declared.bases = tuple(filter(self._is_base, self._layout.items(first + 1, last - 1)))
        else:
            declared.kind, declared.signature = "function", parentheses if first >= 0 else None
            if header[4]:
                declared.type = header.span(4)
                bindings.annotations.append(declared.type)
            if is_generic:
                bindings.parameters(header.start(2) + 1, header.end(2) - 1)
            if last - first > 2 and self._code[first:last] != b"(self)":
                is_fixture = decorators[0] >= 0 and _FIXTURE.search(self._flat, *decorators)
                bindings.parameters(first + 1, last - 1, header[1].startswith("test") or bool(is_fixture))
        if not header[5] or (word == "def" and first < 0):
            matches.broken = True
        elif header.end() < end:
            self._simple_statements(header.end(), end)
        return declared

    def _is_base(self, span: Span) -> bool:
        return _BASE.match(self._code[span[0] : span[1]].decode("latin-1")) is not None

    def _statement(self, word: str, start: int, after: int, end: int) -> None:
        flat, matches = self._flat, self._matches
        if word in _SOFT_BLOCKS and _SOFT_BLOCK.match(flat, after, end):
            matches.skipped.append((start, after))
        elif word not in _BLOCKS:
            if self._has_semicolon or after != start + len(word):
                self._simple_statements(start, end)
            else:
                self._simple_statement(word, start, end)
            return
        colon = match.start() if (match := _COLON.search(flat, after, end)) else end
        matches.broken |= colon == end or has_syntax_error(flat, after + 1, colon)
        if word == "for":
            self._bindings.loop(after, colon)
        elif word == "case":
            self._bindings.pattern(after, colon)
        elif word in ("with", "except"):
            for alias in _AS.finditer(self._layout.shape, after, colon):
                matches.declare(*alias.span(1)).value = after, alias.start()
        if colon + 1 < end:
            self._simple_statements(colon + 1, end)

    def _simple_statements(self, start: int, end: int) -> None:
        """Reads the statements, separated by semicolons, of a line without a block."""
        flat = self._flat
        for text in flat[start:end].split(";"):
            first, stop = start + len(text) - len(text.lstrip()), start + len(text.rstrip())
            start += len(text) + 1
            self._simple_statement(match[1] if (match := _WORD.match(text)) else "", first, stop)

    def _simple_statement(self, word: str, start: int, end: int) -> None:
        flat = self._flat
        if word == "import" or word == "from" or (word == "lazy" and _LAZY.match(flat, start, end)):
            self._import(start, end)
            return
        self._matches.broken |= has_syntax_error(flat, start + len(word) + 1 if word == "return" else start, end)
        if word == "return":
            self._bindings.record_returned(start + len(word), end)
        elif word == "type" and (alias := _ALIAS.match(flat, start, end)):
            declared = self._matches.declare(*alias.span(1))
            declared.kind, declared.whole, declared.type = "type", (start, end), (alias.end(), end)
            self._matches.skipped.append((start, alias.start(1)))
            self._bindings.annotations.append(declared.type)
        elif "=" in (text := flat[start:end]) or ":" in text:
            self._assignment(start, end)

    def _assignment(self, start: int, end: int) -> None:
        flat = self._flat
        signs = [match.start() for match in _EQUALS.finditer(flat, start, end)]
        if colon := _COLON.search(flat, start, signs[0] if signs else end):
            annotation = colon.end(), signs[0] if signs else end
            self._bindings.annotations.append(annotation)
            if target := _TARGET.fullmatch(flat, start, colon.start()):
                self._assign(target, (start, end), annotation, (signs[0] + 1, end) if signs else None, 1)
            return
        for sign in signs:
            if target := _TARGET.fullmatch(flat, start, sign):
                self._assign(target, (target.start(1), end), None, (sign + 1, end), 1)
            else:
                for declared in self._bindings.targets(start, sign):
                    declared.whole = start, end
            start = sign + 1

    def _assign(self, target: re.Match[str], whole: Span, hint: Span | None, value: Span | None, group: int) -> None:
        """Records an assignment. Group `group` of `target` is a name, and the next group may be a member of it."""
        if target[group + 1]:
            declared = DeclaredName(*target.span(group + 1))
            declared.receiver = target.span(group)
            self._matches.fields.append(declared)
        else:
            declared = self._matches.declare(*target.span(group))
            declared.whole = whole
        declared.type, declared.value = hint, value

    def _import(self, start: int, end: int) -> None:
        self._matches.skipped.append((start, end))
        if not (match := _IMPORT.match(self._flat, start, end)):
            self._matches.broken = True
            return
        module, names = (self._code[a:b].decode("utf-8", "replace") for a, b in (match.span(1), (match.end(), end)))
        self._line = match.end(), self._line[1] + self._source.count(b"\n", self._line[0], match.end())
        self._matches.imports += parse_import(module, names, self._line[1])


def _dedent_to(levels: list[int], indent: int) -> bool:
    """Moves the stack of indentation levels to `indent`, and returns whether that was one of them."""
    while levels[-1] > indent:
        levels.pop()
    if is_new := indent > levels[-1]:
        levels.append(indent)
    return not is_new


def _mask_lambda_heads(flat: str, lambdas: list[Span]) -> str:
    """Masks each lambda's head, whose colon and defaults would look like those of its statement."""
    parts: list[str] = []
    position = 0
    for start, end in lambdas:
        if start >= position and flat[start] == "l":
            parts += flat[position:start], "~" * (end - start)
            position = end
    return "".join([*parts, flat[position:]])
