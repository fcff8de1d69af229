"""The commit check as a job of lefthook's, and whether lefthook can run that job after the user's own."""

import json
from contextlib import suppress
from typing import Any, NamedTuple

from foreknow.domain.hosts import files, scripts
from foreknow.domain.hosts.entries import Entry, InJson, InToml, dig
from foreknow.domain.hosts.reversible_edits import COMMIT, LeftAlone, Target
from foreknow.domain.hosts.scripts import COMMIT_MSG, PRE_COMMIT
from foreknow.domain.hosts.yamlfile import InYaml

_NAME = "forgot"
_RUN = scripts.unless_in(f'"$(git rev-parse --git-path hooks)/{COMMIT_MSG}"', scripts.LINE)
BEFORE_MESSAGE = Entry((PRE_COMMIT, "commands", _NAME), {"run": _RUN}, ".*forgot")
AFTER_MESSAGE = Entry((COMMIT_MSG, "commands", _NAME), {"run": scripts.LINE_AFTER_MESSAGE, "skip": "merge"}, ".*forgot")
_ENTRIES = (BEFORE_MESSAGE, AFTER_MESSAGE, BEFORE_MESSAGE._replace(value={"run": scripts.FORMER_LINE}))


class Job(NamedTuple):
    """One entry, in place of any other of ours."""

    form: type[InYaml] | type[InJson] | type[InToml]
    entry: Entry = BEFORE_MESSAGE

    def add(self, text: str) -> str:
        text = text.replace(json.dumps(scripts.FORMER_LINE), json.dumps(_RUN))
        if self.is_tuned(text):
            return text
        return self.form(self.entry).add(text if self.entry.is_ours_in(self.form.load(text)) else self.remove(text))

    def remove(self, text: str) -> str:
        settings = self.form.load(text)
        entry = next((one for one in _ENTRIES if one.is_ours_in(settings)), None)
        return self.form(entry or (AFTER_MESSAGE if dig(settings, AFTER_MESSAGE.path) else BEFORE_MESSAGE)).remove(text)

    def by_hand(self) -> str:
        return self.form(self.entry).by_hand()

    def is_tuned(self, text: str) -> bool:
        """Whether the user has changed our entry, which then stays where it is."""
        settings, ours = self.form.load(text), [one.value for one in _ENTRIES]
        return any(one.is_in(settings) and dig(settings, one.path) not in ours for one in _ENTRIES)


_FORMS: dict[str, type[InYaml] | type[InJson] | type[InToml]] = {
    "yml": InYaml,
    "yaml": InYaml,
    "json": InJson,
    "jsonc": InJson,
    "toml": InToml,
}
_JOBS = {
    f"{stem}{local}.{ending}": Job(form)
    for local in ("", "-local")
    for ending, form in _FORMS.items()
    for stem in ("lefthook", ".lefthook", ".config/lefthook")
}
TARGETS = [Target(path, COMMIT, job) for path, job in _JOBS.items()]


class Config(NamedTuple):
    path: str  # of the main file
    text: str
    settings: list[Any]  # of each file that can be read

    def target(self, entry: Entry) -> Target:
        return Target(self.path, COMMIT, _JOBS[self.path]._replace(entry=entry))

    def has(self, *path: str) -> bool:
        return any(dig(one, path) for one in self.settings)

    @property
    def has_our_job(self) -> bool:
        return any(self.has(*one.path) for one in _ENTRIES)

    @property
    def is_tuned(self) -> bool:
        with suppress(LeftAlone):
            return _JOBS[self.path].is_tuned(self.text)
        return True

    @property
    def runs_ours_last(self) -> bool:
        """lefthook runs `jobs`, then `commands` by priority and name, then `scripts`; or all of them at once."""
        if self.has("extends") or self.has("remotes") or self.has(PRE_COMMIT, "scripts"):
            return False
        tables = [dig(one, [PRE_COMMIT, "commands"]) for one in self.settings]
        others = {name: job for table in tables if isinstance(table, dict) for name, job in table.items()}
        others.pop(_NAME, None)
        if self.has(PRE_COMMIT, "parallel") and (others or self.has(PRE_COMMIT, "jobs")):
            return False
        # `stage_fixed` acts after the last job. It adds a file only to a job that is given more than the staged ones.
        spelled = str([dig(one, [PRE_COMMIT]) for one in self.settings])
        if "stage_fixed" in spelled and ("{all_files}" in spelled or "'files'" in spelled):
            return False
        return all(str(name) < _NAME or dig(job, ["priority"]) for name, job in others.items())


def config_in(root: str) -> Config | None:
    texts = {path: files.text_of(root, path) for path in _JOBS if files.is_file(root, path)}
    settings = []
    for path, text in texts.items():
        with suppress(LeftAlone):
            settings.append(_JOBS[path].form.load(text))
    return Config(*next(iter(texts.items())), settings) if texts else None


def has_generated(script: str) -> bool:
    return "call_lefthook" in script or "lefthook run" in script
