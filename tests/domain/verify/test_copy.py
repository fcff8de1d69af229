"""The copy of `verify --baseline` and `imagine --run` lacks nothing, writes nothing back, and admits doubt."""

import json
import os
import subprocess
import sys

import pytest

from foreknow.base.git.repo import open_repo
from foreknow.base.git.state import code_state
from foreknow.domain.verify.copies import Copy
from foreknow.domain.verify.copying.relocation import Relocation
from foreknow.render.briefing import imagine as imagine_render
from foreknow.render.verify import verify as verify_render
from foreknow.usecases.briefing.imagine import imagine
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.verify.verify import VerifyOptions, verify
from tests.support import schemas
from tests.support.projects import Project, needed
from tests.support.suites import configured

GOOD, BAD = "def price():\n    return 5\n", "def price():\n    return 60\n"
NAME = "test_shop.Case.test_price"


def shop(check="self.assertEqual(price(), 5)", ignored="", before=""):
    test = "import os, pathlib, subprocess, sys, unittest\nfrom shop import price\n\n\n"
    test += f"class Case(unittest.TestCase):\n    def test_price(self):\n        {check}\n"
    command = f"{before}{sys.executable} -B -m unittest test_shop"
    return {"shop.py": GOOD, "test_shop.py": test, ".gitignore": ignored.replace(" ", "\n")} | configured(
        command=command
    )


def age(project):
    """Of the one failure, and the notes on it."""
    answer = verify_render.as_json(verify(open_project(str(project.root)), VerifyOptions(baseline=True)))
    ages = schemas.check("forge", ["verify"], answer)["baseline"]
    [found] = [key for key in ("new", "preexisting", "undetermined") if ages[key]]
    return found, " ".join(note["detail"] for note in answer["degraded"] if note["code"] == "no-baseline")


def dry_run(project, task="change price in shop.py"):
    answer = imagine_render.as_json(imagine(open_project(str(project.root)), task, True))
    return schemas.check("forge", ["imagine"], answer)["dryRun"]


def copy_of(project, tmp_path, commit=""):
    repo = open_repo(str(project.root))
    (folder := tmp_path / "scratch/run").mkdir(parents=True)
    return Copy(repo.root, repo, code_state(repo.root, repo).files, str(folder), commit)


@pytest.mark.parametrize("folder", ["build", ".fixtures", "target", "vendor", "web/node_modules/rates"])
def test_an_ignored_folder_is_there(project, folder):
    project.write({f"{folder}/rate": "5"})
    project.commit(shop(f"self.assertEqual(price(), int(pathlib.Path('{folder}/rate').read_text()))", folder))
    assert dry_run(project)["status"] == "PASS"
    assert age(project.write({"shop.py": BAD})) == ("new", "")
    project.commit()
    assert age(project.write({"shop.py": BAD + "\n"})) == ("preexisting", "")


def test_a_failure_with_another_cause_is_not_old(project):
    project.commit(shop() | {"shop.py": "def price():\n    raise KeyError\n"})
    found, why = age(project.write({"shop.py": BAD}))
    assert (found, "in another way" in why) == ("undetermined", True)


def test_a_failure_that_no_copy_shows_is_not_new(project):
    project.commit(shop("self.assertTrue(os.environ.get('FORGE_COPY'))"))
    found, why = age(project.write({"shop.py": BAD}))
    assert (found, "does not recur" in why) == ("undetermined", True)


def test_what_is_over_the_limit_is_named_and_rules_out_a_verdict(project, monkeypatch):
    project.write({"data/big": bytes(2 << 20), "small/x": ""})
    project.commit(
        shop("self.assertTrue(os.path.exists('small/x') and os.path.exists('data/big') and price() == 5)", "data small")
    )
    monkeypatch.setenv("FORGE_COPY_LIMIT_MB", "1")
    run = dry_run(project)
    assert (run["status"], run["perFile"]) == ("INCOMPLETE", {"test_shop.py": "fail"})
    assert "lacks data, which" in run["reason"]
    found, why = age(project.write({"shop.py": BAD}))
    assert (found, "lacks data, which" in why) == ("undetermined", True)
    done = project.forge("imagine", "change shop.py", "--run", env={"FORGE_COPY_LIMIT_MB": "lots"})
    assert (done.status, "FORGE_COPY_LIMIT_MB must be" in done.err) == (2, True)


RUNS_THE_BUILT = (
    "self.assertEqual(subprocess.call([sys.executable, '-B', '-c', 'import dist.shop as s; exit(s.price() != 5)']), 0)"
)


