"""Adds the commit check to lefthook's settings as a job, and works out whether that job would run last."""

import json
from contextlib import suppress
from typing import Any

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.hosts.commit_hook import scripts
from foreknow.domain.hosts.commit_hook.scripts import COMMIT_MSG, PRE_COMMIT
from foreknow.domain.hosts.editing import files
from foreknow.domain.hosts.editing.entries import JsonEntryEditor, SettingsEntry, TomlEntryEditor, lookup
from foreknow.domain.hosts.editing.reversible_edits import COMMIT, EditTarget, LeftAlone
from foreknow.domain.hosts.editing.yamlfile import YamlEntryEditor

_NAME = "forgot"
_RUN = scripts.unless_in(f'"$(git rev-parse --git-path hooks)/{COMMIT_MSG}"', scripts.LINE)
BEFORE_MESSAGE = SettingsEntry((PRE_COMMIT, "commands", _NAME), {"run": _RUN}, ".*forgot")
AFTER_MESSAGE = SettingsEntry(
    (COMMIT_MSG, "commands", _NAME), {"run": scripts.LINE_AFTER_MESSAGE, "skip": "merge"}, ".*forgot"
)
_ENTRIES = (BEFORE_MESSAGE, AFTER_MESSAGE, BEFORE_MESSAGE._replace(value={"run": scripts.FORMER_LINE}))


class JobEditor(NamedTuple):
    """Our job in one settings file. Adding it replaces any other job of ours."""

    entry_editor: type[YamlEntryEditor] | type[JsonEntryEditor] | type[TomlEntryEditor]
    entry: SettingsEntry = BEFORE_MESSAGE

    def add(self, text: str) -> str:
        text = text.replace(json.dumps(scripts.FORMER_LINE), json.dumps(_RUN))
        if self.is_customized(text):
            return text
        if not self.entry.is_ours_in(self.entry_editor.load(text)):
            text = self.remove(text)
        return self.entry_editor(self.entry).add(text)

    def remove(self, text: str) -> str:
        settings = self.entry_editor.load(text)
        by_path = AFTER_MESSAGE if lookup(settings, AFTER_MESSAGE.path) else BEFORE_MESSAGE
        entry = next((known for known in _ENTRIES if known.is_ours_in(settings)), by_path)
        return self.entry_editor(entry).remove(text)

    def by_hand(self) -> str:
        return self.entry_editor(self.entry).by_hand()

    def is_customized(self, text: str) -> bool:
        """Whether the user has changed our entry, which then stays where it is."""
        settings, ours = self.entry_editor.load(text), [known.value for known in _ENTRIES]
        return any(known.is_in(settings) and lookup(settings, known.path) not in ours for known in _ENTRIES)


_EDITORS: dict[str, type[YamlEntryEditor] | type[JsonEntryEditor] | type[TomlEntryEditor]] = {
    "yml": YamlEntryEditor,
    "yaml": YamlEntryEditor,
    "json": JsonEntryEditor,
    "jsonc": JsonEntryEditor,
    "toml": TomlEntryEditor,
}
_JOBS = {
    f"{stem}{local}.{suffix}": JobEditor(entry_editor)
    for local in ("", "-local")
    for suffix, entry_editor in _EDITORS.items()
    for stem in ("lefthook", ".lefthook", ".config/lefthook")
}
TARGETS = [EditTarget(path, COMMIT, job) for path, job in _JOBS.items()]


class LefthookConfig(NamedTuple):
    """All of a project's lefthook settings files."""

    path: str  # of the main file
    text: str
    settings: list[Any]  # of each file that can be read

    def target(self, entry: SettingsEntry) -> EditTarget:
        return EditTarget(self.path, COMMIT, _JOBS[self.path]._replace(entry=entry))

    def has(self, *path: str) -> bool:
        """Whether any of the files sets this path of keys."""
        return any(lookup(settings, path) for settings in self.settings)

    @property
    def has_our_job(self) -> bool:
        return any(self.has(*entry.path) for entry in _ENTRIES)

    @property
    def is_customized(self) -> bool:
        with suppress(LeftAlone):
            return _JOBS[self.path].is_customized(self.text)
        return True

    @property
    def runs_ours_last(self) -> bool:
        """Whether our job would run after all others.

        lefthook runs `jobs`, then `commands` by priority and name, then `scripts`; with `parallel`, all at once.
        """
        if self.has("extends") or self.has("remotes") or self.has(PRE_COMMIT, "scripts"):
            return False
        tables = [lookup(settings, [PRE_COMMIT, "commands"]) for settings in self.settings]
        others = {name: job for table in tables if isinstance(table, dict) for name, job in table.items()}
        others.pop(_NAME, None)
        if self.has(PRE_COMMIT, "parallel") and (others or self.has(PRE_COMMIT, "jobs")):
            return False
        # `stage_fixed` acts after the last job. It adds a file only to a job that is given more than the staged ones.
        section = str([lookup(settings, [PRE_COMMIT]) for settings in self.settings])
        if "stage_fixed" in section and ("{all_files}" in section or "'files'" in section):
            return False
        return all(str(name) < _NAME or lookup(job, ["priority"]) for name, job in others.items())


def config_in(root: str) -> LefthookConfig | None:
    """The project's lefthook settings, or None if it has no such file."""
    texts = {path: files.read_text(root, path) for path in _JOBS if files.is_file(root, path)}
    settings = []
    for path, text in texts.items():
        with suppress(LeftAlone):
            settings.append(_JOBS[path].entry_editor.load(text))
    return LefthookConfig(*next(iter(texts.items())), settings) if texts else None


def has_generated(script: str) -> bool:
    """Whether lefthook wrote this hook script."""
    return "call_lefthook" in script or "lefthook run" in script
