"""Rewrites Kotlin source into a form that the grammar can parse. Every line keeps its number."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from foreknow.graph.languages.shared.brackets import balance_brackets

_TEMPLATE = re.compile(r"(?<![\\$])\$([A-Za-z_]\w*)")
_PREFIXES = re.compile(r'(?<=[\s(=,])(?:\$+(?=")|::)')  # of a string, and of a reference with no receiver
_TOP_ANNOTATION = re.compile(
    r"^@(?!file:)(?=(?:.*\n(?=[@ )])){0,20}(?:.*\n)?.*\b(?:class|interface|object|fun|val|var|typealias) )",
    re.MULTILINE,
)
_LATE_CONSTRUCTOR = re.compile(r"(\bclass \w+(?:<[^\n{]*>)?)\n\s*(?:(?:@\w+|[a-z]+)\s+){0,4}?constructor\(")
_TYPE_ON_ONE_LINE = re.compile(r"(?<![\w:])(?:class|interface|object)\b[^\n{\"]*\{[^\n]*\}")
_CLOSER = re.compile(r'"(?:\\.|[^"\\])*"|\'.\'|(?<=[^\s{;,])( *\})')
_DECLARATION = r"(?:@\S+ |[a-z]+ )*?(?:fun|val|var|class|interface|object|typealias|import|init|constructor)\b"
_HEAD = re.compile(r"(?:@\S+ |[a-z]+ )*?(?:(fun|val|var)|class|interface|object) +(?:<.*?> *)?([\w.]+)")
_NAMES = re.compile(r'//.*|/\*.*|^\s*\*.*|"(?:\\.|[^"\\])*"|(?<![\w.:])([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)(?=[(.<])')
_BODY = r"(.*?\{\n\s*?^(%s[ \t]+)(?=\S))(.*)(^%s\}.*)"  # a class's head and indent, its members, and its end
_KEYWORDS = frozenset({"if", "for", "while", "when", "catch", "fun", "return", "constructor", "super", "get", "set"})


def avoid_grammar_faults(text: str) -> str:
    """Rewrites valid Kotlin that the grammar would misread."""
    # The grammar sees a name in a string only between braces.
    text = _TEMPLATE.sub(r"${\1}", _PREFIXES.sub("", text))
    # It takes `@A data class B` for an annotated infix call, unless a modifier comes first.
    text = _TOP_ANNOTATION.sub("final @", text)
    text = _LATE_CONSTRUCTOR.sub(lambda match: f"{match[1]} constructor(" + "\n" * match[0].count("\n"), text)
    return text + "\n"


def repair(text: str, parses: Callable[[str], bool]) -> tuple[str, bool]:
    """Repairs a text that did not parse. Also returns whether the error was the text's fault and not the grammar's."""
    # The grammar wants each member ended before the brace that closes its class.
    text = _TYPE_ON_ONE_LINE.sub(lambda line: _CLOSER.sub(lambda end: "; }" if end[1] else end[0], line[0]), text)
    if parses(text):
        return text, False
    text = balance_brackets(text, before_brace=";")
    return text if parses(text) else "".join(_repair_declarations(text, "", parses)), True


def _repair_declarations(text: str, indent: str, parses: Callable[[str], bool]) -> Iterator[str]:
    """Yields the text in parts, with a stub for each declaration that does not parse.

    One error would make the grammar drop all that follows it.
    """
    starts = [match.start() for match in re.finditer(f"^{indent}{_DECLARATION}", text, re.MULTILINE)]
    for start, end in pairwise([0, *starts, len(text)]):
        part = text[start:end]
        head = _HEAD.match(part.lstrip())
        # Annotations at its end belong to the next declaration, so it is given one.
        if not head or parses(f"class A {{\n{part}\nfun a()\n}}\n"):
            yield part
        elif not head[1] and (body := re.fullmatch(_BODY % (indent, indent), part, re.DOTALL | re.MULTILINE)):
            yield body[1].removesuffix(body[2])
            yield from _repair_declarations(body[2] + body[3], body[2], parses)
            yield body[4]
        else:
            yield _stub(part, head)


def _stub(part: str, head: re.Match[str]) -> str:
    """A declaration with the same name and lines as a broken one, whose body only calls the names that it uses."""
    lines = part.lstrip()[head.end() :].rstrip().split("\n")
    used = ([name for name in _NAMES.findall(line) if name and name not in _KEYWORDS] for line in lines)
    listed = "\n".join("".join(f"{name}(); " for name in names) for names in used)
    opening, closing = (f"fun {head[2]}() {{", "}") if head[1] else (f"class {head[2]} {{ init {{", "}; }")
    return f"{opening} {listed}{closing}" + "\n" * (part.count("\n") - len(lines) + 1)
