import pytest

from foreknow.domain.diff.comments import has_known_syntax, is_comment


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", "    # a note"),
        ("a.py", "#no space"),
        ("a.py", "#"),
        ("a.pyi", '"""A docstring."""'),
        ("a.py", ":param x: a number"),
        ("a.rb", "#no space"),
        ("a.php", "# a note"),
        ("run.sh", "#no space"),
        ("a.c", " * inside a block"),
        ("a.c", "** inside a block"),
        ("a.c", " *"),
        ("a.go", "\t// a note"),
        ("a.vue", "<!-- a note -->"),
        ("a.SQL", "--a note"),
        ("ci.yml", "# a guess"),
    ],
)
def test_comments(path, line):
    assert is_comment(line, path)


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.c", "*pointer = 1;"),
        ("a.c", "# define SIZE 4"),
        ("a.c", "-- count;"),
        ("a.py", "**options,"),
        ("a.py", "..."),
        ("a.ts", "...rest,"),
        ("a.ts", "#secret = 1"),
        ("a.rs", "#[derive(Debug)]"),
        ("a.php", "#[Route('/home')]"),
        ("a.rb", "#{greeting}, world"),
        ("run.sh", "#!/bin/bash"),
        ("A.kt", '"""SELECT 1""".trimIndent()'),
        ("ci.yml", "name: test"),
    ],
)
def test_code_that_starts_like_a_comment(path, line):
    assert not is_comment(line, path)


def test_only_code_has_a_known_syntax():
    assert [has_known_syntax(path) for path in ("a.go", "a.lua", "a.md", "Makefile")] == [True, True, False, False]
