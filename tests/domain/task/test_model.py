"""The likely-files model refuses a feature that it does not declare, in the code or in its weights."""

from pathlib import Path

import pytest

from foreknow.base.errors import ForeknowError
from foreknow.domain.task import features, model

SHIPPED = Path(model.FILE).read_text("utf-8")


def test_the_shipped_weights_have_one_row_for_each_declared_feature():
    names = [line.split("\t")[0] for line in SHIPPED.splitlines()[1:]]
    assert sorted(names) == sorted([*features.FEATURES, model.SLOPE, model.OFFSET])


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        (SHIPPED + "colour\t1.0\t1.0\n", r"unknown \['colour'\], missing \[\]"),
        (SHIPPED.replace("\nhub\t", "\nhubs\t"), r"unknown \['hubs'\], missing \['hub'\]"),
        ("".join(line for line in SHIPPED.splitlines(True) if not line.startswith("size\t")), r"missing \['size'\]"),
    ],
    ids=["unknown", "renamed", "missing"],
)
def test_weights_that_do_not_fit_the_declared_features_are_an_error(tmp_path, monkeypatch, table, complaint):
    (tmp_path / "weights.tsv").write_text(table)
    monkeypatch.setattr(model, "FILE", str(tmp_path / "weights.tsv"))
    with pytest.raises(ForeknowError, match=complaint):
        model.load_weights(10)


def test_a_computed_feature_that_is_not_declared_is_an_error():
    with pytest.raises(ForeknowError, match="does not declare the feature 'colour'"):
        model.confidences(model.load_weights(10), {"a.py": {"source": 1, "colour": 1}}, {})


def test_a_declared_feature_that_a_candidate_lacks_counts_as_zero():
    candidates = {"sparse.py": {"source": 1}, "full.py": dict.fromkeys(features.FEATURES, 0) | {"source": 1}}
    confidences = model.confidences(model.load_weights(10), candidates, {})
    assert confidences["sparse.py"] == confidences["full.py"]


def test_a_task_of_middling_length_gets_a_blend_of_both_weights():
    brief, report = model.parse_weights(SHIPPED)
    assert (model.load_weights(15), model.load_weights(45)) == (brief, report)
    assert model.load_weights(30)["source"] == pytest.approx((brief["source"] + report["source"]) / 2)
