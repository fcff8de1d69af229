import json

import pytest

from foreknow.domain.verify import discovery
from foreknow.domain.verify.declared import shell
from foreknow.domain.verify.settings import VerifySettings
from foreknow.domain.verify.tree import Tree
from tests.support.projects import Project

PHPUNIT = "<phpunit><testsuite><directory>src/*/tests</directory></testsuite></phpunit>"


def found(tmp_path, files, **settings):
    Project(tmp_path).write(files)
    return discovery.find_suites(Tree(str(tmp_path), sorted(files)), VerifySettings(**settings))


def package(**lines):
    return json.dumps({"scripts": lines})


@pytest.mark.parametrize(
    ("files", "labels"),
    [
        ({"go.mod": "", "a.go": "", "package.json": package(lint="x")}, ["go test"]),
        ({"package.json": package(test='echo "Error: no test specified" && exit 1')}, []),
        ({"package.json": package(test="x", build="tsc"), "pnpm-lock.yaml": ""}, ["pnpm run build", "pnpm test"]),
        ({"package.json": package(test="x").encode("utf-16"), "bun.lockb": ""}, ["bun run test"]),
        ({"a.test.js": "require('node:test')"}, ["node --test"]),
        ({"package.json": package(test="turbo test"), "a/package.json": package(test="x")}, ["npm test"]),
        ({"package.json": package(test="pnpm -r test"), "a/package.json": package(test="x")}, ["npm test"]),
        ({"tests/test_a.py": "", "examples/b/pyproject.toml": "", "examples/b/test_b.py": ""}, ["pytest"]),
        ({"a/setup.py": "", "a/test_a.py": "", "b/go.mod": "", "b/b.go": ""}, ["pytest (a)", "go test (b)"]),
        ({"go.mod": "", "a.go": "", "examples/client/test_a.py": ""}, ["go test"]),
        ({"manage.py": "", "shop/tests.py": "class A(TestCase): pass"}, ["unittest"]),
        ({"Cargo.toml": "[workspace]", "a/Cargo.toml": ""}, ["cargo test"]),
        ({"pom.xml": "<module>a</module>", "a/pom.xml": "", "a/A.java": ""}, ["mvn test"]),
        ({"pom.xml": "", "a/pom.xml": "", "a/A.java": ""}, ["mvn test", "mvn test (a)"]),
        ({"pom.xml": "", "src/it/a/pom.xml": "", "src/it/a/A.java": ""}, ["mvn test"]),
        ({"Cargo.toml": "[workspace]\nexclude = ['b']", "b/Cargo.toml": ""}, ["cargo test", "cargo test (b)"]),
        ({"settings.gradle.kts": "", "a/build.gradle.kts": "", "a/A.kt": ""}, ["gradle test"]),
        ({"support/build.gradle": "", "a.cc": ""}, []),
        ({"A.sln": "", "test/B/B.csproj": "xunit"}, ["dotnet test"]),
        ({"A/A.csproj": "", "tests/A.Tests/B.csproj": "xunit"}, ["dotnet test (tests/A.Tests)"]),
        ({"app/a.py": "", "tests/pytest.ini": "", "tests/test_a.py": ""}, ["pytest"]),
        ({"Makefile": "test:\n\tpytest\n", "test_a.py": ""}, ["make test"]),
        ({"Makefile": "check: a\n\t./a\n", "test_a.py": "", "a.c": "", "b.c": ""}, ["make check", "pytest"]),
        ({"Gemfile": "", "spec/a_spec.rb": "", "test/b_test.rb": ""}, ["rspec", "minitest"]),
        ({"spec/a_spec.rb": "", "spec/spec_helper.rb": "require 'minitest/autorun'"}, ["minitest"]),
        ({"Rakefile": "task test: %w[a b]", "test/spec_a.rb": "", "docs/Gemfile": ""}, ["rake test"]),
        ({"Rakefile": "Rake::TestTask.new('test:slow')", "test/test_a.rb": ""}, ["minitest"]),
        ({"web/Gemfile": "", "web/bin/rails": "", "web/test/models/a_test.rb": ""}, ["rails test (web)"]),
        ({"phpunit.xml": PHPUNIT, "src/A/phpunit.xml": "", "src/A/tests/ATest.php": ""}, ["phpunit"]),
        ({"composer.json": '{"require-dev": {"phpunit/phpunit": "*"}}', "tests/ATest.php": ""}, ["phpunit"]),
        ({"CMakeLists.txt": "project(a)", "test/CMakeLists.txt": "include(CTest)"}, ["ctest"]),
        ({"CMakeLists.txt": "project(a)\n# enable_testing()"}, []),
        ({"deps/b/CMakeLists.txt": "project(b)\nenable_testing()"}, []),
        ({"CMakeLists.txt": "project(a)\nenable_testing()", "Makefile": "test:\n\t./run\n"}, ["make test"]),
        ({"Package.swift": ".testTarget(", "Tools/Package.swift": ""}, ["swift test"]),
        ({"Makefile": "test := 1\n.PHONY: test\n"}, []),
    ],
)
def test_the_projects_own_suites_are_found(tmp_path, files, labels):
    assert [suite.label for suite in found(tmp_path, files)] == labels


def test_a_test_goes_to_the_suite_that_collects_it(tmp_path):
    files = {"pytest.ini": "[pytest]\ntestpaths = tests\n", "a/setup.py": "", "b/setup.py": ""}
    tests = ["a/test_a.py", "tests/test_root.py", "scripts/test_by_hand.py", "b/test_b.py"]
    suites = found(tmp_path, files | dict.fromkeys(tests, ""), exclude=("b",))
    assigned = {suite.label: own for suite, own in discovery.assign_tests(suites, tests).items()}
    assert assigned == {"pytest (a)": ["a/test_a.py"], "pytest": ["tests/test_root.py"]}


@pytest.mark.parametrize(
    "line",
    [
        "jest || true",
        "jest||:",
        "node --test || exit 0",
        "pytest || echo failed",
        "pytest; exit 0",
        "pytest; echo done",
        "node run.js | tee log",
        "vitest 2>&1 | tail -5",
        "jest &",
        "(mocha || true) && echo ok",
        "sh -c 'jest || true'",
        "jest; eslint .",
    ],
)
def test_a_line_that_hides_failure(line):
    assert shell.hides_failure(line)


@pytest.mark.parametrize(
    "line",
    [
        "tsc && jest",
        "rm -rf out || true && jest",
        "rm -rf test/tmp; jest",
        "jest || exit 1",
        "jest || (echo failed; exit 1)",
        "jest; code=$?; rm x; exit $code",
        "set -o pipefail; jest | tee log",
        "set -e; jest; echo done",
        "jest 2>&1",
        "jest -t 'a || true; b'",
        "tape test/*.js | tap-spec",
        "node server.js & jest",
        "jest # || true",
    ],
)
def test_a_line_that_does_not(line):
    assert shell.hides_failure(line) == ""


def test_a_script_is_followed_into_the_scripts_that_it_calls(tmp_path):
    [suite] = found(
        tmp_path, {"package.json": package(test="npm run lint && npm run unit", lint="x", unit="y || true")}
    )
    assert suite.flaw == "the unit script hides failure with `|| true`"
