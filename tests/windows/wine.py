"""Runs pytest with a Windows Python under Wine, against a wheel of this checkout. `make test-windows` calls it.

    python -m tests.windows.wine [PYTEST-ARGUMENTS]

It needs Debian and micromamba. Python is kept in FORGE_WINE_DIR, or else in the user's cache folder.
"""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from importlib.resources import files
from pathlib import Path

from tests.support.folders import CHECKOUT

PYTHON = "3.11"  # with 3.12, pytest crashes Wine 8
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
FOR_WINDOWS = ["--platform", "win_amd64", "--python-version", PYTHON, "--only-binary=:all:", "--no-compile"]
# Later builds of rpds-py, which jsonschema uses, need a library that Wine 8 lacks.
TEST_PACKAGES = ["pytest", "pytest-xdist", "colorama", "jsonschema", "rpds-py==0.18.0", "pyyaml"]


def run(*command, **variables):
    subprocess.run(command, env=os.environ | variables, stdin=subprocess.DEVNULL, check=True)


def on_windows(path):
    return "Z:" + str(path).replace("/", "\\")


def install_wine():
    if not shutil.which("wine"):
        apt = [*["sudo"] * bool(os.geteuid()), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        run(*apt, "update")
        run(*apt, "install", "-y", "--no-install-recommends", "wine", "wine64")


def install_python(folder):
    if not (folder / "python.exe").exists():
        create = ["micromamba", "create", "-q", "-y", "-p", folder, "--platform", "win-64", "-c", "conda-forge"]
        run(*create, f"python={PYTHON}", CONDA_OVERRIDE_WIN="10")
    shutil.rmtree(folder / "lib", ignore_errors=True)  # to Windows it would be the same folder as Lib


def install_product(folder, scratch):
    run(*PIP, "wheel", "--no-deps", "-w", scratch / "wheel", CHECKOUT)
    target = ["--upgrade", "--target", folder / "Lib/site-packages"]
    run(*PIP, "install", *FOR_WINDOWS, *target, *(scratch / "wheel").glob("*.whl"), *TEST_PACKAGES)
    for name, entry in tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["scripts"].items():
        module, _, function = entry.partition(":")
        write_program(folder / f"{name}.exe", folder, f"import sys, {module}\nsys.exit({module}.{function}())\n")


def write_program(path, python_folder, source, flags=""):
    """Writes a program as pip does on Windows: a launcher, a `#!` line and an archive with the script."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as scripts:
        scripts.writestr("__main__.py", source)
    launcher = (files("pip._vendor.distlib") / "t64.exe").read_bytes()
    path.write_bytes(launcher + f'#!"{on_windows(python_folder)}\\python.exe" {flags}\n'.encode() + archive.getvalue())


def run_tests(python_folder, scratch, arguments):
    (bridge := scratch / "git").mkdir()
    write_program(bridge / "git.exe", python_folder, Path(__file__).with_name("git_bridge.py").read_text(), "-I -S")
    os.environ.update(
        WINEPREFIX=str(python_folder.with_name("prefix")),
        WINEDEBUG="-all",
        WINEDLLOVERRIDES="mscoree,mshtml=",  # else Wine offers to download them
        WINEPATH=";".join(map(on_windows, (bridge, python_folder, python_folder / "Library/bin"))),
        LC_ALL="C.UTF-8",  # how Wine spells the names of files to Linux
    )
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    run("wine", "winecfg", "-v", "win10")
    pytest = ["-m", "pytest", "-p", "no:cacheprovider", "--basetemp", on_windows(scratch / "tests"), *arguments]
    command = ["wine", python_folder / "python.exe", *pytest]
    # Python under Wine cannot open the files and terminals of Linux as its standard streams, but it can open a pipe.
    with subprocess.Popen(
        command, cwd=CHECKOUT, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as tests:
        for line in tests.stdout:
            print(line.decode(errors="replace").rstrip(), flush=True)
    return tests.returncode


def main(arguments):
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    python_folder = Path(os.environ.get("FORGE_WINE_DIR") or cache / "foreknow-wine").resolve() / "python"
    install_wine()
    install_python(python_folder)
    with tempfile.TemporaryDirectory() as scratch:
        install_product(python_folder, Path(scratch))
        return run_tests(python_folder, Path(scratch), arguments)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
