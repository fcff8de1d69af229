"""`forge diagnose`: reports when one failure keeps recurring, and which model tier to escalate to."""

from collections.abc import Sequence

from foreknow.base import paths
from foreknow.base.errors import UsageError
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.state import LocalState, open_state
from foreknow.domain.task.policy import RouteRequest
from foreknow.domain.task.settings import AUTO, ModelTier
from foreknow.domain.verify import repeats, settings
from foreknow.domain.verify.repeats import ErrorRecord, Repeat
from foreknow.domain.verify.signature import signature, summary, uncoloured
from foreknow.usecases.shared.local_secrets import Redactor
from foreknow.usecases.shared.project import Project

_REDACTED_END = 30_000  # characters, which is more than a signature reads from each end


class FailureDiagnosis(NamedTuple):
    repeat: Repeat | None  # None if nothing has failed since the last pass
    thrash_k: int
    others: Sequence[Repeat] = ()
    tier: ModelTier | None = None  # to escalate to
    claim: str = ""
    degraded: Sequence[Degraded] = ()

    @property
    def thrash(self) -> bool:
        """Whether the failure has recurred often enough to stop and escalate."""
        return self.repeat is not None and self.repeat.times >= self.thrash_k


def diagnose(project: Project, error: str | None, file: str = "", symbol: str = "", task: str = "") -> FailureDiagnosis:
    """Counts an error and returns its diagnosis. With None, reports the most frequent error and counts nothing."""
    redact = Redactor(project.root, project.repo)
    if error is None:
        return _diagnose_repeats(
            project, [_redacted(repeat, redact) for repeat in repeats.unresolved(state_of(project))], task
        )
    if not error.strip():
        raise UsageError("the error is empty")
    file = redact(file and (paths.relative(project.root, file, project.start) or file))[:300]
    symbol = redact(symbol)[:300]
    if len(error) > 2 * _REDACTED_END:
        error = f"{error[:_REDACTED_END]}\n{error[-_REDACTED_END:]}"
    error = redact.redact_input(uncoloured(error), "the error")
    diagnosis = count_errors(project, [ErrorRecord(signature(error, symbol, file), summary(error), file, symbol)], task)
    return diagnosis._replace(degraded=[*diagnosis.degraded, *redact.notices])


def count_errors(project: Project, errors: Sequence[ErrorRecord], task: str = "") -> FailureDiagnosis:
    """Counts errors that happened together. Once one has recurred too often, it is recorded as a lesson."""
    settings.load(project.settings.files)  # raises for bad settings before anything is counted
    state = state_of(project)
    repeats.add(state, errors)
    signatures = {error.signature for error in errors}
    diagnosis = _diagnose_repeats(
        project, [repeat for repeat in repeats.unresolved(state) if repeat.error.signature in signatures], task
    )
    if not diagnosis.thrash or diagnosis.repeat is None:
        return diagnosis
    from foreknow.usecases.memory import lessons  # slow to import, and needed only past the limit

    error = diagnosis.repeat.error
    return diagnosis._replace(
        claim=lessons.after_repeats(project, error.signature, error.summary, error.file, error.symbol)
    )


def state_of(project: Project) -> LocalState:
    return open_state(project.root, project.repo.git_dir if project.repo else None)


def _redacted(repeat: Repeat, redact: Redactor) -> Repeat:
    """Redacts a stored error again, since a secret may have become known after it was stored."""
    error = repeat.error
    return repeat._replace(error=error._replace(summary=redact(error.summary), symbol=redact(error.symbol)))


def _diagnose_repeats(project: Project, unresolved: Sequence[Repeat], task: str) -> FailureDiagnosis:
    diagnosis = FailureDiagnosis(
        unresolved[0] if unresolved else None, settings.load(project.settings.files).thrash_k, unresolved[1:]
    )
    if not diagnosis.thrash:
        return diagnosis
    return diagnosis._replace(tier=_escalation_tier(project, task, unresolved[0].times // diagnosis.thrash_k))


def _escalation_tier(project: Project, task: str, steps: int) -> ModelTier:
    """Returns the tier `steps` above the task's own. Without a task it starts from the second, as most edits do."""
    from foreknow.usecases.task import escalation, preflight, route  # needed only past the limit

    if task.strip() and (voted := escalation.recorded_tier(project, task)):
        return voted
    routing = preflight.load_task_settings(project).route
    plain = project._replace(settings=project.settings._replace(uses_model=False))  # a diagnosis waits for no model
    start = routing.tiers.index(route.route(plain, task, RouteRequest()).routing.policy.tier) if task.strip() else 1
    # The top tier is a choice of the user's, as in routing.
    top = len(routing.tiers) - (
        1 if routing.top_tier == AUTO or len(routing.tiers) < 3 or start >= len(routing.tiers) - 2 else 2
    )
    return routing.tiers[min(start + steps, top)]
