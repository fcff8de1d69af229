"""Finds secrets by their own shape, or by the name that they are assigned to."""

import re
from collections.abc import Iterator

from foreknow.base.redact import values

SecretSpan = tuple[str, int, int]  # the kind, the start and the end

# Each pattern starts with fixed text and bounds its repeats, so that a megabyte of base64 is searched in linear time.
# Compiling takes longer than most searches, so a pattern is used only on text that has one of the words beside it.
_TOKENS = {
    "AWS access key": ("AKIA ASIA ABIA ACCA", r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])"),
    "GitHub token": ("ghp_ gho_ ghu_ ghs_ ghr_ _pat_", r"gh[pousr]_[A-Za-z0-9]{20,255}|github_pat_\w{22,255}"),
    "GitLab token": ("glpat- glrt- gldt- glptt-", r"gl(?:pat|rt|dt|ptt)-[\w-]{20,255}"),
    "Slack token": ("xox xapp-", r"xox[abeoprs]-[A-Za-z0-9-]{10,255}|xapp-\d-[A-Za-z0-9-]{10,255}"),
    "Slack webhook": ("hooks.slack", r"hooks\.slack\.com/services/T\w{5,20}/B\w{5,20}/\w{16,64}"),
    "Stripe key": ("k_live_ k_test_ whsec_", r"[sr]k_(?:live|test)_[A-Za-z0-9]{10,255}|whsec_[A-Za-z0-9]{24,255}"),
    "API key": ("sk-", r"sk-(?:(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{16,255}|[A-Za-z0-9]{20,255})"),
    "Google key": ("AIza ya29. GOCSPX-", r"AIza[\w-]{35}|ya29\.[\w-]{20,2048}|GOCSPX-[\w-]{20,64}"),
    "registry token": (
        "npm_ pypi- hf_ dckr_",
        r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40,1024}|hf_[A-Za-z0-9]{30,64}|dckr_pat_[\w-]{20,64}",
    ),
    "SendGrid key": ("SG.", r"SG\.[\w-]{16,64}\.[\w-]{16,64}"),
    "Vault token": ("hvs. hvb.", r"hv[sb]\.[\w-]{24,1024}"),
    "JSON web token": (".eyJ", r"(?<!-)eyJ[\w-]{8,2048}+\.eyJ[\w-]{4,8192}+\.[\w-]{0,2048}"),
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
_AS_FLAG = r"--(?P<name>(?i:password|token|secret|api-key)) {1,4}(?P<value>[^\s'\"-]\S{3,1024})"
# These are looked for in lower case, one at a time, which is many times quicker than one pattern for all.
_NAME_PARTS = ("pass", "pwd", "secret", "token", "credential", "key", "auth", "salt")
_NAME_BEFORE = r"[A-Za-z0-9_.-]{0,60}\Z"
_QUOTED = r"[bru@]?\\?(?P<quote>['\"`])(?P<quoted>[^\n]{0,1024}?)\\?(?P=quote)"
_AFTER_NAME = (
    r"(?P<rest>[A-Za-z0-9_-]{0,40}+)(?:"
    r"(?:\\?['\"]\]?)?(?::? {0,2}&?(?:'static )?(?:str|string|String)\b|\[\])?"
    r"(?P<sign>[ \t]{0,40}(?::=|=>|[:=]=?=?)[ \t]{0,40})"
    rf"(?:{_QUOTED}|['\"]?(?P<value>[^\s'\"`,;&]{{1,1024}}))"
    # define("NAME", "x"), getenv("NAME", "x"), env["NAME"] || "x", key="NAME" value="x", #define NAME "x"
    r"|(?:['\"](?:, ?(?:default ?[=:] ?)?|[\])] ?(?:\|\||\?\?|or) ?| value=)| (?:\|\||\?\?) | )"
    r"(?P<mark>['\"])(?P<argument>[^\s'\"]{6,1024})(?P=mark)"
    r"|>(?P<element>[^\s<>]{4,1024})</"
    r"|(?: is| to)? (?P<prose>[^\s'\"`,;]{8,256}))"
)


