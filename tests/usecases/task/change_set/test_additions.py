"""A new member gives the files that list its siblings, and a new field also its migrations and its schema."""

import pytest

from tests.support.change_sets import change_set

ORDERS = {
    "src/Stage.java": "public enum Stage {\n    PENDING,\n    PAID,\n    SHIPPED\n}\n",
    "src/Labels.java": (
        "class Labels {\n  String of(Stage s) {\n    switch (s) {\n"
        '      case PENDING: return "a";\n      case PAID: return "b";\n'
        '      case SHIPPED: return "c";\n    }\n  }\n}\n'
    ),
    "web/types.ts": "export type Step = 'pending' | 'paid' | 'shipped'\n",
    "docs/orders.md": "| pending | new |\n| paid | settled |\n| shipped | gone |\n",
    "src/Pay.java": "class Pay {\n  void settle(Order order) { order.stage = Stage.PAID; }\n}\n",
}
SERVICE = {
    "config/config.go": (
        'package config\nimport "os"\nfunc Load() {\n\tos.Getenv("MAIL_HOST")\n\tos.Getenv("MAIL_PORT")\n'
        '\tos.Getenv("DB_URL")\n}\n'
    ),
    ".env.example": "MAIL_HOST=\nMAIL_PORT=\nDB_URL=\n",
    "README.md": "Set `MAIL_HOST` and `MAIL_PORT`.\n",
    "deploy/backup.sh": "pg_dump $DB_URL\n",
    **{f"exporters/{name}.go": f"package exporters\nfunc {name.title()}() {{}}\n" for name in ("atom", "opml", "epub")},
    "registry.go": 'package main\nvar all = []string{\n\t"atom",\n\t"opml",\n\t"epub",\n}\n',
    "help.html": "<p>Books come as EPUB.</p>\n",
}
MODELS = {
    "django": (
        {
            "shop/models.py": (
                'from django.db import models\nclass Product(models.Model):\n    """What is on sale."""\n'
                "    title = models.CharField()\n    price = models.IntegerField()\n    stock = models.IntegerField()\n"
            ),
            "shop/migrations/__init__.py": "",
            "shop/migrations/0001_initial.py": 'fields = ["title", "price", "stock"]\n',
            "blog/migrations/__init__.py": "",
            "shop/forms.py": 'from .models import Product\nclass Form:\n    fields = ["title", "price"]\n',
            "shop/cart.py": "from .models import Product\ndef total(item: Product):\n    return item.price\n",
        },
        ["shop/models.py", "shop/migrations/", "shop/forms.py"],
    ),
    "rails": (
        {
            "app/models/product.rb": "class Product < ApplicationRecord\n  validates :title, presence: true\nend\n",
            "db/schema.rb": (
                'Schema.define do\n  create_table "products" do |t|\n    t.string "title"\n    t.integer "price"\n'
                '    t.integer "stock"\n  end\nend\n'
            ),
            "db/migrate/20240101_create_products.rb": "class CreateProducts\nend\n",
            "app/views/products/_form.html.erb": "<%= f.text_field :title %>\n<%= f.number_field :price %>\n",
            "app/views/home/index.html.erb": "<h1>Our products</h1>\n",
        },
        ["app/models/product.rb", "db/schema.rb", "db/migrate/", "app/views/products/_form.html.erb"],
    ),
    "prisma": (
        {
            "prisma/schema.prisma": "model Product {\n  id Int @id\n  title String\n  price Int\n  unitsLeft Int\n}\n",
            "prisma/migrations/01_init/migration.sql": 'CREATE TABLE "product" ("id" int);\n',
            "src/input.ts": "export const input = z.object({\n  title: a,\n  price: b,\n  unitsLeft: c,\n})\n",
            "src/page.ts": "export const title = 'Shop'\n",
        },
        ["prisma/schema.prisma", "prisma/migrations/", "src/input.ts"],
    ),
    "laravel": (
        {
            "app/Models/Product.php": "<?php\nclass Product {\n  protected $fillable = ['title', 'price'];\n}\n",
            "database/migrations/2024_01_01_create_products.php": "<?php\n",
            "app/Http/ProductRequest.php": "<?php\nclass ProductRequest {\n  const RULES = ['title', 'price'];\n}\n",
        },
        ["app/Models/Product.php", "database/migrations/", "app/Http/ProductRequest.php"],
    ),
}


