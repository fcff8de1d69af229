"""Whatever happened to a repository and however the graph followed it, the graph equals one built from nothing."""

import os
import random
import re

import pytest

from foreknow.base import process
from foreknow.base.deadline import NEVER, Deadline
from foreknow.base.git import files
from foreknow.base.git.repo import open_repo
from foreknow.graph.files import snapshots
from foreknow.graph.files.snapshots import CommitTree, WorkTree
from foreknow.graph.refresh import contents, relink
from foreknow.graph.resolve import linker
from foreknow.graph.schema import KINDS
from tests.graph.test_languages import CASES
from tests.support import graphs
from tests.support.graphs import ask_snapshot, mostly_slow

CONVENTIONS = ("files:", "names:", "routes:", "runners:", "templates:")
PROJECTS = [entry.values[0].files for entry in CASES]
APPLICATIONS = [entry.values[0].files for entry in CASES if entry.id.startswith(CONVENTIONS)]
WORD = re.compile(rb"[A-Za-z_]\w+")


class Countdown(Deadline):
    """Passes after it was consulted so many times, so that a seed always stops at the same place."""

    def __init__(self, times):
        super().__init__(600)
        self.left = times

    def passed(self):
        self.left -= 1
        return self.left < 0


class Churn:
    """Random work on a mixture of the languages' sample projects."""

    def __init__(self, project, seed, samples=PROJECTS):
        self.project = project
        self.samples = samples
        self.random = random.Random(seed)
        self.commits = []
        for _ in range(5):
            self.add_project()
        self.commit()

    def paths(self):
        listed = self.project.git("ls-files", "-z", "--cached", "--others").split("\0")
        return sorted({path for path in listed if path and (self.project.root / path).is_file()})

    def read(self, path):
        return (self.project.root / path).read_bytes()

    def put(self, path, content):
        place = self.project.root / path
        if not place.is_dir() and not any(folder.is_file() for folder in place.parents):
            self.project.write({path: content})

    def add_project(self, *_):
        folder = self.random.choice(["", "", "", "one/", "two/src/"])
        for path, content in self.random.choice(self.samples).items():
            self.put(folder + path, content)

    def drop_line(self, path):
        lines = self.read(path).split(b"\n")
        del lines[self.random.randrange(len(lines))]
        self.put(path, b"\n".join(lines))

    def shift_lines(self, path):
        self.put(path, self.read(path).replace(b"\n", b"\n\n", 1))

    def swap_word(self, path):
        words = WORD.findall(self.read(path)) or [b"none"]
        self.put(path, self.read(path).replace(self.random.choice(words), self.random.choice(words)))

    def copy(self, path):
        beside = self.random.choice(self.paths()).rpartition("/")[0]
        self.put(f"{beside}/{path.rpartition('/')[2]}".lstrip("/"), self.read(path))

    def rename(self, path):
        self.copy(path)
        self.delete(path)

    def delete(self, path):
        self.project.write({path: None})

    def mark_vendored(self, path):
        self.put(".gitattributes", self.random.choice(["* text=auto\n", f"{path} linguist-vendored\n"]))

    def commit(self, *_):
        self.commits.append(self.project.commit())

    def checkout(self, *_):
        self.project.stage().git("checkout", "-q", "--force", "--detach", self.random.choice(self.commits))

    def revert(self, *_):
        self.commit()
        self.project.git("revert", "--no-edit", "HEAD", check=False)

    def step(self):
        edits = [self.drop_line, self.shift_lines, self.swap_word, self.copy, self.rename, self.delete]
        others = [self.add_project, self.mark_vendored, self.commit, self.commit, self.checkout, self.revert]
        if paths := self.paths():
            self.random.choice(edits * 2 + others)(self.random.choice(paths))
        else:
            self.add_project()

    def snapshot(self):
        repo = open_repo(str(self.project.root))
        past = self.random.choice(self.commits)
        overlay = {path: blob for path, blob in files.tree(repo, past).items() if self.random.random() < 0.2}
        trees = [WorkTree(repo.root, repo), CommitTree(repo, repo.head)]
        return self.random.choice([*trees, *trees, CommitTree(repo, past), WorkTree(repo.root, repo, overlay)])


