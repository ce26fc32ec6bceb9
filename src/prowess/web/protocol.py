"""The limits that only a connection can see: the size of a request's head, and the time it takes to arrive."""

from asyncio import TimerHandle
from http import HTTPStatus
from itertools import chain

from httptools import HttpParserError
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from prowess.web.limits import ARRIVAL_SECONDS, MAX_HEAD
from prowess.web.problems import Refusal, problem_response


class BoundedProtocol(HttpToolsProtocol):
    """Uvicorn's parser alone would keep headers and trailers of any length, for any time."""

    _unparsed = 0
    """Bytes since the parser last gave a whole head, a part of a body or the end of a request."""
    _whole = False
    _timer: TimerHandle | None = None

    def data_received(self, data: bytes | memoryview) -> None:
        self._unparsed += len(data)
        self._whole = False
        super().data_received(data)
        if self._unparsed > MAX_HEAD:
            self.send_400_response("too long")
        elif not self._whole and self._timer is None:
            late = Refusal(408, f"a request must arrive within {ARRIVAL_SECONDS} seconds")
            self._timer = self.loop.call_later(ARRIVAL_SECONDS, self._refuse, late)

    def on_headers_complete(self) -> None:
        # What arrived may hold a body too, so only now can the head be measured.
        if self._unparsed > MAX_HEAD and len(self.url) + sum(map(len, chain(*self.headers))) > MAX_HEAD:
            raise HttpParserError("too long")
        self._unparsed = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._unparsed = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._unparsed, self._whole = 0, True
        self._stop_timer()
        super().on_message_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        super().connection_lost(exc)

    def send_400_response(self, msg: str) -> None:
        self._refuse(Refusal(400, f"send valid HTTP, with at most {MAX_HEAD:,} bytes of URL and headers"))

    def _refuse(self, refusal: Refusal) -> None:
        if not self.transport.is_closing():
            problem, status = problem_response(refusal), HTTPStatus(refusal.status_code)
            start = f"HTTP/1.1 {status.value} {status.phrase}\r\nconnection: close\r\n".encode()
            headers = b"".join(b"%s: %s\r\n" % header for header in problem.raw_headers)
            self.transport.write(b"%s%s\r\n%s" % (start, headers, problem.body))
            self.transport.close()

    def _stop_timer(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
