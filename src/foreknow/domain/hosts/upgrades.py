"""Tells a set-up that an earlier release wrote, and that still works, from one that is broken."""

from contextlib import suppress

from foreknow.domain.hosts.description import RULES_FILE
from foreknow.domain.hosts.editing import files
from foreknow.domain.hosts.editing.blocks import MarkdownBlock
from foreknow.domain.hosts.editing.edits import FileEdit
from foreknow.domain.hosts.editing.entries import JsonEntryEditor, TomlEntryEditor
from foreknow.domain.hosts.editing.reversible_edits import LeftAlone, ReversibleEdit
from foreknow.domain.hosts.hook_config import HooksEditor

# How release 0.1.0 differs: one sentence of the rules, no options of the server, and no hooks for one tool.
_SENTENCE = "Read the files in `changeSet` before you edit: the task will probably change them."
_FORMER_SENTENCE = "Read the files in `likelyFiles` and `impact.impactedFiles` before you edit."
_HAD_NO_HOOKS = "windsurf"


def only_upgrades(root: str, edit: FileEdit) -> bool:
    """Whether the file works as it is, and the edit only brings our parts of it up to date."""
    with suppress(LeftAlone):
        text = files.decode(edit.before).text
        return edit.writes and all(_works(root, target.editor, text) for target in edit.targets)
    return False


def _works(root: str, editor: ReversibleEdit, text: str) -> bool:
    if isinstance(editor, HooksEditor):
        is_former = _FORMER_SENTENCE in " ".join(files.read_text(root, RULES_FILE).split())
        return editor.has_basic_hooks(text) or (is_former and editor.host.name == _HAD_NO_HOOKS)
    former = editor
    if isinstance(editor, MarkdownBlock):
        former = editor._replace(body=editor.body.replace(_SENTENCE, _FORMER_SENTENCE))
    elif isinstance(editor, JsonEntryEditor | TomlEntryEditor):
        former = editor._replace(options={})
    return text in (editor.add(text), former.add(text))
