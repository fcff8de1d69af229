"""Caches keep the rows that were written, and are rebuilt when damaged."""

import ast
import re
from contextlib import suppress
from pathlib import Path

import pytest

import foreknow
from foreknow.base.errors import CacheDamaged, DeadlinePassed, GitError
from foreknow.base.store.database import Schema, open_cache, reruns_on_cache_fault

SCHEMA = Schema("rows", 1, ("CREATE TABLE pairs (a INTEGER UNIQUE, b TEXT)", "CREATE INDEX by_b ON pairs (b)"))


@pytest.mark.parametrize("count", [0, 1, 100, 250, 9001])
@pytest.mark.parametrize("fault", [None, DeadlinePassed, GitError])
def test_inserted_rows_and_indexes_are_kept(tmp_path, count, fault):
    rows = [(number, str(number % 7)) for number in range(count)]

    with open_cache([str(tmp_path)], SCHEMA) as db:  # noqa: SIM117 (the cache must not see the fault)
        with suppress(DeadlinePassed, GitError), db.inserting("pairs") as add:
            for row in rows:
                add([row])
            if fault:
                raise fault("cut short")

    with open_cache([str(tmp_path)], SCHEMA) as db:
        assert db.rows("SELECT * FROM pairs INDEXED BY by_b ORDER BY a") == rows


def test_a_damaged_cache_is_rebuilt_once_and_then_passed_over(tmp_path):
    folders, used = [str(tmp_path / "first"), str(tmp_path / "second")], []

    @reruns_on_cache_fault
    def read():
        with open_cache(folders, SCHEMA) as db:
            used.append(Path(db.rows("PRAGMA database_list")[0][2]).parent.name)
            if used[-1] == "first":
                raise CacheDamaged("a bad row")
            return db.value("SELECT count(*) FROM pairs")

    assert read() == 0 and used == ["first", "first", "second"]
    assert not list((tmp_path / "first").iterdir())


def test_damage_that_shows_inside_another_cache_is_mended(tmp_path):
    folders, inner = [str(tmp_path)], SCHEMA._replace(name="inner")
    with open_cache(folders, SCHEMA) as db:
        db.write("DROP TABLE pairs")

    @reruns_on_cache_fault
    def read():
        with open_cache(folders, SCHEMA) as outer, open_cache(folders, inner):
            return outer.value("SELECT count(*) FROM pairs")

    assert read() == 0


def test_every_function_that_opens_a_cache_reruns_on_a_fault():
    """The exceptions are context managers, and functions whose cache is in memory."""
    checked = []
    for path in Path(foreknow.__file__).parent.rglob("*.py"):
        for function in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(function, ast.FunctionDef) and any(map(opens_a_cache, statements_of(function))):
                decorators = set(map(ast.unparse, function.decorator_list))
                assert decorators & {"reruns_on_cache_fault", "contextmanager"}, f"{path.name}: {function.name}"
                checked.append(function.name)
    assert len(checked) > 20


def statements_of(node):
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.FunctionDef):
            yield child
            yield from statements_of(child)


def opens_a_cache(node):
    opener = r"open_(cache|graph|index|code)\((?!\[\])"
    return isinstance(node, ast.withitem) and re.search(opener, ast.unparse(node.context_expr))
