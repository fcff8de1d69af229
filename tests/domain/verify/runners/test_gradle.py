from foreknow.domain.verify.runners import gradle
from foreknow.domain.verify.tree import Tree
from tests.support.projects import Project


def test_only_tests_of_a_single_module_are_filtered(tmp_path):
    tests = ["a/src/test/ATest.kt", "b/src/test/BTest.kt"]
    files = dict.fromkeys(["settings.gradle", "a/build.gradle", "b/build.gradle", *tests], "")
    Project(tmp_path).write(files)
    [suite] = gradle.RUNNER.find_suites(Tree(str(tmp_path), sorted(files)))
    assert suite.command("", tests[:1]).shown == "gradle -p a --console=plain --continue cleanTest test --tests *ATest"
    assert suite.command("", tests).is_whole
