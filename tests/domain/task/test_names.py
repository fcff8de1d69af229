import random

import pytest

from foreknow.domain.task import clarity, intent, names, pasted_text, query, tier
from foreknow.domain.task.grounding import Grounding
from foreknow.domain.task.settings import RouteSettings, SubstrateSettings


def roles(task):
    return {mention.text: mention.role for mention in names.parse_task(task).mentions}


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("Change verifyToken in src/auth.js to require length > 20", {"verifyToken": "edit", "src/auth.js": "edit"}),
        ("add SkipQueryString to LoggerConfig", {"SkipQueryString": "new", "LoggerConfig": "edit"}),
        ("Rename old_name to new_name", {"old_name": "edit", "new_name": "new"}),
        ("rename a_b -> c_d", {"a_b": "edit", "c_d": "new"}),
        ("Extract parse_row() into lib/rows.py", {"parse_row": "edit", "lib/rows.py": "new"}),
        ("Add tests for total() in tests/test_sum.py", {"total": "edit", "tests/test_sum.py": "new"}),
        ("Remove one_a, two_b and three_c", {"one_a": "edit", "two_b": "edit", "three_c": "edit"}),
        ("Make `send` accept a PathLike", {"send": "edit", "PathLike": "other"}),
        ("Fix KeyError in Cart::total", {"KeyError": "other", "Cart.total": "edit"}),
        ("Fix the FastThing import", {"FastThing": "other"}),
        ("Switch from old_lib to new_lib", {"old_lib": "other", "new_lib": "other"}),
        ("Change decode to accept 5; update tests, fix imports and update changelog", {"decode": "edit"}),
        ("load_all() hangs on an empty file", {"load_all": "edit"}),
        ("fix src\\shop\\app.py:12", {"src/shop/app.py": "edit"}),
        ("fix tests/test_a.py::TestA::test_b", {"tests/test_a.py": "edit", "TestA.test_b": "edit"}),
        ("fix `docs/my a.md` and 'docs/read me.md'", {"docs/my a.md": "edit", "docs/read me.md": "edit"}),
        ("修改verifyToken函数", {"verifyToken": "other"}),
        ("fix 文档/说明.md", {"文档/说明.md": "edit"}),
        ("See https://example.com/a/b.py, e.g. for URLs on macOS with Node.js 2.4.1, or .md, or me@example.com", {}),
    ],
)
def test_names_and_their_roles(task, expected):
    assert roles(task) == expected


def test_pasted_text_is_told_from_prose():
    task = 'It crashes:\n```\nmy_call()\n```\n  File "lib/a.py", line 3, in go\nPlease fix real_name.'
    assert {one.text: one.is_pasted for one in names.parse_task(task).mentions} == {
        "real_name": False,
        "lib/a.py": True,
        "my_call": True,
    }


def test_the_request_after_a_long_paste_is_read():
    task = "```\n" + "noise_word = 1\n" * 20_000 + "```\nFix real_name to return 2"
    assert roles(task) == {"real_name": "edit", "noise_word": "other"}
    assert names.parse_task(task).unread_characters == len(task) - pasted_text.HEAD - pasted_text.TAIL


def test_any_text_gets_a_verdict_and_a_tier():
    pieces = [
        *"`'\"()/\\.:#-> \n\t$@?_\0é文",
        "```",
        "::",
        "->",
        "add",
        "fix",
        "to",
        "in",
        "and",
        "a.py",
        "fooBar",
        "1",
    ]
    chance = random.Random(1)
    for _ in range(3000):
        reading = names.parse_task(task := "".join(chance.choices(pieces, k=chance.randrange(1, 14))))
        assert all(weight >= 1 for part in query.build_query(task).parts for weight in part.values())
        verdict = clarity.check_clarity(reading, Grounding([], [], set()), 0.6, SubstrateSettings().questions)
        assert all(mention.text for mention in reading.mentions)
        assert 0 <= verdict.completeness <= 1
        assert verdict.should_ask == bool(verdict.gaps) == (verdict.completeness < 0.6)
        assert tier.score_task(verdict.intent, reading, tier.RouteSignals(0, 0, 0, 0, 0), RouteSettings()).reasons


@pytest.mark.parametrize(
    ("kind", "messages"),
    [
        (intent.REPLY, ["yes", "continue", "ok, do it", "go ahead", "2", "thanks!", "looks good", "no, the other one"]),
        (intent.COMMAND, ["thanks, commit it", "run the tests", "run the tests and fix what fails", "can you push"]),
        (intent.QUESTION, ["Why is login so slow?", "what does frobnicate() do", "the cache is optional?"]),
        (
            intent.EDIT,
            ["fix it", "can you make it better?", "look at the router and tidy it", "Wait for all start items"],
        ),
    ],
)
def test_what_a_message_asks_for(kind, messages):
    assert {message: intent.classify(names.parse_task(message)) for message in messages} == dict.fromkeys(
        messages, kind
    )
