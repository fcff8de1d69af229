import pickle

from foreknow.base import roles
from foreknow.base.git import diff as git_diff
from foreknow.base.git.repo import open_repo
from foreknow.domain.diff import code_changes
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.diff.work_tree import work_tree_diffs
from foreknow.graph.parse.facts import Symbol

OLD = "def net(x):\n    return x\n\n\ndef rate():\n    return 2\n\n\ndef gross(x):\n    return x * 2\n"
NEW = "def net(x, vat):\n    return x\n\n\ndef levy():\n    return 2\n\n\ndef gross(x):\n    return x * 3\n"


def diffs_of(project, old, new):
    project.commit(old)
    project.stage(new)
    repo = open_repo(str(project.root))
    return {diff.path: diff for diff in work_tree_diffs(repo, git_diff.uncommitted(repo))}


def functions(*names):
    return [Symbol("tax.py", name, "function", 4 * n + 1, 4 * n + 2, "") for n, name in enumerate(names)]


def names(symbols):
    return [symbol.qualname for symbol in symbols]


def test_parsing_tells_what_is_touched_added_removed_and_given_another_signature(project):
    diff = diffs_of(project, {"tax.py": OLD}, {"tax.py": NEW})["tax.py"]
    assert (diff.role, diff.language, diff.old_text, diff.new_text) == (roles.SOURCE, "python", OLD, NEW)
    assert diff.parsed.touched == ({"net", "levy", "gross"}, {"rate"})
    assert (names(diff.parsed.added), diff.parsed.removed) == (["levy"], ["rate"])
    assert diff.parsed.changed_signatures == {"net": (["(x)"], ["(x, vat)"], 1)}


def test_the_graph_tells_the_same_without_parsing(project):
    change = diffs_of(project, {"tax.py": OLD}, {"tax.py": NEW})["tax.py"].change
    diff = FileDiff(change, None, functions("net", "rate", "gross"), functions("net", "levy", "gross"))
    assert names(diff.definitions.touched) == ["net", "rate", "gross"]
    assert (names(diff.definitions.header_changed), names(diff.definitions.dropped)) == (["net"], ["rate"])
    assert diff.touched_names == {"net", "levy", "gross"}
    assert vars(diff).keys().isdisjoint({"old_facts", "new_facts", "parsed"})


def test_lines_need_no_text(project):
    diff = diffs_of(project, {"tax.py": OLD}, {"tax.py": NEW})["tax.py"]
    assert list(diff.added_lines) == list(diff.removed_lines) == [1, 5, 10]
    assert ("levy" in diff.new_identifiers, diff.lines.defined) == (True, {"net", "levy"})
    assert vars(diff).keys().isdisjoint({"old_text", "new_text"})


def test_a_pickled_diff_keeps_its_results_and_not_its_text(project):
    diff = diffs_of(project, {"tax.py": OLD}, {"tax.py": NEW})["tax.py"]
    diff.old_symbols = functions("net", "rate", "gross")
    definitions = diff.definitions
    copy = pickle.loads(pickle.dumps(diff))
    assert (copy.definitions, copy.new_text) == (definitions, None)


def test_old_texts_are_right_across_batches_and_in_any_order(project):
    old = {f"m{number:03}.py": f"x = {number}\n" for number in range(205)}
    diffs = diffs_of(project, old, dict.fromkeys(old, "x = None\n"))
    for path in ("m204.py", "m000.py", "m199.py", "m200.py"):
        assert diffs[path].old_text == old[path]


def test_a_php_attribute_is_part_of_the_code(project):
    old = "<?php\n#[Route('/a')]\nclass Home {}\n"
    diff = diffs_of(project, {"Home.php": old}, {"Home.php": old.replace("/a", "/b")})["Home.php"]
    assert diff.parsed.touched.kept
    assert code_changes.changes_code(diff)


def test_a_comment_changes_no_code_but_in_a_text_fixture_it_is_data(project):
    old = {"run.sh": "#old\nls\n", "tests/data/page.md": "# Old\n"}
    diffs = diffs_of(project, old, {"run.sh": "#new\nls\n", "tests/data/page.md": "# New\n"})
    assert not code_changes.changes_code(diffs["run.sh"])
    assert code_changes.changes_a_test(diffs["tests/data/page.md"])
