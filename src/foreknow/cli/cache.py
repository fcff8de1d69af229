"""`forgot cache`."""

from types import SimpleNamespace

from foreknow.cli.command import JSON, REPO, Command, Reply, switch
from foreknow.render import history_cache as render
from foreknow.usecases.history_cache import inspect


def run(args: SimpleNamespace) -> Reply:
    state = inspect(args.repo, args.clear)
    return Reply(render.as_json(state), render.as_text(state))


COMMAND = Command(
    "cache",
    "Show or delete the stored history",
    "forgot cache --clear",
    (switch("--clear", "delete it; the next check reads the history again"), JSON, REPO),
    run,
)
