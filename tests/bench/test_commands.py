"""Every module of bench/ imports, and every command shows its help."""

import importlib
import pkgutil
import re
import runpy
import sys
from pathlib import Path

import pytest

import bench

ROOT = Path(bench.__file__).parents[1]
BENCH_EXTRA = ("grimp", "lightgbm", "numpy", "scipy")
MODULES = [module.name for module in pkgutil.walk_packages(bench.__path__, "bench.")]
COMMANDS = sorted(
    {name.removesuffix(".__main__") for name in MODULES if name.endswith(".__main__")}
    | {f"bench.{file.stem}" for file in (ROOT / "bench").glob("*.py") if file.stem not in ("__init__", "corpus")}
)


def import_or_skip(name):
    """Skips only a module that needs a library of the `bench` extra which is not installed."""
    try:
        importlib.import_module(name)
    except ModuleNotFoundError as error:
        if error.name not in BENCH_EXTRA:
            raise
        pytest.skip(f"needs {error.name}")


@pytest.mark.parametrize("name", MODULES)
def test_the_module_imports(name):
    import_or_skip(name)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_command_shows_its_help(command, monkeypatch, capsys):
    launcher = f"{command}.__main__" if f"{command}.__main__" in MODULES else command
    import_or_skip(launcher)
    monkeypatch.setattr(sys, "argv", [command, "--help"])
    with pytest.raises(SystemExit) as stop:
        runpy.run_path(sys.modules[launcher].__file__, run_name="__main__")
    assert stop.value.code == 0
    assert f"python -m {command} " in capsys.readouterr().out


def test_every_command_that_the_manual_names_exists():
    pages = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]
    named = {name for page in pages for name in re.findall(r"python -m (bench\.\w+)", page.read_text("utf-8"))}
    assert named
    assert named <= set(COMMANDS)
