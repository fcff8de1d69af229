"""Runs one command, prints its reply, and turns errors into messages and exit statuses."""

import io
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace

from foreknow import __version__
from foreknow.base import config
from foreknow.base.errors import ForeknowError, UsageError
from foreknow.cli.shared.command import Command, Reply, closest_word
from foreknow.render.shared.text import visible_lines


def dispatch(program: str, about: str, modules: Mapping[str, str], argv: Sequence[str]) -> Reply:
    """Runs the command that `argv` starts with. Only that command's module is loaded."""
    name, *rest = argv or ["help"]
    if name in ("--version", "-v"):
        return Reply({"version": __version__}, f"{program} {__version__}")
    if name == "help" and rest and rest[0] in modules:
        name, rest = rest[0], ["--help"]
    if name in ("help", "--help", "-h"):
        return Reply({"commands": list(modules)}, _program_help(program, about, modules), 0 if argv else 2)
    if name not in modules:
        near = closest_word(name, modules)
        hint = f"Did you mean `{program} {near}`?" if near else f"See `{program} --help`."
        raise UsageError(f"unknown command {name!r}. {hint}")
    command = load_command(modules[name])
    return command.run(_option_values(program, command, rest))


def _option_values(program: str, command: Command, argv: Sequence[str]) -> SimpleNamespace:
    """Hooks and agents mostly give no flag but `--json`, and then it does not load argparse."""
    words = [word for word in argv if word != "--json"]
    positionals = [option for option in command.options if not option.name.startswith("-")]
    values = {option.key: option.value_if_absent for option in command.options} | {"json": len(words) < len(argv)}
    if not words and not any(option.is_required for option in command.options):
        return SimpleNamespace(**values)
    takes_any_words = len(positionals) == 1 and positionals[0].nargs in ("*", "+") and positionals[0].convert is str
    if words and takes_any_words and not any(word.startswith("-") and word != "-" for word in words):
        return SimpleNamespace(**values | {positionals[0].key: words})
    from foreknow.cli.shared import parsing

    return parsing.parse(program, command, argv)


def load_command(module: str) -> Command:
    """Imports a command's module, and returns its `COMMAND`."""
    __import__(module)
    command: Command = sys.modules[module].COMMAND
    return command


def run_and_print(program: str, argv: Sequence[str], run_command: Callable[[], Reply], fails_open: bool = False) -> int:
    """Calls `run_command`, prints its reply or its error, and returns the exit status.

    With `fails_open`, only a usage error gives status 2, so that an internal error never blocks a commit.
    """
    try:
        reply = run_command()
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        reply = _error_reply(program, error)
        if fails_open and not isinstance(error, UsageError):
            reply = Reply({"missing": [], **reply.data})
    flags = argv[: argv.index("--")] if "--" in argv else argv
    try:
        _print_reply(reply, any(flag in ("--json", "--jso", "--js") for flag in flags))
    except OSError as error:
        # The pipe was closed, or the disk is full. Without this, Python complains again as it exits.
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        if not isinstance(error, BrokenPipeError):
            return 0 if fails_open else 2
    return reply.status


def describe_error(error: Exception) -> tuple[str, str]:
    """The code and the message to show for an error. With FORGE_DEBUG=1 it also prints the traceback."""
    if config.debugging():
        import traceback

        traceback.print_exception(error)
    if isinstance(error, ForeknowError):
        return error.code, str(error)
    if isinstance(error, OSError):
        return "error", str(error)
    return "error", f"unexpected {type(error).__name__}: {error} (FORGE_DEBUG=1 shows where)"


def _error_reply(program: str, error: Exception) -> Reply:
    code, detail = describe_error(error)
    data = {"error": detail, "degraded": [{"code": code, "detail": detail}]}
    return Reply(data, status=2, note=f"{program}: {visible_lines(detail)}")


def _print_reply(reply: Reply, as_json: bool) -> None:
    if as_json:
        import json

        reply = Reply({}, json.dumps(reply.data))
    for stream, text in ((sys.stdout, reply.text), (sys.stderr, reply.note)):
        if text and stream is not None:
            if sys.platform == "win32" and isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8")  # a pipe has the code page, but agents and git read UTF-8
            encoding = stream.encoding or "utf-8"
            stream.write(text.encode(encoding, "backslashreplace").decode(encoding) + "\n")
            stream.flush()


def _program_help(program: str, about: str, modules: Mapping[str, str]) -> str:
    commands = [load_command(module) for module in modules.values()]
    rows = "\n".join(f"  {command.name:<11}{command.summary}" for command in commands)
    return (
        f"usage: {program} COMMAND [options]\n\n{about}\n\ncommands:\n{rows}\n\n"
        f"example:\n  {commands[0].example}\n\n`{program} COMMAND --help` lists a command's options."
    )
