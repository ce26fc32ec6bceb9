"""What every request passes through: the limits on load, and the count of requests."""

from collections.abc import Awaitable
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from prowess.web.limits import MAX_BODY, MAX_HELD, MAX_REQUESTS, SMALL_BODY
from prowess.web.metrics import Metrics
from prowess.web.problems import Refusal, problem_response


class LoadLimits:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self.app = app
        self._metrics = metrics
        self._requests = 0
        self._held = 0  # The bytes in the bodies of all requests in progress.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started, status, size = perf_counter(), 500, 0
        if scope["method"] == "HEAD":
            scope = {**scope, "method": "GET"}  # The server, which has the original, leaves out the body.
        scope["path"] = scope["raw_path"].decode("latin-1")  # See prowess.web.paths.
        announced = int(dict(scope["headers"]).get(b"content-length", 0))

        async def limited_receive() -> Message:
            nonlocal size
            if announced <= MAX_BODY:
                message = await receive()
                part = len(message.get("body", b""))
                size += part
                self._held += part
            if announced > MAX_BODY or size > MAX_BODY:
                raise Refusal(413, f"a body may have {MAX_BODY:,} bytes")
            if part and size > SMALL_BODY and self._held > MAX_HELD:
                raise Refusal(503, "the server holds too many large requests: repeat this one")
            return message

        def watched_send(message: Message) -> Awaitable[None]:
            nonlocal status
            status = message.get("status", status)
            return send(message)

        self._requests += 1
        try:
            overloaded = self._requests > MAX_REQUESTS
            answer = problem_response(Refusal(503, "the server is overloaded")) if overloaded else self.app
            await answer(scope, limited_receive, watched_send)
        finally:
            self._requests -= 1
            self._held -= size
            # The route's pattern, never the path: that would tell the names of ladders and players.
            route = getattr(scope.get("route"), "path_format", "other")
            label = "other" if status == 405 or route == "other" else f"{scope['method']} {route}"
            self._metrics.requests(label, status).observe(perf_counter() - started)
