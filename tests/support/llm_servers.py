"""Stand-ins for a model: a chat completions server on loopback, and a program in place of `claude`."""

import gc
import json
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from foreknow.cli import forge
from tests.support import schemas
from tests.support.projects import Outcome
from tests.support.shop import FILES

# `send_file` is also named by a string, which the graph does not follow, and by a file that only shares the word.
SHOP = FILES | {
    "src/shop/plugins.py": "import importlib\nsend = getattr(importlib.import_module(MODULE), 'send_file')\n",
    "src/shop/menu.py": "LABELS = ['send_file']\n",
}
CLEAR = "Make send_file() return None for a folder"
GOAL = "Let send_file refuse folders"
STRAY = {"src/shop/logger.py": "class LoggerConfig:\n    output = None\n    level = 3\n"}
UNSURE = "refactor send_file in helpers.py"


def votes(asked, gate="proceed", band="cheap", p=0.95, edges=(), rescues=(), question="Which folder?"):
    """A reply for the topics in a schema."""
    everything = {
        "assumption": {"verdict": gate, "probability": p, "missing": "constraints", "question": question},
        "route": {"verdict": band, "probability": p},
        "impact": [{"file": path, "verdict": "yes", "probability": p} for path in edges],
        "goalAnchor": [{"file": path, "reason": why, "verdict": "yes", "probability": p} for path, why in rescues],
    }
    return {name: everything[name] for name in asked["properties"]}


def completion(content, **choice):
    return {"choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": "stop", **choice}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(self)
        with suppress(ConnectionError):
            self.server.respond(self)

    @property
    def schema(self):
        return self.body["response_format"]["json_schema"]["schema"]

    @property
    def shown(self):
        return json.loads(self.body["messages"][1]["content"])

    def send(self, body, status=200, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(data), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.closing = threading.Event()
        self.says()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def says(self, **choices):
        self.respond = lambda request: request.send(completion(json.dumps(votes(request.schema, **choices))))

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


@pytest.fixture
def server(monkeypatch):
    """The layer is on, and talks to this server."""
    with Server() as started:
        monkeypatch.setenv("FORGE_LLM", "1")
        monkeypatch.setenv("FORGE_LLM_URL", started.url)
        yield started


@pytest.fixture
def shop(project, capsys):
    """The shop, with a `forge` that runs in this process, which is quicker."""

    def run(*args):
        status = forge.main([*args, "--repo", str(project.root)])
        gc.unfreeze()  # a command expects its process to end with it
        gc.enable()
        done = Outcome(status, *capsys.readouterr())
        if "--json" in args:
            schemas.check("forge", args, done.json)
        return done

    project.commit(SHOP)
    project.here = run
    return project


def fake_claude(path, script):
    """A program that notes how it was called, and then runs some Python."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"#!{sys.executable} -S\n"
        "import json, os, sys, time\n"
        "call = dict(argv=sys.argv[1:], cwd=os.getcwd(), files=os.listdir(), env=dict(os.environ))\n"
        "json.dump(call | {'stdin': sys.stdin.read()}, open(sys.argv[0] + '.call', 'w'))\n"
        f"{script}\n"
    )
    path.chmod(0o755)
    return path
