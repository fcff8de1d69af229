"""Times the hooks against a bare Python start. It edits files of the clone, and puts them back.

python -m bench.hook_speed CLONE [--tasks N] [--runs N]
"""

import argparse
import compileall
import json
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from statistics import median

import foreknow
from bench.impact_speed import BARE, FORGE, MOST, chosen
from bench.substrate_speed import tasks
from bench.timing import Run, measure
from foreknow.usecases.shared.project import open_project

MOST_FOR_A_REPLY = 1.5
_PROMPT = "UserPromptSubmit"
_FED = ("sh", "-c", 'exec "$@" < "$0"')  # the bare start goes through it too


class Session:
    def __init__(self, clone: Path, scratch: Path) -> None:
        self._clone, self._payload, self._id = clone, scratch / "payload.json", uuid.uuid4().hex
        self.fire("SessionStart")

    def fire(self, event: str, **more: object) -> Run:
        about = {"hook_event_name": event, "session_id": self._id, "cwd": str(self._clone), "prompt_id": time.time()}
        self._payload.write_text(json.dumps(about | more))
        env = {"FORGE_DEADLINE_MS": "0", "FORGE_DEBUG": "1"}
        run = measure((*_FED, self._payload, FORGE, "hook", "claude"), self._clone, env)
        if run.status or "Traceback" in run.err:
            raise SystemExit(f"the hook failed: {run.err}")
        return run

    def bare(self) -> Run:
        return measure((*_FED, self._payload, *BARE), self._clone)


@contextmanager
def edited(file: Path, old: str = "", new: str = "") -> Iterator[None]:
    """Each edit is one that no index has seen."""
    before = file.read_bytes()
    mark = "#" if file.suffix in (".py", ".rb") else "//"
    file.write_bytes(before.replace(old.encode(), new.encode()) + f"\n{mark} {uuid.uuid4().hex}\n".encode())
    try:
        yield
    finally:
        file.write_bytes(before)


def report(kind: str, pairs: list[list[tuple[Run, Run]]], most: float | None) -> bool:
    """Each inner list holds the runs of one input."""
    ratios = [median(run.cpu for run, _ in runs) / median(bare.cpu for _, bare in runs) for runs in pairs]
    ours = [run for runs in pairs for run, _ in runs]
    spoke, cpu = sum(bool(run.out) for run in ours), 1000 * median(run.cpu for run in ours)
    print(
        f"{kind:<38} median {median(ratios):4.1f}x  worst {max(ratios):4.1f}x  {cpu:4.0f} ms"
        f"  spoke in {spoke} of {len(ours)}" + (f"  target {most}x" if most else "")
    )
    return most is None or max(ratios) <= most


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--tasks", type=int, default=4, help="of each kind (default: 4)")
    parser.add_argument("--runs", type=int, default=15, help="of each input; with few, noise decides the worst")
    args = parser.parse_args()
    clone = args.clone.resolve()
    compileall.compile_dir(Path(foreknow.__file__).parent, quiet=1)  # as an installed package is
    prompts = tasks(clone, args.tasks)
    with open_project(str(clone)).open_graph() as graph:
        picked = chosen(graph, args.tasks)
    typical = [one.split(":") for one in picked["typical definition"]]
    is_met = True
    with tempfile.TemporaryDirectory() as scratch:

        def timed(
            event: str, edit: tuple[str, ...] = (), runs: int = args.runs, **more: object
        ) -> list[tuple[Run, Run]]:
            pairs = []
            for _ in range(runs):
                session = Session(clone, Path(scratch))  # a new one, so that nothing has been said yet
                with edited(clone / edit[0], *edit[1:]) if edit else nullcontext():
                    pairs.append((session.fire(event, **more), session.bare()))
            return pairs

        is_met &= report("prompt: continue", [timed(_PROMPT, runs=7 * args.runs, prompt="continue")], MOST_FOR_A_REPLY)
        for kind in ("named definition", "plain words", "bug report", "hub definition"):
            is_met &= report(f"prompt: {kind}", [timed(_PROMPT, prompt=text) for text in prompts[kind]], MOST)
            pairs = [
                timed(_PROMPT, (path,), prompt=text) for text, (path, _) in zip(prompts[kind], typical, strict=False)
            ]
            is_met &= report(f"prompt: {kind}, after an edit", pairs, MOST)
        report("prompt: 1 MB", [timed(_PROMPT, prompt=text) for text in prompts["1 MB"]], None)
        for kind, edits in (
            ("harmless", [(path,) for path, _ in typical]),
            ("rename", [(path, (short := name.rpartition(".")[2]), f"{short}_2") for path, name in typical]),
        ):
            pairs = [timed("PostToolUse", one, tool_name="Edit", tool_input={"file_path": one[0]}) for one in edits]
            report(f"after an edit: {kind}", pairs, None)
            report(f"stop: {kind}", [timed("Stop", one) for one in edits], None)
    print(f"ratios are of CPU time, to `python -c {BARE[2]!r}`")
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
