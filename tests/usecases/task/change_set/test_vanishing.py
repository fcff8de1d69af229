"""A rename, a removal or a move gives every place that has the name."""

import random

import pytest

import foreknow
from foreknow.usecases.task.change_set import holders
from tests.support.change_sets import change_set

STACK = {
    "server/account.go": 'package server\ntype Account struct {\n\tPostCode string `json:"post_code"`\n}\n',
    "server/label.go": "package server\nfunc Label(a Account) string { return a.PostCode }\n",
    "server/queries.sql": "SELECT post_code FROM accounts;\n",
    "ui/Address.vue": "<template><p>{{ account.postCode }}</p></template>\n",
    "mail/parcel.tmpl": "Sent to {{ .PostCode }}\n",
    "ui/Blog.vue": "<template><p>post your code, or a post_code_block</p></template>\n",
    "db/migrations/0001_accounts.sql": "CREATE TABLE accounts (post_code text);\n",
    "CHANGELOG.md": "- Added post_code\n",
    "vendor/geo/geo.go": "package geo\nvar post_code = 1\n",
}
PLACES = {"server/account.go", "server/label.go", "server/queries.sql", "ui/Address.vue", "mail/parcel.tmpl"}


@pytest.mark.parametrize(
    "task",
    [
        "Rename post_code to zip_code",
        "Please rename the `PostCode` field of accounts to `ZipCode`",
        "post_code should be renamed to zip_code",
        "change the name of post_code to zip_code",
        "Remove the post_code column",
        "`post_code` is unused, delete it",
    ],
)
def test_every_spelling_in_every_language_is_found_and_records_are_not(project, task):
    project.commit(STACK)
    assert change_set(project, task).keys() == {*PLACES, "db/migrations/"}


def test_a_name_with_several_definitions_is_no_reason_to_ask_or_to_pay_more(project):
    project.commit({f"app/part{n}/model.py": f"class Row{n}:\n    sort_key: str\n" for n in range(9)})
    answer = foreknow.substrate_check("rename sort_key to order_key", repo=project.root)
    assert answer["okToProceed"] and len(answer["changeSet"]) == 9
    assert answer["route"]["tier"] in ("simple", "medium")
    assert not foreknow.substrate_check("Change `sort_key` to hold an int", repo=project.root)["okToProceed"]


def test_a_qualified_name_leaves_out_the_namesake_of_another_class(project):
    project.commit(
        {
            "user.py": "class User:\n    def full_name(self): ...\n",
            "forms.py": "class UserForm:\n    full_name = None\n",
            "firm.py": "class Company:\n    def full_name(self): ...\n",
            "invoice.py": "from firm import Company\ndef head(firm: Company):\n    return firm.full_name()\n",
            "hello.py": "from user import User\ndef hello(user: User):\n    return user.full_name()\n",
        }
    )
    assert change_set(project, "Rename User.full_name to label").keys() == {"user.py", "forms.py", "hello.py"}


def test_a_form_s_field_follows_the_model_s_and_another_table_s_column_does_not(project):
    model = "from django.db import models\nclass {}(models.Model):\n    due_date = models.DateField()\n"
    form = "from django import forms\nclass Reminder(forms.Form):\n    due_date = forms.DateField()\n"
    project.commit({"tasks/models.py": model.format("Task"), "bills/models.py": model.format("Bill"), "forms.py": form})
    assert change_set(project, "Rename Task.due_date to deadline").keys() == {"tasks/models.py", "forms.py"}


def test_a_plain_word_counts_only_where_it_is_code(project):
    project.commit(
        {
            "cart.rb": "class Cart\n  def total\n  end\nend\n",
            "views/cart.html.erb": "<%= @cart.total %>\n",
            "README.md": "A total rewrite.\n",
            "stats.rb": "def mean(xs)\n  total = xs.sum\nend\n",
        }
    )
    assert change_set(project, "Rename Cart#total to sum").keys() == {"cart.rb", "views/cart.html.erb"}


@pytest.mark.parametrize(
    "task",
    [
        "Replace make_slug in posts.py with a regex",
        "Remove the make_slug call from posts.py",
        "Don't remove make_slug in posts.py",
    ],
)
def test_an_edit_of_one_use_leaves_the_other_uses_alone(project, task):
    use = "from text import make_slug\nmake_slug('a')\n"
    project.commit({"text.py": "def make_slug(s): ...\n", "posts.py": use, "tags.py": use})
    entries = change_set(project, task)
    assert next(iter(entries)) == "posts.py"
    assert all(entry["confidence"] < 0.5 for path, entry in entries.items() if path == "tags.py")


def test_a_feature_goes_with_its_files_and_its_mentions_inside_other_names(project):
    project.commit(
        {
            "senders/gotify.ts": "export function send() {}\n",
            "senders/ntfy.ts": "export function send() {}\n",
            "public/gotify-logo.png": b"\x89PNG\0",
            "settings.ts": "export const isGotifyEnabled = true\n",
            ".env.example": "GOTIFY_URL=\n",
        }
    )
    expected = {"senders/gotify.ts", "public/gotify-logo.png", "settings.ts", ".env.example"}
    for task in ("Remove the Gotify integration", "Drop the Gotify push webhook", "Remove the Gotify agent"):
        assert change_set(project, task).keys() == expected
    assert "public/gotify-logo.png" not in change_set(project, "Remove the Gotify request timeout")


