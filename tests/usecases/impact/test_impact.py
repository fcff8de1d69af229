"""`forge impact`: how targets are named, diffs, deletions, mentions and the shape of the answer."""

import pytest

from tests.support.projects import Project

CART = """\
import os
from decimal import Decimal

RATE = 2


def total(items):
    return Decimal(len(items)) * RATE


def clear(items):
    items.clear()


class Cart:
    def add(self, item):
        self.item = item

    def drop(self):
        return None
"""
SHOP = {
    "src/shop/__init__.py": "from .cart import total\n",
    "src/shop/cart.py": CART,
    "src/shop/bill.py": "from shop import total\ndef bill():\n    return total([])\n",
    "src/shop/reset.py": "from shop.cart import clear\ndef reset():\n    clear([])\n",
    "src/shop/page.py": "from shop.cart import Cart\ndef page():\n    Cart().add(1)\n",
    "src/shop/stats.py": "def clear(): ...\n",
    "tests/test_bill.py": "from shop.bill import bill\ndef test_it():\n    bill()\n",
}
PATH = "src/shop/cart.py"


@pytest.fixture
def shop(project):
    project.commit(SHOP)
    return project


def ask(project, *args, **options):
    return project.forge("impact", "--json", *args, **options).json


def targets(answer):
    return {(one["file"], one.get("symbol", ""), one.get("removed", False)) for one in answer["targets"]}


def test_the_answer_has_the_chain_to_each_file(shop):
    answer = ask(shop, "total")
    assert answer["impactedFiles"] == [PATH, "src/shop/bill.py", "src/shop/__init__.py", "tests/test_bill.py"]
    assert (answer["found"], answer["predictedTests"], answer["degraded"]) == (True, ["tests/test_bill.py"], [])
    assert answer["impacted"][-1] == {
        "file": "tests/test_bill.py",
        "relation": "reverse",
        "hopDistance": 2,
        "confidence": 0.652,
        "path": [PATH, "src/shop/bill.py", "tests/test_bill.py"],
        "via": ["total", "bill", "test_it"],
        "edgeKinds": ["call", "call"],
        "line": 3,
    }
    assert "total <- bill <- test_it (line 3)" in shop.forge("impact", "total").out
    assert shop.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "typed",
    [
        "add",
        "Cart.add",
        "Cart::add",
        "Cart#add",
        "Cart.add()",
        f"{PATH}:add",
        f"{PATH}::Cart::add",
        "cart.py:Cart.add",
        f"{PATH}:17",
        "shop.cart.Cart.add",
    ],
)
def test_a_method_can_be_named_in_many_ways(shop, typed):
    assert targets(ask(shop, typed)) == {(PATH, "Cart.add", False)}


def test_a_file_is_the_same_from_any_folder(shop):
    (shop.root / "link").symlink_to("src")
    expected = ask(shop, PATH)["impacted"]
    for folder, typed in [
        ("src", "./shop/cart.py"),
        ("tests", PATH),
        ("", str(shop.root / PATH)),
        ("", "link/shop/cart.py"),
    ]:
        assert ask(shop, typed, cwd=folder)["impacted"] == expected


def test_an_ambiguous_name_lists_and_follows_each(shop):
    answer = ask(shop, "clear")
    assert answer["ambiguous"] and "src/shop/reset.py" in answer["impactedFiles"]
    assert targets(answer) == {(PATH, "clear", False), ("src/shop/stats.py", "clear", False)}


def test_a_folder_stands_for_its_files(shop):
    shop.write({"src/names.py": "class Names:\n    shop = 1\ndef tests(): ...\n"})
    assert ask(shop, "shop", cwd="src")["impactedFiles"] == ["tests/test_bill.py"]
    assert targets(ask(shop, "tests")) == {("src/names.py", "tests", False)}
    assert targets(ask(shop, "tests/")) == {("tests/test_bill.py", "", False)}


@pytest.mark.parametrize(
    "typed", ["", "other.cart.total", f"{PATH}:999", "../outside.py", "a:b:c", "(", "x" * 5000, "\udcff.py"]
)
def test_odd_targets_are_unknown(shop, typed):
    done = shop.forge("impact", "total", typed, "--json")
    assert (done.status, done.json["found"], done.json["unknown"][0]["target"]) == (2, False, typed)


