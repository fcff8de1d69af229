"""Error signatures: hashes that stay the same when an error recurs with other times, paths or addresses."""

import hashlib
import re

from foreknow.base.redact import redact

_LONGEST = 20_000  # characters read from each end
_COLOUR = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\))")
_PATH = re.compile(
    r"(?<![\w./\\-])(?:file://|[A-Za-z]:|~|\.{0,2})[\\/]{1,2}(?:[^\s\\/:'\"()<>,]+[\\/]{1,2})+([\w.@+-]*)"
)
_TEMPORARY = re.compile(r"(?i)[\\/](?:te?mp\w*|var/folders|private/var)[\\/]")
_SOURCE = re.compile(r"[A-Za-z_][\w.-]*\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|cs|rb|php|swift|c|cc|cpp|h)")
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_VARYING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b", "<id>"),
        (r"\b\d{4}[-/]\d\d[-/]\d\d(?:T|\b)", "<date> "),
        (
            rf"\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\w*,? )?(?:\d\d? {_MONTH} \d{{4}}|{_MONTH} +\d\d?(?:,? \d{{4}})?)\b",
            "<date>",
        ),
        (r"(?<![\w:.])\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z| ?[+-]\d\d:?\d\d| ?[AP]M)?", "<time>"),
        (r"(?<=<time>) (?:[A-Z]{3,4} )?20\d\d\b", ""),
        (r"\bdatetime\([\d, ]+", "datetime(<time>"),
        (r"\b1\d{9}(?:\d{3}){0,3}(?:\.\d+)?\b", "<time>"),
        (r"\b(?:\d+h)?(?:\d+m ?)?\d+(?:\.\d+)? ?(?:[nuµm]?s|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?)\b", "<duration>"),
        (r"\b0x[0-9a-fA-F]{3,}\b|(?<=\+)0x[0-9a-f]+|(?<=\w@)[0-9a-f]{5,16}\b", "<address>"),
        (r"(?:\b\d{1,3}(?:\.\d{1,3}){3}|\blocalhost|\[::1?\]|::[:1])(?::\d+|', \d+)?", "<host>"),
        (
            r"(?i)\b(lines?|ln|col(?:umn)?|pid|port|process|thread|goroutine|worker|seed|id)([ =:#'-]{1,3})\d+",
            r"\1\2<n>",
        ),
        (r"(?<=') \(\d+\)(?= panicked)", ""),
        (r"(\.[A-Za-z]\w{0,9}|<anonymous>|<tmp>|node:[\w/]+)(?:(?::\d+){1,2}|\(\d+(?:, ?\d+)?\)|:\[\d+,\d+\])", r"\1"),
        (r"(?m)^[ \t>]*\d+ +\|", "|"),
        (r"\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{12,}\b", "<id>"),
        (r"\s+", " "),
    )
]


def signature(error: str, *place: str) -> str:
    """Returns the hash of a normalised error. `place` is what else tells failures apart: a test, a file, a symbol."""
    text = "\0".join([normalise(error), *filter(None, place)])
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:16]


def normalise(error: str) -> str:
    """Returns an error without secrets, times, addresses, folders, temporary names and line numbers."""
    text = _PATH.sub(_shorten_path, _redacted_ends(error))
    for pattern, replacement in _VARYING:
        text = pattern.sub(replacement, text)
    return text.strip()


def summary(error: str) -> str:
    """Returns the line that says what went wrong, without secrets. In a Python traceback that is the last one."""
    lines = [line.strip() for line in _redacted_ends(error).split("\n") if line.strip()] or [""]
    error_lines = [line for line in lines if re.search(r"(?:Error|Exception|\berror|panic\w*|FAIL\w*)\b[^(]", line)]
    return (error_lines or lines)[-1 if "Traceback (most" in error else 0][:300]


def uncoloured(text: str) -> str:
    """Returns text without terminal escape sequences."""
    return _COLOUR.sub("", text) if "\x1b" in text else text


def _shorten_path(path: re.Match[str]) -> str:
    name = path[1]
    if _TEMPORARY.search(path[0]):
        return name if _SOURCE.fullmatch(name) and not name.startswith("tmp") else "<tmp>"
    # Without an extension it may be a route, which says what failed.
    return name if "." in name else path[0]


def _redacted_ends(error: str) -> str:
    """Returns an error without secrets or colours, and without its middle if it is very long."""
    if len(error) > 2 * _LONGEST:
        # Whole words only, since a secret that is cut in two would not be recognised.
        error = f"{error[:_LONGEST].rpartition(' ')[0]}\n{error[-_LONGEST:].partition(' ')[2]}"
    return redact(uncoloured(error))
