import base64
import html
import json
import random
import string
import urllib.parse

import pytest

from foreknow.base.redact import MARK, find_secrets, redact, redact_file


def noise(length, letters=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(letters, k=length - 1)) + "7"


TOKENS = [
    *(start + noise(36) for start in ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "npm_", "hf_")),
    *(start + noise(16, string.ascii_uppercase) for start in ("AKIA", "ASIA", "ABIA", "ACCA")),
    *(start + noise(24) for start in ("glpat-", "glrt-", "gldt-", "glptt-", "xoxb-1234-", "xapp-1-", "hvs.", "hvb.")),
    *(start + noise(24) for start in ("sk_live_", "rk_test_", "whsec_", "ya29.", "GOCSPX-", "dckr_pat_")),
    *(start + noise(48) for start in ("sk-", "sk-ant-api03-", "pypi-AgE")),
    "AIza" + noise(35),
    f"SG.{noise(22)}.{noise(43)}",
    f"hooks.slack.com/services/T{noise(8)}/B{noise(8)}/{noise(24)}",
    f"eyJ{noise(20)}.eyJ{noise(30)}.{noise(40)}",
    f"-----BEGIN RSA PRIVATE KEY-----\n{noise(64)}\n{noise(63)}\n-----END RSA PRIVATE KEY-----",
    f"-----BEGIN PRIVATE KEY-----\n{noise(64)}\n{noise(63)}",
]


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:12])
def test_a_known_shape_is_removed_wherever_it_stands(token):
    for around in ("{}", "got '{}' instead", "x={},y", "line\\n{}"):
        assert redact(around.format(token)) == around.format(MARK)
        assert len(find_secrets(around.format(token))) == 1


@pytest.mark.parametrize(
    "around",
    [
        "postgres://app:{}@db/shop",
        "Authorization: Bearer {}",
        "{{'Authorization': 'Basic {}'}}",
        "DB_PASSWORD={} make",
        '{{"api_key": "{}"}}',
        '{{\\"clientSecret\\":\\"{}\\"}}',
        "aws_secret_access_key = {}",
        "/login?token={}&next=1",
        "mysql --password {}",
    ],
)
def test_a_value_is_removed_by_its_name_and_only_once(around):
    once = redact(around.format(noise(20)))
    assert once == around.format(MARK) == redact(once)


def test_the_value_of_a_secret_variable_is_removed(monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "correct-horse")
    assert redact("assert 'correct-horse' == 1") == f"assert '{MARK}' == 1"


def test_a_secret_that_a_runner_shortened_is_removed_too(monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", noise(50))
    for secret in (noise(50), TOKENS[0]):
        assert redact(f"assert '{secret[:12]}...{secret[-13:]}' == 1") == f"assert '{MARK}' == 1"


def test_ordinary_errors_are_kept():
    for text in (
        "tests/test_token.py::test_password FAILED",
        "unexpected token: identifier",
        "task-runner-with-a-long-name-1 at http://localhost:8080/a@b",
        "password=None, max_tokens=4096",
        "commit 0123456789abcdef0123456789abcdef01234567",
    ):
        assert redact(text) == text


def test_code_and_placeholders_are_not_reported():
    lines = (
        'password = os.environ["DB_PASSWORD_1"]',
        'token = "your-token-123456"',
        'SECRET_KEY = "development key"',
        "token = self.oauth2_client.token",
        "url = 'postgres://user:${PASSWORD1}@db'",
        'HEADER = "-----BEGIN RSA PRIVATE KEY-----"',
    )
    assert [line for line in lines if find_secrets(line)] == []


@pytest.mark.parametrize(
    "text",
    [
        "Raise max_token=8192 and pass token=session.token on",
        "password: required, secret: optional, api_key: string",
        "login(password=new_password, token=tok, secret=self._secret, api_key=get_key())",
        "client_secret = settings.OAUTH2_CLIENT_SECRET",
        "token = tokens[0]; csrf_token: CsrfToken; token: Option<Token>",
        "expected token == 'identifier', got token: NUMBER",
        '{"password": "This field may not be blank."}',
        "Make the token: short-lived, and the password: hashed with argon2",
        "Send a Bearer authentication header, add --token option and --password flag",
        "DB_PASSWORD=${DB_PASSWORD} API_KEY=$API_KEY SECRET=<secret>",
        "postgres://user:password@localhost/shop",
        "eos_token=50256, next_token=next_token2, pad_token='<pad>'",
        "fetch(url, {credentials: 'same-origin'})",
        "the secret is src/auth/oauth2.py, and the token expiration is 3600",
        "first_pass=True second_pass=optimize",
    ],
)
def test_words_and_code_after_a_secret_name_are_kept(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("around", "value"),
    [
        ("password={}", "tiger42"),
        ("SMTP_PASSWORD={} make", "marmalade"),
        ("password = '{}'", "purple monkey dishwasher"),
        ("the password is {}.", noise(14)),
        ("define('DB_PASSWORD', '{}');", noise(14)),
        ("os.getenv('MAIL_TOKEN', '{}')", noise(14)),
        ('const API_KEY: &str = "{}";', noise(14)),
        ("<password>{}</password>", "marmalade"),
        ('<add key="ApiKey" value="{}"/>', noise(14)),
        ('MAPS_KEY = "{}"', noise(32, "0123456789abcdef")),
    ],
)
def test_a_literal_after_a_secret_name_is_removed(around, value):
    assert redact(around.format(value)) == around.format(MARK)


KNOWN = 'Zq8"vx&4 Lm/2Tr9Kd7Ws3é5Hb'


@pytest.mark.parametrize(
    "written",
    [
        KNOWN,
        json.dumps(KNOWN),
        repr(KNOWN.encode()),
        html.escape(KNOWN),
        urllib.parse.quote_plus(KNOWN),
        KNOWN.upper(),
        f"{KNOWN[:5]}...{KNOWN[-4:]}",
        f"'{KNOWN[:7]}[14 chars]{KNOWN[-5:]}'",
        f"expected:<{KNOWN[:3]}[{KNOWN[3:14]}]{KNOWN[14:]}>",
        f"{KNOWN[:13]}\n    {KNOWN[13:]}",
        f"{KNOWN[:4]}\x1b[7m{KNOWN[4:]}\x1b[27m",
        KNOWN[9:20],
    ],
)
def test_a_known_value_is_removed_however_it_is_written(written):
    left = redact(f"got {written} instead", [KNOWN])
    assert MARK in left and left.startswith("got ") and left.endswith(" instead")
    assert not [piece for piece in ("zq8", "vx", "2tr9", "kd7", "5hb") if piece in left.lower()]


def test_a_known_value_is_removed_from_basic_authentication():
    header = base64.b64encode(b"shop:tangerine-42-kettle").decode()
    assert header[8:-4] not in redact(f"sent {header}", ["tangerine-42-kettle"])


def test_words_that_a_known_value_shares_with_prose_are_kept():
    text = "Testing... the staging database needs a kettle, and marmalades"
    assert redact(text, ["staging-database-7", "Testing123!", "marmalade"]) == text


def test_a_masked_file_keeps_its_line_numbers():
    masked = redact_file("app.yml", f"key: |\n{TOKENS[-2]}\npassword: marmalade\nport: 5432\n")
    assert masked.split("\n")[5:] == [f"password: {MARK}", "port: 5432", ""]
