"""The command line that the three training commands share."""

import argparse
from collections.abc import Sequence

from bench import corpus
from bench.shared import arguments, environment, store


def parse(description: str, sweep_help: str, roles: Sequence[str] = ("train",)) -> argparse.Namespace:
    """The command's arguments. It returns only in a pinned environment: any other process reruns itself and exits."""
    parser = arguments.parser(description)
    corpus.add_clones_option(parser)
    store.add_option(parser)
    parser.add_argument("--sweep", action="store_true", help=sweep_help)
    checks = parser.add_mutually_exclusive_group()
    checks.add_argument("--check", action="store_true", help="write nothing, and fail if the refitted model differs")
    checks.add_argument(
        "--check-rows",
        type=corpus.named,
        metavar="NAME",
        help="fit nothing: replay this one repository, and fail if its training rows differ from the record",
    )
    args = parser.parse_args()
    training = corpus.with_role(*roles)
    if args.check_rows and args.check_rows not in training:
        parser.error(f"{args.check_rows.name} is not a `train` repository")
    if not environment.is_pinned():
        # A download may need the user's git settings, such as a proxy.
        for repository in [args.check_rows] if args.check_rows else training:
            corpus.find_clone(repository.name, args.clones)
        raise SystemExit(environment.rerun_pinned())
    return args
