"""Requests to an OpenAI-compatible API, through its SDK, which does the waiting and retrying."""

import os
import threading
from collections import Counter
from typing import Any
from urllib.parse import urlsplit

from agentmdp.models.chat import RunStoppedError

KEY_VARIABLE = "OPENAI_API_KEY"
ATTEMPTS = 5
TIME_TO_REASON = 600  # seconds
NOT_OFFERED = (400, 404, 405, 422, 501)


class EndpointError(RunStoppedError):
    pass


class UnsupportedError(EndpointError):
    """The endpoint does not offer what was asked for."""


class Client:
    """`counts` has the requests and what went wrong with them, the SDK's retries included."""

    def __init__(self, model: str, base_url: str, timeout: float) -> None:
        try:
            import openai
        except ImportError:
            raise ValueError('an endpoint needs an extra: pip install ".[endpoint]"') from None
        if urlsplit(base_url).scheme not in ("http", "https"):
            raise ValueError("an endpoint's address begins with http:// or https://")
        self._openai, self._model, self._lock = openai, model, threading.Lock()
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self.counts: Counter[str] = Counter()
        hooks: Any = {"request": [self._count_request], "response": [self._count_response]}
        self._sdk = openai.OpenAI(
            base_url=base_url,
            api_key=self._key or "none",  # a local server needs none
            timeout=timeout,
            max_retries=ATTEMPTS - 1,
            http_client=openai.DefaultHttpxClient(event_hooks=hooks),
        )

    def chat(self, **options: Any) -> dict[str, Any]:
        return self._first_choice(self._sdk.chat.completions.create, options)

    def complete(self, **options: Any) -> dict[str, Any]:
        return self._first_choice(self._sdk.completions.create, options)

    def _first_choice(self, create: Any, options: dict[str, Any]) -> dict[str, Any]:
        """With the reply's "usage" beside it."""
        try:
            reply = create(model=self._model, **options)
        except self._openai.APIStatusError as error:
            raise self._refusal(error) from None
        except self._openai.APIConnectionError as error:
            message = f"gave up on {self._model} after {ATTEMPTS} attempts: {error.message}"
            raise EndpointError(message) from None
        except ValueError:
            reply = None
        if error_in_reply := getattr(reply, "error", None):  # some gateways send one with a 200
            raise EndpointError(
                f"the endpoint failed for {self._model}: {self._words(error_in_reply)}"
            )
        if not getattr(reply, "choices", None):
            raise UnsupportedError("the endpoint's reply has no choices: check its address")
        whole = reply.model_dump(warnings=False, exclude_none=True)
        return {**whole["choices"][0], "usage": whole.get("usage")}

    def _refusal(self, error: Any) -> EndpointError:
        status = error.status_code
        if status in (401, 403):  # the server's own words may quote the key
            return EndpointError(f"the endpoint refused the key in {KEY_VARIABLE}")
        kind = UnsupportedError if status in NOT_OFFERED else EndpointError
        return kind(f"the endpoint said {status} for {self._model}: {self._words(error.body)}")

    def _words(self, body: Any) -> str:
        words = str(body.get("message", body) if isinstance(body, dict) else body)
        return (words.replace(self._key, "[key]") if self._key else words)[:300]

    def _count_request(self, request: Any) -> None:
        with self._lock:
            self.counts.update(["requests", "time-outs"])  # which it is until it is answered

    def _count_response(self, response: Any) -> None:
        with self._lock:
            self.counts["time-outs"] -= 1
            self.counts["rate limits"] += response.status_code == 429
            self.counts["server errors"] += response.status_code >= 500
