"""Finds minted code that matches a description, and checks that it is still the code that the tests passed on."""

from collections.abc import Sequence

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.memory import claims, lines, matching, words
from foreknow.domain.memory.claims import Claim
from foreknow.domain.memory.index import LedgerIndex
from foreknow.domain.memory.pins import GONE
from foreknow.usecases.memory.current_code import ClaimStatus, CurrentCode

SERVED_FROM = 0.6
_MOST_PER_WORD = 200  # newest first
# By file suffix, the files that set the versions of third-party dependencies.
_MANIFESTS = {
    "py pyi": "pyproject.toml setup.py setup.cfg requirements.txt uv.lock poetry.lock Pipfile.lock pdm.lock",
    "js jsx mjs cjs ts tsx mts cts vue svelte": "package.json package-lock.json yarn.lock pnpm-lock.yaml bun.lock",
    "go": "go.mod go.sum",
    "rs": "Cargo.toml Cargo.lock",
    "java kt": "pom.xml build.gradle build.gradle.kts gradle.lockfile",
    "cs": "packages.lock.json Directory.Packages.props",
    "rb": "Gemfile Gemfile.lock",
    "php": "composer.json composer.lock",
    "swift": "Package.swift Package.resolved",
}


class Proof(NamedTuple):
    """A minted claim, with how well it matches and whether it is still proven."""

    status: ClaimStatus
    tier: str
    overlap: float
    changes: str  # how the code differs from what was minted
    doubt: str  # why it is not served as proven; empty if it is


def dependency_ids(code: CurrentCode, path: str) -> dict[str, str]:
    """The content ids, by path, of the manifests above a file and of its transitive dependencies, nearest first."""
    names = next((names for suffixes, names in _MANIFESTS.items() if paths.suffix(path) in suffixes.split()), "")
    manifests = [paths.join(folder, name) for folder in paths.ancestors(path) for name in names.split()]
    reached, seen = [path], {path}
    for file in reached:
        new = [link.path for link in code.graph.dependencies(file) if link.path not in seen]
        reached += new
        seen.update(new)
    files = [*filter(code.graph.has_file, manifests), *reached]
    return {file: code.content_id(file) for file in files if file != path}


def dependency_digest(needed: dict[str, str]) -> str:
    """A hash of the content ids alone, so that moving a folder invalidates no proof."""
    return lines.digest(sorted(needed.values()))


def minted_candidates(index: LedgerIndex, description: str, stores: Sequence[str] = ()) -> list[Claim]:
    """The minted claims, unless retracted, that contain at least half of a description's words."""
    asked = matching.description_stems(description)[:50]
    word_counts: dict[str, int] = {}
    for word in asked:
        for claim_id in index.ids_with_term(words.MINTED + word, _MOST_PER_WORD):
            word_counts[claim_id] = word_counts.get(claim_id, 0) + 1
    matched = index.claims((claim_id for claim_id, count in word_counts.items() if 2 * count >= len(asked)), stores)
    return [claim for claim in matched if claim.kind == claims.ARTIFACT and not claim.is_retracted]


def best_matches(code: CurrentCode, minted: Sequence[Claim], description: str, now: float) -> list[Proof]:
    """Checks the 20 claims that best match a description. Proven ones come first, then the closest and newest."""
    newest = sorted(minted, key=lambda claim: claim.statements[-1]["at"])[::-1]
    tiers = [(claim, *matching.match_tier(description, claim.body["text"])) for claim in newest]
    close = [(claim, tier, overlap) for claim, tier, overlap in tiers if tier != matching.MISS]
    close.sort(key=lambda match: (matching.TIERS.index(match[1]), -match[2]))
    proofs = [check_proof(code, claim, now)._replace(tier=tier, overlap=overlap) for claim, tier, overlap in close[:20]]
    return sorted(proofs, key=lambda proof: bool(proof.doubt))


def check_proof(code: CurrentCode, claim: Claim, now: float) -> Proof:
    """Checks that minted code and its dependencies are unchanged, and that tests passed on them recently enough."""
    status = code.check_claim(claim, now)
    changes = _changes(code, status)
    if changes:
        doubt = f"{changes} since it was minted"
    elif not any(entry.oracle == claims.TEST_RUN and entry.result == lines.CONFIRM for entry in claim.evidence):
        doubt = "`forge verify` has not passed on it"
    else:
        doubt = "its proof is old or disputed: `forge verify` renews it" * (claim.confidence(now) < SERVED_FROM)
    return Proof(status, matching.EXACT, 1.0, changes, doubt)


def _changes(code: CurrentCode, status: ClaimStatus) -> str:
    if not status.pin_statuses or status.pin_statuses[0].status == GONE:
        return status.why_stale or "it is tied to no file"
    path, body = status.pin_statuses[0].current.path, status.claim.body
    if code.content_id(path) != body.get("content"):
        return f"{path} has changed"
    needed = dependency_ids(code, path)
    if dependency_digest(needed) == body.get("dependencies"):
        return ""
    minted_needs = status.claim.statements[-1].get("needs", {})
    changed = next((file for file, content in minted_needs.items() if needed.get(file) != content), None)
    return f"its dependency {changed} has changed" if changed else f"the dependencies of {path} have changed"
