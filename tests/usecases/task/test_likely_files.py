import pytest

from foreknow.domain.task import query, traces
from tests.support.shop import FILES, checked

CODE = FILES | {
    "src/shop/basket.py": (
        "def add(items, item):\n    items.append(item)\n\n\n"
        "def settle(items):\n    if not items:\n"
        '        raise ValueError("cannot check out with nothing chosen")\n    return sum(items)\n'
    ),
    "src/shop/postage.py": "def weigh(box):\n    return box.grams\n\n\ndef quote(parcel):\n    return parcel.zone\n",
    "tests/test_postage.py": "from shop.postage import quote\ndef test_overseas_surcharge():\n    quote(None)\n",
    "docs/postage.md": "Postage is a quote for a parcel, by zone and grams. " * 5,
}
FILLER = "It worked last week, and nothing else has changed on our side since then as far as anybody can tell. " * 4


@pytest.fixture
def shop(project):
    project.commit(CODE)
    return project


def first(shop, task):
    file = checked(shop, task).likely_files[0]
    symbols = [symbol.qualname for symbol in file.symbols]
    return file.path.removeprefix("src/shop/"), symbols[:1], {piece.kind for piece in file.evidence}


@pytest.mark.parametrize(
    ("task", "path", "symbol", "evidence"),
    [
        ("the zone of a parcel is ignored for islands", "postage.py", "quote", "text"),
        ("line decoders lose the last byte when flushing", "forms/base.py", "LineDecoder.flush", "definition"),
        ('I get "cannot check out with nothing chosen" after a reload', "basket.py", "settle", "message"),
        ("Make send_file() return 304", "helpers.py", "send_file", "named"),
        (
            f"Wrong total\nSee https://github.com/a/b/blob/main/src/shop/basket.py#L8\n{FILLER}",
            "basket.py",
            "settle",
            "trace",
        ),
    ],
)
def test_each_kind_of_lead_finds_its_file_and_definition(shop, task, path, symbol, evidence):
    found, symbols, kinds = first(shop, task)
    assert (found, symbols) == (path, [symbol])
    assert evidence in kinds


def test_a_trace_from_another_machine_and_version_leads_to_its_innermost_frame(shop):
    trace = (
        "Traceback (most recent call last):\n"
        '  File "/home/me/mine.py", line 3, in <module>\n'
        '  File "C:\\env\\site-packages\\shop\\views.py", line 30, in home\n'
        '  File "C:\\env\\site-packages\\shop\\postage.py", line 900, in weigh\n'
        '  File "/usr/lib/python3.11/json/decoder.py", line 1, in decode\n'
    )
    result = checked(shop, f"It crashes\n{FILLER}\n{trace}")
    assert [file.path for file in result.likely_files[:2]] == ["src/shop/postage.py", "src/shop/views.py"]
    assert result.targets[0] == ("src/shop/postage.py", "weigh")


@pytest.mark.parametrize(
    ("text", "frames"),
    [
        ("    at run (/app/src/a.js:10:5)\n    at /app/src/b.ts:2:1", [("/app/src/a.js", 10), ("/app/src/b.ts", 2)]),
        ("\tat org.shop.Cart.total(Cart.java:12)", [("org/shop/Cart.java", 12)]),
        ("main.f()\n\t/go/shop/cart.go:41 +0x1d", [("/go/shop/cart.go", 41)]),
        ("thread 'main' panicked at src/lib.rs:7:9:", [("src/lib.rs", 7)]),
        ("lib/a.rb:3:in `f'\n\tfrom lib/b.rb:9:in `g'", [("lib/a.rb", 3), ("lib/b.rb", 9)]),
        ("   at Shop.Cart.Total() in /src/Cart.cs:line 20", [("/src/Cart.cs", 20)]),
        ("#0 /app/Cart.php(15): total()", [("/app/Cart.php", 15)]),
        ("a/one.py:4: in f\nb/two.py:8: ValueError", [("b/two.py", 8), ("a/one.py", 4)]),
        ("~/lib/one.py in f(x)\nFile ~/lib/two.py:5, in g(y)", [("~/lib/two.py", 5), ("~/lib/one.py", 0)]),
    ],
)
def test_frames_come_innermost_first_for_each_runtime(text, frames):
    assert [frame[:2] for frame in traces.find_frames(text)] == frames


def test_a_report_s_form_adds_no_terms():
    form = "Parcel lost\n### Environment info\n- OS: Ubuntu\n- Python version: 3.8\n```\ncolorama 0.4.1\n```"
    assert query.build_query(form).parts[1:] == ({}, {})


def test_past_commits_lead_to_a_file_that_lacks_the_word(shop):
    for turn in range(3):
        shop.commit({"src/shop/basket.py": CODE["src/shop/basket.py"] + f"# {turn}\n"}, "Round the voucher rebate")
        shop.commit({"src/shop/logger.py": CODE["src/shop/logger.py"] + f"# {turn}\n"}, "Tidy output")
    task = "a voucher rebate is applied twice"
    assert first(shop, task)[::2] == ("basket.py", {"history", "recent"})
    shop.git("checkout", "-q", "HEAD~6")
    assert checked(shop, task).likely_files == []


def test_a_matching_test_leads_to_what_it_covers(shop):
    files = {file.path: file for file in checked(shop, "the overseas surcharge quote is doubled").likely_files}
    assert "graph" in {piece.kind for piece in files["src/shop/postage.py"].evidence}


def test_source_comes_before_the_docs_unless_the_task_is_about_them(shop):
    assert first(shop, f"Postage quote ignores the zone of a parcel\n{FILLER}")[0] == "postage.py"
    assert first(shop, "update the postage docs on grams and zones")[0] == "docs/postage.md"


def test_impact_and_tests_start_from_the_likely_files_when_nothing_is_named(shop):
    answer = shop.forge("substrate", "the zone of a parcel is ignored for islands", "--json").json
    chances = [file["confidence"] for file in answer["likelyFiles"]]
    assert chances == sorted(chances, reverse=True)
    assert answer["likelyFiles"][0]["symbols"][0] == {"name": "quote", "line": 5}
    assert answer["impact"]["targetsGuessed"]
    assert answer["impact"]["predictedTests"] == ["tests/test_postage.py"]


def test_a_reply_gets_no_files_and_builds_no_index(shop):
    assert checked(shop, "thanks, commit it").likely_files == []
    assert not (shop.root / ".git/forge/terms.sqlite").exists()


def test_eval_grades_each_commit_from_its_past_alone(shop):
    basket, postage = "src/shop/basket.py", "src/shop/postage.py"
    shop.commit({postage: CODE[postage] + "# a\n"}, "Weigh a parcel in grams")
    shop.commit({basket: CODE[basket] + "# xylophone\n"}, "xylophone")  # only the commit itself holds the word
    shop.commit({"README.md": "# The shop\n"}, "Reword")
    answer = shop.forge("eval", "--json").json
    assert (answer["commits"], answer["tasks"]) == (3, 2)
    assert answer["methods"]["foreknow"]["acc@10"] == answer["methods"]["bm25"]["acc@1"] == 0.5
    assert "bm25           50%" in shop.forge("eval").out
    assert shop.git("status", "--porcelain") == ""


def test_eval_says_why_it_cannot_run(shop):
    assert "none of the newest 0 commits" in shop.forge("eval").err
    assert "1 or more" in shop.forge("eval", "--stride", "0").err
