import codecs

import pytest

from foreknow.usecases.commit import forgotignore
from tests.support.awkward import ODD_NAMES
from tests.support.histories import classic, codes, edit, named, paired, record

TEXT = "docs/\n# café\n\n*.lock\nrésumé.md\ncafé.py -> src/*.py\n"
PATHS = ["docs/a/b.md", "sub/uv.lock", "résumé.md", "docs.py", "src/a.py", "# café"]


def ignored_by(tmp_path, data, paths):
    (tmp_path / ".forgotignore").write_bytes(data)
    return list(filter(forgotignore.load_rules(str(tmp_path)).is_ignored, paths))


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.encode("utf-16"),
        TEXT.encode("utf-16-le"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.encode("latin-1"),
        TEXT.replace("\n", " \t\n  ").encode(),
        TEXT.replace("é", "e\u0301").encode(),
        TEXT.replace("lock", "lock  # generated").encode(),
        TEXT.replace("/", "\\").rstrip().encode() + b"\x1a",
        "résumé.md\n".encode() + "docs/\r\n*.lock\r\n".encode("utf-16-le"),
    ],
)
def test_the_file_is_read_however_it_was_saved(tmp_path, data):
    assert ignored_by(tmp_path, data, PATHS) == PATHS[:3]
    assert forgotignore.load_rules(str(tmp_path)).is_silenced("café.py", "src/a.py") == (data.count(b">") == 1)


def test_a_pattern_matches_a_path_in_latin_1(tmp_path):
    assert ignored_by(tmp_path, "café*".encode(), ["caf\udce9.py", "cafe.py"]) == ["caf\udce9.py"]


def test_a_leading_slash_ties_a_pattern_to_the_root(tmp_path):
    assert ignored_by(tmp_path, b"/NEWS", ["NEWS", "old/NEWS"]) == ["NEWS"]


def test_an_ignored_path_neither_blocks_nor_takes_up_a_place(project, check):
    record(project, [["a", "docs/a.md", "z"]] * 5 + [["a", "docs/a.md"], ["a", "docs/a.md"]] + [["other"]] * 5)
    outcome = check(project.write({".forgotignore": "docs/\n"}), "../a", "--top-k", "1", cwd="docs")
    assert (outcome.status, named(outcome)) == (0, ["z"])


@pytest.mark.parametrize(
    ("line", "forward", "backward"),
    [
        ("src/a.py -> docs/a.md", True, False),
        ("src/->*.md", True, False),
        ("a.py\t→\tdocs/  # as in b -> c", True, False),
        ("docs/ <-> src/", True, True),
        ("src/b.py -> docs/a.md", False, False),
        ("# src/a.py -> docs/a.md", False, False),
    ],
)
def test_a_pair_is_silenced_in_the_direction_of_its_arrow(tmp_path, line, forward, backward):
    assert ignored_by(tmp_path, line.encode(), ["src/a.py", "docs/a.md"]) == []
    rules = forgotignore.load_rules(str(tmp_path))
    assert (rules.is_silenced("src/a.py", "docs/a.md"), rules.is_silenced("docs/a.md", "src/a.py")) == (
        forward,
        backward,
    )
    assert rules.degraded == []


@pytest.mark.parametrize("line", ["a ->", "-> b", "a -> b -> c"])
def test_a_broken_pair_is_named_and_the_other_lines_apply(project, line, check, model):
    record(project, ["abc", "z"] * 5).write({".forgotignore": f"c\n{line}\n"})
    outcome = check(project, "a")
    assert (named(outcome), codes(outcome)) == (["b"], ["bad-rule"])
    assert "line 2 of .forgotignore" in project.forgot("a", *model).err


def test_another_changed_file_still_names_the_file_of_a_silenced_pair(project):
    record(project, ["abc", "z"] * 5).write({".forgotignore": "a -> c"})
    assert named(classic(project, "a")) == ["b"]
    [entry] = classic(project, "a", "b").json["missing"]
    assert (entry["path"], entry["because_of"], len(entry["evidence"])) == ("c", "b", 1)


def test_silencing_a_weaker_reason_leaves_the_stronger_one(project, check):
    record(project, ["abc", "z", "ac"] * 5).write({".forgotignore": "b -> c"})
    [entry] = check(project, "a", "b").json["missing"]
    assert (entry["path"], entry["because_of"]) == ("c", "a")


@pytest.mark.parametrize("name", ["old", "new"])
def test_a_pair_is_silenced_under_either_name_of_a_staged_rename(project, name, check):
    paired(project, "old", "b").git("mv", "old", "new")
    assert named(check(project)) == ["b"]
    assert named(check(project.write({".forgotignore": f"{name} -> b"}))) == []


def test_the_rule_that_the_report_offers_silences_its_pair(project, model):
    partners = [*ODD_NAMES, "#a #b", "x->y", "back\\slash"]
    edit(record(project, [["a", *partners], ["z"]] * 5), "a").stage()
    rules = []
    while report := project.forgot(*model).err:
        rules.append(report.partition("add a line to .forgotignore: ")[2])
        project.write({".forgotignore": "".join(rules)})
        assert len(rules) <= len(partners)
    assert len(rules) == len(partners)
