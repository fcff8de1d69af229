import json

import pytest

from tests.domain.verify.runners.driver import RunnerTests, ThroughMakeTests, counts_in
from tests.support.projects import needed
from tests.support.suites import Sample

_CLASS = "<?php\nnamespace Calc;\n\nclass {0} {{\n    static function of() {{\n        return {1};\n    }}\n}}\n"
_TEST = """<?php
namespace Calc\\Tests;

use Calc\\{0};

class {0}Test extends \\PHPUnit\\Framework\\TestCase
{{
    public function testWorks()
    {{
        $this->assertSame({1}, {0}::of());
    }}
}}
"""
_BOOTSTRAP = """<?php
define('a', 3);
define('b', 2);
spl_autoload_register(
    fn ($name) => str_starts_with($name, 'Calc') && require __DIR__ . '/../src/' . substr($name, 5) . '.php'
);
"""
_SETTINGS = """<phpunit bootstrap="tests/bootstrap.php" cacheResult="false"><testsuites><testsuite name="all">
<directory>./tests</directory><exclude>tests/Browser</exclude></testsuite></testsuites></phpunit>
"""
SAMPLE = Sample(
    ("phpunit",),
    {f"src/{name}.php": _CLASS.format(name, body) for name, body in (("Add", "a + b"), ("Sub", "a - b"))}
    | {"tests/bootstrap.php": _BOOTSTRAP, "phpunit.xml.dist": _SETTINGS},
    {f"tests/{name}Test.php": _TEST.format(name, result) for name, result in (("Add", 5), ("Sub", 1))},
    "Calc\\Tests\\AddTest::testWorks",
    "sleep(600)",
)


@pytest.mark.slow
class TestPhpUnit(RunnerTests, ThroughMakeTests):
    sample = SAMPLE
    recipe = "phpunit"

    @pytest.mark.parametrize("body", ["$this->markTestSkipped('later'); #", "#"], ids=["skipped", "without assertions"])
    def test_tests_that_check_nothing_are_no_pass(self, project, forge, body):
        project.commit({path: text.replace("$this->", body) for path, text in SAMPLE.tests.items()})
        assert "every test was skipped" in forge("verify")["tests"]["reason"]

    def test_packages_that_are_not_installed_are_no_failure(self, project, forge):
        project.commit({"tests/bootstrap.php": "<?php require __DIR__ . '/../vendor/autoload.php';\n"})
        assert "could not run" in forge("verify")["tests"]["reason"]

    def test_a_new_test_that_the_settings_exclude_rules_out_a_pass(self, project, forge):
        project.write({"tests/Browser/PageTest.php": _TEST.format("Page", 1)})
        answer = forge("verify")
        assert (answer["status"], answer["leftOut"][0]["what"]) == ("INCOMPLETE", "tests/Browser/PageTest.php")

    def test_composer_s_script_is_the_project_s_own_command(self, project, forge):
        needed("composer")
        project.commit({"composer.json": json.dumps({"scripts": {"test": ["@unit"], "unit": "phpunit"}})})
        project.write(SAMPLE.with_add())
        whole, affected = (forge("verify", *flags)["tests"] for flags in ([], ["--affected"]))
        assert (whole["executed"], whole["failures"][0]["name"]) == (["composer test"], SAMPLE.failing), whole
        assert affected["counts"] == {"passed": 0, "failed": 1, "skipped": 0}


def test_its_totals_are_read():
    assert counts_in("OK (4 tests, 6 assertions)") == (4, 0, 0)
    assert counts_in("OK, but some tests were skipped!\nTests: 2, Assertions: 0, Skipped: 2.") == (0, 2, 0)
    assert counts_in("FAILURES!\nTests: 5, Assertions: 3, Errors: 1, Failures: 2, Incomplete: 1.") == (1, 1, 3)
    assert counts_in("  Tests:    1 failed, 2 skipped, 7 passed (9 assertions)") == (7, 2, 1)
