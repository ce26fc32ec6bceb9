"""A real `prowess serve` for tests and benchmarks."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx


class Server:
    """A server on a free port of the loopback interface. It keeps its port when started again."""

    def __init__(self, database, *options):
        self.command = [sys.executable, "-m", "prowess", "serve", "--db", str(database), *map(str, options)]
        self.port = 0
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        return self._log.read_text()

    def client(self, key=None, path=""):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx.Client(base_url=self.url + path, headers=headers, timeout=120, trust_env=False)

    def start(self):
        with self._log.open("a") as log:
            command = [*self.command, "--port", str(self.port)]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)
        wait_until(self._answers)

    def _answers(self):
        assert self.process.poll() is None, self.log
        if found := re.search(r"http://127.0.0.1:(\d+)", self.log):
            self.port = int(found[1])
            with suppress(httpx.TransportError), self.client() as client:
                return client.get("/healthz").is_success
        return False

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def stop(self):
        """Asks it to stop, and gives its exit code."""
        self.process.terminate()
        return self.process.wait(120)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        try:
            self.stop()
        finally:
            self.kill()
            sys.stderr.write("".join(self.log.splitlines(keepends=True)[1:]))
            self._folder.cleanup()


def wait_until(condition, patience=120):
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
