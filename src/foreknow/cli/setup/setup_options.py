"""The flags that `forge init` and `forge sync` share, and their reply."""

from typing import TYPE_CHECKING

from foreknow.cli.shared.command import Option, Reply, switch

if TYPE_CHECKING:
    from foreknow.usecases.setup.install import Outcome


def _tools(text: str) -> tuple[str, ...]:
    from foreknow.domain.hosts import tools

    if not text.strip(", "):
        raise ValueError("name at least one tool, or `none`")
    return tools.named(text.split(","))


TOOLS = Option(
    "--tools",
    "`all`, `none`, or some of claude, codex, cursor, gemini, aider, copilot, vscode, windsurf, zed, continue, roo and "
    "openclaw, with commas between (default: those that the project or this machine shows)",
    _tools,
    value="LIST",
)
DRY_RUN = switch("--dry-run", "show the diff and write nothing")


def reply(outcome: "Outcome") -> Reply:
    from foreknow.render.setup import install as render

    return Reply(render.as_json(outcome), render.as_text(outcome), int(not outcome.ok))
