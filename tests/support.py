"""What tests of every part share."""

import random
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from prowess import Match

ROOT = Path(__file__).parents[1]
NEW_YEAR = datetime(2024, 1, 1, tzinfo=UTC)


def run(*arguments, code=0, **options):
    """Runs the real command, and checks its exit code and that it shows no traceback."""
    command = [sys.executable, "-m", "prowess", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == code, done.stderr
    return done


def invented_matches(count, *, seed=0, players=12, shapes=((1, 1), (2, 2), (1, 2), (1, 1, 1, 1), (2, 1, 2))):
    """Dated matches with ids, ties, points, contexts, leavers and guests."""
    draw = random.Random(seed)
    for number in range(count):
        shape = draw.choice(shapes)
        names = [f"p{player}" for player in draw.sample(range(players), sum(shape))]
        pool = iter(names)
        yield Match(
            id=f"m{number}",
            sides=[[next(pool) for _ in range(size)] for size in shape],
            date=NEW_YEAR + timedelta(hours=7 * number),
            **{draw.choice(["ranks", "points"]): [draw.randint(1, 5) for _ in shape]},
            home=draw.random() < 0.5,
            context=draw.choice([None, "clay", "grass"]),
            leavers=[name for name in names if draw.random() < (0.6 if name == "p0" else 0.04)],
            guests=[name for name in names if draw.random() < 0.03],
            duration=draw.choice([None, 20, 600]),
        )
