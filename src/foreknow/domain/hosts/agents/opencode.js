// Written by `forge init`: hands OpenCode's events to foreknow. Without foreknow it does nothing.
import { execFile } from "node:child_process";

// The text that foreknow has for the agent, or "". It never fails.
function ask(event, about, more) {
  return new Promise((resolve) => {
    const options = { timeout: 10000, windowsHide: true };
    const child = execFile("foreknow", ["hook", "opencode"], options, (_, out) => resolve(out));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ hook_event_name: event, ...about, ...more }));
  })
    .then(JSON.parse)
    .then((reply) => reply.reason ?? reply.hookSpecificOutput.additionalContext)
    .catch(() => "");
}

// A fault in a hook would fail the agent's own step.
function failingOpen(hook) {
  return (...args) => hook(...args).catch(() => {});
}

// OpenCode 2.
async function setup(ctx) {
  const sessions = new Map();

  // A subagent has a session of its own, below the user's.
  async function about(sessionID) {
    if (!sessions.has(sessionID)) {
      const { parentID, location } = await ctx.session.get({ sessionID });
      const root = parentID ? (await about(parentID)).session_id : sessionID;
      const cwd = location?.directory ?? ctx.location.directory;
      sessions.set(sessionID, { session_id: root, agent_id: sessionID, cwd });
    }
    return sessions.get(sessionID);
  }

  async function onPrompt({ sessionID, prompt }) {
    const isNew = !sessions.has(sessionID);
    const session = await about(sessionID);
    const texts = [
      isNew ? await ask("SessionStart", session) : "",
      await ask("UserPromptSubmit", session, { prompt: prompt.text }),
    ];
    const text = texts.filter(Boolean).join("\n");
    if (text) await ctx.session.synthetic({ sessionID, text, resume: false });
  }

  async function onTool({ sessionID, tool, input, result }) {
    const text = await ask("PostToolUse", await about(sessionID), { tool_name: tool, tool_input: input });
    if (text && Array.isArray(result?.content)) result.content.push({ type: "text", text });
    else if (text) await ctx.session.synthetic({ sessionID, text });
  }

  async function onIdle({ sessionID, background = [] }) {
    const tasks = background.map((task) => ({ ...task, type: task.kind, status: "running" }));
    const text = await ask("Stop", await about(sessionID), { background_tasks: tasks });
    if (text) await ctx.session.synthetic({ sessionID, text });
  }

  async function onCompaction({ sessionID }) {
    await ask("PreCompact", await about(sessionID));
  }

  await ctx.session.hook("prompt", failingOpen(onPrompt));
  await ctx.tool.hook("execute.after", failingOpen(onTool));
  await ctx.session.hook("experimental.idle", failingOpen(onIdle));
  await ctx.session.hook("compaction", failingOpen(onCompaction));
}

// OpenCode 1, where no hook can keep the agent working.
async function server({ directory }) {
  const about = ({ sessionID }) => ({ session_id: sessionID, cwd: directory });
  return {
    "chat.message": failingOpen(async (input, { parts }) => {
      const part = parts.find(({ type, synthetic }) => type === "text" && !synthetic);
      const text = await ask("UserPromptSubmit", about(input), { prompt: part.text });
      if (text) part.text += `\n\n${text}`;
    }),
    "tool.execute.after": failingOpen(async (input, output) => {
      const text = await ask("PostToolUse", about(input), { tool_name: input.tool, tool_input: input.args });
      if (text) output.output += `\n\n${text}`;
    }),
  };
}

export default { id: "foreknow", setup, server };
