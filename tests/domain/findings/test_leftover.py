"""The rule `leftover`, in texts that no resolver reads. tests/usecases/commit has the references in code."""

import pytest

from tests.support.findings import after, named

GO_MOD = {"go.mod": "module shop\n"}
MAKEFILE = "build:\n\tcc main.c\n\nfetch:\n\tcurl x\n"
NPM = '{\n  "scripts": {\n    "lint": "eslint .",\n    "start": "node ."\n  }\n}\n'

FOUND = {
    "a method in ERB": (
        {
            "app/models/order.rb": "class Order\n  def net_total\n    1\n  end\nend\n",
            "app/views/orders/show.html.erb": "<h1>Order</h1>\n<%= @order.net_total %>\n",
            "CHANGELOG.md": "- Add `net_total`.\n",
        },
        {"app/models/order.rb": ("net_total", "subtotal")},
        ["app/views/orders/show.html.erb:2"],
    ),
    "a word that other classes have too, in a template": (
        {
            "shop/models.py": "class Order:\n    def total(self):\n        return 1\n",
            "shop/basket.py": "class Basket:\n    def total(self):\n        return 2\n",
            "templates/order.html": "{{ basket.total }}\n{{ order.total }}\n",
        },
        {"shop/models.py": ("total", "amount")},
        ["templates/order.html:2"],
    ),
    "a plain word that a Rails route has as its action": (
        {
            "config/routes.rb": "Rails.application.routes.draw do\n  get '/a' => 'pages#about'\nend\n",
            "app/controllers/pages_controller.rb": "class PagesController\n  def about\n  end\nend\n",
            "app/models/site.rb": "class Site\n  def about\n  end\nend\n",
        },
        {"app/controllers/pages_controller.rb": ("about", "story")},
        ["config/routes.rb:2"],
    ),
    "a field in a Go template": (
        GO_MOD
        | {"page.go": "package main\n\ntype Page struct {\n\tItemCount int\n}\n", "page.tmpl": "{{ .ItemCount }}\n"},
        {"page.go": ("ItemCount", "Total")},
        ["page.tmpl:1"],
    ),
    "a plain word in Blade": (
        {
            "app/Order.php": "<?php\nclass Order\n{\n    public function weight()\n    {\n    }\n}\n",
            "views/order.blade.php": "<b>{{ $order->weight() }}</b>\n<p>The weight is in grams.</p>\n",
        },
        {"app/Order.php": ("weight", "mass")},
        ["views/order.blade.php:1"],
    ),
    "a property in Razor": (
        {
            "Cart.cs": "class Cart\n{\n    public int LineCount { get; set; }\n}\n",
            "Cart.cshtml": "<b>@Model.LineCount</b>\n",
        },
        {"Cart.cs": ("LineCount", "Size")},
        ["Cart.cshtml:1"],
    ),
    "a method in Angular": (
        {
            "a.component.ts": "export class A {\n  saveDraft() {}\n}\n",
            "a.component.html": '<a (click)="saveDraft()">\n',
        },
        {"a.component.ts": ("saveDraft", "store")},
        ["a.component.html:1"],
    ),
    "a class in XML": (
        {"src/MailJob.java": "package app;\n\npublic class MailJob {\n}\n", "jobs.xml": '<job class="app.MailJob"/>\n'},
        {"src/MailJob.java": None},
        ["jobs.xml:1"],
    ),
    "a Rust function in the docs": (
        {"src/lib.rs": "pub fn read_all() {}\npub fn open() {}\n", "README.md": "Call `read_all` first.\n"},
        {"src/lib.rs": ("pub fn read_all() {}\n", "")},
        ["README.md:1"],
    ),
    "a Swift function in the docs": (
        {"Sources/A/a.swift": "public func loadImage() {}\n", "docs/usage.md": "Use `loadImage()`.\n"},
        {"Sources/A/a.swift": ("loadImage", "fetchImage")},
        ["docs/usage.md:1"],
    ),
    "a variable of the environment": (
        {
            "Main.kt": 'fun main() = println(System.getenv("QUEUE_URL"))\n',
            "deploy/app.yaml": "env:\n  - name: QUEUE_URL\n",
        },
        {"Main.kt": ("QUEUE_URL", "BROKER_URL")},
        ["deploy/app.yaml:2"],
    ),
    "an event that its listener keeps": (
        {"a.js": "bus.emit('cart-updated', cart)\n", "b.js": "bus.on('cart-updated', redraw)\n"},
        {"a.js": ("cart-updated", "cart-changed")},
        ["b.js:1"],
    ),
    "an element that a script looks for": (
        {"page.html": '<div id="side-bar"></div>\n', "page.js": "document.querySelector('#side-bar').remove()\n"},
        {"page.html": ("side-bar", "drawer")},
        ["page.js:1"],
    ),
    "a CSS variable": (
        {"theme.css": ":root {\n  --main-ink: red;\n}\n", "card.css": "a {\n  color: var(--main-ink);\n}\n"},
        {"theme.css": ("--main-ink", "--text-ink")},
        ["card.css:2"],
    ),
    "a column": (
        GO_MOD
        | {
            "schema.sql": "CREATE TABLE users (\n  last_seen TEXT\n);\n",
            "q.go": 'package q\n\nconst Q = "SELECT last_seen FROM users"\n',
        },
        {"schema.sql": ("last_seen", "seen_at")},
        ["q.go:3"],
    ),
    "a key of the source language": (
        {
            "i18n/en.json": '{\n  "cart.empty": "Empty"\n}\n',
            "i18n/de.json": '{\n  "cart.empty": "Leer"\n}\n',
            "Cart.vue": "<template>{{ $t('cart.empty') }}</template>\n",
        },
        {"i18n/en.json": ("cart.empty", "cart.none")},
        ["Cart.vue:1"],
    ),
    "a Spring route": (
        {
            "Api.java": 'class Api {\n  @GetMapping("/invoices/{id}")\n  void one() {}\n}\n',
            "web/a.ts": "fetch(`/api/invoices/${id}`)\n",
        },
        {"Api.java": ("/invoices", "/bills")},
        ["web/a.ts:1"],
    ),
    "a route without a slash": (
        {"a.controller.ts": "class A {\n  @Post('signup')\n  join() {}\n}\n", "web/a.js": "fetch('/api/signup')\n"},
        {"a.controller.ts": ("signup", "register")},
        ["web/a.js:1"],
    ),
    "a Go route with its method": (
        {
            "a.go": 'package a\n\nfunc f() {\n\tmux.HandleFunc("POST /signup", join)\n}\n',
            "a.html": '<form action="/signup">\n',
        },
        {"a.go": ("signup", "register")},
        ["a.html:1"],
    ),
    "the name of a route": (
        {"urls.py": 'URLS = [\n    path("a/", a, name="cart"),\n]\n', "a.html": "<p>Your cart</p>\n{% url 'cart' %}\n"},
        {"urls.py": ("cart", "basket")},
        ["a.html:2"],
    ),
    "a getter in Twig": (
        {
            "User.php": "<?php\nclass User\n{\n    public function getFullName() {}\n}\n",
            "a.twig": "{{ user.fullName }}\n",
        },
        {"User.php": ("getFullName", "getLabel")},
        ["a.twig:1"],
    ),
    "a Pydantic setting": (
        {"config.py": "class Settings(BaseSettings):\n    smtp_host: str\n", ".env.example": "SMTP_HOST=\n"},
        {"config.py": ("smtp_host", "mail_server")},
        [".env.example:1"],
    ),
    "a variable in Spring's settings": (
        {"application.yml": "url: ${QUEUE_URL}\n", "compose.yml": "environment:\n  QUEUE_URL: x\n"},
        {"application.yml": ("QUEUE_URL", "BROKER_URL")},
        ["compose.yml:2"],
    ),
    "a plain word after its module": (
        {"tidy/lines.py": "def wrap(text):\n    pass\n", "docs/api.md": "We wrap lines.\n::: tidy.lines.wrap\n"},
        {"tidy/lines.py": "X = 1\n"},
        ["docs/api.md:2"],
    ),
    "an object file": (
        {"Makefile": "OBJS = main.o zip.o\n", "main.c": "int a;\n", "zip.c": "int z;\n"},
        {"zip.c": None},
        ["Makefile:1"],
    ),
    "a make target": (
        {"Makefile": MAKEFILE, ".github/workflows/ci.yml": "steps:\n  - run: make fetch\n  - run: git fetch\n"},
        {"Makefile": ("fetch:", "download:")},
        [".github/workflows/ci.yml:2"],
    ),
    "an npm script": (
        {"package.json": NPM, "Dockerfile": "FROM node\nRUN npm run lint\n"},
        {"package.json": ('"lint"', '"check"')},
        ["Dockerfile:2"],
    ),
    "a source in CMake": (
        {
            "CMakeLists.txt": "add_library(x src/a.cpp src/zip.cpp)\n",
            "src/a.cpp": "int a;\n",
            "src/zip.cpp": "int z;\n",
        },
        {"src/zip.cpp": None},
        ["CMakeLists.txt:1"],
    ),
    "a Rails partial": (
        {
            "app/views/carts/_line.html.erb": "<li></li>\n",
            "app/views/carts/show.html.erb": "<%= render 'carts/line' %>\n",
        },
        {"app/views/carts/_line.html.erb": None},
        ["app/views/carts/show.html.erb:1"],
    ),
    "a moved image": (
        {"img/logo.png": "\0x", "README.md": "![](img/logo.png)\n"},
        {"img/logo.png": None, "assets/logo.png": "\0x"},
        ["README.md:1"],
    ),
    "a message in a Go test": (
        GO_MOD
        | {
            "a.go": 'package a\n\nvar E = "the port is already taken"\n',
            "b_test.go": 'package a\n\nvar want = "port is already taken"\n',
        },
        {"a.go": ("is already taken", "is in use")},
        ["b_test.go:3"],
    ),
    "markup in a test": (
        {
            "list.html": '<a class="btn btn-plain pause">\n',
            "tests/test_list.py": 'def test(page):\n    assert "btn btn-plain pause" in page\n',
        },
        {"list.html": ("btn-plain ", "")},
        ["tests/test_list.py:2"],
    ),
    "a dependency that is still imported": (
        {
            "Cargo.toml": '[package]\nname = "a"\n\n[dependencies]\nonce-cell = "1"\n',
            "src/lib.rs": "use once_cell::Lazy;\n",
        },
        {"Cargo.toml": ('once-cell = "1"\n', "")},
        ["src/lib.rs:1"],
    ),
}

