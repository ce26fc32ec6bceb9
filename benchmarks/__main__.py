"""Runs the benchmarks and prints a Markdown table for each area."""

import argparse
from importlib import import_module

from benchmarks import harness

AREAS = (
    "engine",
    "files",
    "analysis",
    "simulation",
    "fitting",
    "ranked",
    "ladder",
    "service",
    "site",
    "scaling",
    "accuracy",
)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("areas", nargs="*", default=AREAS, help=f"any of {', '.join(AREAS)}; all by default")
parser.add_argument("--size", type=float, default=1.0, help="the share of the full size to run at")
arguments = parser.parse_args()

for area in arguments.areas:
    module = import_module(f"benchmarks.{area}")
    headings = getattr(module, "HEADINGS", harness.HEADINGS)
    print(f"\n### {area.capitalize()}\n\n{harness.table_row(headings)}\n|---|{'--:|' * (len(headings) - 1)}")
    for result in module.run(arguments.size):
        print(result.row(), flush=True)
