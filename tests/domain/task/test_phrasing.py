"""People ask for one edit in many ways, and each is read as the plain one is."""

import random

import pytest

from foreknow.domain.task import edit_kind, names, phrasing


def reading(task):
    parsed = names.parse_task(task)
    return edit_kind.vanishing_names(parsed), edit_kind.addition(parsed)


@pytest.mark.parametrize(
    ("task", "plain"),
    [
        ("Get rid of the MAIL_HOST env var", "Remove the MAIL_HOST env var"),
        ("It is unused. Please rip out send_fax", "Remove send_fax"),
        ("Inline Cart.total_of", "Remove Cart.total_of"),
        ("rename: MAIL_HOST -> SMTP_HOST", "Rename MAIL_HOST -> SMTP_HOST"),
        ("full_name should be called display_name", "Rename full_name to display_name"),
        ("Extend Order with a gift field", "Add a gift field to Order"),
        ("Give the orders table a `gift_note` column for the packer", "Add a `gift_note` column to the orders table"),
        ("Order lines should have a gift field.", "Add a gift field to Order lines"),
        ("Orders need a new attribute called `is_gift`", "Add a new attribute called `is_gift` to Orders"),
    ],
)
def test_another_phrasing_is_the_same_edit(task, plain):
    assert reading(task) == reading(plain) != ([], None)


@pytest.mark.parametrize(
    "task",
    [
        "close_all should be called once",
        "close_all should be called `atexit` too, when the pool is idle",
        "The form needs a better message",
        "Show an inline error_text under the field",
        "We need a field guide",
        "Remove the unused tower dependency",
        "Remove the duplicated EffectRunner interface",
    ],
)
def test_what_only_sounds_alike_is_no_such_edit(task):
    assert reading(task) == ([], None)


def test_no_name_is_lost_or_made_up():
    rng = random.Random(0)
    pieces = ("get rid of", "extend", "give", "with a", "a", "field", "should be called", "need", "rename", "take out")
    pieces += (":", ".", ",", "a_b", "c_d", "e.py")
    for _ in range(2000):
        tokens = names.parse_task(" ".join(rng.choices(pieces, k=rng.randint(1, 10)))).tokens
        before, after = (
            [t for t in each if t.kind == names.SYMBOL] for each in (tokens, phrasing.plain_request(tokens))
        )
        assert sorted(before) == sorted(after)