LOOK_ALIKES = {
    "a name that moved": (
        {"a.py": "def net_total():\n    pass\n", "b.py": "X = 1\n", "page.html": "{{ net_total }}\n"},
        {"a.py": "Y = 1\n", "b.py": "X = 1\n\n\ndef net_total():\n    pass\n"},
    ),
    "a name that another class has too": (
        {
            "a.rb": "class A\n  def full_name\n  end\nend\n",
            "b.rb": "class B\n  def full_name\n  end\nend\n",
            "a.erb": "<%= x.full_name %>\n",
        },
        {"a.rb": ("full_name", "title")},
    ),
    "a local variable": (
        {"a.ts": "export function f() {\n  const pageSize = 1\n  return pageSize\n}\n", "a.html": "{{ pageSize }}\n"},
        {"a.ts": "export function f() {\n  const limit = 1\n  return limit\n}\n"},
    ),
    "a library's function that the code stops using": (
        {"a.py": "import os\n\nos.get_terminal_size()\n", "tests/test_a.py": "import os\n\nos.get_terminal_size()\n"},
        {"a.py": "import os\n"},
    ),
    "records": (
        {
            "app/models.py": "def old_slug():\n    pass\n",
            "app/migrations/0002_x.py": "NAME = 'old_slug'\n",
            "vendor/x/a.html": "{{ old_slug }}\n",
            "docs/upgrading.md": "Use `old_slug`.\n",
            "app.min.js": "x.old_slug()\n",
        },
        {"app/models.py": ("old_slug", "make_slug")},
    ),
    "docs that tell of the removal": (
        {"a.py": "def old_slug():\n    pass\n", "docs/api.md": "`old_slug` is deprecated.\n"},
        {"a.py": ("old_slug", "make_slug")},
    ),
    "a deleted file with a namesake": (
        {
            "a/config.yml": "a: 1\n",
            "b/config.yml": "b: 1\n",
            "b/run.sh": "cat config.yml\n",
            "run.sh": "cat b/config.yml\n",
        },
        {"a/config.yml": None},
    ),
    "a route that a client stops calling": (
        {"server.js": "app.get('/profile', show)\n", "web.js": "axios.get('/profile')\n"},
        {"web.js": ("/profile", "/account")},
    ),
    "a message that another file still gives": (
        {
            "a.py": "A = 'no such user here'\n",
            "b.py": "B = 'no such user here'\n",
            "tests/test_b.py": "assert B == 'no such user here'\n",
        },
        {"a.py": ("no such user here", "unknown account")},
    ),
    "a test that expects the old text to be gone": (
        {"a.py": "A = 'no such user here'\n", "tests/test_a.py": "self.assertNotIn('no such user here', page)\n"},
        {"a.py": ("no such user here", "unknown account")},
    ),
    "a make target as a word of prose": (
        {"Makefile": MAKEFILE, "README.md": "These flags can make fetch quicker.\n"},
        {"Makefile": ("fetch:", "download:")},
    ),
}


