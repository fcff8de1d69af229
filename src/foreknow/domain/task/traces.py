"""The frames of the stack traces in a text, in the forms that the common runtimes print."""

import re
from typing import NamedTuple

_MOST_FRAMES = 40
_PATH = r"(?<![^\s(\"'@\[])(?P<path>[^\s()\"'@\[]{1,300}\.[A-Za-z]{1,6})"
# Each form, with whether its innermost frame comes last.
_FORMS = (
    (re.compile(r'File "(?P<path>[^"\n]{1,300})", line (?P<line>\d{1,8})(?:, in (?P<name>\w+))?'), True),
    (re.compile(rf"^\s*(?:File )?{_PATH}(?::(?P<line>\d{{1,8}})[,:]?)? in (?P<name>[\w.]+)"), True),  # IPython, pytest
    (re.compile(r"^(?P<path>\S{1,300}\.py):(?P<line>\d{1,8}): ?(?P<name>)"), True),  # pytest
    (re.compile(r"\bat (?P<name>[\w$.<>/]{1,300})\((?P<path>\w+\.\w+):(?P<line>\d{1,8})\)"), False),  # the JVM
    (re.compile(rf"{_PATH}(?::line |:| on line |\()(?P<line>\d{{1,8}})\b(?P<name>)"), False),
)
_LINK = re.compile(r"://[^\s/]+/\S{1,200}?/(?:blob|blame)/[^\s/]+/([\w./-]{1,300}\w)(?:#L(\d{1,8}))?")


class Frame(NamedTuple):
    path: str  # as printed, with `/`
    line: int  # 0 if not given
    name: str  # of the function, if given


def frames(text: str) -> list[Frame]:
    """Innermost first, after any links to a file's page, as GitHub and GitLab make them."""
    linked = [Frame(path, int(line or 0), "") for path, line in _LINK.findall(text)]
    outward: list[Frame] = []
    inward: list[Frame] = []
    for line in text.split("\n"):
        if found := _frame_in(line):
            match, is_inward = found
            path, (*package, name) = match["path"].replace("\\", "/"), (match["name"] or "").split(".")
            if "/" not in path and path.endswith((".java", ".kt", ".scala")):
                path = "/".join([*package[:-1], path])
            (inward if is_inward else outward).append(Frame(path, int(match["line"] or 0), name))
    return list(dict.fromkeys([*linked, *reversed(inward), *outward]))[:_MOST_FRAMES]


def without_path(line: str) -> str:
    found = _frame_in(line)
    return line[: found[0].start("path")] + line[found[0].end("path") :] if found else line


def _frame_in(line: str) -> tuple[re.Match[str], bool] | None:
    if "." in line and len(line) < 1000:
        for form, is_inward in _FORMS:
            if match := form.search(line):
                return match, is_inward
    return None
