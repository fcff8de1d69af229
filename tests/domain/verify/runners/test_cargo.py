import os
from pathlib import Path

import pytest

from tests.domain.verify.runners.driver import RunnerTests, ThroughMakeTests, counts_in
from tests.support.suites import Sample

REAL_HOME = Path.home()
_RUST = "use calc::{0}::{0};\n\n#[test]\nfn {0}s() {{\n    assert_eq!({0}(3, 2), {1});\n}}\n"
SAMPLE = Sample(
    ("cargo",),
    {
        "src/add.rs": "pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n",
        "src/sub.rs": "pub fn sub(a: i32, b: i32) -> i32 {\n    a - b\n}\n",
        "src/lib.rs": "pub mod add;\npub mod sub;\n",
        "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    },
    {"tests/add.rs": _RUST.format("add", 5), "tests/sub.rs": _RUST.format("sub", 1)},
    "adds",
    "loop { std::thread::park() }",
)


@pytest.mark.slow
class TestCargo(RunnerTests, ThroughMakeTests):
    sample = SAMPLE
    recipe = "cargo test --no-fail-fast"

    def prepare(self, project, cache):
        return {"RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(REAL_HOME / ".rustup"))}


def test_its_totals_are_read():
    assert counts_in("     Summary [   0.004s] 3 tests run: 2 passed, 1 failed, 4 skipped") == (2, 4, 1)
