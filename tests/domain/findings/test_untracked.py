"""The rule `untracked`."""

import subprocess

import pytest

from tests.support.findings import after, named

GO_MOD = {"go.mod": "module shop\n"}
# The changed file, the line that it gains, the untracked file and its text, and the level.
FOUND = {
    "a relative Python import": ("p/a.py", "from . import rates", "p/rates.py", "X = 1", "block"),
    "a Python package": ("a.py", "import shop.rates", "shop/rates/__init__.py", "X = 1", "block"),
    "a TypeScript alias": ("src/a.ts", "import { x } from '@/lib/rates.js'", "src/lib/rates.ts", "export {}", "block"),
    "a folder's index": ("src/a.js", "const x = require('./rates')", "src/rates/index.js", "", "block"),
    "a Rust module": ("src/lib.rs", "pub mod rates;", "src/rates.rs", "", "block"),
    "a C header": ("src/a.c", '#include "rates.h"', "include/rates.h", "int x;", "block"),
    "a Ruby file": ("lib/a.rb", "require_relative 'rates'", "lib/rates.rb", "", "block"),
    "a PHP class": ("app/A.php", "use App\\Tax\\Rates;", "app/Tax/Rates.php", "<?php class Rates {}", "block"),
    "a Java class beside it": ("src/A.java", "class A { Rates r; }", "src/Rates.java", "class Rates {}", "block"),
    "a C# class": ("src/A.cs", "class A { Rates r; }", "lib/Tax.cs", "class Rates {}", "block"),
    "a Swift function": ("S/A.swift", "let x = rate()", "S/Tax.swift", "func rate() {}", "block"),
    "a Go function": ("a.go", "var X = rate()", "tax.go", "package a\nfunc rate() int { return 1 }", "block"),
    "a Sass partial": ("css/a.scss", "@use 'parts/card';", "css/parts/_card.scss", "", "block"),
    "a Blade view": ("app/A.php", "return view('cart.empty');", "views/cart/empty.blade.php", "", "warn"),
    "an image": ("web/a.html", '<img src="/img/boat.png">', "public/img/boat.png", "\0", "warn"),
    "a page": ("docs/index.rst", "   install", "docs/install.rst", "Install", "warn"),
    "a fixture": ("tests/test_a.py", "load('data/big.json')", "tests/data/big.json", "{}", "warn"),
    "a script": (".github/workflows/ci.yml", "run: ./scripts/smoke.sh", "scripts/smoke.sh", "true", "warn"),
    "a migration": ("app/a.py", "X = 2", "app/migrations/0002_x.py", "", "warn"),
}
LOOK_ALIKES = {
    "a scratch file named as a library": ("src/a.py", "import json", "notes/json.py", ""),
    "a word of prose": ("README.md", "Read the notes first.", "notes.md", ""),
    "a comment": ("a.py", "# See plan.txt\nX = 2", "plan.txt", ""),
    "another extension": ("src/a.js", "import './card.css'", "src/card.js", ""),
    "a Go file that nothing needs": ("a.go", "var X = len(y)", "try.go", "package a\nfunc try() {}"),
    "a file of secrets": ("a.py", "load_dotenv('config/.env')", "config/.env", "KEY=1"),
    "a web address": ("README.md", "See https://example.com/other/guide.html", "guide.html", ""),
}


def findings_for(project, path, line, untracked, text):
    start = {"go": "package a\n", "php": "<?php\n"}.get(path.rpartition(".")[2], "\n")
    return after(
        project,
        GO_MOD | {path: start, "app/migrations/__init__.py": ""},
        {path: f"{start}{line}\n"},
        {untracked: f"{text}\n", "todo.txt": "x\n"},
    )


@pytest.mark.parametrize("case", FOUND)
def test_a_needed_file_is_named(project, case):
    *change, level = FOUND[case]
    found = findings_for(project, *change)
    assert (named(found, "untracked"), found[0].level) == ([change[2]], level)


@pytest.mark.parametrize("case", LOOK_ALIKES)
def test_a_look_alike_gives_no_finding(project, case):
    assert findings_for(project, *LOOK_ALIKES[case]) == []


def test_a_tracked_file_that_fits_as_well_is_meant(project):
    files = {"src/a.py": "\n", "src/rates.py": "X = 1\n"}
    assert after(project, files, {"src/a.py": "import rates\n"}, {"rates.py": "X = 2\n"}) == []


def test_what_moved_to_an_untracked_file_is_no_leftover(project):
    files = GO_MOD | {"a.go": "package a\n\nfunc rate() {}\n", "b.go": "package a\n\nfunc f() { rate() }\n"}
    found = after(project, files, {"a.go": "package a\n"}, {"tax.go": "package a\n\nfunc rate() {}\n"})
    assert named(found, "untracked") == ["tax.go"]


def test_the_fix_adds_that_file_alone(project):
    untracked = {"img/[id]'s.png": "\0", "img/i's.png": "\0"}
    [finding] = after(project, {"a.html": "\n"}, {"a.html": """<img src="img/[id]'s.png">\n"""}, untracked)
    subprocess.run(finding.fix, shell=True, cwd=project.root, check=True)
    assert project.git("ls-files", "img").split() == ["img/[id]'s.png"]
