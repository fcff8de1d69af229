import pytest

from foreknow.base.errors import UsageError
from foreknow.domain.verify.signature import signature, summary
from foreknow.render.verify import diagnose as render
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.task import escalation
from foreknow.usecases.verify.diagnose import diagnose
from tests.support import schemas


@pytest.mark.parametrize(
    ("shape", "first", "second"),
    [
        ("{} ERROR lost", "2026-01-02T03:04:05.678Z", "2027-11-12T13:14:15.1Z"),
        ("[{}] lost", "Mon Jan  5 03:04:05 2026", "Tue Feb 16 13:14:15 2027"),
        ("[{}] lost", "03:04", "13:14"),
        ("expired at {}", "1767322245", "1767399999.25"),
        ("<Cart object at {}> is closed", "0x7f3a2b10", "0x55d0c0de"),
        ("Cart@{} is closed", "1b6d3586", "4554617c"),
        ('File "{}/cart.py", line 3', "/tmp/pytest-of-a/pytest-1/test_x0", "/home/b/shop"),
        ("no such file: {}", "/tmp/tmpab12cd/out", "/var/folders/x/T/tmp9z_k.txt"),
        ("no such file: {}", "/tmp/build-a1b2c3", "/tmp/build-zz9"),
        ("no such file: {}\\a.cs", "C:\\Users\\a\\Temp\\x1", "D:\\work"),
        ("at total (src/cart.js:{})", "10:5", "212:31"),
        ("cart.ts({}): error TS2322", "1,2", "30,4"),
        ("File 'a.py', line {}, in f", "3", "44"),
        ("failed after {}", "1.5s", "320 ms"),
        ("connect ECONNREFUSED {}", "127.0.0.1:5432", "10.0.0.2:41233"),
        ("goroutine {} [running]", "7", "19"),
        ("request {} failed", "123e4567-e89b-12d3-a456-426614174000", "00000000-1111-2222-3333-444444444444"),
        ("{}lost", "\x1b[31m", ""),
    ],
)
def test_what_varies_between_runs_keeps_the_signature(shape, first, second):
    assert signature(shape.format(first)) == signature(shape.format(second))


def test_what_tells_errors_apart_changes_it():
    errors = ["KeyError: 'a'", "KeyError: 'b'", "assert 1 == 2", "assert 1 == 3", "404 /api/users", "404 /api/orders"]
    errors += ["500 /api/users", "/tmp/x/a.py:1 broke", "/tmp/x/b.py:1 broke", "error TS2322", "error TS2345"]
    assert len(set(map(signature, errors))) == len(errors)


def test_the_summary_is_the_line_that_says_what_failed():
    trace = 'Traceback (most recent call last):\n  File "a.py", line 1\n    raise KeyError(x)\nKeyError: 3\n'
    assert summary(trace) == "KeyError: 3"
    assert summary("> npm test\n\nTypeError: x is undefined\n    at f (a.js:1:1)") == "TypeError: x is undefined"


def told(project, error, **details):
    return schemas.check(
        "forge", ["diagnose"], render.as_json(diagnose(open_project(str(project.root)), error, **details))
    )


def test_the_third_repeat_says_stop_what_and_where_to(project):
    project.commit({"a.py": "def total():\n    pass\n"})
    answers = [told(project, f"TypeError: x at a.py:{n}", file="./a.py", symbol="total") for n in (1, 2)]
    assert told(project, "another error")["count"] == 1
    assert [(answer["count"], answer["thrash"], "escalateTo" in answer) for answer in answers] == [
        (1, False, False),
        (2, False, False),
    ]
    done = project.forge(
        "diagnose", "-", "--file", "a.py", "--symbol", "total", "--json", feed="TypeError: x at a.py:9"
    )
    assert (done.status, done.json["thrash"], done.json["escalateTo"]) == (0, True, "complex")
    assert all(part in done.json["escalate"] for part in ("STOP", "TypeError: x", "total", "a.py", "Opus"))
    assert done.json["claimId"]
    assert [told(project, None)["count"] for _ in range(2)] == [3, 3]


def test_the_tier_is_one_above_the_tasks_unless_a_vote_was_recorded(project):
    project.commit({"README.md": "helo"})
    task = "Fix the typo in README.md"
    assert [told(project, "boom", task=task).get("escalateTo") for _ in range(3)] == [None, None, "medium"]
    escalation.record_tier(open_project(str(project.root)), task, "complex")
    assert told(project, "boom", task=task)["escalateTo"] == "complex"


def test_old_repeats_fall_out_of_the_window(project):
    for error in ("boom", "boom", *(f"other {n}" for n in range(50))):
        told(project, error)
    assert told(project, "boom")["count"] == 1


def test_a_secret_is_not_stored_and_an_empty_error_is_misuse(project):
    answers = [told(project, f"cannot reach postgres://app:hunter{n}two@db/shop") for n in range(3)]
    assert answers[-1]["thrash"]
    assert not any(b"hunter" in path.read_bytes() for path in project.root.rglob("*") if path.is_file())
    with pytest.raises(UsageError, match="empty"):
        told(project, " ")
