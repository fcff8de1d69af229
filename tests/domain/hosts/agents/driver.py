"""The tests that every coding tool must pass.

A tool's test_NAME.py defines `CASE`, and a subclass of `HostTests` or `HookTests` that names it. Other tests find the
cases through `all_cases`, so nothing has to be registered.
"""

import json
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from foreknow.base.git.repo import open_repo
from foreknow.domain.hosts import agents
from foreknow.domain.hosts.description import HostWithHooks
from foreknow.domain.hosts.tool_files import is_tool_config
from foreknow.domain.sessions import edit_log, identity
from foreknow.hooks import events
from tests.support.hook_runs import hook
from tests.support.host_configs import hide_coding_tools, snapshot
from tests.support.projects import listing_modules

SERVER = {"command": "foreknow", "args": ["cortex-mcp"]}
RULES = "forge substrate --json"  # a line of the rules
TEXT = "TEXT"  # stands for the message in the shape of a reply
BLOCK = {"decision": "block", "reason": TEXT}

# The project of every recorded run, and what the agent wrote, by a word of the payload that reported it.
FILES = {"src/auth.py": "def verify_token(token): ...\n", "src/login.py": "import auth\n"}
_EDITS = {
    "tokens.py": {"src/tokens.py": "def fresh():\n    return 1\n"},
    "echo": {"src/login.py": "import auth\nx = 1\n"},
}
_ENFORCE = {"FORGE_ENFORCE": "1"}
_PARSERS = {".json": json.loads, ".toml": tomllib.loads, ".yml": yaml.safe_load, ".yaml": yaml.safe_load}
_LOADED = listing_modules("forge")


def nested_context(event):
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": TEXT}}


class HostCase(NamedTuple):
    """What the shared tests need to know about one tool.

    `payloads` is one run in the folder /project. The user asks "make the auth better"; the agent writes src/tokens.py,
    runs `echo 'x = 1' >> src/login.py` and stops; it is sent back, and its second stop is the last payload. A shape
    is None where the tool has no such reply.
    """

    name: str
    # Each file that `sync` makes in an empty project, besides AGENTS.md: its settings, or some of its text.
    written: dict
    existing: dict  # configuration as people really keep it, by path. It must show that the tool is in use
    untouched: tuple = ()  # those files of `existing` that set-up has no reason to edit
    payloads: tuple = ()
    advisory: dict | str | None = None  # the shape of the reply that carries the advisory
    finding: dict | str | None = nested_context("PostToolUse")  # of the one that says what an edit broke
    refusal: dict | str | None = BLOCK  # of the one to a prompt that the enforce gate refuses
    sent_back: dict | None = BLOCK  # of the one that blocks a stop
    env: dict | None = None  # what the tool sets for its hooks

    def payloads_in(self, root):
        spelled = json.dumps(str(root))[1:-1]
        return [json.loads(json.dumps(payload).replace("/project", spelled)) for payload in self.payloads]


def all_cases():
    """The case of each tool in the table. A tool without a test file fails here."""
    return [import_module(f"{__package__}.test_{name}").CASE for name in agents.TABLE]


def recorded(name):
    """The payloads of payloads/NAME.jsonl: one run of the real client, with its paths shortened."""
    return tuple(map(json.loads, (Path(__file__).parent / "payloads" / f"{name}.jsonl").read_text().splitlines()))


def text_in(reply, shape):
    """The message in a reply, which must have exactly this shape."""
    if isinstance(shape, dict):
        assert reply.keys() == shape.keys()
        return "".join(text_in(reply[key], shape[key]) for key in shape)
    if isinstance(shape, list):
        return "".join(text_in(*pair) for pair in zip(reply, shape, strict=True))
    assert shape in (TEXT, reply)
    return reply if shape == TEXT else ""


def replay(project, case, hook_names, env=None, files=FILES):
    """Every reply to a recorded run, in which each event goes to each of the named hooks."""
    project.commit(files)
    payloads, replies = case.payloads_in(project.root), []
    for payload in payloads:
        project.write(next((edit for word, edit in _EDITS.items() if _reports(case, payload, word)), {}))
        if payload is payloads[-1]:  # the agent went on, so only the payload shows that it was sent back before
            project.write({"src/auth.py": "def verify_token(token, strict): ...\n"})
        replies += [hook(project, name, payload, cwd="..", env=(case.env or {}) | (env or {})) for name in hook_names]
    return list(filter(None, replies))


def _reports(case, payload, word):
    tool, arguments = agents.load(case.name).tool_call(payload)
    return bool(tool) and word in json.dumps(arguments)


