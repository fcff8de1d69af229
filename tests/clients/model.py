"""A scripted model that speaks the clients' protocols, and keeps every request."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MAIN_TASK = "Rename verify_token in src/auth.py to check_token"
SUBAGENT_TASK = "Do the first half of it"


def is_of_subagent(body):
    """The main agent's requests have the subagent's task too, as the argument of a call."""
    text = json.dumps(body)
    return SUBAGENT_TASK in text and MAIN_TASK not in text


class Model(ThreadingHTTPServer):
    """A step is a text to say, or a tool's name and arguments. Past the last step it says "Done."."""

    def __init__(self, port, steps, subagent_steps):
        super().__init__(("127.0.0.1", port), _Handler)
        self.steps, self.subagent_steps = list(steps), list(subagent_steps)
        self.subagent_is_done = threading.Event()
        self.requests = []

    def next_step(self, body):
        steps = self.subagent_steps if is_of_subagent(body) else self.steps
        if not steps and self.subagent_steps and body.get("tools"):  # some clients run it in the background
            self.subagent_is_done.wait(60)
        # Clients also ask for titles and the like. Those requests offer no tool, and take no tool call.
        if not steps or not (body.get("tools") or (isinstance(steps[0], str) and steps is self.steps)):
            return "Done."
        if steps is self.subagent_steps and len(steps) == 1:
            self.subagent_is_done.set()
        return steps.pop(0)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        speak = next((speak for pattern, speak in _PROTOCOLS if re.search(pattern, self.path)), None)
        if speak is None:
            self.send_error(404)
            return
        self.server.requests.append(body)
        call = f"call_{len(self.server.requests)}"
        events = speak(self.server.next_step(body), call, body)
        self.send_response(200)
        self.send_header("Content-Type", "application/json" if isinstance(events, dict) else "text/event-stream")
        self.end_headers()
        self.wfile.write((json.dumps(events) if isinstance(events, dict) else "".join(map(_event, events))).encode())

    def log_message(self, *_):
        pass


def _event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    return (f"event: {data['type']}\n" if "type" in data else "") + f"data: {json.dumps(data)}\n\n"


def _anthropic(step, call, body):
    if isinstance(step, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    else:
        block = {"type": "tool_use", "id": call, "name": step[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {"id": f"msg_{call}", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    reason = "end_turn" if isinstance(step, str) else "tool_use"
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(step, call, _):
    if isinstance(step, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    elif isinstance(step[1], str):
        item = {"type": "custom_tool_call", "call_id": call, "name": step[0], "input": step[1]}
    elif step[0] == "tool_search":
        item = {"type": "tool_search_call", "call_id": call, "execution": "client", "arguments": step[1]}
    else:
        namespace, _, name = step[0].rpartition(".")
        item = {"type": "function_call", "call_id": call, "name": name, "arguments": json.dumps(step[1])}
        item |= {"namespace": namespace} if namespace else {}
    return [
        {"type": "response.created", "response": {"id": call}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": call}},
    ]


def _gemini(step, *_):
    part = {"text": step} if isinstance(step, str) else {"functionCall": {"name": step[0], "args": step[1]}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def _chat(step, call, body):
    message, reason = {"role": "assistant", "content": step}, "stop"
    if not isinstance(step, str):
        function = {"name": step[0], "arguments": json.dumps(step[1])}
        calls = [{"index": 0, "id": call, "type": "function", "function": function}]
        message, reason = {"role": "assistant", "content": None, "tool_calls": calls}, "tool_calls"
    choice = {"index": 0, "delta" if body.get("stream") else "message": message, "finish_reason": reason}
    reply = {"id": call, "model": body["model"], "choices": [choice]}
    return [reply, "[DONE]"] if body.get("stream") else reply


_PROTOCOLS = (
    (r"/v1/messages(\?|$)", _anthropic),
    (r"/v1/responses$", _responses),
    (r":streamGenerateContent", _gemini),
    (r"/v1/chat/completions$", _chat),
)
