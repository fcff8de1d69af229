"""The completion scripts, in the real shells."""

import subprocess

import pytest

from tests.support.projects import needed

CASES = [
    ("forge sub", ["substrate"]),
    ("foreknow atlas ", ["build", "has", "query"]),
    ("forge ledger ra", ["ratify"]),
    ("forge verify --ba", ["--base", "--baseline"]),
    ("forge route x --mode u", ["unattended"]),
    ("forgot wh", ["why"]),
    ("forgot check --model c", ["classic"]),
]


def offered(project, shell, line):
    (project.root.parent / "script").write_text(project.forge("completion", shell).out)
    words = " ".join(f"'{word}'" for word in line.split(" "))
    ask = {
        "bash": f'COMP_WORDS=({words}); COMP_CWORD={line.count(" ")}; _foreknow; echo "${{COMPREPLY[@]}}"',
        "fish": f"complete -C '{line}' | cut -f1",
    }[shell]
    command = [needed(shell), "-c", f"source ../script; {ask}"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert done.stderr == ""
    return sorted(done.stdout.split())


@pytest.mark.parametrize(("line", "words"), [*CASES, ("forgot --work", ["--worktree"]), ("forge impact sr", [])])
def test_bash(project, line, words):
    assert offered(project, "bash", line) == words


@pytest.mark.slow
@pytest.mark.parametrize(("line", "words"), CASES)
def test_fish(project, line, words):
    assert offered(project, "fish", line) == words


@pytest.mark.slow
def test_zsh(project, tmp_path):
    (tmp_path / "script").write_text(project.forge("completion", "zsh").out)
    # zsh hands a line to a function of bash's through its own `compgen`.
    ask = "autoload compinit; compinit -u -D; source script; COMP_WORDS=(forge atlas ''); COMP_CWORD=2"
    command = [needed("zsh"), "-fc", f"{ask}; echo $_comps[forgot]; compgen -F _foreknow"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["_bash_complete", "-o", "default", "-F", "_foreknow", "build", "query", "has"]
