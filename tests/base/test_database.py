"""Rows that are written many at a time are all there, with their indexes, whenever the work is kept."""

from contextlib import suppress

import pytest

from foreknow.base.errors import DeadlinePassed, GitError
from foreknow.base.store.database import Schema, with_cache

SCHEMA = Schema("rows", 1, ("CREATE TABLE pairs (a INTEGER UNIQUE, b TEXT)", "CREATE INDEX by_b ON pairs (b)"))


@pytest.mark.parametrize("count", [0, 1, 100, 250, 9001])
@pytest.mark.parametrize("fault", [None, DeadlinePassed, GitError])
def test_inserted_rows_and_indexes_are_kept(tmp_path, count, fault):
    rows = [(number, str(number % 7)) for number in range(count)]

    def fill(db):
        with suppress(DeadlinePassed, GitError), db.inserting("pairs") as add:
            for row in rows:
                add([row])
            if fault:
                raise fault("cut short")

    with_cache([str(tmp_path)], SCHEMA, fill)
    stored = with_cache([str(tmp_path)], SCHEMA, lambda db: db.rows("SELECT * FROM pairs INDEXED BY by_b ORDER BY a"))
    assert stored == rows
