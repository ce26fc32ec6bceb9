"""Replays, single calls and `prowess rate`, beside riix, evalica, openskill, glicko2 and trueskill."""

import os
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import evalica
import glicko2
import numpy as np
import polars as pl
import trueskill
from openskill.models import PlackettLuce
from riix.models.elo import Elo
from riix.models.glicko import Glicko
from riix.models.glicko2 import Glicko2
from riix.models.trueskill import TrueSkill
from riix.models.weng_lin import WengLin
from riix.utils.data_utils import MatchupDataset

import prowess
from benchmarks.harness import PROWESS, SHARED, Figure, process, seconds
from benchmarks.matches import invented_duels, invented_tables, named
from prowess.engine.result import Replay
from prowess.engine.table import UTC_TIME, MatchTable
from prowess.systems import DEFAULT

RIIX = {"elo": Elo, "glicko": Glicko, "glicko2": Glicko2, "thurstone": TrueSkill, "weng-lin": WengLin}


def run(size: float) -> Iterator[Figure]:
    yield from single_calls()
    for players in (200, 100_000):
        yield from replays(int(1_000_000 * size), players)
    yield from frame_of_names(int(300_000 * size))
    yield from command_line(size)
    yield from large_fields(size)
    yield from first_runs(size)


def riix_rate(model: type, duels: pl.DataFrame, players: int) -> float:
    """Matches a second in the faster of riix's two modes, with a day as its rating period.

    riix takes minutes over a million matches, and its rate does not depend on how many days it has
    done, so it gets the first 20 days.
    """
    part = duels.filter(pl.col("day") < 20)
    columns = (
        part["day"].to_numpy(),
        part.select("a", "b").to_numpy(order="c"),
        part["score"].to_numpy() * 1.0,
    )
    dataset = MatchupDataset.init_from_arrays(*columns, list(range(players)))

    def fit(mode: str) -> float:
        fresh = model(dataset.competitors, update_method=mode)
        return seconds(lambda: fresh.fit_dataset(dataset, return_pre_match_probs=True), 1)

    # In riix 0.0.6 the batched mode of Weng-Lin raises TypeError.
    modes = ["iterative"] if model is WengLin else ["iterative", "batched"]
    return part.height / min(fit(mode) for mode in modes * 3)


def replays(count: int, players: int) -> Iterator[Figure]:
    duels = invented_duels(count, players)
    names = pl.int_range(players, eager=True).cast(pl.String)
    matches = duels.select(
        pl.col("day").cast(pl.Date).cast(UTC_TIME).alias("date"),
        pl.col("a", "b").cast(pl.UInt32),
        pl.col("score") * 1.0,
    )

    def ours(name: str) -> pl.DataFrame:
        table = MatchTable(pl.DataFrame({"name": names, "key": names}), matches)
        return Replay(prowess.system(name), table, compiled=True).forecasts

    for name, model in RIIX.items():
        rate = count / seconds(partial(ours, name), 6)
        yield Figure(
            f"Replay, {name}, {players:,} players",
            rate,
            "matches/s",
            "riix",
            riix_rate(model, duels, players),
            20,
        )


def frame_of_names(count: int) -> Iterator[Figure]:
    games = named(invented_duels(count, 10_000)).drop("date")
    a, b = games["a"].to_list(), games["b"].to_list()
    winners = [evalica.Winner.X if score else evalica.Winner.Y for score in games["score"]]
    theirs = seconds(lambda: evalica.elo(a, b, winners, initial=1500, k=32).scores)
    ours = seconds(lambda: prowess.replay(games, "elo").standings, 5)
    yield Figure(f"A frame of {count:,} named matches to Elo standings", ours, "s", "evalica", theirs, 5)


def microseconds(ours: Callable[[], object], theirs: Callable[[], object]) -> list[float]:
    """The least time of each call, timed in turns so that both meet the same machine."""
    rounds = [[timeit.timeit(call, number=100) * 1e4 for call in (ours, theirs)] for _ in range(30)]
    return np.min(rounds, axis=0).tolist()


