"""Runs the benchmarks and prints a Markdown table for each area."""

import argparse
from importlib import import_module

AREAS = ("engine", "files", "analysis", "ladder", "service", "site", "scaling", "accuracy")

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("areas", nargs="*", default=AREAS, help=f"any of {', '.join(AREAS)}; all by default")
parser.add_argument("--size", type=float, default=1.0, help="the share of the full size to run at")
arguments = parser.parse_args()

for area in arguments.areas:
    print(f"\n### {area.capitalize()}\n\n| Work | Prowess | Peer or floor | Ratio | Target |\n|---|--:|--:|--:|---|")
    for figure in import_module(f"benchmarks.{area}").run(arguments.size):
        print(figure.row(), flush=True)