@pytest.mark.parametrize("edited_again", [False, True])
def test_output_of_the_changed_code_makes_no_failure_old(project, edited_again):
    project.commit(shop(RUNS_THE_BUILT, "dist"))
    project.write({"shop.py": BAD}).write({"dist/shop.py": BAD})
    if edited_again:
        os.utime(project.root / "dist/shop.py", (1, 1))
    found, why = age(project)
    assert (found, "dist/shop.py may have been made from the changed code" in why) == ("undetermined", True)


@pytest.mark.parametrize("made", ["node_modules/.client/rate", "node_modules/client/rate", "state/rate"])
def test_a_file_that_was_written_after_the_edit_makes_no_failure_old(project, made):
    project.commit(shop(f"self.assertEqual(pathlib.Path('{made}').read_text(), '5')", "node_modules state"))
    found, why = age(project.write({"shop.py": BAD}).write({made: "60"}))
    assert (found, made in why) == ("undetermined", True)


def test_output_that_is_rebuilt_or_never_read_raises_no_doubt(project):
    rule = "dist/shop.py: shop.py\n\tmkdir -p dist && cp shop.py dist/\n"
    project.commit(shop(RUNS_THE_BUILT, "dist *.log", f"{needed('make')} && ") | {"Makefile": rule})
    assert age(project.write({"shop.py": BAD})) == ("new", "")
    project.commit()
    assert age(project.write({"shop.py": BAD + "\n", "run.log": ""})) == ("preexisting", "")


def test_a_dry_run_on_output_from_before_the_change_is_no_pass(project):
    project.commit(shop(RUNS_THE_BUILT, "dist") | {"dist/shop.py": GOOD})
    os.utime(project.root / "dist/shop.py", (1, 1))
    run = dry_run(project.write({"shop.py": BAD}))
    assert (run["status"], "dist/shop.py, which is older" in run["reason"]) == ("INCOMPLETE", True)


def test_old_output_that_is_only_looked_at_leaves_the_verdict(project):
    check = "[path.read_text() for path in pathlib.Path().rglob('*.py')]; self.assertEqual(price(), 5)"
    project.commit(shop(check, "dist") | {"dist/shop.py": GOOD})
    os.utime(project.root / "dist/shop.py", (1, 1))
    assert dry_run(project.write({"shop.py": BAD}))["status"] == "FAIL"


def test_a_dry_run_builds_a_project_that_was_never_built(project):
    settings = configured(
        command=f"{sys.executable} -B -m unittest test_shop", build="mkdir -p dist && cp shop.py dist"
    )
    project.commit(shop(RUNS_THE_BUILT, "dist") | settings)
    assert dry_run(project)["status"] == "PASS"


@pytest.mark.parametrize(("key", "expected"), [("dependencies", "undetermined"), ("scripts", "preexisting")])
def test_other_dependencies_on_the_base_make_no_failure_old(project, key, expected):
    project.commit(shop() | {"shop.py": BAD, "package.json": json.dumps({key: {"a": "1"}})})
    assert age(project.write({"package.json": json.dumps({key: {"a": "2"}})}))[0] == expected


def test_a_neighbour_that_the_code_names_is_copied_and_one_that_it_computes_is_missed(project, tmp_path):
    Project(tmp_path / "rates").write({"rate": "5"})
    project.commit(
        shop("self.assertEqual(price(), int(pathlib.Path('../rates/rate').read_text())); open('../rates/new', 'w')")
    )
    assert dry_run(project)["status"] == "PASS"
    assert os.listdir(tmp_path / "rates") == ["rate"]
    project.commit(shop("(pathlib.Path.cwd().parent / 'rates/rate').read_text(); price()"))
    run = dry_run(project)
    assert (run["status"], run["reason"]) == ("INCOMPLETE", "the copy lacks ../rates/rate")


