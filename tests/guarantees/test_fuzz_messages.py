"""Hook payloads, MCP requests and ledger lines under random damage: an answer, or one of our own errors."""

import contextlib
import hashlib
import json
import random

import pytest

from foreknow.base.deadline import NEVER
from foreknow.base.errors import ForeknowError, NewerFormat
from foreknow.domain.hosts import agents
from foreknow.hooks import events, handlers
from foreknow.mcp.server import Server
from tests.domain.hosts.agents.driver import FILES, all_cases
from tests.mcp.test_server import CALLS, call, request
from tests.support import ledgers, shop
from tests.support.folders import STORED
from tests.support.fuzzing import mangled, twisted

pytestmark = pytest.mark.slow
each_seed = pytest.mark.parametrize("seed", range(2))


def damaged(chooser, message):
    if chooser.random() < 0.8:
        return json.dumps(twisted(chooser, message)).encode()
    return mangled(chooser, json.dumps(message).encode())


@each_seed
def test_hook_payloads(project, seed, monkeypatch):
    chooser = random.Random(seed)
    project.commit(FILES)
    monkeypatch.chdir(project.root)
    handled, cases = 0, [case for case in all_cases() if case.payloads]
    for number in range(500):
        case = chooser.choice(cases)
        payload = chooser.choice(case.payloads_in(project.root)) | {"session_id": str(number // 10)}
        with contextlib.suppress(ForeknowError):
            parsed = events.parse_payload(damaged(chooser, payload))
            host = agents.load(agents.load(case.name).real_caller(parsed))
            if (event := events.read(parsed, host)).kind:
                json.dumps(handlers.handle(event, NEVER).text)
                handled += 1
    assert handled > 100
    assert project.git("status", "--porcelain") == ""


@each_seed
def test_mcp_requests(project, seed):
    chooser = random.Random(seed)
    project.commit(shop.FILES)

    def explain(error):
        assert isinstance(error, ForeknowError), repr(error)
        return str(error)

    server = Server(str(project.root), "0", explain)
    messages = [call(name, **arguments) for name, arguments, _ in CALLS]
    messages += [request("initialize", {"protocolVersion": "2025-06-18"}), request("tools/list", {})]
    for _ in range(600):
        line = damaged(chooser, chooser.choice(messages))
        for reply in map(json.loads, server.replies([line])):
            assert all(("result" in one) != ("error" in one) for one in (reply if type(reply) is list else [reply]))


@each_seed
def test_ledger_lines(project, seed):
    """Also with a right checksum, as another program might write them."""
    chooser = random.Random(seed)
    project.commit(ledgers.FILES)
    [sample] = (STORED / "ledger_v1").glob("*.jsonl")
    lines = sample.read_bytes().splitlines()
    kept = ledgers.add(project, "Receipts go out in lower case", "--symbol", "send_receipt")
    for _ in range(250):
        line = chooser.choice(lines)
        record = twisted(chooser, json.loads(line))
        if isinstance(record, dict) and chooser.random() < 0.8:
            record.pop("sum", None)
            if record.get("type") == "claim":
                record["claim"] = digest({key: record.get(key) for key in ("kind", "body", "scope")})
            spoilt = json.dumps(record | {"sum": digest(record)}).encode()
        else:
            spoilt = mangled(chooser, line)
        project.write({".forge/ledger/other.jsonl": b"\n".join([*(one for one in lines if one != line), spoilt, b""])})
        try:
            assert kept in [one["id"] for one in ledgers.forge(project, "ledger", "query", "receipts")["results"]]
        except NewerFormat:
            continue
        for command in (["ledger", "verify"], ["ledger", "stats"], ["cortex"], ["reuse", "query", "total of a cart"]):
            assert ledgers.reply(project, *command).status in (0, 1)
        ledgers.told(project, ledgers.TAX_TASK)


def digest(value):
    """As docs/memory.md defines it."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, separators=(",", ":")).encode()).hexdigest()[:16]