def find(text: str, strict: bool = False, is_settings: bool = False) -> Iterator[SecretSpan]:
    """The secrets in a text, in no order and perhaps overlapping.

    `strict` leaves out doubtful ones. With `is_settings`, a value without quotes counts as a literal, not as code.
    """
    yield from _tokens(text, strict)
    yield from _private_keys(text, strict)
    yield from _in_requests(text, strict)
    yield from _in_assignments(text, strict, is_settings)


def _tokens(text: str, strict: bool) -> Iterator[SecretSpan]:
    kinds = [kind for kind, (words, _) in _TOKENS.items() if any(word in text for word in words.split())]
    # An escape such as `\n` in a quoted string may come right before a token.
    tokens = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?:" + "|".join(f"({_TOKENS[kind][1]})" for kind in kinds) + ")"
    for match in re.finditer(tokens, text) if kinds else ():
        yield kinds[(match.lastindex or 1) - 1], *match.span()
    if not strict and "..." in text:
        yield from (("token", *match.span()) for match in re.finditer(_SHORTENED, text))


def _private_keys(text: str, strict: bool) -> Iterator[SecretSpan]:
    end = 0
    for match in re.finditer(_KEY_START, text) if "PRIVATE KEY" in text else ():
        if match.start() >= end:
            last = re.compile(_KEY_END).search(text, match.end(), match.end() + 20_000)
            body = re.compile(r"(?:(?:\s|\\[nr]){1,40}[A-Za-z0-9+/=]{16,})*").match(text, match.end())
            end = last.end() if last else body.end() if body else match.end()
            if re.search(r"[A-Za-z0-9+/]{16}", text[match.end() : end]):
                yield "private key", match.start(), end


def _in_requests(text: str, strict: bool) -> Iterator[SecretSpan]:
    shapes = (
        ("password in an address", _IN_ADDRESS, ("://",)),
        ("credential", _IN_HEADER, ("author", "bearer")),
        ("credential", _AS_FLAG, ("--",)),
    )
    lower = text.lower()
    for kind, shape, starts in shapes:
        for match in re.finditer(shape, text) if any(start in lower for start in starts) else ():
            value = match["value"]
            if strict:
                is_secret = values.has_letters_and_digits(value, 8)
            elif shape == _IN_ADDRESS:
                is_secret = not values.is_ordinary(value)
            elif shape == _IN_HEADER:
                is_secret = values.is_secret("token", value.rstrip("."), is_literal=False)
            else:
                is_secret = values.is_secret(match["name"], value.rstrip(".,;"), is_literal=False)
            if is_secret:
                yield kind, *match.span("value")


def _in_assignments(text: str, strict: bool, is_settings: bool) -> Iterator[SecretSpan]:
    lower = text.encode("ascii", "replace").lower().decode()  # `str.lower` may change the length
    for part in (part for part in _NAME_PARTS if part in lower):
        before, after = re.compile(_NAME_BEFORE), re.compile(_AFTER_NAME)
        position = -1
        while (position := lower.find(part, position + 1)) >= 0:
            match = after.match(text, position + len(part))
            if match and (start := before.search(text, max(0, position - 60), position)):
                name = text[start.start() : match.end("rest")]
                if span := _secret_value_span(name, match, strict, is_settings):
                    yield "credential", *span


def _secret_value_span(name: str, match: re.Match[str], strict: bool, is_settings: bool) -> tuple[int, int] | None:
    """The span of what follows the name, if that is a secret."""
    group = next(
        candidate for candidate in ("quoted", "value", "argument", "element", "prose") if match[candidate] is not None
    )
    value = match[group] if group in ("quoted", "argument") else match[group].rstrip(".:)]}\\")
    if not values.is_secret_name(name):
        is_secret = not strict and values.may_be_secret_name(name) and values.looks_random(value, 16)
    elif strict:
        is_plain = group == "quoted" or (group == "value" and "." not in value)
        is_secret = is_plain and values.has_letters_and_digits(value, 12)
    elif group in ("prose", "argument"):
        is_secret = values.looks_random(value, 8) and not values.is_code(value)
    else:
        in_shell = name.isupper() and match["sign"] == "="
        is_secret = values.is_secret(name, value, group != "value" or is_settings or in_shell)
    return (match.start(group), match.start(group) + len(value)) if is_secret else None
