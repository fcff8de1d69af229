"""What is read from a payload in the common format. tests/domain/hosts/agents has each tool's own."""

import pytest

from foreknow.domain.hosts.description import HostWithHooks
from foreknow.hooks import events


@pytest.mark.parametrize(
    ("payload", "files"),
    [
        ({"tool_name": "NotebookEdit", "tool_input": {"notebook_path": "a.ipynb"}}, ("a.ipynb",)),
        ({"tool_name": "replace", "tool_input": {"file_path": "a.py"}}, ("a.py",)),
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


def test_a_host_may_have_its_own_words_for_writing_and_for_a_command():
    class Own(HostWithHooks):
        write_tool_words = ("save",)
        command_keys = ("script",)

    def read(tool, **arguments):
        return events.read({"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": arguments}, Own())

    assert read("save", path="a.py").files == ("a.py",)
    assert read("shell", script="touch b.py").command == "touch b.py"
