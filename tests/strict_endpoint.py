"""A server on loopback that refuses what OpenAI's API refuses, and misbehaves on request."""

import json
import math
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from openai.types import completion_create_params
from openai.types.chat import completion_create_params as chat_params
from tool_agents import check_as_a_strict_server

NEXT = {  # by what follows the last colon
    "": {" ask": 0.5, " a": 0.1, " deny": 0.2, " hello": 0.2},
    " ask": {"\n": 0.8, " me": 0.2},
    " a": {"sk": 1.0},
    " deny": {"\n": 1.0},
}
REPLIES = [" ask", "Deny.", "", " dance"]
THINKING = 300  # tokens that the reasoning model spends before it writes


class RefusalError(Exception):
    pass


def require(is_met, message, status=400):
    if not is_met:
        raise RefusalError(status, message)


def log_probabilities(prompt):
    top = NEXT.get(prompt.rpartition(":")[2], {" 4": 1.0})
    logs = {token: math.log(p) for token, p in top.items()}
    listed = [{"token": token, "logprob": log} for token, log in logs.items()]
    return {"top_logprobs": [logs]}, {"content": [{"top_logprobs": listed}]}


def completion(server, body):
    require(server.style in ("classic", "llama", "no logprobs"), "This is a chat model", 404)
    require(
        body.keys() <= completion_create_params.CompletionCreateParamsBase.__annotations__.keys(),
        "Unknown parameter",
    )
    require(body.get("logprobs", 0) <= 5, "logprobs is at most 5")
    shapes = dict(zip(("classic", "llama"), log_probabilities(body["prompt"]), strict=True))
    return {"text": REPLIES[body.get("seed", 0) % 4], "logprobs": shapes.get(server.style)}


def chat(server, body):
    require(
        body.keys() <= chat_params.CompletionCreateParamsBase.__annotations__.keys(),
        "Unknown parameter",
    )
    require(body.get("top_logprobs", 0) <= 20 * body.get("logprobs", False), "Bad top_logprobs")
    check_as_a_strict_server(body["messages"])
    if server.style == "reasoning":
        for name in "max_tokens", "logprobs", "stop":
            require(name not in body, f"Unsupported parameter: '{name}'")
        require(body.get("temperature", 1) == 1, "Unsupported value: 'temperature'")
        if body.get("max_completion_tokens", math.inf) < THINKING:
            return {"message": {"role": "assistant", "content": ""}, "finish_reason": "length"}
    if server.agent:
        return {"message": server.agent(body["messages"], body.get("tools"))}
    has_logprobs = server.style == "chat with logprobs" and body.get("logprobs")
    return {
        "message": {"role": "assistant", "content": REPLIES[body.get("seed", 0) % 4]},
        "logprobs": log_probabilities(body["messages"][-1]["content"])[1] if has_logprobs else None,
    }


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        status = self.server.faults.pop(0) if self.server.faults else 200
        if status == "slow":
            return time.sleep(1)
        try:
            require(status != "error in a 200", "Overloaded", 200)
            require(status == 200, f"Trouble with {self.headers['Authorization']}", status)
            choice = (chat if "chat" in self.path else completion)(self.server, body)
            reply = {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 7}}
        except RefusalError as refusal:
            status, reply = refusal.args[0], {"error": {"message": refusal.args[1]}}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def strict_endpoint():
    with Server(("127.0.0.1", 0), Handler) as server:
        server.style, server.agent, server.faults, server.bodies = "classic", None, [], []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
