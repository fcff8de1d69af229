"""Argument parsing: the values that it gives, and the modules that it loads."""

import subprocess
import sys

import pytest

from foreknow.base.errors import UsageError
from foreknow.cli import reference
from foreknow.cli.commit import cache, check
from foreknow.cli.impact import impact
from foreknow.cli.shared import command_runner, parsing
from tests.support.projects import listing_modules


@pytest.mark.parametrize(
    ("argv", "files"),
    [
        (["a", "--json", "b"], ["a", "b"]),
        (["a", "--json", "--", "-b"], ["a", "-b"]),
        (["a", "--js", "--", "--amend", "--"], ["a", "--amend", "--"]),
        (["--json", "--"], []),
    ],
)
def test_flags_and_paths_mix_and_all_after_two_dashes_is_a_path(argv, files):
    args = parsing.parse("forgot", check.COMMAND, argv)
    assert (args.files, args.json, args.amend) == (files, True, False)


def test_two_dashes_end_a_flag_whose_value_is_optional():
    args = parsing.parse("forge", impact.COMMAND, ["--diff", "--", "a"])
    assert (args.diff, args.targets) == ("HEAD", ["a"])


def test_an_extra_word_is_quoted_as_it_was_typed():
    with pytest.raises(UsageError, match=r"^unrecognized arguments: (-- )?-x \(see `forgot cache --help`\)$"):
        parsing.parse("forgot", cache.COMMAND, ["--", "-x"])


def test_a_command_without_arguments_gets_the_values_that_the_parser_would_give():
    for program, command in reference.commands():
        if not any(option.is_required for option in command.options):
            assert command_runner._option_values(program, command, []) == parsing.parse(program, command, [])


def test_a_task_from_standard_input_gets_the_values_that_the_parser_would_give():
    command, argv = command_runner.load_command("foreknow.cli.briefing.substrate"), ["-", "--json"]
    assert command_runner._option_values("forge", command, argv) == parsing.parse("forge", command, argv)


@pytest.mark.parametrize(("argv", "is_parsed"), [([], False), (["check"], False), (["check", "--warn-only"], True)])
def test_argparse_loads_only_for_arguments_and_makes_no_help_formatter(project, argv, is_parsed):
    project.commit({"a.py": ""})
    script = listing_modules("forgot")
    loaded = subprocess.check_output([sys.executable, "-c", script, *argv], cwd=project.root, text=True).split()
    assert ("argparse" in loaded) == is_parsed
    assert {"shutil", "_colorize"}.isdisjoint(loaded)
