"""Prometheus metrics, summed over all worker processes."""

import os
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
"""The environment variable that names the folder in which several workers keep their counts."""

_REQUESTS = "prowess_request_seconds"
_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        requests = Histogram(
            _REQUESTS,
            "Time taken to answer a request.",
            ["route", "status"],
            buckets=_SECONDS,
            registry=self._registry,
        )
        self.requests = cache(requests.labels)
        self.matches = Counter(
            "prowess_matches",
            "Matches reported, by outcome: recorded, repeated or refused.",
            ["ladder", "outcome"],
            registry=self._registry,
        )
        self.commits = Histogram(
            "prowess_commit_seconds",
            "Time taken by one transaction that records matches.",
            ["ladder"],
            buckets=_SECONDS,
            registry=self._registry,
        )

    def text(self, ladders: Collection[str], traffic: bool) -> bytes:
        """The metrics of these ladders only. `traffic` adds the requests to all ladders together."""
        source: Collector = self._registry
        if SHARED_FOLDER in os.environ:
            source = MultiProcessCollector(None)  # type: ignore[no-untyped-call]

        def visible(labels: dict[str, str]) -> bool:
            if "ladder" in labels:
                return labels["ladder"] in ladders
            return traffic or "/ladders" not in labels["route"]

        return generate_latest(_Filtered(source, visible))


@dataclass
class _Filtered:
    source: Collector
    visible: Callable[[dict[str, str]], bool]

    def collect(self) -> Iterator[Metric]:
        for metric in self.source.collect():
            metric.samples = [sample for sample in metric.samples if self.visible(sample.labels)]
            if metric.samples or metric.name == _REQUESTS:
                yield metric