def test_what_could_not_be_analysed_does_not_pass_for_safe(shop):
    shop.write({".gitignore": "built.py\n", "built.py": "", "page.html": "<p>"})
    assert "not indexed" in ask(shop, "built.py")["unknown"][0]["reason"]
    assert [entry["code"] for entry in ask(shop, "page.html")["degraded"]] == ["not-code"]


def test_lists_are_cut_best_first_with_their_totals(shop):
    shop.write({f"tests/test_{n:02}.py": "import shop\ndef test_it():\n    shop.total([])\n" for n in range(40)})
    whole, cut = ask(shop, "total", "--limit", "0"), shop.forge("impact", "total", "--json")
    assert cut.json["impactedFiles"] == whole["impactedFiles"][:15]
    assert cut.json["totals"]["impactedFiles"] == len(whole["impactedFiles"]) == 44
    assert len(cut.out) < 5000


@pytest.mark.parametrize("how", ["unstaged", "staged", "committed"])
def test_a_deleted_files_importers_are_impacted(shop, how):
    shop.write({"src/shop/bill.py": None})
    {"unstaged": lambda: None, "staged": shop.stage, "committed": shop.commit}[how]()
    answer = ask(shop, "src/shop/bill.py")
    assert (targets(answer), answer["impactedFiles"]) == ({("src/shop/bill.py", "", True)}, ["tests/test_bill.py"])
    assert shop.forge("atlas", "has", "bill").status == 1


def test_a_file_that_is_long_gone_and_not_missed_is_unknown(shop):
    shop.commit({"src/shop/stats.py": None})
    assert not ask(shop, "src/shop/stats.py")["found"]


def test_a_removed_definition_still_has_its_callers(shop):
    answer = ask(shop.write({PATH: CART.replace("def total", "def amount")}), "total")
    assert targets(answer) == {(PATH, "total", True)} and "src/shop/bill.py" in answer["impactedFiles"]


@pytest.mark.parametrize(
    ("old", "new", "touched"),
    [
        ("items.clear()", "del items[:]", {"clear"}),
        ("        self.item = item\n", "        self.item = item\n        print(item)\n", {"Cart.add"}),
        ("RATE = 2", "RATE = 3", {"RATE"}),
        ("class Cart:", "class Cart(dict):", {"Cart"}),
        ("    def drop", "    def new(self): ...\n\n    def drop", {"Cart.new"}),
        ("import os\n", "import os\nimport sys\n# why\n\n", set()),
        ("import os\n", "import os\nlazy import sys\n", set()),
        ("RATE = 2\n", "RATE = 2\nlazy(os)\n", {"(top level)"}),
        ("from decimal import", "from money import", {"Decimal", "total"}),
        ("RATE = 2\n", "RATE = 2\nos.chdir('/')\n", {"(top level)"}),
    ],
)
def test_a_diff_touches_only_the_definitions_that_it_changes(shop, old, new, touched):
    answer = ask(shop.write({PATH: CART.replace(old, new)}), "--diff")
    assert targets(answer) == {(PATH, name, False) for name in touched}


def test_a_diff_that_renames_a_function_finds_the_callers_left_behind(shop):
    answer = ask(shop.write({PATH: CART.replace("def clear", "def empty")}), "--diff")
    assert targets(answer) == {(PATH, "clear", True), (PATH, "empty", False)}
    assert answer["impactedFiles"] == [PATH, "src/shop/reset.py"]


def test_a_diff_that_drops_a_re_export_finds_who_took_it(shop):
    assert "src/shop/bill.py" in ask(shop.write({"src/shop/__init__.py": ""}), "--diff")["impactedFiles"]


def test_a_diff_has_moved_and_new_files(shop):
    shop.git("mv", "src/shop/bill.py", "src/shop/invoice.py")
    answer = ask(shop.write({"tests/test_new.py": "def test_it(): ...\n"}), "--diff")
    assert answer["impactedFiles"] == ["tests/test_bill.py"]
    assert set(answer["predictedTests"]) == {"tests/test_bill.py", "tests/test_new.py"}


