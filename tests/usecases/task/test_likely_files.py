import pytest

import foreknow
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


def likely(shop, task):
    return foreknow.substrate_check(task, repo=shop.root, limit=0)["likelyFiles"]


def first(shop, task):
    file = likely(shop, task)[0]
    symbols = [symbol["name"] for symbol in file.get("symbols", [])]
    return file["path"].removeprefix("src/shop/"), symbols[:1], {fact["kind"] for fact in file["evidence"]}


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
        ("\tat app//org.shop.Cart.total(Cart.kt:12)", [("org/shop/Cart.kt", 12)]),
        ("src/cart.c:12:5: error: expected ';'", [("src/cart.c", 12)]),
        ("error[E0308]: mismatched types\n --> src/cart.rs:3:5", [("src/cart.rs", 3)]),
        ("src/cart.ts(12,5): error TS2322", [("src/cart.ts", 12)]),
        ("[ERROR] /w/src/Cart.java:[12,5] cannot find symbol", [("/w/src/Cart.java", 12)]),
        ("e: /w/src/Cart.kt: (12, 5): Unresolved reference", [("/w/src/Cart.kt", 12)]),
        ("Fatal error: empty: file Shop/Cart.swift, line 12", [("Shop/Cart.swift", 12)]),
        ("PHP Warning: oops in /app/Cart.php on line 15", [("/app/Cart.php", 15)]),
        ("a/one.py:4: in f\nb/two.py:8: ValueError", [("b/two.py", 8), ("a/one.py", 4)]),
        ("~/lib/one.py in f(x)\nFile ~/lib/two.py:5, in g(y)", [("~/lib/two.py", 5), ("~/lib/one.py", 0)]),
    ],
)
def test_frames_come_innermost_first_for_each_runtime(text, frames):
    assert [frame[:2] for frame in traces.find_frames(text)] == frames


@pytest.mark.parametrize(
    "frame",
    [
        "shopd(sum_basket+0x1a)[0x55d0c]",
        "#3  0x00005555 in sum_basket (items=0x0)",
        "   4: shop::till::sum_basket::h0123456789abcdef",
    ],
)
def test_a_frame_with_only_a_function_leads_to_its_definition(shop, frame):
    shop.write({"src/till.c": "int sum_basket(void) { return 0; }\n", "src/till.h": "int sum_basket(void);\n"})
    path, _, kinds = first(shop, f"It crashes at checkout\n{FILLER}\n```\n{frame}\n```")
    assert path == "src/till.c" and "trace" in kinds


def test_the_holders_of_an_exact_name_lead_and_no_other_file_is_said_to_hold_it(shop):
    shop.write(
        {
            "tools/skip_mail_queue.rb": "def skip\n  # skip the mail queue\nend\ndef skipMailQueue\nend\n",
            "lib/post.rb": "def post\n  deliver unless ENV['SKIP_MAIL_QUEUE']\nend\n",
        }
    )
    answer = foreknow.substrate_check("With SKIP_MAIL_QUEUE=0 we still skip the mail queue", repo=shop.root, limit=0)
    for files in (answer["likelyFiles"], answer["changeSet"]):
        assert files[0]["evidence"][0] == {"kind": "text", "detail": "holds `SKIP_MAIL_QUEUE`", "line": 2}
        assert files[0]["path"] == "lib/post.rb" and "SKIP_MAIL_QUEUE" not in str(files[1:])


def test_a_definition_is_quoted_as_the_file_spells_it(shop):
    facts = likely(shop, "line decoders lose the last byte")[0]["evidence"]
    assert {"kind": "definition", "detail": "defines `LineDecoder`", "line": 2} in facts


def test_a_name_in_a_short_report_is_a_lead_and_no_order(shop):
    report = "`weigh` is wrong\nI get: cannot check out with nothing chosen"
    assert checked(shop, report).search.certain == []
    assert checked(shop, f"Fix {report}").search.certain == ["src/shop/postage.py"]


@pytest.mark.parametrize(
    ("task", "stated"),
    [
        ("Update the readme to say how postage is quoted for a parcel", ["README.md"]),
        ("Mention the zone of a parcel in the CHANGELOG", ["CHANGELOG.md"]),
        ("Add coverage output to the gitignore", [".gitignore"]),
        ("Round the postage as the steps in the readme do", []),
        ("Support the zones described in the readme", []),
        ("Round the postage up and update the changelog", []),
        ("Fix the changelog parser for empty lines", []),
        ("Update the Makefile to build the docs", []),
    ],
)
def test_a_well_known_file_needs_no_suffix(shop, task, stated):
    shop.commit(dict.fromkeys(["README.md", "README.de.md", "docs/README.md", "CHANGELOG.md", ".gitignore"], "x\n"))
    assert checked(shop, task).search.stated == stated


def test_a_module_goes_before_a_test_helper_of_its_name(shop):
    shop.commit({"tests/common.py": "class Command:\n    def postage(self): ...\n    def stdin(self): ...\n"})
    assert checked(shop, "Fix `postage` for islands").search.stated == ["src/shop/postage.py"]
    assert checked(shop, "Fix `stdin` for empty input").search.stated == ["tests/common.py"]


def test_a_long_request_may_be_about_a_doc(shop):
    task = f"Update the docs on how postage is a quote by zone and grams. {FILLER}"
    assert first(shop, task)[0] == "docs/postage.md"


def test_code_comes_before_its_documented_declaration(project):
    words = "Rounds a date down to the start of its fiscal quarter."
    body = "".join(f"  if (date.month > {month}) {{ return quarter(date, {month}) }}\n" for month in (9, 6, 3))
    project.commit(
        {
            "types/dates.d.ts": f"/** {words} */\nexport function floorQuarter(date: Date): Date\n",
            "src/dates.js": f"// {words}\nexport function floorQuarter(date) {{\n{body}}}\n",
        }
    )
    assert likely(project, f"floorQuarter gives the wrong fiscal quarter\n{FILLER}")[0]["path"] == "src/dates.js"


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
    files = {file["path"]: file for file in likely(shop, "the overseas surcharge quote is doubled")}
    assert "graph" in {fact["kind"] for fact in files["src/shop/postage.py"]["evidence"]}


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
