"""Features from the rules' findings and hints, for the files that they name."""

from collections.abc import Sequence

from foreknow.domain.findings.finding import BLOCK, HINT, RULES, WARN, Finding
from foreknow.domain.ranking.history_stats import Features

_STRENGTH = {HINT: 1, WARN: 2, BLOCK: 3}
_KINDS = ("name", "key", "text", "file", "lock")
_MEASURES = {
    "same-edit": "made made_in left left_in length whole context namesake likeness is_import",
    "sibling": "siblings followed left known share others distinctive is_parallel",
    "leftover": "length",
}
FEATURES = (
    *(f"found.{name}" for name in ("level", "count", "alone", "places", "elsewhere", *RULES, *_KINDS)),
    *(f"found.{rule}_{name}" for rule, names in _MEASURES.items() for name in names.split()),
)


def by_candidate(findings: Sequence[Finding]) -> dict[str, Features]:
    """For each file that is named, the highest value of each feature over the findings that name it."""
    by_file: dict[str, Features] = {}
    for finding in findings:
        strength, files = _STRENGTH[finding.level], finding.files
        own: Features = {"level": strength, finding.rule: strength, "alone": 1 / len(files)}
        own["places"] = len(finding.places) / len(files)
        if finding.kind in _KINDS:
            own[finding.kind] = strength
        for name in _MEASURES.get(finding.rule, "").split():
            own[f"{finding.rule}_{name}"] = finding.measures.get(name, 0)
        for path in files:
            features = by_file.setdefault(path, {})
            features["found.count"] = features.get("found.count", 0) + 1
            for name, amount in own.items():
                features[f"found.{name}"] = max(features.get(f"found.{name}", 0), amount)
    return by_file


def of_the_change(findings: Sequence[Finding]) -> Features:
    """A finding about one file makes it less likely that another is missing too."""
    return {"found.elsewhere": max((_STRENGTH[finding.level] for finding in findings), default=0)}