@pytest.mark.parametrize(
    "task", ["Add a REFUNDED stage", "Add REFUNDED to the Stage enum", "add a refunded order stage"]
)
def test_a_new_case_gives_the_files_that_list_all_the_others(project, task):
    project.commit(ORDERS)
    entries = change_set(project, task)
    assert entries.keys() == ORDERS.keys() - {"src/Pay.java"}
    assert next(iter(entries)) == "src/Stage.java"
    assert entries["web/types.ts"]["evidence"][0]["detail"] == "lists `pending`, `paid`, `shipped` of `Stage`"


@pytest.mark.parametrize(
    ("task", "path", "opening", "constant", "closing"),
    [
        ("Add a held parcel status", "model/post.go", "package model\nconst (", 'ParcelStatus{Name} = "{name}"', ")"),
        ("Add a held parcel status", "src/Parcel.java", "class Parcel {", "static final int STATUS_{NAME} = 1;", "}"),
        ("Add a parcel type for returns", "post/kinds.py", "", 'PARCEL_{NAME} = "{name}"', ""),
    ],
)
def test_constants_with_one_prefix_are_a_set(project, task, path, opening, constant, closing):
    names = ("packed", "sent", "lost")
    constants = [constant.format(name=name, Name=name.title(), NAME=name.upper()) for name in names]
    project.commit(
        {
            path: "\n".join([opening, *constants, closing, ""]),
            "schema.sql": "CREATE TYPE stage AS ENUM ('packed', 'sent', 'lost');\n",
            "jobs/job.py": "class Job:\n    STATUS_NEW, STATUS_BUSY, STATUS_DONE, STATUS_DEAD = range(4)\n",
        }
    )
    assert list(change_set(project, task)) == [path, "schema.sql"]


def test_files_named_for_their_kind_are_a_set_that_nothing_has_to_list(project):
    agents = {f"app/agents/{name}_agent.rb": f"class {name.title()}Agent\nend\n" for name in ("mail", "feed", "chat")}
    project.commit(agents | {"app/rules/helpers.rb": "", "app/rules/engine.rb": "", "app/rules/errors.rb": ""})
    assert next(iter(change_set(project, "Add a Mastodon agent"))) == "app/agents/"
    assert "app/rules/" not in change_set(project, "Add a quota rule")


def test_a_table_s_name_leads_to_its_model_and_common_fields_to_no_stranger(project):
    project.commit(
        {
            "app/Models/Tag.php": "<?php\nclass Tag {\n  protected $fillable = ['name', 'value'];\n}\n",
            "app/Tags/cloud.rb": "module Tags\n  COLOR = 1\n  FIELD = 2\nend\n",
            "app/TagRequest.php": "<?php\nreturn ['name', 'value'];\n",
            "config/cookies.php": "<?php\nreturn ['name' => 'stage', 'value' => 1];\n",
            "database/migrations/2024_01_01_create_tags.php": "<?php\n",
        }
    )
    expected = ["app/Models/Tag.php", "database/migrations/", "app/TagRequest.php"]
    assert list(change_set(project, "Add a color field to tags")) == expected


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("Add a MAIL_TIMEOUT setting", {"config/config.go", ".env.example", "README.md"}),
        ("Add a CSV exporter", {"exporters/", "registry.go"}),
        ("Add MOBI output like the EPUB one", {"exporters/", "registry.go", "help.html"}),
    ],
)
def test_a_setting_or_a_plug_in_goes_where_its_kin_are(project, task, expected):
    project.commit(SERVICE)
    assert change_set(project, task).keys() == expected


@pytest.mark.parametrize(
    "task", ["Add a weight field to Product", "add a `weight_grams` column to products", "Add a notes field to Product"]
)
@pytest.mark.parametrize("framework", MODELS)
def test_a_new_field_gives_the_model_its_migrations_its_schema_and_its_forms(project, framework, task):
    files, expected = MODELS[framework]
    project.commit(files)
    entries = list(change_set(project, task))
    assert (entries[0], sorted(entries)) == (expected[0], sorted(expected))


@pytest.mark.parametrize("task", ["Add logging to Product", "Add a `restock` method to Product"])
def test_new_behaviour_of_a_model_needs_no_migration(project, task):
    project.commit(MODELS["django"][0])
    entries = change_set(project, task)
    assert "shop/models.py" in entries and "shop/migrations/" not in entries


