from tests.graph.languages import Case

TAX = "namespace Shop.Core;\npublic class Tax {\n  public const int Rate = 1;\n  public static int Of() => 1;\n}\n"
CALL = "class Use {\n  int F() => Tax.Of();\n}\n"
PROJECT = (
    '<Project>\r\n<!-- <Using Include="Old" /> -->\r\n<ItemGroup><Using Include="Shop.Core" /></ItemGroup></Project>'
)


def project_using(name, manifest, content):
    files = {"lib/Tax.cs": TAX, "lib/Old.cs": TAX.replace("Shop.Core", "Old"), "app/App.csproj": "", "app/Use.cs": CALL}
    return Case(
        name,
        {**files, manifest: content},
        uses=("app/Use.cs -> lib/Tax.cs:Tax.Of",),
        absent=("app/Use.cs -> lib/Old.cs",),
    )


CASES = [
    Case(
        "every way to name a type",
        {
            "Tax.cs": TAX,
            "Unused.cs": "namespace Shop.Core { class Unused {} }\n",
            "Using.cs": "using System;\nusing Shop.Core;\nnamespace A;\n" + CALL,
            "Relative.cs": "namespace Shop.Web {\nusing Core;\n" + CALL + "}\n",
            "Inner.cs": "namespace Shop { namespace Core.Tests {\n" + CALL + "} }\n",
            "Static.cs": "using static Shop.Core.Tax;\nclass B { int F() => Of() + Rate; }\n",
            "Alias.cs": "using T = Shop.Core.Tax;\nclass C { int F() => T.Of(); }\n",
            "Space.cs": "using N = Shop.Core;\nclass D { int F() => N.Tax.Of(); }\n",
            "Full.cs": "class E { int F() => global::Shop.Core.Tax.Of(); }\n",
            "Partly.cs": "namespace Shop.Web;\nclass G { int F() => Core.Tax.Of(); }\n",
            "Blind.cs": "using Shop;\n" + CALL,
        },
        imports={f"{name}.cs": ["Tax.cs"] for name in ("Using", "Relative", "Static", "Alias")},
        uses=(
            *(f"{name}.cs -> Tax.cs:Tax.Of" for name in ("Using", "Relative", "Inner", "Static", "Alias", "Space")),
            *(f"{name}.cs -> Tax.cs:Tax.Of" for name in ("Full", "Partly")),
            "Static.cs:B.F -> Tax.cs:Tax.Rate",
        ),
        absent=("Blind.cs -> Tax.cs", "Using.cs -> Unused.cs"),
    ),
    Case(
        "a using alone ties a file to its namespace",
        {"Tax.cs": TAX, "Shim.cs": "namespace System;\nclass Shim {}\n", "Use.cs": "using System;\nusing Shop.Core;\n"},
        imports={"Use.cs": ["Tax.cs"]},
    ),
    Case(
        "several namespaces in a file",
        {
            "A.cs": "namespace A { class Base {} }\n",
            "B.cs": "namespace B { class Base {} }\n",
            "Both.cs": "namespace A {\n  class X : Base {}\n}\nnamespace B {\n  class Y : Base {}\n}\n",
            "Use.cs": "using B;\nclass Use {\n  Y y;\n  X x;\n}\n",
        },
        imports={"Use.cs": ["Both.cs"]},
        uses=("Both.cs:X -> A.cs:Base", "Both.cs:Y -> B.cs:Base", "Use.cs -> Both.cs:Y"),
        absent=("Both.cs:X -> B.cs:Base", "Both.cs:Y -> A.cs:Base", "Use.cs -> Both.cs:X"),
    ),
    Case(
        "a global using holds in its own project",
        {
            "lib/Tax.cs": TAX,
            "app/App.csproj": "",
            "app/Usings.cs": "global using Shop.Core;\n",
            "app/deep/Use.cs": CALL,
            "other/Other.csproj": "",
            "other/Use.cs": CALL,
        },
        uses=("app/deep/Use.cs -> lib/Tax.cs:Tax.Of", "app/deep/Use.cs -> app/Usings.cs"),
        absent=("other/Use.cs -> lib/Tax.cs",),
    ),
    project_using("a using in the project file, with a BOM", "app/App.csproj", "\ufeff" + PROJECT),
    project_using("a using in Directory.Build.props, in UTF-16", "Directory.Build.props", PROJECT.encode("utf-16")),
    project_using(
        "a removed using, in a project file that is cut off",
        "app/App.csproj",
        "<Project><Using Include='Old;Shop.Core'/><Using Remove='Old'/><Using Incl",
    ),
    Case(
        "partial classes",
        {
            "One.cs": "namespace A;\npartial class Cart : Base {\n  Item item;\n  void One() => Two();\n}\n",
            "Two.cs": "namespace A;\npartial class Cart {\n  public void Two() { item.Use(); this.Shared(); }\n}\n",
            "Rest.cs": "namespace A;\nclass Item {\n  public void Use() {}\n}\nclass Base {\n"
            "  protected void Shared() {}\n}\n",
            "Else.cs": "namespace B;\npartial class Cart {\n  public void Two() {}\n}\n",
            "Use.cs": "using A;\nclass Use { void F(Cart cart) => cart.Two(); }\n",
        },
        uses=(
            "One.cs:Cart.One -> Two.cs:Cart.Two",
            "Two.cs:Cart.Two -> Rest.cs:Item.Use",
            "Two.cs:Cart.Two -> Rest.cs:Base.Shared",
            "Use.cs -> Two.cs:Cart.Two",
        ),
        absent=("Use.cs -> Else.cs", "One.cs -> Else.cs"),
    ),
    Case(
        "extension methods go by scope and receiver",
        {
            "Cart.cs": "interface ICart {}\nclass Cart : ICart {\n  public void Pay() {}\n}\nclass Other {}\n",
            "Ext.cs": "namespace Ext;\nstatic class E {\n  public static Cart Fill(this ICart cart) => null;\n"
            "  public static void AddShop(this IServiceCollection all) {}\n"
            "  public static void Slug(this string text) {}\n"
            "  public static void Log<T>(this T any) {}\n}\n",
            "Rival.cs": "namespace Ext;\nstatic class R {\n  public static void Fill(this Other other) {}\n}\n",
            "Use.cs": "using Ext;\nclass Use {\n  void F(Cart cart, IServiceCollection all, string text) {\n"
            "    cart?.Fill().Pay(); all.AddShop(); text.Slug(); cart.Log();\n  }\n"
            "  void G() => Run(x => x.Slug());\n}\n",
            "Blind.cs": "class Blind { void F(string text) => text.Slug(); }\n",
        },
        uses=(
            *(f"Use.cs:Use.F -> Ext.cs:E.{name}" for name in ("Fill", "AddShop", "Slug", "Log")),
            "Use.cs:Use.F -> Cart.cs:Cart.Pay",
            "Use.cs:Use.G -> ?Slug",
        ),
        absent=("Use.cs -> Rival.cs", "Blind.cs -> Ext.cs", "Blind.cs -> ?Slug"),
    ),
    Case(
        "attributes without their suffix",
        {
            "Attribute.cs": "namespace A;\nclass AuditAttribute {\n  public AuditAttribute(int n) {}\n}\n",
            "Audit.cs": "namespace A;\nclass Audit {}\n",
            "Use.cs": "using A;\nclass Use {\n  [Audit(1)]\n  void F() {}\n  [A.AuditAttribute]\n  void G() {}\n"
            "  Audit h;\n}\n",
        },
        uses=(
            "Use.cs:Use.F -> Attribute.cs:AuditAttribute.AuditAttribute",
            "Use.cs:Use.G -> Attribute.cs:AuditAttribute",
        ),
        absent=("Use.cs:Use.F -> Audit.cs", "Use.cs:Use.h -> Attribute.cs"),
    ),
    Case(
        "members through declared, constructed and awaited types",
        {
            "Cart.cs": "class Cart {\n  public Cart() {}\n  public int Size { get; set; }\n"
            + "".join(f"  public void {name}() {{}}\n" for name in "ABCDEFG")
            + "}\n",
            "Use.cs": """class Use(Cart given) {
  Cart Cart { get; }
  Task<Cart> Load() => null;
  Cart Make() => new();
  void Fill() { var cart = new Cart { Size = 1 }; cart.A(); }
  async void Run(object any, List<Cart> all) {
    given.B(); Cart.C();
    var loaded = await Load(); loaded.D();
    if (any is Cart cart) cart.E();
    ((Cart)any).F();
    all.First().G();
  }
}
""",
        },
        uses=(
            *(f"Use.cs:Use.Fill -> Cart.cs:Cart.{name}" for name in ("Cart", "Size", "A")),
            *(f"Use.cs:Use.Run -> Cart.cs:Cart.{name}" for name in "BCDEF"),
            "Use.cs:Use.Make -> Cart.cs:Cart.Cart",
            "Use.cs -> ?G",
        ),
        absent=("Use.cs -> Cart.cs:Cart.G",),
    ),
    Case(
        "one qualified name in two projects",
        {
            **{f"{name}/{name}.csproj": "" for name in ("One", "Two")},
            **{f"{name}/Tax.cs": TAX for name in ("One", "Two")},
            "One/Use.cs": "using Shop.Core;\n" + CALL,
            "App/App.csproj": '<ProjectReference Include="..\\Two\\Two.csproj" />',
            "App/Use.cs": "using Shop.Core;\n" + CALL,
        },
        imports={"One/Use.cs": ["One/Tax.cs"], "App/Use.cs": ["Two/Tax.cs"]},
    ),
    Case(
        "both branches of a condition, and a syntax error",
        {
            "Tax.cs": TAX,
            "If.cs": "using Shop.Core;\nclass If {\n#if A\n  int F() => Tax.Rate;\n#else\n  int F() => Tax.Of();\n"
            "#endif\n}\n",
            "Broken.cs": "using Shop.Core;\nclass Broken {\n  int F() { return Tax.Of( ; }\n  void After() {}\n}\n",
        },
        uses=("If.cs -> Tax.cs:Tax.Rate", "If.cs -> Tax.cs:Tax.Of", "Broken.cs -> Tax.cs:Tax"),
        defines=("Broken.cs:Broken.After",),
    ),
    Case(
        "aliases and static usings in the project file, and an extension block",
        {
            "Tax.cs": TAX,
            "Ext.cs": "static class Ext {\n  extension(string text) {\n    public int Slug() => 1;\n  }\n}\n",
            "App.csproj": '<Using Include="Shop.Core.Tax" Static="true"/>\n'
            '<Using Include="Shop.Core.Tax">\n  <Alias>T</Alias>\n</Using>',
            "Use.cs": "class Use {\n  int F(string text) => Of() + T.Rate + text.Slug();\n"
            "  Task<Use> Load() => null;\n  void Add() {}\n  async void G() { (await Load()).Add(); }\n}\n",
        },
        uses=(
            *(f"Use.cs:Use.F -> {name}" for name in ("Tax.cs:Tax.Of", "Tax.cs:Tax.Rate", "Ext.cs:Ext.Slug")),
            "Use.cs:Use.G -> Use.cs:Use.Add",
        ),
    ),
]