def answers(graph):
    if graph.unfinished:
        return None
    named = {name: (graph.files_containing(name), graph.guessed_users(name)) for name in graph.names()}
    counts = [graph.count(table) for table in ("files", "symbols", "uses", "links")]
    return graphs.everything(graph), named, counts, graph.routes()


@pytest.mark.parametrize("samples", [PROJECTS, APPLICATIONS], ids=["languages", "applications"])
@pytest.mark.parametrize("seed", mostly_slow(range(12)))
def test_a_refreshed_graph_equals_a_fresh_one(seed, samples, project, tmp_path, monkeypatch):
    monkeypatch.setattr(contents, "_BATCH_BYTES", 2000)  # more places to stop at
    churn = Churn(project, seed, samples)
    for step in range(25):
        for _ in range(churn.random.randint(1, 3)):
            churn.step()
        snapshot = churn.snapshot()
        exclude = churn.random.choice([(), (), (), (), (), ("one/",)])
        deadline = Countdown(churn.random.randrange(8)) if churn.random.random() < 0.3 else NEVER
        refreshed = ask_snapshot([str(tmp_path / "cache")], snapshot, answers, exclude, deadline)
        if refreshed or deadline is NEVER:
            assert refreshed == ask_snapshot([], snapshot, answers, exclude), f"step {step}"


def test_the_samples_of_applications_have_every_kind_of_edge(project):
    for number, sample in enumerate(APPLICATIONS):
        project.write({f"app{number}/{path}": content for path, content in sample.items()})
    assert {use.kind for _, uses, _, _ in graphs.fresh(project.root).values() for use in uses} >= set(KINDS)


def link_in_workers(patch, before_each):
    """However few files wait. `before_each` runs in a worker, with the path that it is about to link."""
    parent, real = os.getpid(), linker.link

    def link(resolver, path, references):
        if os.getpid() != parent:
            before_each(path)
        return real(resolver, path, references)

    patch.setattr(linker, "link", link)
    patch.setattr(process, "cores", lambda: 2)
    for name, value in {"_MIN_FILES_FOR_PRELOAD": 0, "_MIN_FILES_FOR_WORKER": 1, "_BATCH": 3}.items():
        patch.setattr(relink, name, value)


@pytest.mark.parametrize("seed", range(4))
def test_a_graph_linked_by_workers_equals_one_linked_alone(seed, project, tmp_path, monkeypatch):
    churn, used = Churn(project, seed, APPLICATIONS if seed > 2 else PROJECTS), tmp_path / "used"
    for step in range(10):
        snapshot = churn.snapshot()
        with monkeypatch.context() as patch:
            link_in_workers(patch, lambda path: used.touch())
            refreshed = ask_snapshot([str(tmp_path / "cache")], snapshot, answers)
        assert refreshed == ask_snapshot([], snapshot, answers), f"step {step}"
        churn.step()
    assert used.exists()


def test_the_files_that_a_dead_worker_leaves_are_linked(project, tmp_path, monkeypatch):
    def die(path):
        if path == "m07.py":  # in the last of the batches that the worker is sure to get
            (tmp_path / "died").touch()
            os._exit(1)

    project.commit({f"m{number:02}.py": f"import m{number + 1:02}\n" for number in range(30)})
    expected = graphs.fresh(project.root)
    link_in_workers(monkeypatch, die)
    assert graphs.refreshed(project.root) == expected
    assert (tmp_path / "died").exists()


@pytest.mark.parametrize("kind", ["commit", "work tree"])
def test_a_build_that_is_always_out_of_time_finishes_over_several_runs(kind, project, tmp_path):
    body = "".join(f"def f{number}(): ...\n" for number in range(400))
    head = project.commit({f"m{n}.py": f"import m{n + 1}\nm{n + 1}.f1()\n{body}" for n in range(45)})
    repo = open_repo(str(project.root))
    snapshot = CommitTree(repo, head) if kind == "commit" else WorkTree(repo.root, repo)
    stages = []
    while reason := ask_snapshot([str(tmp_path)], snapshot, lambda graph: graph.unfinished, deadline=Countdown(0)):
        stages.append(reason)
        assert len(stages) < 200
    assert {"reading", "storing", "linking"} <= {reason.split()[4] for reason in stages}
    assert ask_snapshot([str(tmp_path)], snapshot, graphs.everything) == ask_snapshot([], snapshot, graphs.everything)


