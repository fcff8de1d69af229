"""Times the hooks against a bare Python start. It edits files of the clone, and puts them back.

python -m bench.hook_speed CLONE [--tasks N] [--runs N]
"""

import json
import tempfile
import time
import uuid
from contextlib import nullcontext
from pathlib import Path
from statistics import median

from bench.briefing.speed import sample_tasks
from bench.impact.speed import sample_targets
from bench.shared import arguments, programs
from bench.shared.edits import edited
from bench.shared.programs import BARE_START, FORGE, MAX_BARE_STARTS_FOR_A_TASK
from bench.shared.timing import Run, measure
from foreknow.usecases.shared.project import open_project

MOST_FOR_A_REPLY = 1.5
LONGEST_NOTE = 1500  # characters
_PROMPT = "UserPromptSubmit"
_WITH_STDIN = ("sh", "-c", 'exec "$@" < "$0"')  # feeds a file to a command; the bare start pays for this shell too


class Session:
    """A new Claude Code session, whose hook events are each timed as a whole process."""

    def __init__(self, clone: Path, scratch: Path) -> None:
        self._clone, self._payload, self._id = clone, scratch / "payload.json", uuid.uuid4().hex
        self.fire("SessionStart")

    def fire(self, event: str, **fields: object) -> Run:
        payload = {"hook_event_name": event, "session_id": self._id, "cwd": str(self._clone), "prompt_id": time.time()}
        self._payload.write_text(json.dumps(payload | fields))
        env = {"FORGE_DEADLINE_MS": "0", "FORGE_DEBUG": "1"}
        run = measure((*_WITH_STDIN, self._payload, FORGE, "hook", "claude"), self._clone, env)
        if run.status or "Traceback" in run.err:
            raise SystemExit(f"the hook failed: {run.err}")
        return run

    def bare(self) -> Run:
        return measure((*_WITH_STDIN, self._payload, *BARE_START), self._clone)


def report(kind: str, pairs: list[list[tuple[Run, Run]]], most: float | None) -> bool:
    """Prints one line, and returns whether the target is met. `pairs` has each input's hook runs and bare starts."""
    ratios = [median(run.cpu for run, _ in runs) / median(bare.cpu for _, bare in runs) for runs in pairs]
    ours = [run for runs in pairs for run, _ in runs]
    with_output, cpu = sum(bool(run.out) for run in ours), 1000 * median(run.cpu for run in ours)
    notes = [json.loads(run.out).get("hookSpecificOutput", {}).get("additionalContext", "") for run in ours if run.out]
    longest = max(map(len, notes), default=0)
    print(
        f"{kind:<38} median {median(ratios):4.1f}x  worst {max(ratios):4.1f}x  {cpu:4.0f} ms"
        f"  spoke in {with_output} of {len(ours)}, in at most {longest} characters"
        + (f"  target {most}x" if most else "")
    )
    return most is None or (max(ratios) <= most and longest < LONGEST_NOTE)


def main() -> int:
    parser = arguments.parser(__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--tasks", type=int, default=4, help="of each kind (default: 4)")
    parser.add_argument("--runs", type=int, default=15, help="of each input; with few, noise decides the worst")
    args = parser.parse_args()
    clone = args.clone.resolve()
    programs.byte_compile()
    prompts = sample_tasks(clone, args.tasks)
    with open_project(str(clone)).open_graph() as graph:
        picked = sample_targets(graph, args.tasks)
    typical = [target.split(":") for target in picked["typical definition"]]
    is_met = True
    with tempfile.TemporaryDirectory() as scratch:

        def timed(
            event: str, edit: tuple[str, ...] = (), runs: int = args.runs, **fields: object
        ) -> list[tuple[Run, Run]]:
            pairs = []
            for _ in range(runs):
                session = Session(clone, Path(scratch))  # a new one, so that no note is left out as a repeat
                with edited(clone / edit[0], *edit[1:]) if edit else nullcontext():
                    pairs.append((session.fire(event, **fields), session.bare()))
            return pairs

        is_met &= report("prompt: continue", [timed(_PROMPT, runs=7 * args.runs, prompt="continue")], MOST_FOR_A_REPLY)
        for kind in ("named definition", "plain words", "bug report", "hub definition"):
            is_met &= report(
                f"prompt: {kind}", [timed(_PROMPT, prompt=text) for text in prompts[kind]], MAX_BARE_STARTS_FOR_A_TASK
            )
            pairs = [
                timed(_PROMPT, (path,), prompt=text) for text, (path, _) in zip(prompts[kind], typical, strict=False)
            ]
            is_met &= report(f"prompt: {kind}, after an edit", pairs, MAX_BARE_STARTS_FOR_A_TASK)
        report("prompt: 1 MB", [timed(_PROMPT, prompt=text) for text in prompts["1 MB"]], None)
        for kind, edits in (
            ("harmless", [(path,) for path, _ in typical]),
            ("rename", [(path, (short := name.rpartition(".")[2]), f"{short}_2") for path, name in typical]),
        ):
            pairs = [timed("PostToolUse", edit, tool_name="Edit", tool_input={"file_path": edit[0]}) for edit in edits]
            report(f"after an edit: {kind}", pairs, None)
            report(f"stop: {kind}", [timed("Stop", edit) for edit in edits], None)
    print(f"ratios are of CPU time, to `python -c {BARE_START[2]!r}`")
    return 0 if is_met else 1
