from tests.graph.languages import Case

CASES = [
    Case(
        "mocks that name a member",
        {
            "mail.py": "def send(): ...\ndef getcwd(): ...\nclass Box:\n    def open(self): ...\n",
            "test_mail.py": "import os, mail\ndef test_it(monkeypatch):\n    monkeypatch.setattr(mail, 'send', 1)\n"
            "    patch.object(mail.Box, 'open')\n    patch.object(os, 'getcwd')\n",
            "api.js": "export function load() {}\nexport function log() {}\n",
            "api.test.js": "import * as api from './api'\napi.x\njest.spyOn(api, 'load')\njest.spyOn(console, 'log')\n",
            "lib/pay.rb": "class Pay\n  def self.charge; end\n  def self.now; end\nend\n",
            "spec/pay_spec.rb": "allow(Pay).to receive(:charge)\nallow(Time).to receive(:now)\n",
        },
        uses=(
            "test_mail.py:test_it -string-> mail.py:send",
            "test_mail.py:test_it -string-> mail.py:Box.open",
            "api.test.js -string-> api.js:load",
            "spec/pay_spec.rb -string-> lib/pay.rb:Pay.charge",
        ),
        absent=(
            "test_mail.py -> mail.py:getcwd",
            "test_mail.py -> ?getcwd",
            "api.test.js -> api.js:log",
            "spec/pay_spec.rb -> lib/pay.rb:Pay.now",
        ),
    ),
    Case(
        "Django's settings, commands and models, and Celery's tasks",
        {
            "conf/settings.py": "LIMIT = 1\n",
            "other.py": "LIMIT = 2\nclass User: ...\n",
            "crm/models.py": "class User: ...\n",
            "shop/models.py": "from django.conf import settings\nclass User: ...\nclass Order:\n"
            "    buyer = models.ForeignKey('crm.User')\n    def cap(self):\n        return settings.LIMIT\n",
            "shop/management/commands/purge.py": "class Command:\n    def handle(self): ...\n",
            "shop/tasks.py": "@app.task(name='shop.nightly')\ndef run_nightly(): ...\n@app.task\ndef weekly(): ...\n",
            "cron.py": "def go():\n    call_command('purge')\n    app.send_task('shop.nightly')\n"
            "    app.send_task('weekly')\n",
        },
        uses=(
            "shop/models.py:Order.cap -string-> conf/settings.py:LIMIT",
            "shop/models.py:Order.buyer -string-> crm/models.py:User",
            "cron.py:go -string-> shop/management/commands/purge.py:Command.handle",
            "cron.py:go -string-> shop/tasks.py:run_nightly",
        ),
        absent=(
            "shop/models.py -> other.py",
            "shop/models.py -> shop/models.py:User",
            "cron.py -> shop/tasks.py:weekly",
        ),
    ),
    Case(
        "the symbols of Rails",
        {
            "app/models/base.rb": "class Base\n  def stamp; end\n  def update; end\n  def name; end\nend\n",
            "app/models/post.rb": "class Post < Base\n  has_many :line_items\n"
            "  belongs_to :author, class_name: 'User'\n"
            "  belongs_to :owner, polymorphic: true\n  before_save :stamp, on: :update, if: :fresh?\n"
            "  validates :name, presence: true\n  def fresh?; end\nend\n",
            **{
                f"app/models/{name.lower()}.rb": f"class {name}\nend\n"
                for name in ("LineItem", "User", "Author", "Owner")
            },
            "test/fixtures/posts.yml": "",
            "test/post_test.rb": "class PostTest\n  def test_it\n    posts(:one)\n  end\nend\n",
        },
        uses=(
            *(
                f"app/models/post.rb:Post -string-> app/models/{end}"
                for end in ("lineitem.rb", "user.rb", "base.rb:Base.stamp", "post.rb:Post.fresh?")
            ),
            "test/post_test.rb -file-> test/fixtures/posts.yml",
        ),
        absent=tuple(
            f"app/models/post.rb -> app/models/{end}"
            for end in ("author.rb", "owner.rb", "base.rb:Base.update", "base.rb:Base.name")
        ),
    ),
    Case(
        "PHP's callables, and classes by their full name",
        {
            "src/Cart.php": "<?php\nnamespace Shop;\nclass Cart {\n  function add() {}\n  function drop() {}\n"
            "  function sort() {}\n"
            "  function all() { return usort($a, [$this, 'sort']); }\n}\n",
            "boot.php": "<?php\nuse Shop\\Cart;\nlisten([Cart::class, 'add']);\nlisten(['cart', 'drop']);\n",
            "config/services.yaml": "services:\n  Shop\\Cart: ~\n",
            "src/com/shop/Till.java": "package com.shop;\nclass Till {}\n",
            "src/com/shop/Old.java": "package com.shop;\nclass Old {}\n",
            "beans.xml": '<bean class="com.shop.Till"/>\n<!-- <bean class="com.shop.Old"/> -->\n'
            '<bean class="org.else.Old"/>\n',
            "META-INF/services/com.shop.Api": "com.shop.Till\n# com.shop.Old\n",
            "Load.java": 'class Load { void f() { Class.forName("com.shop.Till"); } }\n',
        },
        uses=(
            "boot.php -string-> src/Cart.php:Cart.add",
            "src/Cart.php:Cart.all -string-> src/Cart.php:Cart.sort",
            "config/services.yaml -string-> src/Cart.php:Cart",
            *(
                f"{user} -string-> src/com/shop/Till.java:Till"
                for user in ("beans.xml", "META-INF/services/com.shop.Api", "Load.java")
            ),
        ),
        absent=(
            "boot.php -> src/Cart.php:Cart.drop",
            "beans.xml -> src/com/shop/Old.java",
            "META-INF/services/com.shop.Api -> src/com/shop/Old.java",
        ),
    ),
    Case(
        "injection by name",
        {
            "Fast.java": '@Component("quick")\nclass Fast {}\n',
            "Slow.java": '@Component("lazy")\nclass Slow {}\n',
            "Beans.java": "class Beans {\n  @Bean\n  Object clock() { return null; }\n}\n",
            "Shop.java": 'class Shop {\n  Shop(@Qualifier("quick") Object a,\n    @Qualifier("clock") Object b) {}\n'
            '  String s = "lazy";\n}\n',
            "mod.ts": "import { Redis } from './redis'\n"
            "export const providers = [{ provide: 'CACHE', useClass: Redis }]\n",
            "redis.ts": "export class Redis {}\n",
            "use.ts": "export class Use {\n  constructor(@Inject('CACHE') cache) {}\n}\n",
            "not.ts": "export class Not {\n  constructor(@Inject('OTHER') cache) {}\n}\n",
        },
        uses=(
            "Shop.java -string-> Fast.java:Fast",
            "Shop.java -string-> Beans.java:Beans.clock",
            "use.ts -string-> redis.ts:Redis",
        ),
        absent=("Shop.java -> Slow.java", "not.ts -> redis.ts"),
    ),
    Case(
        "middleware and signals",
        {
            "conf/settings.py": "MIDDLEWARE = ['shop.hooks.Timer']\nOTHER = ['shop.hooks.Plain']\n",
            "shop/__init__.py": "",
            "shop/hooks.py": "class Timer:\n    def process_request(self): ...\nclass Plain: ...\n"
            "@receiver(post_save)\ndef saved(): ...\ndef opened(): ...\nsocket.connect(opened)\n",
            "app.js": "const express = require('express')\nconst { log, router } = require('./parts')\napp.use(log)\n"
            "app.use(router)\n",
            "parts.js": "exports.log = () => 1\nexports.router = Router()\n",
        },
        uses=(
            "conf/settings.py -middleware-> shop/hooks.py:Timer.process_request",
            "shop/hooks.py -signal-> shop/hooks.py:saved",
            "app.js -middleware-> parts.js:exports.log",
        ),
        absent=(
            "conf/settings.py -middleware-> shop/hooks.py:Plain",
            "shop/hooks.py -signal-> shop/hooks.py:opened",
            "app.js -middleware-> parts.js:exports.router",
        ),
    ),
    Case(
        "a class that fits a Protocol",
        {
            "ports.py": "from typing import Protocol\nclass Store(Protocol[T]):\n"
            "    def put(self, key: dict[str, int]): ...\n    def get(self): ...\n",
            "fits.py": "class Base:\n    def get(self, default=None): ...\nclass Disk(Base):\n"
            "    def put(self, key): ...\n",
            "half.py": "class Half:\n    def put(self, key): ...\n",
            "odd.py": "class Odd:\n    def put(self, key, value): ...\n    def get(self): ...\n",
        },
        uses=("fits.py:Disk.put -override-> ports.py:Store.put",),
        absent=("half.py -> ports.py", "odd.py -> ports.py"),
    ),
    Case(
        "Swift's overloads",
        {
            "App/Mill.swift": "func grind() {}\n",
            "App/Bar.swift": "struct Bar {\n  func brew(beans: Int, hot: Bool = true) { grind() }\n"
            "  func brew(_ leaves: Int, then done: () -> Void) {}\n}\n",
            "App/Use.swift": "func coffee() { Bar().brew(beans: 9) }\n",
            "App/Tea.swift": "func tea() { Bar().brew(2) { } }\n",
            "App/Any.swift": "let either = Bar().brew\n",
        },
        uses=(
            "App/Bar.swift:Bar.brew(beans:hot:) -> App/Mill.swift:grind",
            "App/Use.swift -> App/Bar.swift:Bar.brew",
            "App/Use.swift -> App/Bar.swift:Bar.brew(beans:hot:)",
            "App/Tea.swift -> App/Bar.swift:Bar.brew(_:then:)",
            "App/Any.swift -> App/Bar.swift:Bar.brew(beans:hot:)",
        ),
        absent=(
            "App/Tea.swift -> App/Bar.swift:Bar.brew(beans:hot:)",
            "App/Bar.swift:Bar.brew(_:then:) -> App/Mill.swift",
        ),
    ),
    Case(
        "a Python module by its name",
        {
            **dict.fromkeys(("kit/__init__.py", "kit/__main__.py", "kit/tool.py", "kit/late.py", "late.py"), ""),
            "kit/load.py": "def load():\n    return import_module('.late', __package__)\n",
            "kit/other.py": "def load(name):\n    return import_module('.late', name)\n",
            "tests/test_a.py": "def test_a():\n    run([sys.executable, '-m', 'kit'])\n"
            "def test_b():\n    runpy.run_module('kit.tool')\n",
            "tests/test_b.py": "def test_a():\n    run([sys.executable, '-c', 'kit'], ['git', '-m', 'kit'])\n",
        },
        uses=(
            "tests/test_a.py:test_a -string-> kit/__main__.py",
            "tests/test_a.py:test_b -> kit/tool.py",
            "kit/load.py:load -string-> kit/late.py",
        ),
        absent=("tests/test_b.py -> kit/__main__.py", "kit/load.py -> late.py", "kit/other.py -> kit/late.py"),
    ),
    Case(
        "factories, shared examples and scopes",
        {
            "app/models/user.rb": "class User\n  scope :active, -> { where(a: 1) }\nend\n",
            "app/report.rb": "class Report\n  def rows\n    User.active\n  end\nend\n",
            "config/routes.rb": "scope :active, path: 'a' do\nend\n",
            "spec/factories/users.rb": "FactoryBot.define do\n  factory :admin, class: 'User' do\n  end\nend\n",
            "spec/support/lists.rb": "shared_examples 'a sorted list' do\nend\n",
            "spec/a_spec.rb": "describe 'a' do\n  it_behaves_like 'a sorted list'\n"
            "  it { create_list(:admin, 2) }\nend\n",
            "spec/b_spec.rb": "describe 'b' do\n  it_behaves_like 'a list'\n  it { table.create(:admin) }\nend\n",
        },
        uses=(
            "app/report.rb:Report.rows -> app/models/user.rb:User.active",
            "spec/factories/users.rb -string-> app/models/user.rb:User",
            "spec/a_spec.rb -string-> spec/factories/users.rb",
            "spec/a_spec.rb -string-> spec/support/lists.rb",
        ),
        absent=("spec/b_spec.rb -> spec/factories/users.rb", "spec/b_spec.rb -> spec/support/lists.rb"),
    ),
    Case(
        "MyBatis's SQL, and a method of another class",
        {
            "src/UserMapper.java": "package com.shop;\ninterface UserMapper {\n  int find();\n  int count();\n}\n",
            "old/UserMapper.java": "package com.old;\ninterface UserMapper {\n  int find();\n}\n",
            "res/users.xml": '<mapper namespace="com.shop.UserMapper">\n<select id="find">SELECT 1</select></mapper>',
            "test/Data.java": "package com.shop;\nclass Data {\n  static int names() {}\n  static int ages() {}\n}\n",
            "test/ATest.java": "package com.shop;\nclass ATest {\n"
            '  @MethodSource("com.shop.Data#names")\n  void a() {}\n}\n',
        },
        uses=(
            "src/UserMapper.java:UserMapper.find -file-> res/users.xml",
            "test/ATest.java -> test/Data.java:Data.names",
        ),
        absent=(
            "src/UserMapper.java:UserMapper.count -> res/users.xml",
            "old/UserMapper.java -> res/users.xml",
            "test/ATest.java -> test/Data.java:Data.ages",
        ),
    ),
    Case(
        "commands by their name",
        {
            "app/Sync.php": "<?php\nclass Sync {\n  protected $signature = 'shop:sync {--all}';\n"
            "  function handle() {}\n}\n",
            "tests/ATest.php": "<?php\n$this->artisan('shop:sync --all');\n",
            "tests/BTest.php": "<?php\n$this->artisan('shop:sync-all');\n",
            "lib/tasks/a.rake": "namespace :shop do\n  task :sync do\n  end\nend\ntask :clean\n",
            "spec/a_spec.rb": "Rake::Task['shop:sync'].invoke\n",
            "spec/b_spec.rb": "Rake::Task['shop:clean'].invoke\n",
            "Cargo.toml": '[package]\nname = "shop"\n',
            "src/main.rs": "fn main() {}\n",
            "tests/a.rs": 'fn a() { env!("CARGO_BIN_EXE_shop"); }\n',
            "tests/b.rs": 'fn b() { Command::cargo_bin("other"); }\n',
        },
        uses=(
            "tests/ATest.php -string-> app/Sync.php:Sync.handle",
            "spec/a_spec.rb -string-> lib/tasks/a.rake",
            "tests/a.rs:a -string-> src/main.rs:main",
        ),
        absent=("tests/BTest.php -> app/Sync.php", "spec/b_spec.rb -> lib/tasks/a.rake", "tests/b.rs -> src/main.rs"),
    ),
    Case(
        "Kotlin's expect and actual",
        {
            "common/Clock.kt": "package shop\nexpect class Clock {\n  fun now(): Int\n}\nfun other() = 1\n",
            "jvm/Clock.kt": "package shop\nactual class Clock {\n  actual fun now() = 1\n}\n",
            "lib/Clock.kt": "package lib\nactual class Clock {\n  actual fun now() = 1\n}\n",
        },
        uses=("common/Clock.kt:Clock.now -> jvm/Clock.kt:Clock.now",),
        absent=("common/Clock.kt -> lib/Clock.kt",),
    ),
]
