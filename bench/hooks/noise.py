"""Counts how often the hooks add a note: on prompts that people typed, and after the edits of real commits.

    python -m bench.hook_noise [--prompts PROMPTS.jsonl.gz] [--commits N] [--clones DIR] [REPOSITORY...]

A merged commit should leave nothing behind, so each one that gets a finding counts as a false alarm. Each commit is
then tried again with one of its code files alone, where a named file is confirmed if the commit also edits it. A file
that the advisory names is right if it is in the prompt's `modified`.
"""

import gzip
import json
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from bench import corpus
from bench.shared import arguments
from foreknow.base.deadline import NEVER
from foreknow.graph.files.file_types import language_of
from foreknow.hooks import events, handlers
from foreknow.usecases.commit.after_edit import findings_of_edit
from foreknow.usecases.commit.reported_findings import ReportedFinding
from foreknow.usecases.shared.project import open_project

_NOTES = ("Under-specified", "Files to change", "Blast radius")
_FILE_TO_CHANGE = re.compile(r"^  - `(.+?)(?::\d+)?` \(\d+%\)", re.MULTILINE)
_MOST_FILES = 10


def on_prompts(clone: Path, prompts: list[dict[str, Any]]) -> Counter[str]:
    counts = Counter(prompts=len(prompts))
    for prompt in prompts:
        corpus.git(clone, "checkout", "--quiet", "--force", "--detach", prompt["base_commit"])
        event = events.read({"hook_event_name": "UserPromptSubmit", "cwd": str(clone), "prompt": prompt["text"]})
        reply = handlers.handle(event, NEVER).text if event.kind else ""
        counts.update(["spoke"] * bool(reply) + [note for note in _NOTES if note in reply])
        is_wanted = [path in prompt["modified"] for path in _FILE_TO_CHANGE.findall(reply)]
        counts.update({"first file right": sum(is_wanted[:1]), "any file right": any(is_wanted)})
    return counts


def _findings_after(clone: Path, commit: str, files: list[str]) -> list[ReportedFinding]:
    """What the hook reports when only `files` of the commit are applied to its parent."""
    corpus.git(clone, "checkout", "--quiet", "--force", "--detach", f"{commit}^")
    corpus.git(clone, "restore", "--source", commit, "--staged", "--worktree", "--", *files)
    project = open_project(str(clone))
    assert project.repo
    return findings_of_edit(project.repo, files, lambda fact: True)[0]


def on_commits(clone: Path, most: int) -> Counter[str]:
    """Counts false alarms and confirmed files over the newest `most` commits with several code files."""
    counts: Counter[str] = Counter()
    for commit in corpus.git(clone, "rev-list", "--no-merges", "--min-parents=1", "HEAD").split():
        listing = ("diff-tree", "-r", "-z", "--no-commit-id", "--no-renames", "--name-only", commit)
        files = corpus.git(clone, *listing).strip("\0").split("\0")
        code = list(filter(language_of, files))
        if len(code) < 2 or len(files) > _MOST_FILES:
            continue
        try:
            alarms = _findings_after(clone, commit, files)
        except SystemExit:  # the clone lacks one of this commit's files
            continue
        if alarms:
            print(f"  false alarm at {commit[:10]}: {alarms[0].detail}")
        alone = [finding for path in code[:3] for finding in _findings_after(clone, commit, [path])]
        named = {place.file for finding in alone for place in finding.places}
        counts.update(commits=1, alarms=bool(alarms), named=len(named), confirmed=len(named.intersection(files)))
        if counts["commits"] == most:
            break
    return counts


def main() -> None:
    parser = arguments.parser(__doc__)
    parser.add_argument("repositories", nargs="*", metavar="REPOSITORY")
    parser.add_argument("--prompts", type=Path, metavar="FILE")
    parser.add_argument("--commits", type=int, default=30, help="the newest with two or more code files (default: 30)")
    corpus.add_clones_option(parser)
    args = parser.parse_args()
    prompts = list(map(json.loads, gzip.decompress(args.prompts.read_bytes()).splitlines())) if args.prompts else []
    for name in [*sorted({prompt["repo"] for prompt in prompts}), *args.repositories]:
        with tempfile.TemporaryDirectory() as folder:
            clone = corpus.scratch_copy(corpus.named(name), args.clones, Path(folder))
            typed = [prompt for prompt in prompts if prompt["repo"] == name]
            print(name, dict(on_prompts(clone, typed) if typed else on_commits(clone, args.commits)), flush=True)
