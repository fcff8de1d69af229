"""Classifies a command: it runs tests, checks, compiles, installs, handles files, or does nothing that matters."""

import re
from collections.abc import Sequence

from foreknow.base import paths
from foreknow.domain.verify.recipe import RunnerCall
from foreknow.domain.verify.runners.table import BY_COMMAND

IDLE, TEST, CHECK, COMPILE, INSTALL, FILES, OTHER = "idle", "test", "check", "compile", "install", "files", "other"
TASK = "task"  # a call that starts another task or a shell script, whose commands follow it

TEST_NAME = re.compile(r"(?:(?:unit|integration|functional|e2e)[_-]?)?tests?|unit|integration|functional|e2e")

# A program, or a program and its subcommand.
_KINDS = {
    IDLE: "echo, printf, true, false, :, exit, set, sleep, pwd, ls, which, command, type, unset, cat, tee, grep, "
    "head, tail, sort, wc, coverage erase, coverage combine, coverage xml, coverage html, coverage json, "
    "coverage report, go tool, go version, go env",
    CHECK: "eslint, stylelint, standard, oxlint, biome, prettier, publint, attw, svelte-check, astro check, "
    "mypy, pyright, ty, flake8, pylint, ruff, black, isort, bandit, codespell, pre-commit, twine check, "
    "sphinx-build, shellcheck, gofmt, go fmt, go vet, golangci-lint, staticcheck, cargo clippy, cargo fmt, "
    "rubocop, standardrb, phpstan, psalm, phpcs, php-cs-fixer, pint, parallel-lint",
    COMPILE: "tsc, vue-tsc, tsgo, tsup, tsdown, swc, babel, esbuild, rollup, rolldown, webpack, rspack, unbuild, "
    "microbundle, sass, postcss, tailwindcss, svelte-package, svelte-kit sync, vite build, next build, nuxt build, "
    "nuxi build, astro build, ng build, nest build, parcel build, rsbuild build, react-scripts build, craco build, "
    "react-router build, remix build, vue-cli-service build, bun build, go build, cargo build, cargo check, "
    "dotnet build, swift build, mvn compile, javac, kotlinc, rustc, cc, c++, gcc, g++, clang, clang++, ar, ranlib, "
    "compileall, py_compile",
    INSTALL: "pip, pip3, venv, virtualenv, uv sync, uv pip, uv venv, poetry install, pipenv install, npm ci, "
    "npm install, pnpm install, yarn install, bun install, go mod, cargo fetch, bundle install, composer install",
    FILES: "rm, rimraf, mkdir, mkdirp, rmdir, cp, touch, chmod",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split(", ")}

_RUNNER_PROGRAMS = {name.partition(" ")[0]: runner for name, runner in BY_COMMAND.items()}
_SUBCOMMANDS = {name.partition(" ")[2] for name in BY_COMMAND}  # some are spelled as flags
_SUBCOMMAND_ANYWHERE = {program for program, runner in _RUNNER_PROGRAMS.items() if runner.subcommand_anywhere}
WRAPPERS = {wrapper: program for program, runner in _RUNNER_PROGRAMS.items() for wrapper in runner.wrappers}

_PYTHON = re.compile(r"python[\d.]*(?:\.exe)?")
# These start the rest of the line in the environment that a plain run would have as well.
_TRANSPARENT = (
    r"(?:env|exec|time|cross-env|shx|php|(?:npx|bunx)(?: -y| --yes| --no-install)?|(?:pnpm|yarn|bundle) exec"
    r"|uv run(?: --(?:frozen|locked|no-sync))*|poetry run|coverage run(?: -[ap]| --\S+)*(?: -m)?)"
)


def unwrapped(words: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Returns a command without launchers such as `npx` and `python -m`, and the variables set in front of it."""
    rest, env = list(words), {}
    while rest:
        name = paths.basename(rest[0])
        if assignment := re.fullmatch(r"([A-Za-z_]\w*)=(.*)", rest[0], re.DOTALL):
            env[assignment[1]] = assignment[2]
            rest = rest[1:]
        elif launcher := re.match(rf"{_TRANSPARENT} (?!-)", " ".join([name, *rest[1:]])):
            rest = rest[launcher[0].count(" ") :]
        elif _PYTHON.fullmatch(name) and rest[1:2] == ["-m"]:
            rest = rest[2:]
        elif _PYTHON.fullmatch(name) and rest[1:] and rest[1].endswith(".py"):
            rest = rest[1:]
        else:
            break
    return rest, env


def name_of(words: Sequence[str]) -> str:
    """Returns the program of an unwrapped command, with its subcommand if the two are known together."""
    program = paths.basename(words[0]) if words else ""
    program = WRAPPERS.get(program, program)
    plain = [word for word in words[1:] if not word.startswith(("-", "+")) or word in _SUBCOMMANDS]
    pairs = (f"{program} {word}" for word in (plain if program in _SUBCOMMAND_ANYWHERE else plain[:1]))
    return next((pair for pair in pairs if pair in BY_COMMAND or pair in _KIND_OF), program)


def find_runner(words: Sequence[str]) -> RunnerCall | None:
    """Returns the known test runner that a command starts, or None."""
    command = unwrapped(words)[0]
    if name_of(command) in _KIND_OF:
        return None
    for start in range(len(command)):
        if (name := name_of(command[start:])) in BY_COMMAND and not (start and "=" in command[start]):
            rest = command[start + 1 :]
            if subcommand := name.partition(" ")[2]:
                rest.remove(subcommand)
            return RunnerCall(name, BY_COMMAND[name].language, rest, not start)
    return None


def kind(words: Sequence[str]) -> str:
    """Returns a command's kind, such as `TEST` or `COMPILE`. An unknown program is `OTHER`."""
    command = unwrapped(words)[0]
    return TEST if find_runner(command) else _KIND_OF.get(name_of(command), OTHER) if command else IDLE
