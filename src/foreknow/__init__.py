"""foreknow tells a coding agent, or a person, what a change touches.

The public API is `__all__`; __init__.pyi has its types. Every command imports this file, so nothing loads until used.
"""

__version__ = "0.1.0"

_NAMES_BY_MODULE = {
    "foreknow.api.answers": (
        "assumption_gate",
        "check_commit",
        "predict_impact",
        "route_task",
        "scope_files",
        "substrate_check",
        "task_context",
    ),
    "foreknow.api.shapes": ("Assumption", "CommitCheck", "Context", "Impact", "Route", "Scope", "Substrate"),
    "foreknow.base.errors": ("ForeknowError", "UsageError"),
}
__all__ = [name for names in _NAMES_BY_MODULE.values() for name in names]


def __getattr__(name: str) -> object:
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(__import__(module, fromlist=[name]), name)
    raise AttributeError(f"module 'foreknow' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
