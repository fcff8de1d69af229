import json

from tests.graph.languages import Case

NOTEBOOK = {
    "cells": [
        {"cell_type": "markdown", "source": ["import stats\n", "stats.old()"]},
        {"cell_type": "code", "source": ["%matplotlib inline\n", "from stats import mean\n", "!ls\n", "mean([1])"]},
    ],
    "metadata": {},
}

CASES = [
    Case(
        "paths in strings",
        {
            "shop/rates.json": "{}",
            "shop/sql/sum.sql": "",
            "shop/tax.py": "def rates():\n    return open(HERE / 'rates.json')\ndef total():\n"
            "    return read('sql/sum.sql')\n"
            "def made():\n    # open('rates.json')\n    return 'see rates.json', 'order.csv', 'setup.py'\n",
            "setup.py": "",
            "README.md": "",
            "tests/data/order.csv": "",
            "tests/data/eu/rates.json": "",
            "tests/fixtures/cases/one.txt": "",
            "tests/test_tax.py": "def test_csv():\n    load('order.csv')\ndef test_eu():\n"
            "    load(DATA / 'eu' / 'rates.json')\n"
            "def test_all():\n    walk('fixtures/cases')\ndef test_own(tmp):\n    write(tmp / 'README.md')\n",
            "go/a_test.go": 'package a\nfunc TestA() { os.ReadFile(filepath.Join("testdata", "in.golden")) }\n',
            "go/testdata/in.golden": "",
            "go/testdata/other.golden": "",
        },
        uses=(
            "shop/tax.py:rates -file-> shop/rates.json",
            "shop/tax.py:total -file-> shop/sql/sum.sql",
            "tests/test_tax.py:test_csv -file-> tests/data/order.csv",
            "tests/test_tax.py:test_eu -file-> tests/data/eu/rates.json",
            "tests/test_tax.py:test_all -file-> tests/fixtures/cases/one.txt",
            "go/a_test.go -file-> go/testdata/in.golden",
        ),
        absent=(
            *(f"shop/tax.py:made -> {end}" for end in ("shop/rates.json", "tests/data/order.csv", "setup.py")),
            "tests/test_tax.py -> README.md",
            "tests/test_tax.py -> shop/rates.json",
            "go/a_test.go -> go/testdata/other.golden",
        ),
    ),
    Case(
        "style sheets",
        {
            "css/main.scss": "@use 'sass:math';\n@use 'theme/colours' as c;\n@import 'grid', './forms';\n"
            "// @use 'old';\n"
            "/* @import 'old'; */\n@import '~bootstrap';\n.a { background: url('../img/dot.png?v=1') }\n",
            **dict.fromkeys(("css/theme/_colours.scss", "css/grid/_index.scss", "css/forms.css", "css/_old.scss"), ""),
            "lib/_bootstrap.scss": "",
            "img/dot.png": b"\x89PNG\0",
            "css/tag.module.css": ".a { composes: base from './forms.css' }\n",
            "css/site.less": "@import (reference) 'mixins';\n",
            "css/mixins.less": "",
            "Card.vue": "<template><p>@import 'css/old'</p></template>\n<style lang=\"scss\">\n"
            "@use './css/theme/colours';\n</style>\n",
        },
        uses=(
            *(
                f"css/main.scss -file-> {end}"
                for end in ("css/theme/_colours.scss", "css/grid/_index.scss", "css/forms.css", "img/dot.png")
            ),
            "css/tag.module.css -file-> css/forms.css",
            "css/site.less -file-> css/mixins.less",
            "Card.vue:default -file-> css/theme/_colours.scss",
        ),
        absent=("css/main.scss -> css/_old.scss", "css/main.scss -> lib/_bootstrap.scss", "Card.vue -> css/_old.scss"),
    ),
    Case(
        "protobuf",
        {
            "api/order.proto": 'import "api/money.proto";\n// import "api/old.proto";\n'
            'option go_package = "shop/gen;gen";\n'
            'option java_package = "com.shop.gen";\nmessage Order {}\n',
            **dict.fromkeys(("api/money.proto", "api/old.proto"), ""),
            "use.py": "from api import order_pb2_grpc\nfrom google.protobuf import money_pb2\ndef f():\n"
            "    order_pb2_grpc.x()\n",
            "use.go": 'package main\nimport "shop/gen"\nfunc F() { gen.Order{} }\n',
            "Use.java": "import com.shop.gen.Order;\nclass Use { Order o; }\n",
            "Not.java": "import com.shop.gen.Other;\nclass Not { Other o; }\n",
            "use.js": "import { Order } from './gen/order_pb.js'\n",
            "gen/money.pb.go": "package gen\ntype Money struct{}\n",
        },
        uses=(
            "api/order.proto -file-> api/money.proto",
            *(f"{user} -file-> api/order.proto" for user in ("use.py:f", "use.go:F", "Use.java", "use.js")),
            "gen/money.pb.go:Money -file-> api/money.proto",
        ),
        absent=("api/order.proto -> api/old.proto", "use.py -> api/money.proto", "Not.java -> api/order.proto"),
    ),
    Case(
        "a bundler's globs",
        {
            "package.json": "{}",
            "src/all.js": "require.context('./parts', false, /\\.stories\\.[jt]sx?$/)\n",
            "src/list.js": "import.meta.glob(['./parts/deep/*.js', '!./parts/b.js'])\n"
            "import.meta.glob('/src/parts/*.ts')\n",
            **dict.fromkeys(
                ("src/parts/a.stories.tsx", "src/parts/b.js", "src/parts/deep/c.stories.js", "src/parts/d.ts"), ""
            ),
        },
        uses=(
            "src/all.js -> src/parts/a.stories.tsx",
            "src/list.js -> src/parts/deep/c.stories.js",
            "src/list.js -> src/parts/d.ts",
        ),
        absent=(
            "src/all.js -> src/parts/b.js",
            "src/all.js -> src/parts/deep/c.stories.js",
            "src/list.js -> src/parts/b.js",
        ),
    ),
    Case(
        "a bundler's aliases",
        {
            "web/package.json": "{}",
            "web/vite.config.ts": "export default { resolve: { alias: [\n"
            "  { find: '@ui', replacement: fileURLToPath(new URL('./kit/ui', import.meta.url)) },\n"
            "  { find: 'react', replacement: 'preact' },\n] } }\n",
            "web/jest.config.js": "module.exports = {moduleNameMapper: {'^@data/(.*)$': '<rootDir>/kit/data/$1' } }\n",
            "web/src/a.ts": "import { box } from '@ui/box'\nimport { rows } from '@data/rows'\nimport 'react'\n"
            "import '@uix/box'\n",
            "web/kit/ui/box.ts": "export const box = 1\n",
            "web/kit/data/rows.ts": "export const rows = 1\n",
            "web/preact.ts": "",
            "other/package.json": "{}",
            "other/b.ts": "import { box } from '@ui/box'\n",
        },
        imports={"web/src/a.ts": ["web/kit/ui/box.ts", "web/kit/data/rows.ts"], "other/b.ts": []},
    ),
    Case(
        "files for each platform",
        {
            "app.js": "import Button from './Button'\nButton()\n",
            **{
                f"Button.{end}": "export default function Button() {}\n"
                for end in ("ios.js", "android.js", "test.js", "ios.test.js")
            },
        },
        uses=("app.js -> Button.ios.js:Button", "app.js -> Button.android.js:Button"),
        absent=("app.js -> Button.test.js", "app.js -> Button.ios.test.js"),
    ),
    Case(
        "Nuxt's auto-imports",
        {
            "shop/package.json": "{}",
            "shop/nuxt.config.ts": "",
            "shop/components/cart/Row.vue": "<template><i /></template>\n",
            "shop/composables/cart.ts": "export const useCart = () => 1\n",
            "shop/utils/price.ts": "export default function () {}\n",
            "shop/lib/other.ts": "export const other = () => 1\n",
            "shop/pages/a.vue": "<script setup>\nuseCart()\nother()\n</script>\n"
            '<template><LazyCartRow :a="price(1)" /></template>\n',
            "plain/package.json": "{}",
            "plain/composables/cart.ts": "export const useCart = () => 1\n",
            "plain/a.ts": "useCart()\n",
        },
        uses=tuple(
            f"shop/pages/a.vue -> shop/{end}"
            for end in ("components/cart/Row.vue", "composables/cart.ts:useCart", "utils/price.ts")
        ),
        absent=(
            "shop/pages/a.vue -> shop/lib/other.ts",
            "shop/pages/a.vue -> plain/composables/cart.ts",
            "plain/a.ts -> plain/composables/cart.ts",
        ),
    ),
    Case(
        "code in scripts, notebooks and pages",
        {
            "stats.py": "def mean(xs): ...\ndef old(): ...\n",
            "bin/report": "#!/usr/bin/env -S uv run\nimport stats\ndef main():\n    stats.mean([])\n",
            "bin/serve": "#!/usr/bin/env node\nrequire('../lib/web').start()\n",
            "bin/all": "#!/bin/bash\n. ./lib/env.sh\nbin/report\n# bin/serve\n",
            "NOTES": "import stats\nstats.old()\n",
            "lib/env.sh": "",
            "lib/web.js": "exports.start = () => 1\nexports.Chart = () => 2\n",
            "study.ipynb": json.dumps(NOTEBOOK, indent=1),
            "site/a.astro": "---\nimport { Chart } from '../lib/web.js'\n---\n<Chart />\n",
            "site/b.mdx": "import { Chart } from '../lib/web.js'\n\n```js\nimport { start } from '../lib/web.js'\n"
            "```\n",
        },
        uses=(
            "bin/report:main -call-> stats.py:mean",
            "bin/serve -call-> lib/web.js:exports.start",
            "bin/all -file-> lib/env.sh",
            "bin/all -file-> bin/report",
            "study.ipynb: -call-> stats.py:mean",
            "site/a.astro: -> lib/web.js:exports.Chart",
            "site/b.mdx: -> lib/web.js:exports.Chart",
        ),
        absent=(
            "NOTES -> stats.py",
            "study.ipynb -> stats.py:old",
            "bin/all -> bin/serve",
            "site/b.mdx -> lib/web.js:exports.start",
        ),
    ),
    Case(
        "fixtures by a bare name",
        {
            **dict.fromkeys(("shop/fixtures/users.json", "shop/fixtures/carts.yaml", "shop/orders.json"), "[]"),
            "shop/tests/test_a.py": "class T(TestCase):\n    fixtures = ['users', 'orders']\n    tables = ['carts']\n",
            "shop/tests/test_b.py": "def test_b():\n    call_command('loaddata', 'carts')\n",
            "cypress/fixtures/api/me.json": "{}",
            "cypress/e2e/a.cy.js": "it('a', () => cy.fixture('api/me'))\n",
        },
        uses=(
            "shop/tests/test_a.py -file-> shop/fixtures/users.json",
            "shop/tests/test_b.py -file-> shop/fixtures/carts.yaml",
            "cypress/e2e/a.cy.js -file-> cypress/fixtures/api/me.json",
        ),
        absent=("shop/tests/test_a.py -> shop/fixtures/carts.yaml", "shop/tests/test_a.py -> shop/orders.json"),
    ),
    Case(
        "Android's resources",
        {
            "app/java/Main.kt": "fun show() {\n  inflate(R.layout.cart)\n  inflate(android.R.layout.row)\n}\n",
            "app/res/layout/cart.xml": '<a android:id="x">\n<include layout="@layout/row"/></a>',
            **dict.fromkeys(
                ("app/res/layout-land/cart.xml", "app/res/layout/row.xml", "app/res/menu/cart.xml"), "<a/>"
            ),
            "wear/res/layout/cart.xml": "<a/>",
        },
        uses=(
            "app/java/Main.kt:show -file-> app/res/layout/cart.xml",
            "app/java/Main.kt -> app/res/layout-land/cart.xml",
            "app/res/layout/cart.xml -file-> app/res/layout/row.xml",
        ),
        absent=tuple(
            f"app/java/Main.kt -> {file}"
            for file in ("app/res/layout/row.xml", "app/res/menu/cart.xml", "wear/res/layout/cart.xml")
        ),
    ),
    Case(
        "GraphQL's imports, Bats and a notebook's magic",
        {
            "api/query.graphql": '#import "./user.graphql"\n# see "./cart.graphql"\n',
            **dict.fromkeys(("api/user.graphql", "api/cart.graphql", "bin/pack.sh", "load.py", "plot.py"), "\n"),
            "test/pack.bats": '@test "packs" {\n  run ./bin/pack.sh\n}\n',
            "a.ipynb": '{"cells": [{"cell_type": "code", "source": ["%run load.py\\n", "# %run plot.py"]}]}',
        },
        uses=("api/query.graphql -file-> api/user.graphql", "test/pack.bats -> bin/pack.sh", "a.ipynb -> load.py"),
        absent=("api/query.graphql -> api/cart.graphql", "a.ipynb -> plot.py"),
    ),
    Case(
        "a command line, and an image in a component",
        {
            **dict.fromkeys(("scripts/build.py", "scripts/clean.py", "src/assets/logo.svg"), "\n"),
            "tests/test_a.py": "def test_a():\n    os.system('python -u scripts/build.py --all')\n"
            "    print('see scripts/clean.py first')\n",
            "src/App.vue": '<template><img src="@/assets/logo.svg"></template>\n',
        },
        uses=("tests/test_a.py:test_a -file-> scripts/build.py", "src/App.vue -> src/assets/logo.svg"),
        absent=("tests/test_a.py -> scripts/clean.py",),
    ),
]
