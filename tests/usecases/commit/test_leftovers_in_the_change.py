"""A leftover in a file that is itself part of the change is judged on that file's new text."""

import pytest

from tests.support.check_reports import check, entry, leftovers
from tests.support.hook_runs import Agent
from tests.usecases.commit.test_leftovers import CARGO, GO_MOD

PRICES = "def net_price(amount):\n    return amount\n"
TILL = "from prices import net_price\n\n\ndef ring(amount):\n    return net_price(amount)\n"
RENAMED = PRICES.replace("net_price", "bare_price")

# The file that defines `oldName`, a file that calls it, and the line of the call.
LANGUAGES = {
    "typescript": ({"a.ts": "export function oldName(n) {}\n", "b.ts": "import {oldName} from './a'\noldName(1)\n"}, 2),
    "go": ({"a.go": "package p\nfunc oldName(n int) {}\n", "b.go": "package p\nfunc b() {\n\toldName(1)\n}\n"}, 3),
    "java": (
        {"A.java": "class A {\n  static void oldName(int n) {}\n}\n", "B.java": "class B {\n  { A.oldName(1); }\n}\n"},
        2,
    ),
    "rust": (
        {"src/a.rs": "pub fn oldName(n: u8) {}\n", "src/lib.rs": "mod a;\nfn b() {\n    a::oldName(1);\n}\n", **CARGO},
        3,
    ),
    "ruby": (
        {"a.rb": "class A\n  def self.oldName(n)\n  end\nend\n", "b.rb": "require_relative 'a'\nA.oldName(1)\n"},
        2,
    ),
    "php": ({"a.php": "<?php\nfunction oldName($n) {}\n", "b.php": "<?php\noldName(1);\n"}, 2),
    "c": ({"a.h": "int oldName(int n);\n", "b.c": '#include "a.h"\nint b(void) { return oldName(1); }\n'}, 2),
    "c#": (
        {
            "A.cs": "class A {\n  public static void oldName(int n) {}\n}\n",
            "B.cs": "class B {\n  void Go() { A.oldName(1); }\n}\n",
        },
        2,
    ),
    "a method": ({"a.py": "class A:\n    def oldName(self, n): ...\n", "b.py": "from a import A\nA().oldName(1)\n"}, 2),
}


def stale_lines(language, caller, line):
    """The call, and in TypeScript the import that names it too."""
    return {(caller, line), *([(caller, 1)] if language == "typescript" else [])}


@pytest.fixture
def shop(project):
    project.commit({"prices.py": PRICES, "till.py": TILL})
    return project


def test_a_partly_staged_caller_is_judged_as_staged(shop):
    shop.stage({"prices.py": RENAMED, "till.py": f"# The till.\n{TILL}"})
    shop.write({"till.py": f"# The till.\n{TILL}".replace("net_price", "bare_price")})
    outcome = check(shop)
    assert (outcome.status, leftovers(outcome)) == (1, {("till.py", 2), ("till.py", 6)})
    assert entry(outcome, "till.py")["state"] == "unstaged"
    assert "git add till.py" in shop.forgot().err
    assert check(shop, "--worktree").status == 0
    assert check(shop.stage()).status == 0


def test_every_scope_names_it(shop):
    shop.git("branch", "start")
    shop.write({"prices.py": RENAMED, "till.py": f"# The till.\n{TILL}"})
    outcomes = [check(shop, "--worktree"), check(shop, "prices.py", "till.py"), check(shop.stage())]
    shop.commit()
    for outcome in (*outcomes, check(shop, "--base", "start")):
        assert (outcome.status, leftovers(outcome)) == (1, {("till.py", 2), ("till.py", 6)})
        assert entry(outcome, "till.py")["state"] == "changed"
    assert shop.forgot("--base", "start", "--format", "github").out.startswith("::error file=till.py,line=2,")


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_edited_call_that_keeps_the_old_name_blocks(project, language):
    files, line = LANGUAGES[language]
    (definer, definition), (caller, call), *_ = files.items()
    project.commit(files)
    project.stage({definer: definition.replace("oldName", "newName"), caller: call.replace("(1)", "(2)")})
    outcome = check(project)
    assert (outcome.status, leftovers(outcome)) == (1, stale_lines(language, caller, line))
    assert check(project.stage({caller: call.replace("oldName", "newName")})).status == 0


