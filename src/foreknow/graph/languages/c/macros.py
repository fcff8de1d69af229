"""Removes the macro uses that the grammar cannot parse, judging by the words around them.

Macros are usually defined in another file, so they are recognised by convention: the name is in capitals.
"""

import re

from foreknow.graph.languages.c.preprocessor import newlines_only, scan_references
from foreknow.graph.parse.facts import Reference

_ARGUMENTS = r"\((?:[^();{}]++|\((?:[^();{}]++|\((?:[^();{}]++|\([^();{}]*+\))*+\))*+\))*+\)"
_CAPITALS = (
    r"(?:_*[A-Z](?:(?:[a-z]{1,3}[A-Z]*_)?[A-Z0-9_]{2,}+|[A-Z0-9]?(?=\())"  # also with a prefix, as Py_EXPORT
    r"|__(?:[a-z_]++(?= ?\(\()|declspec|stdcall|cdecl))"
)
_USE = re.compile(rf"\b({_CAPITALS})\b([ \t]*{_ARGUMENTS})?+(?=\s*+([A-Za-z_{{}}~;>*]|\[\[|->|\Z))")

_TYPE_WORDS = "void|char|short|int|long|float|double|signed|unsigned|bool|auto"
_SPECIFIERS = "static|inline|extern|constexpr|explicit|virtual|friend|typedef|struct|class|union|enum"
_STATEMENTS = "template|namespace|using|public|private|protected|return|if|for|while|switch|do|case|default|typename"
# What may follow a use, to show that it is not the type of a declaration.
_NOT_ITS_NAME = re.compile(
    rf"\s*(?:(?:{_TYPE_WORDS}|{_SPECIFIERS}|{_STATEMENTS})\b|~|\[\["
    rf"|{_CAPITALS}(?:[ \t]*{_ARGUMENTS}\s*[A-Za-z_]|[ \t]*\n)"
    r"|(?:const\s+)?(?!operator|const\b|volatile\b)\w++(?:::\w++)*+(?:[\s*&]++[A-Za-z_]|\s*<|[\s*&]++\(\*))"
)
_NAME = re.compile(r"\s*(?:(\w+)::)*(\w++)\s*([(;=,\[])")
_CLASS_HEAD = re.compile(rf"\s*(?:{_CAPITALS}\s+)?(?!final\b)\w++\s*(?:final\b|[{{<]|:(?!:))")
_RESERVED = re.compile(rf"\s*(?:__|{_CAPITALS}\b)")
_DECLARED = re.compile(r"(?:[\w*] +\**(?!else|return|do\b)\w+|\(\*\w+\))\Z")
_CLASS = re.compile(rf"\b(?:class|struct)\s+(?:{_CAPITALS}\s+)?(\w+)\s*(?:final\b|[{{:<])")
_POINTER = re.compile(r"\s*\*\s*\w*\s*\)\s*\(")
_WRAPPED = re.compile(r"\((?!new\b|throw\b)\w[\w\s*]*[\s*]\w+\(")
_ENUM_HEAD = re.compile(r"\benum\b[^;{}]*\{\Z")
_TAKES_A_TYPE = re.compile(rf"[(,]\s*(?:const )?(?:{_TYPE_WORDS})\b[\w\s*&]*[,)]")
_CAST = re.compile(r"(?<!\w)\([\w\s*&:<>]*\)\Z")
_LAST_WORD = re.compile(r"(\w*)[\s*&]*\Z")
_NOT_A_TYPE = re.compile(rf"{_SPECIFIERS}|{_STATEMENTS}|const|volatile|else|new|mutable|register|")
_LOOKBEHIND_CHARACTERS = 48


