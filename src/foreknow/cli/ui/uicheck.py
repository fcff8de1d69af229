"""`forge uicheck`.

The actions need a colour library, a CSS parser or a browser. Each imports only its own, and `forge --help` none.
"""

import os
from collections.abc import Callable
from types import SimpleNamespace

from foreknow.base.errors import UsageError
from foreknow.cli.shared.command import (
    JSON,
    REPO,
    Command,
    Option,
    Reply,
    closest_word,
    non_negative_number,
    one_of,
    switch,
    whole_number,
)
from foreknow.domain.ui.style_presets import DEFAULT, PRESETS
from foreknow.usecases.shared.project import open_project

_MOST_FINDINGS, _MOST_VALUES, _MOST_JSON_VALUES = 20, 24, 200


def run(args: SimpleNamespace) -> Reply:
    if args.action not in _ACTIONS:
        near = closest_word(args.action, _ACTIONS)
        if near or len(args.arguments) != 1:
            hint = f"Did you mean `{near}`?" if near else f"There are {', '.join(_ACTIONS)}."
            raise UsageError(f"unknown action {args.action!r}. {hint}")
        args.action, args.arguments = "contrast", [args.action, *args.arguments]
    for option in COMMAND.options:
        accepting_actions = _ACTIONS_BY_FLAG.get(option.name, _ACTIONS)
        if args.action not in accepting_actions and getattr(args, option.key) != option.default:
            raise UsageError(f"{option.name} goes with {' and '.join(accepting_actions)}, not with {args.action}")
    return _ACTIONS[args.action](args)


def _contrast(args: SimpleNamespace) -> Reply:
    from foreknow.render.ui import uicheck as render
    from foreknow.usecases.ui.contrast import contrast

    if len(args.arguments) != 2:
        raise UsageError("`uicheck contrast` takes two colours, the text's and its background's. Quote each: '#767676'")
    result = contrast(args.arguments[0], args.arguments[1], args.large, args.aaa)
    return Reply(render.contrast_json(result), render.contrast_text(result), int(not result.passed))


def _fingerprint(args: SimpleNamespace) -> Reply:
    from foreknow.render.ui import uicheck as render
    from foreknow.usecases.ui.design import take_fingerprint

    fingerprint = take_fingerprint(open_project(args.repo), args.arguments, args.mint)
    note = render.problems_text(fingerprint.problems, _limit(args, _MOST_FINDINGS))
    return Reply(
        render.fingerprint_json(fingerprint, _limit(args, _MOST_JSON_VALUES)),
        render.fingerprint_text(fingerprint, _limit(args, _MOST_VALUES)),
        2 if fingerprint.problems else 0,
        f"{note}\nNothing was minted." if note and args.mint else note,
    )


def _design(args: SimpleNamespace) -> Reply:
    from foreknow.render.ui import uicheck as render
    from foreknow.usecases.ui.design import design

    project, base = open_project(args.repo), None
    if args.base and project.repo:
        base = project.repo.commit_of(args.base)
    result, limit = design(project, args.arguments, args.taste, base), _limit(args, _MOST_FINDINGS)
    status = 2 if result.problems else int(not result.passed)
    note = render.problems_text(result.problems, limit)
    return Reply(render.design_json(result, limit), render.design_text(result, limit), status, note)


def _page(args: SimpleNamespace) -> Reply:
    from foreknow.render.ui import uicheck_page as render
    from foreknow.usecases.ui.page import PageOptions, check_page

    if len(args.arguments) != 1:
        raise UsageError(f"`uicheck {args.action}` takes one page: an HTML file or a URL")
    options = PageOptions(args.remote, args.taste, args.screenshot, args.timeout, args.record)
    result = check_page(open_project(args.repo), args.action, args.arguments[0], options)
    enforces = args.enforce or (args.action == "interact" and os.environ.get("FORGE_ENFORCE") == "1")
    if result.skipped:
        status = 2 if enforces else 0
    else:
        status = int(not result.passed and (enforces or args.action == "visual"))
    limit = _limit(args, _MOST_FINDINGS)
    return Reply(render.as_json(result, limit), render.as_text(result, limit, enforces), status)


def _limit(args: SimpleNamespace, default: int) -> int:
    return default if args.limit is None else int(args.limit)


_ACTIONS: dict[str, Callable[[SimpleNamespace], Reply]] = {
    "contrast": _contrast,
    "fingerprint": _fingerprint,
    "design": _design,
    "visual": _page,
    "interact": _page,
}
_ACTIONS_BY_FLAG = {
    "--large": ("contrast",),
    "--aaa": ("contrast",),
    "--mint": ("fingerprint",),
    "--taste": ("design", "visual"),
    "--base": ("design",),
    "--record": ("interact",),
    **dict.fromkeys(("--remote", "--enforce", "--screenshot", "--timeout"), ("visual", "interact")),
}

COMMAND = Command(
    "uicheck",
    "Check an interface against WCAG and the project's own look, in its source or in a browser.",
    "forge uicheck contrast '#767676' white",
    (
        Option(
            "action",
            "`contrast FG BG` (the word is optional), `fingerprint [FILES]`, `design [FILES]`, "
            "`visual TARGET` or `interact TARGET`",
            metavar="ACTION",
            completions=("contrast", "fingerprint", "design", "visual", "interact"),
        ),
        Option("arguments", "two colours; files or folders; or a page's file or URL", metavar="ARGUMENT", nargs="*"),
        switch("--large", "contrast: the text is at least 24px, or 18.66px and bold"),
        switch("--aaa", "contrast: require level AAA instead of AA"),
        switch("--mint", "fingerprint: save it as the project's own, in .forge/fingerprint.json"),
        Option(
            "--taste", f"design, visual: the limits, one of {', '.join(PRESETS)}", one_of(*PRESETS), DEFAULT, "NAME"
        ),
        Option("--base", "design: judge what changed since this commit instead of HEAD", metavar="REV"),
        switch("--remote", "visual, interact: allow a URL that is not loopback, and let the page use the network"),
        switch("--enforce", "visual, interact: exit 2 without a browser; interact: exit 1 on a fault"),
        switch("--record", "interact: add the verdict to the ledger as evidence"),
        Option("--screenshot", "visual, interact: save the screenshot here, not in the cache", metavar="FILE"),
        Option(
            "--timeout",
            "visual, interact: give up on the page after this long; 0 for never",
            non_negative_number,
            120,
            "SECONDS",
        ),
        Option("--limit", "cut each list to this length; 0 for all", whole_number, None, "N"),
        JSON,
        REPO,
    ),
    run,
)
