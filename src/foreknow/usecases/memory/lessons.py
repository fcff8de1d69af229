"""Learns from test runs: new lessons and diagnoses, and evidence for or against earlier claims."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from foreknow.base.errors import UsageError
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.memory import claims, words
from foreknow.domain.memory.claims import Claim
from foreknow.domain.memory.ledger_folder import LOCAL
from foreknow.domain.memory.lines import Record
from foreknow.domain.memory.pins import Pin
from foreknow.domain.verify.runs import PASS, VerifyRun
from foreknow.usecases.memory import capture, claim_targets, fixed_tests, proofs
from foreknow.usecases.memory.current_code import CurrentCode
from foreknow.usecases.memory.git_outcomes import catch_up
from foreknow.usecases.memory.open_ledgers import Ledgers
from foreknow.usecases.shared.project import Project

_MOST_JUDGED = 500  # of each kind, newest first
# Above these confidences, more confirmations would only lengthen the ledger.
_SURE_LESSON, _SURE_PROOF = 0.7, 0.63


def after_verify(project: Project, run: VerifyRun, affected: Collection[str] = ()) -> list[Degraded]:
    """Learns from a test run, and returns warnings. `affected` are the test files that a partial run ran."""
    git_warnings = catch_up(project)
    with capture.collect_failure() as warnings:
        ledgers = Ledgers(project)
        if verdicts := _verdicts(ledgers, run):
            ledgers.write(LOCAL, _evidence(ledgers, verdicts, run))
        fixed_tests.track_failures(ledgers, run, affected)
    return [*git_warnings, *warnings]


def after_repeats(project: Project, signature: str, message: str, file: str = "", symbol: str = "") -> str:
    """Stores a diagnosis of a failure that keeps recurring. Returns its id, or "" if it could not be stored."""
    ledgers = Ledgers(project)
    with capture.collect_failure():
        body = {"text": "The same failure kept coming back:", "trigger": claims.REPEAT, "signature": signature}
        pins = _failure_pins(ledgers, file, symbol) if file or symbol else []
        statement = ledgers.new_statement(claims.DIAGNOSIS, body, pins, note=capture.quote(ledgers.redact(message)))
        return capture.save_lesson(ledgers, statement, claims.BEHAVIOUR, statement["at"][:13])  # counts once an hour
    return ""


@reruns_on_cache_fault
def _failure_pins(ledgers: Ledgers, file: str, symbol: str) -> list[Pin]:
    with ledgers.open_code() as code:
        for files, symbols in (([file], [symbol]), ([file], []), ([], [symbol])):
            with suppress(UsageError):  # the failure may name a library's file or function
                if all(files + symbols):
                    return claim_targets.pins_for_names(code, files, symbols)
    return []


@reruns_on_cache_fault
def _verdicts(ledgers: Ledgers, run: VerifyRun) -> list[tuple[Claim, bool]]:
    """The claims that the run bears on, each with whether it confirms them."""
    kinds = (claims.LESSON, claims.DIAGNOSIS, claims.ARTIFACT)
    with ledgers.open_index() as index:
        ids = [claim_id for kind in kinds for claim_id in index.ids_with_term(words.KIND + kind, _MOST_JUDGED)]
        recent = index.claims(ids, ledgers.readable)
    return [(claim, verdict) for claim in recent if (verdict := _verdict(claim, run, ledgers.now)) is not None]


@reruns_on_cache_fault
def _evidence(ledgers: Ledgers, verdicts: Sequence[tuple[Claim, bool]], run: VerifyRun) -> list[Record]:
    """Evidence records for the verdicts whose claims still apply to the code that was tested."""
    with ledgers.open_code() as code:
        valid = [(claim, verdict) for claim, verdict in verdicts if _applies(code, claim, ledgers.now)]
    return [ledgers.new_evidence(claim.id, claims.TEST_RUN, verdict, run.digest[:16]) for claim, verdict in valid]


def _applies(code: CurrentCode, claim: Claim, now: float) -> bool:
    if claim.kind == claims.ARTIFACT:
        return not proofs.check_proof(code, claim, now).changes
    return claim.kind == claims.DIAGNOSIS or not code.check_claim(claim, now).why_stale


def _verdict(claim: Claim, run: VerifyRun, now: float) -> bool | None:
    """Whether the run confirms or contradicts a claim whose code is unchanged. None if it says nothing new."""
    is_full_pass = run.status == PASS and not run.partial
    if not claim.is_live(now):
        return None
    if claim.kind == claims.ARTIFACT:
        has_passed = any(evidence.oracle == claims.TEST_RUN for evidence in claim.evidence)
        return True if is_full_pass and (not has_passed or claim.confidence(now) < _SURE_PROOF) else None
    if any(evidence.ref == run.digest[:16] for evidence in claim.evidence):
        return None
    if claim.kind == claims.DIAGNOSIS:
        return False if is_full_pass else None
    if not (tests := claim.body.get("tests", "").splitlines()):
        return None
    # The same failure, with the fix still in place.
    if any(
        failure.name in tests and fixed_tests.failure_note(failure.message) in claim.text for failure in run.failures
    ):
        return False
    return True if is_full_pass and claim.confidence(now) < _SURE_LESSON else None
