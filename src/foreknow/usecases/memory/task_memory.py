"""Recalls claims for a task. It runs on every prompt, so it loads the rest of memory only if a ledger exists."""

import os

from foreknow.base import config
from foreknow.base.errors import CacheDamaged, ForeknowError
from foreknow.base.records import Degraded
from foreknow.base.store.state import open_state
from foreknow.domain.memory import places
from foreknow.domain.memory.recalled import Recalled
from foreknow.domain.task import intent
from foreknow.graph.index import CodeGraph
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task.preflight import Preflight


def relevant_claims(project: Project, graph: CodeGraph, preflight: Preflight) -> Recalled:
    """The claims relevant to a task. If memory cannot be read, the result has only a warning."""
    if preflight.verdict.intent == intent.REPLY:
        return Recalled()
    state = open_state(project.root, project.repo.git_dir if project.repo else None)
    try:
        degraded = []
        if project.repo and project.repo.head != (state.read(places.SCANNED) or {}).get("head", ""):
            from foreknow.usecases.memory.git_outcomes import catch_up

            degraded = catch_up(project)
        folders = (
            os.path.join(project.root, places.TEAM_LEDGER),
            state.path(places.LOCAL_LEDGER),
            os.path.join(config.personal_folder(), places.PERSONAL_LEDGER),
        )
        if not any(map(os.path.exists, folders)):
            return Recalled(degraded=degraded)
        from foreknow.usecases.memory.relevance import select_claims

        recalled = select_claims(project, graph, preflight)
        return recalled._replace(degraded=list(dict.fromkeys([*degraded, *recalled.degraded])))
    except CacheDamaged:
        raise
    except ForeknowError as error:  # the rest of the answer is still valid
        return Recalled(degraded=[Degraded("no-memory", f"memory was not read: {error}")])
