"""`forge route` as text and JSON."""

from typing import Any

from foreknow.domain.task.policy import PolicyDecision
from foreknow.render.shared.audit import band_json, llm_json, llm_lines
from foreknow.render.shared.text import degraded_json, degraded_lines, section, visible
from foreknow.usecases.task.route import Routing


def as_json(routing: Routing) -> dict[str, Any]:
    return route_json(routing) | {"llm": llm_json(routing.llm, "route"), "degraded": degraded_json(routing.degraded)}


def route_json(routing: Routing) -> dict[str, Any]:
    """Returns the part of the JSON that `forge substrate` includes too."""
    route, policy = routing.scored, routing.policy
    tier, signals = policy.tier, route.signals
    return {
        "tier": tier.name,
        "key": tier.key,
        "model": {
            "id": tier.key,
            "name": tier.model,
            "tier": tier.name,
            "inCost": tier.in_cost,
            "outCost": tier.out_cost,
            "pricesAsOf": routing.settings.route.prices_as_of,
        },
        "score": route.score,
        "repoScore": route.repo_score,
        "signals": {
            "files": signals.files,
            "folders": signals.folders,
            "fanout": signals.fanout,
            "ambiguity": signals.ambiguity,
            "sizeWords": signals.words,
        },
        "reasons": route.reasons,
        "escalateTo": policy.next_tier.name if policy.next_tier else None,
        "policy": _policy_json(policy, routing.settings.route.top_tier),
        "provenance": routing.llm.provenance("route"),
        "llm": band_json(routing.llm),
    }


def _policy_json(policy: PolicyDecision, top_tier: str) -> dict[str, Any]:
    steps = [
        {"rule": step.rule, "from": step.before.name, "to": step.after.name, "reason": step.reason}
        for step in policy.steps
    ]
    return {
        "mode": policy.mode,
        "base": policy.base.name,
        "steps": steps,
        "risk": policy.risks,
        "writesCode": policy.writes_code,
        "topTier": top_tier,
    }


def as_text(routing: Routing) -> str:
    route, policy = routing.scored, routing.policy
    steps = [
        f"{step.rule}: {step.reason}, so {step.after.name}" + (" as before" if step.before == step.after else "")
        for step in policy.steps
    ]
    advice = [visible(routing.settings.substrate.wording["escalate"])] if policy.next_tier else []
    return "\n".join(
        [
            f"{headline(routing)}, score {route.score:.2f}",
            *section("because", route.reasons),
            *section(f"policy ({policy.mode}, from {visible(policy.base.name)})", steps),
            *advice,
            *llm_lines(routing.llm),
            *degraded_lines(routing.degraded),
        ]
    )


def headline(routing: Routing) -> str:
    return visible(f"route: {routing.policy.tier.model} ({routing.policy.tier.name})")
