"""Where the replays of a tuning run: on this machine's cores, or on a Dask cluster."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from prowess.analysis.backtest import Backtest
from prowess.model.errors import ProwessError
from prowess.systems.base import System

Cost = Callable[[Backtest, System], float]
Costs = Callable[[Cost, list[System]], list[float]]
"""Applies a cost to each of the systems at once."""


def threads(backtest: Backtest) -> ThreadPoolExecutor:
    """A thread per core that we may use: compiled replays run outside the interpreter's lock."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ThreadPoolExecutor(cores if backtest.compiled else 1)


@contextmanager
def workers(backtest: Backtest, scheduler: Any = None) -> Iterator[Costs]:
    """`scheduler` is the address of a Dask scheduler, a Dask client, or None for threads."""
    if scheduler is None:
        with threads(backtest) as pool:
            yield lambda cost, systems: list(pool.map(partial(cost, backtest), systems))
        return
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise ProwessError("a scheduler needs Dask: pip install 'prowess[dask]'") from None
    with ExitStack() as stack:
        try:
            client: Any = scheduler
            if not isinstance(client, Client):
                client = stack.enter_context(Client(scheduler, set_as_default=False))  # type: ignore[no-untyped-call]
            copy = client.scatter(backtest, broadcast=True, hash=False)
        except (OSError, ValueError, TypeError) as error:
            raise ProwessError(f"cannot use the Dask scheduler at {scheduler}: {error}") from None

        def costs(cost: Cost, systems: list[System]) -> list[float]:
            try:
                return list(client.gather(client.map(cost, [copy] * len(systems), systems, pure=False)))
            except (OSError, KilledWorker, CancelledError) as error:
                raise ProwessError(f"the Dask cluster failed while tuning: {error}") from None

        yield costs
