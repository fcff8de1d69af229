"""`forge completion`. The scripts are generated from the commands' tables, so pressing Tab starts no Python."""

from collections.abc import Iterator
from types import SimpleNamespace

from foreknow.cli import reference
from foreknow.cli.shared.command import JSON, REPO, Choice, Command, Option, Reply, one_of

_SCRIPT_NAMES = {"forgot": ("forgot",), "forge": ("forge", "foreknow")}
_BASH = """\
_foreknow() {{
    local program=${{COMP_WORDS[0]##*/}} command=${{COMP_WORDS[1]}} word=${{COMP_WORDS[COMP_CWORD]}} offers=
    local before=${{COMP_WORDS[COMP_CWORD-1]}}
    [[ $program == foreknow ]] && program=forge
    [[ $program == forgot && $command == -* ]] && command=check
    [[ $word == -* ]] && before=-
    [[ $COMP_CWORD == 1 && ($word != -* || $program == forge) ]] && command= before=
    case "$program:$command:$before" in
{cases}
    esac
    COMPREPLY=($(compgen -W "$offers" -- "$word"))
}}
complete -o default -F _foreknow forge foreknow forgot"""


def run(args: SimpleNamespace) -> Reply:
    script = _WRITERS[args.shell](reference.commands())
    return Reply({"shell": args.shell, "script": script, "degraded": []}, script)


def _choices(option: Option) -> str:
    return " ".join(option.convert.choices if isinstance(option.convert, Choice) else option.completions)


def _bash(commands: list[tuple[str, Command]]) -> str:
    offers = {
        f"{name}::": " ".join(command.name for owner, command in commands if owner == name) for name in _SCRIPT_NAMES
    }
    for program, command in commands:
        prefix = f"{program}:{command.name}:"
        flags = [option.name for option in command.options if option.name.startswith("-")]
        offers[f"{prefix}-"] = " ".join([*flags, "--help"])
        for option in filter(_choices, command.options):
            offers[prefix + (option.name if option.name in flags else command.name)] = _choices(option)
    return _BASH.format(cases="\n".join(f'        {pattern}) offers="{words}" ;;' for pattern, words in offers.items()))


def _zsh(commands: list[tuple[str, Command]]) -> str:
    return f"autoload -U +X bashcompinit && bashcompinit\n{_bash(commands)}"


def _fish(commands: list[tuple[str, Command]]) -> str:
    lines = (
        f"complete -c {name} {line}"
        for owner, command in commands
        for name in _SCRIPT_NAMES[owner]
        for line in _fish_lines(command)
    )
    return "\n".join(lines)


def _fish_lines(command: Command) -> Iterator[str]:
    def description_flag(text: str) -> str:
        return "-d '" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"

    condition = f"-n '__fish_seen_subcommand_from {command.name}'"
    yield f"-n __fish_use_subcommand -f -a {command.name} {description_flag(command.summary)}"
    for option in command.options:
        words = _choices(option)
        if option.name.startswith("--"):
            value_flags = f"-x -a '{words}' " if words else "-r " if option.convert and option.nargs != "?" else ""
            yield f"{condition} -l {option.name[2:]} {value_flags}{description_flag(option.help)}"
        elif words:
            yield f"{condition} -a '{words}'"


_WRITERS = {"bash": _bash, "zsh": _zsh, "fish": _fish}

COMMAND = Command(
    "completion",
    "Print the script that completes forge, foreknow and forgot in a shell. Source it from the shell's start-up file.",
    "forge completion bash",
    (Option("shell", "bash, zsh (after compinit) or fish", one_of(*_WRITERS), metavar="SHELL"), JSON, REPO),
    run,
)
