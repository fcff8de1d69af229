"""Asks for a task's change set in this process, and checks each fact against the files."""

import re

import foreknow


def change_set(project, task):
    """The entries by path, in order. A fact that quotes a name with a line must find that name on the line."""
    entries = foreknow.substrate_check(task, repo=project.root, limit=0)["changeSet"]
    for entry in entries:
        assert entry["evidence"] and 0 <= entry["confidence"] <= 1
        for fact in entry["evidence"]:
            if fact["line"] and (
                name := re.match(r"(?:has|holds|lists|defines|calls) `(?:\w+\.)*(.*?)`", fact["detail"])
            ):
                line = (project.root / entry["path"]).read_text().split("\n")[fact["line"] - 1]
                assert name[1].lower() in line.lower(), (entry, line)
    return {entry["path"]: entry for entry in entries}


def kinds(entry):
    return [fact["kind"] for fact in entry["evidence"]]
