"""A coding tool's side of the hooks, and a small project to run them in."""

import json

from foreknow.base.deadline import NEVER
from foreknow.domain.hosts import agents
from foreknow.hooks import events, handlers

AUTH = "export function verifyToken(token) {\n  return token.length > 10;\n}\n"
FILES = {
    "README.md": "# Desk\n",
    "src/auth.js": AUTH,
    "src/login.js": "import { verifyToken } from './auth.js';\nexport const login = (t) => verifyToken(t);\n",
    "src/session.js": "import { verifyToken } from './auth.js';\nexport const resume = (t) => verifyToken(t);\n",
    "src/clock.js": "export function tick() {\n  return 1;\n}\n",
    "test/auth.test.js": "import { verifyToken } from '../src/auth.js';\nverifyToken('x');\n",
}
VAGUE = "make the auth better"
WIDE = "Change verifyToken in src/auth.js to require length > 20; update tests"


class Agent:
    """One session of Claude Code. Its events are handled in this process, which is quicker than a real hook."""

    def __init__(self, project, session="one"):
        self.project = project
        self.session = session
        self.turns = 0

    def payload(self, event, **more):
        self.turns += 1
        about = {"session_id": self.session, "cwd": str(self.project.root), "prompt_id": str(self.turns)}
        return {"hook_event_name": event, **about, **more}

    def fire(self, event, **more):
        parsed = events.read(self.payload(event, **more), agents.load("claude"))
        return handlers.handle(parsed, NEVER) if parsed.kind else handlers.HookReply()

    def start(self):
        assert not self.fire("SessionStart").text
        return self

    def prompt(self, text):
        return self.fire("UserPromptSubmit", prompt=text)

    def edit(self, files):
        """Writes the files one by one, and returns all that was said."""
        said = []
        for path, content in files.items():
            self.project.write({path: content})
            said.append(self.fire("PostToolUse", tool_name="Edit", tool_input={"file_path": path}).text)
        return "".join(said)

    def stop(self):
        return self.fire("Stop").text


def hook(project, host, payload, *flags, **options):
    """Runs the real hook, which must exit 0 and complain of nothing, and returns its reply."""
    done = project.run("foreknow", "hook", host, *flags, feed=json.dumps(payload), **options)
    assert (done.status, done.err) == (0, "")
    return done.json if done.out.startswith("{") else done.out or None
