"""`forge diagnose`: tells when one failure keeps coming back, and to which tier to take it."""

from collections.abc import Sequence
from typing import NamedTuple

from foreknow.base import paths
from foreknow.base.errors import UsageError
from foreknow.base.records import Degraded
from foreknow.base.store.state import State, open_state
from foreknow.domain.task.policy import Request
from foreknow.domain.task.settings import AUTO, Tier
from foreknow.domain.verify import repeats, settings
from foreknow.domain.verify.repeats import Error, Repeat
from foreknow.domain.verify.signature import signature, summary, uncoloured
from foreknow.usecases.shared.local_secrets import Redactor
from foreknow.usecases.shared.project import Project

_REDACTED_END = 30_000  # characters, which is more than a signature reads from each end


class Diagnosis(NamedTuple):
    repeat: Repeat | None  # None if nothing has failed since the last pass
    thrash_k: int
    others: Sequence[Repeat] = ()
    tier: Tier | None = None  # to escalate to
    claim: str = ""
    degraded: Sequence[Degraded] = ()

    @property
    def thrash(self) -> bool:
        return self.repeat is not None and self.repeat.times >= self.thrash_k


def diagnose(project: Project, error: str | None, file: str = "", symbol: str = "", task: str = "") -> Diagnosis:
    """Counts an error. With None, tells of the one that has come back most often, and counts nothing."""
    redact = Redactor(project.root, project.repo)
    if error is None:
        return _judged(project, [_redacted(one, redact) for one in repeats.standing(state_of(project))], task)
    if not error.strip():
        raise UsageError("the error is empty")
    file = redact(file and (paths.relative(project.root, file, project.start) or file))[:300]
    symbol = redact(symbol)[:300]
    if len(error) > 2 * _REDACTED_END:
        error = f"{error[:_REDACTED_END]}\n{error[-_REDACTED_END:]}"
    error = redact.typed(uncoloured(error), "the error")
    found = count(project, [Error(signature(error, symbol, file), summary(error), file, symbol)], task)
    return found._replace(degraded=[*found.degraded, *redact.notices])


def count(project: Project, errors: Sequence[Error], task: str = "") -> Diagnosis:
    """For errors that happened together."""
    settings.load(project.settings.files)  # a fault in them must not cost a count
    state = state_of(project)
    repeats.add(state, errors)
    mine = {error.signature for error in errors}
    found = _judged(project, [one for one in repeats.standing(state) if one.error.signature in mine], task)
    if not found.thrash or found.repeat is None:
        return found
    from foreknow.usecases.memory import lessons

    error = found.repeat.error
    return found._replace(
        claim=lessons.after_repeats(project, error.signature, error.summary, error.file, error.symbol)
    )


def state_of(project: Project) -> State:
    return open_state(project.root, project.repo.git_dir if project.repo else None)


def _redacted(repeat: Repeat, redact: Redactor) -> Repeat:
    """A secret may have become known after the error was stored."""
    error = repeat.error
    return repeat._replace(error=error._replace(summary=redact(error.summary), symbol=redact(error.symbol)))


def _judged(project: Project, standing: Sequence[Repeat], task: str) -> Diagnosis:
    found = Diagnosis(standing[0] if standing else None, settings.load(project.settings.files).thrash_k, standing[1:])
    if not found.thrash:
        return found
    return found._replace(tier=_escalation(project, task, standing[0].times // found.thrash_k))


def _escalation(project: Project, task: str, steps: int) -> Tier:
    """One tier up for each THRASH_K repeats. Without a task, from the second tier, where most edits start."""
    from foreknow.usecases.task import escalation, preflight, route

    if task.strip() and (voted := escalation.recorded(project, task)):
        return voted
    rules = preflight.settings_of(project).route
    plain = project._replace(settings=project.settings._replace(uses_model=False))  # a diagnosis waits for no model
    start = rules.tiers.index(route.route(plain, task, Request())[1].policy.tier) if task.strip() else 1
    # The top tier is a choice of the user's, as in routing.
    top = len(rules.tiers) - (
        1 if rules.top_tier == AUTO or len(rules.tiers) < 3 or start >= len(rules.tiers) - 2 else 2
    )
    return rules.tiers[min(start + steps, top)]
