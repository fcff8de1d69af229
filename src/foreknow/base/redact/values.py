"""Tells a secret value from a word, a number, a placeholder or a piece of code, by its text and its name."""

import re
from collections.abc import Mapping
from functools import lru_cache

_SECRET_NAME = (
    r"(?:passw(?:or)?d|passphrase|passcode|_pass|_pwd|_pw|secret|token|credentials?|^_auth|basic_auth|_salt|"
    r"(?:api|app|access|account|private|secret|signing|encryption|auth|master|licen[cs]e|client)_?key(?:_base|_data)?)"
    r"(?:_(?:\d+|value|prod|production|live|staging|dev|test|old|new))?$"
)
_MAY_BE_SECRET = r"(?:^|_)(?:keys?|auth|pass|pwd|salt|secrets?|tokens?|passwords?|dsn|webhook)(?:_|$)"
_SERVICE_TOKEN_NAME = r"(?:api|access|auth|bearer|refresh|session|bot|secret|private|admin|deploy|service)_?token$"
_PLACEHOLDERS = ("example", "sample", "dummy", "placeholder", "changeme", "your", "fake", "xxxx", "redacted", "....")
# What stands where a secret would, in a schema, a message or the defaults of a development machine.
_ORDINARY = """
    access account admin administrator algorithm and any api app argon auth bar base basic bcrypt baz bearer blank bool
    boolean bytes change changed changeit changeme client confirm confirmation correct credential credentials current
    db debug default demo dev development digest disabled empty enabled encrypted env environment example expired false
    field file foo forgot found guest hash hashed header here hidden id in include incorrect input insecure int integer
    invalid is jwt key local localhost login mariadb me minioadmin missing mongo my mysql name new nil no none not null
    nullable number oauth off old omit on only optional origin pass passphrase passwd password placeholder postgres
    postgresql private prod production public pwd rabbitmq read redacted redis refresh required reset root same secret
    secrets session set sha staging str string test testing text the this todo token tokens true type undefined unknown
    unset user username valid value varchar write wrong x yes your
"""
_ORDINARY_WORDS = frozenset(_ORDINARY.split())
_RUNS = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_TEMPLATE = (
    r"\$\{|\$\(|\{\{|<%|#\{|%\(|^\$[A-Za-z_]+\d?$|^\$[A-Z_\d]+$|^%\w+%?$|^[<{\[]|^%env|^!\w+$|^[~.]{0,2}/[\w.-]+/"
)
_CODE = r"[$@:&*!]{0,2}[A-Za-z_]\w*(?:(?:\??\.|->|::)[A-Za-z_]\w*)*[?!]?"
_SENTENCE = r"(?i)\b(?:is|are|be|must|not|no|the|an?|to|for|of|your|please|enter|invalid|required|too|password|token)\b"


@lru_cache(maxsize=4096)
def is_secret_name(name: str) -> bool:
    """Whether a name is that of a secret: `DB_PASSWORD` and `clientSecret`, but not `token_count`."""
    return re.search(_SECRET_NAME, _snake_case(name)) is not None


@lru_cache(maxsize=4096)
def may_be_secret_name(name: str) -> bool:
    """Whether a name may be that of a secret, as `key` may, so that the value must decide."""
    return re.search(_MAY_BE_SECRET, _snake_case(name)) is not None