class HostTests:
    case: HostCase

    @pytest.fixture(autouse=True)
    def without_us(self, tmp_path, monkeypatch):
        return hide_coding_tools(tmp_path, monkeypatch)

    def test_it_is_in_the_table_and_has_the_right_tests(self):
        assert self.case.name in agents.TABLE, "add the tool to TABLE in domain/hosts/agents/__init__.py"
        host = agents.load(self.case.name)
        assert host.name == self.case.name
        assert isinstance(host, HostWithHooks) == isinstance(self, HookTests), "a tool with hooks needs HookTests"

    def test_its_description_sets_only_known_attributes(self):
        """A misspelled one would be ignored in silence."""
        described = type(agents.load(self.case.name))
        known = {
            name for base in described.__mro__[1:] for name in (*vars(base), *getattr(base, "__annotations__", ()))
        }
        assert {name for name in vars(described) if not name.startswith("_")} <= known

    def test_an_empty_project_gets_exactly_its_files(self, project):
        changed = project.forge("sync", "--tools", self.case.name, "--json").json["changed"]
        assert set(changed) == {"AGENTS.md", *self.case.written}
        for path, expected in self.case.written.items():
            text = (project.root / path).read_text("utf-8")
            assert expected in text if isinstance(expected, str) else _PARSERS[Path(path).suffix](text) == expected

    def test_its_real_configuration_is_detected_extended_and_restored_byte_for_byte(self, project):
        before = snapshot(project.write(self.case.existing).root)
        done = project.forge("sync", "--json")
        assert done.status == 0 and self.case.name in done.json["tools"]
        assert self.case.existing.keys() - done.json["changed"] == set(self.case.untouched)
        assert project.forge("init", "--remove").status == 0
        assert snapshot(project.root) == before

    def test_the_commit_check_knows_its_files_as_set_up(self):
        unknown = [path for path in self.case.written if not is_tool_config(path)]
        assert not unknown, "these lie outside the tool's `project_markers`, so their commit would get warnings"

    def test_its_session_is_found_in_the_environment(self, monkeypatch):
        for variable in agents.load(self.case.name).session_variables:
            with monkeypatch.context() as patch:
                patch.setenv(variable, "mine")
                assert identity.candidates() == ["mine"], f"the tool's line in TABLE must give a prefix of {variable}"


class HookTests(HostTests):
    def test_the_advisory_is_given_and_the_agent_is_sent_back_once_and_only_once(self, project):
        wanted = [
            (self.case.advisory, 'What does "better" mean'),
            (self.case.sent_back, "`src/login.py`, `src/tokens.py`, with no changed test"),
        ]
        replies = replay(project, self.case, [self.case.name])
        for reply, (shape, words) in zip(replies, [pair for pair in wanted if pair[0]], strict=True):
            assert words in text_in(reply, shape)
        edited = edit_log.changed_by_others(open_repo(str(project.root)), "another", 0)
        assert edited == {"src/login.py", "src/tokens.py"}

    def test_the_agent_hears_what_its_command_broke_if_the_tool_allows(self, project):
        host = agents.load(self.case.name)
        payloads = [one for one in self.case.payloads if events.read(one, host).kind in ("start", "edit")]
        project.write({"src/cart.py": "from login import auth, greet\n"})
        with_greeting = FILES | {"src/login.py": "import auth\ndef greet(): ...\n"}
        case = self.case._replace(payloads=(*payloads, {}))
        replies = replay(project, case, [self.case.name], files=with_greeting)
        assert [("`src/cart.py:1`" in text_in(reply, case.finding)) for reply in replies] == [True] * bool(case.finding)

    def test_a_refused_prompt_has_the_hosts_form(self, project):
        replies = replay(project, self.case._replace(payloads=self.case.payloads[:3]), [self.case.name], _ENFORCE)
        refusals = [text_in(reply, self.case.refusal)[:22] for reply in replies]
        assert refusals == ["foreknow: enforce gate"] * bool(self.case.refusal)

    def test_an_unknown_event_or_payload_gets_silence(self, project):
        host = agents.load(self.case.name)
        wrong_types = [dict.fromkeys(one, value) for one in self.case.payloads for value in (None, 7, [[]], {"a": 1})]
        assert not any((event := events.read(one, host)).task or event.files or event.command for one in wrong_types)
        assert hook(project, self.case.name, {host.event_key: "Teleport", "cwd": str(project.root)}) is None

    def test_its_hook_loads_no_other_tool_no_editing_code_and_no_parser(self):
        command = [sys.executable, "-c", _LOADED, "hook", self.case.name]
        loaded = subprocess.check_output(command, input="{}", text=True).split()
        package = "foreknow.domain.hosts."
        of_hosts = {name.removeprefix(package) for name in loaded if name.startswith(package)}
        assert of_hosts == {"description", "agents", f"agents.{self.case.name}"}
        assert {"argparse", "tomllib", "foreknow.cli.catalog"}.isdisjoint(loaded)
