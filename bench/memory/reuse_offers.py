"""How often `forge reuse query` offers the function that a description was written for, with nothing minted.

Each description is the first line of a Python docstring. It is asked in a copy without any docstrings, so that only
names and code can answer, and in the next repository, where a right offer is unlikely.

python -m bench.reuse_offers CLONE CLONE... [--queries N]
"""

import ast
import os
import random
import tempfile
from pathlib import Path

from bench.shared import arguments
from foreknow.usecases.memory import reuse
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.task.name_lookup import is_product_code

Query = tuple[str, str, str]  # the description, the file and the function's name


def copy_without_docstrings(clone: Path, into: Path) -> list[Query]:
    """Copies the clone's product code without its docstrings, and returns the queries that those give."""
    queries = []
    for file in sorted(clone.rglob("*.py")):
        if not is_product_code(path := file.relative_to(clone).as_posix()):
            continue
        tree = ast.parse(file.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) and ast.get_docstring(node):
                line = ast.get_docstring(node).partition("\n\n")[0].partition(". ")[0]
                node.body = node.body[1:] or [ast.Pass()]
                if 4 <= len(line.split()) <= 20 and not node.name.endswith("__") and not isinstance(node, ast.ClassDef):
                    queries.append((line, path, node.name))
        (into / path).parent.mkdir(parents=True, exist_ok=True)
        (into / path).write_text(ast.unparse(tree), "utf-8")
    return queries


def main() -> None:
    parser = arguments.parser(__doc__)
    parser.add_argument("clones", type=Path, nargs="+")
    parser.add_argument("--queries", type=int, default=100, help="in each repository (default: 100)")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(FORGE_HOME=f"{scratch}/home", XDG_CACHE_HOME=f"{scratch}/cache")
        copies = [Path(scratch, str(number)) for number in range(len(args.clones))]
        asked = [copy_without_docstrings(clone, copy) for clone, copy in zip(args.clones, copies, strict=True)]
        for clone, copy, other, queries in zip(args.clones, copies, [*copies[1:], copies[0]], asked, strict=True):
            sample = random.Random(0).sample(queries, min(args.queries, len(queries)))
            first = among = elsewhere = 0
            for text, path, name in sample:
                offers = reuse.query(open_project(str(copy)), text).candidates
                hits = [offer.path == path and offer.qualname.rpartition(".")[2] == name for offer, _ in offers]
                first, among = first + any(hits[:1]), among + any(hits)
                elsewhere += bool(reuse.query(open_project(str(other)), text).candidates)
            shares = (f"{count / len(sample):.0%}" for count in (first, among, elsewhere))
            print(
                "{}: {} queries, first {}, among five {}, offers elsewhere {}".format(clone.name, len(sample), *shares)
            )