def test_a_submodule_is_as_the_base_had_it(project, tmp_path):
    inner = Project(tmp_path / "inner").init()
    inner.commit({"rate": "5"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", str(inner.root), "lib")
    rate = "subprocess.check_output('git status -s >&2 && cat rate', shell=True, cwd='lib')"
    project.commit(shop(f"self.assertEqual(price(), int({rate}))"))
    assert age(project.write({"lib/rate": "6"})) == ("new", "")
    Project(project.root / "lib").commit()
    assert age(project) == ("new", "")


def test_the_base_has_the_line_ends_of_a_checkout_and_no_file_of_the_change(project, tmp_path):
    project.git("config", "core.autocrlf", "true")
    base = project.commit({"a.txt": "1\r\n", "was/file": "1"})
    project.write({"a.txt": "2\r\n", "new/pkg/b.py": "", "was/file": None}).write({"was/file/folder": "2"})
    copy = copy_of(project, tmp_path, base)
    there = Project(copy.tree.root)
    assert (there.root / "a.txt").read_bytes() == b"1\r\n"
    assert (sorted(os.listdir(there.root)), there.git("status", "--porcelain")) == ([".git", "a.txt", "was"], "")
    copy.restore_change()
    assert there.git("status", "--porcelain") == project.git("status", "--porcelain")


def test_a_changed_file_with_a_filter_makes_no_failure_old(project):
    project.git("config", "filter.upper.clean", "tr a-z A-Z")
    project.commit(shop() | {"shop.py": BAD, ".gitattributes": "*.dat filter=upper\n", "a.dat": "a"})
    assert age(project.write({"a.dat": "bb"}))[0] == "undetermined"


def test_under_reftable_the_copy_has_its_commit_and_tags(reftable_project, tmp_path):
    head = reftable_project.commit({"a": "1"})
    reftable_project.git("tag", "-am", "first", "v1")
    there = Project(copy_of(reftable_project, tmp_path).tree.root)
    assert (there.git("rev-parse", "HEAD"), there.git("describe", "--dirty")) == (head, "v1")


def environment(folder, *options):
    subprocess.run([sys.executable, "-m", "venv", *options, folder], check=True)
    return next(folder.glob("lib/*/site-packages"))


@pytest.mark.parametrize("place", ["inside", "outside", "linked"])
def test_an_active_environment_gives_its_packages_and_takes_no_install(project, tmp_path, monkeypatch, place):
    folder = project.root / ".venv" if place == "inside" else tmp_path / "env"
    packages = environment(folder, "--without-pip")
    if place == "linked":
        (project.root / ".venv").symlink_to(folder)
    (packages / "rates.py").write_text("RATE = 5\n")
    (packages / "shop.pth").write_text(str(project.root / "src"))
    installs = "import sysconfig; open(sysconfig.get_path('purelib') + '/new.py', 'w')"
    (folder / "bin/install").write_text(f"#!{folder}/bin/python\n{installs}\n")
    (folder / "bin/install").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)
    files = shop("import rates; self.assertEqual(price(), rates.RATE)", ".venv")
    files["src/shop.py"] = files.pop("shop.py")
    project.commit(files | configured(command="install && env -i $(command -v python) -m unittest test_shop"))
    before = sorted([*folder.rglob("*"), *project.root.glob("src/*")])
    assert dry_run(project, "change price in src/shop.py")["status"] == "PASS"
    assert sorted([*folder.rglob("*"), *project.root.glob("src/*")]) == before
    assert age(project.write({"src/shop.py": BAD})) == ("new", "")


@pytest.mark.parametrize("place", ["inside", "outside"])
def test_an_installed_copy_of_the_changed_code_makes_no_failure_old(project, tmp_path, monkeypatch, place):
    folder = project.root / ".venv" if place == "inside" else tmp_path / "env"
    (environment(folder, "--without-pip") / "shop.py").write_text(BAD)
    monkeypatch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)
    files = shop(ignored=".venv") | configured(command="python -m unittest test_shop")
    files["src/shop.py"] = files.pop("shop.py")
    project.commit(files)
    found, why = age(project.write({"src/shop.py": BAD}))
    assert (found, "site-packages/shop.py may have been made" in why) == ("undetermined", True)


@pytest.mark.slow
def test_a_program_with_the_originals_path_built_in_is_rebuilt_before_it_runs(project):
    rule = "build/save: save.c\n\tmkdir -p build && cc -g -DOUT='\"$(CURDIR)/build/saved\"' save.c -o $@\n"
    source = '#include <stdio.h>\nint main(void) { return !fopen(OUT, "w"); }\n'
    check = "subprocess.check_call('build/save'); price()"
    project.commit(shop(check, "build") | {"Makefile": rule, "save.c": source})
    subprocess.run([needed("make"), f"CC={needed('cc')}"], cwd=project.root, check=True)
    run = dry_run(project)
    assert (run["status"], run["reason"]) == ("INCOMPLETE", "the copy lacks build/save")
    assert dry_run(project.write(shop(check, "build", "make && ")))["status"] == "PASS"
    assert os.listdir(project.root / "build") == ["save"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#!/home/a/p/.venv/bin/python", "#!/c/home/a/p/.venv/bin/python"),
        ("-I/home/a/p:file:///home/a/p/x", "-I/c/home/a/p:file:///c/home/a/p/x"),
        ("/home/a/p2 /home/a/p.old /mnt/home/a/p ../home/a/p /c/home/a/p", None),
        ("get('/usr') get('/usr/login') /usr/bin", "get('/usr') get('/usr/login') /c/usr/bin"),
        ("file:///my%20code/p '/my code/p'", "file:///c/my%20code/p '/c/my code/p'"),
    ],
)
def test_only_whole_paths_are_relocated(text, expected):
    relocation = Relocation()
    for root in ("/home/a/p", "/usr", "/my code/p"):
        relocation.add(root, f"/c{root}")
    assert relocation.rewrite_bytes(text.encode(), False).decode() == (expected or text)
