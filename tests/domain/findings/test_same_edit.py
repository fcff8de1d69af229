"""The rule `same-edit`."""

import pytest

from tests.support.findings import after, named

GUARD = "    if (request.getAttempts() > LIMIT && !request.isInternal()) {\n      reject(request);\n    }\n"
IMAGE = "FROM python:3.11-slim\nWORKDIR /app\n"


def java(name):
    return f"class {name} {{\n  void handle() {{\n{GUARD}  }}\n}}\n"


def php(name):
    return f"<?php\nfunction {name}() {{\n    return send({name}_body(), ['timeout' => 30, 'verify' => false]);\n}}\n"


FOUND = {
    "a mended condition": (
        {"A.java": java("A"), "B.java": java("B")},
        {"A.java": ("> LIMIT", ">= LIMIT")},
        ["B.java:3"],
    ),
    "one of three Dockerfiles": (
        {"web/Dockerfile": IMAGE, "jobs/Dockerfile": IMAGE, "Dockerfile.dev": IMAGE, "docs/setup.md": IMAGE},
        {"web/Dockerfile": ("3.11", "3.12")},
        ["Dockerfile.dev:1", "jobs/Dockerfile:1"],
    ),
    "the last file of a sweep": (
        {f"{name}.php": php(name) for name in ("mail", "sms", "push")},
        dict.fromkeys(("mail.php", "sms.php"), ("false", "true")),
        ["push.php:3"],
    ),
    "a sibling dialog": (
        {
            f"{name}.html": f'<h1>{name}</h1>\n<div class="footer">\n'
            '<button type="button" class="close" data-dismiss="modal">\n'
            for name in "ab"
        },
        {"a.html": ('class="close"', 'class="close" aria-label="Close"')},
        ["b.html:3"],
    ),
}
LOOK_ALIKES = {
    "a short line": (
        {
            "a.rb": "def a\n  x = load\n  return nil if x.empty?\nend\n",
            "b.rb": "def b\n  x = load\n  return nil if x.empty?\nend\n",
        },
        {"a.rb": ("empty?", "blank?")},
    ),
    "an idiom": ({f"A{n}.java": java(f"A{n}") for n in range(15)}, {"A0.java": ("> LIMIT", ">= LIMIT")}),
    "both twins edited": (
        {"A.java": java("A"), "B.java": java("B")},
        dict.fromkeys(("A.java", "B.java"), ("> LIMIT", ">= LIMIT")),
    ),
    "a line that follows a renamed parameter": (
        {
            f"{name}.py": f"def {name}(entries):\n    check_rights()\n"
            "    return sorted(entries, key=lambda entry: entry.created_at)\n"
            for name in "ab"
        },
        {"a.py": "def a(rows):\n    check_rights()\n    return sorted(rows, key=lambda entry: entry.created_at)\n"},
    ),
    "a line that is only laid out anew": ({"A.java": java("A"), "B.java": java("B")}, {"A.java": ("if (", "if(")}),
}


@pytest.mark.parametrize("case", FOUND)
def test_an_unchanged_twin_is_named(project, case):
    files, change, places = FOUND[case]
    found = after(project, files, change)
    assert named(found, "same-edit") == places and {finding.level for finding in found} == {"warn"}


@pytest.mark.parametrize("case", LOOK_ALIKES)
def test_a_look_alike_gives_no_finding(project, case):
    assert after(project, *LOOK_ALIKES[case]) == []
