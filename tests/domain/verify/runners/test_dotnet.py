from foreknow.domain.verify.results import ReportedFailure, SuiteResults
from foreknow.domain.verify.runners import dotnet
from tests.domain.verify.runners.driver import counts_in

TRX = """<?xml version="1.0" encoding="utf-8"?>
<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
<UnitTestResult testName="Calc.SubTests.Works" outcome="Passed"/>
<UnitTestResult testName="Calc.Later" outcome="NotExecuted"/>
<UnitTestResult testName="Calc.AddTests.Works" outcome="Failed"><Output><ErrorInfo>
<Message>Expected: 5</Message><StackTrace>   at Calc.AddTests.Works() in /src/AddTests.cs:line 9</StackTrace>
</ErrorInfo></Output></UnitTestResult></Results></TestRun>"""


def test_a_trx_report_with_a_byte_order_mark(tmp_path):
    (tmp_path / "a.trx").write_text(TRX, "utf-8-sig")
    failed = ReportedFailure("Calc.AddTests.Works", "/src/AddTests.cs", 9, "Expected: 5")
    assert dotnet.read_trx([tmp_path / "a.trx"]) == SuiteResults(1, 1, (failed,))


def test_its_totals_are_read():
    assert counts_in("Passed!  - Failed:     0, Passed:     5, Skipped:     1, Total:     6") == (5, 1, 0)