@pytest.mark.parametrize("task", ["Add an index on Product.price", "Add a unique constraint to `Product.title`"])
def test_an_index_needs_a_migration_and_no_form(project, task):
    project.commit(MODELS["django"][0])
    sure = [path for path, entry in change_set(project, task).items() if entry["confidence"] >= 0.5]
    assert sure == ["shop/models.py", "shop/migrations/"]


@pytest.mark.parametrize("task", ["Add an index on products.price", "Add a price index to the products table"])
def test_an_index_may_name_its_table(project, task):
    project.commit(MODELS["rails"][0])
    assert "db/migrate/" in change_set(project, task)


def test_a_plug_in_s_migrations_are_not_the_application_s(project):
    model = "class {}(db.Model):\n    login = db.Column(db.Text)\n    email = db.Column(db.Text)\n"
    project.commit(
        {
            "site/models.py": model.format("Users"),
            "migrations/versions/1a_start.py": "",
            "site/plugins/polls/models.py": model.format("Voters"),
            "site/plugins/polls/migrations/2b_start.py": "",
        }
    )
    for table, folder in (("users", "migrations/versions/"), ("voters", "site/plugins/polls/migrations/")):
        assert [path for path in change_set(project, f"Add a zone column to {table}") if path[-1] == "/"] == [folder]


@pytest.mark.parametrize(
    ("task", "name"),
    [("Add a phone custom field type", "CustomFieldType"), ("Add an EPUB archive format", "ArchivedFormat")],
)
def test_an_enum_is_found_by_its_words_though_other_files_match_them_better(project, task, name):
    project.commit(
        {f"src/{task.lower().replace(' ', '_')}{n}.ts": f"// {task}\n" * 5 for n in range(8)}
        | {"src/all.ts": f"export enum {name} {{\n  Plain,\n  Rich,\n}}\n", "src/text.ts": "// plain or rich\n"}
        | {"src/icon.ts": f"const icons = {{ [{name}.Plain]: 1, [{name}.Rich]: 2 }}\n"}
    )
    assert list(change_set(project, task))[:2] == ["src/all.ts", "src/icon.ts"]
    assert "src/text.ts" not in change_set(project, task)


def test_a_new_method_of_a_trait_gives_its_implementers(project):
    project.commit(
        {
            "Cargo.toml": '[package]\nname = "logs"\n',
            "src/lib.rs": "mod sink;\nmod file;\nmod derive;\n",
            "src/sink.rs": "pub trait LogSink {\n    fn emit(&self);\n}\n",
            "src/file.rs": "use crate::sink::LogSink;\nstruct File;\nimpl LogSink for File { fn emit(&self) {} }\n",
            "src/derive.rs": "enum Trait {\n    LogSink,\n    Other,\n}\n",
        }
    )
    entries = change_set(project, "Add a flush method to the LogSink trait")
    assert [path for path, entry in entries.items() if entry["confidence"] >= 0.5] == ["src/sink.rs", "src/file.rs"]
    assert entries["src/file.rs"]["evidence"][0]["detail"] == "implements `LogSink`, which gains a method"


def test_the_members_of_a_list_of_keys_are_not_quoted(project):
    keys = 'API_KEYS = [\n    "q7Lm2Xw9Rt4zK1",\n    "b8Np3Yv0Su5aJ2",\n    "c9Oq4Zw1Tv6bH3",\n]\n'
    project.commit({"keys.py": keys, "copy.py": keys})
    assert "q7Lm" not in project.forge("substrate", "Add `partner` to API_KEYS in keys.py", "--json").out


@pytest.mark.parametrize(
    ("task", "callers"),
    [("Add a required `ttl` parameter to Store.save", True), ("Add an optional `ttl` parameter to Store.save", False)],
)
def test_a_new_signature_gives_the_implementations_and_the_callers_that_must_follow(project, task, callers):
    project.commit(
        {
            "store.py": "class Store:\n    def save(self, key): ...\n    def load(self, key): ...\n",
            "disk.py": "from store import Store\nclass Disk(Store):\n    def save(self, key): ...\n",
            "upload.py": "from store import Store\ndef upload(store: Store):\n    store.save('a')\n",
            "fetch.py": "from store import Store\ndef fetch(store: Store):\n    store.load('a')\n",
        }
    )
    sure = {path for path, entry in change_set(project, task).items() if entry["confidence"] >= 0.8}
    assert sure == {"store.py", "disk.py", *["upload.py"] * callers}
