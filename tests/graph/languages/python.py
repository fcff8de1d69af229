from tests.graph.languages import Case

CASES = [
    Case(
        "every form of import",
        {
            "tax.py": "def rate(): ...\n",
            "plain.py": "import tax\ntax.rate()\n",
            "module_alias.py": "import tax as t\nt.rate()\n",
            "named.py": "from tax import rate\nrate()\n",
            "named_alias.py": "from tax import rate as r\nr()\n",
            "star.py": "from tax import *\nrate()\n",
        },
        uses=tuple(f"{name}.py -> tax.py:rate" for name in ("plain", "module_alias", "named", "named_alias", "star")),
    ),
    Case(
        "a call through a module of the package",
        {
            "shop/__init__.py": "",
            "shop/rates.py": "def lookup(): ...\ndef other(): ...\n",
            "shop/cart.py": "from . import rates\ndef total():\n    return rates.lookup()\n",
            "shop/deep/bill.py": "from ..rates import lookup\nimport shop.cart\nshop.cart.total()\n",
        },
        imports={"shop/cart.py": ["shop/rates.py"], "shop/deep/bill.py": ["shop/rates.py", "shop/cart.py"]},
        uses=("shop/cart.py:total -> shop/rates.py:lookup", "shop/deep/bill.py -> shop/cart.py:total"),
        absent=("shop/cart.py -> shop/rates.py:other",),
    ),
    Case(
        "src layout and re-exports",
        {
            "src/shop/__init__.py": "from .api import *\n",
            "src/shop/api.py": "from .cart import total as total\n",
            "src/shop/cart.py": "def total(): ...\n",
            "tests/test_sum.py": "import shop\ndef test_it():\n    shop.total()\n",
        },
        imports={"tests/test_sum.py": ["src/shop/__init__.py"]},
        uses=("tests/test_sum.py:test_it -> src/shop/cart.py:total", "tests/test_sum.py -> src/shop/api.py:total"),
    ),
    Case(
        "a namespace package over two projects",
        {
            "one/pyproject.toml": "",
            "one/src/acme/a.py": "from acme.b import B\n",
            "two/pyproject.toml": "",
            "two/src/acme/b.py": "class B: ...\n",
        },
        imports={"one/src/acme/a.py": ["two/src/acme/b.py"]},
    ),
    Case(
        "a compiled module still binds its package",
        {"pkg/__init__.py": "def run(): ...\n", "use.py": "import pkg._speedups\npkg.run()\n"},
        uses=("use.py -> pkg/__init__.py:run",),
    ),
    Case(
        "the nearest project wins",
        {
            "one/app/__init__.py": "",
            "one/app/db.py": "",
            "one/tests/test_db.py": "import app.db\n",
            "two/app/__init__.py": "",
            "two/app/db.py": "",
        },
        imports={"one/tests/test_db.py": ["one/app/db.py"]},
    ),
    Case(
        "libraries are not matched by name",
        {
            "pkg/__init__.py": "",
            "pkg/json.py": "def loads(): ...\ndef record(): ...\n",
            "pkg/use.py": "import json\nfrom stats import client\njson.loads()\nclient.record()\n",
        },
        imports={"pkg/use.py": []},
        absent=("pkg/use.py -> pkg/json.py", "pkg/use.py -> ?record", "pkg/use.py -> ?loads"),
    ),
    Case(
        "constants, attributes, decorators, bases and annotations",
        {
            "lib.py": "LIMIT = 3\nclass Plan:\n    price = 5\ndef wrap(f): ...\nclass Base: ...\nclass Hint: ...\n",
            "use.py": "import lib\nfrom lib import *\n@wrap\ndef f(x: 'Hint', n=LIMIT):\n    return Plan.price\n"
            "class Child(lib.Base): ...\n",
        },
        uses=(
            *(f"use.py:f -> lib.py:{name}" for name in ("LIMIT", "Plan.price", "wrap", "Hint")),
            "use.py:Child -> lib.py:Base",
        ),
    ),
    Case(
        "receivers of known and unknown type",
        {
            "db.py": "class Base:\n    def close(self): ...\nclass Db(Base):\n    def run(self): ...\n"
            "    def ping(self): ...\ndef connect():\n    return Db()\n",
            "use.py": "from db import Db, connect\nclass Job:\n    def __init__(self, db: Db):\n        self.db = db\n"
            "    def go(self):\n        self.db.run()\ndef f():\n    with connect() as c:\n        c.close()\n"
            "def g(thing):\n    thing.ping()\n",
        },
        uses=("use.py:Job.go -> db.py:Db.run", "use.py:f -> db.py:Base.close", "use.py:g -> ?ping"),
        absent=("use.py -> db.py:Db.ping",),
    ),
    Case(
        "a type variable says nothing of the type",
        {
            "use.py": "from typing import TypeVar\nT = TypeVar('T')\ndef old(cls: type[T]) -> T: ...\n"
            "def new[U](cls: type[U]) -> U: ...\nold(int).run()\nnew(int).stop()\ndef f(size):\n    size.size\n",
        },
        uses=("use.py -> ?run", "use.py -> ?stop", "use.py:f -> ?size"),
    ),
    Case(
        "a local name hides an import",
        {
            "lib.py": "def load(): ...\n",
            "use.py": "from lib import load\ndef a(load):\n    load()\ndef b():\n    return [load for load in ()]\n"
            "def c():\n    print(load=1)  # See lib.\n    load()\n",
        },
        uses=("use.py:c -> lib.py:load",),
        absent=("use.py:a -> lib.py:load", "use.py:b -> lib.py:load"),
    ),
    Case(
        "pytest fixtures",
        {
            "app.py": "class App:\n    def run(self): ...\n",
            "tests/conftest.py": "import pytest\nfrom app import App\n@pytest.fixture\ndef app():\n    yield App()\n"
            "@pytest.fixture(name='db')\ndef make_db(): ...\n@pytest.fixture(autouse=True)\ndef clean(): ...\n"
            "@pytest.fixture\ndef quiet(): ...\n@pytest.fixture\ndef unused(): ...\n",
            "tests/test_a.py": "import pytest\n@pytest.mark.usefixtures('quiet')\ndef test_a(app, db):\n    app.run()\n"
            "def helper(unused): ...\n",
        },
        uses=(
            *(f"tests/test_a.py -> tests/conftest.py:{name}" for name in ("app", "make_db", "clean", "quiet")),
            "tests/test_a.py:test_a -> app.py:App.run",
        ),
        absent=("tests/test_a.py -> tests/conftest.py:unused",),
    ),
    Case(
        "a dotted name in a string",
        {"pkg/__init__.py": "", "pkg/mail.py": "def send(): ...\n", "use.py": "patch('pkg.mail.send')\n"},
        imports={"use.py": []},
        uses=("use.py -> pkg/mail.py:send",),
    ),
    Case(
        "cycles of imports, bases and types",
        {
            "a.py": "from b import *\nfrom b import x, B\nclass A(B): ...\np = q.next\nq = p.next\np.go()\nA().m()\n",
            "b.py": "from a import *\nfrom a import x, A\nclass B(A):\n    def m(self): ...\n",
        },
        uses=("a.py -> b.py:B.m",),
    ),
    Case(
        "other encodings and syntax errors",
        {
            "lib.py": "def café(): ...\ndef tea(): ...\n",
            "wide.py": "from lib import café\r\ndef wide():\r\n    café()\r\n".encode("utf-16"),
            "latin.py": "import lib  # café\ndef latin():\n    print('é', lib.tea())\n".encode("latin-1"),
            "broken.py": "def first(:\n    x = (1,\n\nfrom lib import café\n\ndef last():\n    café()\n",
        },
        uses=("wide.py:wide -> lib.py:café", "latin.py:latin -> lib.py:tea", "broken.py:last -> lib.py:café"),
    ),
]
