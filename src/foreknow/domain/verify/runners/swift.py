"""`swift test`. It runs only through a command that the project declares or configures."""

from foreknow.domain.verify.formats.totals import NUMBER
from foreknow.domain.verify.runner import Runner

RUNNER = Runner(
    languages=("swift",),
    commands=("swift test",),
    test_pattern=r"func test|@Test\b",
    totals=(
        rf"(?<=^Test Suite 'All tests' )\w+ at .*\n\s*Executed (?P<ran>{NUMBER}) tests?, .*",  # XCTest
        rf"Test run with (?P<ran>{NUMBER}) tests?\b.* passed after",  # Swift Testing
    ),
)