def test_a_diff_can_start_at_a_commit_or_where_the_branch_began(shop):
    shop.git("branch", "work")
    shop.commit({"src/shop/stats.py": "def clear():\n    return 1\n"})
    shop.git("checkout", "-q", "work")
    shop.commit({PATH: CART.replace("RATE = 2", "RATE = 3")})
    assert ask(shop, "--diff")["targets"] == []
    for revision in ("HEAD~1", "main...", "main...HEAD"):
        assert targets(ask(shop, "--diff", revision)) == {(PATH, "RATE", False)}
    assert len(ask(shop, "--diff", "main")["targets"]) == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_diff_reads_files_as_people_save_them(project, encoding):
    text = f"# café\n{CART}".replace("\n", "\r\n")
    project.commit({PATH: text.encode(encoding)})
    project.write({PATH: text.replace("items.clear()", "pass").encode(encoding)})
    assert targets(ask(project, "--diff")) == {(PATH, "clear", False)}


def test_a_diff_works_before_the_first_commit(project):
    assert ask(project.stage(SHOP), "--diff")["predictedTests"] == ["tests/test_bill.py"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ((), "name a symbol"),
        (("total", "--diff"), "not both"),
        (("--diff", "nope"), "not a commit"),
        (("--diff", "HEAD..HEAD~1"), "check out"),
        (("total", "--threshold", "2"), "from 0 to 1"),
        (("total", "--html", "no/folder.html"), "cannot write"),
    ],
)
def test_misuse_names_its_cause(shop, args, cause):
    shop.commit()
    done = shop.forge("impact", "--json", *args)
    assert done.status == 2 and cause in done.json["error"]


def test_a_folder_without_git_has_answers_but_no_diff(tmp_path):
    folder = Project(tmp_path / "plain").write(SHOP)
    assert ask(folder, "total")["predictedTests"] == ["tests/test_bill.py"]
    assert not ask(folder, "gone.py")["found"]
    assert "needs a git repository" in ask(folder, "--diff")["error"]


def test_mentions_are_checked_in_the_text_and_are_no_break(shop):
    shop.write(
        {
            "README.md": "# Shop\n\nCall `total` first.\n",
            "docs/api.rst": ".. autofunction:: total\n".encode("utf-16"),
            "docs/prose.md": "In total, we sold ten. See `subtotal` and `Total`.\n",
            "docs/files.md": "It is in src/shop/cart.py.\n",
            "jobs.yml": "run: shop.cart:total\n",
        }
    )
    answer = ask(shop, "total")
    found = [(one["file"], one["kind"], one["line"]) for one in answer["mentions"]]
    assert found == [("jobs.yml", "config", 1), ("README.md", "doc", 3), ("docs/api.rst", "doc", 1)]
    assert all(path.endswith(".py") for path in answer["impactedFiles"])
    assert [one["file"] for one in ask(shop, PATH)["mentions"]] == ["jobs.yml", "docs/files.md"]


def test_names_from_the_repository_cannot_steer_a_terminal(shop):
    shop.write({"-a \x1b[2J\n.py": "import shop\nshop.total([])\n"})
    assert "-a \x1b[2J\n.py" in ask(shop, "total")["impactedFiles"]
    assert "-a \\x1b[2J\\n.py" in shop.forge("impact", "total").out
    assert ask(shop, "--", "-a \x1b[2J\n.py")["found"]


def test_the_answer_can_be_drawn(shop, tmp_path):
    answer = ask(shop, "total", "--html", str(tmp_path / "page.html"), "--mermaid")
    assert "tests/test_bill.py" in (tmp_path / "page.html").read_text()
    assert shop.forge("impact", "total", "--mermaid").out.strip() == answer["mermaid"].strip()
    assert answer["mermaid"].startswith("```mermaid")


def test_an_inherited_member_is_found_in_its_base(shop):
    shop.write({"src/shop/gift.py": "from shop.cart import Cart\nclass Gift(Cart): ...\n"})
    assert targets(ask(shop, "Gift.add")) == {(PATH, "Cart.add", False)}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("import { App } from './app'\nexport { App }\n", "import { App } from './app'\n"),
        ("import { App } from './app'\nexport { App }\n", "import { App } from './app'\nexport { App as Site }\n"),
    ],
)
def test_a_lost_export_reaches_those_who_took_it(project, before, after):
    user = "import { App } from './index'\nnew App()\n"
    project.commit({"app.ts": "export class App {}\n", "index.ts": before, "main.ts": user})
    assert "main.ts" in ask(project.write({"index.ts": after}), "--diff")["impactedFiles"]
