"""The commit check's report as a SARIF 2.1.0 log."""

import json
from typing import Any
from urllib.parse import quote

from foreknow import __version__
from foreknow.render.commit.annotations import Annotation, annotations_of, notices
from foreknow.render.commit.check import evidence_lines
from foreknow.usecases.commit.check import CheckReport, gave_up

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_RULE = {
    "id": "missing-file",
    "name": "MissingFile",
    "shortDescription": {"text": "A file may be missing from the change"},
    "fullDescription": {"text": "The history or the code suggests that this file should change with the others."},
    "help": {"text": "Update the file, or silence the pair with a line `CHANGED -> SUGGESTED` in .forgotignore."},
    "defaultConfiguration": {"level": "warning"},
}


def as_sarif(report: CheckReport) -> str:
    notifications = [
        {"level": "error" if is_partial else "note", "message": _message(text)} for is_partial, text in notices(report)
    ]
    is_finished = not gave_up(report.degraded)
    run = {
        "tool": {"driver": {"name": "forgot", "version": __version__, "rules": [_RULE]}},
        "invocations": [{"executionSuccessful": is_finished, "toolExecutionNotifications": notifications}],
        "properties": {"model": report.model},
    }
    # An empty list would say that the check ran and found nothing.
    results = {"results": [_result(report, annotation) for annotation in annotations_of(report)]} if report.root else {}
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run | results]}, indent=2)


def _result(report: CheckReport, annotation: Annotation) -> dict[str, Any]:
    suggestion = annotation.suggestion
    places = [
        (suggestion.path, evidence.line, text)
        for evidence, text in zip(suggestion.evidence, evidence_lines(suggestion), strict=True)
        if evidence.line
    ]
    if suggestion.because_of not in report.deleted:
        places.append((suggestion.because_of, 1, "the changed file that points here"))
    return {
        "ruleId": _RULE["id"],
        "ruleIndex": 0,
        "level": annotation.level,
        "rank": round(suggestion.confidence * 100, 2),
        "message": _message("\n".join(annotation.message)),
        "locations": [_location(suggestion.path, annotation.line)],
        "relatedLocations": [
            {"id": number, "message": _message(text), **_location(path, line)}
            for number, (path, line, text) in enumerate(places, 1)
        ],
        "partialFingerprints": {"missingPath/v1": _uri(suggestion.path)},
        "properties": {"confidence": suggestion.confidence, "state": report.states.get(suggestion.path)},
    }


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
