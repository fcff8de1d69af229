"""References that a change leaves pointing at nothing, and refactorings that only look like that."""

import pytest

from tests.support.check_reports import check, leftovers

CARGO = {"Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\n'}
GO_MOD = {"go.mod": "module shop\n"}
GO_USER = 'package main\nimport "shop/util"\nfunc main() { util.Run() }\n'
JAVA_USER = "class B {\n  void go(Point p) {\n    p.%s();\n  }\n}\n"
TO_STRING = '  public String toString() {\n    return "point";\n  }\n'


def staged(project, files, change):
    """With a commit between, so that the change cannot be the rest of the last one."""
    project.commit(files)
    project.commit({"NOTES": "x\n"})
    return check(project.stage(change))


@pytest.mark.parametrize(
    ("files", "user", "edit"),
    [
        (
            {
                "a.py": "class Reply:\n    def read(self): ...\n",
                "b.py": "from a import Reply\nReply().read()\n",
                "c.py": "class Stream:\n    def read(self): ...\n",
            },
            "b.py",
            ("read", "load"),
        ),
        (
            {"Point.java": "class Point {\n  int size;\n  int size() {\n    return size;\n  }\n}\n"}
            | {"B.java": JAVA_USER % "size"},
            "B.java",
            ("size()", "length()"),
        ),
        (
            {"p/__init__.py": "from .a import echo\n__all__ = ['echo']\n", "p/a.py": "def echo(): ...\n"}
            | {"b.py": "import p\np.echo()\n"},
            "b.py",
            ("from .a import echo\n", ""),
        ),
        ({"a.ts": "export const path = 1\n", "b.ts": "import { path } from './a'\n"}, "b.ts", ("export ", "")),
        (
            {"i.ts": "import { App } from './a'\nexport { App }\n", "a.ts": "export class App {}\n"}
            | {"b.ts": "import { App } from './i'\n"},
            "b.ts",
            ("export { App }", "export { App as Site }"),
        ),
    ],
)
def test_a_name_that_is_no_longer_offered_blocks(project, files, user, edit):
    path, text = next(iter(files.items()))
    outcome = staged(project, files, {path: text.replace(*edit), "CHANGES.md": f"Dropped {edit[0]}\n"})
    assert (outcome.status, {path for path, _ in leftovers(outcome)}) == (1, {user})


@pytest.mark.parametrize(
    ("files", "user", "new_path"),
    [
        ({"util.h": "int run(void);\n", "a.c": '#include "util.h"\n'}, "a.c", "helpers.h"),
        ({"lib/head.rb": "class Head\nend\n", "lib/a.rb": "require_relative 'head'\n"}, "lib/a.rb", "lib/top.rb"),
        ({"src/json.rs": "pub fn run() {}\n", "src/lib.rs": "mod json;\n", **CARGO}, "src/lib.rs", "src/text.rs"),
        ({"util/a.go": "package util\nfunc Run() {}\n", "main.go": GO_USER, **GO_MOD}, "main.go", "tool/a.go"),
    ],
)
def test_a_moved_file_that_is_still_imported_blocks(project, files, user, new_path):
    path, text = next(iter(files.items()))
    outcome = staged(project, files, {path: None, new_path: text})
    assert (outcome.status, {path for path, _ in leftovers(outcome)}) == (1, {user})


@pytest.mark.parametrize(
    ("files", "new_path"),
    [
        ({"util.h": "int run(void);\n", "a.c": '#include "util.h"\n'}, "include/util.h"),
        ({"src/json.rs": "pub fn run() {}\n", "src/lib.rs": "mod json;\n", **CARGO}, "src/json/mod.rs"),
        ({"util/a.go": "package util\nfunc Run() {}\n", "main.go": GO_USER, **GO_MOD}, "util/b.go"),
    ],
)
def test_a_file_that_is_still_found_is_no_leftover(project, files, new_path):
    path, text = next(iter(files.items()))
    assert leftovers(staged(project, files, {path: None, new_path: text})) == set()


@pytest.mark.parametrize(
    ("files", "after"),
    [
        (
            {"Point.java": f"class Point {{\n  int x;\n{TO_STRING}}}\n", "B.java": JAVA_USER % "toString"},
            "class Point {\n  int x;\n}\n",
        ),
        (
            {"Point.java": f"class Point {{\n  int x;\n{TO_STRING}}}\n", "B.java": JAVA_USER % "toString"},
            "record Point(int x) {\n}\n",
        ),
        (
            {
                "src/c.rs": "pub struct Cart;\nimpl Default for Cart {\n    fn default() -> Self {\n Cart\n }\n}\n",
                "src/lib.rs": "mod c;\nfn go() {\n    c::Cart::default();\n}\n",
                **CARGO,
            },
            "#[derive(Default)]\npub struct Cart;\n",
        ),
        (
            {
                "a.go": "package p\ntype Store struct {\n\tmu sync.Mutex\n}\nfunc (s *Store) Lock() { s.mu.Lock() }\n",
                "b.go": "package p\nfunc use(s *Store) {\n\ts.Lock()\n}\n",
            },
            "package p\ntype Store struct {\n\tsync.Mutex\n}\n",
        ),
        (
            {
                "a.py": "class Bag(dict):\n    size = 1\n    def popitem(self):\n        return super().popitem()\n",
                "b.py": "from a import Bag\nBag().popitem()\n",
            },
            "class Bag(dict):\n    size = 1\n",
        ),
        (
            {"a.py": "from c import echo\n", "c.py": "def echo(): ...\n", "b.py": "from a import echo\n"},
            "import c\ndef __getattr__(name):\n    return getattr(c, name)\n",
        ),
        ({"p/__init__.py": "from . import tools\n", "p/tools.py": "x = 1\n", "b.py": "from p import tools\n"}, "\n"),
        (
            {"a.ts": "export const path = 1\n", "b.ts": "import { path } from './a'\n"},
            "const path = 1\nexport { path }\n",
        ),
    ],
)
def test_what_is_still_supplied_does_not_block(project, files, after):
    outcome = staged(project, files, {next(iter(files)): after})
    assert (outcome.status, leftovers(outcome)) == (0, set())


@pytest.mark.parametrize(
    ("files", "line"),
    [
        (
            {"Point.java": "public class Point {\n  public Point() {}\n  int x;\n}\n"}
            | {"B.java": "class B {\n  Point origin;\n}\n"},
            "  public Point() {}\n",
        ),
        (
            {"a.js": "export function load() {\n  const load = 1\n  return 2\n}\n"}
            | {"b.js": "import { load } from './a'\nload()\n"},
            "  const load = 1\n",
        ),
    ],
)
def test_a_definition_outlives_a_namesake_inside_it(project, files, line):
    path, text = next(iter(files.items()))
    outcome = staged(project, files, {path: text.replace(line, "")})
    assert (outcome.status, leftovers(outcome)) == (0, set())


def test_the_members_of_a_long_class_move_with_it(project):
    filler = "".join(f"        print({n})\n" for n in range(500))
    long = f"class Cart:\n    def show(self):\n{filler}    def total(self): ...\n"
    stays = "".join(f"rate_{n} = {n}\n" for n in range(600))
    files = {"p/__init__.py": "from .a import Cart\n", "p/a.py": stays + long, "b.py": "import p\np.Cart().total()\n"}
    outcome = staged(project, files, {"p/__init__.py": "from .c import Cart\n", "p/a.py": stays, "p/c.py": long})
    assert (outcome.status, leftovers(outcome)) == (0, set())
