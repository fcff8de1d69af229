"""Runs a real client with only loopback, an empty environment, a scratch home and a dummy key."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from tests.clients.model import is_of_subagent
from tests.support.projects import SCRIPTS, Project, needed

PORT = 8931  # each run has a network of its own
URL = f"http://127.0.0.1:{PORT}"
KEY = "dummy"
VARIABLES = {
    "claude": {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_API_KEY": KEY, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
    "codex": {"MOCK_API_KEY": KEY},
    "gemini": {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": KEY, "GEMINI_CLI_TRUST_WORKSPACE": "true"},
    "copilot": {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
        "COPILOT_PROVIDER_API_KEY": KEY,
        "COPILOT_MODEL": "mock",
    },
    "opencode": {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"},
    "droid": {"FACTORY_DROID_AUTO_UPDATE_ENABLED": "false"},
    "cline": {"CLINE_NO_AUTO_UPDATE": "1"},
}
_CODEX_SETTINGS = f"""\
model = "gpt-5.5"
model_provider = "mock"
analytics.enabled = false

[model_providers.mock]
name = "mock"
base_url = "{URL}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
"""
_GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
}
_OPENCODE_PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": f"{URL}/v1", "apiKey": KEY},
    "models": {"mock": {}},
}
_DROID_MODEL = {
    "id": "custom:mock",
    "model": "mock",
    "baseUrl": f"{URL}/v1",
    "apiKey": KEY,
    "provider": "generic-chat-completion-api",
}
_CLINE_LOGIN = ["cline", "auth", "-p", "openai-compatible", "-k", KEY, "-m", "mock", "-b", f"{URL}/v1"]


class Run(NamedTuple):
    status: int
    out: str
    err: str
    requests: list  # the body of each request to the model

    @property
    def turns(self):
        """All that the model was told in each turn of the agent's loop, as text without JSON's escapes."""
        return [json.dumps(body).replace("\\", "") for body in self.requests if body.get("tools")]

    @property
    def subagent_turns(self):
        return self._replace(requests=list(filter(is_of_subagent, self.requests))).turns

    @property
    def conversation(self):
        return self.turns[-1]


class Sandbox:
    def __init__(self, npm_programs, project, folder):
        self.project = project
        root = str(project.root)
        self.home = Project(folder / "home").write(
            {
                ".codex/config.toml": f'{_CODEX_SETTINGS}\n[projects.{json.dumps(root)}]\ntrust_level = "trusted"\n',
                ".gemini/settings.json": json.dumps(_GEMINI_SETTINGS),
                ".copilot/config.json": json.dumps({"trustedFolders": [root]}),
                ".config/opencode/opencode.json": json.dumps(
                    {"model": "mock/mock", "provider": {"mock": _OPENCODE_PROVIDER}}
                ),
                ".factory/settings.json": json.dumps({"customModels": [_DROID_MODEL]}),
            }
        )
        self.bin = folder / "bin"
        self.bin.mkdir()
        for program in ("node", "git"):
            (self.bin / program).symlink_to(needed(program))
        for program in VARIABLES:
            (self.bin / program).symlink_to(npm_programs / program)

    def run(self, client, argv, steps=(), env=None, installed=True, seconds=240, subagent_steps=()):
        """Runs `argv` in the project, with the variables that lead `client` to a model that follows `steps`."""
        if client == "cline" and not (self.home.root / ".cline").exists() and argv is not _CLINE_LOGIN:
            self.run(client, _CLINE_LOGIN)
        path = [self.bin, *[SCRIPTS] * installed, "/usr/bin", "/bin"]
        variables = {"HOME": self.home.root, "PATH": os.pathsep.join(map(str, path)), "FORGE_DEADLINE_MS": "0"}
        variables |= VARIABLES[client] | (env or {})
        # With process ids of its own, a run leaves none of a client's daemons behind.
        isolate = [
            needed("unshare"),
            "--net",
            "--pid",
            "--fork",
            "--kill-child",
            "--mount-proc",
            *["--map-root-user"] * bool(os.geteuid()),
        ]
        loopback = ["sh", "-c", f'{shlex.quote(needed("ip"))} link set lo up && exec "$@"', "sh"]
        empty = ["env", "-i", *(f"{name}={value}" for name, value in variables.items())]
        job = {
            "port": PORT,
            "steps": steps,
            "argv": list(map(str, argv)),
            "seconds": seconds,
            "subagent_steps": subagent_steps,
        }
        done = subprocess.run(
            [*isolate, *loopback, *empty, sys.executable, Path(__file__).with_name("driver.py")],
            cwd=self.project.root,
            input=json.dumps(job),
            capture_output=True,
            text=True,
            timeout=seconds + 60,
        )
        assert done.returncode == 0, done.stderr
        return Run(*json.loads(done.stdout))
