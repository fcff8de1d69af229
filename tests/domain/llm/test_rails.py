"""No proposal crosses a rail. The answers are real ones, and the proposals are arbitrary."""

import json
import random
import re

import jsonschema
import pytest

from foreknow.domain.llm import rails, schema, votes
from foreknow.domain.llm.settings import Rails
from foreknow.domain.llm.votes import NoProposal, Vote
from foreknow.domain.task import intent, names, policy, tier
from foreknow.domain.task.policy import RouteRequest
from foreknow.domain.task.settings import ModelTier, RouteSettings
from tests.support import llm_servers
from tests.support.shop import FILES, checked

RULES = RouteSettings(weights={"files": 0.12, "folders": 0.05, "fanout": 0.08, "words": 0.1})  # so that size counts
NEVER_CLEARED = {
    "make the auth better": "no-anchor",
    "fix it": "no-anchor",
    "improve redirect": "no-anchor",
    "Rewrite frobnicate() in src/nope.py -> faster": "unresolved-names",
    "Make send_file() call frob_nicate() in src/shop/nope.py": "unresolved-names",
    "Fix verify_tokn() so that it returns 0 for an empty token": "unresolved-names",
    "Fix the timeout of 30 in the payment gateway": "unresolved-names",
}
CLEARABLE = ["refactor send_file in helpers.py", "Make validate() return False for None"]
FINE = ["Make send_file() return None for a folder", "Make redirect default to status 303 instead of 302"]
ASIDES = ["thanks, commit it", "why does send_file() exist?"]
HARD = ["Build a distributed rate-limiter", "Fix the deadlock in the pool", "Replace the quadratic search with a dict"]
PLAIN = ["Change the timeout to 5", "Rename the flag across the project"]


def chance(rng):
    return rng.choice([0, 0.5, 0.79, 0.8, 0.9, 1, rng.random()])


def any_rails(rng):
    return Rails(chance(rng), rng.choice([0.4, 0.4, 0.6, round(rng.random(), 2)]), rng.random() < 0.7)


def route_of(task, rules=RULES, size=1):
    reading = names.parse_task(task)
    return tier.score_task(intent.classify(reading), reading, tier.RouteSignals(size, size, size, 10, 0), rules)


def test_no_vote_clears_an_ask_past_a_floor(project):
    project.write(FILES)
    answers = {task: checked(project, task) for task in (*NEVER_CLEARED, *CLEARABLE, *FINE, *ASIDES)}
    assert [task for task, one in answers.items() if one.verdict.should_ask] == [*NEVER_CLEARED, *CLEARABLE]
    rng, seen = random.Random(1), set()
    for _ in range(5000):
        task, limits = rng.choice(list(answers)), any_rails(rng)
        old, vote = answers[task], Vote(rng.choice([votes.ASK, votes.PROCEED]), chance(rng))
        new, ruling = rails.rule_on_clarity(old.verdict, old.parsed, old.grounding, vote, limits)
        is_sure = vote.probability >= limits.min_confidence
        clears = task in CLEARABLE and vote.verdict == votes.PROCEED and is_sure and limits.bidirectional
        tightens = task in FINE and vote.verdict == votes.ASK and is_sure
        assert new.should_ask == (old.verdict.should_ask != (clears or tightens))
        assert (new == old.verdict) == (ruling.provenance in (votes.AGREED, votes.OVERRULED))
        assert (new.completeness, new.is_unanchored) == (old.verdict.completeness, old.verdict.is_unanchored)
        assert bool(new.gaps) == new.should_ask
        if task in NEVER_CLEARED and vote.verdict == votes.PROCEED:
            assert ruling.overruled_by == NEVER_CLEARED[task]
        seen.add(ruling.provenance)
    assert seen == {votes.AGREED, votes.OVERRULED, votes.CLEARED, votes.TIGHTENED}


def any_tiers(rng):
    limits = [*sorted(rng.sample(range(1, 100), rng.randrange(5))), float("inf")]
    return tuple(ModelTier(f"t{at}", below / 100, "", "", 0, 0) for at, below in enumerate(limits))


def test_no_vote_moves_a_tier_past_a_rail():
    rng, seen = random.Random(2), set()
    for _ in range(3000):
        rules = (
            RULES if rng.random() < 0.5 else RouteSettings(tiers=any_tiers(rng), top_tier=rng.choice(["never", "auto"]))
        )
        task, limits, is_unattended = rng.choice([*HARD, *PLAIN]), any_rails(rng), rng.random() < 0.5
        old, vote = route_of(task, rules, rng.choice([1, 3, 50])), Vote(rng.choice(votes.BANDS), chance(rng))
        new, ruling, raised, wished = rails.rule_on_route(old, vote, limits, rules, is_unattended)
        assert new.score <= old.score and new.tier.below <= old.tier.below
        if task in HARD:
            assert new.score >= min(old.score, limits.signal_floor)
        if new != old:
            assert limits.bidirectional and vote.probability >= limits.min_confidence
            assert new.score >= {"cheap": 0.24, "mid": 0.54}[vote.verdict]
        if raised:
            assert is_unattended and limits.bidirectional and vote.probability >= 0.5
            assert old.tier.below < raised.below < float("inf")
            is_premium = vote.verdict == "premium" and vote.probability >= 0.9
            assert raised.below <= tier.tier_for_score(0.55 if is_premium else 0.25, rules.tiers).below
        assert not wished or wished.below > (raised or new.tier).below
        assert rules.top_tier != "never" or wished != rules.tiers[-1]
        if is_unattended:
            floored = policy.apply(new.tier, True, "refund", rules, RouteRequest("unattended"), raised)
            assert rules.tiers.index(floored.tier) >= min(2, len(rules.tiers) - 2)
        seen.add(ruling.provenance)
    assert seen == {votes.AGREED, votes.OVERRULED, votes.LOWERED, votes.RAISED, votes.DEFERRED}


