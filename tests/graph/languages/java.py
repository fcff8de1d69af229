from tests.graph.languages import Case

TAX = (
    "package shop;\npublic class Tax {\n  public static final int RATE = 1;\n  public static int of() {}\n"
    "  public int add() {}\n}\n"
)
UTIL = "package a;\npublic class Util {\n  public static void run() {}\n}\n"
CALLER = "package a;\nclass Main {\n  void go() { Util.run(); }\n}\n"
POM = (
    "<project>\r\n<!-- <artifactId>old</artifactId> -->\r\n<dependency><artifactId>new</artifactId></dependency>\r\n"
    "</project>\r\n"
)


def twins(name, manifest, content):
    files = {f"{module}/src/main/java/a/Util.java": UTIL for module in ("old", "new")}
    files |= {f"{module}/{manifest}": "" for module in ("old", "new")}
    return Case(
        name,
        {**files, f"app/{manifest}": content, "app/src/main/java/a/Main.java": CALLER},
        uses=("app/src/main/java/a/Main.java -> new/src/main/java/a/Util.java:Util.run",),
        absent=("app/src/main/java/a/Main.java -> old/src/main/java/a/Util.java",),
    )


CASES = [
    Case(
        "every way to name a class",
        {
            "shop/Tax.java": TAX,
            "shop/Unused.java": "package shop;\nclass Unused {}\n",
            "test/shop/Same.java": "package shop;\nclass Same { int f() { return Tax.of(); } }\n",
            "Single.java": "import shop.Tax;\nclass Single { int f() { return Tax.of(); } }\n",
            "Star.java": "import java.util.*;\nimport shop.*;\nclass Star { int f() { return Tax.of(); } }\n",
            "Static.java": "import static shop.Tax.of;\nclass Static { int f() { return of(); } }\n",
            "Statics.java": "import static shop.Tax.*;\nclass Statics { int f() { return of() + RATE; } }\n",
            "Full.java": "class Full { int f() { return shop.Tax.of(); } }\n",
            "Blind.java": "class Blind { int f() { return Tax.of(); } }\n",
        },
        imports={f"{name}.java": ["shop/Tax.java"] for name in ("Single", "Star", "Static", "Statics")},
        uses=(
            *(f"{name}.java:{name}.f -> shop/Tax.java:Tax.of" for name in ("Single", "Star", "Static", "Full")),
            "test/shop/Same.java:Same.f -> shop/Tax.java:Tax.of",
            "Statics.java -> shop/Tax.java:Tax.RATE",
        ),
        absent=("Blind.java -> shop/Tax.java", "Single.java -> shop/Tax.java:Tax.add"),
    ),
    Case(
        "a library's name gives no edge",
        {
            "a/List.java": "package a;\nclass List { void record() {} }\n",
            "a/T.java": "package a;\nclass T {}\n",
            "a/Use.java": "package a;\nimport java.util.List;\nclass Use<T> {\n"
            "  void f(List<T> list) { list.record(); }\n}\n",
        },
        imports={"a/Use.java": []},
        absent=("a/Use.java -> a/List.java", "a/Use.java -> a/T.java", "a/Use.java -> ?record"),
    ),
    Case(
        "methods through declared, constructed, returned and cast types",
        {
            "Cart.java": "class Cart extends Base {\n"
            + "".join(f"  void {name}() {{}}\n" for name in "abcdefghij")
            + "  String name(int x) {}\n  Cart name() {}\n}\n",
            "Base.java": "class Base {\n  void inherited() {}\n}\n",
            "Use.java": """class Use {
  Cart field;
  Cart make() {}
  <T extends Cart> void run(Cart given, Object any, T bound, java.util.List<Cart> all) {
    given.a(); this.field.b(); make().c(); given.inherited();
    var made = new Cart(); made.d();
    ((Cart) any).e();
    if (any instanceof Cart cart) cart.f();
    bound.g();
    given.name().h();
    all.forEach(Cart::i);
    all.get(0).j();
  }
}
""",
        },
        uses=(
            *(f"Use.java:Use.run -> Cart.java:Cart.{name}" for name in "abcdefghi"),
            "Use.java -> Base.java:Base.inherited",
            "Use.java -> ?j",
        ),
        absent=("Use.java -> Cart.java:Cart.j",),
    ),
    Case(
        "a local hides a field but not a method, and only in its block",
        {
            "A.java": "class A {\n  void a() {}\n}\n",
            "B.java": "class B {\n  void a() {}\n}\n",
            "Use.java": "class Use {\n  A x;\n  int size() {}\n  void one(B x, int size) { x.a(); size(); }\n"
            "  void two() { { B x = null; } x.a(); }\n}\n",
        },
        uses=(
            "Use.java:Use.one -> B.java:B.a",
            "Use.java:Use.two -> A.java:A.a",
            "Use.java:Use.one -> Use.java:Use.size",
        ),
        absent=("Use.java:Use.one -> A.java:A.a", "Use.java:Use.two -> B.java:B.a"),
    ),
    Case(
        "constructors",
        {
            "Box.java": "class Box<T> {\n  static int N;\n  Box() {}\n  int n() { return Box.N; }\n}\n",
            "Point.java": "record Point(\n  int x\n) {}\n",
            "Sub.java": "class Sub extends Box<String> {}\n",
            "Use.java": "class Use {\n  Object a() { return new Box<>(); }\n  Object b() { return f(Box::new); }\n"
            "  void c(Box<?> box) {}\n  int d() { return new Point(1).x(); }\n}\n",
        },
        uses=(
            "Use.java:Use.a -> Box.java:Box.Box",
            "Use.java:Use.b -> Box.java:Box.Box",
            "Sub.java:Sub -> Box.java:Box.Box",
            "Box.java:Box.n -> Box.java:Box.N",
            "Use.java:Use.d -> Point.java:Point.x",
            "Use.java:Use.d -> Point.java:Point.constructor",
        ),
        absent=("Use.java:Use.c -> Box.java:Box.Box",),
    ),
    Case(
        "nested, inherited and anonymous types",
        {
            "a/Outer.java": "package a;\npublic class Outer {\n  public interface Visitor {\n    void visit();\n"
            "    int DEPTH = 1;\n  }\n"
            "  void own() {}\n  class Inner {\n    void f() { Outer.this.own(); }\n  }\n}\n",
            "b/Named.java": "package b;\nimport a.Outer.Visitor;\nclass Named implements Visitor {\n"
            "  public void visit() {}\n}\n",
            "b/Sub.java": "package b;\nclass Sub extends a.Outer {\n  Object f() {\n    return new Visitor() {\n"
            "      public void visit() { int d = DEPTH; }\n    };\n  }\n}\n",
        },
        imports={"b/Named.java": ["a/Outer.java"]},
        uses=(
            "b/Named.java:Named.visit -> a/Outer.java:Outer.Visitor.visit",
            "b/Sub.java:Sub.f -> a/Outer.java:Outer.Visitor.DEPTH",
            "b/Sub.java -> a/Outer.java:Outer.Visitor.visit",
            "a/Outer.java:Outer.Inner.f -> a/Outer.java:Outer.own",
        ),
    ),
    Case(
        "annotations, enums and cases",
        {
            "Slow.java": "@interface Slow {\n  int seconds();\n}\n",
            "Color.java": "enum Color {\n  RED,\n  BLUE {\n    int hue() {}\n  };\n  int hue() {}\n}\n",
            "Use.java": "class Use {\n  static final int ONE = 1;\n  @Slow(seconds = 1)\n"
            "  void f(Color color, int n) {\n"
            "    switch (color) { case BLUE: break; }\n    switch (n) { case ONE -> Color.RED.hue(); }\n  }\n}\n",
        },
        uses=(
            "Use.java:Use.f -> Slow.java:Slow.seconds",
            "Use.java:Use.f -> Color.java:Color.BLUE",
            "Use.java:Use.f -> Color.java:Color.hue",
            "Use.java:Use.f -> Use.java:Use.ONE",
            "Color.java:Color.BLUE.hue -> Color.java:Color.hue",
        ),
    ),
    Case(
        "one qualified name in two build modules",
        {
            "one/src/main/java/a/Util.java": UTIL,
            "one/src/main/java/a/Main.java": CALLER,
            "one/src/test/java/b/UtilTest.java": "package b;\nimport a.Util;\nclass UtilTest {}\n",
            "two/src/main/java/a/Util.java": UTIL,
        },
        imports={"one/src/test/java/b/UtilTest.java": ["one/src/main/java/a/Util.java"]},
        uses=("one/src/main/java/a/Main.java -> one/src/main/java/a/Util.java:Util.run",),
        absent=("one/src/main/java/a/Main.java -> two/src/main/java/a/Util.java",),
    ),
    twins("the module that a pom names, with a BOM", "pom.xml", "\ufeff" + POM),
    twins("the module that a pom names, in UTF-16", "pom.xml", POM.encode("utf-16")),
    twins("the module that Gradle names", "build.gradle", "// project(':old')\ndependencies { api project(':new') }"),
    Case(
        "a syntax error, a cycle of bases and UTF-16",
        {
            "shop/Tax.java": TAX.encode("utf-16"),
            "Broken.java": "import shop.Tax;\nclass Broken {\n  int f() { return Tax.of( ; }\n  void after() {}\n}\n",
            "A.java": "class A extends B { void f() { g(); } }\n",
            "B.java": "class B extends A { void g() {} }\n",
        },
        imports={"Broken.java": ["shop/Tax.java"]},
        uses=("A.java -> B.java:B.g",),
        defines=("Broken.java:Broken.after",),
    ),
    Case(
        "an accessor that is generated from its field",
        {
            "User.java": "@lombok.Data\nclass User {\n  private String name;\n}\n",
            "Use.java": "class Use {\n  String f(User user) { return user.getName(); }\n}\n",
        },
        uses=("Use.java:Use.f -> User.java:User.name",),
    ),
]
