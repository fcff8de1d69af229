from pathlib import Path

import pytest

from tests.domain.verify.runners.driver import RunnerTests, ThroughMakeTests, counts_in
from tests.support.projects import needed
from tests.support.suites import Sample

_JAVA = (
    "package calc;\n\npublic class {0} {{\n    public static int of(int a, int b) {{\n        return {1};\n    }}\n}}\n"
)
_JUNIT = "package calc;\n\npublic class {0}Test {{\n    @org.junit.Test\n    public void works() {{\n"
_JUNIT += "        org.junit.Assert.assertEquals({1}, {0}.of(3, 2));\n    }}\n}}\n"
# Debian's libraries, so that nothing is downloaded.
DEBIAN_MAVEN = Path("/usr/share/maven-repo")


def maven(build):
    sources = {
        f"src/main/java/calc/{name}.java": _JAVA.format(name, body)
        for name, body in (("Add", "a + b"), ("Sub", "a - b"))
    }
    tests = {f"src/test/java/calc/{name}Test.java": _JUNIT.format(name, sum) for name, sum in (("Add", 5), ("Sub", 1))}
    hang = "java.util.stream.IntStream.generate(() -> 1).max().getAsInt()"
    return Sample(("mvn",), sources | build | {".gitignore": "target\n"}, tests, "calc.AddTest.works", hang)


def _pom():
    plugins = "".join(
        f"<plugin><artifactId>{folder.parent.name}</artifactId><version>{folder.name}</version></plugin>"
        for folder in sorted(DEBIAN_MAVEN.glob("org/apache/maven/plugins/*-plugin/[0-9]*.*.*"))
    )
    return f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>calc</groupId><artifactId>calc</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency>
</dependencies><build><plugins>{plugins}</plugins></build></project>"""


@pytest.mark.slow
class TestMaven(RunnerTests, ThroughMakeTests):
    sample = maven({"pom.xml": _pom(), ".mvn/maven.config": f"--offline\n-Dmaven.repo.local={DEBIAN_MAVEN}\n"})
    recipe = "mvn -q test"

    def prepare(self, project, cache):
        has_plugins = all(f"maven-{name}-plugin" in _pom() for name in ("compiler", "resources", "surefire"))
        needed("mvn" if has_plugins else "libsurefire-java, with Maven's compiler and resources plugins,")
        return {}


def test_its_totals_are_read():
    assert counts_in("[WARNING] Tests run: 3, Failures: 0, Errors: 0, Skipped: 3") == (0, 3, 0)
