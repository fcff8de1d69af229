import json

import pytest

from foreknow.base.errors import SettingsError
from foreknow.domain.task import settings_file
from foreknow.domain.task.settings import RouteSettings
from tests.support.shop import FILES

TASK = "Make send_file return None for a folder"
TIERS = [
    {"tier": "small", "below": 0.5, "key": "acme-mini", "inCost": 0.1, "outCost": 0.4},
    {"tier": "large", "key": "acme-max", "name": "Acme Max", "inCost": 2, "outCost": 8},
]


def configured(project, **settings):
    return project.write(FILES | {".forge/forge.config.json": json.dumps(settings)})


def test_another_vendor_s_tiers_and_the_signals_are_settings(project):
    signals = {"our parser": {"score": 0.6, "words": ["Look-ahead table"]}, "concurrency": None}
    configured(project, route={"tiers": TIERS, "pricesAsOf": "2027-01", "signals": signals})
    answer = project.forge("route", "Rebuild the look ahead tables lazily", "--json").json
    model = {"id": "acme-max", "name": "Acme Max", "tier": "large", "inCost": 2, "outCost": 8, "pricesAsOf": "2027-01"}
    assert (answer["model"], answer["reasons"][0]) == (model, 'our parser ("look ahead tables")')
    assert "route: acme-mini (small)" in project.forge("substrate", "Fix the deadlock in send_file").out


def test_the_weight_of_a_change_s_size_is_a_setting(project):
    task = "Remove the blank lines in views.py and logger.py and app.py"
    assert configured(project).forge("route", task, "--json").json["repoScore"] == 0
    weights = {"files": 0.12}
    assert configured(project, route={"weights": weights}).forge("route", task, "--json").json["repoScore"] > 0.1


def test_questions_checklist_and_wording_are_settings(project):
    advice = {
        "questions": {"vague": "Was heißt {word}? {"},
        "checklist": ["make check"],
        "wording": {"ask": "HALT\x1b"},
    }
    out = configured(project, substrate=advice).forge("substrate", "make the logger better").out
    assert out.startswith("HALT\\x1b\n")
    assert "  - Was heißt better? {\n" in out
    assert "verify:\n  - make check\n" in out


def test_the_project_wins_over_the_user_key_by_key(project, tmp_path):
    personal = {"route": {"mode": "unattended", "riskCategories": {"files": ["folder"]}, "riskFloor": False}}
    (tmp_path / "forge.config.json").write_text(json.dumps(personal))
    configured(project, route={"riskFloor": "complex", "raiseConfidence": 0.9})
    route = project.forge("substrate", TASK, "--json", env={"FORGE_HOME": str(tmp_path)}).json["route"]
    assert (route["tier"], route["policy"]["risk"]) == ("complex", ["files"])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"route": []}, "route must be an object"),
        ({"route": {"mod": "unattended"}}, "route.mod is not a setting"),
        ({"route": {"mode": ["fast"]}}, "route.mode must be one of conservative, unattended"),
        ({"route": {"tiers": []}}, "route.tiers must be a list of tiers"),
        ({"route": {"tiers": TIERS[::-1]}}, r"route.tiers\[0\].below must be a number"),
        ({"route": {"tiers": [TIERS[0], *TIERS]}}, "`below` must be higher"),
        ({"route": {"riskFloor": "gold"}}, "route.riskFloor must be one of simple, medium"),
        ({"route": {"signals": {"x": {"score": 2, "words": []}}}}, "route.signals.x.score must be a number"),
        ({"route": {"weights": {"files": float("nan")}}}, "route.weights.files must be a number"),
        ({"substrate": {"questions": {"tie": "{word}?"}}}, "substrate.questions.tie cannot use {word}"),
        ({"substrate": {"checklist": "test"}}, "substrate.checklist must be a list"),
    ],
)
def test_a_bad_setting_is_named_with_its_file(settings, cause):
    with pytest.raises(SettingsError, match=f"here.json: .*{cause}"):
        settings_file.load([("here.json", settings)])


@pytest.mark.parametrize(
    ("settings", "near"),
    [
        ({"defualts": {}}, "defaults"),
        ({"defaults": {"ask_threshold": 0.5}}, "defaults.askThreshold"),
        ({"atlas": {"excludes": []}}, "atlas.exclude"),
        ({"route": {"topteir": "auto"}}, "route.topTier"),
    ],
)
def test_an_unknown_setting_is_reported_with_the_near_name(project, settings, near):
    done = project.write({".forge/forge.config.json": json.dumps(settings)}).forge("substrate", "fix a.py")
    assert done.status == 2
    assert f"is not a setting. Did you mean {near}?" in done.err


def test_what_was_written_for_forge_is_passed_over(project):
    settings = {"$schema": "x", "profile": "minimal", "tools": ["claude"], "defaults": {"askThreshold": 0}}
    assert project.write({".forge/forge.config.json": json.dumps(settings)}).forge("preflight", "fix a.py").status == 0


def test_each_default_tier_is_named_by_its_alias_and_costs_more_than_the_last():
    tiers = RouteSettings().tiers
    assert [tier.model.lower() for tier in tiers] == [tier.key for tier in tiers]
    assert [tier.out_cost for tier in tiers] == sorted({tier.out_cost for tier in tiers})
