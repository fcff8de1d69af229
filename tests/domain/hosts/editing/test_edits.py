"""The editors of users' files, on many layouts."""

import json
import random
import tomllib

import pytest
import yaml

from foreknow.base import config
from foreknow.domain.hosts import agents, targets
from foreknow.domain.hosts.commit_hook.scripts import ShellBlock, runs_the_check
from foreknow.domain.hosts.editing.blocks import MarkdownBlock
from foreknow.domain.hosts.editing.entries import JsonEntryEditor, SettingsEntry, TomlEntryEditor
from foreknow.domain.hosts.editing.reversible_edits import LeftAlone
from foreknow.domain.hosts.editing.yamlfile import YamlEntryEditor, YamlListItem
from foreknow.domain.hosts.hook_config import HooksEditor

SERVER = targets.server_entry("servers")
JOB = SettingsEntry(("pre-commit", "commands", "forgot"), {"run": "forgot check"}, ".*forgot")
SCALARS = ("1.50", "null", "true", '"a // b"', '"/* \\" */"', '"},"', '"é"')


def there_and_back(editor, text):
    edited = editor.add(text)
    assert edited != text and editor.add(edited) == edited
    assert editor.remove(text) == text
    assert editor.remove(edited) == text
    return edited


def random_json(rng, depth=0, keys=None):
    """Objects and lists that are never empty, with comments and spacing anywhere."""

    def gap():
        return rng.choice(["", " ", "\n", "\n  ", "\n\t", " // a, }\n", ' /* "x" */ ', "\n\n  /* a\n b */\n  "])

    if depth > 2 or (depth and keys is None and rng.random() < 0.6):
        return rng.choice(SCALARS)
    if depth and keys is None and rng.random() < 0.5:
        items, marks = [random_json(rng, depth + 1) for _ in range(rng.randint(1, 3))], "[]"
    else:
        names, marks = rng.sample(keys or ["a", "b", "servers"], rng.randint(1, 3)), "{}"
        inner = {"servers": ["x", "y", "z"]}
        items = [f'"{name}"{gap()}:{gap()}{random_json(rng, depth + 1, inner.get(name))}' for name in names]
    return marks[0] + ",".join(gap() + item + gap() for item in items) + rng.choice(["", "," + gap()]) + marks[1]


def test_any_json_layout_gains_the_entry_alone_and_gets_its_bytes_back():
    rng = random.Random(7)
    for _ in range(600):
        text = random_json(rng).replace("\n", rng.choice(["\n", "\r\n"]))
        expected = json.loads(config._as_strict_json(text))
        expected.setdefault("servers", {})["forge-cortex"] = SERVER.value
        assert json.loads(config._as_strict_json(there_and_back(JsonEntryEditor(SERVER), text))) == expected, text


@pytest.mark.parametrize("text", ["[]", '{"servers": []}', '{"servers": null}', '{"servers": 3}', "{} x", "[" * 9999])
def test_json_of_another_shape_is_refused(text):
    with pytest.raises(LeftAlone):
        JsonEntryEditor(SERVER).add(text)


def test_an_entry_that_the_user_moved_or_starts_their_own_way_is_respected():
    ours = f'"forge-cortex": {json.dumps(SERVER.value)}'
    assert JsonEntryEditor(SERVER).remove(f'{{"servers": {{{ours}, "z": 1}}}}') == '{"servers": {"z": 1}}'
    assert (
        JsonEntryEditor(SERVER).remove(f'{{"servers": {{\n  {ours},\n  "z": 1\n}}}}') == '{"servers": {\n  "z": 1\n}}'
    )
    theirs = '{"servers": {"forge-cortex": {"command": "uv", "args": ["run", "foreknow", "cortex-mcp"]}}}'
    assert JsonEntryEditor(SERVER).add(theirs) == JsonEntryEditor(SERVER).remove(theirs) == theirs


