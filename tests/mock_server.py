"""A stand-in for a language model's server, with the faults that real ones have."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockServer(ThreadingHTTPServer):
    """Answers as an OpenAI-compatible server does: the sentence in capitals, or as `script` says.

    `script(request)` may return a dict of `content`, `finish_reason`, `logprobs`, `status`,
    `headers`, `body` and `delay`. `tokens` lists pairs of a token and its log-probability, and
    `message` and `answer` hold more fields.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), MockHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.script = [], lambda request: None
        self.lock, self.busy, self.most_busy = threading.Lock(), 0, 0

    @property
    def heard(self):
        return "\n".join(m["content"] for request in self.requests for m in request["messages"])

    def handle_error(self, *_):
        pass  # a client that gave up


class MockHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = (
            self.server,
            json.loads(self.rfile.read(int(self.headers["content-length"]))),
        )
        request["sentence"] = request["messages"][-1]["content"].rpartition("alone.\n\n")[2]
        request["headers"] = {name.lower(): value for name, value in self.headers.items()}
        with server.lock:
            server.requests.append(request)
            server.busy += 1
            server.most_busy = max(server.most_busy, server.busy)
            plan = server.script(request) or {}
        time.sleep(plan.get("delay", 0))
        content = plan.get("content", request["sentence"].upper())
        choice = {
            "message": {"content": content} | plan.get("message", {}),
            "finish_reason": plan.get("finish_reason", "stop"),
        }
        if request.get("logprobs") and plan.get("logprobs", True):
            tokens = plan.get("tokens") or [(w, -len(w) / 10) for w in (content or "").split()]
            fields = ("token", "logprob", "top_logprobs")
            choice["logprobs"] = {"content": [dict(zip(fields, t, strict=False)) for t in tokens]}
        body = plan.get("body", json.dumps({"choices": [choice]} | plan.get("answer", {}))).encode()
        with server.lock:
            server.busy -= 1
        self.send_response(plan.get("status", 200))
        headers = {"content-type": "application/json", "retry-after-ms": 1} | plan.get(
            "headers", {}
        )
        for name, value in (headers | {"content-length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