def test_an_edited_call_does_not_hide_the_untouched_ones(project):
    files, _ = LANGUAGES["go"]
    project.commit(files | {"c.go": files["b.go"].replace("b()", "c()")})
    project.stage({"a.go": files["a.go"].replace("oldName", "newName"), "b.go": files["b.go"].replace("1", "2")})
    assert leftovers(check(project)) == {("b.go", 3), ("c.go", 3)}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"prices.py": RENAMED, "till.py": None, "kiosk.py": "import prices\nprices.net_price(1)\n"}, ("kiosk.py", 2)),
        ({"prices.py": RENAMED, "till.py": None, "desk/till.py": TILL}, ("desk/till.py", 5)),
        ({"prices.py": RENAMED, "till.py": TILL.replace("ring", "sell")}, ("till.py", 5)),
        ({"prices.py": None, "till.py": f"import os\n{TILL}"}, ("till.py", 2)),
    ],
    ids=["a new file", "a moved file", "a file that loses a name too", "the importer of a deleted file"],
)
def test_other_kinds_of_changed_caller(shop, change, expected):
    outcome = check(shop.stage(change))
    assert (outcome.status, expected in leftovers(outcome)) == (1, True)


@pytest.mark.parametrize(
    "till",
    [
        TILL.replace("from prices", "from library"),
        TILL.replace("import net_price", "import bare_price as net_price"),
        TILL.replace("from prices import net_price", "def net_price(amount): ..."),
        TILL.replace("net_price", "bare_price") + "# It was net_price.\nOLD = 'net_price'\n",
        "import prices\nimport pytest\nwith pytest.raises(AttributeError):\n    prices.net_price(1)\n",
    ],
)
def test_the_old_name_may_mean_something_else_now(shop, till):
    outcome = check(shop.stage({"prices.py": RENAMED, "till.py": till}))
    assert (outcome.status, leftovers(outcome)) == (0, set())


def test_a_definition_may_move_within_its_package(project):
    files, _ = LANGUAGES["go"]
    project.commit(files | GO_MOD | {"z.go": "package p\n"})
    outcome = check(project.stage({"a.go": "package p\n", "z.go": files["a.go"], "b.go": files["b.go"] + "// Why.\n"}))
    assert (outcome.status, leftovers(outcome)) == (0, set())


@pytest.mark.parametrize(
    ("path", "text", "edit", "status", "lines"),
    [
        ("a.py", "def tidy(): ...\ndef a():\n    tidy()\ndef b():\n    tidy()\n", ("tidy", "trim", 2), 1, {5}),
        (
            "a.py",
            "class A:\n    def tidy(self): ...\n    def b(self):\n        self.tidy()\n",
            ("tidy", "trim", 1),
            1,
            {4},
        ),
        ("A.java", "class A {\n  void tidy() {}\n  void b() { tidy(); }\n}\n", ("tidy", "trim", 1), 1, {3}),
        ("a.go", "package p\nfunc tidy() {}\nfunc b() { tidy() }\n", ("tidy", "trim", 1), 1, {3}),
        # The language, or a library's base class, may have the name too.
        ("a.go", "package p\nfunc max() {}\nfunc b() { max() }\n", ("func max() {}\n", "", 1), 0, {2}),
        (
            "a.py",
            "class A(dict):\n    def copy(self): ...\n    def b(self):\n        self.copy()\n",
            ("    def copy(self): ...\n", "", 1),
            0,
            set(),
        ),
    ],
)
def test_a_file_that_still_calls_what_it_has_lost(project, path, text, edit, status, lines):
    project.commit({path: text})
    outcome = check(project.stage({path: text.replace(*edit)}))
    assert (outcome.status, leftovers(outcome)) == (status, {(path, line) for line in lines})


def test_the_edit_hook_names_a_caller_that_lost_a_name_too(shop):
    shop.write({"till.py": "# The till.\n" + TILL.replace("ring", "sell")})
    assert "`till.py:6`" in Agent(shop).edit({"prices.py": RENAMED})


def test_the_completion_gate_names_it(shop):
    agent = Agent(shop)
    agent.start()
    agent.edit({"prices.py": RENAMED, "till.py": f"# The till.\n{TILL}"})
    assert "`till.py:6`" in agent.stop()
