"""Plays seasons of an invented game, and prints how each library's ratings served it."""

import argparse
from ast import literal_eval
from time import process_time

from benchmarks.simulator.measures import Measures, measure
from benchmarks.simulator.raters import rater_named
from benchmarks.simulator.season import play_season
from benchmarks.simulator.world import World


def setting(text: str) -> tuple[str, object]:
    name, value = text.split("=", 1)
    return name, tuple(filter(None, value.split(","))) if name == "stats" else literal_eval(value)


parser = argparse.ArgumentParser(prog="python -m benchmarks.simulator", description=__doc__)
parser.add_argument("raters", nargs="*", default=["adaptive", "openskill"], help="our systems, openskill or trueskill")
parser.add_argument("--world", type=setting, nargs="+", default=[], metavar="NAME=VALUE", help="see world.py")
parser.add_argument("--set", type=setting, nargs="+", default=[], metavar="NAME=VALUE", help="our systems' parameters")
parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="a season is played for each")
arguments = parser.parse_args()

world = World(**dict(arguments.world))
print(f"{'':10}", *[f"{name:>15}" for name in (*Measures._fields, "matches", "CPU seconds")])
for name in arguments.raters:
    started = process_time()
    seasons = [play_season(world, rater_named(name, **dict(arguments.set)), seed) for seed in arguments.seeds]
    figures = *measure(seasons), sum(len(season.games) for season in seasons), process_time() - started
    print(f"{name:10}", *[f"{figure:15.1f}" for figure in figures], flush=True)