def is_secret(name: str, value: str, is_literal: bool) -> bool:
    """Whether the value of a name like `password` is a real secret. Unless `is_literal`, it may be code or prose."""
    if len(value) < 4 or is_ordinary(value):
        return False
    # Parsers and language models have tokens too.
    is_token = name.lower().endswith(("token", "credentials", "credential"))
    is_vague = (
        is_token and not re.search(_SERVICE_TOKEN_NAME, _snake_case(name)) and not (name.isupper() and "_" in name)
    )
    if re.fullmatch(r"[-+]?[\d._]+[A-Za-z]{0,3}", value):
        return sum(map(str.isdigit, value)) >= (12 if is_token else 6)
    if " " in value:
        return not is_vague and value.isascii() and not re.search(_SENTENCE, value)
    if is_literal and not is_vague:
        return not re.match(r"[A-Za-z_][\w.]*[(\[](?:$|['\"])|(?:os|process|env|settings|config|self|var)\.", value)
    if is_code(value):
        return False
    if looks_random(value, 8):
        return True
    words = [word.lower() for word in re.findall("[A-Za-z]+", value)]
    if any(map(str.isdigit, value)):
        return len(value) >= (10 if is_vague else 6) and not ("_" in value and _ORDINARY_WORDS.intersection(words))
    # Neither a word nor a name as programmers write them.
    is_odd = re.search(r"[a-z]_[A-Z][a-z]|[A-Za-z][!@#$%^][A-Za-z]|-[a-z]+-", value) is not None
    if is_odd and not is_vague and not _ORDINARY_WORDS.intersection(words):
        return True
    return value.isalpha() and value.islower() and len(value) >= 16


def is_ordinary(value: str) -> bool:
    """Whether a value is only a reference, such as `${TOKEN}`, or common words, such as `required` and `postgres`."""
    if re.search(_TEMPLATE, value) and not re.fullmatch(r"[\w/+=]{24,}", value):
        return True
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+", value)
    digits = re.sub(r"(?i)sha-?\d+|base64|argon2|oauth2|\D", "", value)
    if not words:
        return not digits
    return len(digits) <= 1 and all(word.lower() in _ORDINARY_WORDS for word in words)


def is_placeholder(value: str) -> bool:
    start = value[:80].lower()
    return any(word in start for word in _PLACEHOLDERS)


def is_code(value: str) -> bool:
    """Whether a value is an attribute, a call, a subscript or a file's path. A bare name does not count."""
    match = re.match(_CODE, value)
    if not match or looks_random(match[0], 12):
        return False
    if match.end() < len(value):
        return value[match.end()] in "([<" or re.fullmatch(r"[\w./-]+\.[a-z]{1,5}(?::\d+)*", value) is not None
    return not value.isidentifier()


def looks_random(value: str, shortest: int) -> bool:
    """Whether a value looks random: in a run of `shortest` or more characters, cases and digits alternate often."""
    for piece in re.findall(rf"[A-Za-z0-9+]{{{shortest},}}", value.replace("-", "") if _is_uuid(value) else value):
        runs = re.findall(_RUNS, piece)
        numbers = sum(run.isdigit() for run in runs)
        if len(runs) >= 4 and len(piece) < len(runs) * (4.5 if numbers >= 2 else 2.7):
            return True
    return False


def has_letters_and_digits(value: str, shortest: int) -> bool:
    """Whether a value is long and varied, has both letters and digits, and is not code or a template."""
    return (
        len(value) >= shortest
        and len(set(value)) >= 7
        and any(map(str.isdigit, value))
        and any(map(str.isalpha, value))
        and not any(letter in " <>(){}[]" for letter in value)
        and not value.startswith(("$", "%", "/", "./", "http"))
    )


def environment_secrets(environment: Mapping[str, str]) -> list[str]:
    """The values of the variables that hold secrets."""
    return [secret for name, value in environment.items() if (secret := _secret_in_variable(name, value))]


@lru_cache(maxsize=1024)  # every redaction asks about every variable
def _secret_in_variable(name: str, value: str) -> str:
    """The value, or the password in it, or an empty string if it holds no secret."""
    if len(value) < 8 or value.startswith(("/", "~")):
        return ""
    is_named = is_secret_name(name) or name.upper().endswith("_KEY")
    if (is_named and not is_ordinary(value)) or (may_be_secret_name(name) and looks_random(value, 12)):
        return value
    address = re.search(r"://[^\s/:@]*:([^\s/]{6,})@", value)
    return address[1] if address and not is_ordinary(address[1]) else ""


def _is_uuid(value: str) -> bool:
    return len(value) == 36 and value.count("-") == 4


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[.:/ -]", "_", name).lower()
