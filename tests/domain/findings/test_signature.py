"""The rule `signature`."""

import pytest

from tests.support.findings import after, named

GO_MOD = {"go.mod": "module shop\n"}
CARGO = {"Cargo.toml": '[package]\nname = "shop"\n'}
MANY = ", ".join(f"SomeLongTypeName{number} someLongName{number}" for number in range(8))
JAVA_STORE = {
    "Store.java": "interface Store {\n  void save(int id);\n}\n",
    "Disk.java": "class Disk implements Store {\n  @Override\n  public void save(int id) {}\n}\n",
}
JAVA_PURGE = {"Store.java": ("}", "  void purge();\n}")}

FOUND = {
    "a call in Go": (
        GO_MOD | {"a.go": "package a\n\nfunc Tax(p int) int { return p }\n", "b.go": "package a\n\nvar X = Tax(1)\n"},
        {"a.go": ("p int", "p int, rate int")},
        ["b.go:3"],
    ),
    "a call in TypeScript": (
        {
            "a.ts": "export function tax(\n  price: number,\n) {}\n",
            "b.ts": "import { tax } from './a'\ntax(1)\ntax(1, 2)\n",
        },
        {"a.ts": (") {}", "  rate: number,\n) {}")},
        ["b.ts:2"],
    ),
    "a call in Rust": (
        CARGO
        | {"src/lib.rs": "mod b;\npub fn tax(p: u8, r: u8) {}\n", "src/b.rs": "fn f() {\n    crate::tax(1, 2);\n}\n"},
        {"src/lib.rs": (", r: u8", "")},
        ["src/b.rs:2"],
    ),
    "a call in C": (
        {"a.h": "int tax(int p);\n", "b.c": '#include "a.h"\nint f(void) {\n  return tax(1);\n}\n'},
        {"a.h": ("int p", "int p, int r")},
        ["b.c:3"],
    ),
    "a call in Kotlin": (
        {"A.kt": "fun addTax(p: Int) = p\n", "B.kt": "val x = addTax(1)\n"},
        {"A.kt": ("p: Int", "p: Int, r: Int")},
        ["B.kt:1"],
    ),
    "a call in PHP": (
        {"a.php": "<?php\nfunction add_tax($p) {}\n", "b.php": "<?php\nadd_tax(1);\n"},
        {"a.php": ("$p", "$p, $r")},
        ["b.php:2"],
    ),
    "a call in Ruby on an unknown receiver": (
        {"a.rb": "class A\n  def add_tax(p)\n  end\nend\n", "b.rb": "def f(x)\n  x.add_tax(1)\nend\n"},
        {"a.rb": ("(p)", "(p, r)")},
        ["b.rb:2"],
    ),
    "a renamed keyword": (
        {"a.py": "def tax(price, rate=1): ...\n", "b.py": "from a import tax\n\ntax(1)\ntax(1, rate=2)\n"},
        {"a.py": ("rate", "share")},
        ["b.py:4"],
    ),
    "a long Java constructor": (
        {
            "A.java": f"class A {{\n  public A({MANY}) {{}}\n}}\n",
            "B.java": "class B {\n  A a = new A(0, 1, 2, 3, 4, 5, 6, 7);\n}\n",
        },
        {"A.java": (") {}", ", int last) {}")},
        ["B.java:2"],
    ),
    "a Java override": (JAVA_STORE, {"Store.java": ("int id", "int id, int ttl")}, ["Disk.java:3"]),
    "a Java implementation": (JAVA_STORE, JAVA_PURGE, ["Disk.java:1"]),
    "a C# implementation": (
        {
            "IStore.cs": "interface IStore\n{\n    void Save();\n}\n",
            "Disk.cs": "class Disk : IStore\n{\n    public void Save() {}\n}\n",
        },
        {"IStore.cs": ("}", "    void Purge();\n}")},
        ["Disk.cs:1"],
    ),
    "a Swift conformance": (
        {
            "Store.swift": "protocol Store {\n    func save()\n}\n",
            "Disk.swift": "struct Disk: Store {\n    func save() {}\n}\n",
        },
        {"Store.swift": ("}", "    func purge()\n}")},
        ["Disk.swift:1"],
    ),
    "a Rust implementation": (
        CARGO
        | {
            "src/lib.rs": "pub trait Store {\n    fn save(&self);\n}\n",
            "src/disk.rs": "impl Store for Disk {\n    fn save(&self) {}\n}\n",
        },
        {"src/lib.rs": ("}", "    fn purge(&self);\n}")},
        ["src/disk.rs:1"],
    ),
    "a Python subclass": (
        {
            "a.py": "class Store(ABC):\n    @abstractmethod\n    def save(self): ...\n",
            "b.py": "from a import Store\n\n\nclass Disk(Store):\n    def save(self): ...\n",
        },
        {"a.py": ("...\n", "...\n\n    @abstractmethod\n    def purge(self): ...\n")},
        ["b.py:4"],
    ),
    "a Go mock": (
        GO_MOD
        | {
            "a.go": "package a\n\ntype Store interface {\n\tGet() int\n\tPut()\n}\n",
            "a_test.go": "package a\n\nfunc (f fake) Get() int { return 0 }\nfunc (f fake) Put() {}\n",
        },
        {"a.go": ("}", "\tDrop(key string) error\n}")},
        ["a_test.go:3"],
    ),
    "a Rust literal": (
        CARGO
        | {
            "src/lib.rs": "pub struct Opts {\n    pub a: u8,\n}\n",
            "src/b.rs": "fn f() {\n    let x = Opts { a: 1 };\n    let y = Opts { a: 1, ..x };\n}\n",
        },
        {"src/lib.rs": ("}", "    pub depth: u8,\n}")},
        ["src/b.rs:2"],
    ),
    "a TypeScript literal": (
        {
            "a.ts": "export interface User {\n  id: number\n}\n",
            "b.ts": "import { User } from './a'\nconst u: User = {\n  id: 1,\n}\n",
        },
        {"a.ts": ("}", "  email: string\n}")},
        ["b.ts:2"],
    ),
}
LOOK_ALIKES = {
    "an optional parameter": (FOUND["a call in Kotlin"][0], {"A.kt": ("p: Int", "p: Int, r: Int = 1")}),
    "an optional field": (FOUND["a TypeScript literal"][0], {"a.ts": ("}", "  email?: string\n}")}),
    "a default method": (JAVA_STORE, {"Store.java": ("}", "  default void purge() {}\n}")}),
    "a provided method of a trait": (
        FOUND["a Rust implementation"][0],
        {"src/lib.rs": ("}", "    fn purge(&self) {\n    }\n}")},
    ),
    "an abstract implementation": (
        JAVA_STORE | {"Disk.java": "abstract class Disk implements Store {\n}\n"},
        JAVA_PURGE,
    ),
    "plain JavaScript": (
        {"a.js": "export function addTax(p) {}\n", "b.js": "import { addTax } from './a'\naddTax(1)\n"},
        {"a.js": ("(p)", "(p, r)")},
    ),
    "a namesake": (
        {"a.py": "def add_tax(p): ...\n", "b.py": "def add_tax(p): ...\n\n\nadd_tax(1)\n"},
        {"a.py": ("(p)", "(p, r)")},
    ),
    "a namesake in another class of the file": (
        {
            "a.py": "".join(
                f"class {name}:\n    def fits(self, x): ...\n    def run(self):\n        self.fits({name})\n"
                for name in "AB"
            )
        },
        {
            "a.py": (
                "x): ...\n    def run(self):\n        self.fits(A)",
                "x, y): ...\n    def run(self):\n        self.fits(A, 2)",
            )
        },
    ),
    "an overload that the base class has": (
        {
            "Doc.java": "class Doc extends Node {\n  @Override\n  String html() {}\n  void html(int x) {}\n}\n",
            "B.java": "class B {\n  void f(Doc doc) {\n    doc.html();\n  }\n}\n",
        },
        {"Doc.java": ("  @Override\n  String html() {}\n", "")},
    ),
    "an override that turns to another overload": (
        {
            "Doc.java": "class Doc extends Node {\n  @Override\n  String html() {}\n}\n",
            "B.java": "class B {\n  void f(Doc doc) {\n    doc.html();\n  }\n}\n",
        },
        {"Doc.java": ("html()", "html(Sink out)")},
    ),
    "Swift arguments that skip a default": (
        {"A.swift": "func addTax(a: Int = 0, b: Int) {}\n", "B.swift": "func f() {\n    addTax(b: 1)\n}\n"},
        {"A.swift": ("a: Int = 0", "z: Int = 0, a: Int = 0")},
    ),
}


@pytest.mark.parametrize("case", FOUND)
def test_what_no_longer_fits_is_named(project, case):
    files, change, places = FOUND[case]
    assert named(after(project, files, change), "signature") == places


@pytest.mark.parametrize("case", LOOK_ALIKES)
def test_a_look_alike_gives_no_finding(project, case):
    assert after(project, *LOOK_ALIKES[case]) == []


@pytest.mark.parametrize(
    ("case", "level"), [("a call in Go", "block"), ("a call in Ruby on an unknown receiver", "warn")]
)
def test_only_a_call_that_the_resolver_follows_blocks(project, case, level):
    assert [finding.level for finding in after(project, *FOUND[case][:2])] == [level]
