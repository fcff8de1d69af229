"""One module of `CASES` for each language. tests/graph/test_languages.py runs them all."""

from typing import NamedTuple


class Case(NamedTuple):
    name: str
    files: dict
    imports: dict | None = None  # for a file, exactly the files that it imports directly
    # "a.py -> b.py", "a.py -> b.py:Class.method", "a.py:caller -> b.py:name" or a guess, "a.py -> ?name"
    uses: tuple = ()
    absent: tuple = ()  # the same forms, for edges that must not exist
    defines: tuple = ()  # "a.py:Class.method"
