import random
import string

import pytest

from foreknow.redact import MARK, redact, secrets


def noise(length, letters=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(letters, k=length - 1)) + "7"


TOKENS = [
    "ghp_" + noise(36),
    "github_pat_" + noise(60),
    "AKIA" + noise(16, string.ascii_uppercase),
    "sk-ant-api03-" + noise(80),
    "sk-" + noise(48),
    "sk_live_" + noise(24),
    "xoxb-1234-" + noise(24),
    "AIza" + noise(35),
    f"eyJ{noise(20)}.eyJ{noise(30)}.{noise(40)}",
    f"-----BEGIN RSA PRIVATE KEY-----\n{noise(64)}\n{noise(63)}\n-----END RSA PRIVATE KEY-----",
    f"-----BEGIN PRIVATE KEY-----\n{noise(64)}\n{noise(63)}",
]


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:12])
def test_a_known_shape_is_removed_wherever_it_stands(token):
    for around in ("{}", "got '{}' instead", "x={},y", "line\\n{}"):
        assert redact(around.format(token)) == around.format(MARK)
        assert len(secrets(around.format(token))) == 1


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
    assert [line for line in lines if secrets(line)] == []
