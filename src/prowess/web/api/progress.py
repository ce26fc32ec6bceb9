"""Shows the progress of a long correction, as lines of JSON that are sent while it runs."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.responses import Response, StreamingResponse

from prowess.web.problems import EXPECTED, Problem, log

JSON_LINES = "application/x-ndjson"
Progress = Callable[[int, int], None]

_LINE_SECONDS = 0.5
_running: set[asyncio.Task[bytes]] = set()
"""The event loop holds its tasks only weakly, and a correction goes on if its caller hangs up."""


async def with_progress(work: Callable[[Progress], Awaitable[bytes]]) -> Response:
    """Answers with `{"done": 3, "total": 10}` twice a second, and last with `{"result": …}` or `{"problem": …}`.

    The work runs in another process, so it writes its progress to a file.
    """
    folder = TemporaryDirectory(prefix="prowess-")
    path = Path(folder.name, "progress")
    path.touch()
    task = asyncio.ensure_future(work(partial(_append, path)))
    _running.add(task)
    task.add_done_callback(_running.discard)
    task.add_done_callback(lambda _: folder.cleanup())
    # Until the first line is sent, a refusal can still have its own status.
    while not task.done() and not _latest(path):
        await asyncio.wait([task], timeout=_LINE_SECONDS)
    if task.done():
        task.result()
    return StreamingResponse(_lines(task, path), media_type=JSON_LINES, headers={"X-Accel-Buffering": "no"})


async def _lines(task: asyncio.Task[bytes], path: Path) -> AsyncIterator[bytes]:
    while not task.done():
        yield _latest(path)
        await asyncio.wait([task], timeout=_LINE_SECONDS)
    try:
        yield b'{"result":%s}\n' % task.result()
    except Exception as error:
        if not isinstance(error, EXPECTED):
            log.exception("A correction failed")
        yield b'{"problem":%s}\n' % Problem.of(error).model_dump_json().encode()


def _append(path: Path, done: int, total: int) -> None:
    with path.open("a", newline="") as file:
        file.write(json.dumps({"done": int(done), "total": int(total)}) + "\n")


def _latest(path: Path) -> bytes:
    """The last whole line."""
    whole = path.read_bytes().split(b"\n")[:-1]
    return whole[-1] + b"\n" if whole else b""
