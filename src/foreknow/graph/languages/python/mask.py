"""Masks the comments and strings of Python source, keeping every byte offset, so that regexes can read the rest."""

import re

from foreknow.graph.parse.matches import Span

FILLER = b"\1"  # stands for each byte of a string, line ends included

# A prefixed quote that its line does not close matches alone: a field of an f-string may hold a line break.
_LITERAL = re.compile(
    rb"""\#[^\n]*+
    |"(?:[^"\\\n]++"|""(?:[^"\\]++|\\.|"(?!""))*+"{3}|(?:[^"\\\n]++|\\.)*+"|(?<=[frtFRT]"))
    |'(?:[^'\\\n]++'|''(?:[^'\\]++|\\.|'(?!''))*+'{3}|(?:[^'\\\n]++|\\.)*+'|(?<=[frtFRT]'))""",
    re.VERBOSE | re.DOTALL,
)
_PREFIX = rb"(?i)(?<![\w\x80-\xff])(?:([ft]r?|r[ft])|br?|rb?|u)\Z"
_IN_TEXT = rb"""\\N\{|\\[^{]|\{\{?|![rsa]\s+[:}]|["'\n]"""
_IN_FIELD = rb"""!=|[][(){}!:"'#\n]"""
_NO_TYPE = rb"Literal\[|Annotated\[[^,]*,|\w\("  # the strings after these are values
_TYPE = rb"""["']+(?:[\w.\x80-\xff]++(?! +\w)|[][,|\s])++["']+"""
_PREFIX_ENDS = frozenset(b"bfrtuBFRTU")
_COMMENT = ord("#")
_MAX_DEPTH = 6
_OVERHANG = 1000  # how far past its seeming end an f-string is followed, so that an unclosed one costs little


def masked(source: bytes) -> bytes:
    """The source with comments as spaces and strings as `FILLER`. Code in f-strings and unclosed quotes stay."""
    code = bytearray(source)
    view, position = memoryview(code), 0  # a view takes bytes without first copying them
    while True:
        for match in _LITERAL.finditer(source, position):
            start, end = match.span()
            if source[start] == _COMMENT:
                view[start:end] = b" " * (end - start)
            elif source[start - 1] not in _PREFIX_ENDS:
                view[start:end] = FILLER * (end - start)
            elif (position := _mask_string(source, code, start, end, 0)) != end:
                break
        else:
            return bytes(code)


def with_annotations(code: bytes, source: bytes, annotations: list[Span]) -> bytes:
    """The masked code with its quoted type annotations unmasked."""
    unmasked = bytearray(code)
    for start, end in annotations:
        if code.startswith(b"=", end):  # else the type before it looks like a keyword argument
            unmasked[end : end + 1] = b" "
        if code.find(FILLER, start, end) < 0:
            continue
        values = re.compile(_NO_TYPE).search(code, start, end)
        for string in re.compile(FILLER + b"+").finditer(code, start, values.start() if values else end):
            if quoted := re.compile(_TYPE).fullmatch(source, *string.span()):
                unmasked[quoted.start() : quoted.end()] = quoted[0].replace(b'"', FILLER).replace(b"'", FILLER)
    return bytes(unmasked)


def _mask_string(source: bytes, code: bytearray, start: int, end: int, depth: int) -> int:
    """Masks the string that would end at `end` if it had no fields, and returns its true end."""
    if prefix := re.compile(_PREFIX).search(source, max(0, start - 2), start):
        code[prefix.start() : start] = FILLER * len(prefix[0])
        if prefix[1] and depth < _MAX_DEPTH and (true_end := _mask_f_string(source, code, start, end, depth)):
            return true_end
    code[start:end] = FILLER * (end - start) if end > start + 1 else source[start:end]
    return end


def _mask_f_string(source: bytes, code: bytearray, start: int, end: int, depth: int) -> int:
    """Masks the text of an f-string, and returns its end; 0 if it is malformed.

    Since Python 3.12, a field may hold the string's own quote, and so reach past `end`.
    """
    quote = source[start : start + (3 if end > start + 2 and source[start] == source[start + 1] else 1)]
    text, position, search = start, start + len(quote), re.compile(_IN_TEXT).search
    while match := search(source, position):
        position = match.end()
        if match[0] == b"{":
            code[text:position] = FILLER * (position - text)
            text = position = _field_end(source, code, position, end + _OVERHANG, depth)
            if not position:
                break
        elif source.startswith(quote, match.start()):
            position = match.start() + len(quote)
            code[text:position] = FILLER * (position - text)
            return position
        elif match[0] == b"\n" and len(quote) == 1:
            break
    code[end : end + _OVERHANG] = source[end : end + _OVERHANG]
    return 0


def _field_end(source: bytes, code: bytearray, position: int, limit: int, depth: int) -> int:
    """Where the expression of a field ends, before its conversion and format; 0 if it does not."""
    brackets, search = 0, re.compile(_IN_FIELD).search
    while match := search(source, position, limit):
        token, (start, position) = match[0], match.span()
        if token in b"!:}" and not brackets:
            return start
        if token in b"([{)]}":
            brackets += 1 if token in b"([{" else -1
        elif token == b"\n":
            code[start:position] = b" "  # the statement goes on
        elif token in b"\"'#":
            if not (inner := _LITERAL.match(source, start, limit)):
                break
            position = _mask_string(source, code, start, inner.end(), depth + 1)
    return 0
