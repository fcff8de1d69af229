from tests.graph.languages import Case


def package(name, more=""):
    return f'[package]\nname = "{name}"\nedition = "2021"\n{more}'


SHOP = {"Cargo.toml": package("shop")}
TAX = {"tax/Cargo.toml": package("tax"), "tax/src/lib.rs": "pub fn rate() {}\n"}
NEEDS_TAX = package("shop", '[dependencies]\ntax = { path = "tax" }\n')
DOCUMENTATION = "    /// See https://example.com/ // and more\n" * 60

MANIFESTS = {
    "a BOM and CRLF": b"\xef\xbb\xbf" + NEEDS_TAX.replace("\n", "\r\n").encode(),
    "UTF-16": NEEDS_TAX.encode("utf-16"),
    "Latin-1 comments": b"# caf\xe9\n" + NEEDS_TAX.encode(),
    "a table of its own": package("shop", "[target.'cfg(unix)'.dev-dependencies.tax]\npath = '.\\tax' # here\n"),
    "TOML 1.1": package("shop", '[dependencies]\ntax = {\n  path = "tax", # here\n  features = [\n "a"],\n}\n'),
    "a merge conflict": NEEDS_TAX + '<<<<<<< HEAD\nlog = "1"\n=======\nlog = "2"\n>>>>>>> other\n',
    "values of the wrong type": 'lib = 1\nbin = [1]\npatch = {a = {b = {package = []}}}\ntarget = [""]\n' + NEEDS_TAX,
}

