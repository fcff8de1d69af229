"""Grades `predictedTests` by mutation: breaks functions one at a time, and sees which test files really fail.

    python -m bench.mutation CLONE --python ENVIRONMENT/bin/python --source src --outcomes outcomes.json

The environment must run the clone's pytest suite. The clone is never written to: mutants live in a scratch copy,
whose import root goes first on PYTHONPATH.
"""

import argparse
import ast
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

from bench.corpus import git
from bench.shared import arguments
from bench.shared.programs import FORGE

BREAK = 'raise RuntimeError("mutant")'


class Function(NamedTuple):
    """A Python function that can be broken."""

    path: str
    qualname: str
    line: int  # of its first statement
    column: int

    @property
    def target(self) -> str:
        return f"{self.path}:{self.qualname}"


def functions(copy: Path, source: str) -> list[Function]:
    """The functions and methods under `source` that have a body. Of several with one name, only the first."""
    by_target: dict[str, Function] = {}
    for path in sorted(git(copy, "ls-files", "-z", "--", f"{source}/*.py").split("\0")[:-1]):
        for function in _functions_in(path, ast.parse((copy / path).read_bytes()), ""):
            by_target.setdefault(function.target, function)
    return list(by_target.values())


def _functions_in(path: str, node: ast.AST, prefix: str) -> Iterator[Function]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ClassDef):
            yield from _functions_in(path, child, f"{prefix}{child.name}.")
        elif isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            if body := [statement for statement in child.body if not _does_nothing(statement)]:
                line = min(part.lineno for part in (body[0], *getattr(body[0], "decorator_list", ())))
                yield Function(path, prefix + child.name, line, body[0].col_offset)
        else:
            yield from _functions_in(path, child, prefix)


