"""What well-known programs do: run tests, check, compile, install, or nothing that matters."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from foreknow.base import paths

IDLE, TEST, CHECK, COMPILE, INSTALL, FILES, OTHER = "idle", "test", "check", "compile", "install", "files", "other"

TEST_NAME = re.compile(r"(?:(?:unit|integration|functional|e2e)[_-]?)?tests?|unit|integration|functional|e2e")

# A program, or a program and its subcommand.
_RUNNERS = {
    "python": "pytest, py.test, unittest, nose2, nosetests, stestr, manage.py test, django-admin test, django test",
    "javascript": "jest, vitest, mocha, ava, tap, tape, jasmine, karma, borp, uvu, node --test, tsx --test, bun test, "
    "deno test, react-scripts test, craco test, ng test, playwright test",
    "go": "go test, gotestsum, ginkgo",
    "rust": "cargo test, cargo nextest, cargo llvm-cov, cargo tarpaulin",
    "java": "mvn test, mvn verify, mvn package, mvn install, gradle test, gradle check, gradle build",
    "csharp": "dotnet test",
    "ruby": "rspec, rake test, rake spec, rails test",
    "php": "phpunit, pest, artisan test",
    "c": "ctest, meson test",
    "swift": "swift test",
}
_KINDS = {
    IDLE: "echo, printf, true, false, :, exit, set, sleep, pwd, ls, which, command, type, unset, cat, tee, grep, "
    "head, tail, sort, wc, coverage erase, coverage combine, coverage xml, coverage html, coverage json, "
    "coverage report, go tool, go version, go env",
    CHECK: "eslint, stylelint, standard, oxlint, biome, prettier, publint, attw, svelte-check, astro check, "
    "mypy, pyright, ty, flake8, pylint, ruff, black, isort, bandit, codespell, pre-commit, twine check, "
    "sphinx-build, shellcheck, gofmt, go fmt, go vet, golangci-lint, staticcheck, cargo clippy, cargo fmt",
    COMPILE: "tsc, vue-tsc, tsgo, tsup, tsdown, swc, babel, esbuild, rollup, rolldown, webpack, rspack, unbuild, "
    "microbundle, sass, postcss, tailwindcss, svelte-package, svelte-kit sync, vite build, next build, nuxt build, "
    "nuxi build, astro build, ng build, nest build, parcel build, rsbuild build, react-scripts build, craco build, "
    "react-router build, remix build, vue-cli-service build, bun build, go build, cargo build, cargo check, "
    "dotnet build, swift build, mvn compile, javac, kotlinc, rustc, cc, c++, gcc, g++, clang, clang++, ar, ranlib, "
    "compileall, py_compile",
    INSTALL: "pip, pip3, venv, virtualenv, uv sync, uv pip, uv venv, poetry install, pipenv install, npm ci, "
    "npm install, pnpm install, yarn install, bun install, go mod, cargo fetch",
    FILES: "rm, rimraf, mkdir, mkdirp, rmdir, cp, touch, chmod",
}
_SPELLINGS = {"mvnw": "mvn", "gradlew": "gradle"}
_PYTHON = re.compile(r"python[\d.]*(?:\.exe)?")
# These start the rest of the line in the environment that a plain run would have as well.
_TRANSPARENT = (
    r"(?:env|exec|time|cross-env|shx|php|(?:npx|bunx)(?: -y| --yes| --no-install)?|(?:pnpm|yarn|bundle) exec"
    r"|uv run(?: --(?:frozen|locked|no-sync))*|poetry run|coverage run(?: -[ap]| --\S+)*(?: -m)?)"
)


class Runner(NamedTuple):
    name: str  # as in the table above
    language: str
    arguments: Sequence[str]  # those after its name
    is_direct: bool  # nothing in front of it, such as `docker run`, changes where it runs


def _index(table: dict[str, str]) -> dict[str, str]:
    return {name: kind for kind, names in table.items() for name in names.split(", ")}


_LANGUAGE_OF, _KIND_OF = _index(_RUNNERS), _index(_KINDS)


def unwrapped(words: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """A command without launchers such as `npx` and `python -m`, and the variables that are set in front of it."""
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
    """The program of an unwrapped command, with its subcommand if the tables know the two together."""
    program = paths.basename(words[0]) if words else ""
    program = _SPELLINGS.get(program, program)
    plain = [word for word in words[1:] if not word.startswith(("-", "+")) or word == "--test"]
    # Maven and Gradle take several goals, and node takes flags with values.
    pairs = (f"{program} {word}" for word in (plain if program in ("mvn", "gradle", "node", "tsx") else plain[:1]))
    return next((pair for pair in pairs if pair in _LANGUAGE_OF or pair in _KIND_OF), program)


def runner(words: Sequence[str]) -> Runner | None:
    """The test runner that a command starts, if it is a known one."""
    command = unwrapped(words)[0]
    if name_of(command) in _KIND_OF:
        return None
    for at in range(len(command)):
        if (name := name_of(command[at:])) in _LANGUAGE_OF and not (at and "=" in command[at]):
            rest = command[at + 1 :]
            if subcommand := name.partition(" ")[2]:
                rest.remove(subcommand)
            return Runner(name, _LANGUAGE_OF[name], rest, not at)
    return None


def kind(words: Sequence[str]) -> str:
    command = unwrapped(words)[0]
    return TEST if runner(command) else _KIND_OF.get(name_of(command), OTHER) if command else IDLE
