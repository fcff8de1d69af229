import pytest

from foreknow.base import roles

PATHS = {
    "source": "src/requirements.py demolition/plan.py src/main/java/com/example/App.java lib/counterexample/a.py",
    "example": "examples/app.py docs_src/app.py benchmarks/run.py crates/cli/examples/basic.rs",
    "test": "tests/helpers.py src/cart.spec.ts cart_test.go",
    "fixture": "tests/data.json tests/fixtures/app.py",
    "doc": "docs/logo.svg doc/index.html man/tool.1 README.md docs/requirements.md docs/newsletter.md",
    "changelog": "CHANGELOG.md CHANGES NEWS HISTORY.rst changelog/12.bugfix.rst news/12.feature .changeset/a.md "
    "changelogs/fragments/a.yml docs/release-notes.md debian/changelog UPGRADING.md",
    "manifest": "requirements.txt dev-requirements.txt requirements/base.in package.json",
    "config": "docker/compose.yml src/exchange/rates.json manifests/app.yaml release-please-config.json history.json",
    "other": "templates/news/list.html documents/scan.pdf static/changeling.png",
}


@pytest.mark.parametrize(("role", "path"), [(role, path) for role, paths in PATHS.items() for path in paths.split()])
def test_a_role_follows_from_whole_words(role, path):
    assert roles.ROLES[roles.role_of(path)] == role


def test_helpers_and_data_of_tests_count_as_tests():
    assert all(map(roles.is_test, ["tests/data.json", "src/cart.spec.ts", "Shop.Tests/Cart.cs"]))
    assert not any(map(roles.is_test, ["src/contest.py", "latest/app.py", "src/Attest.java"]))
