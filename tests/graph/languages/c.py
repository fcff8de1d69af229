import json

from tests.graph.languages import Case

TWO_HEADERS = {"a/conf.h": "", "b/conf.h": "", "app/main.c": '#include "conf.h"\n'}
CMAKE = (
    "# include_directories(a)\r\nTARGET_INCLUDE_DIRECTORIES(app\r\n"
    "  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/b>)\r\n"
)
COMMAND = {"directory": "/else where/build", "file": "../app/main.c"}
BUILD_FILES = {
    "CMake with a BOM": ("CMakeLists.txt", CMAKE.encode("utf-8-sig")),
    "CMake in UTF-16": ("CMakeLists.txt", CMAKE.encode("utf-16")),
    "CMake in a folder": ("app/CMakeLists.txt", 'include_directories("${CMAKE_CURRENT_SOURCE_DIR}/../b")\n'),
    "Make": ("Makefile", "CFLAGS = -O2 \\\n  -I./b -Ia\n"),
    "Meson": ("meson.build", "inc = include_directories('b', 'a')\n"),
    "compile flags": ("compile_flags.txt", "-I\nb\n"),
    "a command": ("compile_commands.json", json.dumps([{**COMMAND, "command": 'cc -I"/else where/b" -c x'}])),
    "arguments": ("compile_commands.json", json.dumps([{**COMMAND, "arguments": ["cc", "-I/else where/b"]}, 3, {}])),
}

