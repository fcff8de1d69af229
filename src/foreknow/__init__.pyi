from foreknow.api.answers import (
    assumption_gate,
    check_commit,
    predict_impact,
    route_task,
    scope_files,
    substrate_check,
    task_context,
)
from foreknow.api.shapes import Assumption, CommitCheck, Context, Impact, Route, Scope, Substrate
from foreknow.base.errors import ForeknowError, UsageError

__version__: str
__all__ = [
    "Assumption",
    "CommitCheck",
    "Context",
    "ForeknowError",
    "Impact",
    "Route",
    "Scope",
    "Substrate",
    "UsageError",
    "assumption_gate",
    "check_commit",
    "predict_impact",
    "route_task",
    "scope_files",
    "substrate_check",
    "task_context",
]