@pytest.mark.parametrize("task", ["Replace moment with dayjs", "Drop the moment dependency"])
@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": 'dependencies = ["moment>=1"]\n', "a.py": "import os\nfrom moment.tz import zone\n"},
        {"package.json": '{"dependencies": {"moment": "^2"}}\n', "a.ts": "import m from 'moment/min'\n"},
        {"go.mod": "module a\nrequire a.org/moment v1.2.0\n", "a.go": 'package a\nimport (\n\t"a.org/moment"\n)\n'},
        {"Gemfile": "gem 'moment', '~> 1'\n", "a.rb": "require 'moment'\n"},
        {"Cargo.toml": '[dependencies]\nmoment = "1"\n', "src/lib.rs": "use moment::Time;\n"},
    ],
)
def test_a_library_goes_with_its_manifest_and_its_importers_and_not_with_the_word(project, files, task):
    project.commit(files | {f"texts/wait{n}.html": "<p>One moment, please.</p>\n" for n in range(3)})
    assert change_set(project, task).keys() == files.keys()


@pytest.mark.parametrize(
    ("task", "files"),
    [
        (
            "Rename the health_uri subdirective to probe",
            {"a.go": 'package a\nconst d = "health_uri"\n', "a.conf": "health_uri /"},
        ),
        (
            "Remove Web::Cascade",
            {"lib/cascade.rb": "module Web\n  class Cascade\n  end\nend\n", "web.rb": "autoload :Cascade, 'c'\n"},
        ),
    ],
)
def test_a_name_is_followed_whatever_the_task_calls_it_and_as_a_symbol(project, task, files):
    project.commit(files)
    assert {path: entry["evidence"][0]["kind"] for path, entry in change_set(project, task).items()} == dict.fromkeys(
        files, "leftover"
    )


def test_many_translations_do_not_make_a_feature_s_name_a_common_word(project):
    texts = {f"locales/{first}{second}.json": '{"a": "LDAP"}' for first in "abcdefghi" for second in "klmnopqrst"}
    project.commit(texts | {"auth.py": "def ldap_bind(): ...\n", ".env.example": "LDAP_URL=\n"})
    assert change_set(project, "Remove LDAP authentication").keys() == {"auth.py", ".env.example", "locales/en.json"}


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ('Change the "Sign in" label to "Log in"', {"login.html", "e2e/login.spec.js"}),
        ("Remove the --dry-run flag", {"cli.py", "docs/usage.md"}),
        ("Move tools/pack.py to build/pack.py", {"tools/pack.py", "cli.py", "Makefile"}),
    ],
)
def test_texts_flags_and_files_are_followed_too(project, task, expected):
    project.commit(
        {
            "login.html": "<button>Sign in</button>\n",
            "e2e/login.spec.js": "click('Sign in')\n",
            "cli.py": "from tools import pack\nparser.add_argument('--dry-run')\npack.run()\n",
            "tools/pack.py": "def run(): ...\n",
            "Makefile": "dist:\n\tpython tools/pack.py\n",
            "docs/usage.md": "Pass `--dry-run`.\n",
            "docs/laundry.md": "Let it dry, then run. In a sign of things to come.\n",
        }
    )
    assert change_set(project, task).keys() == expected


def test_a_long_set_is_cut_with_its_total_and_says_what_it_did_not_read(project, monkeypatch):
    project.commit({f"pages/page{n}.html": "{{ site_title }}\n" for n in range(120)})
    task = "Rename site_title to site_name"
    done = project.forge("substrate", task, "--json")
    assert len(done.out) < 8000 and len(done.json["changeSet"]) < done.json["totals"]["changeSet"] == 120
    monkeypatch.setattr(holders, "MOST_READ", 100)
    answer = foreknow.substrate_check(task, repo=project.root)
    assert {"code": "capped", "detail": "20 more files may have `site_title`, and were not read"} in answer["degraded"]


def test_in_any_mix_of_files_the_set_is_those_that_hold_the_name(project):
    chance = random.Random(0)
    lines = ["x = row.unit_price", "unit price", "unit_prices = 1", "base_unit_price", '"unit_price": 2', "# a unit"]
    project.commit({"model.py": "class Row:\n    unit_price = 0\n"})
    for _ in range(4):
        files = {
            f"f{n}.{suffix}": chance.sample(lines, 2)
            for n, suffix in enumerate(["py", "js", "html", "yml", "md", "rb"])
        }
        project.write({path: chance.choice(["\n", "\r\n"]).join(text) for path, text in files.items()})
        holding = {path for path, text in files.items() if {lines[0], lines[4]} & set(text)}
        assert change_set(project, "Rename unit_price to price").keys() == {"model.py", *holding}
