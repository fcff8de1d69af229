"""How often each rule speaks in a replay, and a sample of what it says."""

import json
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from foreknow.domain.findings.finding import HINT, RULES, Finding
from foreknow.usecases.evaluate.replay import ReplayedCommit

_SAMPLED = 100


class Said(NamedTuple):
    """The findings about one commit, whole or with a file held back."""

    repository: str
    commit: str
    held_back: str
    findings: list[Finding]


def said_about(repository: str, replayed: ReplayedCommit) -> Iterator[Said]:
    for held_back, findings in replayed.findings.items():
        yield Said(repository, replayed.commit.sha, held_back, [one for one in findings if one.level != HINT])


def table(by_set: Mapping[str, Sequence[Said]]) -> list[list[str]]:
    """For each rule, the share of complete commits on which it speaks, in each set of repositories."""
    rows = [["Rule", *by_set]]
    for rule in (*RULES, "any"):
        cells = []
        for said in by_set.values():
            complete = [one for one in said if not one.held_back]
            count = sum(any(rule in (finding.rule, "any") for finding in one.findings) for one in complete)
            cells.append(f"{count / len(complete):.1%}")
        rows.append([rule, *cells])
    return rows


def write_sample(said: Sequence[Said], file: Path) -> None:
    """Writes a seeded sample as JSON lines, to be checked against the commits. It has at most one of each commit."""
    chance = random.Random(0)
    by_commit: dict[str, list[dict[str, object]]] = {}
    for one in said:
        for finding in one.findings:
            row = one._asdict() | finding._replace(places=finding.places[:5])._asdict()
            by_commit.setdefault(one.commit, []).append({key: row[key] for key in row if key != "findings"})
    rows = [chance.choice(rows) for rows in by_commit.values()]
    file.write_text("".join(json.dumps(row) + "\n" for row in chance.sample(rows, min(_SAMPLED, len(rows)))))
