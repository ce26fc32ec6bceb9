"""The two limits that an ASGI application cannot enforce: the size of a request's head, and its time to arrive."""

import asyncio
import re
import socket
from http import HTTPStatus
from typing import Any, cast

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.auto import AutoHTTPProtocol

from prowess.web.limits import ARRIVAL_SECONDS, MAX_HEAD
from prowess.web.problems import Refusal, problem_response

_HTTP2_OFFER = re.compile(rb"\r\nupgrade: *h2c(?=\r\n)", re.IGNORECASE)


def _without_http2_offer(data: bytes) -> bytes:
    """The start of a request, without any offer to go on in HTTP/2, which Java's client makes by default.

    A server may ignore the offer (RFC 9110, section 7.8), but on seeing it the parser would skip the request's body.
    """
    head, blank_line, body = data.partition(b"\r\n\r\n")
    return _HTTP2_OFFER.sub(b"", head + blank_line) + body


class LimitedConnection(asyncio.Protocol):
    """Stands between a socket and uvicorn, which alone would wait for headers of any length, for any time.

    It is an ordinary asyncio protocol that passes everything on. A parser of its own tells it where
    requests begin and end, so it depends on nothing inside uvicorn's.
    """

    def __init__(self, **options: Any) -> None:
        self._http = AutoHTTPProtocol(**options)
        self._parser = HttpRequestParser(self)
        self._head_bytes = 0
        self._arriving = False
        self._deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        # Otherwise an answer's body waits some 40 ms for the client to acknowledge its headers.
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._http.connection_made(transport)

    def data_received(self, data: bytes) -> None:
        if not self._arriving:
            data = _without_http2_offer(data)
        if not self._is_acceptable(data):
            self._refuse(Refusal(400, f"send valid HTTP, with at most {MAX_HEAD:,} bytes of URL and headers"))
            return
        if self._arriving and self._deadline is None:
            late = Refusal(408, f"a request must arrive within {ARRIVAL_SECONDS} seconds")
            self._deadline = asyncio.get_running_loop().call_later(ARRIVAL_SECONDS, self._refuse, late)
        self._http.data_received(data)

    def eof_received(self) -> bool | None:
        return self._http.eof_received()

    def pause_writing(self) -> None:
        self._http.pause_writing()

    def resume_writing(self) -> None:
        self._http.resume_writing()

    def connection_lost(self, error: Exception | None) -> None:
        self._cancel_deadline()
        self._http.connection_lost(error)

    # The parser calls the next four. Counting starts again in a body, so trailers have the same limit as a head.

    def on_message_begin(self) -> None:
        self._arriving = True

    def on_headers_complete(self) -> None:
        self._head_bytes = 0

    def on_body(self, _: bytes) -> None:
        self._head_bytes = 0

    def on_message_complete(self) -> None:
        self._head_bytes, self._arriving = 0, False
        self._cancel_deadline()

    def _is_acceptable(self, data: bytes) -> bool:
        """Parses the data, never more of it at a time than a head still has room for."""
        while data:
            piece = data[: MAX_HEAD - self._head_bytes]
            self._head_bytes += len(piece)
            try:
                self._parser.feed_data(piece)
            except HttpParserUpgrade as upgrade:
                # No upgrade is ever granted, so what follows is HTTP too.
                piece = piece[: upgrade.args[0]]
            except HttpParserError:
                return False
            if self._head_bytes >= MAX_HEAD:
                return False
            data = data[len(piece) :]
        return True

    def _refuse(self, refusal: Refusal) -> None:
        if not self._transport.is_closing():
            problem, status = problem_response(refusal), HTTPStatus(refusal.status_code)
            start = f"HTTP/1.1 {status.value} {status.phrase}\r\nconnection: close\r\n".encode()
            headers = b"".join(b"%s: %s\r\n" % header for header in problem.raw_headers)
            self._transport.write(b"%s%s\r\n%s" % (start, headers, problem.body))
            self._transport.close()

    def _cancel_deadline(self) -> None:
        if self._deadline is not None:
            self._deadline.cancel()
            self._deadline = None
