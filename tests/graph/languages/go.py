from tests.graph.languages import Case

MODULE = {"go.mod": "module example.com/shop\n\ngo 1.22\n"}
TAX = "package tax\nfunc Rate() int { return 1 }\n"
USES_TAX = 'package main\nimport "example.com/shop/tax"\nfunc main() { tax.Rate() }\n'
USES_LIB = 'package main\nimport "corp.io/lib"\nfunc main() { lib.Do() }\n'
LIB = "package lib\nfunc Do() {}\n"

MANIFESTS = {
    "a BOM and CRLF": b"\xef\xbb\xbfmodule example.com/shop\r\n\r\ngo 1.22\r\n",
    "UTF-16": "module example.com/shop\r\n".encode("utf-16"),
    "Latin-1 comments": b"// module caf\xe9.org/old\nmodule example.com/shop// Deprecated: caf\xe9\n",
    "quotes": 'module\t"example.com/shop"',
    "a block": "module (\n\t`example.com/shop`\n)\n",
    "broken directives": "module example.com/shop\n()\nreplace =>\nreplace a =>\nuse\nrequire (\n",
}

CASES = [
    Case(
        "files of one package need no import",
        {
            **MODULE,
            "logger.go": "package shop\nconst Level = 1\nvar out int\ntype Config struct{}\nfunc Logger() {}\n",
            "logger_test.go": "package shop\nfunc TestLogger() { Logger(); var c Config; out = Level }\n",
            "other/logger.go": "package shop\nfunc Logger() {}\n",
        },
        imports={"logger_test.go": []},
        uses=tuple(f"logger_test.go:TestLogger -> logger.go:{name}" for name in ("Logger", "Config", "out", "Level")),
        absent=("logger_test.go -> other/logger.go",),
    ),
    Case(
        "every form of import",
        {
            **MODULE,
            "tax/rate.go": TAX,
            "tax/other.go": "package tax\nfunc Other() {}\n",
            "tax/rate_test.go": "package tax\n",
            "plain/a.go": USES_TAX,
            "alias/a.go": "package a\nimport (\n\tt `example.com/shop/tax`\n)\nvar r = t.Rate()\n",
            "dot/a.go": 'package a\nimport . "example.com/shop/tax"\nvar r = Rate()\n',
            "blank/a.go": 'package a\nimport _ "example.com/shop/tax"\nvar _ = tax.Rate()\n',
        },
        imports={
            **{f"{form}/a.go": ["tax/rate.go"] for form in ("plain", "alias", "dot")},
            "blank/a.go": ["tax/rate.go", "tax/other.go"],
        },
        uses=tuple(f"{form}/a.go -> tax/rate.go:Rate" for form in ("plain", "alias", "dot")),
        absent=("plain/a.go -> tax/other.go", "blank/a.go -> tax/rate.go:Rate"),
    ),
    Case(
        "an external test package imports its folder, with what the other tests export",
        {
            **MODULE,
            "tax/rate.go": TAX + "func round() {}\nfunc setup() {}\n",
            "tax/export_test.go": "package tax\nvar Round = round\n",
            "tax/help_test.go": "package tax_test\nfunc setup() {}\n",
            "tax/rate_test.go": 'package tax_test\nimport "example.com/shop/tax"\n'
            "func TestRate() { setup(); tax.Rate(); tax.Round() }\n",
            "main.go": USES_TAX + "var r = tax.Round\n",
        },
        uses=tuple(
            f"tax/rate_test.go -> tax/{name}" for name in ("rate.go:Rate", "export_test.go:Round", "help_test.go:setup")
        ),
        absent=("tax/rate_test.go -> tax/rate.go:setup", "main.go -> tax/export_test.go"),
    ),
    Case(
        "a package is named by its files, not by its folder or a generator beside them",
        {
            "go.mod": "module example.com/shop/v2\n",
            "go-money/gen.go": "//go:build ignore\npackage main\nfunc Sum() {}\n",
            "go-money/_old.go": "package cash\nfunc Sum() {}\n",
            "go-money/sum.go": "package cash\nfunc Sum() {}\n",
            "main.go": 'package main\nimport "example.com/shop/v2/go-money"\nfunc main() { cash.Sum() }\n',
        },
        imports={"main.go": ["go-money/sum.go"]},
        uses=("main.go:main -> go-money/sum.go:Sum",),
        absent=("main.go -> go-money/gen.go", "main.go -> go-money/_old.go"),
    ),
    Case(
        "libraries, variables, labels and keys are not matched by name",
        {
            **MODULE,
            "errors/new.go": "package errors\nfunc New() {}\n",
            "names.go": "package shop\nfunc New() {}\nfunc Get() {}\nvar name, item, done, T, Addr, _ int\n",
            "use.go": 'package shop\nimport ("errors"; "net/http")\n'
            "func f[T any](c *http.Client, t T) {\n\terrors.New()\n\tc.Get()\n\tfor _, item := range t { g(item) }\n"
            "done:\n\t_ = []struct{ name string }{{name: 1}}\n\t_ = http.Server{Addr: 1}\n\tgoto done\n}\n",
        },
        imports={"use.go": []},
        absent=("use.go -> names.go", "use.go -> ?Get", "use.go -> ?New", "use.go -> ?name"),
    ),
    Case(
        "a variable hides a name only in its block, and after its own type",
        {
            **MODULE,
            "tax/tax.go": TAX + "type Table struct{ Top int }\n",
            "use.go": 'package shop\nimport "example.com/shop/tax"\n'
            "func f(tax *tax.Table) { _ = tax.Top }\nfunc g() {\n\tif tax := 1; tax > 0 {}\n\ttax.Rate()\n}\n",
        },
        uses=("use.go:f -> tax/tax.go:Table.Top", "use.go:g -> tax/tax.go:Rate"),
    ),
    Case(
        "methods in other files, through declared and constructed types",
        {
            "cart.go": "package shop\ntype Cart struct{ byID map[Key]*Cart }\ntype Key int\ntype Carts []Cart\n"
            "func Open() (c *Cart, err error) { return }\n",
            "total.go": "package shop\nfunc (c *Cart) Total() {}\nfunc (Carts) Total() {}\n",
            "bill.go": "package shop\ntype Bill struct{}\nfunc (Bill) Total() {}\n",
            "use.go": "package shop\nfunc (c Cart) own() { c.Total() }\nfunc declared() { var c Cart; c.Total() }\n"
            "func literal() { (&Cart{}).Total() }\nfunc made() { c := new(Cart); c.Total() }\n"
            "func returned() { c, _ := Open(); c.Total() }\nfunc asserted(v any) { v.(*Cart).Total() }\n"
            "func ranged(all Carts) { for _, c := range all { c.Total() } }\n"
            "func indexed(c Cart) { c.byID[1].Total() }\nfunc second() { _, c := 1, Cart{}; c.Total() }\n"
            "func unknown(v any) { switch c := v.(type) { default: c.Total() } }\n",
        },
        uses=(
            *(
                f"use.go:{caller} -> total.go:Cart.Total"
                for caller in [
                    "Cart.own",
                    "declared",
                    "literal",
                    "made",
                    "returned",
                    "asserted",
                    "ranged",
                    "indexed",
                    "second",
                ]
            ),
            "use.go:unknown -> ?Total",
        ),
        absent=("use.go -> bill.go", "use.go:unknown -> total.go"),
    ),
    Case(
        "a field named as its type, and types behind arrays, maps and functions",
        {
            "item.go": "package shop\ntype Item struct{}\ntype Key int\nconst size = 2\nfunc (Item) Price() {}\n",
            "box.go": "package shop\ntype Box struct {\n\tItem Item\n\tfixed *[size]Item\n"
            "\tnested map[Key]map[Key][]Item\n\tmake func(k Key) Item\n}\n"
            "var once = sync.OnceValue(func() *Item { return nil })\n",
            "use.go": "package shop\nfunc a(b Box) { b.Item.Price() }\nfunc b(b Box) { b.fixed[0].Price() }\n"
            "func c(b Box) { for _, i := range b.nested { i.Price() } }\nfunc d(b Box) { b.make(1).Price() }\n"
            "func e() { once().Price() }\n",
        },
        uses=("box.go:Box.Item -> item.go:Item", *(f"use.go:{caller} -> item.go:Item.Price" for caller in "abcde")),
    ),
    Case(
        "embedding promotes fields and methods",
        {
            **MODULE,
            "core/base.go": "package core\ntype Base[T any] struct{ ID T }\ntype Saver interface{ Save() }\n",
            "core/close.go": "package core\nfunc (b *Base[T]) Close() {}\nfunc (b *Base[T]) Open() {}\n",
            "user.go": 'package shop\nimport "example.com/shop/core"\ntype User struct {\n\t*core.Base[int]\n}\n'
            "type Store interface{ core.Saver }\ntype Admin = User\n",
            "use.go": "package shop\nfunc f(u Admin, s Store) { u.Close(); u.Base.Open(); _ = u.ID; s.Save() }\n",
        },
        uses=(
            *(f"use.go:f -> core/close.go:Base.{name}" for name in ("Close", "Open")),
            *(f"use.go:f -> core/base.go:{name}" for name in ("Base.ID", "Saver.Save")),
            "user.go:User -> core/base.go:Base",
        ),
    ),
    Case(
        "the keys of a literal",
        {
            "config.go": "package shop\ntype Config struct {\n\tA, B, C, D int\n\tIn struct{ E int }\n}\n"
            "type Table map[int]int\n",
            "keys.go": "package shop\nconst (\n\tOne = iota\n\tTwo\n\tA\n)\n",
            "use.go": "package shop\nvar c = &Config{A: 1}\nvar l = []Config{{B: 1}}\n"
            "var m = map[int]Config{One: {C: c.In.E}}\nvar t = Table{Two: 2}\n",
        },
        uses=(
            *(f"use.go -> config.go:Config.{name}" for name in ("A", "B", "C", "In.E")),
            *(f"use.go -> keys.go:{name}" for name in ("One", "Two")),
        ),
        absent=("use.go -> config.go:Config.D", "use.go -> keys.go:A"),
    ),
    Case(
        "a type implements an interface by having all of its methods",
        {
            **MODULE,
            "api/store.go": "package api\ntype Store interface {\n\tGet(key string) int\n\tClose()\n}\n",
            "disk/disk.go": "package disk\ntype Disk struct{}\nfunc (d *Disk) Get(k string) int { return 0 }\n",
            "disk/close.go": "package disk\nfunc (d *Disk) Close() {}\n",
            "half/half.go": "package half\ntype Half int\nfunc (Half) Get(k string) int { return 0 }\n",
            "odd/odd.go": "package odd\ntype Odd int\nfunc (Odd) Get(a, b string) int { return 0 }\n"
            "func (Odd) Close() {}\n",
        },
        uses=("disk/disk.go:Disk.Get -> api/store.go:Store.Get", "disk/close.go -> api/store.go:Store.Close"),
        absent=("half/half.go -> api/store.go", "odd/odd.go -> api/store.go"),
    ),
    Case(
        "twins for other platforms and build tags",
        {
            "open_linux.go": "package shop\nfunc open() {}\n",
            "open_windows.go": "package shop\nfunc open() {}\n",
            "open_other.go": "//go:build !linux && !windows\npackage shop\nfunc open() {}\nfunc own() { open() }\n",
            "use.go": "package shop\nfunc f() { open() }\n",
            "use_linux_test.go": "package shop\nfunc g() { open() }\n",
        },
        uses=(
            *(f"use.go -> open_{twin}.go:open" for twin in ("linux", "windows", "other")),
            "use_linux_test.go -> open_linux.go:open",
        ),
        absent=("use_linux_test.go -> open_windows.go", "open_other.go -> open_linux.go"),
    ),
    Case(
        "each go.mod counts, and the longest module path wins",
        {
            **MODULE,
            "tax/rate.go": TAX,
            "modules/levy/go.mod": "module example.com/shop/tax\n",
            "modules/levy/rate.go": TAX,
            "tools/go.mod": "module tools\nrequire example.com/shop/tax v1.0.0\n",
            "tools/main.go": USES_TAX,
            "main.go": USES_TAX,
        },
        imports={"main.go": ["tax/rate.go"], "tools/main.go": ["modules/levy/rate.go"]},
    ),
    Case(
        "replace",
        {
            "one/go.mod": "module one\nreplace (\n\tcorp.io/lib v1.0.0 => ..\\fork // patched\n)\n",
            "one/main.go": USES_LIB,
            "two/go.mod": "module two\nreplace corp.io/lib=>github.com/else/lib v1.2.0\n",
            "two/main.go": USES_LIB,
            "fork/lib.go": LIB,
            "lib/go.mod": "module corp.io/lib\n",
            "lib/lib.go": LIB,
        },
        imports={"one/main.go": ["fork/lib.go"], "two/main.go": []},
    ),
    Case(
        "go.work chooses between two modules of one path",
        {
            "go.work": "go 1.22\nuse (\n\t./app\n\t./next/lib\n)\n",
            "app/go.mod": "module app\n",
            "app/main.go": USES_LIB,
            "lib/go.mod": "module corp.io/lib\n",
            "lib/lib.go": LIB,
            "next/lib/go.mod": "module corp.io/lib\n",
            "next/lib/lib.go": LIB,
        },
        imports={"app/main.go": ["next/lib/lib.go"]},
    ),
    Case(
        "GOPATH, vendor and relative imports",
        {
            "src/example.com/shop/tax/rate.go": TAX,
            "src/app/main.go": USES_TAX,
            "src/app/near.go": 'package main\nimport "../example.com/shop/tax"\n',
            "new/go.mod": "module new\n",
            "new/main.go": USES_LIB,
            "new/vendor/corp.io/lib/lib.go": LIB,
        },
        imports={
            "src/app/main.go": ["src/example.com/shop/tax/rate.go"],
            "src/app/near.go": ["src/example.com/shop/tax/rate.go"],
            "new/main.go": ["new/vendor/corp.io/lib/lib.go"],
        },
    ),
    Case(
        "embedded files",
        {
            "web.go": 'package web\n//go:embed all:static "t/*.html"\nvar files embed.FS\n',
            "static/css/a.css": "a",
            "t/index.html": "a",
            "t/notes.txt": "a",
        },
        uses=("web.go -> static/css/a.css", "web.go -> t/index.html"),
        absent=("web.go -> t/notes.txt",),
    ),
    Case(
        "an interface without a name, in a value",
        {
            **MODULE,
            "tax/rate.go": TAX,
            "main.go": USES_TAX + "var open = make(map[string]interface{ Close() error })\n",
        },
        uses=("main.go:main -> tax/rate.go:Rate",),
    ),
    Case(
        "a syntax error, and types that go round in circles",
        {
            **MODULE,
            "tax/rate.go": TAX,
            "main.go": USES_TAX + "func broken( {\n\tif {\nfunc after() { tax.Rate() }\n",
            "loop.go": "package main\ntype A struct{ B }\ntype B struct{ A }\ntype C = D\ntype D = C\n"
            "var x = x.y\nfunc f(a A, c C) { a.No(); c.No(); x.No() }\n",
        },
        uses=("main.go:main -> tax/rate.go:Rate", "main.go:after -> tax/rate.go:Rate"),
    ),
    *(
        Case(
            f"go.mod with {name}",
            {"go.mod": manifest, "tax/rate.go": TAX, "main.go": USES_TAX},
            imports={"main.go": ["tax/rate.go"]},
        )
        for name, manifest in MANIFESTS.items()
    ),
]
