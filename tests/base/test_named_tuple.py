"""Our named tuples behave as the standard ones, before and after their methods are compiled."""

import pickle
import random
import typing

import pytest

from foreknow.base import named_tuple


def define(base):
    class Use(base):
        path: str
        count: int
        line: int = 0
        cls: str = ""

        @property
        def place(self):
            return f"{self.path}:{self.line}"

    return Use


class Stored(named_tuple.NamedTuple):
    path: str
    line: int = 0


def outcome(record, values, named):
    try:
        made = record(*values, **named)
    except TypeError:
        return "refused"
    with pytest.raises(AttributeError):
        made.line = 1
    return made, repr(made), made._asdict(), made._replace(line=7), record._make(made), made.count, made.place


@pytest.mark.parametrize("seed", range(20))
def test_any_arguments_give_what_the_standard_class_gives(seed):
    chooser = random.Random(seed)
    ours, standard = define(named_tuple.NamedTuple), define(typing.NamedTuple)
    assert (ours._fields, ours._field_defaults) == (standard._fields, standard._field_defaults)
    for _ in range(40):
        values = range(chooser.choice((2, 2, 3, 4) if seed % 2 else range(6)))
        names = ("cls",) if seed % 2 else ("path", "count", "line", "cls", "other")
        named = dict.fromkeys(chooser.sample(names, chooser.randrange(2)), "x")
        assert outcome(ours, values, named) == outcome(standard, values, named)


def test_a_record_is_pickled_and_has_no_other_attributes():
    for number in range(100):
        copy = pickle.loads(pickle.dumps(Stored("a.py", number)))
        assert (type(copy), copy.line, hasattr(copy, "__dict__")) == (Stored, number, False)
