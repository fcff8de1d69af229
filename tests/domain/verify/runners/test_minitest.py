import pytest

from tests.domain.verify.runners import ruby
from tests.domain.verify.runners.driver import RunnerTests, ThroughMakeTests, counts_in
from tests.support.projects import needed
from tests.support.suites import Sample

_TEST = """require "{helper}"
require "{file}"

class {name}Test < {base}
  def test_works
    assert_equal {result}, {name}.of(3, 2)
  end
end
"""
RAKEFILE = {"Rakefile": 'require "rake/testtask"\nRake::TestTask.new { |t| t.pattern = "test/**/*_test.rb" }\n'}
RAILS = {
    "bin/rails": """APP_PATH = File.expand_path("../config/application", __dir__)
require "pathname"
require "rails/commands"
""",
    "config/application.rb": """require "rails"
require "rails/test_unit/railtie"
class Application < Rails::Application
  config.eager_load = false
end
""",
    "config.ru": "",
    "test/test_helper.rb": """require_relative "../config/application"
Rails.application.initialize!
require "active_support/testing/autorun"
""",
    "test/system/slow_test.rb": "raise 'needs a browser'\n",
    ".gitignore": "log\ntmp\n",
}


def sample(extra, helper="minitest/autorun", base="Minitest::Test", failing="AddTest#test_works"):
    def test(name, result):
        return _TEST.format(helper=helper, base=base, name=name, file=name.lower(), result=result)

    tests = {f"test/{name.lower()}_test.rb": test(name, result) for name, result in ruby.CASES}
    empty = {"test/none_test.rb": f'require "{helper}"\nclass NoneTest < {base}\nend\n'}
    return Sample(("ruby", "rake"), ruby.SOURCES | extra, tests, failing, "sleep 600", empty)


@pytest.mark.slow
class TestPlainRuby(RunnerTests):
    sample = sample({})

    def test_an_error_is_placed_in_its_test(self, project, forge):
        project.write(self.sample.with_add("raise 'no sum'"))
        [failure] = forge("verify")["tests"]["failures"]
        assert (failure["file"], failure["line"], failure["message"]) == ("test/add_test.rb", 6, "RuntimeError: no sum")

    def test_a_gem_that_is_not_installed_is_no_failure(self, project, forge):
        project.commit({"Gemfile": 'gem "absent"\n', "test/a_test.rb": 'require "absent/all"\n'})
        assert "could not run: cannot load such file -- absent/all" in forge("verify")["tests"]["reason"]


@pytest.mark.slow
class TestRake(RunnerTests, ThroughMakeTests):
    sample = sample(RAKEFILE)
    recipe = "rake test"

    def test_a_full_run_is_the_project_s_own_task(self, forge):
        assert forge("verify")["tests"]["executed"] == ["rake test"]


@pytest.mark.slow
class TestTestUnit(RunnerTests):
    sample = sample({}, "test/unit", "Test::Unit::TestCase", "test_works(AddTest)")


@pytest.mark.slow
class TestRails(RunnerTests):
    sample = sample(RAILS, "test_helper", "ActiveSupport::TestCase")
    timeout_ms = 8000

    def prepare(self, project, cache):
        needed("rails")
        return {}


def test_its_totals_are_read():
    assert counts_in("0 runs, 0 assertions, 0 failures, 0 errors, 0 skips") == (0, 0, 0)
    assert counts_in("7 runs, 9 assertions, 1 failures, 1 errors, 2 skips") == (3, 2, 2)
