"""Whether minted code is still what the tests passed on."""

from collections.abc import Sequence
from typing import NamedTuple

from foreknow.base import paths
from foreknow.domain.memory import claims, lines, matching, words
from foreknow.domain.memory.claims import Claim
from foreknow.domain.memory.index import Index
from foreknow.domain.memory.pins import GONE
from foreknow.usecases.memory.current_code import ClaimStatus, CurrentCode

SERVED_FROM = 0.6
_COMMON = 200  # claims with one word; the newest are looked at
# These choose the versions of what lies outside the repository.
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
    standing: ClaimStatus
    tier: str
    overlap: float
    changes: str  # how the code differs from what was minted
    doubt: str  # why it is not served as proven; empty if it is


def needs(code: CurrentCode, path: str) -> dict[str, str]:
    """The content of the manifests above a file, and of all that it depends on, nearest first."""
    names = next((names for suffixes, names in _MANIFESTS.items() if paths.suffix(path) in suffixes.split()), "")
    manifests = [paths.join(folder, name) for folder in paths.ancestors(path) for name in names.split()]
    reached, seen = [path], {path}
    for file in reached:
        new = [link.path for link in code.graph.dependencies(file) if link.path not in seen]
        reached += new
        seen.update(new)
    found = [*filter(code.graph.has_file, manifests), *reached]
    return {file: code.content(file) for file in found if file != path}


def digest_of(needed: dict[str, str]) -> str:
    """Without the paths, so that moving a folder voids no proof."""
    return lines.digest(sorted(needed.values()))


def candidates(index: Index, description: str, stores: Sequence[str] = ()) -> list[Claim]:
    asked = matching.described(description)[:50]
    held: dict[str, int] = {}
    for word in asked:
        for claim in index.holding(words.MINTED + word, _COMMON):
            held[claim] = held.get(claim, 0) + 1
    found = index.claims((claim for claim, count in held.items() if 2 * count >= len(asked)), stores)
    return [one for one in found if one.kind == claims.ARTIFACT and not one.is_retracted]


def matches(code: CurrentCode, found: Sequence[Claim], description: str, now: float) -> list[Proof]:
    """Proven ones first, then the closest and the newest."""
    tiers = [(one, *matching.tier(description, one.body["text"])) for one in found]
    close = sorted((one for one in tiers if one[1] != matching.MISS), key=lambda one: one[0].minted[-1]["at"])[::-1]
    close.sort(key=lambda one: (matching.TIERS.index(one[1]), -one[2]))
    proofs = [check(code, claim, now)._replace(tier=tier, overlap=overlap) for claim, tier, overlap in close[:20]]
    return sorted(proofs, key=lambda proof: bool(proof.doubt))


def check(code: CurrentCode, claim: Claim, now: float) -> Proof:
    standing = code.standing(claim, now)
    changes = _changes(code, standing)
    if changes:
        doubt = f"{changes} since it was minted"
    elif not any(one.oracle == claims.TEST_RUN and one.result == lines.CONFIRM for one in claim.evidence):
        doubt = "`forge verify` has not passed on it"
    else:
        doubt = "its proof is old or disputed: `forge verify` renews it" * (claim.val(now) < SERVED_FROM)
    return Proof(standing, matching.EXACT, 1.0, changes, doubt)


def _changes(code: CurrentCode, standing: ClaimStatus) -> str:
    if not standing.places or standing.places[0].status == GONE:
        return standing.why_stale or "it is tied to no file"
    path, body = standing.places[0].now.path, standing.claim.body
    if code.content(path) != body.get("content"):
        return f"{path} has changed"
    needed = needs(code, path)
    if digest_of(needed) == body.get("dependencies"):
        return ""
    then = standing.claim.minted[-1].get("needs", {})
    moved = next((file for file, content in then.items() if needed.get(file) != content), None)
    return f"its dependency {moved} has changed" if moved else f"the dependencies of {path} have changed"
