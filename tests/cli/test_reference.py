import json
import shlex

import pytest
from jsonschema import Draft202012Validator

from foreknow.cli import reference
from foreknow.cli.shared import parsing
from tests.support import schemas
from tests.support.folders import CHECKOUT

each_command = pytest.mark.parametrize(
    ("program", "command"), reference.commands(), ids=lambda value: getattr(value, "name", value)
)


def test_the_command_reference_is_up_to_date():
    written = (CHECKOUT / "docs" / "commands.md").read_text("utf-8")
    assert written == reference.page(), "docs/commands.md has drifted: run `make docs`"


@each_command
def test_help_shows_json_repo_and_an_example(project, program, command):
    done = project.run(program, command.name, "--help")
    assert done.status == 0
    assert all(text in done.out for text in ("--json", "--repo DIR", f"example:\n  {command.example}"))


@each_command
def test_the_example_runs_on_another_repository_and_answers_in_json(project, tmp_path, program, command):
    name, subcommand, *arguments = shlex.split(command.example)
    assert (name, subcommand) == (program, command.name)
    assert parsing.parse(program, command, [*arguments, "--json"]).json
    project.commit({"a.py": ""})
    done = project.run(program, subcommand, *arguments, "--json", "--repo", project.root, cwd=tmp_path)
    assert isinstance(done.json["degraded"], list)
    assert "not a git repository" not in done.out
    assert "unexpected" not in done.out


@each_command
def test_each_command_has_a_schema_that_can_refuse(program, command):
    Draft202012Validator.check_schema(json.loads((schemas.FOLDER / f"{program}-{command.name}.json").read_bytes()))
    with pytest.raises(AssertionError, match="does not fit"):
        schemas.check(program, [command.name], {"degraded": []})
