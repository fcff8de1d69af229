"""Finds the frames of stack traces, and the places of compiler errors, in the formats that common tools print."""

import re

from foreknow.base.named_tuple import NamedTuple

_MOST_FRAMES = 40
_PATH = r"(?<![^\s(\"'@\[])(?P<path>[^\s()\"'@\[]{1,300}\.[A-Za-z]{1,6})"
# Each format, with a text that its lines must have and whether its innermost frame comes last. The patterns stay
# strings, so that only those are compiled which a task may need.
_FORMATS = (
    ('File "', r'File "(?P<path>[^"\n]{1,300})", line (?P<line>\d{1,8})(?:, in (?P<name>\w+))?', True),
    (" in ", rf"^\s*(?:File )?{_PATH}(?::(?P<line>\d{{1,8}})[,:]?)? in (?P<name>[\w.]+)", True),  # IPython, pytest
    (".py:", r"^(?P<path>\S{1,300}\.py):(?P<line>\d{1,8}): ?(?P<name>)", True),  # pytest
    ("at ", r"\bat (?P<name>[\w$.<>/@]{1,300})\((?P<path>\w+\.\w+):(?P<line>\d{1,8})\)", False),  # the JVM
    (":in ", rf"{_PATH}:(?P<line>\d{{1,8}}):in [`'](?:[\w ()]{{1,24}} in )?(?P<name>[\w.:#]*)", False),  # Ruby
    (".swift, ", r"\b(?P<path>[\w/-]{1,300}\.swift), line (?P<line>\d{1,8})(?P<name>)", False),
    # Most runtimes and compilers. Maven prints `A.java:[12,5]`, and Kotlin `a.kt: (12, 5)`.
    (".", rf"{_PATH}(?::line |:\[?|: \(| on line |\()(?P<line>\d{{1,8}})\b(?P<name>)", False),
    # Native frames without debug information, from glibc or gdb, and Rust's: only the function is known.
    ("0x", r"(?P<path>)(?P<line>)(?:\(|^\s*#\d+ +0x\w+ in )(?P<name>\w+)(?:\+0x\w+\)| \()", False),
    ("::", r"(?P<path>)(?P<line>)^\s*\d+: +(?:0x\w+ - )?(?P<name>\w+(?:::\w+)+)", False),
)
_MAY_BE_A_FRAME = r"\d|\.\w+ in "
_LINK = r"://[^\s/]+/\S{1,200}?/(?:blob|blame)/[^\s/]+/([\w./-]{1,300}\w)(?:#L(\d{1,8}))?"


class StackFrame(NamedTuple):
    path: str  # as printed, with `/`; empty if only the function is given
    line: int  # 0 if not given
    name: str  # of the function, if given


def find_frames(text: str) -> list[StackFrame]:
    """Returns any GitHub or GitLab links to a file, then the stack frames, innermost first."""
    linked = [StackFrame(path, int(line or 0), "") for path, line in (re.findall(_LINK, text) if "://" in text else ())]
    innermost_first: list[StackFrame] = []
    innermost_last: list[StackFrame] = []
    for line in text.split("\n"):
        if matched := _match_frame(line):
            match, is_innermost_last = matched
            path, (*package, name) = match["path"].replace("\\", "/"), _qualified_name(match["name"] or "")
            if "/" not in path and path.endswith((".java", ".kt", ".scala")) and package:
                path = "/".join([*package[:-1], path])
            (innermost_last if is_innermost_last else innermost_first).append(
                StackFrame(path, int(match["line"] or 0), name)
            )
    return list(dict.fromkeys([*linked, *reversed(innermost_last), *innermost_first]))[:_MOST_FRAMES]


def without_path(line: str) -> str:
    """Returns the line without the path of its stack frame, if it has one."""
    matched = _match_frame(line)
    return line[: matched[0].start("path")] + line[matched[0].end("path") :] if matched else line


def _qualified_name(printed: str) -> list[str]:
    """Returns the parts of a function's name, without a Java module before it or Rust's hash after it."""
    *parts, last = printed.rpartition("/")[2].replace("::", ".").replace("#", ".").split(".")
    return parts if parts and len(last) == len("h0123456789abcdef") and last[0] == "h" else [*parts, last]


def _match_frame(line: str) -> tuple[re.Match[str], bool] | None:
    if len(line) < 1000 and re.search(_MAY_BE_A_FRAME, line):
        for mark, pattern, is_innermost_last in _FORMATS:
            if mark in line and (match := re.search(pattern, line)):
                return match, is_innermost_last
    return None
