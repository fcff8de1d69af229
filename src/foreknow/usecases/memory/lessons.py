"""What test runs teach: new lessons, and evidence for or against earlier ones."""

from collections.abc import Collection
from contextlib import suppress

from foreknow.base.errors import UsageError
from foreknow.base.records import Degraded
from foreknow.domain.memory import claims, words
from foreknow.domain.memory.claims import Claim
from foreknow.domain.memory.index import Index
from foreknow.domain.memory.ledger_folder import LOCAL
from foreknow.domain.memory.lines import Record
from foreknow.domain.memory.pins import Pin
from foreknow.domain.verify.runs import PASS, Run
from foreknow.usecases.memory import capture, claim_targets, fixed_tests, proofs
from foreknow.usecases.memory.current_code import CurrentCode
from foreknow.usecases.memory.git_outcomes import catch_up
from foreknow.usecases.memory.open_ledgers import Ledgers
from foreknow.usecases.shared.project import Project

_MOST_JUDGED = 500  # of each kind, newest first
# Above these, more confirmations would only lengthen the ledger.
_SURE_LESSON, _SURE_PROOF = 0.7, 0.63


def after_verify(project: Project, run: Run, affected: Collection[str] = ()) -> list[Degraded]:
    """`affected` are the test files that a partial run ran."""

    def learn() -> None:
        stores = Ledgers(project)
        _judge(stores, run)
        fixed_tests.follow(stores, run, affected)

    return [*catch_up(project), *capture.quietly(learn)]


def after_repeats(project: Project, signature: str, message: str, file: str = "", symbol: str = "") -> str:
    """The id of the diagnosis; empty if it could not be stored."""
    stores, ids = Ledgers(project), []

    def tie(code: CurrentCode) -> list[Pin]:
        for files, symbols in (([file], [symbol]), ([file], []), ([], [symbol])):
            with suppress(UsageError):  # whoever reports a failure may name a library's file or function
                if all(files + symbols):
                    return claim_targets.named(code, files, symbols)
        return []

    def learn() -> None:
        body = {"text": "The same failure kept coming back:", "trigger": claims.REPEAT, "signature": signature}
        tied = stores.with_code(tie) if file or symbol else []
        statement = stores.statement(claims.DIAGNOSIS, body, tied, note=capture.quote(stores.redact(message)))
        ids.append(capture.learn(stores, statement, claims.BEHAVIOUR, statement["at"][:13]))  # once an hour

    capture.quietly(learn)
    return "".join(ids)


def _judge(stores: Ledgers, run: Run) -> None:
    def load(index: Index) -> list[tuple[Claim, bool]]:
        kinds = (claims.LESSON, claims.DIAGNOSIS, claims.ARTIFACT)
        ids = [one for kind in kinds for one in index.holding(words.KIND + kind, _MOST_JUDGED)]
        found = [(one, _verdict(one, run, stores.now)) for one in index.claims(ids, stores.seen)]
        return [(one, verdict) for one, verdict in found if verdict is not None]

    def applies(code: CurrentCode, claim: Claim) -> bool:
        if claim.kind == claims.ARTIFACT:
            return not proofs.check(code, claim, stores.now).changes
        return claim.kind == claims.DIAGNOSIS or not code.standing(claim, stores.now).why_stale

    def weigh(code: CurrentCode) -> list[Record]:
        judged = [(claim, verdict) for claim, verdict in verdicts if applies(code, claim)]
        return [stores.evidence(claim.id, claims.TEST_RUN, verdict, run.digest[:16]) for claim, verdict in judged]

    if verdicts := stores.read(load):
        stores.write(LOCAL, stores.with_code(weigh))


def _verdict(claim: Claim, run: Run, now: float) -> bool | None:
    """Whether the run bears a claim out, given that its code is unchanged; None if it says nothing new."""
    is_full_pass = run.status == PASS and not run.partial
    if not claim.is_live(now):
        return None
    if claim.kind == claims.ARTIFACT:
        has_passed = any(one.oracle == claims.TEST_RUN for one in claim.evidence)
        return True if is_full_pass and (not has_passed or claim.val(now) < _SURE_PROOF) else None
    if any(one.ref == run.digest[:16] for one in claim.evidence):
        return None
    if claim.kind == claims.DIAGNOSIS:
        return False if is_full_pass else None
    if not (tests := claim.body.get("tests", "").splitlines()):
        return None
    # The same failure, with the fix still in place.
    if any(one.name in tests and fixed_tests.failure_note(one.message) in claim.text for one in run.failures):
        return False
    return True if is_full_pass and claim.val(now) < _SURE_LESSON else None