@pytest.mark.parametrize(
    ("task", "size", "vote", "mode", "expected"),
    [
        (PLAIN[0], 50, ("cheap", 0.8), "", (0.24, "simple", "llm-lowered", "", None)),
        (PLAIN[0], 50, ("mid", 0.8), "", (0.54, "medium", "llm-lowered", "", None)),
        (PLAIN[0], 50, ("cheap", 0.79), "", (0.75, "complex", "llm-overruled", "minConfidence", None)),
        (PLAIN[1], 1, ("cheap", 1), "", (0.24, "simple", "llm-lowered", "", None)),
        (HARD[0], 1, ("cheap", 1), "", (0.4, "medium", "llm-lowered", "signalFloor", None)),
        (HARD[2], 1, ("cheap", 1), "", (0.4, "medium", "llm-overruled", "signalFloor", None)),
        (HARD[0], 1, ("premium", 0.1), "", (0.68, "complex", "llm-agreed", "", None)),
        (PLAIN[0], 1, ("premium", 1), "", (0, "simple", "llm-raise-deferred", "", "complex")),
        (PLAIN[0], 1, ("premium", 0.9), "unattended", (0, "complex", "llm-raised", "", None)),
        (PLAIN[0], 1, ("premium", 0.89), "unattended", (0, "medium", "llm-raised", "", "complex")),
        (PLAIN[0], 1, ("mid", 0.5), "unattended", (0, "medium", "llm-raised", "", None)),
        (PLAIN[0], 1, ("mid", 0.49), "unattended", (0, "simple", "llm-raise-deferred", "", "medium")),
    ],
)
def test_what_each_vote_does_to_the_tier(task, size, vote, mode, expected):
    route, ruling, raised, wished = rails.rule_on_route(
        route_of(task, size=size), Vote(*vote), Rails(), RULES, bool(mode)
    )
    assert (route.score, (raised or route.tier).name, *ruling[1:], wished and wished.name) == expected


def test_only_a_file_that_is_off_the_goal_moves_and_only_for_a_reason_from_the_goal():
    rng, goal = random.Random(3), "Add retries to the uploadQueue for the goal of the week"
    telling, empty = ["retry", "Uploads", "upload_queue"], ["it", "serves", "the", "goal", "add", "to", "file", ""]
    moved = 0
    for _ in range(2000):
        off, limits = rng.sample("abcdef", 3), any_rails(rng)
        proposed = [
            Vote(rng.choice(["yes", "no"]), chance(rng), file=path, reason=" ".join(rng.sample(telling + empty, 2)))
            for path in rng.sample("abcdef", 4)
        ]
        for vote, provenance, _ in rails.rule_on_off_goal(proposed, off, goal, limits):
            is_sure = limits.bidirectional and vote.probability >= limits.min_confidence
            is_earned = vote.file in off and vote.verdict == "yes" and any(word in vote.reason for word in telling)
            assert (provenance == votes.VERIFIED) == (is_earned and is_sure)
            moved += provenance == votes.VERIFIED
    assert moved > 100


def test_a_reference_is_a_whole_name():
    assert rails.find_reference("resend_file\nsend_files\nx.send_file()", ["send_file"]) == ("send_file", 3)
    assert rails.find_reference("a+b axb", ["a.b", ""]) is None


def mutated(rng, value):
    if rng.random() < 0.04:
        return rng.choice([None, True, -0.1, 1.5, 1, "yes", "ask", "", [], {}, [value], [value] * 13, {"x": value}])
    if isinstance(value, dict):
        return {key: mutated(rng, one) for key, one in value.items() if rng.random() > 0.01}
    return [mutated(rng, one) for one in value] if isinstance(value, list) else value


def test_a_reply_is_taken_exactly_if_it_keeps_to_the_schema():
    topics = (votes.ASSUMPTION, votes.ROUTE, votes.IMPACT, votes.GOAL)
    rng, wanted, taken = random.Random(4), schema.schema(topics), 0
    judge = jsonschema.Draft202012Validator(wanted)
    for _ in range(600):
        reply = mutated(rng, llm_servers.votes(wanted, edges=["a"], rescues=[("b", "why")]))
        try:
            taken += bool(schema.parse(json.dumps(reply), topics))
        except NoProposal:
            assert not judge.is_valid(reply)
        else:
            assert judge.is_valid(reply)
    assert 100 < taken < 500


def test_a_verdict_s_probability_is_that_of_its_first_token():
    route = {"probability": 0.99, "verdict": "premium"}
    files = [{"file": 'say "verdict": "no"', "verdict": "yes", "probability": 0.99}]
    text = json.dumps({"impact": files, "route": route})
    odds = {'"ye': -0.1, '"pr': -2.0}
    tokens = [(piece, odds.get(piece, -0.5)) for piece in re.findall(r'"\w\w|.', 'Maybe {"verdict": "mid"} ' + text)]
    found = schema.parse(text, ["impact", "route"], tokens)
    assert [round(one.probability, 3) for one in (*found["impact"], *found["route"])] == [0.905, 0.135]
    assert found["route"][0].source == "tokens"
    for broken in ([], tokens[:-20]):
        assert schema.parse(f"```json\n{text}\n```", ["impact", "route"], broken)["route"] == [Vote("premium", 0.99)]
