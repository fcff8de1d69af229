"""Finds the frames of stack traces in a text, in the formats that the common runtimes print."""

import re

from foreknow.base.named_tuple import NamedTuple

_MOST_FRAMES = 40
_PATH = r"(?<![^\s(\"'@\[])(?P<path>[^\s()\"'@\[]{1,300}\.[A-Za-z]{1,6})"
# Each format, with whether its innermost frame comes last.
_FORMATS = (
    (re.compile(r'File "(?P<path>[^"\n]{1,300})", line (?P<line>\d{1,8})(?:, in (?P<name>\w+))?'), True),
    (re.compile(rf"^\s*(?:File )?{_PATH}(?::(?P<line>\d{{1,8}})[,:]?)? in (?P<name>[\w.]+)"), True),  # IPython, pytest
    (re.compile(r"^(?P<path>\S{1,300}\.py):(?P<line>\d{1,8}): ?(?P<name>)"), True),  # pytest
    (re.compile(r"\bat (?P<name>[\w$.<>/]{1,300})\((?P<path>\w+\.\w+):(?P<line>\d{1,8})\)"), False),  # the JVM
    (re.compile(rf"{_PATH}(?::line |:| on line |\()(?P<line>\d{{1,8}})\b(?P<name>)"), False),
)
_LINK = re.compile(r"://[^\s/]+/\S{1,200}?/(?:blob|blame)/[^\s/]+/([\w./-]{1,300}\w)(?:#L(\d{1,8}))?")


class StackFrame(NamedTuple):
    path: str  # as printed, with `/`
    line: int  # 0 if not given
    name: str  # of the function, if given


def find_frames(text: str) -> list[StackFrame]:
    """Returns any GitHub or GitLab links to a file, then the stack frames, innermost first."""
    linked = [StackFrame(path, int(line or 0), "") for path, line in _LINK.findall(text)]
    innermost_first: list[StackFrame] = []
    innermost_last: list[StackFrame] = []
    for line in text.split("\n"):
        if matched := _match_frame(line):
            match, is_innermost_last = matched
            path, (*package, name) = match["path"].replace("\\", "/"), (match["name"] or "").split(".")
            if "/" not in path and path.endswith((".java", ".kt", ".scala")):
                path = "/".join([*package[:-1], path])
            (innermost_last if is_innermost_last else innermost_first).append(
                StackFrame(path, int(match["line"] or 0), name)
            )
    return list(dict.fromkeys([*linked, *reversed(innermost_last), *innermost_first]))[:_MOST_FRAMES]


def without_path(line: str) -> str:
    """Returns the line without the path of its stack frame, if it has one."""
    matched = _match_frame(line)
    return line[: matched[0].start("path")] + line[matched[0].end("path") :] if matched else line


def _match_frame(line: str) -> tuple[re.Match[str], bool] | None:
    if "." in line and len(line) < 1000:
        for pattern, is_innermost_last in _FORMATS:
            if match := pattern.search(line):
                return match, is_innermost_last
    return None
