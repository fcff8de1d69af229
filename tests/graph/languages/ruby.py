from tests.graph.languages import Case

GEMSPEC = (
    "Gem::Specification.new do |s|\r\n  # s.require_paths = ['old']\r\n  s.require_paths = %w[code ext]\r\nend\r\n"
)

CASES = [
    Case(
        "every form of require",
        {
            **dict.fromkeys((f"lib/shop/{name}.rb" for name in ("a", "b", "c", "d", "e", "f", "g", "json")), ""),
            "lib/shop.rb": """require "shop/a"
                require_relative 'shop/b.rb'
                require File.expand_path("../shop/c", __FILE__)
                require File.join(File.dirname(__FILE__), "shop", "d")
                require "#{__dir__}/shop/e"
                require "json"
                require "shop/#{g}"
                module Shop
                  autoload :F, "shop/f"
                end""",
            "test/helper.rb": "",
            "test/unit/shop_test.rb": 'require "helper"\nrequire "shop"\n',
        },
        imports={
            "lib/shop.rb": [f"lib/shop/{name}.rb" for name in "abcdef"],
            "test/unit/shop_test.rb": ["test/helper.rb", "lib/shop.rb"],
        },
    ),
    *(
        Case(
            f"require_paths of a gemspec in {encoding}",
            {
                "x.gemspec": GEMSPEC.encode(encoding),
                "code/x.rb": "",
                "old/y.rb": "",
                "bin/m.rb": 'require "x"\nrequire "y"',
            },
            imports={"bin/m.rb": ["code/x.rb"]},
        )
        for encoding in ("utf-8-sig", "utf-16")
    ),
    Case(
        "the nearest gem wins",
        {"one/lib/util.rb": "", "two/lib/util.rb": "", "two/spec/util_spec.rb": "require 'util'\n"},
        imports={"two/spec/util_spec.rb": ["two/lib/util.rb"]},
    ),
    Case(
        "constants are found lexically, with no require",
        {
            "lib/error.rb": "class Error; end\n",
            "lib/shop/error.rb": "module Shop\n  class Error; end\n  LIMIT = 3\nend\n",
            "lib/shop/cart.rb": "module Shop\n class Cart\n  def a = Error\n  def b = ::Error\n"
            "  def c = LIMIT\n end\nend\n",
            "lib/shop/compact.rb": "class Shop::Compact\n  def a = Error\nend\n",
            "lib/admin/user.rb": "class Admin::User; end\n",
            "main.rb": "Shop::Cart\nAdmin::User\nJSON::Error\n",
        },
        uses=(
            "lib/shop/cart.rb:Shop.Cart.a -> lib/shop/error.rb:Shop.Error",
            "lib/shop/cart.rb:Shop.Cart.b -> lib/error.rb:Error",
            "lib/shop/cart.rb:Shop.Cart.c -> lib/shop/error.rb:Shop.LIMIT",
            "lib/shop/compact.rb -> lib/error.rb:Error",
            "main.rb -> lib/shop/cart.rb:Shop.Cart",
            "main.rb -> lib/admin/user.rb:Admin.User",
        ),
        absent=(
            "lib/shop/cart.rb:Shop.Cart.a -> lib/error.rb",
            "lib/shop/compact.rb -> lib/shop/error.rb:Shop.Error",
            "main.rb -> lib/shop/error.rb",
            "main.rb -> lib/error.rb",
        ),
    ),
    Case(
        "reopened classes and mixins",
        {
            "lib/base.rb": "class Base\n  SIZE = 1\n  def save; end\n  def log; end\nend\n",
            "lib/logging.rb": "module Logging\n  def log; end\n  attr_reader :level\nend\n",
            "lib/cart.rb": "class Cart < Base\n  def initialize; end\n  def save\n    log SIZE\n"
            "    extra\n  end\nend\n",
            "lib/more.rb": "class Cart\n  include Logging\n  def extra; end\n  class << self\n"
            " def make = new\n end\nend\n",
            "test/cart_test.rb": "def test_it\n  cart = Cart.new 1\n  cart&.level\n  Cart.make.save\nend\n",
        },
        uses=(
            *(f"lib/cart.rb:Cart.save -> lib/{end}" for end in ("logging.rb:Logging.log", "more.rb:Cart.extra")),
            *(f"lib/cart.rb:Cart.save -> lib/base.rb:Base.{name}" for name in ("SIZE", "save")),
            *(f"test/cart_test.rb -> lib/cart.rb:Cart{name}" for name in ("", ".initialize", ".save")),
            "test/cart_test.rb -> lib/logging.rb:Logging.level",
            "test/cart_test.rb -> lib/more.rb:Cart.make",
        ),
        absent=("lib/cart.rb -> lib/base.rb:Base.log", "test/cart_test.rb -> lib/more.rb:Cart.extra"),
    ),
    Case(
        "a class that includes its own module",
        {"r.rb": "class R\n  module Env\n    def get; end\n  end\n  include Env\nend\n", "u.rb": "R.new.get\n"},
        uses=("u.rb -> r.rb:R.Env.get",),
    ),
    Case(
        "receivers",
        {
            "lib/db.rb": "class Db\n  def open?; end\n  def name=(value); end\n  def close; end\nend\n"
            "def record; end\n",
            "lib/app.rb": """class App
                  def initialize = @db = Db.new
                  def run(other, record: 1)
                    @db.open?
                    @db.name = record
                    other.close
                    Stats.record
                  end
                  def free = record
                end""",
            "script.rb": "require 'db'\nrecord\n",
        },
        uses=(
            *(f"lib/app.rb:App.run -> {end}" for end in ("lib/db.rb:Db.open?", "lib/db.rb:Db.name=", "?close")),
            "script.rb -> lib/db.rb:record",
        ),
        absent=("lib/app.rb -> lib/db.rb:Db.close", "lib/app.rb -> lib/db.rb:record"),
    ),
    Case(
        "what a test defines is its own",
        {
            "lib/cart.rb": "class Cart\n  def total; end\nend\nclass String\n  def shout; end\nend\n",
            "lib/use.rb": "Cart.new.total\nFake\n",
            "lib/plain.rb": "String\n",
            "spec/support/factory.rb": "class Factory; end\n",
            "spec/a_spec.rb": "class Fake; end\nclass Cart\n  def total; end\nend\n",
            "spec/b_spec.rb": "class Fake; end\ndescribe Cart do\n  it { Fake.new(Factory, Cart.new.total) }\nend\n",
        },
        uses=("lib/use.rb -> lib/cart.rb:Cart.total", "spec/b_spec.rb -> spec/support/factory.rb:Factory"),
        absent=("lib/use.rb -> spec/a_spec.rb", "spec/b_spec.rb -> spec/a_spec.rb", "lib/plain.rb -> lib/cart.rb"),
    ),
    Case(
        "RSpec",
        {
            "lib/cart.rb": "class Cart\n  def total; end\nend\n",
            "spec/cart_spec.rb": "describe Cart do\n  let(:cart) { described_class.new }\n  it { cart.total }\nend\n",
        },
        uses=("spec/cart_spec.rb -> lib/cart.rb:Cart.total",),
    ),
    Case(
        "a syntax error and a cycle",
        {
            "a.rb": "require_relative 'b'\nclass A < B\n  def ok = gone\nend\ndef bad(\n",
            "b.rb": "class B < A; end\nC = C\nC.x",
        },
        imports={"a.rb": ["b.rb"]},
        defines=("a.rb:A.ok",),
    ),
    Case(
        "a block that is not closed",
        {"a.rb": "class K\n  def a\n    if x\n  end\n  def b; end\nend\nclass L\n  def c; end\n"},
        defines=("a.rb:K.b", "a.rb:L.c"),
    ),
]
