"""Finds secrets in text. `redact` is generous, for what is stored; `secrets` is strict, for what is reported."""

import os
from collections.abc import Iterator
from typing import NamedTuple

MARK = "[redacted]"

# Each pattern starts with fixed text and bounds its repeats, so that a megabyte of base64 is searched in linear time.
_TOKENS = {
    "AWS access key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{20,255}|github_pat_\w{22,255}",
    "GitLab token": r"gl(?:pat|rt|dt|ptt)-[\w-]{20,255}",
    "Slack token": r"xox[abeoprs]-[A-Za-z0-9-]{10,255}|xapp-\d-[A-Za-z0-9-]{10,255}",
    "Slack webhook": r"hooks\.slack\.com/services/T\w{5,20}/B\w{5,20}/\w{16,64}",
    "Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{10,255}|whsec_[A-Za-z0-9]{24,255}",
    "API key": r"sk-(?:(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{16,255}|[A-Za-z0-9]{20,255})",
    "Google key": r"AIza[\w-]{35}|ya29\.[\w-]{20,2048}|GOCSPX-[\w-]{20,64}",
    "registry token": r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40,1024}|hf_[A-Za-z0-9]{30,64}|dckr_pat_[\w-]{20,64}",
    "SendGrid key": r"SG\.[\w-]{16,64}\.[\w-]{16,64}",
    "Vault token": r"hv[sb]\.[\w-]{24,1024}",
    "JSON web token": r"(?<!-)eyJ[\w-]{8,2048}+\.eyJ[\w-]{4,8192}+\.[\w-]{0,2048}",
}
# What is left of a token when a test runner shortens it.
_SHORTENED = (
    r"(?<![\w-])(?:gh[pousr]_|github_pat_|glpat-|xox[abeoprs]-|[sr]k[-_]|AKIA|AIza|eyJ)[\w-]{4,200}+\.\.\.[\w.-]{0,200}"
)
_KEY_START = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_KEY_END = r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_IN_ADDRESS = r"://[^\s/:@'\"]{0,128}:(?P<value>[^\s/'\"]{1,256})@"
_IN_HEADER = (
    r"(?i:authorization\\?['\"]?\]?\s{0,4}[:=]\s{0,4}\\?['\"]?(?:basic|token|digest|bearer)|\bbearer)"
    r" {1,4}(?P<value>[\w.~+/=-]{8,4096})"
)
_NAMES = (
    r"passw(?:or)?d|passphrase|[_.-]pass|[_.-]pwd|secret|token|credentials?|"
    r"(?:api|access|account|private|secret|signing|encryption|auth|master|license)[_.-]?key(?:[_-]base)?"
)
_ASSIGNED = (
    rf"(?i:{_NAMES})(?:\\?['\"]\]?)?(?:: {{0,2}}(?:str|string|String))?[ \t]{{0,8}}(?::=|=>|[:=]=?=?)[ \t]{{0,8}}"
    r"(?:b?\\?(?P<quote>['\"`])(?P<quoted>[^\n]{1,1024}?)\\?(?P=quote)|['\"]?(?P<value>[^\s'\"`,;&]{1,1024}))"
)
_AS_FLAG = r"--(?i:password|token|secret|api-key) {1,4}(?P<value>[^\s'\"-]\S{3,1024})"
_STAND_INS = ("example", "sample", "dummy", "placeholder", "changeme", "your", "fake", "xxxx", "redacted", "....")
_NO_VALUE = frozenset({"none", "null", "nil", "true", "false", "undefined", "str", "string", "required", "missing"})


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def redact(text: str) -> str:
    """The text with every likely secret, and the value of every secret environment variable, replaced by a mark."""
    pieces, at = [], 0
    for _, start, end in sorted((*_found(text, strict=False), *_of_environment(text)), key=lambda one: one.start):
        if start >= at:
            pieces += [text[at:start], MARK]
        at = max(at, end)
    return "".join(pieces) + text[at:]


def secrets(text: str) -> list[Secret]:
    """What is most probably a real secret, in order. Placeholders and plain words are left out."""
    kept: list[Secret] = []
    for secret in sorted(_found(text, strict=True), key=lambda one: one.start):
        value = text[secret.start : secret.end].lower()
        if not (kept and secret.start < kept[-1].end) and not any(word in value[:80] for word in _STAND_INS):
            kept.append(secret)
    return kept


def _found(text: str, strict: bool) -> Iterator[Secret]:
    import re

    kinds = list(_TOKENS)
    # An escape such as `\n` in a quoted string may come right before a token.
    tokens = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?:" + "|".join(f"({shape})" for shape in _TOKENS.values()) + ")"
    for found in re.finditer(tokens, text):
        yield Secret(kinds[(found.lastindex or 1) - 1], *found.span())
    yield from (Secret("token", *found.span()) for found in re.finditer(_SHORTENED, "" if strict else text))
    end = 0
    for found in re.finditer(_KEY_START, text):
        if found.start() >= end:
            last = re.compile(_KEY_END).search(text, found.end(), found.end() + 20_000)
            body = re.compile(r"(?:(?:\s|\\[nr]){1,40}[A-Za-z0-9+/=]{16,})*").match(text, found.end())
            end = last.end() if last else body.end() if body else found.end()
            if not strict or re.search(r"[A-Za-z0-9+/]{16}", text[found.end() : end]):
                yield Secret("private key", found.start(), end)
    for kind, shape in (("password in an address", _IN_ADDRESS), ("credential", _IN_HEADER), ("credential", _AS_FLAG)):
        for found in re.finditer(shape, text):
            value = found["value"]
            is_word = shape == _IN_HEADER and found[0][0] in "bB" and value.isalpha() and value.islower()
            if _looks_random(value, 8) if strict else value != MARK and not is_word:
                yield Secret(kind, *found.span("value"))
    for found in re.finditer(_ASSIGNED, text):
        part = "quoted" if found["quoted"] else "value"
        value = found[part]
        if strict:
            wanted = _looks_random(value, 12) and (part == "quoted" or "." not in value)
        else:
            wanted = len(value) > 3 and value.lower() not in _NO_VALUE and not value.startswith(MARK)
            # A parser's "unexpected token: name" is a message, and says what failed.
            wanted = wanted and not (found[0].startswith("token:") and value.isalpha() and len(value) < 16)
        if wanted:
            yield Secret("credential", *found.span(part))


def _looks_random(value: str, shortest: int) -> bool:
    """Letters mixed with digits, and no sign of code or of a template."""
    return (
        len(value) >= shortest
        and len(set(value)) >= 7
        and any(map(str.isdigit, value))
        and any(map(str.isalpha, value))
        and not any(letter in " <>(){}[]" for letter in value)
        and not value.startswith(("$", "%", "/", "./", "http"))
    )


def _of_environment(text: str) -> Iterator[Secret]:
    import re

    for name, value in os.environ.items():
        if len(value) < 8 or value[:6] not in text or value.startswith(("/", "~")):
            continue
        if re.search(rf"(?i)(?:{_NAMES}|_key)(?:_|$)", name):
            shortened = rf"{re.escape(value[:6])}\S{{0,200}}?\.\.\.\S{{0,200}}?{re.escape(value[-4:])}"
            yield from (Secret(name, *found.span()) for found in re.finditer(f"{re.escape(value)}|{shortened}", text))
