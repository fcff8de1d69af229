import os
import subprocess
from pathlib import Path

import pytest

from tests.domain.verify.runners.driver import RunnerTests, ThroughMakeTests
from tests.domain.verify.runners.test_maven import maven
from tests.support.projects import needed

# Debian's libraries, so that nothing is downloaded.
JARS = ("/usr/share/java/junit4.jar", "/usr/share/java/hamcrest.jar")
_JAVA = f"plugins {{ id 'java' }}\ndependencies {{ testImplementation files{JARS} }}\n"
# The Android plugin is not in Debian or conda-forge. As there, `test` is no test task, and groups one for each variant.
_LIKE_ANDROID = f"""plugins {{ id 'java-base' }}
sourceSets {{
    main
    test {{
        compileClasspath += main.output + files{JARS}
        runtimeClasspath += compileClasspath
    }}
}}
tasks.register('testFreeDebugUnitTest', Test) {{
    testClassesDirs = sourceSets.test.output.classesDirs
    classpath = sourceSets.test.runtimeClasspath
}}
tasks.register('test') {{ dependsOn 'testFreeDebugUnitTest' }}
"""


def gradle(script):
    sample = maven({"settings.gradle": "", "build.gradle": script})
    return sample._replace(tools=("gradle",), sources=sample.sources | {".gitignore": "build\n.gradle\n"})


@pytest.fixture(scope="session")
def daemon(tmp_path_factory):
    """The variables that lead to a running daemon. Without one, each run takes ten times as long."""
    program = needed("gradle" if all(Path(jar).exists() for jar in JARS) else "junit4")
    folder = tmp_path_factory.mktemp("gradle")
    (folder / "settings.gradle").touch()
    env = {"GRADLE_USER_HOME": str(folder / "home"), "GRADLE_DAEMON_BIND_ADDRESS": "127.0.0.1"}
    subprocess.run([program, "--quiet", "help"], cwd=folder, env=os.environ | env, check=True, capture_output=True)
    yield env
    subprocess.run([program, "--stop"], cwd=folder, env=os.environ | env, check=True, capture_output=True)


class _GradleTests(RunnerTests):
    # A time-out ends the daemon, which the other tests share. Maven's sample covers it.
    test_a_time_out_is_no_pass = None

    @pytest.fixture(autouse=True)
    def with_daemon(self, daemon, monkeypatch):
        for name, value in daemon.items():
            monkeypatch.setenv(name, value)


@pytest.mark.slow
class TestGradle(_GradleTests, ThroughMakeTests):
    sample = gradle(_JAVA)
    recipe = "gradle test"

    def test_the_reports_of_a_task_that_is_up_to_date_still_count(self, project, forge):
        project.commit({"Makefile": "test:\n\tgradle test\n"})
        assert [forge("verify")["tests"]["counts"]["passed"] for _ in range(2)] == [2, 2]


@pytest.mark.slow
class TestVariants(_GradleTests):
    sample = gradle(_LIKE_ANDROID)
    test_imagine_sees_an_uncommitted_break = test_code_that_does_not_compile_fails = None


def test_a_changed_test_that_needs_a_device_rules_out_a_pass(project):
    project.commit(gradle(_LIKE_ANDROID).files)
    project.write({"src/androidTest/java/calc/ScreenTest.java": "class ScreenTest {\n@Test void shows() {}\n}\n"})
    [left_out] = project.forge("verify", "--plan", "--json").json["leftOut"]
    assert left_out["what"] == "src/androidTest/java/calc/ScreenTest.java" and "no suite runs it" in left_out["why"]
