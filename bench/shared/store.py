"""The `--store` folder, which keeps the replays of repositories between runs. It holds pickles: use only your own."""

import argparse
import pickle
from pathlib import Path
from typing import Any

from bench.corpus import Repository


def add_option(parser: argparse.ArgumentParser, required: bool = False) -> None:
    description = "keep the replays here and reuse them; empty it after a change to the code that they run"
    parser.add_argument("--store", type=Path, metavar="DIR", required=required, help=description)


def load(folder: Path | None, purpose: str, repository: Repository) -> Any:
    """What `save` stored, or None."""
    if folder is None or not (file := _file(folder, purpose, repository)).exists():
        return None
    return pickle.loads(file.read_bytes())


def save(folder: Path | None, purpose: str, repository: Repository, replay: object) -> None:
    """Does nothing without a folder. An interrupted run leaves no half-written replay."""
    if folder is not None:
        folder.mkdir(parents=True, exist_ok=True)
        file = _file(folder, purpose, repository)
        unfinished = file.with_suffix(".part")
        unfinished.write_bytes(pickle.dumps(replay))
        unfinished.replace(file)


def _file(folder: Path, purpose: str, repository: Repository) -> Path:
    return folder / f"{purpose}-{repository.short_name}-{repository.commit}.pickle"
