"""Our own parsers under random input: the right answer, or one of our own errors."""

import importlib
import json
import os
import random
import re

import pytest

from foreknow.base import textfile
from foreknow.base.deadline import NEVER
from foreknow.base.errors import SettingsError
from foreknow.base.git import diff, log
from foreknow.base.git.repo import open_repo
from foreknow.render.briefing import substrate as render
from foreknow.usecases.briefing.substrate import substrate
from foreknow.usecases.commit import forgotignore
from foreknow.usecases.shared.project import open_project
from tests.support import graphs, shop
from tests.support.folders import CHECKOUT
from tests.support.fuzzing import mangled, twisted
from tests.support.projects import Project

pytestmark = pytest.mark.slow
each_seed = pytest.mark.parametrize("seed", range(3))

LINES = (
    *("diff --git a/x b/x", "@@ -1 +1 @@", "--- a/x", "+++ b/x", "\\ No newline at end of file", "Binary files a b"),
    *("-- x", "++ y", "", " ", "café", "\f", "a\rb", "\u2028", ":100644 100644", "plain", "other"),
)
NAME_PARTS = ("a", " ", '"', "\\", "\t", "\n", "é", "-", ":", " b", "\x7f", "@@", "*", "\udce9")


def name(chooser):
    return "f" + "".join(chooser.choices(NAME_PARTS, k=chooser.randint(0, 3)))


def text(chooser):
    return "".join(f"{line}\n" for line in chooser.choices(LINES, k=chooser.randint(1, 12)))


def patched(before, hunks):
    lines = before.split("\n")[:-1]
    for hunk in reversed(hunks):
        at = hunk.old_start - bool(hunk.removed)
        assert lines[at : at + len(hunk.removed)] == hunk.removed
        lines[at : at + len(hunk.removed)] = hunk.added
    return "".join(f"{line}\n" for line in lines)


@each_seed
def test_a_diff_turns_the_old_files_into_the_new(project, seed):
    chooser = random.Random(seed)
    files, encodings = {}, {}
    project.commit()
    for _ in range(40):
        before = dict(files)
        for _ in range(4):
            path = chooser.choice([name(chooser), *files])
            if path in files and chooser.random() < 0.3:
                moved = files.pop(path)
                project.write({path: None})
                if (new := name(chooser)) not in files and new not in before:
                    files[new], encodings[new] = moved + "more\n", encodings[path]
            else:
                files[path] = text(chooser)
                encodings.setdefault(path, chooser.choice(("utf-8", "utf-8", "utf-16")))
            project.write({path: content.encode(encodings[path]) for path, content in files.items()})
        project.stage()
        after = dict(before)
        changes = diff.staged(open_repo(project.root))
        for change in changes:
            after.pop(change.old_path, None)
        for change in changes:
            result = patched(before.get(change.old_path, ""), change.hunks)
            after |= {change.path: result} if change.status != "D" else {}
        assert after == files
        project.commit()


@each_seed
def test_a_log_is_read_whole_wherever_its_output_is_cut(project, seed, monkeypatch):
    chooser = random.Random(seed)
    made = {}
    for number in range(30):
        names = {name(chooser) for _ in range(chooser.randint(0, 3))}
        project.stage({path: f"{number}{os.fsencode(path).hex()}" for path in names})
        project.git("commit", "-q", "--allow-empty", "--allow-empty-message", "-m", chooser.choice(LINES))
        made[project.git("rev-parse", "HEAD")] = names
    repo = open_repo(project.root)
    read = os.read
    for size in (1, 2, 7, 41, 1 << 16):
        monkeypatch.setattr(os, "read", lambda pipe, _, size=size: read(pipe, size))
        assert {one.sha: {path for _, path, _ in one.changes} for one in log.read(repo, list(made), NEVER)} == made


def documented_settings():
    page = (CHECKOUT / "docs" / "settings.md").read_text("utf-8")
    return [json.loads(block) for block in re.findall(r"```json\n(.*?)```", page, re.DOTALL)]


@each_seed
def test_settings_are_used_or_refused_by_name(project, seed):
    chooser = random.Random(seed)
    project.commit(shop.FILES)
    refused = 0
    for _ in range(400):
        sample = chooser.choice(documented_settings())
        whole = json.dumps(twisted(chooser, sample) if (in_shape := chooser.random() < 0.7) else sample, indent=1)
        project.write({".forge/forge.config.json": whole if in_shape else mangled(chooser, whole.encode())})
        try:
            answer = substrate(open_project(str(project.root)), chooser.choice(("fix validate", "make auth better")))
            json.dumps(render.as_json(answer, None), allow_nan=False)
        except SettingsError as error:
            assert "forge.config.json" in str(error)
            refused += 1
    assert 50 < refused < 390


@each_seed
def test_damage_to_one_ignore_rule_spares_the_others(tmp_path, seed):
    chooser = random.Random(seed)
    for _ in range(2000):
        damaged = mangled(chooser, b"src/[a-z]*.py -> docs/**/*.md  # why", (b"[", b"]", b"\\", b"[z-a]", b"*", b"->"))
        (tmp_path / forgotignore.FILE_NAME).write_bytes(b"NEWS\n" + damaged + b"\n")
        rules = forgotignore.load_rules(str(tmp_path))
        assert rules.is_ignored("NEWS")
        assert b"->" in damaged or not rules.is_silenced("src/a.py", "docs/a/b.md")


@each_seed
def test_any_task_gets_an_answer(project, seed):
    chooser = random.Random(seed)
    project.commit(shop.FILES)
    report = b'Fix `verify_token()` in src/shop/auth/token.py:2\n```\n  File "src/shop/app.py", line 2, in close\n```'
    fragments = (b"`", b"```", b'"', b"::", b".", b"/", b"(", b"\0", b"\xff", b"*", b" NEAR ", b"%", b"{x}", b"9")
    for _ in range(300):
        task = mangled(chooser, report, fragments).decode("utf-8", "surrogateescape")
        if task.strip():
            answer = render.as_json(substrate(open_project(str(project.root)), task), None)
            assert len(json.dumps(answer)) < 8192, task


@each_seed
def test_any_bytes_decode_to_text_or_are_called_binary(seed):
    chooser = random.Random(seed)
    for _ in range(3000):
        encoding = chooser.choice(("utf-8-sig", "utf-16", "utf-32", "cp1252"))
        data = "café = 1\r\nother\r\n".encode(encoding)
        assert textfile.decode_any(data) == "café = 1\nother\n"
        damaged = mangled(chooser, data)
        for decoded in (textfile.decode(damaged), textfile.decode_any(damaged)):
            assert b"\0" in damaged if decoded is None else decoded.encode().decode() == decoded


@pytest.mark.parametrize("language", sorted(path.stem for path in CHECKOUT.glob("tests/graph/languages/[a-z]*.py")))
def test_damaged_source_and_manifests_are_no_fault_of_a_parser_or_a_resolver(tmp_path, language, monkeypatch):
    monkeypatch.setenv("FORGE_DEBUG", "1")
    chooser = random.Random(language)
    cases = importlib.import_module(f"tests.graph.languages.{language}").CASES
    fragments = (b"", b"(", b")", b"{", b"}", b".", b"::", b'"', b"<", b">", b"\n", b"*", b"@", b"_", b"/", b"\\")
    for number in range(150):
        files = {path: os.fsencode(content) for path, content in chooser.choice(cases).files.items()}
        damaged = {path: mangled(chooser, data, fragments) for path, data in files.items() if chooser.random() < 0.5}
        folder = Project(tmp_path / str(number)).write(files | damaged).root
        assert graphs.fresh(folder)  # which refuses a fault
