"""Each host's payloads and replies.

payloads/ holds one run of each real client, with its paths shortened. Cursor's run is written from its documentation.
"""

import json
from pathlib import Path

import pytest

from foreknow.base.git.repo import open_repo
from foreknow.domain.sessions import edit_log
from foreknow.hooks import events, hosts
from tests.support.hook_runs import hook

FILES = {"src/auth.py": "def verify_token(token): ...\n", "src/login.py": "import auth\n"}
# What the agent did in those runs, by a word of the payload that reported it.
EDITS = {
    "tokens.py": {"src/tokens.py": "def fresh():\n    return 1\n"},
    "echo": {"src/login.py": "import auth\nx = 1\n"},
}


def nested(event):
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": "TEXT"}}


BLOCK = {"decision": "block", "reason": "TEXT"}
# An advisory, a refused prompt, and an agent that is sent back.
REPLIES = {
    "claude": (nested("UserPromptSubmit"), BLOCK, BLOCK),
    "codex": (nested("UserPromptSubmit"), BLOCK, BLOCK),
    "gemini": (nested("BeforeAgent"), BLOCK, BLOCK),
    "copilot": ({"additionalContext": "TEXT"}, {"additionalContext": "TEXT"}, BLOCK),
    "cursor": (
        {"continue": True, "additional_context": "TEXT"},
        {"continue": False, "user_message": "TEXT"},
        {"followup_message": "TEXT"},
    ),
}


def recorded(host, root="/project"):
    text = (Path(__file__).parent / "payloads" / f"{host}.jsonl").read_text()
    return [json.loads(line.replace("/project", json.dumps(str(root))[1:-1])) for line in text.splitlines()]


def texts_in(reply, shape):
    """The texts of a reply that has exactly this shape."""
    if isinstance(shape, dict):
        assert reply.keys() == shape.keys()
        return "".join(texts_in(reply[key], shape[key]) for key in shape)
    assert shape in ("TEXT", reply)
    return reply if shape == "TEXT" else ""


def replay(project, host, names, env=None):
    """Every reply to a recorded run, in which each event goes to each of the named hooks."""
    project.commit(FILES)
    replies = []
    for payload in recorded(host, project.root):
        for word, files in EDITS.items():
            project.write(files if word in json.dumps(payload.get("tool_input", "")) else {})
        if payload.get("stop_hook_active") or payload.get("loop_count"):  # the agent went on, to a new state
            project.write({"src/auth.py": "def verify_token(token, strict): ...\n"})
        replies += [hook(project, name, payload, cwd="..", env=env) for name in names]
    return list(filter(None, replies))


@pytest.mark.parametrize("host", REPLIES)
def test_the_advisory_is_given_and_the_agent_is_sent_back_once_and_only_once(project, host):
    advisory, sent_back = replay(project, host, [host])
    assert 'What does "better" mean' in texts_in(advisory, REPLIES[host][0])
    assert "`src/login.py`, `src/tokens.py`, with no changed test" in texts_in(sent_back, REPLIES[host][2])
    assert edit_log.claimed_by_others(open_repo(str(project.root)), "another", 0) == {"src/login.py", "src/tokens.py"}


def test_copilot_runs_claudes_hook_too_and_hears_each_answer_once_in_its_own_form(project):
    advisory, sent_back = replay(project, "copilot", ["claude", "copilot"], {"COPILOT_CLI": "1"})
    assert texts_in(advisory, REPLIES["copilot"][0]) and texts_in(sent_back, BLOCK)


def test_the_caller_of_claudes_hook_is_told_by_its_marks(monkeypatch):
    assert hosts.caller("claude", recorded("cursor")[0]) == "cursor"
    monkeypatch.setenv("COPILOT_CLI", "1")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", recorded("claude")[0]["session_id"])
    assert [hosts.caller("claude", recorded(host)[0]) for host in ("claude", "copilot")] == ["claude", "copilot"]


@pytest.mark.parametrize("host", REPLIES)
def test_a_refused_prompt_has_the_hosts_form(project, host):
    project.commit(FILES)
    payload = next(one for one in recorded(host, project.root) if "prompt" in one)
    reply = hook(project, host, payload, env={"FORGE_ENFORCE": "1"})
    assert texts_in(reply, REPLIES[host][1]).startswith("foreknow: enforce gate")


@pytest.mark.parametrize(
    ("payload", "files"),
    [
        ({"tool_name": "NotebookEdit", "tool_input": {"notebook_path": "a.ipynb"}}, ("a.ipynb",)),
        ({"tool_name": "replace", "tool_input": {"file_path": "a.py"}}, ("a.py",)),
        ({"hook_event_name": "afterFileEdit", "file_path": "a.py", "edits": []}, ("a.py",)),
        ({"tool_name": "Edit", "tool_input": "*** Update File: a b.py\r\n*** Move to: c.py\n"}, ("a b.py", "c.py")),
        ({"tool_name": "Bash", "tool_input": {"command": "apply_patch <<E\n*** Delete File: a.py\nE"}}, ("a.py",)),
        ({"tool_name": "Read", "tool_input": {"file_path": "a.py"}}, ()),
        ({"tool_name": "str_replace_editor", "tool_input": {"command": "view", "path": "a.py"}}, ()),
        ({"tool_name": "mcp__drive__create_file", "tool_input": {"path": "a.py"}}, ()),
        ({"tool_name": "Write", "tool_input": {"file_path": 3}}, ()),
    ],
)
def test_only_the_files_that_a_tool_wrote_are_read_from_it(payload, files):
    assert events.read({"hook_event_name": "PostToolUse", **payload}).files == files


def test_payloads_are_read_as_windows_and_gemini_send_them():
    payload = {"hook_event_name": "BeforeAgent", "prompt": "<hook_context>Fix it all</hook_context>\n\nFix é"}
    for encoding in ("utf-8-sig", "utf-16"):
        event = events.read(events.payload_of(json.dumps(payload, ensure_ascii=False).encode(encoding)))
        assert event.task == "Fix é"


def test_an_agent_that_the_user_interrupted_is_not_sent_back():
    stop = recorded("cursor")[-2]
    assert [events.read(stop | {"status": status}).kind for status in ("completed", "aborted")] == ["stop", ""]
