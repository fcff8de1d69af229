"""Whatever goes wrong with a model, the answer is the one without it, and only `llm` says so."""

import json
import os
import subprocess
import time

import pytest

from tests.support import llm_servers
from tests.support.hook_runs import hook
from tests.support.llm_servers import GOAL, STRAY, UNSURE, completion, fake_claude, votes
from tests.support.projects import SCRIPTS

server, shop = llm_servers.server, llm_servers.shop
CHECKS = [("substrate", UNSURE), ("preflight", UNSURE), ("route", UNSURE), ("impact", "send_file"), ("anchor", GOAL)]
# Each fault comes with votes that would move every answer, if they were taken.
MOVING = {"band": "premium", "edges": ["src/shop/plugins.py"], "rescues": [("src/shop/logger.py", "It logs send_file")]}
posix = pytest.mark.skipif(os.name != "posix", reason="the stand-in for the client is a script")


def assert_falls_back(shop, monkeypatch, code, checks=CHECKS[:1]):
    shop.write(STRAY)
    for check in checks:
        text, answer = shop.here(*check), shop.here(*check, "--json").json
        with monkeypatch.context() as off:
            off.delenv("FORGE_LLM")
            assert text == shop.here(*check)
            plain = shop.here(*check, "--json").json
        assert json.dumps(answer | {"llm": None}) == json.dumps(plain | {"llm": None})
        assert answer["llm"]["error"]["code"] == code
        assert answer["llm"]["provenance"] == plain["llm"]["provenance"]
    return answer["llm"]["error"]["detail"]


def moving(request, **more):
    return json.dumps(votes(request.schema, **MOVING | more))


def drip(request):
    request.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
    while not request.server.closing.wait(0.01):
        request.wfile.write(b" ")