@pytest.mark.parametrize("case", FOUND)
def test_a_leftover_is_named_with_its_line(project, case):
    files, change, places = FOUND[case]
    assert named(after(project, files, change), "leftover") == places


@pytest.mark.parametrize("case", LOOK_ALIKES)
def test_a_look_alike_gives_no_finding(project, case):
    assert after(project, *LOOK_ALIKES[case]) == []


def test_the_fix_names_the_successor(project):
    [finding] = after(project, *FOUND["a method in ERB"][:2])
    assert (finding.level, finding.because_of[:2]) == ("warn", ("app/models/order.rb", 2))
    assert "`net_total`" in finding.detail and "`subtotal`" in finding.fix


def test_every_call_in_a_file_is_a_place(project):
    files = {"a.py": "def f():\n    pass\n", "b.py": "import a\n\na.f()\nother.f()\n# a.f()\na.f()\n"}
    [finding] = after(project, files, {"a.py": ("f()", "g()")})
    assert (finding.level, named([finding], "leftover")) == ("block", ["b.py:3", "b.py:6"])


def test_a_parameter_does_not_keep_a_renamed_function_alive(project):
    files = {"a.py": "def redirect(url):\n    pass\n", "b.py": "import a\n\na.redirect(1)\n"}
    found = after(project, files, {"a.py": ("redirect(url)", "send_to(url, redirect=True)")})
    assert named(found, "leftover") == ["b.py:3"]


def test_a_rust_crate_needs_no_extern_line(project):
    files = {
        "Cargo.toml": '[package]\nname = "a"\n',
        "src/main.rs": "extern crate log;\nmod b;\n",
        "src/b.rs": "fn f() { log::flush(); }\n",
    }
    assert after(project, files, {"src/main.rs": ("extern crate log;\n", "")}) == []


def test_a_url_and_a_registered_name_outlive_the_name_of_their_function(project):
    files = {
        "web.py": "from flask import Flask\napp = Flask('a')\n@app.get('/in')\ndef enter(): ...\n",
        "tags.py": "register = Library()\n@register.filter(name='euro')\ndef euro(x): ...\n",
        "templates/a.html": "{{ 1|euro }}\n",
        "test_web.py": "def test_enter(client):\n    client.get('/in')  # enter\n",
    }
    change = {"web.py": ("def enter", "def arrive"), "tags.py": ("def euro", "def money")}
    assert after(project, files, change) == []
