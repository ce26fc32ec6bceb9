"""Runs the application under uvicorn, in one process or several."""

import gc
import logging
import os
import signal
import socket
import sys
from collections.abc import Sequence
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from prowess.model.errors import InvalidInputError
from prowess.web.connection import LimitedConnection
from prowess.web.jobs import when_parent_ends
from prowess.web.limits import STOP_SECONDS
from prowess.web.metrics import SHARED_FOLDER


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, UnicodeError, TypeError) as error:
        raise InvalidInputError(f"cannot listen on {host} port {port}: {error}") from None


def serve(
    location: str, listener: socket.socket, workers: int = 1, access_log: bool = False, origins: Sequence[str] = ()
) -> None:
    """Serves until SIGINT or SIGTERM, and then finishes the requests in progress."""
    config = uvicorn.Config(
        partial(_start_worker, location, origins),
        factory=True,
        workers=workers,
        http=LimitedConnection,
        ws="none",
        lifespan="on",
        log_level="info" if access_log else "warning",
        access_log=access_log,
        server_header=False,
        timeout_keep_alive=75,  # Longer than most proxies keep an idle connection, so that they close first.
        timeout_graceful_shutdown=STOP_SECONDS,
        timeout_worker_healthcheck=60,  # A worker that is busy compiling is not hung.
    )
    if workers == 1:
        # Having stopped, uvicorn raises the signal again. A clean stop is a success.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: sys.exit(0))
        uvicorn.Server(config).run([listener])
    else:
        with TemporaryDirectory(prefix="prowess-metrics-") as folder:
            os.environ[SHARED_FOLDER] = folder
            Multiprocess(config, [listener]).run()


def _start_worker(location: str, origins: Sequence[str]) -> ASGIApp:
    from prowess.web.app import create_app

    app = create_app(location, origins)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, partial(_begin_stopping, app.state.service, signal.getsignal(stop)))
    # A worker that outlived a killed supervisor would keep the port from its successor.
    when_parent_ends(partial(signal.raise_signal, signal.SIGTERM))
    logging.getLogger("uvicorn.access").addFilter(_is_not_secret)
    # Most of what is alive now lives for good, and a request's objects are freed without the collector.
    gc.freeze()
    gc.set_threshold(50_000)
    return app


def _begin_stopping(service: Any, stop_server: Any, number: int, frame: object) -> None:
    """ASGI tells an application of a stop only after its requests have ended, which is too late for those that wait."""
    service.stopping = True
    stop_server(number, frame)


def _is_not_secret(record: logging.LogRecord) -> bool:
    """A link by which a member signs in must not reach the access log."""
    return " /join/" not in record.getMessage()
