"""The change set of a fix, and what the history, the task's words and `.forgotignore` do to it."""

import pytest

from tests.support.change_sets import change_set, kinds

CART = {
    "shop/cart.py": "def total(items):\n    return sum(items)\n",
    "shop/views.py": "from shop.cart import total\ndef page():\n    return total([])\n",
    "shop/mail.py": "def send(): ...\n",
    "tests/test_cart.py": "from shop.cart import total\ndef test_total():\n    total([])\n",
    "tests/test_mail.py": "from shop.mail import send\ndef test_send():\n    send()\n",
    "docs/pricing.md": "# Pricing\n",
    "CHANGELOG.md": "# Changes\n",
}
FIX = "Fix total() for an empty cart"


def touch(project, turn, subject, *files):
    project.commit({path: f"{CART[path]}# {turn}\n" for path in files}, subject)


def probable(entries):
    return [path for path, entry in entries.items() if entry["confidence"] >= 0.4]


@pytest.mark.parametrize("task", [FIX, "The cart total is wrong for discounted items"])
def test_with_no_history_a_fix_gives_its_file_its_test_and_the_changelog(project, task):
    project.commit(CART)
    entries = change_set(project, task)
    assert next(iter(entries)) == "shop/cart.py"
    assert set(probable(entries)) - {"shop/cart.py"} == {"tests/test_cart.py", "CHANGELOG.md"}
    assert "tests/test_mail.py" not in entries
    assert not any("co-change" in kinds(entry) for entry in entries.values())


def test_a_project_of_change_fragments_gets_their_folder(project):
    project.commit(CART | {"changelog.d/12.bugfix.md": "Mended.\n"})
    entries = change_set(project, FIX)
    assert "changelog.d/" in entries and "CHANGELOG.md" not in probable(entries)


@pytest.fixture
def habitual(project):
    project.commit(CART)
    for turn in range(10):
        touch(project, turn, "Fix the rounding", "shop/cart.py", "docs/pricing.md")
        touch(project, turn, "Reword a mail", "shop/mail.py", "tests/test_mail.py")
    return project


def test_the_history_adds_a_habit_and_overrules_a_changelog_that_nobody_keeps(habitual):
    entries = change_set(habitual, FIX)
    assert list(entries)[:2] == ["shop/cart.py", "docs/pricing.md"]
    fact = {"kind": "co-change", "detail": "changed in 10 of the last 10 commits of shop/cart.py", "line": None}
    assert entries["docs/pricing.md"]["evidence"][0] == fact
    assert "CHANGELOG.md" not in probable(entries)


@pytest.mark.parametrize("rule", ["docs/", "shop/cart.py -> docs/pricing.md"])
def test_forgotignore_silences_a_file_but_not_the_task_s_own(habitual, rule):
    habitual.write({".forgotignore": f"{rule}\nshop/cart.py\n"})
    entries = change_set(habitual, FIX)
    assert "shop/cart.py" in entries and "docs/pricing.md" not in entries


def test_the_class_of_a_proper_name_is_listed_beside_files_that_are_busier(habitual):
    habitual.commit(
        {f"shop/pay/other{n}.py": f"VALUE = {n}\n" for n in range(40)} | {"shop/pay/b.py": "class Klarna: ...\n"}
    )
    entries = change_set(habitual, "Fix the rounding of the cart total for Klarna")
    assert next(iter(entries)) == "shop/cart.py"
    assert "`Klarna`" in entries["shop/pay/b.py"]["evidence"][0]["detail"]


@pytest.mark.parametrize("in_step", [True, False])
def test_the_source_locale_says_whether_the_others_go_with_it(project, in_step):
    locales = [f"locales/{language}.json" for language in ("en", "de", "fr")]
    project.commit(CART | dict.fromkeys(locales, "{}"))
    for turn in range(4):
        project.commit(dict.fromkeys(locales[: None if in_step else 1], f'{{"empty": "{turn}"}}'))
    entry = change_set(project, "Add a text for an empty cart to locales/en.json")["locales/en.json"]
    said = "the other locales go with it: 2 or more changed in 5 of its last 5 commits"
    assert (entry["evidence"][0]["detail"] == said) == in_step


def test_a_deleted_file_is_never_named(habitual):
    habitual.write({"docs/pricing.md": None})
    assert "docs/pricing.md" not in change_set(habitual, FIX)


def test_a_new_test_changes_the_test_and_not_what_it_tests(project):
    project.commit(CART)
    assert list(change_set(project, "Add a test for total() with a refund")) == ["tests/test_cart.py"]


@pytest.mark.parametrize("task", ["make the cart better", "Where is total() called?", "run the tests", "yes"])
def test_what_asks_for_no_clear_edit_has_no_change_set(project, task):
    project.commit(CART)
    assert change_set(project, task) == {}


@pytest.mark.parametrize("path", ["app/(shop)/[id]/page.tsx", "routes/[...rest]/+page.svelte", "routes/$id.tsx"])
def test_a_path_of_a_file_router_is_the_task_s_own_file(project, path):
    project.commit({path: "export const a = 1\n", "app/page.tsx": "export const b = 1\n"})
    for typed in (f"({path})", f"`{path}`", f"{path}."):
        entries = change_set(project, f"Trim the heading's spaces in {typed}")
        assert (next(iter(entries)), entries[path]["confidence"]) == (path, 0.9)


def test_the_text_leads_with_the_set_and_gives_the_radius_one_line(project):
    project.commit(CART)
    lines = project.forge("substrate", FIX).out.splitlines()
    assert lines[0] == "change set:" and lines[1].startswith("  - shop/cart.py (90%): the task names `total`")
    [radius] = [line for line in lines if line.startswith("impact: ")]
    listed = project.forge(*radius.partition("to list them: forge ")[2].split()).out
    assert radius.startswith("impact: 3 files predicted") and "shop/views.py" in listed