FAULTS = {
    "silence": ("timeout", lambda r: r.server.closing.wait()),
    "drip": ("timeout", drip),
    "429": ("rate-limited", lambda r: r.send({"error": {"message": "slow down"}}, 429, Retry_After=60)),
    "500": ("error", lambda r: r.send(completion(moving(r)), 500)),
    "hang-up": ("error", lambda r: None),
    "refusal": ("refused", lambda r: r.send(completion("", message={"content": moving(r), "refusal": "no"}))),
    "filter": ("refused", lambda r: r.send(completion(moving(r), finish_reason="content_filter"))),
    "limit of tokens": ("cut-off", lambda r: r.send(completion(moving(r), finish_reason="length"))),
    "short body": ("cut-off", lambda r: r.send(completion(moving(r)), Content_Length=99_999)),
    "long text": ("oversized", lambda r: r.send(completion(moving(r) + " " * 20_000))),
    "long body": ("oversized", lambda r: r.send(completion(moving(r), padding=" " * 5_000_000))),
    "half a reply": ("malformed", lambda r: r.send(completion(moving(r)[:-2]))),
    "prose": ("malformed", lambda r: r.send(completion("I cannot help with that."))),
    "percent": ("malformed", lambda r: r.send(completion(moving(r, p=95)))),
    "not a number": ("malformed", lambda r: r.send(completion(moving(r, p=float("nan"))))),
    "a key twice": ("malformed", lambda r: r.send(completion(f"{moving(r)[:-1]}, {moving(r)[1:]}"))),
    "nesting": ("malformed", lambda r: r.send(completion("[" * 19_000))),
    "no text": ("malformed", lambda r: r.send(completion(None))),
    "no choice": ("malformed", lambda r: r.send({"choices": []})),
    "a page": ("malformed", lambda r: r.send(b"<html>\xff")),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_of_the_endpoint_changes_nothing(shop, server, monkeypatch, fault):
    code, server.respond = FAULTS[fault]
    if code == "timeout":
        monkeypatch.setenv("FORGE_LLM_TIMEOUT_MS", "80")
    assert_falls_back(shop, monkeypatch, code, CHECKS if fault in ("silence", "429", "percent") else CHECKS[:1])


def test_the_message_of_a_fault_shortens_no_list(shop, server, monkeypatch):
    server.respond = lambda request: request.send({"error": "\N{SNOWMAN}" * 200}, 500)
    shop.write({f"tests/test_{n}.py": "from shop.helpers import send_file\nsend_file(1)\n" for n in range(20)})
    assert_falls_back(shop, monkeypatch, "error")
    assert len(shop.here(*CHECKS[0], "--json").out) > 8000


def test_without_a_fault_those_votes_move_every_answer_and_a_fault_is_not_cached(shop, server):
    server.respond = FAULTS["429"][1]
    shop.write(STRAY)
    before = [shop.here(*check).out for check in CHECKS]
    server.says(**MOVING)
    assert not {shop.here(*check).out for check in CHECKS}.intersection(before)


@pytest.mark.parametrize(
    ("llm", "env", "cause"),
    [
        ({"minConfidence": 2}, {}, "forge.config.json: llm.minConfidence must be a number from 0 to 1"),
        ({"bidirectional": "no"}, {}, "llm.bidirectional must be true or false"),
        ({"minConfidense": 1}, {}, "llm.minConfidense is not a setting"),
        (True, {}, "llm must be an object"),
        ({}, {"FORGE_LLM_TIMEOUT_MS": "soon"}, "FORGE_LLM_TIMEOUT_MS must be a number"),
        ({}, {"FORGE_LLM_URL": "not an address"}, "the endpoint must look like"),
        ({}, {"FORGE_LLM_API_KEY": "two\nlines"}, "FORGE_LLM_API_KEY holds a character"),
    ],
)
def test_a_wrong_setting_is_named_and_stops_nothing(shop, server, monkeypatch, llm, env, cause):
    shop.write({".forge/forge.config.json": json.dumps({"llm": llm})})
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    assert cause in assert_falls_back(shop, monkeypatch, "settings")
    assert server.requests == []


@pytest.fixture
def client(tmp_path, monkeypatch):
    """The layer is on, and runs a script of the test's in place of `claude`."""
    monkeypatch.setenv("FORGE_LLM", "1")
    monkeypatch.setenv("FORGE_LLM_COMMAND", str(tmp_path / "bin/claude"))
    return lambda script: fake_claude(tmp_path / "bin/claude", script)


def result(**more):
    cleared = votes({"properties": ["assumption"]})
    return f"print({json.dumps({'is_error': False, 'result': '', 'structured_output': cleared} | more)!r})"


CLIENT_FAULTS = {
    "silence": ("timeout", f"{result()}; sys.stdout.flush(); time.sleep(60)"),
    "crash": ("error", "sys.exit('unknown option')"),
    "exit status": ("error", f"{result()}; sys.exit(1)"),
    "not logged in": ("error", result(is_error=True, result="Not logged in")),
    "429": ("rate-limited", result(is_error=True, api_error_status=429)),
    "refusal": ("refused", result(stop_reason="refusal")),
    "limit of tokens": ("cut-off", result(stop_reason="max_tokens")),
    "long": ("error", f"{result()}; print(' ' * 2_000_000)"),
    "half a result": ("malformed", 'print(\'{"result": "{\')'),
    "nothing": ("malformed", ""),
    "prose": ("malformed", result(structured_output=None, result="No.")),
    "wrong shape": ("malformed", result(structured_output={"assumption": "proceed"})),
}


@posix
@pytest.mark.parametrize("fault", CLIENT_FAULTS)
def test_a_fault_of_the_client_changes_nothing(shop, client, monkeypatch, fault):
    code, script = CLIENT_FAULTS[fault]
    client(script)
    if code == "timeout":
        monkeypatch.setenv("FORGE_LLM_TIMEOUT_MS", "200")
    assert_falls_back(shop, monkeypatch, code, CHECKS[1:2])


def test_a_missing_client_changes_nothing(shop, client, monkeypatch):
    assert "neither a program on PATH" in assert_falls_back(shop, monkeypatch, "error")


@posix
def test_the_client_runs_apart_from_the_repository(shop, client, monkeypatch):
    program = client(f"print('a warning', file=sys.stderr); {result()}")
    monkeypatch.setenv("FORGE_LLM_AMBIENT", "1")
    assert (
        shop.here("preflight", f"{UNSURE} for @README.md", "--json").json["llm"]["provenance"]["assumption"]
        == "llm-cleared"
    )
    call = json.loads(program.with_suffix(".call").read_text())
    assert "-p --model haiku --output-format json --safe-mode --tools  --no-session" in " ".join(call["argv"])
    assert (call["files"], os.path.exists(call["cwd"])) == ([], False)
    assert (call["env"]["FORGE_LLM"], call["env"]["FORGE_LLM_AMBIENT"]) == ("0", "0")
    assert "@" not in call["stdin"]
    assert json.loads(call["stdin"])["task"].endswith("@README.md")


@posix
def test_a_program_in_the_repository_is_never_the_client(shop, client, monkeypatch):
    own = client(result()).rename(client("").with_name("stand-in"))
    theirs = fake_claude(shop.root / "stand-in", "")
    monkeypatch.chdir(shop.root)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", str(own.parent), os.environ["PATH"]]))
    for command, is_run in (("./stand-in", False), ("stand-in", True)):
        monkeypatch.setenv("FORGE_LLM_COMMAND", command)
        shop.here("preflight", UNSURE)
        assert (own.with_suffix(".call").exists(), theirs.with_suffix(".call").exists()) == (is_run, False)


def lingering(client, lock):
    """A client that starts a child and never answers. They hold a lock for as long as either lives."""
    client(f"import fcntl; fcntl.flock(held := open({str(lock)!r}, 'w'), fcntl.LOCK_EX); os.fork(); time.sleep(90)")


def assert_freed(lock):
    import fcntl

    started = time.monotonic()
    with open(lock) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
    assert time.monotonic() - started < 30


def prompt_of(project):
    return {"hook_event_name": "UserPromptSubmit", "cwd": str(project.root), "prompt": UNSURE}


@posix
@pytest.mark.slow
def test_a_hook_gives_up_on_the_client_in_time_to_say_the_rest(shop, client, monkeypatch, tmp_path):
    lingering(client, lock := tmp_path / "lock")
    plain = hook(shop, "claude", prompt_of(shop))
    assert "Under-specified" in json.dumps(plain) and not lock.exists()
    monkeypatch.delenv("FORGE_DEADLINE_MS")
    assert hook(shop, "claude", prompt_of(shop), env={"FORGE_LLM_AMBIENT": "1"}) == plain
    assert_freed(lock)


@posix
def test_nothing_that_the_client_started_outlives_a_killed_hook(shop, client, monkeypatch, tmp_path):
    lingering(client, lock := tmp_path / "lock")
    monkeypatch.setenv("FORGE_LLM_AMBIENT", "1")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with subprocess.Popen([SCRIPTS / "foreknow", "hook", "claude"], stdin=subprocess.PIPE, text=True) as running:
        running.stdin.write(json.dumps(prompt_of(shop)))
        running.stdin.close()
        while running.poll() is None and not lock.exists():
            time.sleep(0.02)
        running.kill()
    assert_freed(lock)
