"""The shop over real HTTP, on loopback and nowhere else."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import requests
import werkzeug
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.serving import WSGIRequestHandler, make_server

from agentmdp.worlds.orders.messages import TIMED_OUT, Reply, Request, Send, refusal
from agentmdp.worlds.orders.shop import Shop

MAX_BYTES = 64_000
MAX_BRACKETS = 200
SECONDS = 10


class _Quiet(WSGIRequestHandler):
    timeout = SECONDS

    def log(self, type: str, message: str, *args: Any) -> None:
        """The shop keeps a log of its own."""


def _answer(shop: Shop, incoming: werkzeug.Request) -> Reply:
    incoming.max_content_length = MAX_BYTES
    try:
        content = incoming.get_data()
    except RequestEntityTooLarge:
        return refusal(413, f"the content is over {MAX_BYTES:,} bytes")
    if content.count(b"[") + content.count(b"{") > MAX_BRACKETS:
        return refusal(413, f"the content has over {MAX_BRACKETS} brackets")
    try:
        body = json.loads(content) if content else None
        json.dumps(body, allow_nan=False)
    except ValueError:
        return refusal(400, "the content is not JSON")
    return shop.send(Request(incoming.method, incoming.path, body, dict(incoming.headers)))


@contextmanager
def serve(shop: Shop) -> Iterator[str]:
    """Serve on a free port until the block ends, and give the address."""

    @werkzeug.Request.application
    def application(incoming: werkzeug.Request) -> werkzeug.Response:
        status, body, headers = _answer(shop, incoming)
        content = b"" if body is None else json.dumps(body)
        return werkzeug.Response(content, status, dict(headers), mimetype="application/json")

    server = make_server("127.0.0.1", 0, application, threaded=True, request_handler=_Quiet)
    thread = threading.Thread(target=server.serve_forever, args=[0.02], daemon=True)
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        thread.join()


@contextmanager
def connect(address: str) -> Iterator[Send]:
    """A client. A request that gets no answer at all is reported as a timeout too."""
    with requests.Session() as session:
        session.trust_env = False  # a proxy has no business with loopback

        def send(request: Request) -> Reply:
            method, path, body, headers = request
            try:
                got = session.request(
                    method, address + path, json=body, headers=headers, timeout=SECONDS
                )
            except (requests.ConnectionError, requests.Timeout):
                return TIMED_OUT
            return Reply(got.status_code, got.json() if got.content else None, got.headers)

        yield send
