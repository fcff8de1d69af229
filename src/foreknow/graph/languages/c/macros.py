"""Takes out the uses of macros that no grammar can parse, judging by the words around them.

A macro is defined in another file as a rule, so only convention tells it: its name is in capitals.
"""

import re

from foreknow.graph.languages.c.preprocessor import blank, mentions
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
_BEHIND = 48


def without_macros(code: str) -> tuple[str, list[Reference]]:
    """The code, and the names that were taken out of it."""
    pieces: list[str] = []
    taken: list[Reference] = []
    classes = set(_CLASS.findall(code))
    position, line = 0, 1
    before = ""  # the end of what has been kept
    for match in _USE.finditer(code):
        kept = code[position : match.start()]
        before = (before + kept).rstrip()[-_BEHIND:]
        line += kept.count("\n")
        instead = _instead(match, before, classes)
        if instead is None:
            instead = match[0]
        else:
            taken += mentions(match[1] if "(" in instead else match[0], line)
        pieces += (kept, instead, blank(match[0])[instead.count("\n") :])
        before += f" {instead}"
        line += match[0].count("\n")
        position = match.end()
    return "".join(pieces) + code[position:], taken


def _instead(match: re.Match[str], before: str, classes: set[str]) -> str | None:
    """What to write for a use, or None to leave it."""
    name, arguments, following = match[1], match[2] or "", match[3]
    is_first = before[-1:] in ("", ";", "{", "}")
    is_unindented = match.string[match.start() - 1 : match.start()] in ("", "\n")
    if before.endswith(" if") and arguments:  # if CONSTEXPR (condition)
        return arguments
    if is_first and is_unindented and arguments and _WRAPPED.match(arguments):  # EXPORT(void f(int));
        return arguments[1:-1]
    if is_first and following == "{":  # TEST(suite, name) {, and indented, FOR_EACH(item, list) {
        return _function(name, arguments) if is_unindented and arguments else "" if "_" in name else None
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
    return _before_a_word(match, before, classes)


def _before_a_word(match: re.Match[str], before: str, classes: set[str]) -> str | None:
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
    is_apart = "\n" in code[end : declared.start(2)] and (after != "(" or name.isupper())
    return "" if is_apart else "int"  # a statement without its semicolon, or EXPORT(int) f();


def _function(name: str, arguments: str) -> str:
    words = re.findall(r"\w+", arguments)
    if name.endswith(("TEST_F", "TEST_P")) and len(words) == 2:  # GoogleTest: a method of the fixture
        return f"static void {words[0]}::{name}_{words[1]}()"
    return f"static void {'_'.join((name, *words))}()"