def single_calls() -> Iterator[Figure]:
    openskill, true = PlackettLuce(), trueskill.TrueSkill()
    peers = {
        "weng-lin": ("openskill", openskill, openskill.rating, 2),
        "thurstone": ("trueskill", true, true.create_rating, 10),
        DEFAULT: ("openskill", openskill, openskill.rating, 1),
    }
    for name, (peer, model, make, target) in peers.items():
        system = prowess.system(name)
        for shape, sides, size in (("duel", 2, 1), ("5 v 5", 2, 5), ("8 players", 8, 1)):
            levels = [
                [(20 + (3 * side + 7 * seat) % 11, 4.0 + seat / 2) for seat in range(size)] for side in range(sides)
            ]
            mine, others = ([[new(*pair) for pair in side] for side in levels] for new in (system.rating, make))
            ranks = list(range(sides))
            call = (
                partial(system.duel, mine[0][0], mine[1][0], 1)
                if shape == "duel"
                else partial(system.rate, mine, ranks)
            )
            rival = partial(model.rate, others, ranks=ranks)
            if shape == "duel" and peer == "trueskill":
                rival = partial(trueskill.rate_1vs1, others[0][0], others[1][0], env=true)
            elif peer == "openskill":
                rival = partial(model.rate, others)  # Without ranks it skips sorting, which is its faster way.
            ours, theirs = microseconds(call, rival)
            yield Figure(f"One call, {name}, {shape}", ours, "µs", peer, theirs, target)
            if name == DEFAULT:
                # With dates, each player is first aged by their idle time, for which the peer has no counterpart.
                idle = [[rating.replace(games=100, last_played=1.6e9) for rating in side] for side in mine]
                arguments = (idle[0][0], idle[1][0], 1) if shape == "duel" else (idle, ranks)
                ours, theirs = microseconds(partial(call.func, *arguments, at=1.7e9), rival)
                yield Figure("… with dates", ours, "µs", peer, theirs)

    def peer_duel() -> None:
        # Its players change in place, so each game starts from new ones.
        glicko2.Player(1500, 200).update_player([1400], [80], [1])
        glicko2.Player(1400, 80).update_player([1500], [200], [0])

    system = prowess.Glicko2()
    ours, theirs = microseconds(partial(system.duel, system.rating(1500, 200), system.rating(1400, 80), 1), peer_duel)
    yield Figure("One call, glicko2, duel", ours, "µs", "glicko2", theirs, 2)


def command_line(size: float) -> Iterator[Figure]:
    count = int(3_000_000 * size)
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.csv"), Path(folder, "large.csv")
        named(invented_duels(200, 12)).write_csv(small)
        named(invented_duels(count, count // 20)).write_csv(large)
        floor, _ = process([sys.executable, "-c", "import polars"], 10)
        yield Figure(
            "`prowess rate`, 200 games",
            process([*PROWESS, "rate", small], 10)[0],
            "s",
            "import polars",
            floor,
            within=2,
        )
        read = f"import polars as pl; pl.read_csv({str(large)!r}, schema_overrides=dict.fromkeys('ab', pl.Categorical))"
        floor, _ = process([sys.executable, "-c", read])
        for name in ("elo", "glicko2", DEFAULT):
            time, memory = process([*PROWESS, "rate", large, "--system", name])
            yield Figure(f"`prowess rate`, {count:,} matches, {name}", time, "s", "Polars reading it", floor, within=2)
            yield Figure("… its peak memory", memory, "MB", "limit", 2000, within=1)


def first_runs(size: float) -> Iterator[Figure]:
    """The first command after installing."""
    floor, _ = process([sys.executable, "-c", "import polars"], 5)
    duels, teams = int(100_000 * size), int(20_000 * size)
    histories = {
        f"{duels:,} duels": named(invented_duels(duels, 2000)),
        f"{teams:,} matches of 5 v 5": invented_tables(teams, 3000, 2, 5),
    }
    for label, games in histories.items():
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            games.write_csv(path := Path(folder, "games.csv"))
            time, _ = process([*PROWESS, "rate", path], 1, env=os.environ | {"NUMBA_CACHE_DIR": folder})
        yield Figure(f"The first `prowess rate`, {label}", time, "s", "import polars", floor, within=20)


def large_fields(size: float) -> Iterator[Figure]:
    contests = SHARED / "data/codeforces.csv.gz"
    for name in ("elo", DEFAULT) if size >= 1 and contests.exists() else ():
        time, memory = process([*PROWESS, "rate", contests, "--system", name], 2)
        yield Figure(f"`prowess rate`, Codeforces, {name} ({memory:,.0f} MB)", time)
