"""The record of what each shipped model was trained from, in `records/NAME.json`, and the checks against it."""

import hashlib
import json
import platform
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from bench import corpus
from bench.corpus import Repository
from foreknow.domain.change_set import features as change_set_features
from foreknow.domain.change_set import selection
from foreknow.domain.drift import drift_features, verdict
from foreknow.domain.ranking import features as ranking_features
from foreknow.domain.ranking import policy, ranked
from foreknow.domain.task import features as task_features
from foreknow.domain.task import model as task_model

RECORDS = Path(__file__).parent / "records"
# The same machine gives the same bytes. Another may round the last stored digit of a weight the other way.
SCORE_TOLERANCE = 0.001


class ShippedModel(NamedTuple):
    name: str
    command: str  # that retrains it
    file: Path
    features: Sequence[str]  # as the product declares them
    roles: Sequence[str] = ("train",)  # of the repositories that it learns from

    @property
    def record_file(self) -> Path:
        return RECORDS / f"{self.name}.json"


_WITH_APPLICATIONS = ("train", "train-app")
LIKELY_FILES = ShippedModel(
    "likely_files", "bench.train_likely", Path(task_model.FILE), task_features.FEATURES, _WITH_APPLICATIONS
)
CHANGE_SET = ShippedModel(
    "change_set", "bench.train_change_set", Path(selection.MODEL_FILE), change_set_features.FEATURES, _WITH_APPLICATIONS
)
ANCHOR = ShippedModel("anchor", "bench.train_anchor", Path(verdict.MODEL_FILE), drift_features.FEATURES)
RANKED = {
    kind: ShippedModel(
        kind,
        "bench.train",
        Path(ranked.MODELS_FOLDER, f"{kind}.bin"),
        ranking_features.FEATURES,
        _WITH_APPLICATIONS,
    )
    for kind in (policy.COMMIT, policy.PATHS)
}
SHIPPED = (*RANKED.values(), ANCHOR, LIKELY_FILES, CHANGE_SET)


class RowSummary(NamedTuple):
    """Identifies the training rows that one repository gave."""

    examples: int
    rows: int
    sha256: str


class Inputs(NamedTuple):
    """Everything that a model was fitted from, besides its features."""

    rows: Mapping[Repository, RowSummary]
    parameters: Mapping[str, Any]
    libraries: Sequence[str]


def checksum(parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()


def feature_summary(model: ShippedModel) -> dict[str, Any]:
    return {"count": len(model.features), "sha256": checksum([" ".join(model.features).encode()])}


def read(model: ShippedModel) -> dict[str, Any]:
    return json.loads(model.record_file.read_bytes())


def ship(model: ShippedModel, data: bytes, inputs: Inputs) -> None:
    """Writes the model into the package, and its record."""
    record = {
        "command": f"python -m {model.command}",
        "file": {"name": model.file.name, "sha256": checksum([data])},
        "features": feature_summary(model),
        "parameters": inputs.parameters,
        "versions": _versions(inputs.libraries),
        "repositories": {repository.name: _entry(repository, rows) for repository, rows in inputs.rows.items()},
    }
    model.file.write_bytes(data)
    model.record_file.write_bytes(json.dumps(record, indent=2).encode() + b"\n")
    print(f"{model.name}: wrote {model.file} and {model.record_file}", flush=True)


def check_rows(model: ShippedModel, repository: Repository, rows: RowSummary) -> bool:
    """Whether a repository's rows are the recorded ones. Prints the answer."""
    recorded, computed = read(model)["repositories"].get(repository.name), _entry(repository, rows)
    if computed == recorded:
        print(f"{model.name}: the {rows.rows} rows of {repository.name} match the record")
    else:
        print(f"{model.name}: the rows of {repository.name} differ\n  recorded: {recorded}\n  computed: {computed}")
    return computed == recorded


def check_refit(model: ShippedModel, data: bytes, inputs: Inputs, score_gap: float) -> bool:
    """Whether a refitted model has the recorded inputs and the shipped scores. Prints the answer.

    `score_gap` is the largest difference between its scores and those of the shipped file.
    """
    record = read(model)
    differing = [repository for repository, rows in inputs.rows.items() if not check_rows(model, repository, rows)]
    has_same_parameters = inputs.parameters == record["parameters"]
    if not has_same_parameters:
        print(f"{model.name}: the parameters differ from the record")
    if (versions := _versions(inputs.libraries)) != record["versions"]:
        print(f"{model.name}: recorded with {record['versions']}, refitted with {versions}")
    if data == model.file.read_bytes():
        print(f"{model.name}: the refit is the shipped file, byte for byte", flush=True)
    else:
        print(f"{model.name}: the refit's scores differ from the shipped file's by up to {score_gap:.6f}", flush=True)
    return not differing and has_same_parameters and score_gap <= SCORE_TOLERANCE


def _entry(repository: Repository, rows: RowSummary) -> dict[str, Any]:
    return {"commit": repository.commit, "examples": rows.examples, "rows": rows.rows, "sha256": rows.sha256}


def _versions(libraries: Sequence[str]) -> dict[str, str]:
    tools = {"python": platform.python_version(), "git": corpus.git(RECORDS, "--version").split()[2]}
    return tools | {name: version(name) for name in (*libraries, "tree-sitter")}
