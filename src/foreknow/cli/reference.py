"""Prints docs/commands.md from the commands' own tables. `make docs` runs it."""

from foreknow.cli import catalog, forge, forgot
from foreknow.cli.shared import shell
from foreknow.cli.shared.command import JSON, REPO, Command, Option

PROGRAMS = {"forgot": (forgot.ABOUT, forgot.COMMANDS), "forge": (forge.ABOUT, catalog.MODULES)}
_EVERYWHERE = (JSON, REPO)
_OPENING = """\
# Commands

<!-- Written by `make docs` from the tables in src/foreknow/cli/. Edit those. -->

`foreknow` is a second name for `forge`. Both programs take `--version`, and `help COMMAND` or `COMMAND --help`.
The exit status is 0 for fine, 1 for a finding that blocks or fails, and 2 for misuse or an error, with or without
`--json`. Every command takes these options:"""


def commands() -> list[tuple[str, Command]]:
    return [(program, shell.load(module)) for program, (_, modules) in PROGRAMS.items() for module in modules.values()]


def page() -> str:
    blocks = [_OPENING, _options(_EVERYWHERE)]
    for program, (about, _) in PROGRAMS.items():
        own = [command for owner, command in commands() if owner == program]
        rows = [(f"[`{one.name}`](#{program}-{one.name})", _sentence(one.summary)) for one in own]
        blocks += [f"## `{program}`", about, _table(("Command", "Does"), rows)]
        blocks += [block for command in own for block in _section(program, command)]
    return "\n\n".join(blocks) + "\n"


def _section(program: str, command: Command) -> list[str]:
    arguments = [_spelled(option) for option in command.options if not option.name.startswith("-")]
    usage = " ".join([program, command.name, *arguments, "[options]"])
    options = tuple(option for option in command.options if option not in _EVERYWHERE)
    return [
        f"### `{program} {command.name}`",
        _sentence(command.summary),
        f"```text\nusage:    {usage}\nexample:  {command.example}\n```",
        *([_options(options)] if options else []),
    ]


def _options(options: tuple[Option, ...]) -> str:
    return _table(("Option", "Meaning"), [(f"`{_spelled(option)}`", option.full_help) for option in options])


def _spelled(option: Option) -> str:
    if option.convert is None:
        return option.name
    shape = {"": "{}", "?": "[{}]", "*": "[{}...]", "+": "{}..."}[option.nargs]
    value = shape.format(option.value or option.key.upper())
    return f"{option.name} {value}" if option.name.startswith("-") else value


def _table(heading: tuple[str, str], rows: list[tuple[str, str]]) -> str:
    lines = ["| {} | {} |".format(*(cell.replace("|", r"\|") for cell in row)) for row in (heading, *rows)]
    return "\n".join([lines[0], "|---|---|", *lines[1:]])


def _sentence(summary: str) -> str:
    return f"{summary.rstrip('.')}."


if __name__ == "__main__":
    print(page(), end="")
