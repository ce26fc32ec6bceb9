"""Runs the application under uvicorn, in one process or several."""

import gc
import multiprocessing
import os
import signal
import socket
import sys
from functools import partial
from tempfile import TemporaryDirectory
from threading import Thread

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from prowess.model.errors import InvalidInputError
from prowess.web.limits import STOP_SECONDS
from prowess.web.metrics import SHARED_FOLDER
from prowess.web.protocol import BoundedProtocol


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, UnicodeError, TypeError) as error:
        raise InvalidInputError(f"cannot listen on {host} port {port}: {error}") from None


def serve(location: str, listener: socket.socket, workers: int = 1, access_log: bool = False) -> None:
    """Serves until SIGINT or SIGTERM, and then finishes the requests in progress."""
    config = uvicorn.Config(
        partial(_start_worker, location),
        factory=True,
        workers=workers,
        http=BoundedProtocol,
        ws="none",
        lifespan="on",
        log_level="info" if access_log else "warning",
        access_log=access_log,
        server_header=False,
        timeout_keep_alive=75,  # Longer than most proxies keep an idle connection, so that they close first.
        timeout_graceful_shutdown=STOP_SECONDS,
        timeout_worker_healthcheck=60,  # A worker that is busy compiling or correcting is not hung.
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


def _start_worker(location: str) -> ASGIApp:
    from prowess.web.app import create_app

    app = create_app(location)
    if parent := multiprocessing.parent_process():
        Thread(target=_stop_after, args=[parent], daemon=True).start()
    # Most of what is alive now lives for good, and a request's objects are freed without the collector.
    gc.freeze()
    gc.set_threshold(50_000)
    # The threads that wait on the database or the writer get their turn at once, not after 5 ms of the loop's.
    sys.setswitchinterval(0.0002)
    return app


def _stop_after(parent: multiprocessing.process.BaseProcess) -> None:
    """A worker that outlived a killed supervisor would keep the port from its successor."""
    parent.join()
    signal.raise_signal(signal.SIGTERM)
