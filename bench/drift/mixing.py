"""Draws files of unrelated commits to mix into a change, which `forge anchor` should then flag."""

import random
from collections.abc import Iterator, Sequence
from typing import TypeVar

File = TypeVar("File")

APART = 20  # commits; nearer ones are often steps of one piece of work
_DRAWS = 60


def unrelated_files(files: Sequence[Sequence[File]], index: int, rng: random.Random) -> Iterator[tuple[int, File]]:
    """Draws commits far from commit `index`, and yields each one's index with one of its `files`, of any kind."""
    far = [other for other, changed in enumerate(files) if abs(other - index) >= APART and changed]
    for other in rng.choices(far, k=_DRAWS) if far else ():
        yield other, rng.choice(files[other])
