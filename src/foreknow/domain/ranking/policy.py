"""The thresholds that decide which of the ranked model's candidates are reported, and which block a commit."""

from collections.abc import Sequence

from foreknow.base.named_tuple import NamedTuple

COMMIT, PATHS = "commit", "paths"  # the two questions, and the names of their model files


class Policy(NamedTuple):
    """The confidences that a file must reach to be named."""

    min_confidence: float  # no file is named below this
    worth_saying: float  # nor any at all, unless the named ones add up to this
    share_of_best: float  # nor one that is much less likely than the best
    beside_a_likely_file: float = 0.0  # nor one below this, if the best is `_LIKELY`


# From the sweep that `python -m bench.train` prints, and set to the false alarms that docs/benchmarks.md gives.
POLICIES = {COMMIT: Policy(0.02, 0.36, 0.0, 0.1), PATHS: Policy(0.35, 0.0, 0.85)}
FAIL_UNDER = 0.75
_LIKELY = 0.6
FAIR = 0.25  # below this, a report calls the evidence weak
THIN_HISTORY = 5  # commits; with fewer, only what the code requires may block

# The least confidence of a file with a finding, of two kinds of habitual pair, and of an outdated version number.
FINDING = {"block": 0.8, "warn": 0.45}
STEADY_PAIR = {COMMIT: 0.4, PATHS: 0.5}
INSEPARABLE_PAIR = 0.77
OLD_VERSION = 0.4
# Set, not measured: a history does not record which files were untracked.
UNTRACKED_FILE = {"block": 0.99, "warn": 0.6}


def worth_showing(confidences: Sequence[float], policy: Policy, top_k: int) -> int:
    """How many of these confidences, best first, are shown: those worth naming, up to `top_k`."""
    return min(worth_naming(confidences, policy, top_k), top_k)


def worth_naming(confidences: Sequence[float], policy: Policy, top_k: int) -> int:
    """How many of these confidences, best first, pass the policy. It may be more than `top_k`."""
    best = max(confidences, default=0)
    floor = max(policy.min_confidence, policy.share_of_best * best, policy.beside_a_likely_file * (best >= _LIKELY))
    named = [confidence for confidence in confidences if confidence >= floor]
    return len(named) if sum(named[: max(top_k, 5)]) >= policy.worth_saying else 0


def policy_for(kind: str, min_confidence: float | None) -> Policy:
    """The policy for a kind of question. A floor that the user chose replaces all of its rules."""
    return POLICIES[kind] if min_confidence is None else Policy(min_confidence, 0.0, 0.0)