def remove_macro_uses(code: str) -> tuple[str, list[Reference]]:
    """Returns the code without such macro uses, and references to the names that were removed."""
    pieces: list[str] = []
    removed: list[Reference] = []
    classes = set(_CLASS.findall(code))
    position, line = 0, 1
    before = ""  # the end of what has been kept
    for match in _USE.finditer(code):
        kept = code[position : match.start()]
        before = (before + kept).rstrip()[-_LOOKBEHIND_CHARACTERS:]
        line += kept.count("\n")
        replacement = _replacement(match, before, classes)
        if replacement is None:
            replacement = match[0]
        else:
            removed += scan_references(match[1] if "(" in replacement else match[0], line)
        pieces += (kept, replacement, newlines_only(match[0])[replacement.count("\n") :])
        before += f" {replacement}"
        line += match[0].count("\n")
        position = match.end()
    return "".join(pieces) + code[position:], removed


def _replacement(match: re.Match[str], before: str, classes: set[str]) -> str | None:
    """The text to put in place of a macro use, or None to leave it. `before` is the end of the code kept so far."""
    name, arguments, following = match[1], match[2] or "", match[3]
    is_first = before[-1:] in ("", ";", "{", "}")
    is_unindented = match.string[match.start() - 1 : match.start()] in ("", "\n")
    if before.endswith(" if") and arguments:  # if CONSTEXPR (condition)
        return arguments
    if is_first and is_unindented and arguments and _WRAPPED.match(arguments):  # EXPORT(void f(int));
        return arguments[1:-1]
    if is_first and following == "{":  # TEST(suite, name) {, and indented, FOR_EACH(item, list) {
        return _function_header(name, arguments) if is_unindented and arguments else "" if "_" in name else None
    if is_first and following == ";" and "_" in name and _TAKES_A_TYPE.search(arguments):  # DECLARE_KIND(int, 1);
        return ""
    if arguments.startswith("((") and following == ";" and len(name) < 4 and _DECLARED.search(before):  # f OF((int));
        return arguments[1:-1]
    is_trailing = before.endswith((")", ") const", "noexcept", "override")) and not _CAST.search(before)
    if following in ("{", ";", "->") or (is_trailing and _RESERVED.match(match.string, match.end())):
        return "" if is_trailing else None  # void f() NOEXCEPT;
    if following in ("}", ""):  # the last members of a struct or an enum
        is_list = before[-1:] == "," or _ENUM_HEAD.search(before)
        return "" if (arguments if is_list else is_first) else None
    if following == ">":  # template <class T, ENABLE_IF(condition)>
        return name if arguments and before[-1:] in ",<" else None
    if following == "*":  # int (WINAPI *pointer)(void);
        return "" if before[-1:] == "(" and not arguments and _POINTER.match(match.string, match.end()) else None
    return _replacement_before_word(match, before, classes)


def _replacement_before_word(match: re.Match[str], before: str, classes: set[str]) -> str | None:
    """`_replacement` for a use that is followed by a word."""
    code, end, arguments = match.string, match.end(), match[2]
    if before.endswith(("class", "struct", "union")):  # class EXPORT Name {
        return "" if _CLASS_HEAD.match(code, end) or (arguments and "_" in match[1]) else None
    if _NOT_ITS_NAME.match(code, end):  # EXPORT int f();
        return ""
    declared = _NAME.match(code, end)
    if declared is None:
        return "" if arguments and len(match[1]) > 1 and before[-1:] in ";{}" else None
    scope, name, after = declared.groups()
    last = _LAST_WORD.search(before)
    if last and not _NOT_A_TYPE.fullmatch(last[1]):  # int WINAPI f();
        return ""
    if after == "(" and (name == scope or name in classes):  # EXPORT Constructor();
        return ""
    if not arguments:
        return None
    is_on_own_line = "\n" in code[end : declared.start(2)] and (after != "(" or name.isupper())
    return "" if is_on_own_line else "int"  # a statement without its semicolon, or EXPORT(int) f();


def _function_header(name: str, arguments: str) -> str:
    """A function header that stands in for a macro that defines one, such as `TEST(suite, name)`."""
    words = re.findall(r"\w+", arguments)
    if name.endswith(("TEST_F", "TEST_P")) and len(words) == 2:  # GoogleTest: a method of the fixture
        return f"static void {words[0]}::{name}_{words[1]}()"
    return f"static void {'_'.join((name, *words))}()"
