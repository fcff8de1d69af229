from tests.graph.languages import Case

COMPOSER = '{\r\n"autoload": {"psr-4": {"App\\\\": ["gone/", "src/"]}}\r\n}\r\n'
TWINS = {
    "src/Db/Link.php": "<?php namespace App\\Db; class Link {}",
    "old/Link.php": "<?php namespace App\\Db; class Link {}",
    "old/main.php": "<?php use App\\Db\\Link;",
}

CASES = [
    Case(
        "every form of use",
        {
            "Tax.php": "<?php namespace Shop\\Money; class Tax { const RATE = 1; static function of() {} }",
            "Fee.php": "<?php namespace Shop\\Money; class Fee {}",
            "fn.php": "<?php namespace Shop\\Money; function round() {} const CENT = 1;",
            "plain.php": "<?php use Shop\\Money\\Tax; Tax::of();",
            "alias.php": "<?php use Shop\\Money\\Tax as T; T::of();",
            "space.php": "<?php use Shop\\Money; Money\\Tax::of();",
            "full.php": "<?php namespace Other; \\Shop\\Money\\Tax::of();",
            "inner.php": "<?php namespace Shop; Money\\Tax::of();",
            "same.php": "<?php namespace Shop\\Money; Tax::of(); namespace\\round(Tax::RATE);",
            "group.php": "<?php use Shop\\{Money\\Tax as T, Money\\Fee, function Money\\round, const Money\\CENT};\n"
            "T::of(round(CENT));",
        },
        imports={"group.php": ["Tax.php", "Fee.php", "fn.php"], "alias.php": ["Tax.php"]},
        uses=(
            *(
                f"{name}.php -> Tax.php:Tax.of"
                for name in ("plain", "alias", "space", "full", "inner", "same", "group")
            ),
            *("group.php -> fn.php:round", "group.php -> fn.php:CENT"),
            *("same.php -> fn.php:round", "same.php -> Tax.php:Tax.RATE"),
        ),
    ),
    Case(
        "a library's name gives no edge, and only functions and constants fall back",
        {
            "g.php": "<?php class Logger { function record() {} } function helper() {} define('DEBUG', 1);",
            "a.php": "<?php namespace A; use Psr\\Logger; function f(Logger $l) { $l->record(); helper(DEBUG); }",
            "b.php": "<?php namespace B; new Logger(); function f($any) { $any->record(); }",
        },
        uses=("a.php:f -> g.php:helper", "a.php:f -> g.php:DEBUG", "b.php:f -> ?record"),
        absent=("a.php -> g.php:Logger", "a.php -> g.php:Logger.record", "a.php -> ?record", "b.php -> g.php"),
    ),
    *(
        Case(
            f"PSR-4 from a composer.json in {encoding}",
            {**TWINS, "composer.json": COMPOSER.encode(encoding)},
            imports={"old/main.php": ["src/Db/Link.php"]},
        )
        for encoding in ("utf-8-sig", "utf-16")
    ),
    *(
        Case(
            f"the nearest wins with the manifest {text}",
            {**TWINS, "composer.json": text},
            {"old/main.php": ["old/Link.php"]},
        )
        for text in ("{", '{"autoload": {"psr-4": {"App": 3}, "psr-0": []}}')
    ),
    Case(
        "traits, bases and receivers",
        {
            "Logs.php": "<?php namespace A; trait Logs { function log() {} }",
            "Base.php": "<?php namespace A; class Base { static $count; function log() {} function save() {} }",
            "Db.php": """<?php namespace A;
                class Db { function __construct() {} function a(): static {} function b() {} function c() {}
                  function d() {} function e() {} function f() {} }""",
            "Mark.php": "<?php namespace A; class Mark {} enum Size { case Big; }",
            "Cart.php": """<?php namespace A;
                #[Mark] class Cart extends Base {
                  use Logs;
                  private ?Db $typed;
                  /** @var Db */
                  private $documented;
                  public function __construct(private Db $promoted, Db $given) { $this->set = $given; }
                  function save() {
                    $this->log(self::$count, b: Size::Big);
                    parent::save();
                    $this->typed?->a()->b();
                    $this->documented->c();
                    $this->promoted->d();
                    $this->set->e();
                    $db = new Db;
                    return fn() => $db->f(new Db());
                  }
                }""",
        },
        uses=(
            *(f"Cart.php:Cart.save -> Db.php:Db.{name}" for name in (*"abcdef", "__construct")),
            *(f"Cart.php:Cart.save -> Base.php:Base.{name}" for name in ("save", "count")),
            *(
                "Cart.php:Cart.save -> Logs.php:Logs.log",
                "Cart.php:Cart -> Mark.php:Mark",
                "Cart.php -> Mark.php:Size.Big",
            ),
        ),
        absent=("Cart.php -> Base.php:Base.log",),
    ),
    Case(
        "fluent and magic methods",
        {
            "Base.php": "<?php class Base { function with(): static {} }",
            "Sub.php": "<?php class Sub extends Base { function go() {} function __invoke() {} }",
            "u.php": "<?php $sub = new Sub(); $sub->with()->go(); $sub();",
        },
        uses=("u.php -> Sub.php:Sub.go", "u.php -> Sub.php:Sub.__invoke"),
    ),
    Case(
        "require and include",
        {
            **dict.fromkeys(("app/a.php", "b.php", "lib/c.php", "app/d.php", "app/e.php"), "<?php"),
            "app/main.php": """<p><?php require_once __DIR__ . '/a.php';
                include(dirname(__FILE__, 2) . "/b.php");
                require 'lib/c.php'; include_once "d.php"; require $folder . 'e.php'; ?></p>""",
        },
        imports={"app/main.php": ["app/a.php", "b.php", "lib/c.php", "app/d.php"]},
    ),
    Case(
        "several namespaces in a file, and an anonymous class",
        {
            "two.php": "<?php\nnamespace A {\n class One {}\n}\nnamespace B {\n class Two { function go() {} }\n}",
            "u.php": "<?php new A\\One; function f() { return new class extends B\\Two { function x() { "
            "$this->go(); } }; }",
            "wrong.php": "<?php new A\\Two;",
        },
        uses=("u.php -> two.php:One", "u.php:f -> two.php:Two.go"),
        absent=("wrong.php -> two.php",),
    ),
    Case(
        "a syntax error and a cycle",
        {
            "A.php": "<?php namespace N; use N\\B; class A extends B { function ok() { $this->x(); } }\n"
            "function bad( {",
            "B.php": "<?php namespace N; class B extends A {}",
        },
        imports={"A.php": ["B.php"]},
        defines=("A.php:A.ok",),
    ),
    Case(
        "a block that is not closed",
        {"a.php": "<?php\nclass K {\n  function a() {\n    if ($x) {\n  }\n  function b() {}\n}\nclass L {}\n"},
        defines=("a.php:K.b", "a.php:L"),
    ),
]
