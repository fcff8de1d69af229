import pytest

from tests.domain.verify.runners import ruby
from tests.domain.verify.runners.driver import RunnerTests, ThroughMakeTests, counts_in, failure_names
from tests.support.suites import Sample

_SPEC = """require "{0}"

RSpec.describe {1} do
  it "works" do
    expect({1}.of(3, 2)).to eq({2})
  end
end
"""
SAMPLE = Sample(
    ("rspec",),
    ruby.SOURCES,
    {f"spec/{name.lower()}_spec.rb": _SPEC.format(name.lower(), name, result) for name, result in ruby.CASES},
    "Add works",
    "sleep 600",
    {"spec/none_spec.rb": "RSpec.describe('nothing') {}\n"},
)


@pytest.mark.slow
class TestRSpec(RunnerTests, ThroughMakeTests):
    sample = SAMPLE
    recipe = "rspec"

    def test_a_gem_that_the_lock_file_pins_must_be_installed(self, project, forge):
        project.commit({"Gemfile": 'gem "rspec"\ngem "not-installed"\n'})
        without_lock = forge("verify")["tests"]
        assert (without_lock["status"], without_lock["suites"][0]["command"]) == ("PASS", "rspec"), without_lock
        project.commit({"Gemfile.lock": ""})
        assert "could not run" in forge("verify")["tests"]["reason"]

    def test_it_runs_through_bundler(self, project, forge):
        project.commit({"Gemfile": 'gem "rspec"\n'})
        tests = forge("verify")["tests"]
        assert (tests["status"], tests["suites"][0]["command"]) == ("PASS", "bundle exec rspec"), tests

    def test_pending_examples_alone_are_no_pass(self, project, forge):
        project.commit({path: text.replace("it ", "xit ") for path, text in SAMPLE.tests.items()})
        assert "every test was skipped" in forge("verify")["tests"]["reason"]


def test_a_failure_is_named_from_its_output():
    output = "3 examples, 1 failure, 1 pending\n\nrspec ./spec/add_spec.rb:4 # Add adds\n"
    assert (counts_in(output)[0], failure_names(output)) == (1, ["Add adds"])


def test_a_make_target_that_runs_rspec_does_not_stand_for_minitest(project):
    project.commit(SAMPLE.files | {"test/add_test.rb": "def test_a; end\n", "Makefile": "test:\n\trspec\n"})
    plan = project.forge("verify", "--plan", "--json").json["plan"]
    assert [step["command"].split()[0] for step in plan] == ["make", "ruby"]
