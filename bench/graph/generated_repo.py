"""A generated repository of any size: Python and TypeScript modules that import each other, tests and a history."""

import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.corpus import git

_PER_FOLDER = 25
_NOUNS = ("order", "invoice", "ticket", "route", "buffer", "session", "profile", "report", "queue", "widget", "batch")
_VERBS = ("load", "store", "check", "merge", "render", "split", "count")
_START = 1_400_000_000


def name_of(module: int) -> str:
    return f"{_NOUNS[module % len(_NOUNS)]}{module}"


def function_of(module: int) -> str:
    return f"{_VERBS[module % len(_VERBS)]}_{name_of(module)}"


def source_of(module: int) -> str:
    return f"{_folder(module)}/{name_of(module)}.{'ts' if _is_typescript(module) else 'py'}"


def _test_of(module: int) -> str:
    name = f"{name_of(module)}.test.ts" if _is_typescript(module) else f"test_{name_of(module)}.py"
    return f"tests/{_folder(module)}/{name}"


def _is_typescript(module: int) -> bool:
    return module // _PER_FOLDER % 4 == 3


def _folder(module: int) -> str:
    return f"app/area{module // _PER_FOLDER**2}/part{module // _PER_FOLDER}"


def _imports(module: int) -> list[int]:
    """The modules that one imports: mostly its neighbours, and one of the first five, which become hubs."""
    rng = random.Random(module)
    imported = {module - rng.randint(1, 40) for _ in range(4)} | {rng.randrange(5)}
    return sorted(
        other for other in imported if 0 <= other < module and _is_typescript(other) == _is_typescript(module)
    )


def _text(path: str, module: int, used: list[int], function: str, edits: int) -> str:
    calls = " + ".join([*(f"{function_of(other)}(value)" for other in used), str(edits)])
    if _is_typescript(module):
        up = "../" * path.count("/")
        head = "".join(f'import {{ {function_of(other)} }} from "{up}{source_of(other)[:-3]}";\n' for other in used)
        return f"{head}\nexport function {function}(value: number): number {{\n  return {calls};\n}}\n"
    head = "".join(f"from {source_of(other)[:-3].replace('/', '.')} import {function_of(other)}\n" for other in used)
    return f"{head}\n\ndef {function}(value=0):\n    return {calls}\n"


def _file_entries(module: int, edits: int) -> Iterator[bytes]:
    for path, used, function in (
        (source_of(module), _imports(module), function_of(module)),
        (_test_of(module), [module], f"test_{function_of(module)}"),
    ):
        text = _text(path, module, used, function, edits).encode()
        yield b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(text), text)


def _import_stream(modules: int, commits: int) -> Iterator[bytes]:
    """The whole history, as input for `git fast-import`."""
    rng = random.Random(0)
    for number in range(commits):
        # Work stays in one neighbourhood for a while, as it does in a real history.
        if number % 20 == 0:
            around = rng.randrange(modules)
        changed = [(around + rng.randrange(8)) % modules] if number else range(modules)
        subject = f"Make {function_of(changed[0])} count once more".encode()
        yield b"commit refs/heads/main\ncommitter dev <dev@example.com> %d +0000\n" % (_START + 3000 * number)
        yield b"data %d\n%s\n" % (len(subject), subject)
        for module in changed:
            yield from _file_entries(module, number)


def generate(folder: Path, files: int, commits: int) -> None:
    """Creates the repository in a new folder. Half of the files are modules, and half their tests."""
    folder.mkdir(parents=True)
    git(folder, "init", "--quiet", "--initial-branch=main")
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=folder, stdin=subprocess.PIPE) as importer:
        importer.stdin.writelines(_import_stream(files // 2, commits))
    if importer.returncode:
        raise SystemExit("git fast-import failed")
    git(folder, "reset", "--quiet", "--hard")
