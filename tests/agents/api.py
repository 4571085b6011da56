#!/usr/bin/env python3
"""A stand-in for the Anthropic, OpenAI and Gemini APIs, on loopback.

    api.py COMMAND LOG

It prints its port. It answers a conversation with one call of the agent's shell tool, to run COMMAND,
and the tool's result with a final answer. Each request goes to LOG as a line of JSON: path, key and body.
"""
import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMAND, LOG = sys.argv[1:]
ANSWER = "The task is done."
SHELL_TOOLS = {
    "Bash": {"command": COMMAND},
    "bash": {"command": COMMAND, "description": "Do the task"},
    "exec": f"text(await tools.exec_command({json.dumps({'cmd': COMMAND})}))",
    "exec_command": {"cmd": COMMAND},
    "shell_command": {"command": COMMAND},
    "shell": {"command": ["bash", "-c", COMMAND]},
    "run_shell_command": {"command": COMMAND},
}
TOOL_RESULTS = ("tool_result", "function_call_output", "custom_tool_call_output")


def objects(value):
    """Every object in a JSON value, at any depth."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from objects(item)


def tool_to_call(request):
    """The name of the shell tool, or None if it has been called already or is not on offer."""
    for part in objects(request):
        if part.get("type") in TOOL_RESULTS or "functionResponse" in part:
            return None
    names = (part.get("name") for part in objects(request))
    return next((name for name in names if isinstance(name, str) and name in SHELL_TOOLS), None)


def anthropic(request, tool):
    usage = {"input_tokens": 1, "output_tokens": 1}
    if tool:
        block = {"type": "tool_use", "id": "toolu_1", "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(SHELL_TOOLS[tool])}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": ANSWER}
    message = {"id": f"msg_{id(request)}", "type": "message", "role": "assistant", "content": []}
    return [
        {"type": "message_start", "message": {**message, "model": request["model"], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(request, tool):
    if tool == "exec":
        item = {"type": "custom_tool_call", "call_id": "call_1", "name": tool, "input": SHELL_TOOLS[tool]}
    elif tool:
        item = {"type": "function_call", "call_id": "call_1", "name": tool}
        item["arguments"] = json.dumps(SHELL_TOOLS[tool])
    else:
        item = {"type": "message", "role": "assistant"}
        item["content"] = [{"type": "output_text", "text": ANSWER, "annotations": []}]
    item.update(id="item_1", status="completed")
    response = {"id": "resp_1", "created_at": 0, "model": request["model"]}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    delta = {"type": "response.output_text.delta", "item_id": "item_1", "output_index": 0, "delta": ANSWER}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.added", "output_index": 0, "item": item},
        *([] if tool else [delta]),
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {**response, "usage": usage}},
    ]


def gemini(_request, tool):
    part = {"functionCall": {"name": tool, "args": SHELL_TOOLS[tool]}} if tool else {"text": ANSWER}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


APIS = {"/v1/messages": anthropic, "/v1/responses": openai, ":streamGenerateContent": gemini}


class Handler(BaseHTTPRequestHandler):
    def read_body(self):
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def do_POST(self):
        body = self.read_body().decode()
        path = self.path.split("?")[0]
        headers = (self.headers.get(name) for name in ("x-api-key", "x-goog-api-key", "authorization"))
        key = next(filter(None, headers), "").removeprefix("Bearer ")
        with open(LOG, "a", encoding="utf-8") as log:
            log.write(json.dumps({"path": path, "key": key, "body": body}) + "\n")
        api = next((api for end, api in APIS.items() if path.endswith(end)), None)
        if not api:
            return self.send_error(404)
        request = json.loads(body)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api(request, tool_to_call(request)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def do_GET(self):
        self.send_error(404)

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
