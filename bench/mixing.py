"""Which file of which other commit is mixed into a change, to see whether `forge anchor` tells it from the rest."""

import random
from collections.abc import Iterator, Sequence
from typing import TypeVar

File = TypeVar("File")

APART = 20  # commits; nearer ones are often steps of one piece of work
_DRAWS = 60


def strangers(files: Sequence[Sequence[File]], at: int, chance: random.Random) -> Iterator[tuple[int, File]]:
    """`files` has those of each commit. Draws a commit far from the one `at`, then one of its files, of any kind."""
    far = [other for other, some in enumerate(files) if abs(other - at) >= APART and some]
    for other in chance.choices(far, k=_DRAWS) if far else ():
        yield other, chance.choice(files[other])
