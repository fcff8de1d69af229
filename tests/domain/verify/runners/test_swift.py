"""Neither Debian nor conda-forge has Swift, so a script stands in for it and prints its output's forms."""

from foreknow.domain.verify import transcripts
from tests.domain.verify.runners.driver import counts_in, fake_program

PACKAGE = {
    "Package.swift": 'let package = Package(targets: [.target(name: "Calc"), .testTarget(name: "CalcTests")])\n',
    "Sources/Calc/Add.swift": "public func add(_ a: Int, _ b: Int) -> Int { a + b }\n",
    "Tests/CalcTests/AddTests.swift": """import XCTest
import Calc

final class Sums: XCTestCase {
    func testAdds() { XCTAssertEqual(add(3, 2), 5) }
}
""",
    "Tests/CalcTests/OtherTests.swift": "import XCTest\n\nfinal class Other: XCTestCase {\n    func testIt() {}\n}\n",
}
SWIFT = """printf "%s\\n" "$*" >> "$0.calls"
grep -q 'a + b' Sources/Calc/Add.swift && verdict=passed || verdict=failed
[ $verdict = passed ] || echo "$PWD/Tests/CalcTests/AddTests.swift:5: error: Sums.testAdds : XCTAssertEqual failed"
echo "Test Case 'Sums.testAdds' $verdict (0.001 seconds)"
echo "Test Suite 'Selected tests' $verdict at 2026-01-01 12:00:00.000"
echo "	 Executed 1 test, with 0 failures (0 unexpected) in 0.001 (0.001) seconds"
[ $verdict = passed ]
"""


def test_an_affected_class_is_selected_and_compared_with_the_base(project, tmp_path):
    env = fake_program(tmp_path, "swift", SWIFT)
    project.commit(PACKAGE)
    assert project.forge("verify", "--json", env=env).json["status"] == "PASS"
    project.write({"Sources/Calc/Add.swift": PACKAGE["Sources/Calc/Add.swift"].replace("a + b", "a - b")})
    answer = project.forge("verify", "--affected", "--baseline", "--json", env=env).json
    [failure] = answer["tests"]["failures"]
    assert (failure["name"], failure["file"], failure["new"]) == ("Sums.testAdds", [*PACKAGE][2], True)
    assert (tmp_path / "bin/swift.calls").read_text().splitlines()[1] == r"test --filter \bAddTests.swift\b|\bSums\b"


def test_its_totals_are_read():
    output = "Test Suite 'All tests' passed at 12:00.\n\t Executed 2 tests, with 2 tests skipped and 0 failures"
    assert counts_in(output) == (0, 2, 0)


def test_two_failed_assertions_on_macos_are_one_failed_test():
    results = transcripts.read_any("""/p/AddTests.swift:5: error: -[CalcTests.Sums testAdds] : XCTAssertEqual failed
/p/AddTests.swift:6: error: -[CalcTests.Sums testAdds] : XCTAssertTrue failed
Test Case '-[CalcTests.Sums testAdds]' failed (0.1 seconds).
Test Suite 'All tests' failed at 2026-01-01 12:00:00.000.
\t Executed 3 tests, with 2 failures (0 unexpected) in 0.1 (0.1) seconds
""")
    assert results[:4] == (2, 0, (("Sums.testAdds", "/p/AddTests.swift", 5, "XCTAssertEqual failed"),), 0)


def test_swift_testing_names_a_failure_with_its_place():
    results = transcripts.read_any("""✔ Test subtracts() passed after 0.001 seconds.
➜ Test later() skipped.
✘ Test "Adds up" recorded an issue at AddTests.swift:6:5: Expectation failed: (add(3, 2) → 1) == 5
✘ Test "Adds up" failed after 0.001 seconds with 1 issue.
✘ Suite Sums failed after 0.001 seconds with 1 issue.
✘ Test run with 3 tests in 1 suite failed after 0.001 seconds with 1 issue.
""")
    assert results[:4] == (1, 1, (("Adds up", "AddTests.swift", 6, "Expectation failed: (add(3, 2) → 1) == 5"),), 0)
