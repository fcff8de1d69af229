"""`forge doctor`."""

from types import SimpleNamespace

from foreknow.cli.shared.command import JSON, REPO, Command, Reply
from foreknow.render.setup import install as render
from foreknow.usecases.setup.doctor import diagnose


def run(args: SimpleNamespace) -> Reply:

    diagnosis = diagnose(args.repo)
    return Reply(render.diagnosis_json(diagnosis), render.diagnosis_text(diagnosis), int(not diagnosis.ok))


COMMAND = Command(
    "doctor", "Say what is wired and what is not, with the fix for each.", "forge doctor", (JSON, REPO), run
)
