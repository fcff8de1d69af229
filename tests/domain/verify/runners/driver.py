"""The tests that every runner must pass. A runner's test file subclasses them and sets `sample`."""

import os

import pytest

from foreknow.domain.verify import transcripts
from foreknow.graph.files.file_types import language_of
from tests.support.projects import needed
from tests.support.suites import WITH_PYTEST, Sample


def counts_in(output):
    """Returns the passed, skipped and failed tests that are read from a command's output."""
    results = transcripts.read_any(f"{output}\n")
    return results.passed, results.skipped, len(results.failed) + results.unnamed


def failure_names(output):
    return [failed.name for failed in transcripts.read_any(output).failed]


def fake_program(folder, name, script):
    """Writes a shell script that stands in for a tool, and returns the variables that put it on PATH."""
    (folder / "bin").mkdir(exist_ok=True)
    (folder / "bin" / name).write_text(f"#!/bin/sh\n{script}")
    (folder / "bin" / name).chmod(0o755)
    return {"PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}


class SampleProject:
    sample: Sample
    timeout_ms = 4000

    def prepare(self, project, cache):
        """Returns the variables that the sample's tools need. `cache` is a folder that all tests share."""
        return {}

    @pytest.fixture
    def forge(self, project, tmp_path_factory):
        """Commits the sample, and returns a function that runs `forge` on it and returns the JSON."""
        for tool in self.sample.tools:
            needed(tool)
        project.commit(self.sample.files)
        env = WITH_PYTEST | self.prepare(project, tmp_path_factory.getbasetemp())

        def run(*args, **more):
            done = project.forge(*args, "--json", env=env | more)
            assert done.status == (0 if done.json.get("dryRun", done.json)["ok"] else 1), done
            return done.json

        return run


class WholeSuiteTests(SampleProject):
    """A pass, a failure, no tests and a time-out. Enough for a runner that always runs every test."""

    def test_a_failure_is_named_and_its_mend_passes(self, project, forge):
        project.write(self.sample.with_add())
        broken = forge("verify")
        assert (broken["status"], broken["tests"]["counts"]) == ("FAIL", {"passed": 1, "failed": 1, "skipped": 0}), (
            broken
        )
        assert [failure["name"] for failure in broken["tests"]["failures"]] == [self.sample.failing]
        project.write(self.sample.with_add("b + a"))
        mended = forge("verify")
        assert (mended["status"], mended["partial"], mended["tests"]["counts"]["passed"]) == ("PASS", False, 2), mended
        assert mended["degraded"] == []

    def test_no_tests_is_no_pass(self, project, forge):
        """If the runner is found by its test files, the sample's `without_tests` must supply one that holds no test."""
        project.commit(dict.fromkeys(self.sample.tests) | (self.sample.without_tests or {}))
        answer = forge("verify")
        assert answer["status"] == "INCOMPLETE", answer
        assert "no tests" in answer["tests"]["reason"]

    def test_a_time_out_is_no_pass(self, project, forge):
        project.write(self.sample.with_add(self.sample.hang))
        answer = forge("verify", FORGE_VERIFY_TIMEOUT_MS=str(self.timeout_ms))
        assert answer["status"] == "INCOMPLETE", answer
        assert "timed out" in answer["tests"]["reason"]


class RunnerTests(WholeSuiteTests):
    """For a runner that can also run single test files, in a language that the code graph knows."""

    def test_a_break_is_named_by_the_affected_test_alone(self, project, forge):
        project.write(self.sample.with_add())
        broken = forge("verify", "--affected", "--baseline")
        assert (broken["status"], broken["partial"]) == ("FAIL", True), broken
        assert broken["tests"]["counts"] == {"passed": 0, "failed": 1, "skipped": 0}
        [failure] = broken["tests"]["failures"]
        assert (failure["name"], failure["file"], failure["new"]) == (
            self.sample.failing,
            next(iter(self.sample.tests)),
            True,
        )
        assert failure["message"]

    def test_imagine_sees_an_uncommitted_break(self, project, forge):
        source, test = next(iter(self.sample.sources)), next(iter(self.sample.tests))
        project.write(self.sample.with_add())
        run = forge("imagine", f"change {source}", "--run")["dryRun"]
        assert ([failure["name"] for failure in run["failures"]], run["perFile"]) == (
            [self.sample.failing],
            {test: "fail"},
        ), run

    def test_code_that_does_not_compile_fails(self, project, forge):
        project.write(self.sample.with_add("a +"))
        answer = forge("verify", "--affected")
        assert answer["status"] == "FAIL", answer
        assert answer["tests"]["failures"][0]["message"]


class ThroughMakeTests(SampleProject):
    """The runner's results are also read when a Makefile starts it with `recipe`."""

    recipe: str

    def test_it_is_read_through_make(self, project, forge):
        needed("make")
        sample = self.sample
        project.commit({"Makefile": f".PHONY: test\ntest:\n\t{self.recipe}\n"})
        tests = forge("verify")["tests"]
        assert (tests["status"], tests["executed"], tests["counts"]["passed"]) == ("PASS", ["make test"], 2), tests
        project.write(sample.with_add())
        for flags in ([], ["--affected"]) if language_of(next(iter(sample.sources))) else ([],):
            answer = forge("verify", *flags, "--baseline")
            named = [(failure["name"], failure["file"]) for failure in answer["tests"]["failures"]]
            assert named == [(sample.failing, next(iter(sample.tests)))], answer
            assert answer["baseline"]["new"] == [sample.failing], answer
