"""Runs inside the network namespace: serves the scripted model, runs one command, and prints what happened."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress

from model import Model


def approve_codex_hooks():
    """What a user does in Codex's own dialogue: it trusts a hook by a hash that only it can compute."""
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [os.getcwd()]}},
    ]
    with subprocess.Popen(["codex", "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
        listed = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
    with open(os.path.expanduser("~/.codex/config.toml"), "a") as config:
        for hook in listed["result"]["data"][0]["hooks"]:
            config.write(f'\n[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n')


def main():
    job = json.load(sys.stdin)
    with open("/proc/net/route") as routes:
        assert len(routes.readlines()) == 1, "this network has a route out"
    model = Model(job["port"], job["steps"], job["subagent_steps"])
    threading.Thread(target=model.serve_forever, daemon=True).start()
    if job["argv"][0] == "codex":
        approve_codex_hooks()
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        child = subprocess.Popen(job["argv"], stdin=subprocess.DEVNULL, stdout=out, stderr=err, start_new_session=True)
        with suppress(subprocess.TimeoutExpired):
            child.wait(job["seconds"])
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        texts = [os.pread(file.fileno(), 1 << 20, 0).decode(errors="replace") for file in (out, err)]
    json.dump([child.wait(), *texts, model.requests], sys.stdout)


if __name__ == "__main__":
    main()
