"""`python -m bench.likely_files`, on a repository whose answers are plain."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import bench
from bench import corpus
from bench.task import task_file
from tests.support.projects import Project

PATCH = """\
diff --git a/shop/invoice.py b/shop/invoice.py
--- a/shop/invoice.py
+++ b/shop/invoice.py
@@ -1 +1 @@
-old
+new
diff --git a/shop/added.py b/shop/added.py
--- /dev/null
+++ b/shop/added.py
@@ -0,0 +1 @@
+new
diff --git a/shop/deleted.py b/shop/deleted.py
--- a/shop/deleted.py
+++ /dev/null
@@ -1 +0,0 @@
-old
"""


@pytest.fixture
def clone(tmp_path):
    project = Project(tmp_path / "clones/acme+shop").init()
    project.stage(
        {
            "shop/invoice.py": "def invoice_total(lines):\n    return sum(lines)\n",
            "shop/parcel.py": "def parcel_weight(items):\n    return len(items)\n",
        }
    ).git("commit", "-qm", "Start")
    project.stage({"shop/invoice.py": "def invoice_total(lines):\n    return 0\n"}).git("commit", "-qm", "Fix")
    project.git("tag", "after")
    return project


def test_both_forms_of_task_are_graded(clone, tmp_path):
    where = {"repo": "acme/shop", "base_commit": clone.git("rev-parse", "HEAD~")}
    text = "Make invoice_total round the sum of its lines to two places"
    tasks = [
        {"instance_id": "found", "problem_statement": text, "patch": PATCH, **where},
        {"id": "half found", "text": text, "modified": ["shop/invoice.py", "elsewhere.py"], **where},
    ]
    (tmp_path / "tasks.jsonl").write_text("\n".join(map(json.dumps, tasks)))
    arguments = [tmp_path / "tasks.jsonl", "--clones", tmp_path / "clones", "--each", tmp_path / "each.jsonl"]
    command = [sys.executable, "-m", "bench.likely_files", *arguments]
    done = subprocess.run(command, cwd=Path(bench.__file__).parents[1], capture_output=True, text=True)
    assert "n=2    acc@1/3/5 50.0% / 50.0% / 50.0%   BM25 50.0% / 50.0% / 50.0%   asks 0.0%" in done.stdout, done.stderr
    assert list(map(json.loads, (tmp_path / "each.jsonl").read_text().splitlines())) == [
        {"id": "found", "foreknow": 1, "bm25": 1, "asks": False},
        {"id": "half found", "foreknow": None, "bm25": None, "asks": False},
    ]


def test_no_ref_of_the_copy_leads_to_the_fix(clone, tmp_path):
    assert corpus.git(corpus.copy_without_refs(clone.root, tmp_path), "for-each-ref") == ""


def test_a_task_without_a_field_is_refused(tmp_path):
    (tmp_path / "tasks.jsonl").write_text('{"instance_id": "a", "repo": "acme/shop"}')
    with pytest.raises(SystemExit, match="lacks the field 'patch'"):
        task_file.read(tmp_path / "tasks.jsonl")
