"""The public repositories that the benchmarks use, and where to find a clone of each.

Models are fitted and tuned on `train` only, and the commit check also on the applications of `train-app`. `graded`
and `graded-app` measure the commit check, and `tasks` the task analysis.
"""

import argparse
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

# Options that let git commit in a scratch copy, whatever the user's settings.
IDENTITY = ("-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "commit.gpgSign=false")


class Repository(NamedTuple):
    name: str  # OWNER/NAME on GitHub
    role: str
    language: str
    commit: str

    @property
    def short_name(self) -> str:
        return self.name.partition("/")[2]


REPOSITORIES = (
    Repository("Alamofire/Alamofire", "train", "Swift", "7595cbcf5980"),
    Repository("caddyserver/caddy", "train", "Go", "0cf03d32f7d9"),
    Repository("encode/httpx", "train", "Python", "ae1b9f66238f"),
    Repository("expressjs/express", "train", "JavaScript", "a3714473feb3"),
    Repository("fastify/fastify", "train", "JavaScript", "83e69762aff0"),
    Repository("fmtlib/fmt", "train", "C++", "60ccad511fd6"),
    Repository("google/gson", "train", "Java", "9835b6f90192"),
    Repository("guzzle/guzzle", "train", "PHP", "2779e868a002"),
    Repository("junegunn/fzf", "train", "Go", "956562daaa82"),
    Repository("pallets/click", "train", "Python", "2c8cd3ac958a"),
    Repository("pre-commit/pre-commit", "train", "Python", "a9bba55a3f74"),
    Repository("rack/rack", "train", "Ruby", "8bf4eb078498"),
    Repository("scrapy/scrapy", "train", "Python", "11079cb1c85b"),
    Repository("serilog/serilog", "train", "C#", "60935b4d7aba"),
    Repository("square/moshi", "train", "Kotlin", "889013ec2edb"),
    Repository("tokio-rs/axum", "train", "Rust", "3d78036dcac2"),
    Repository("vuejs/core", "train", "TypeScript", "e2bede96134f"),
    Repository("BookStackApp/BookStack", "train-app", "PHP", "6f1c54d018f7"),
    Repository("CTFd/CTFd", "train-app", "Python", "91ced62d44d3"),
    Repository("huginn/huginn", "train-app", "Ruby", "9faad4aeee0d"),
    Repository("knadh/listmonk", "train-app", "Go, Vue", "911e0b774aba"),
    Repository("linkwarden/linkwarden", "train-app", "TypeScript", "7550ebb8907e"),
    Repository("mealie-recipes/mealie", "train-app", "Python, Vue", "b5643a939946"),
    Repository("paperless-ngx/paperless-ngx", "train-app", "Python, TypeScript", "b0e0e8a35373"),
    Repository("traccar/traccar", "train-app", "Java", "9e5c458ad0bf"),
    Repository("BurntSushi/ripgrep", "graded", "Rust", "3fce3b5bb023"),
    Repository("fastapi/fastapi", "graded", "Python", "c3f316b7e814"),
    Repository("gin-gonic/gin", "graded", "Go", "dcaa4296d111"),
    Repository("honojs/hono", "graded", "TypeScript", "28a9c128912d"),
    Repository("jhy/jsoup", "graded", "Java", "46b620860af9"),
    Repository("libuv/libuv", "graded", "C", "6179e7af8741"),
    Repository("pallets/flask", "graded", "Python", "2ac89889f4cc"),
    Repository("prettier/prettier", "graded", "JavaScript", "4f84a9342013"),
    Repository("psf/requests", "graded", "Python", "1f6589ec3a1e"),
    Repository("pytest-dev/pytest", "graded", "Python", "df87db7b0462"),
    Repository("fastapi/full-stack-fastapi-template", "graded-app", "Python, TypeScript", "68adb40d3742"),
    Repository("healthchecks/healthchecks", "graded-app", "Python", "29b5ec251059"),
    Repository("miniflux/v2", "graded-app", "Go", "106cdd09e155"),
    Repository("umami-software/umami", "graded-app", "TypeScript", "c0ea3aefbee7"),
    Repository("Aider-AI/aider", "tasks", "Python", "5dc9490bb35f"),
    Repository("sphinx-doc/sphinx", "tasks", "Python", "e44a40eb2f81"),
    Repository("sympy/sympy", "tasks", "Python", "e950d313a932"),
)


def with_role(*roles: str) -> list[Repository]:
    return [repository for repository in REPOSITORIES if repository.role in roles]


def named(name: str) -> Repository:
    """The listed repository called OWNER/NAME or NAME."""
    for repository in REPOSITORIES:
        if name in (repository.name, repository.short_name):
            return repository
    raise SystemExit(f"{name} is not one of {', '.join(repository.name for repository in REPOSITORIES)}")


def add_clones_option(parser: argparse.ArgumentParser) -> None:
    description = "a folder of clones, each named OWNER+NAME or NAME (default: clone from GitHub into the user's cache)"
    parser.add_argument("--clones", type=Path, metavar="DIR", help=description)


def find_clone(name: str, clones: Path | None) -> Path:
    """The clone of OWNER/NAME in `clones`. Without that folder, it is cloned into the user's cache on first use."""
    full_name, short_name = name.replace("/", "+"), name.partition("/")[2]
    if clones is None:
        clones = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "foreknow", "clones")
        if not (clones / full_name).exists():
            clones.mkdir(parents=True, exist_ok=True)
            git(clones, "clone", "--quiet", "--", f"https://github.com/{name}.git", full_name)
    for folder in (clones / full_name, clones / short_name):
        if folder.is_dir():
            return folder.resolve()
    raise SystemExit(f"{clones} holds neither {full_name} nor {short_name}")


def scratch_copy(repository: Repository, clones: Path | None, folder: Path) -> Path:
    """A new work tree under `folder`, at the listed commit. It borrows the clone's objects and never writes to it."""
    clone, copy = find_clone(repository.name, clones), folder.resolve() / repository.short_name
    git(clone, "cat-file", "-e", f"{repository.commit}^{{commit}}")
    git(folder, "clone", "--quiet", "--shared", "--no-checkout", str(clone), str(copy))
    git(copy, "checkout", "--quiet", "--detach", repository.commit)
    return copy


def copy_without_refs(clone: Path, folder: Path) -> Path:
    """A new repository under `folder` that borrows the clone's objects. It has no branch, tag or checkout."""
    copy = folder.resolve() / "copy"
    git(folder, "clone", "--quiet", "--shared", "--no-checkout", "--no-tags", str(clone), str(copy))
    git(copy, "remote", "remove", "origin")
    for ref in git(copy, "for-each-ref", "--format=%(refname)").splitlines():
        git(copy, "update-ref", "-d", ref)
    return copy


def git(folder: Path, *args: str) -> str:
    """Git's output. A failure ends the benchmark."""
    done = subprocess.run(["git", "-C", folder, *args], capture_output=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        raise SystemExit(f"git {args[0]} failed in {folder}: {done.stderr.decode(errors='replace').strip()}")
    return os.fsdecode(done.stdout)
