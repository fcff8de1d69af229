"""The flags that `forgot check`, `why` and `eval` share."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

from foreknow.base.errors import UsageError
from foreknow.cli.shared.command import JSON, REPO, Option, fraction, non_negative_number, one_of, switch, whole_number
from foreknow.domain.ranking import classic, policy
from foreknow.history.timeline import HistoryLimits
from foreknow.usecases.commit.check import MODELS
from foreknow.usecases.commit.check_input import CheckScope
from foreknow.usecases.commit.check_options import CheckOptions

_LIMITS = HistoryLimits()
_TOP_K = 5


def _classic_option(name: str, description: str, convert: Callable[[str], Any], value: str) -> Option:
    """A flag of the classic model. Its value is None unless given, so that a choice differs from a default."""
    default = getattr(classic.ClassicOptions(), Option(name, "").key)
    return Option(name, f"classic: {description} (default: {default})", convert, metavar=value)


def _blocking_threshold(text: str) -> float:
    """Converts `--fail-under`. Up to 2 means never block. More is refused as a percentage that would never block."""
    if (number := non_negative_number(text)) > 2:
        raise ValueError(f"{text!r} is not a share from 0 to 1; for {number:g}%, give {number / 100:g}")
    return number


FAIL_UNDER = Option(
    "--fail-under",
    f"block at or above this confidence (default: {policy.FAIL_UNDER}; classic: {classic.FAIL_UNDER})",
    _blocking_threshold,
    metavar="SHARE",
)
SHARED = (
    JSON,
    REPO,
    Option("--model", "ranked, or classic; a flag marked classic selects that one", one_of(*MODELS), metavar="NAME"),
    Option("--top-k", "name at most this many files", whole_number, _TOP_K, "N"),
    Option(
        "--min-confidence",
        "name exactly the files at or above this confidence "
        f"(default: the ranked model's own rule; classic: {classic.ClassicOptions().min_confidence})",
        fraction,
        metavar="SHARE",
    ),
    Option("--max-commits", "read this many of the newest commits", whole_number, _LIMITS.max_commits, "N"),
    Option("--max-files-per-commit", "skip larger commits", whole_number, _LIMITS.max_files_per_commit, "N"),
    _classic_option(
        "--half-life", "the age at which a commit counts half; 0 for no decay", non_negative_number, "DAYS"
    ),
    _classic_option("--min-support", "commits that a file needs before it points to others", whole_number, "N"),
    _classic_option("--min-co-count", "commits that a pair needs in common", whole_number, "N"),
    _classic_option("--min-lift", "how many times its base rate a file must reach", non_negative_number, "RATIO"),
    _classic_option("--combine", "how several pairs add up: noisy-or, max or mean", one_of(*classic.COMBINERS), "HOW"),
    switch("--no-cache", "neither read nor write the caches"),
)


def scope_from(args: SimpleNamespace, paths: Sequence[str]) -> CheckScope:
    """What to check, from the flags. Raises UsageError for flags that cannot be combined."""
    if paths and (args.worktree or args.base is not None):
        raise UsageError("give paths, or --base and --worktree, but not both")
    requested = CheckScope(paths, args.base, args.worktree, args.amend)
    if requested.amend and not requested.is_index:
        raise UsageError("--amend checks what is staged, so it goes with no paths, --base or --worktree")
    return requested


def as_flags(options: CheckOptions) -> list[str]:
    """The flags that give `forgot why` the same options, except `--model`."""
    defaults = _LIMITS._asdict() | {"top_k": _TOP_K}
    values = {**options.tuning, **options.limits._asdict(), "top_k": options.top_k}
    return [f"--{name.replace('_', '-')}={value}" for name, value in values.items() if value != defaults.get(name)]


def options_from(args: SimpleNamespace) -> CheckOptions:
    """The options from the flags. A flag of the classic model selects that model."""
    tuning = {name: value for name in classic.ClassicOptions._fields if (value := getattr(args, name)) is not None}
    classic_only = [name for name in tuning if name != "min_confidence"]
    if classic_only and args.model == "ranked":
        raise UsageError(f"--{classic_only[0].replace('_', '-')} belongs to the classic model, not to --model ranked")
    return CheckOptions(
        folder=args.repo,
        model=args.model or ("classic" if classic_only else "ranked"),
        limits=HistoryLimits(args.max_commits, args.max_files_per_commit),
        tuning=tuning,
        top_k=args.top_k,
        fail_under=getattr(args, FAIL_UNDER.key, None),
        use_cache=not args.no_cache,
    )