CASES = [
    *(
        Case(f"the include path from {how}", {**TWO_HEADERS, name: text}, imports={"app/main.c": ["b/conf.h"]})
        for how, (name, text) in BUILD_FILES.items()
    ),
    Case(
        "malformed build files",
        {
            "compile_commands.json": "[{",
            "CMakeLists.txt": "include_directories(",
            "m.c": "#include <x.h>",
            "include/x.h": "",
        },
        imports={"m.c": ["include/x.h"]},
    ),
    Case(
        "includes without a build file",
        {
            "include/lib/api.h": "",
            "src/unix/internal.h": "",
            "src/win/internal.h": "",
            "src/compat/time.h": "",
            "src/util.h": "",
            "src/dead.h": "",
            "src/win.h": "",
            "vendor/zip/config.h": "",
            "src/unix/core.c": """#include <lib/api.h>
                #include <time.h>
                #  include "internal.h" // why
                #include "../util.h"
                #include "config.h"
                /* #include "dead.h" */
                const char *text = "#include <dead.h>";
                #if 0
                #include "dead.h"
                #elif defined(_WIN32)
                #include "win.h"
                #endif
                """,
        },
        imports={"src/unix/core.c": ["include/lib/api.h", "src/unix/internal.h", "src/util.h", "src/win.h"]},
    ),
    Case(
        "a call reaches the declaration and the body",
        {
            "all.h": '#include "tax.h"\n#include "all.h"\n',
            "tax.h": "char **rate(int x);\nint other(void);\nextern int table[];\n",
            "tax.c": '#include "tax.h"\nint table[] = {1};\nchar **\nrate(int x) { return 0; }\nint other(void) {}\n',
            "test_tax.c": '#include "all.h"\nint main(void) { int other = 1; rate(table[other]); }\n',
            "inner.c": "void run(void) { extern int other(void); other(); }\n",
        },
        uses=(
            "test_tax.c:main -> tax.h:rate",
            "test_tax.c:main -> tax.c:rate",
            "test_tax.c:main -> tax.c:table",
            "tax.c:rate -> tax.h:rate",
            "inner.c:run -> tax.c:other",
        ),
        absent=("test_tax.c -> tax.c:other", "test_tax.c -> tax.h:other", "tax.h -> tax.c"),
    ),
    Case(
        "static functions and a library's names stay apart",
        {
            "api.h": "int step(void);\n",
            "a.c": "static int step(void) { return 1; }\nint read(void) { return step(); }\n",
            "b.c": "static int step(void);\nint b(void) { return step() + read(); }\nint step(void) { return 2; }\n",
            "c.c": '#include "api.h"\nint c(void) { return step(); }\n',
            "d.cc": "namespace { int step() { return 3; } }\n",
        },
        uses=("a.c:read -> a.c:step", "b.c:b -> b.c:step", "c.c:c -> api.h:step"),
        absent=("a.c -> b.c", "b.c -> a.c", "c.c -> a.c", "c.c -> b.c", "c.c -> d.cc"),
    ),
    Case(
        "a body for each platform",
        {
            "io.h": "void poll_once(void);\n",
            "unix/poll.c": '#include "io.h"\nvoid poll_once(void) {}\n',
            "win/poll.c": '#include "io.h"\nvoid poll_once(void) {}\n',
            "tool/own.c": "void poll_once(void) {}\n",
            "unix/loop.c": '#include "io.h"\nvoid loop(void) { poll_once(); }\n',
            "main.c": '#include "io.h"\nint main(void) { poll_once(); }\n',
        },
        uses=("unix/loop.c -> unix/poll.c:poll_once", "main.c -> unix/poll.c:poll_once", "main.c -> win/poll.c"),
        absent=("unix/loop.c -> win/poll.c", "main.c -> tool/own.c"),
    ),
    Case(
        "macros",
        {
            "m.h": """#ifndef M_H
                #define M_H
                #define LIMIT 3
                #define FAST
                void fail(int), x(void);
                #define CHECK(x) /* a
                  comment */ do { if (!(x)) \\
                  fail(LIMIT); } while (0)
                #endif""",
            "u.c": '#include "m.h"\nvoid f(void) {\n#ifdef FAST\n  CHECK(1);\n#endif\n}\n',
        },
        uses=("u.c:f -> m.h:CHECK", "u.c:f -> m.h:FAST", "m.h:CHECK -> m.h:fail", "m.h:CHECK -> m.h:LIMIT"),
        absent=("m.h:CHECK -> m.h:x",),
    ),
    Case(
        "macros that confuse the grammar",
        {
            "e.h": "#define LIB_API\n#define TEST_CASE(name) void name(void)\n",
            "api.h": """#include "e.h"
                BEGIN_DECLS
                LIB_API const thing_t *one(void);
                LIB_API DEPRECATED("no") int two(void) NOTHROW;
                BOOL WINAPI three(HANDLE h);
                EXPORT(int) four(void);
                struct s { COMMON_FIELDS
                  FILE *file; };
                struct t {
                  COMMON_FIELDS
                  MORE_FIELDS
                };
                enum { ONLY };
                WRAP(one) WRAP(two)
                int six(char *) __THROW __nonnull ((1));
                PyAPI_FUNC(int) _Py_NO_RETURN seven(void);
                int eight OF((int a, int b));
                typedef int (WINAPI *five)(void);
                DECLARE_KIND(unsigned char, 1);
                END_DECLS""",
            "w.hpp": "class LIB_API NO_DISCARD Widget final : public Base {\n"
            " Q_OBJECT\n public:\n LIB_API Widget();\n int n;\n};",
            "t.c": '#include "api.h"\nTEST_CASE(one) {\n  FOR_EACH(x, y) { one(); }\n}\n',
        },
        defines=(
            *(
                f"api.h:{name}"
                for name in ("one", "two", "three", "four", "five", "six", "seven", "eight", "s.file", "t", "ONLY")
            ),
            "w.hpp:Widget.Widget",
        ),
        uses=("api.h:one -> e.h:LIB_API", "t.c:TEST_CASE_one -> api.h:one", "t.c:TEST_CASE_one -> e.h:TEST_CASE"),
    ),
    Case(
        "branches that split a statement, and a syntax error",
        {
            "a.h": "int a(void);\nint b(void);\n",
            "x.c": '#include "a.h"\nint f(void) {\n#if A\nif (a()) {\n#else\nif (b()) {\n#endif\n}\n}\n'
            "int g(void) {}\n",
            "y.c": 'int ok(void) { return 1; }\nint bad( {\n#include "a.h"\n#endif\n#else\n#define\n/* open',
        },
        defines=("x.c:g", "y.c:ok"),
        imports={"y.c": ["a.h"]},
        uses=("x.c:f -> a.h:a", "x.c:f -> a.h:b"),
    ),
    Case(
        "structs, typedefs and enums",
        {
            "t.h": """typedef struct { int x; } point;
                typedef struct node_s { point at; void (*visit)(int); } node;
                typedef struct hidden hidden_t;
                typedef enum { RED, BLUE } colour;
                struct other { int x; };""",
            "u.c": """#include "t.h"
                struct hidden { int secret; };
                int f(node *n, hidden_t *h) { n->visit(RED); return n->at.x + h->secret; }""",
        },
        uses=tuple(f"u.c:f -> {end}" for end in ("t.h:point.x", "t.h:node_s.visit", "t.h:RED", "u.c:hidden.secret")),
        absent=("u.c -> t.h:other.x", "u.c -> t.h:BLUE"),
    ),
    Case(
        "namespaces",
        {
            "n.h": """namespace a::b { inline namespace v1 { int f(); } int g(); int h(); }
                namespace c { int f(); int sort(); enum class E { X }; enum P { Y }; }
                int f();""",
            "n.cc": '#include "n.h"\nnamespace a { namespace b { int f() { return g(); } } }\n'
            "int c::f() { return ::f(); }",
            "qualified.cc": '#include "n.h"\nint m() { std::sort(c::E::X, c::P::Y); return a::b::f(); }',
            "using.cc": """#include "n.h"
                using namespace a; using namespace b; using c::sort; namespace z = a::b;
                int m() { return g() + sort() + z::h(); }""",
        },
        uses=(
            *(f"qualified.cc:m -> {end}" for end in ("n.h:a.b.f", "n.cc:a.b.f", "n.h:c.E.X", "n.h:c.Y")),
            *(f"using.cc:m -> n.h:{name}" for name in ("a.b.g", "c.sort", "a.b.h")),
            "n.cc:a.b.f -> n.h:a.b.g",
            "n.cc:c.f -> n.h:f",
        ),
        absent=("qualified.cc -> n.h:c.f", "qualified.cc -> n.h:f", "qualified.cc -> n.h:c.sort", "using.cc -> n.cc"),
    ),
    Case(
        "a namespace that a macro opens",
        {
            "l.h": "#define LIB_BEGIN namespace lib { inline namespace v2 {\nLIB_BEGIN\nnamespace in { "
            "int g(); }\nint f();",
            "u.cc": '#include "l.h"\nusing namespace lib::in;\nint m() { return lib::f() + g(); }\n',
        },
        uses=("u.cc:m -> l.h:f", "u.cc:m -> l.h:in.g"),
    ),
    Case(
        "classes and members outside them",
        {
            "s.h": """namespace geo {
                struct Base { virtual int area(); int id; };
                struct Pen { void draw(); void lift(); };
                template <class T> class Box : public Base {
                 public: Box(int); int area() override; auto pen() -> Pen&; std::unique_ptr<Pen> own; };
                struct Other { int area(); };
                }""",
            "s.cc": """#include "s.h"
                using namespace geo;
                template <class T> int Box<T>::area() { this->own->lift(); return id; }
                template <class T> geo::Box<T>::Box(int) {}""",
            "u.cc": """#include "s.h"
                int m() { geo::Box<int> box(1); box.pen().draw(); return box.area(); }
                void made() { auto pen = std::make_unique<geo::Pen>(); pen->lift(); }
                template <class T> void any(T *list) { lookup()->area(); std::string s; s.draw(); }""",
        },
        uses=(
            *(f"u.cc:m -> s.h:geo.{name}" for name in ("Box.area", "Pen.draw", "Box.Box")),
            *(f"s.cc:Box.area -> s.h:geo.{name}" for name in ("Box.area", "Pen.lift", "Base.id")),
            "u.cc:m -> s.cc:Box.area",
            "u.cc:made -> s.h:geo.Pen.lift",
            "s.h:geo.Box.area -> s.h:geo.Base.area",
            "u.cc:any -> ?area",
        ),
        absent=("u.cc -> s.h:geo.Other.area", "u.cc:any -> s.h", "u.cc -> ?draw"),
    ),
    Case(
        "an inline overload in a header that is not included",
        {
            "a.h": "int show(int);\n",
            "b.h": '#include "a.h"\ninline int show(char) { return 1; }\n',
            "u.cc": '#include "a.h"\nint m() { return show(1); }\n',
        },
        uses=("u.cc:m -> a.h:show",),
        absent=("u.cc -> b.h",),
    ),
    Case(
        "a test of a fixture, saved in UTF-16",
        {
            "f.h": "struct Db { void open(); };\nclass DbTest { protected: Db db; };\n",
            "f_test.cc": '#include "f.h"\r\nTEST_F(DbTest, Opens) {\r\n  db.open();\r\n}\r\n'.encode("utf-16"),
        },
        uses=("f_test.cc:DbTest.TEST_F_Opens -> f.h:Db.open",),
    ),
    Case(
        "a block that is not closed",
        {
            "a.c": "int a(void) {\n  if (x) {\n  f();\n}\n\nint b(void) {\n  return 1;\n}\n",
            "b.c": "int a( {\n}\n\nint b(void) {\n  return 1;\n}\n",
            "c.cc": "namespace n {\nint a() {\n  if (x) {\n  f();\n}\nclass K {\n public:\n  int m();\n};\n}\n",
        },
        defines=("a.c:b", "b.c:b", "c.cc:n.K.m"),
    ),
]
