"""`forgot cache`."""

from types import SimpleNamespace

from foreknow.cli.shared.command import JSON, REPO, Command, Reply, switch
from foreknow.render.commit import history_cache as render
from foreknow.usecases.commit.history_cache import inspect_caches


def run(args: SimpleNamespace) -> Reply:
    state = inspect_caches(args.repo, args.clear)
    return Reply(render.as_json(state), render.as_text(state))


COMMAND = Command(
    "cache",
    "Show or delete the caches",
    "forgot cache --clear",
    (switch("--clear", "delete them all; the next query builds what it needs"), JSON, REPO),
    run,
)
