"""Asks the commit check about real omissions: commits that left out a file which a later commit supplied.

python -m bench.omissions LABELS.jsonl [--clones DIR]

Each line of LABELS is an object with `repo` (OWNER/NAME), `commit`, `fix` (the later commit), `missing` (the paths) and
`kind`. With the kind `new-file`, the missing files are put into the work tree and not added. An omission is named if
one of its files, or the folder of a new one, is among the first five that the check gives.
"""

import json
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from bench import corpus
from bench.corpus import git
from bench.shared import arguments, programs
from bench.shared.timing import measure
from foreknow.base import paths, process
from foreknow.domain.findings.finding import RULES
from foreknow.render.evaluate.comparison import markdown

_FIRST = 5
_RANKED_ALONE = "the ranked model alone"

Label = dict[str, Any]


class Result(NamedTuple):
    kind: str
    named_by: str  # the first rule that names it, or `_RANKED_ALONE`; empty for a miss
    is_stopped: bool


def ask(copy: Path, label: Label) -> Result:
    """Stages the commit on its parent, as its author had it, and runs the check."""
    git(copy, "checkout", "--quiet", "--force", "--detach", f"{label['commit']}^")
    git(copy, "clean", "--quiet", "--force", "-d")
    git(copy, "read-tree", "-u", "--reset", label["commit"])
    absent = [path for path in label["missing"] if not (copy / path).exists()]
    if label["kind"] == "new-file":
        git(copy, "--literal-pathspecs", "restore", "--source", label["fix"], "--", *absent)
    author = git(copy, "log", "-1", "--format=%ae", label["commit"]).strip()
    run = measure([programs.FORGOT, "check", "--json"], copy, {"FORGE_DEADLINE_MS": "0", "GIT_AUTHOR_EMAIL": author})
    answer = json.loads(run.out)
    if any(entry["code"] == "error" for entry in answer["degraded"]):
        raise SystemExit(f"the check failed on {label['commit']}: {answer['degraded']}")
    # Some tools give each migration a folder of its own.
    right = {*label["missing"], *(f"{folder}/" for path in absent for folder in paths.ancestors(path)[:2] if folder)}
    rules = {place["file"]: finding["rule"] for finding in answer["findings"][::-1] for place in finding["places"]}
    listed = [file["path"] for file in answer["missing"]]
    listed += [place["file"] for finding in answer["findings"] for place in finding["places"]]
    hits = [path for path in list(dict.fromkeys(listed))[:_FIRST] if path in right]
    named_by = next((rules[path] for path in hits if path in rules), _RANKED_ALONE) if hits else ""
    return Result(label["kind"], named_by, bool(hits) and answer["blocked"])


def ask_all(clones: Path | None, labels: list[Label]) -> list[Result]:
    """The results for one repository's labels. Oldest first, the index has least to catch up on."""
    with tempfile.TemporaryDirectory() as scratch:
        copy = corpus.copy_without_refs(corpus.find_clone(labels[0]["repo"], clones), Path(scratch))
        in_order = sorted(labels, key=lambda label: int(git(copy, "log", "-1", "--format=%ct", label["commit"])))
        return [ask(copy, label) for label in in_order]


def main() -> None:
    parser = arguments.parser(__doc__)
    parser.add_argument("labels", type=Path, metavar="LABELS")
    corpus.add_clones_option(parser)
    args = parser.parse_args()

    by_repository = defaultdict(list)
    for label in map(json.loads, args.labels.read_text(encoding="utf-8").splitlines()):
        by_repository[label["repo"]].append(label)
    with ProcessPoolExecutor(process.cores()) as pool:
        results = [
            result for some in pool.map(partial(ask_all, args.clones), by_repository.values()) for result in some
        ]
    table = [["Kind", "Omissions", "Named", "Stopped"]]
    for kind in [*(kind for kind, _ in Counter(result.kind for result in results).most_common()), "all"]:
        group = [result for result in results if kind in (result.kind, "all")]
        named, stopped = sum(bool(result.named_by) for result in group), sum(result.is_stopped for result in group)
        table.append([kind, str(len(group)), f"{named} ({named / len(group):.1%})", str(stopped)])
    by_rule = Counter(result.named_by for result in results)
    print(markdown(table), end="\n\n")
    print(markdown([["Named by", "Omissions"], *([rule, str(by_rule[rule])] for rule in (*RULES, _RANKED_ALONE))]))
