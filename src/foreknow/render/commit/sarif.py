"""The commit check's report as a SARIF 2.1.0 log."""

import json
from typing import Any
from urllib.parse import quote

from foreknow import __version__
from foreknow.render.commit.annotations import MISSING_FILE, Annotation, annotations_of, notices
from foreknow.render.commit.check import evidence_lines
from foreknow.usecases.commit.check import CheckReport, gave_up

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_MISSING_FILE = {
    "id": MISSING_FILE,
    "name": "MissingFile",
    "shortDescription": {"text": "A file may be missing from the change"},
    "fullDescription": {"text": "The history or the code suggests that this file should change with the others."},
    "help": {"text": "Update the file, or silence the pair with a line `CHANGED -> SUGGESTED` in .forgotignore."},
    "defaultConfiguration": {"level": "warning"},
}
_DESCRIPTIONS = {
    "leftover": "A name, a file or a text is gone, and another place still has it",
    "same-edit": "A line was changed, and its twin was not",
    "sibling": "A member joined a set, and a list of its siblings lacks it",
    "signature": "A call or an implementation no longer fits its definition",
    "derived": "A source changed, and what is made from it did not",
    "untracked": "The change needs a file that is not added",
}
_RULES = [
    _MISSING_FILE,
    *(
        {
            "id": rule,
            "name": rule.title().replace("-", ""),
            "shortDescription": {"text": description},
            "help": {"text": f"Apply the fix, or silence the rule with a line `rule:{rule} PATH` in .forgotignore."},
            "defaultConfiguration": {"level": "warning"},
        }
        for rule, description in _DESCRIPTIONS.items()
    ),
]


def as_sarif(report: CheckReport) -> str:
    notifications = [
        {"level": "error" if is_partial else "note", "message": _message(text)} for is_partial, text in notices(report)
    ]
    is_finished = not gave_up(report.degraded)
    run = {
        "tool": {"driver": {"name": "forgot", "version": __version__, "rules": _RULES}},
        "invocations": [{"executionSuccessful": is_finished, "toolExecutionNotifications": notifications}],
        "properties": {"model": report.model},
    }
    # An empty list would say that the check ran and found nothing.
    results = {"results": [_result(report, annotation) for annotation in annotations_of(report)]} if report.root else {}
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run | results]}, indent=2)


def _result(report: CheckReport, annotation: Annotation) -> dict[str, Any]:
    rule, level, place, message, cause, suggestion = annotation
    related = []
    if suggestion and rule == MISSING_FILE:
        facts = zip(suggestion.evidence, evidence_lines(suggestion), strict=True)
        related = [(place.file, evidence.line, text) for evidence, text in facts if evidence.line]
    if cause.file not in report.deleted:
        related.append((cause.file, cause.line or 1, "the changed file that points here"))
    result = {
        "ruleId": rule,
        "ruleIndex": [entry["id"] for entry in _RULES].index(rule),
        "level": level,
        "message": _message("\n".join(message)),
        "locations": [_location(place.file, place.line or 1)],
        "relatedLocations": [
            {"id": number, "message": _message(text), **_location(path, line)}
            for number, (path, line, text) in enumerate(related, 1)
        ],
        "partialFingerprints": {"missingPath/v1": _uri(place.file)},
    }
    if suggestion:
        result["rank"] = round(suggestion.confidence * 100, 2)
        result["properties"] = {"confidence": suggestion.confidence, "state": report.states.get(suggestion.path)}
    return result


def _location(path: str, line: int) -> dict[str, Any]:
    artifact = {"uri": _uri(path), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": line}}}


def _uri(path: str) -> str:
    return quote(path.encode("utf-8", "surrogateescape"))


def _message(text: str) -> dict[str, str]:
    """A message object. It escapes the text, since SARIF reads {0} as a placeholder and [a](b) as a link."""
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return {"text": text.replace("{", "{{").replace("}", "}}")}
