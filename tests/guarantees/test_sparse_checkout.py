"""Files that are tracked but not checked out are still part of the code."""

import pytest

from tests.support.awkward import clone
from tests.support.check_reports import check, leftovers, replace
from tests.support.histories import codes

FILES = {
    "core/money.ts": "export function roundCents(value: number) { return value }\n",
    "shop/cart.ts": "import { roundCents } from '@core/money'\n\nroundCents(1)\n",
    "shop/tsconfig.json": '{"compilerOptions": {"baseUrl": ".", "paths": {"@core/*": ["../core/*"]}}}\n',
    "shop/labels.ts": "export const title = 'Cart'\n",
    "guide/prices.md": "# Prices\n\nSee `roundCents`.\n",
}


def skip_worktree(project):
    outside = [path for path in FILES if not path.startswith("core/")]
    project.git("update-index", "--skip-worktree", *outside)
    project.write(dict.fromkeys(outside))


WAYS = {
    "cone": lambda project: project.git("sparse-checkout", "set", "--cone", "core"),
    "sparse index": lambda project: project.git("sparse-checkout", "set", "--cone", "--sparse-index", "core"),
    "skip-worktree": skip_worktree,
}


@pytest.mark.parametrize("way", WAYS)
def test_callers_and_mentions_outside_the_checkout_are_found(project, way):
    project.commit(FILES)
    WAYS[way](project)
    assert not (project.root / "shop/cart.ts").exists()
    answer = project.forge("impact", "roundCents", "--json").json
    assert (answer["impactedFiles"], answer["degraded"]) == (["core/money.ts", "shop/cart.ts"], [])
    assert [(one["file"], one["line"]) for one in answer["mentions"]] == [("guide/prices.md", 3)]
    outcome = check(replace(project, "roundCents", "toCents", "core/money.ts"))
    assert (outcome.status, leftovers(outcome)) == (
        1,
        {("shop/cart.ts", 1), ("shop/cart.ts", 3), ("guide/prices.md", 3)},
    )
    assert not (project.root / "shop/cart.ts").exists()


def test_a_folder_outside_the_checkout_can_be_named(project):
    project.commit(FILES)
    WAYS["cone"](project)
    targets = project.forge("impact", "shop", "--json").json["targets"]
    assert "shop/cart.ts" in [target["file"] for target in targets]
    assert "shop/cart.ts" in check(project, "shop").json["staged"]


def test_a_deleted_file_is_not_brought_back_from_the_index(project):
    project.commit(FILES)
    answer = project.write({"shop/cart.ts": None}).forge("impact", "roundCents", "--json").json
    assert answer["impactedFiles"] == ["core/money.ts"]


def test_a_partial_clone_says_what_it_lacks_until_it_has_it(project):
    project.commit(FILES)
    partial = clone(project, "--filter=blob:none", "--sparse")
    WAYS["cone"](partial)
    packs = sorted((partial.root / ".git/objects/pack").iterdir())
    outcome = partial.forge("impact", "roundCents", "--json")
    assert (outcome.json["impactedFiles"], codes(outcome)) == (["core/money.ts"], ["skipped"])
    assert "shop/cart.ts (unreadable)" in outcome.json["degraded"][0]["detail"]
    assert sorted((partial.root / ".git/objects/pack").iterdir()) == packs
    partial.git("log", "--patch")  # fetches the blobs
    outcome = partial.forge("impact", "roundCents", "--json")
    assert ("shop/cart.ts" in outcome.json["impactedFiles"], codes(outcome)) == (True, [])
