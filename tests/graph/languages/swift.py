from tests.graph.languages import Case

PACKAGE = """let package = Package(name: "Shop", targets: [\r
  // .target(name: "Core", path: "Old"),\r
  .target(name: "shop-core", dependencies: [.target(name: "Other")], path: "Code/core", exclude: ["Draft"]),\r
  .target(name: "Other"),\r
  .testTarget(name: "CoreTests", dependencies: ["shop-core"]),\r
])\r
"""
TARGETS = {
    "Code/core/Cart.swift": "public struct Cart {}\nstruct Inner {}\n",
    "Code/core/Draft/Cart.swift": "public struct Cart {}\n",
    "Code/core/Unused.swift": "public struct Unused {}\n",
    "Sources/Other/Plain.swift": "import shop_core\nlet a = Cart(), b = Inner()\n",
    "Sources/Other/None.swift": "let c = Cart()\n",
    "Tests/CoreTests/CartTests.swift": "@testable import shop_core\nlet a = Inner(), b = shop_core.Cart()\n",
}

CASES = [
    *(
        Case(
            f"targets of a Package.swift in {encoding}",
            {**TARGETS, "Package.swift": PACKAGE.encode(encoding)},
            imports={"Sources/Other/Plain.swift": ["Code/core/Cart.swift"]},
            uses=tuple(f"Tests/CoreTests/CartTests.swift -> Code/core/Cart.swift:{name}" for name in ("Inner", "Cart")),
            absent=(
                "Sources/Other/Plain.swift -> Code/core/Cart.swift:Inner",
                "Sources/Other/None.swift -> Code/core/Cart.swift",
            ),
        )
        for encoding in ("utf-8-sig", "utf-16")
    ),
    Case(
        "a malformed manifest, and a module that another passes on",
        {
            "Package.swift": '.target(name: "A", path: ',
            "Sources/A/A.swift": "public func a() {}\npublic func b() {}\n",
            "Sources/B/Exports.swift": "@_exported import A\n",
            "Sources/C/All.swift": "import B\nlet x = a()\n",
            "Sources/C/One.swift": "import func A.a\nlet y = a(), z = b()\n",
        },
        uses=("Sources/C/All.swift -> Sources/A/A.swift:a", "Sources/C/One.swift -> Sources/A/A.swift:a"),
        absent=("Sources/C/One.swift -> Sources/A/A.swift:b",),
    ),
    Case(
        "an Xcode project",
        {
            "My App.xcodeproj/project.pbxproj": "",
            "My App/Views/Home.swift": "class Home { let model = Model() }\n",
            "Shared/Model.swift": "struct Model {}\n",
            "My AppTests/HomeTests.swift": "@testable import My_App\nlet home = Home()\n",
        },
        imports={"My AppTests/HomeTests.swift": ["My App/Views/Home.swift"]},
        uses=("My App/Views/Home.swift -> Shared/Model.swift:Model",),
    ),
    Case(
        "private names stay in their file",
        {
            "a.swift": "private func helper() {}\nstruct S {}\nprivate extension S {\n  func hide() {}\n"
            "}\nlet limit = 1\n",
            "b.swift": "fileprivate func helper() {}\nfunc b() { helper() }\n",
            "c.swift": "func c(s: S, limit: Int) { helper(); s.hide(); print(limit: limit) }\n",
        },
        uses=("b.swift:b -> b.swift:helper", "c.swift:c -> a.swift:S"),
        absent=("b.swift -> a.swift", "c.swift -> b.swift", "c.swift -> a.swift:S.hide", "c.swift -> a.swift:limit"),
    ),
    Case(
        "extensions and protocols",
        {
            "Cart.swift": "class Cart {\n  var total = 0\n  enum Kind { case big, small(size: Int) }\n}\n",
            "Logs.swift": "protocol Logs {}\nextension Logs {\n  func log() {}\n}\n",
            "Cart+Pay.swift": "extension Cart: Logs {\n  init(n: Int) {}\n  func pay() { log(total) }\n}\n",
            "Cart+Idle.swift": "extension Cart {\n  func idle() {}\n}\nextension Cart.Kind {\n"
            "  var label: Int { 1 }\n}\n",
            "Text.swift": "extension String {\n  func shout() {}\n}\n",
            "Use.swift": "func use(text: String) {\n  let cart = Cart(n: 1)\n  cart.pay()\n"
            "  cart.log()\n  text.shout()\n}\n",
            "Kind.swift": "func kind(k: Cart.Kind?, name: String) { k?.label; Cart.Kind.big }\n",
        },
        uses=(
            *(f"Use.swift:use -> Cart+Pay.swift:Cart.{name}" for name in ("pay", "init")),
            *(
                "Use.swift -> Cart.swift:Cart",
                "Use.swift -> Logs.swift:Logs.log",
                "Use.swift -> Text.swift:String.shout",
            ),
            *("Cart+Pay.swift:Cart.pay -> Cart.swift:Cart.total", "Cart+Pay.swift:Cart.pay -> Logs.swift:Logs.log"),
            *("Kind.swift -> Cart+Idle.swift:Cart.Kind.label", "Kind.swift -> Cart.swift:Cart.Kind.big"),
            "Cart+Idle.swift -> Cart.swift:Cart",
        ),
        absent=("Use.swift -> Cart+Idle.swift", "Kind.swift -> Text.swift", "Kind.swift -> Cart+Pay.swift"),
    ),
    Case(
        "receivers",
        {
            "Db.swift": """class Db {
                  static func open() throws -> Db { Db() }
                  func a() {}
                  func b() {}
                  func c() {}
                  func count() {}
                }""",
            "App.swift": """class App: Db {
                  #if DEBUG
                  let db: Db? = nil
                  #endif
                  override func c() {}
                  func run(all: [Db], url: URL) {
                    guard let opened = try? Db.open() else { return }
                    opened.a()
                    if let db { db.b() }
                    all.forEach { db in db.count() }
                    all.count
                    url.count()
                  }
                }""",
        },
        uses=(
            *(f"App.swift:App.run -> Db.swift:Db.{name}" for name in ("open", "a", "b")),
            *("App.swift:App.c -> Db.swift:Db.c", "App.swift:App.run -> ?count"),
        ),
        absent=("App.swift -> Db.swift:Db.count",),
    ),
    Case(
        "an escaped name, and a method that returns Self",
        {
            "Base.swift": "class Base {\n  func with() -> Self { self }\n}\n",
            "Sub.swift": "class Sub: Base {\n  static let `default` = Sub()\n  func go() {}\n}\nlet S = Sub.default\n",
            "u.swift": "func u() { S.with().go() }\n",
        },
        uses=("u.swift:u -> Base.swift:Base.with", "u.swift:u -> Sub.swift:Sub.go"),
    ),
    Case(
        "a syntax error and a cycle",
        {
            "a.swift": "class A: B {\n  func ok() { gone() }\n}\nfunc bad( {\n",
            "b.swift": "class B: A {}\nextension {\n",
        },
        uses=("a.swift:A -> b.swift:B",),
        defines=("a.swift:A.ok",),
    ),
    Case(
        "a block that is not closed",
        {"a.swift": "class K {\n  func a() {\n    if x {\n  }\n  func b() {}\n}\nclass L {}\n"},
        defines=("a.swift:K.b", "a.swift:L"),
    ),
]
