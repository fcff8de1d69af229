"""Grades `predictedTests` against the test files that really run each function of an application.

    python -m bench.reach PROJECT RECORD

RECORD says what each test ran. For Python, run the suite under coverage.py with `dynamic_context = test_function`, and
give the file that `coverage json --show-contexts` writes. For Jest, give the file that `function_hits.js` writes.
"""

import ast
import json
import random
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

from bench.shared import arguments
from foreknow.base import roles
from foreknow.usecases.impact.impact_report import ImpactOptions, report_for_names
from foreknow.usecases.shared.project import open_project

TestsByFunction = dict[str, set[str]]  # by `path:line`


def from_coverage(project: Path, record: Path) -> TestsByFunction:
    modules = {
        ".".join(path.relative_to(project).with_suffix("").parts).removeprefix("src."): path
        for path in project.rglob("test*.py")
    }

    def file_of(context: str) -> str:
        while context and context not in modules:
            context = context.rpartition(".")[0]
        return modules[context].relative_to(project).as_posix() if context else ""

    functions = {}
    for path, measured in json.loads(record.read_text())["files"].items():
        contexts = measured["contexts"]
        for node in ast.walk(ast.parse((project / path).read_bytes())):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                body = range(node.body[0].lineno, node.end_lineno + 1)
                ran = {context for line in body for context in contexts.get(str(line), ())}
                functions[f"{path}:{node.lineno}"] = set(map(file_of, ran)) - {""}
    return functions


def from_jest(record: Path) -> TestsByFunction:
    functions = defaultdict(set)
    for row in map(json.loads, record.read_text().splitlines()):
        for function in row["functions"]:
            functions[function].add(row["test"])
    return functions


def tested_functions(project: Path, record: Path) -> TestsByFunction:
    """The functions of the product that some test runs."""
    functions = from_jest(record) if record.suffix == ".jsonl" else from_coverage(project, record)
    return {
        function: tests
        for function, tests in functions.items()
        if tests and not roles.is_test(function.rpartition(":")[0]) and "migrations/" not in function
    }


def predicted_tests(folder: Path, target: str) -> set[str]:
    """The listed tests, by their paths from a folder of the repository."""
    project = open_project(str(folder))
    tests = report_for_names(project, [target], ImpactOptions()).impact.tests
    files = (Path(project.root, test) for test in tests)
    return {file.relative_to(folder).as_posix() for file in files if file.is_relative_to(folder)}


def main() -> int:
    parser = arguments.parser(__doc__)
    parser.add_argument("project", type=Path, help="the folder in which the tests ran")
    parser.add_argument("record", type=Path)
    parser.add_argument("--functions", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    project = args.project.resolve()
    functions = tested_functions(project, args.record)
    suite = set().union(*functions.values())
    sample = random.Random(args.seed).sample(sorted(functions), min(args.functions, len(functions)))
    pairs = [(functions[target], predicted_tests(project, target) & suite) for target in sample]
    some = mean(bool(right & listed) for right, listed in pairs)
    print(f"{len(sample)} functions, {len(suite)} test files")
    print(f"a test that runs it is listed   {some:.1%} (target 95%)")
    print(f"all such tests are listed       {mean(right <= listed for right, listed in pairs):.1%}")
    print(f"median list, of the suite       {median(len(listed) for _, listed in pairs) / len(suite):.1%}")
    print(f"mean list                       {mean(len(listed) for _, listed in pairs) / len(suite):.1%}")
    print(f"median that runs it             {median(len(right) for right, _ in pairs) / len(suite):.1%}")
    return 0 if some >= 0.95 else 1
