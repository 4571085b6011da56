#!/usr/bin/env -S python3 -B
"""A stand-in for the Anthropic, OpenAI and Gemini APIs, and for Bedrock and Vertex, on loopback.

    api.py COMMAND LOG

It prints its port. Each request goes to LOG as a line of JSON: path, key and body. The key "expired" is refused.

The newest prompt that holds steps is its script, of which it takes one step for each request:

    RUN<<COMMAND>>          calls the agent's shell tool
    CALL<<TOOL {JSON}>>     calls the tool whose name ends in TOOL
    SAY<<TEXT>>             is the final answer, by default "The task is done."

A step cannot hold ">>". Where no prompt holds any, the script is to run COMMAND.
"""
import json
import re
import sys
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import aws

COMMAND, LOG = sys.argv[1:]
ANSWER = "The task is done."
BEDROCK = "/invoke-with-response-stream"
STEP = re.compile(r"(RUN|CALL|SAY)<<(.*?)>>(?!>)", re.S)
TOOL_RESULTS = ("tool_result", "function_call_output", "custom_tool_call_output")


def shell_tools(command):
    return {
        "Bash": {"command": command},
        "bash": {"command": command, "description": "Do the task"},
        "exec": f"text(await tools.exec_command({json.dumps({'cmd': command})}))",
        "exec_command": {"cmd": command},
        "shell_command": {"command": command},
        "shell": {"command": ["bash", "-c", command]},
        "run_shell_command": {"command": command},
        "run_commands": {"commands": [command]},
    }


def is_result(part):
    return part.get("type") in TOOL_RESULTS or "functionResponse" in part or part.get("role") == "tool"


def objects(value):
    """Every object in a JSON value, at any depth, but for those in a tool's result."""
    if isinstance(value, dict):
        yield value
        value = [] if is_result(value) else list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from objects(item)


def script(request):
    """The steps, and how many calls have been answered since they were given."""
    steps, answered = [("RUN", COMMAND)], 0
    for part in objects([request.get(name) for name in ("messages", "input", "contents")]):
        text = part.get("text", part.get("content"))
        if is_result(part):
            answered += 1
        elif isinstance(text, str) and STEP.search(text):
            steps, answered = STEP.findall(text), 0
    return steps, answered


def next_step(request):
    """A tool's name and its arguments, or None and the final answer."""
    steps, answered = script(request)
    names = [part["name"] for part in objects(request) if isinstance(part.get("name"), str)]
    for kind, text in [step for step in steps if step[0] != "SAY"][answered:][:1]:
        if kind == "RUN":
            calls = [(name, shell_tools(text)[name]) for name in names if name in shell_tools(text)]
        else:
            tool, _, arguments = text.partition(" ")
            calls = [(name, json.loads(arguments or "{}")) for name in names if name.endswith(tool)]
        if calls:
            return calls[0]
    answer = dict(steps).get("SAY", ANSWER)
    # Cline asks again until the answer comes by this tool.
    if "submit_and_exit" in names:
        return "submit_and_exit", {"summary": answer, "verified": True}
    return None, answer


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def anthropic(request, tool, value):
    usage = {"input_tokens": 1, "output_tokens": 1}
    if tool:
        block = {"type": "tool_use", "id": new_id("toolu"), "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(value)}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": value}
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "content": []}
    return [
        {"type": "message_start", "message": {**message, "model": request.get("model", "claude"), "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(request, tool, value):
    if tool == "exec":
        item = {"type": "custom_tool_call", "call_id": new_id("call"), "name": tool, "input": value}
    elif tool:
        item = {"type": "function_call", "call_id": new_id("call"), "name": tool, "arguments": json.dumps(value)}
    else:
        item = {"type": "message", "role": "assistant"}
        item["content"] = [{"type": "output_text", "text": value, "annotations": []}]
    item.update(id=new_id("item"), status="completed")
    response = {"id": new_id("resp"), "created_at": 0, "model": request["model"]}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    delta = {"type": "response.output_text.delta", "item_id": item["id"], "output_index": 0, "delta": value}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.added", "output_index": 0, "item": item},
        *([] if tool else [delta]),
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": {**response, "usage": usage}},
    ]


def chat(request, tool, value):
    delta = {"role": "assistant", "content": None if tool else value}
    if tool:
        function = {"name": tool, "arguments": json.dumps(value)}
        delta["tool_calls"] = [{"index": 0, "id": new_id("call"), "type": "function", "function": function}]
    chunk = {"id": new_id("chat"), "object": "chat.completion.chunk", "created": 0, "model": request["model"]}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    last = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if tool else "stop"}
    return [
        {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        {**chunk, "choices": [last], "usage": usage},
    ]


def gemini(_request, tool, value):
    part = {"functionCall": {"name": tool, "args": value}} if tool else {"text": value}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


APIS = {"/v1/messages": anthropic, "/v1/responses": openai, "/chat/completions": chat, ":streamGenerateContent": gemini}
APIS.update({BEDROCK: anthropic, ":streamRawPredict": anthropic})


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
        if key.startswith("AWS4"):
            key = aws.signer("POST", path, self.headers, body.encode())
        with open(LOG, "a", encoding="utf-8") as log:
            log.write(json.dumps({"path": path, "key": key, "body": body}) + "\n")
        api = next((api for end, api in APIS.items() if path.endswith(end)), None)
        if key in (None, "expired"):
            return self.send_error(403)
        if not api:
            return self.send_error(404)
        request = json.loads(body)
        self.send_response(200)
        self.send_header("Content-Type", "application/vnd.amazon.eventstream" if path.endswith(BEDROCK) else "text/event-stream")
        self.end_headers()
        for event in api(request, *next_step(request)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(aws.frame(event) if path.endswith(BEDROCK) else f"{name}data: {json.dumps(event)}\n\n".encode())
        if api is chat:
            self.wfile.write(b"data: [DONE]\n\n")

    def do_GET(self):
        self.send_error(404)

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