def test_a_handler_that_the_user_put_into_our_group_outlives_ours():
    editor = HooksEditor(agents.load("claude"))
    settings = json.loads(editor.add(""))
    settings["hooks"]["Stop"][0]["hooks"].append({"command": "mine"})
    left = editor.remove(json.dumps(settings, indent=2))
    assert json.loads(left) == {"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]}}


@pytest.mark.parametrize("text", ["", "\n", "a", "a\n", "a\n\n", "a\r\nb", "---\nx: 1\n---\n", "a\n" * 20_000])
def test_markdown(text):
    assert "Rule." in there_and_back(MarkdownBlock("Rule."), text)


@pytest.mark.parametrize(
    "text", ["", "a = 1", "a = 1\r\n[b]\r\n", "[servers]\n", "servers.x.command = 'y'\n", "servers = {x = {a = 1}}\n"]
)
def test_toml(text):
    assert tomllib.loads(there_and_back(TomlEntryEditor(SERVER), text))["servers"]["forge-cortex"] == SERVER.value


def test_keys_added_to_our_toml_table_never_fall_into_the_table_above():
    edited = TomlEntryEditor(SERVER).add("[a]\nb = 1\n") + "enabled = false\n\n[c]\nd = 2\n"
    assert tomllib.loads(TomlEntryEditor(SERVER).remove(edited)) == {"a": {"b": 1}, "c": {"d": 2}}


@pytest.mark.parametrize(
    ("text", "others"),
    [
        ("", []),
        ("# only a comment", []),
        ("read: []\n", []),
        ("read:\nmodel: x\n", []),
        ("read:", []),
        ("read: a.md", ["a.md"]),
        ('x: "é😀"\r\nread: "a b.md" # why\r\n', ["a b.md"]),
        ("read: [ a.md, b.md ]\n", ["a.md", "b.md"]),
        ("read: [\n  a.md,\n]\n", ["a.md"]),
        ("read:\n- a.md\n", ["a.md"]),
        ("---\nread:  # files\n    # first\n    - a.md\nyes-always: true", ["a.md"]),
    ],
)
def test_a_yaml_setting_of_one_word_or_many(text, others):
    assert yaml.safe_load(there_and_back(YamlListItem("read", "AGENTS.md"), text))["read"] == ["AGENTS.md", *others]


@pytest.mark.parametrize(
    "text",
    [
        "pre-push:\n  commands:\n    t:\n      run: make\n",
        "pre-commit:\n",
        "pre-commit:\n    parallel: true\n    jobs:\n        - run: lint",
        "pre-commit:\r\n  commands:\r\n    # style\r\n    lint: &l\r\n      run: lint\r\n    again: *l\r\n",
    ],
)
def test_a_yaml_entry(text):
    assert yaml.safe_load(there_and_back(YamlEntryEditor(JOB), text))["pre-commit"]["commands"]["forgot"] == JOB.value


@pytest.mark.parametrize(
    "text",
    [
        "pre-commit: {commands: {a: {run: b}}}\n",
        "pre-commit: &all\n  commands:\n    a: {run: b}\npre-push: *all\n",
        "pre-commit: 3\n",
        "a: 1\n...\n",
        "- a\n",
    ],
)
def test_a_yaml_edit_that_would_change_anything_else_is_refused(text):
    with pytest.raises(LeftAlone):
        YamlEntryEditor(JOB).add(text)


@pytest.mark.parametrize(
    "text", ["", "lint", "#!/bin/bash -e\nlint\n", "#!/usr/bin/env zsh\r\nlint\r\n", "#!/bin/bash"]
)
def test_a_script(text):
    assert runs_the_check(there_and_back(ShellBlock(), text))


def test_the_check_follows_the_line_with_which_an_older_husky_starts_the_script_again():
    opening = '#!/usr/bin/env sh\n. "$(dirname -- "$0")/_/husky.sh"\n'
    assert there_and_back(ShellBlock(), f"{opening}\nlint\n").startswith(f"{opening}# foreknow:begin")


@pytest.mark.parametrize("line", ["forgot", "forgot || exit", "uv run forgot check", ".venv/bin/forgot --warn-only"])
def test_a_script_that_runs_the_check_already_is_known(line):
    assert runs_the_check(f"#!/bin/sh\n{line}\n")


@pytest.mark.parametrize(
    "line", ["# forgot check", 'echo "you forgot to lint"', "echo you forgot", "echo 'x; forgot it'"]
)
def test_the_word_alone_is_not_the_check(line):
    assert not runs_the_check(f"#!/bin/sh\n{line}\n")
