import pytest

from foreknow.domain.task import intent, names, policy, tier
from foreknow.domain.task.policy import RouteRequest
from foreknow.domain.task.settings import RouteSettings
from tests.support.shop import FILES

SMALL = tier.RouteSignals(files=1, folders=1, fanout=2, words=10, ambiguity=0.1)


def tier_of(task, signals=SMALL, **settings):
    reading = names.parse_task(task)
    return tier.score_task(intent.classify(reading), reading, signals, RouteSettings(**settings)).tier.name


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("Change the timeout to 5", "simple"),
        ("Fix the typo in the comment on the deadlock", "simple"),
        ("In the notes on the deadlock, fix a typo and update the changelog", "simple"),
        ("Fix the deadlock in the pool and add a changelog entry", "complex"),
        ("The pool has a deadlock; also fix a typo in the readme", "complex"),
        ("run the concurrency tests", "simple"),
        ("Replace the quadratic search with a dict", "medium"),
        ("Fix the deadlock in the pool", "complex"),
        ("Build a distributed rate-limiter", "complex"),
        ("Redesign replication as a lock-free consensus algorithm", "extreme"),
    ],
)
def test_a_hard_topic_raises_the_tier(task, expected):
    assert tier_of(task) == expected


def test_a_wider_change_never_gets_a_lower_tier_nor_the_top_one():
    widths = [tier.RouteSignals(size, size, size, size, 0) for size in (0, 1, 2, 3, 10, 100, 10_000)]
    assert list(dict.fromkeys(tier_of("Change the timeout to 5", signals) for signals in widths)) == [
        "simple",
        "medium",
    ]
    weights = dict.fromkeys(RouteSettings().weights, 0.1)
    found = [tier_of("Change the timeout to 5", signals, weights=weights) for signals in widths]
    assert list(dict.fromkeys(found)) == ["simple", "medium", "complex"]
    assert found == sorted(found, key=[one.name for one in RouteSettings().tiers].index)


def test_with_a_weight_for_it_a_widely_used_function_starts_higher_and_says_why(project):
    callers = {f"src/shop/use{n}.py": "from shop.helpers import send_file\nsend_file(1)\n" for n in range(12)}
    task = "Make send_file return None for a folder"
    project.write({".forge/forge.config.json": '{"route": {"weights": {"fanout": 0.08}}}'})
    assert project.write(FILES).forge("route", task, "--json").json["tier"] == "simple"
    answer = project.write(callers).forge("route", task, "--json").json
    assert (answer["tier"], answer["key"], answer["signals"]["fanout"]) == ("medium", "sonnet", 12)
    assert "12 other files use what it edits" in project.forge("route", task).out
    own = {key: answer[key] for key in ("llm", "degraded")}
    assert project.forge("substrate", task, "--json").json["route"] | own == answer


def test_the_size_and_the_spread_are_those_of_the_change_set(project):
    project.write({f"part{n % 3}/page{n}.html": "{{ site_title }}\n" for n in range(7)})
    signals = project.forge("route", "Rename site_title to site_name", "--json").json["signals"]
    assert (signals["files"], signals["folders"]) == (7, 3)


@pytest.mark.parametrize(
    ("base", "text", "request_", "rules", "steps"),
    [
        (0, "refund the payment", RouteRequest(), {}, ""),
        (0, "", RouteRequest("unattended"), {}, "writes-code-floor:medium"),
        (0, "", RouteRequest("unattended", read_only=True), {}, ""),
        (0, "", RouteRequest(), {"mode": "unattended", "writes_code_floor": False}, ""),
        (0, "round refunds", RouteRequest("unattended"), {}, "writes-code-floor:medium risk-floor:complex"),
        (0, "name the author", RouteRequest("unattended", read_only=True), {}, ""),
        (0, "login", RouteRequest("unattended", True, True), {"risk_floor": "extreme"}, "risk-floor:complex"),
        (3, "", RouteRequest("unattended", True), {}, "top-tier-gate:complex"),
        (3, "", RouteRequest("unattended", True, True), {}, "top-tier-gate:extreme"),
        (3, "", RouteRequest("unattended", True, True), {"top_tier": "never"}, "top-tier-gate:complex"),
        (3, "", RouteRequest("unattended", True), {"top_tier": "auto"}, "top-tier-gate:extreme"),
        (0, "", RouteRequest(failed_checks=1), {}, "escalation:medium"),
        (1, "", RouteRequest(failed_checks=9), {}, "escalation:extreme"),
        (1, "", RouteRequest("unattended", True, False, 9), {}, "escalation:extreme top-tier-gate:complex"),
    ],
)
def test_each_rule_that_holds_is_a_step(base, text, request_, rules, steps):
    routing = RouteSettings(**rules)
    chosen = policy.apply(routing.tiers[base], True, text, routing, request_)
    assert " ".join(f"{step.rule}:{step.after.name}" for step in chosen.steps) == steps
    assert chosen.tier == (chosen.steps[-1].after if steps else routing.tiers[base])


def test_one_tier_is_enough_for_every_rule():
    only = RouteSettings().tiers[-1:]
    chosen = policy.apply(
        only[0], True, "login", RouteSettings(tiers=only), RouteRequest("unattended", failed_checks=2)
    )
    assert (chosen.tier, chosen.next_tier) == (only[0], None)


def test_the_steps_are_shown_and_a_risk_may_hide_in_a_name(project):
    task = ("route", "Remove the blank lines in src/shop/auth/token.py", "--mode", "unattended")
    answer = project.write(FILES).forge(*task, "--json").json
    assert (answer["tier"], answer["policy"]["base"], answer["escalateTo"]) == ("complex", "simple", None)
    step = {"rule": "risk-floor", "from": "medium", "to": "complex", "reason": 'it touches auth ("auth")'}
    assert answer["policy"]["steps"][1] == step
    assert "  - writes-code-floor: the task writes code, so medium" in project.forge(*task).out
    assert project.forge(*task[:2], "--failed-checks", "1", "--json").json["tier"] == "medium"