def _does_nothing(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def mutated(text: bytes, function: Function) -> bytes:
    """The file's text with a `raise` before the function's first statement."""
    lines = text.split(b"\n")
    before, rest = lines[function.line - 1][: function.column], lines[function.line - 1][function.column :]
    lines[function.line - 1] = before + BREAK.encode() + (b"; " if before.strip() else b"\n" + before) + rest
    return b"\n".join(lines)


class MutatedSuite:
    """Runs the pytest suite of a scratch copy, with one function broken at a time."""

    def __init__(self, copy: Path, python: Path, source: str, timeout: float) -> None:
        self._copy, self._python, self._timeout = copy, python, timeout
        self._plugins = copy.parent / "plugins"
        self._plugins.mkdir()
        shutil.copy(Path(__file__).with_name("first_failure.py"), self._plugins)
        self._import_root = (copy / source).parent if (copy / source / "__init__.py").exists() else copy / source

    def baseline(self) -> dict[str, list[str]]:
        """The test files that are `collected`, and the tests that `failed`, with nothing broken."""
        events = self._run(None)
        if not events["collected"]:
            raise SystemExit(f"{self._python} -m pytest collects no test in the clone")
        return events

    def failing(self, function: Function, baseline: dict[str, list[str]]) -> list[str]:
        """The test files that newly fail while the function is broken."""
        file = self._copy / function.path
        original = file.read_bytes()
        self._write(file, mutated(original, function))
        try:
            events = self._run(baseline["failed"])
        finally:
            self._write(file, original)
        if not events["collected"] and not events["failed"]:  # conftest.py could not be imported
            return baseline["collected"]
        return sorted({node.partition("::")[0] for node in events["failed"]})

    def _write(self, file: Path, text: bytes) -> None:
        file.write_bytes(text)
        # Python would trust bytecode of the same size from the same second.
        for compiled in file.parent.glob(f"__pycache__/{file.stem}.*"):
            compiled.unlink()

    def _run(self, known: list[str] | None) -> dict[str, list[str]]:
        report, listed = self._plugins / "report", self._plugins / "known"
        report.write_text("")
        listed.write_text(json.dumps(known))
        env = os.environ | {
            "PYTHONPATH": os.pathsep.join(map(str, (self._import_root, self._plugins))),
            "MUTATION_REPORT": str(report),
            "MUTATION_KNOWN": str(listed),
        }
        options = "-q --tb=no -p first_failure -p no:cacheprovider --continue-on-collection-errors"
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        command = [self._python, "-m", "pytest", *options.split()]
        try:
            subprocess.run(command, cwd=self._copy, env=env, timeout=self._timeout, **quiet)
        except subprocess.TimeoutExpired:
            print("  the suite timed out: only the failures so far count", file=sys.stderr)
        events = [json.loads(line) for line in report.read_text().splitlines()]
        return {kind: [node for event, node in events if event == kind] for kind in ("collected", "failed")}


def run_mutants(copy: Path, args: argparse.Namespace) -> tuple[dict[str, list[str]], list[str]]:
    """The test files that fail for each sampled function, and all test files."""
    commit = git(copy, "rev-parse", "HEAD").strip()
    recorded = json.loads(args.outcomes.read_text()) if args.outcomes and args.outcomes.exists() else {}
    suite = MutatedSuite(copy, args.python.absolute(), args.source, args.timeout)
    if recorded.get("commit") != commit:
        recorded = {"commit": commit, "baseline": suite.baseline(), "mutants": {}}
    sample = functions(copy, args.source)
    if not sample:
        raise SystemExit(f"no Python function under {args.source}/ in {args.clone}")
    random.Random(args.seed).shuffle(sample)
    for function in (sample := sample[: args.mutants]):
        if function.target not in recorded["mutants"]:
            print(f"breaking {function.target}", file=sys.stderr)
            recorded["mutants"][function.target] = suite.failing(function, recorded["baseline"])
            if args.outcomes:
                args.outcomes.write_text(json.dumps(recorded, indent=1))
    return {function.target: recorded["mutants"][function.target] for function in sample}, recorded["baseline"][
        "collected"
    ]


def predicted_tests(copy: Path, target: str) -> list[str]:
    done = subprocess.run([FORGE, "impact", target, "--json", "--limit", "0"], cwd=copy, capture_output=True)
    answer = json.loads(done.stdout)
    if "error" in answer:
        raise SystemExit(f"forge impact {target}: {answer['error']}")
    return answer["predictedTests"]


def report(failing: dict[str, list[str]], predictions: dict[str, list[str]], test_files: list[str]) -> bool:
    """Prints the figures, and returns whether they meet the targets."""
    killed = {target: set(files) for target, files in failing.items() if files}
    if not killed:
        raise SystemExit("no mutant made a test fail: does the environment import the package from PYTHONPATH?")
    anywhere = sum(not files.isdisjoint(predictions[target]) for target, files in killed.items())
    early = sum(not files.isdisjoint(predictions[target][:3]) for target, files in killed.items())
    recall = sum(len(files.intersection(predictions[target])) / len(files) for target, files in killed.items())
    length = median(map(len, predictions.values()))
    # A baseline that ignores the target: the three files that fail most often, picked with hindsight.
    usual = sorted(test_files, key=lambda path: -sum(path in files for files in killed.values()))[:3]
    blind = sum(not files.isdisjoint(usual) for files in killed.values())
    print(f"{len(failing)} mutants, {len(killed)} with a failing test, {len(test_files)} test files")
    print(f"a failing file is listed        {anywhere}/{len(killed)} = {anywhere / len(killed):.0%} (target 95%)")
    print(f"... within the first three      {early}/{len(killed)} = {early / len(killed):.0%} (target 80%)")
    print(f"median list                     {length:g} = {length / len(test_files):.0%} of test files (target 50%)")
    print(f"mean share of failing files     {recall / len(killed):.0%}")
    print(f"always the same three files     {blind}/{len(killed)} = {blind / len(killed):.0%}")
    return anywhere >= 0.95 * len(killed) and early >= 0.8 * len(killed) and length <= len(test_files) / 2


def main() -> int:
    parser = arguments.parser(__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--python", type=Path, required=True, help="the interpreter that runs the clone's tests")
    parser.add_argument("--source", default="src", help="the folder whose functions are broken (default: src)")
    parser.add_argument("--mutants", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--timeout", type=float, default=300, help="seconds for one run of the suite")
    parser.add_argument("--outcomes", type=Path, help="keeps what failed, so that a later run only grades")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch).resolve() / "clone"
        git(Path(scratch), "clone", "--quiet", "--shared", str(args.clone.resolve()), str(copy))
        failing, test_files = run_mutants(copy, args)
        predictions = {target: predicted_tests(copy, target) for target in failing}
    return 0 if report(failing, predictions, test_files) else 1