def test_chains_of_re_exports_too_deep_to_follow_give_one_answer_in_any_order(project):
    chain = {f"m{n:03}.py": f"from m{n + 1:03} import thing\n" for n in range(120)}
    project.write(chain | {"m120.py": "def thing(): ...\n", "z.py": "import m000\nm000.thing()\n"})
    graphs.refreshed(project.root)
    for name in ("m040.py", "m075.py", "z.py"):
        project.write({name: (project.root / name).read_text() + "thing()\n"})
        assert graphs.refreshed(project.root) == graphs.fresh(project.root)


def test_a_commit_after_work_tree_queries_asks_git_only_for_what_moved(project, tmp_path, monkeypatch):
    def at(snapshot):
        return ask_snapshot([str(tmp_path)], snapshot, graphs.everything)

    first = project.commit({"a.py": "def f(): ...\n", "b.py": "from a import f\n"})
    repo = open_repo(str(project.root))
    at(CommitTree(repo, first))
    second = project.commit({"c.py": "from a import f\n"})
    expected = ask_snapshot([], CommitTree(repo, second), graphs.everything)
    project.write({"a.py": None, "scratch.py": "import b\n"})
    at(WorkTree(repo.root, repo))
    monkeypatch.delattr(files, "tree")
    assert at(CommitTree(repo, second)) == expected


@pytest.mark.parametrize("settling", [0, 10**12])
def test_edits_in_place_are_followed_without_comparing_every_file(project, monkeypatch, settling):
    monkeypatch.setattr(snapshots, "RACY_NS", settling)
    attributes = "made.py linguist-generated\n"
    project.commit({".gitattributes": attributes, "made.py": "", "a.py": "def a(): ...\n", "b.py": "from a import a"})
    graphs.refreshed(project.root)
    for edit in ({"a.py": "def b(): ...\n", "made.py": "def made(): ...\n"}, {"a.py": "def a(): ...\n"}):
        project.write(edit)
        with monkeypatch.context() as patch:
            patch.delattr(WorkTree, "blobs")
            refreshed = graphs.refreshed(project.root)
        assert refreshed == graphs.fresh(project.root)
        assert "made.py" not in refreshed
    project.write({".gitattributes": attributes.replace("made", "a")})
    assert graphs.indexed(project) == [".gitattributes", "b.py", "made.py"]


def test_a_commit_with_more_blobs_than_a_pipe_holds(project):
    head = project.commit({f"m{number}.py": f"x = {number}\n" for number in range(5000)})
    repo = open_repo(str(project.root), Deadline(60))
    assert ask_snapshot([], CommitTree(repo, head), lambda graph: graph.count("symbols")) == 5000
    assert not repo.deadline.passed()


@pytest.mark.parametrize("workers", [False, True], ids=["alone", "workers"])
@pytest.mark.parametrize(("edit", "relinked"), [(("^1.2.3", "^2.0.0-rc.1"), 0), (("./a.js", "./b.js"), 1)])
def test_a_manifest_links_again_unless_only_a_version_changed(project, tmp_path, monkeypatch, edit, relinked, workers):
    if workers:
        link_in_workers(monkeypatch, lambda path: None)
    manifest = '{"imports": {"#lib": "./a.js"}, "dependencies": {"left-pad": "^1.2.3"}}'
    first = project.commit({"package.json": manifest, "a.js": "", "b.js": "", "use.js": "import '#lib'\n"})
    repo, stages = open_repo(str(project.root)), []
    ask_snapshot([str(tmp_path)], CommitTree(repo, first), graphs.everything)
    second = CommitTree(repo, project.commit({"package.json": manifest.replace(*edit)}))
    graph = ask_snapshot([str(tmp_path)], second, graphs.everything, progress=lambda doing, *_: stages.append(doing))
    assert graph == ask_snapshot([], second, graphs.everything)
    assert min(stages.count("Linking files"), 1) == relinked
