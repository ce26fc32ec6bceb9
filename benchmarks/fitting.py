"""`smooth` beside kickscore, WHR and TrueSkill Through Time, and `rank` beside choix and evalica."""

import tempfile
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from warnings import catch_warnings

import choix
import evalica
import kickscore
import numpy as np
import polars as pl
import trueskillthroughtime

import prowess
from benchmarks.harness import PROWESS, Figure, process, seconds
from benchmarks.histories import DATA
from benchmarks.matches import invented_duels, named
from prowess import files

PEERS_SHARE = 0.1
"""Each peer takes over a minute on all of tennis_atp, so the race against them is on this share of it."""
MODELS = 150


def run(size: float) -> Iterator[Figure]:
    yield from _arena(size)
    if DATA.is_dir():
        yield from _tennis(size)
        yield from _growth(size)


def _arena(size: float) -> Iterator[Figure]:
    duels = invented_duels(int(1_000_000 * size), MODELS)
    votes = named(duels).drop("date")
    table, work = files.read(votes).table, f"`rank` with intervals, {duels.height:,} votes"
    a, b, won = (duels[name].to_numpy() for name in ("a", "b", "score"))

    def by_choix() -> None:
        """A floor: no names, ties, checks or intervals, and the counting done outside choix."""
        wins = np.bincount(np.where(won, a * MODELS + b, b * MODELS + a), minlength=MODELS**2)
        choix.ilsr_pairwise_dense(wins.reshape(MODELS, MODELS).astype(float))

    pairs = list(zip(np.where(won, a, b).tolist(), np.where(won, b, a).tolist(), strict=True))
    winners = [evalica.Winner.X if each else evalica.Winner.Y for each in won]
    by_evalica = partial(evalica.bradley_terry, votes["a"].to_list(), votes["b"].to_list(), winners)
    by_name, by_number = (seconds(partial(prowess.rank, source), 5) for source in (votes, table))
    yield Figure(f"{work}, by name", by_name, "s", "evalica's bare fit", seconds(by_evalica), 3)
    theirs = seconds(partial(choix.ilsr_pairwise, MODELS, pairs), 1)
    yield Figure(f"{work}, numbered", by_number, "s", "choix's bare fit", theirs, 3)
    yield Figure(f"{work}, numbered", by_number, "s", "choix on wins that NumPy counted", seconds(by_choix))

    players = max(100, int(100_000 * size))
    crowd = named(invented_duels(10 * players, players))
    yield Figure(f"`rank` with intervals, {players:,} players", seconds(partial(prowess.rank, crowd), 1))


def _tennis(size: float) -> Iterator[Figure]:
    matches = pl.read_csv(DATA / "tennis_atp.csv.gz", try_parse_dates=True)
    seen, hidden = _split(matches.head(int(matches.height * min(size, 1))))
    with catch_warnings(action="ignore"):
        loss = _log_loss(hidden, prowess.smooth(seen).forecast(hidden.drop("score"))["win"].to_numpy())
    work = f"`smooth` on {seen.height:,} tennis matches, with a log loss of {loss:.4f} on hidden ones"
    ours = seconds(partial(prowess.smooth, seen), 2)
    yield Figure(work, ours)
    # The source that WHR publishes lacks src/whr.h, which must be taken from its repository before it builds.
    if find_spec("whr"):
        theirs, their_loss = _by_whr(seen, hidden)
        yield Figure("… the same", ours, "s", f"WHR, with a log loss of {their_loss:.4f}", theirs, 10)

    seen, _ = _split(matches.head(int(matches.height * min(size, 1) * PEERS_SHARE)))
    ours, work = seconds(partial(prowess.smooth, seen)), f"`smooth` on {seen.height:,} tennis matches"
    _by_kickscore(seen.head(20))  # It compiles on its first call.
    yield Figure(work, ours, "s", "kickscore", seconds(partial(_by_kickscore, seen), 1), 20)
    yield Figure(work, ours, "s", "trueskillthroughtime", seconds(partial(_through_time, seen), 1), 20)


def _split(matches: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    hidden = np.zeros(matches.height, bool)
    hidden[np.random.default_rng(0).permutation(matches.height)[: matches.height // 10]] = True
    return matches.filter(~hidden), matches.filter(hidden)


def _log_loss(matches: pl.DataFrame, win: np.ndarray) -> float:
    return float(-np.log(np.where(matches["score"] == 1, win, 1 - win)).mean())


def _results(matches: pl.DataFrame) -> list[tuple[int, str, str, str]]:
    """Each match as its day, winner, loser and surface."""
    rows = matches.select(pl.col("date").dt.epoch("d"), "a", "b", "score", "context").rows()
    return [(day, a, b, surface) if score else (day, b, a, surface) for day, a, b, score, surface in rows]


def _by_kickscore(matches: pl.DataFrame) -> None:
    """With the settings that did best on the hidden matches, which it does not have to find."""
    model, results, kernel = kickscore.BinaryModel(), _results(matches), kickscore.kernel
    first_year = results[0][0] / 365.25 - 0.1
    for player in {name for _, *names, _ in results for name in names}:
        model.add_item(player, kernel.Constant(var=0.4) + kernel.Wiener(var=0.05, t0=first_year))
    for on_surface in {f"{name} on {surface}" for _, *names, surface in results for name in names}:
        model.add_item(on_surface, kernel.Constant(var=0.05))
    for day, winner, loser, surface in results:
        model.observe([winner, f"{winner} on {surface}"], [loser, f"{loser} on {surface}"], t=day / 365.25)
    model.fit(lr=0.6)


def _by_whr(seen: pl.DataFrame, hidden: pl.DataFrame) -> tuple[float, float]:
    """Its time and its log loss, with the settings that did best on the hidden matches."""
    import whr

    model = whr.Base(w2=20)
    model.create_games([[winner, loser, "B", day] for day, winner, loser, _ in _results(seen)])
    time = seconds(partial(model.iterate, 600), 1)
    rating = partial(whr.Evaluate(model).get_rating, ignore_null_players=False)
    leads = np.array([rating(winner, day) - rating(loser, day) for day, winner, loser, _ in _results(hidden)])
    return time, float(np.log1p(10 ** (-leads / 400)).mean())


def _through_time(matches: pl.DataFrame) -> None:
    results = _results(matches)
    games, days = [[[winner], [loser]] for _, winner, loser, _ in results], [day for day, *_ in results]
    trueskillthroughtime.History(games, times=days, sigma=1, gamma=0.02).convergence(iterations=14, verbose=False)


def _growth(size: float) -> Iterator[Figure]:
    """The larger history is ten copies of the smaller, each with players of its own."""
    matches = pl.read_csv(DATA / "go_tygem.csv.gz", try_parse_dates=True)
    matches = matches.head(int(matches.height * min(size, 1)))
    copies = [matches.with_columns(pl.col("a", "b") + f"-{copy}") for copy in range(10)]
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.parquet"), Path(folder, "large.parquet")
        matches.write_parquet(small)
        pl.concat(copies).sort("date", maintain_order=True).write_parquet(large)
        (time, memory), (large_time, large_memory) = (process([*PROWESS, "smooth", path], 1) for path in (small, large))
    work = "`prowess smooth` on go_tygem"
    yield Figure(work, time)
    yield Figure(f"{work}, ten times over", large_time, "s", "10 times its time", 10 * time, within=1.2)
    yield Figure(f"{work}, ten times over", large_memory, "MB", "10 times its memory", 10 * memory, within=1.2)
