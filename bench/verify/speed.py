"""Breaks functions one at a time, and compares `forge verify --affected` with the project's whole suite.

    python -m bench.verify_speed CLONE --source src --suite ".venv/bin/python -m pytest"
    python -m bench.verify_speed CLONE --suite "go test -count=1 ./..."

The clone must be clean, with a suite that passes. It is edited in place, since its environment points there, and
each edit is taken back. Exits 1 if a break that the suite notices passes the affected tests.
"""

import json
import random
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.corpus import git
from bench.impact import mutation
from bench.shared import arguments
from bench.shared.programs import FORGE
from bench.shared.timing import Run, measure


def mutants(clone: Path, source: str) -> Iterator[tuple[str, str, bytes]]:
    """Each function's file and name, and the text of that file with the function broken."""
    for function in mutation.functions(clone, source):
        yield function.path, function.qualname, mutation.mutated((clone / function.path).read_bytes(), function)
    for path in git(clone, "ls-files", "-z", "--", "*.go").split("\0")[:-1]:
        text = b"" if path.endswith("_test.go") else (clone / path).read_bytes()
        for match in re.finditer(rb"(?m)^func (?:\(\w+ \*?(\w+)\) )?(\w+)\(.*\{$", text):
            name = b".".join(filter(None, match.groups())).decode()
            yield path, name, text[: match.end()] + b'\n\tif true { panic("mutant") }' + text[match.end() :]


def forge(clone: Path, *args: str) -> tuple[Run, dict]:
    run = measure([FORGE, *args, "--json"], clone)
    return run, json.loads(run.out)


def main() -> int:
    parser = arguments.parser(__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--suite", required=True, help="the project's own command for all tests")
    parser.add_argument("--source", default="src", help="the folder of its Python sources (default: src)")
    parser.add_argument("--mutants", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    clone, suite = args.clone.resolve(), shlex.split(args.suite)
    if forge(clone, "verify")[1]["status"] != "PASS":
        raise SystemExit("`forge verify` does not pass in the clone")
    shares, noticed, named, imagined = [], 0, 0, 0
    for path, name, text in random.Random(args.seed).sample(list(mutants(clone, args.source)), args.mutants):
        original = (clone / path).read_bytes()
        try:
            # A crash ends a suite early, so its time is taken after a harmless edit, which must be compiled too.
            (clone / path).write_bytes(original + b"%s %s\n" % (b"//" if path.endswith(".go") else b"#", name.encode()))
            whole = measure(suite, clone)
            (clone / path).write_bytes(text)
            run, answer = forge(clone, "verify", "--affected")
            is_named = answer["status"] == "FAIL"
            if is_named or measure(suite, clone).status:
                dry_run = forge(clone, "imagine", f"change `{name}` in {path}", "--run")[1]["dryRun"]
                noticed, named, imagined = noticed + 1, named + is_named, imagined + (dry_run["status"] == "FAIL")
                shares += [(run.wall / whole.wall, run.cpu / whole.cpu, run.cpu, whole.cpu)] * is_named
                print(f"{path}:{name} {answer['status']} {run.cpu:.1f}/{whole.cpu:.1f} {dry_run['status']}", flush=True)
        finally:
            (clone / path).write_bytes(original)
    wall, cpu, ours, theirs = map(median, zip(*shares, strict=True))
    print(f"{args.mutants} breaks, {noticed} noticed by the suite")
    print(f"verify --affected names a failure    {named}/{noticed}")
    print(f"imagine --run sees the break         {imagined}/{noticed}")
    print(f"median share of the suite's time     {wall:.0%} wall, {cpu:.0%} CPU ({ours:.1f} s of {theirs:.1f} s)")
    print(f"verify after the mends               {(status := forge(clone, 'verify')[1]['status'])}")
    return int(named < noticed or status != "PASS")
