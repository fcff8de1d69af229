"""Prints docs/commands.md from the commands' own tables. `make docs` runs it."""

from foreknow.cli import catalog, forge, forgot
from foreknow.cli.shared import command_runner
from foreknow.cli.shared.command import JSON, REPO, Command, Option

PROGRAMS = {"forgot": (forgot.ABOUT, forgot.COMMANDS), "forge": (forge.ABOUT, catalog.MODULES)}
_COMMON_OPTIONS = (JSON, REPO)
_OPENING = """\
# Commands

<!-- Written by `make docs` from the tables in src/foreknow/cli/. Edit those. -->

`foreknow` is a second name for `forge`. Both programs take `--version`, and `help COMMAND` or `COMMAND --help`.
The exit status is 0 for fine, 1 for a finding that blocks or fails, and 2 for misuse or an error, with or without
`--json`. Every command takes these options:"""


def commands() -> list[tuple[str, Command]]:
    """Each program's name with each of its commands, in the order of the help."""
    return [
        (program, command_runner.load_command(module))
        for program, (_, modules) in PROGRAMS.items()
        for module in modules.values()
    ]


def page() -> str:
    """The text of docs/commands.md."""
    blocks = [_OPENING, _options_table(_COMMON_OPTIONS)]
    for program, (about, _) in PROGRAMS.items():
        program_commands = [command for owner, command in commands() if owner == program]
        rows = [
            (f"[`{command.name}`](#{program}-{command.name})", _sentence(command.summary))
            for command in program_commands
        ]
        blocks += [f"## `{program}`", about, _table(("Command", "Does"), rows)]
        blocks += [block for command in program_commands for block in _section(program, command)]
    return "\n\n".join(blocks) + "\n"


def _section(program: str, command: Command) -> list[str]:
    arguments = [_synopsis(option) for option in command.options if not option.name.startswith("-")]
    usage = " ".join([program, command.name, *arguments, "[options]"])
    options = tuple(option for option in command.options if option not in _COMMON_OPTIONS)
    return [
        f"### `{program} {command.name}`",
        _sentence(command.summary),
        f"```text\nusage:    {usage}\nexample:  {command.example}\n```",
        *([_options_table(options)] if options else []),
    ]


def _options_table(options: tuple[Option, ...]) -> str:
    return _table(("Option", "Meaning"), [(f"`{_synopsis(option)}`", option.full_help) for option in options])


def _synopsis(option: Option) -> str:
    if option.convert is None:
        return option.name
    shape = {"": "{}", "?": "[{}]", "*": "[{}...]", "+": "{}..."}[option.nargs]
    value = shape.format(option.metavar or option.key.upper())
    return f"{option.name} {value}" if option.name.startswith("-") else value


def _table(heading: tuple[str, str], rows: list[tuple[str, str]]) -> str:
    lines = ["| {} | {} |".format(*(cell.replace("|", r"\|") for cell in row)) for row in (heading, *rows)]
    return "\n".join([lines[0], "|---|---|", *lines[1:]])


def _sentence(summary: str) -> str:
    return f"{summary.rstrip('.')}."


if __name__ == "__main__":
    print(page(), end="")
