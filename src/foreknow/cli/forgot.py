"""The entry point of the `forgot` program."""

import gc
import os
import sys

ABOUT = "Names the files that may be missing from what you staged. With no command, it runs `check`."
COMMANDS = {
    "check": "foreknow.cli.commit.check",
    "why": "foreknow.cli.commit.why",
    "eval": "foreknow.cli.evaluate.backtest",
    "cache": "foreknow.cli.commit.cache",
}
_COMMAND_WORDS = (*COMMANDS, "help", "--help", "-h", "--version", "-v")


def main() -> int:
    """Runs the program, and may end the process. Status 1 means a finding, so no fault may end in a traceback."""
    try:
        return _run()
    except Exception as error:
        print(f"forgot: cannot run, so reinstall foreknow: {type(error).__name__}: {error}", file=sys.stderr)
        return 2 if sys.argv[1:2] != ["check"] and set(sys.argv[1:2]) & set(_COMMAND_WORDS) else 0


def _run() -> int:
    # A run is short and makes no cycles worth collecting. Looking for them costs milliseconds.
    gc.disable()
    from foreknow.cli.shared import command_runner, quick_exit, utf8

    utf8.restart_if_needed()
    argv = sys.argv[1:]
    if not argv or (argv[0] not in _COMMAND_WORDS and not _is_mistyped_command(argv[0])):
        argv = ["check", *argv]
    if argv[0] == "check" and _has_json_format(argv):
        argv.insert(1, "--json")  # so that errors from before the command runs are JSON too
    status = command_runner.run_and_print(
        "forgot", argv, lambda: command_runner.dispatch("forgot", ABOUT, COMMANDS, argv), argv[0] == "check"
    )
    return quick_exit.exit_if_idle(status)


def _has_json_format(argv: list[str]) -> bool:
    """Whether `--format json` is given, also as `--format=json` or with the flag abbreviated."""
    flags = argv[: argv.index("--")] if "--" in argv else argv
    words = [part for word in flags for part in word.split("=", 1)]
    return any(word.startswith("--fo") and words[index + 1 : index + 2] == ["json"] for index, word in enumerate(words))


def _is_mistyped_command(word: str) -> bool:
    from foreknow.cli.shared.command import closest_word

    return word.isalpha() and not os.path.lexists(word) and closest_word(word, COMMANDS) is not None
