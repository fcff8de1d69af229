"""The one source of the agents' rules, and the record of a set-up that their block in AGENTS.md carries."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from foreknow.base.errors import SettingsError
from foreknow.domain.hosts import blocks

FILE = "AGENTS.md"
_VERSION = "v1"
_COMMANDS = """\
When you need less than the whole check: `forge impact <name> --json` lists what depends on a file or a symbol, and
`forge context "<task>" --json` gives the code that a task needs."""


class Record(NamedTuple):
    """It is committed with the rules, so that `sync --check` asks for the same files on every machine."""

    tools: tuple[str, ...] = ()
    is_chosen: bool = False  # by --tools, so that a later run adds none that it happens to find
    has_hooks: bool = True
    is_minimal: bool = False

    @property
    def label(self) -> str:
        switches = {"chosen": self.is_chosen, "no-hooks": not self.has_hooks, "minimal": self.is_minimal}
        return " ".join([_VERSION, f"tools={','.join(self.tools)}", *(word for word, on in switches.items() if on)])


def record_in(text: str) -> Record | None:
    if (span := blocks.find(text)) is None:
        return None
    version, *words = span.label.split() or [_VERSION]
    if version != _VERSION:
        raise SettingsError(f"the block in {FILE} is of format {version!r}, not {_VERSION}: upgrade foreknow")
    tools = next((word.removeprefix("tools=").split(",") for word in words if word.startswith("tools=")), [])
    return Record(tuple(filter(None, tools)), "chosen" in words, "no-hooks" not in words, "minimal" in words)


def text(own: Sequence[str] = (), is_minimal: bool = False) -> str:
    parts = [Path(__file__).with_name("rules.md").read_text("utf-8").strip(), "" if is_minimal else _COMMANDS]
    return "\n\n".join(filter(None, [*parts, "\n".join(f"- {rule}" for rule in own)]))


def of_project(path: str, listed: Any) -> list[str]:
    """The `rules` setting: sentences, or sections that each list theirs under `rules`."""
    sections = listed if isinstance(listed, list) else [None]
    groups: list[Any] = [section.get("rules") if isinstance(section, dict) else [section] for section in sections]
    if not all(isinstance(group, list) and all(isinstance(rule, str) for rule in group) for group in groups):
        raise SettingsError(f"{path}: rules must be a list of texts")
    # On one line, a rule cannot pass for the marker that ends the block.
    return [" ".join(rule.split()) for group in groups for rule in group if rule.strip()]