CASES = [
    Case(
        "modules in files, folders and inline",
        {
            **SHOP,
            "src/lib.rs": "mod a;\nmod b;\nmod inline { pub mod deep; }\nmod r#type;\n",
            "src/a.rs": "mod util;\npub fn f() { util::g(); self::util::h(); crate::inline::deep::d(); }\n",
            "src/a/util.rs": "pub fn g() { super::super::b::util::g() }\npub fn h() {}\n",
            "src/b/mod.rs": "pub mod util;\n",
            "src/b/util.rs": "pub fn g() {}\n",
            "src/inline/deep.rs": "pub fn d() { super::super::a::f() }\n",
            "src/type.rs": "use super::a::f;\n",
            "src/util.rs": "pub fn g() {}\n",
        },
        imports={
            "src/lib.rs": ["src/a.rs", "src/b/mod.rs", "src/inline/deep.rs", "src/type.rs"],
            "src/a.rs": ["src/a/util.rs"],
            "src/type.rs": ["src/a.rs"],
        },
        uses=(
            *(f"src/a.rs:f -> src/{name}" for name in ("a/util.rs:g", "a/util.rs:h", "inline/deep.rs:d")),
            "src/a/util.rs:g -> src/b/util.rs:g",
            "src/inline/deep.rs:d -> src/a.rs:f",
        ),
        absent=("src/a.rs -> src/util.rs", "src/a.rs -> src/lib.rs"),
    ),
    Case(
        "modules loaded by path, one for each platform",
        {
            **SHOP,
            "src/lib.rs": "mod sys;\nfn f() { sys::imp::open() }\n",
            "src/sys.rs": '#[cfg_attr(unix, path = "../os/unix.rs")]\n// or\n#[cfg_attr(windows, path = "win.rs")]\n'
            'pub mod imp;\nfn shared() {}\n#[path = "gen"]\nmod made { mod table; }\n',
            "os/unix.rs": "mod fd;\npub fn open() { super::shared() }\n",
            "os/fd.rs": "use crate::f;\n",
            "src/win.rs": "pub fn open() {}\n",
            "src/gen/table.rs": "",
        },
        imports={"src/sys.rs": ["os/unix.rs", "src/win.rs", "src/gen/table.rs"], "os/unix.rs": ["os/fd.rs"]},
        uses=(
            "src/lib.rs:f -> os/unix.rs:open",
            "src/lib.rs:f -> src/win.rs:open",
            "os/unix.rs:open -> src/sys.rs:shared",
            "os/fd.rs -> src/lib.rs:f",
        ),
    ),
    Case(
        "use trees, renames, globs and re-exports",
        {
            **SHOP,
            "src/lib.rs": "mod api;\nmod cart;\nmod tax;\nmod user;\npub use api::*;\n",
            "src/api.rs": "pub use crate::cart::{total as sum, Kind};\n",
            "src/cart.rs": "pub fn total() {}\npub fn other() {}\npub enum Kind { Big, Small }\n",
            "src/tax.rs": "pub fn rate() {}\npub const TOP: u8 = 1;\n",
            "src/user.rs": "use crate::{sum, tax::{self, TOP as MOST}, Kind::*};\n"
            "fn f() { sum(); tax::rate(); match MOST { Big => {} } }\n",
        },
        imports={"src/user.rs": ["src/lib.rs", "src/tax.rs"]},
        uses=tuple(
            f"src/user.rs:f -> src/{name}"
            for name in ("cart.rs:total", "api.rs:sum", "tax.rs:rate", "tax.rs:TOP", "cart.rs:Kind.Big")
        ),
        absent=("src/user.rs -> src/cart.rs:other", "src/user.rs -> src/cart.rs:Kind.Small"),
    ),
    Case(
        "an import holds only in its module or function, and is private to it",
        {
            **SHOP,
            "src/lib.rs": "mod a;\nmod b;\nmod c;\nuse a::run;\nfn own() {}\n"
            "fn local() { use b::run; run() }\nfn outer() { run() }\n"
            "mod tests { use super::*; fn t() { run(); own() } }\nmod apart { fn t() { run(); own() } }\n",
            "src/a.rs": "use crate::b::drop;\npub fn run() {}\n",
            "src/b.rs": "pub fn run() {}\npub fn drop() {}\n",
            "src/c.rs": "use crate::a::*;\nfn f() { drop(run) }\n",
        },
        uses=(
            "src/lib.rs:local -> src/b.rs:run",
            *(f"src/{user} -> src/a.rs:run" for user in ("lib.rs:outer", "lib.rs:tests.t", "c.rs:f")),
            "src/lib.rs:tests.t -> src/lib.rs:own",
        ),
        absent=(
            *(f"src/lib.rs:{user} -> src/a.rs" for user in ("local", "apart.t")),
            "src/lib.rs:outer -> src/b.rs",
            "src/lib.rs:apart.t -> src/lib.rs:own",
            "src/c.rs -> src/b.rs",
        ),
    ),
    Case(
        "a module, a function, a macro and a variable of one name",
        {
            **SHOP,
            "src/lib.rs": "mod parse;\npub use parse::parse;\nuse parse::write;\n"
            'fn call() { parse() }\nfn print() { write!(out, "") }\n'
            "fn path(parse: u8) { let tree = parse::Tree::new(); tree.walk() }\n"
            "fn hidden(v: V) { if let Some((write, _)) = v { write() } }\n",
            "src/parse.rs": "pub fn parse() {}\npub fn write() {}\npub struct Tree;\n"
            "impl Tree { pub fn new() -> Self { Tree } pub fn walk(&self) {} }\n",
        },
        uses=("src/lib.rs:call -> src/parse.rs:parse", "src/lib.rs:path -> src/parse.rs:Tree.walk"),
        absent=(
            "src/lib.rs:path -> src/parse.rs:parse",
            *(f"src/lib.rs:{user} -> src/parse.rs" for user in ("print", "hidden")),
        ),
    ),
    Case(
        "libraries are not matched by name",
        {
            "Cargo.toml": package("shop", '[dependencies]\ntax = "1"\n'),
            **TAX,
            "src/lib.rs": "mod io;\nmod user;\n",
            "src/io.rs": "pub fn copy() {}\npub fn record() {}\n",
            "src/user.rs": "use std::io;\nuse tax::rate;\nfn f(c: stats::Client) { io::copy(); rate(); c.record() }\n",
        },
        imports={"src/user.rs": []},
        absent=("src/user.rs -> src/io.rs", "src/user.rs -> tax/src/lib.rs", "src/user.rs -> ?record"),
    ),
    Case(
        "a workspace, with inherited, renamed and patched dependencies",
        {
            "Cargo.toml": '[workspace]\n[workspace.dependencies]\nlevy = { package = "tax", path = "tax" }\n'
            '[patch.crates-io]\nfork = { path = "fork" }\n',
            **TAX,
            "app/Cargo.toml": package(
                "app", '[dependencies]\nlevy.workspace = true\nfork = "1"\nshop-core = { path = "../core" }\n'
            ),
            "app/src/main.rs": "use ::levy::rate;\nfn main() { rate(); fork::f(); kernel::k(); "
            "kernel::again::rate() }\n",
            "core/Cargo.toml": package("shop-core", '[lib]\nname = "kernel"\npath = "k.rs"\n[dependencies.tax]\n')
            + 'path = "../tax"\n',
            "core/k.rs": "pub extern crate tax as again;\npub fn k() {}\n",
            "fork/Cargo.toml": package("fork"),
            "fork/src/lib.rs": "pub fn f() {}\n",
        },
        imports={"app/src/main.rs": ["tax/src/lib.rs"], "core/k.rs": ["tax/src/lib.rs"]},
        uses=tuple(
            f"app/src/main.rs:main -> {name}"
            for name in ("tax/src/lib.rs:rate", "fork/src/lib.rs:f", "core/k.rs:k", "core/k.rs:again")
        ),
    ),
    Case(
        "tests, examples and binaries are crates of their own",
        {
            "Cargo.toml": package("my-shop"),
            "src/lib.rs": "pub fn open() {}\npub fn setup() {}\n",
            "src/bin/tool.rs": "fn setup() {}\nfn main() { my_shop::open(); crate::setup() }\n",
            "src/new.rs": "use crate::open;\n",
            "examples/demo.rs": "use my_shop::open;\nfn main() { open() }\n",
            "tests/cart.rs": "mod common;\nfn setup() {}\n#[test]\nfn works() { common::start() }\n",
            "tests/common/mod.rs": "pub fn start() { crate::setup(); my_shop::open() }\n",
        },
        uses=(
            *(
                f"{user} -> src/lib.rs:open"
                for user in ("src/bin/tool.rs", "src/new.rs", "examples/demo.rs:main", "tests/common/mod.rs")
            ),
            "tests/cart.rs:works -> tests/common/mod.rs:start",
            "tests/common/mod.rs -> tests/cart.rs:setup",
        ),
        absent=("src/bin/tool.rs -> src/lib.rs:setup", "tests/common/mod.rs -> src/lib.rs:setup"),
    ),
    Case(
        "the 2015 edition",
        {
            "Cargo.toml": '[package]\nname = "shop"\n[dependencies]\ntax = { path = "tax" }\n',
            "tax/Cargo.toml": package("tax"),
            "tax/src/lib.rs": "#[macro_export]\nmacro_rules! rate { () => {} }\n",
            "src/lib.rs": "#[macro_use]\nextern crate tax;\nmod a;\nmod b;\n",
            "src/a.rs": "use b::g;\nfn f() { g(); rate!() }\n",
            "src/b.rs": "pub fn g() {}\n",
        },
        uses=("src/a.rs:f -> src/b.rs:g", "src/a.rs:f -> tax/src/lib.rs:rate"),
    ),
    Case(
        "impl blocks in other files, through declared and constructed types",
        {
            **SHOP,
            "src/lib.rs": "mod bill;\nmod total;\nmod user;\n"
            "pub struct Cart { pub next: Option<Box<Cart>>, pub id: u8 }\n",
            "src/total.rs": "impl<'a> crate::Cart {\n    pub async fn open() -> std::io::Result<Self> { todo!() }\n"
            "    pub fn total(&self) { self.id; }\n}\n",
            "src/bill.rs": "struct Cart;\nimpl Cart { fn total(&self) {} }\n",
            "src/user.rs": "use crate::Cart;\ntype Shared = Arc<Cart>;\nimpl Cart { fn own(&self) { self.total() } }\n"
            "fn declared<'a>(c: &'a mut Shared) { c.total() }\nfn literal() { let c = Cart { id: 1 }; c.total() }\n"
            "async fn returned() { Cart::open().await?.total() }\nfn unwrapped(c: Cart) { c.next.unwrap().total() }\n"
            "fn matched(c: Cart) { if let Some(n) = &c.next { n.total() } }\nfn unknown() { all(|c| c.total()) }\n",
        },
        uses=(
            *(
                f"src/user.rs:{caller} -> src/total.rs:crate.Cart.total"
                for caller in ("Cart.own", "declared", "literal", "returned", "unwrapped", "matched")
            ),
            "src/user.rs:literal -> src/lib.rs:Cart.id",
            "src/total.rs:crate.Cart.total -> src/lib.rs:Cart.id",
            "src/user.rs:unknown -> ?total",
        ),
        absent=("src/user.rs -> src/bill.rs",),
    ),
    Case(
        "a trait and its derive macro, and an alias with an impl",
        {
            "lib.rs": "mod api;\nuse api::{Id, Taxed};\nfn bound<T: Taxed>(id: Id) {}\n"
            "#[derive(Taxed)]\nstruct Cart;\n",
            "api.rs": "pub trait Taxed {}\n#[proc_macro_derive(Taxed)]\npub fn derive() {}\n"
            "pub type Id = u8;\nimpl Taxed for Id {}\n",
        },
        uses=("lib.rs:bound -> api.rs:Taxed", "lib.rs:bound -> api.rs:Id", "lib.rs:Cart -> api.rs:derive"),
        absent=("lib.rs:bound -> api.rs:derive",),
    ),
    Case(
        "traits, bounds and Deref",
        {
            **SHOP,
            "src/lib.rs": "mod disk;\nmod user;\npub struct Disk;\npub trait Named { fn name(&self) {} }\n"
            "pub trait Store: Named { fn get(&self); fn all(&self) {} }\npub trait Shout { fn shout(&self) {} }\n",
            "src/disk.rs": "use crate::*;\nimpl Store for Disk { fn get(&self) {} }\npub struct Cached(Disk);\n"
            "impl std::ops::Deref for Cached { type Target = Disk; }\nimpl Store for (u8, u8) { fn get(&self) {} }\n",
            "src/user.rs": "use crate::{disk::Cached, Disk, Shout as _, Store};\nfn provided(d: Disk) { d.all() }\n"
            "fn bound<S: Store>(s: S) { s.get() }\nfn object(s: Box<dyn Store>) { s.name() }\n"
            "fn pointer(c: Cached) { c.get() }\nfn named() { <Disk as Store>::all() }\n"
            "fn added(s: String) { s.shout() }\nstruct Opening;\nimpl Future for Opening { type Output = Disk; }\n"
            "async fn awaited(o: Opening) { o.await.get() }\n",
        },
        uses=(
            *(f"src/disk.rs:{holder}.get -> src/lib.rs:Store.get" for holder in ("Disk", "impl")),
            "src/disk.rs:Disk -> src/lib.rs:Disk",
            *(f"src/user.rs:{caller} -> src/lib.rs:Store.all" for caller in ("provided", "named")),
            "src/user.rs:bound -> src/lib.rs:Store.get",
            "src/user.rs:object -> src/lib.rs:Named.name",
            *(f"src/user.rs:{caller} -> src/disk.rs:Disk.get" for caller in ("pointer", "awaited")),
            "src/user.rs:added -> ?shout",
        ),
    ),
    Case(
        "macros, and names in their arguments",
        {
            **SHOP,
            "src/lib.rs": "#[macro_use]\nmod macros;\nmod cart;\nmod user;\n",
            "src/macros.rs": "macro_rules! check { ($a:expr) => { $crate::cart::audit($a) } }\n",
            "src/cart.rs": "macro_rules! matches { () => {} }\nmacro_rules! shared { () => {} }\n"
            "pub(crate) use shared;\n"
            "pub const MOST: u8 = 1;\npub fn audit() {}\npub fn width() {}\npub struct Cart { pub id: u8 }\n"
            "impl Cart { pub fn total(&self) {} pub fn clear(&self) {} }\n",
            "src/user.rs": "use crate::cart::{self, width, Cart, MOST};\nfn f() {\n"
            '    check!(Cart::default().total(), Cart { id: 1 }, "{MOST:width$}", width = 3);\n'
            "    cart::shared!(|c: &mut Cart| c.clear());\n    matches!(a, b);\n}\n",
        },
        uses=(
            "src/macros.rs:check -> src/cart.rs:audit",
            "src/user.rs:f -> src/macros.rs:check",
            *(
                f"src/user.rs:f -> src/cart.rs:{name}"
                for name in ["Cart.total", "Cart.id", "Cart.clear", "MOST", "shared"]
            ),
        ),
        absent=("src/user.rs:f -> src/cart.rs:matches", "src/user.rs:f -> src/cart.rs:width"),
    ),
    Case(
        "items inside macros",
        {
            **SHOP,
            "src/lib.rs": "cfg_if::cfg_if! {\n    if #[cfg(unix)] { mod unix; pub use unix::*; }\n"
            "    else { cfg_net! { mod other; pub use other::*; note!(); } }\n}\n"
            "thread_local! { static DEPTH: u8 = 0; }\n"
            f"cfg_io! {{\n{DOCUMENTATION}    struct Out;\n}}\n"
            "table! { a => 1 }\nfn f() { open(DEPTH) }\n",
            "src/unix.rs": "pub fn open() {}\n",
            "src/other.rs": "pub fn open() {}\n",
        },
        uses=tuple(f"src/lib.rs:f -> src/{name}" for name in ("unix.rs:open", "other.rs:open", "lib.rs:DEPTH")),
        defines=("src/lib.rs:Out",),
    ),
    Case(
        "items that macros define",
        {
            **SHOP,
            "src/lib.rs": "mod route;\nuse route::*;\nfn f(r: Router, m: Mode) { get(); r.post(); helper() }\n"
            "check!(works, || get());\n",
            "src/route.rs": "macro_rules! verb {\n    ($name:ident) => { pub fn $name() {} };\n}\n"
            "macro_rules! show {\n    ($name:ident, $n:expr) => { print($name) };\n}\n"
            "verb!(\n    /// Gets.\n    get\n);\nshow!(helper, 1);\npub struct Router;\nimpl Router { verb!(post); }\n"
            "bitflags! { pub struct Mode: u8 { const READ = 1; } }\n",
        },
        uses=(
            *(f"src/lib.rs:f -> src/route.rs:{name}" for name in ("get", "Router.post", "Mode")),
            "src/lib.rs:works -> src/route.rs:get",
        ),
        absent=("src/lib.rs -> src/route.rs:helper",),
    ),
    Case(
        "procedural macros",
        {
            "Cargo.toml": NEEDS_TAX,
            "tax/Cargo.toml": package("tax"),
            "tax/src/lib.rs": "#[proc_macro_derive(Taxed, attributes(rate))]\npub fn derive() {}\n"
            "#[proc_macro_attribute]\npub fn traced() {}\nenum Kind { Taxed }\nuse Kind::Taxed;\n",
            "src/lib.rs": "use tax::{traced, Taxed};\n#[derive(Clone, Taxed)]\nstruct Cart;\nfn test() {}\n"
            "#[cfg(test)]\n#[test]\n#[traced]\nfn f() {}\n",
        },
        uses=(
            "src/lib.rs:Cart -> tax/src/lib.rs:derive",
            "src/lib.rs:f -> tax/src/lib.rs:traced",
        ),
        absent=("src/lib.rs:f -> src/lib.rs:test", "src/lib.rs -> tax/src/lib.rs:Kind.Taxed"),
    ),
    Case(
        "included files",
        {
            **SHOP,
            "src/lib.rs": '\ninclude!("../gen/table.rs");\nconst HELP: &str = include_str!("help.txt");\n'
            '// include_str!("old.txt")\nfn f() { look() }\n',
            "gen/table.rs": "fn look() {}\n",
            "src/help.txt": "a",
            "src/old.txt": "a",
        },
        imports={"src/lib.rs": ["gen/table.rs", "src/help.txt"]},
        uses=("src/lib.rs:f -> gen/table.rs:look",),
    ),
    Case(
        "a syntax error, and names that go round in circles",
        {
            "lib.rs": '#[path = "lib.rs"] mod me;\nmod a;\nmod b;\npub use a::*;\npub use b::*;\n'
            "use ;\nuse {self, *};\n",
            "a.rs": "pub use crate::b::{X, *};\npub type T = T;\npub fn real() {}\nimpl X { fn f(t: T) { t.no() } }\n",
            "b.rs": "pub use crate::a::{X, *};\nfn broken( {\n    if {\nfn after() { real() }\n",
        },
        uses=("b.rs:after -> a.rs:real",),
    ),
    *(
        Case(
            f"Cargo.toml with {name}",
            {"Cargo.toml": manifest, **TAX, "src/lib.rs": "use tax::rate;\n"},
            imports={"src/lib.rs": ["tax/src/lib.rs"]},
        )
        for name, manifest in MANIFESTS.items()
    ),
]
