from tests.graph.languages import Case

CASES = [
    Case(
        "top-level names through every form of import",
        {
            "tax.kt": "package shop\nconst val RATE = 1\nfun rate() = 1\nprivate fun hidden() = 1\n"
            "typealias Bag = Cart\n",
            "cart.kt": "package shop\nclass Cart {\n  fun add() {}\n}\n",
            "same.kt": 'package shop\nfun f(bag: Bag) {\n  rate()\n  hidden()\n  bag.add()\n  println("$RATE")\n}\n',
            "named.kt": "import shop.rate\nfun g() = rate()\n",
            "alias.kt": "import shop.rate as r\nfun h() = r()\n",
            "star.kt": "import shop.*\nval all = listOf(::rate)\n",
            "full.kts": "shop.rate()",
            "blind.kt": "fun i() = rate()\n",
        },
        imports={name: ["tax.kt"] for name in ("named.kt", "alias.kt", "star.kt")},
        uses=(
            *(f"{name} -> tax.kt:rate" for name in ("same.kt", "named.kt", "alias.kt", "star.kt", "full.kts")),
            "same.kt:f -> tax.kt:RATE",
            "same.kt:f -> cart.kt:Cart.add",
        ),
        absent=("blind.kt -> tax.kt", "same.kt -> tax.kt:hidden"),
    ),
    Case(
        "extensions go by scope and receiver",
        {
            "Cart.kt": "package shop\nopen class Cart {\n  fun size() = 1\n  fun own() = 1\n}\nclass Big : Cart()\n"
            "class Other\n",
            "ext.kt": "package ext\nimport shop.Cart\nfun Cart.total() = size() + this.own()\n"
            "fun String.slug() = this\n"
            "val Cart.empty: Boolean\n  get() = total() == 0\nfun <T> T.log() = 1\n",
            "other.kt": "package ext\nfun shop.Other.total() = 1\n",
            "use.kt": "import ext.*\nimport shop.*\nfun a(cart: Big?) = cart?.total()\n"
            "fun b(name: String) = name.slug()\n"
            "fun c(cart: Cart) = cart.empty\nfun d(cart: Cart) = cart.log()\nfun e() = all.map { it.total() }\n",
            "named.kt": "import ext.slug\nfun f(name: String) = name.slug()\n",
            "blind.kt": "fun g(name: String) = name.slug()\n",
        },
        imports={"named.kt": ["ext.kt"]},
        uses=(
            "ext.kt:Cart.total -> Cart.kt:Cart.size",
            "ext.kt:Cart.total -> Cart.kt:Cart.own",
            "ext.kt:Cart.empty -> ext.kt:Cart.total",
            "use.kt:a -> ext.kt:Cart.total",
            "use.kt:b -> ext.kt:String.slug",
            "use.kt:c -> ext.kt:Cart.empty",
            "use.kt:d -> ext.kt:T.log",
            "use.kt:e -> ?total",
            "named.kt:f -> ext.kt:String.slug",
        ),
        absent=("use.kt:a -> other.kt", "blind.kt -> ext.kt", "blind.kt -> ?slug"),
    ),
    Case(
        "companions, objects and an extension inside a class",
        {
            "Cart.kt": "package shop\nclass Cart {\n  fun add() {}\n  infix fun join(other: Cart) {}\n"
            "  companion object {\n"
            "    fun of(): Cart = Cart()\n    const val MOST = 1\n  }\n}\n",
            "Key.kt": "package shop\nclass Key {\n  companion object Factory {\n    fun make() {}\n  }\n}\n"
            "object Log {\n  fun say() {}\n}\n",
            "Use.kt": "import shop.Cart\nimport shop.Cart.Companion.MOST\nimport shop.Log.say\nclass Use {\n"
            "  private fun Cart.twice() = add()\n  fun f() {\n    val cart = Cart.of()\n    cart.twice()\n"
            "    cart join cart\n"
            "    shop.Key.Factory.make()\n    say(MOST)\n  }\n}\n",
        },
        imports={"Use.kt": ["Cart.kt", "Key.kt"]},
        uses=(
            *(f"Use.kt:Use.f -> Cart.kt:Cart.{name}" for name in ("of", "MOST", "join")),
            "Use.kt:Use.f -> Key.kt:Key.make",
            "Use.kt:Use.f -> Key.kt:Log.say",
            "Use.kt:Use.f -> Use.kt:Use.Cart.twice",
            "Use.kt:Use.Cart.twice -> Cart.kt:Cart.add",
        ),
    ),
    Case(
        "constructors, properties, bases and annotations",
        {
            "Repo.kt": "interface Repo {\n  fun load()\n}\nannotation class Slow\n",
            "Service.kt": "@Slow\nclass Service<T>(\n  private val repo: Repo,\n) : Repo {\n"
            "  override fun load() = repo.load()\n}\n",
            "use.kt": "fun a() = Service<Int>(repo = x).load()\nfun repo() {}\nfun b() = object : Repo {\n"
            "  override fun load() {}\n}\n",
        },
        uses=(
            "Service.kt:Service -> Repo.kt:Slow",
            "Service.kt:Service.load -> Repo.kt:Repo.load",
            "Service.kt:Service.constructor -> Service.kt:Service.repo",
            "use.kt:a -> Service.kt:Service.constructor",
            "use.kt:a -> Service.kt:Service.load",
            "use.kt -> Repo.kt:Repo.load",
        ),
        absent=("use.kt:a -> use.kt:repo",),
    ),
    Case(
        "Java and Kotlin see each other",
        {
            "a/User.java": "package a;\npublic class User {\n  public String getName() {}\n  public void save() {}\n"
            "}\n",
            "a/util.kt": "package a\nfun greet(user: User) = user.name\nfun User.twice() = save()\n",
            "a/named.kt": '@file:JvmName("Tools")\npackage a\nfun tool() {}\n',
            "a/Cart.kt": "package a\nclass Cart(val size: Int) {\n  companion object {\n"
            "    fun of(): Cart = Cart(1)\n  }\n}\n"
            "object Log {\n  fun say() {}\n}\n",
            "b/Use.java": "package b;\nimport a.*;\nimport static a.Tools.tool;\nclass Use {\n  void f(User user) {\n"
            "    UtilKt.greet(user); UtilKt.twice(user); tool();\n"
            "    Cart.Companion.of().getSize(); Log.INSTANCE.say();\n  }\n}\n",
        },
        uses=(
            "a/util.kt:greet -> a/User.java:User.getName",
            "a/util.kt:User.twice -> a/User.java:User.save",
            *(f"b/Use.java:Use.f -> a/util.kt:{name}" for name in ("greet", "User.twice")),
            *(f"b/Use.java:Use.f -> a/Cart.kt:{name}" for name in ("Cart.of", "Cart.size", "Log.say")),
            "b/Use.java:Use.f -> a/named.kt:tool",
        ),
    ),
    Case(
        "one function in two build modules",
        {
            "one/src/main/a/run.kt": "package a\nfun run() {}\n",
            "one/src/test/a/RunTest.kt": "package a\nfun test() = run()\n",
            "two/src/main/a/run.kt": "package a\nfun run() {}\n",
        },
        uses=("one/src/test/a/RunTest.kt -> one/src/main/a/run.kt:run",),
        absent=("one/src/test/a/RunTest.kt -> two/src/main/a/run.kt",),
    ),
    Case(
        "a syntax error, a BOM and CRLF",
        {
            "tax.kt": "\ufeffpackage shop\r\nfun rate() = 1\r\n",
            "broken.kt": "import shop.rate\nfun before() = rate()\nfun bad( {\n}\nfun after() = 1\n",
        },
        imports={"broken.kt": ["tax.kt"]},
        uses=("broken.kt:before -> tax.kt:rate",),
        defines=("broken.kt:after",),
    ),
    Case(
        "a broken member leaves the rest of its class",
        {
            "tax.kt": "fun rate() = 1\nfun other() = 1\n",
            "A.kt": "class A {\n  fun bad() {\n    rate(\n  }\n\n  @Test\n  fun good() = other()\n}\nclass B\n",
        },
        uses=("A.kt:A.bad -> tax.kt:rate", "A.kt:A.good -> tax.kt:other"),
        defines=("A.kt:B",),
    ),
    Case(
        "layouts that the grammar stumbles on",
        {
            "A.kt": "class A { companion object { fun of() = 1 } }\ninterface I { fun f() }\nenum class E { X, Y }\n"
            "@Target\nannotation class Slow\nclass Late\nprivate constructor(val x: Int) {\n  fun f() {}\n}\n",
            "use.kt": "class Use { @Slow fun `it works`() { A.of() } }",
        },
        uses=("use.kt:Use.`it works` -> A.kt:A.of", "use.kt -> A.kt:Slow"),
        defines=("A.kt:I.f", "A.kt:E.Y", "A.kt:Late.x", "A.kt:Late.f"),
    ),
    Case(
        "annotated declarations are not taken for infix calls",
        {
            "A.kt": '@Retention(RUNTIME) @Target(FUNCTION) public annotation class Slow\n@Suppress("x")\nfun one() {}\n'
            '@Slow\nprivate fun two() {}\n@Slow data object Three\n@Named("x") val four = 1\n',
        },
        defines=("A.kt:Slow", "A.kt:one", "A.kt:two", "A.kt:Three", "A.kt:four"),
    ),
    Case(
        "scope functions, a companion's base and a private overload",
        {
            "Cart.kt": "class Cart {\n  var size = 0\n  fun add() {}\n  fun pay() {}\n  fun drop() {}\n}\n"
            "interface Factory {\n  fun make()\n}\nfun log() {}\nprivate fun log(n: Int) {}\n",
            "Use.kt": "class Use {\n  fun f() {\n    val cart = Cart().apply {\n      size = 1\n      add()\n"
            "      log()\n    }\n"
            "    cart.pay()\n    with(cart) { drop() }\n  }\n  companion object : Factory {\n"
            "    override fun make() {}\n  }\n}\n",
        },
        uses=(
            *(f"Use.kt:Use.f -> Cart.kt:{name}" for name in ("Cart.size", "Cart.add", "Cart.pay", "Cart.drop", "log")),
            "Use.kt:Use.make -> Cart.kt:Factory.make",
        ),
    ),
    Case(
        "an expect and its actual",
        {
            "lib/src/commonMain/Clock.kt": "package a\nexpect class Clock\n",
            "lib/src/jvmMain/Clock.kt": "package a\nactual class Clock\n",
            "lib/src/commonMain/use.kt": "package a\nfun f(clock: Clock) {}\n",
        },
        uses=tuple(f"lib/src/commonMain/use.kt -> lib/src/{name}Main/Clock.kt:Clock" for name in ("common", "jvm")),
    ),
]
