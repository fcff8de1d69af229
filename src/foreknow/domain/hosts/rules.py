"""The rules that agents are given, and the record of the set-up that their block in AGENTS.md carries."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from foreknow.base.errors import SettingsError
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.hosts.description import RULES_FILE
from foreknow.domain.hosts.editing import blocks

_VERSION = "v1"
_COMMANDS = """\
When you need less than the whole check: `forge impact <name> --json` lists what depends on a file or a symbol, and
`forge context "<task>" --json` gives the code that a task needs."""


class SetupRecord(NamedTuple):
    """What `forge init` set up. It is committed, so `sync --check` expects the same files on every machine."""

    tools: tuple[str, ...] = ()
    is_chosen: bool = False  # by --tools, so that later runs add no tool that they detect
    has_hooks: bool = True
    is_minimal: bool = False

    @property
    def label(self) -> str:
        """The record as it is written after the block's first marker."""
        switches = {"chosen": self.is_chosen, "no-hooks": not self.has_hooks, "minimal": self.is_minimal}
        return " ".join([_VERSION, f"tools={','.join(self.tools)}", *(word for word, on in switches.items() if on)])


def record_in(text: str) -> SetupRecord | None:
    """The record in the text of AGENTS.md, or None if it has no block of ours."""
    if (span := blocks.find(text)) is None:
        return None
    version, *words = span.label.split() or [_VERSION]
    if version != _VERSION:
        raise SettingsError(f"the block in {RULES_FILE} is of format {version!r}, not {_VERSION}: upgrade foreknow")
    tools = next((word.removeprefix("tools=").split(",") for word in words if word.startswith("tools=")), [])
    return SetupRecord(tuple(filter(None, tools)), "chosen" in words, "no-hooks" not in words, "minimal" in words)


def build_text(project_rules: Sequence[str] = (), is_minimal: bool = False) -> str:
    """The Markdown of the standard rules, followed by the project's own."""
    parts = [Path(__file__).with_name("rules.md").read_text("utf-8").strip(), "" if is_minimal else _COMMANDS]
    return "\n\n".join(filter(None, [*parts, "\n".join(f"- {rule}" for rule in project_rules)]))


def parse_project_rules(path: str, setting: Any) -> list[str]:
    """The rules in the `rules` setting, which holds sentences, or sections that each list theirs under `rules`."""
    sections = setting if isinstance(setting, list) else [None]
    groups: list[Any] = [section.get("rules") if isinstance(section, dict) else [section] for section in sections]
    if not all(isinstance(group, list) and all(isinstance(rule, str) for rule in group) for group in groups):
        raise SettingsError(f"{path}: rules must be a list of texts")
    # On one line, a rule cannot pass for the marker that ends the block.
    return [" ".join(rule.split()) for group in groups for rule in group if rule.strip()]
