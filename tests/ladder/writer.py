"""A game server in small: `python -m tests.ladder.writer DATABASE SEED COUNT` reports to the ladder "club".

It prints each step once the ladder has acknowledged it. Run again, it repeats the same steps.
"""

import random
import sys

from prowess import Ladder
from tests.ladder.model import changed
from tests.support import invented_matches


def steps(seed, count):
    """Pairs of a method's name and its matches. Writers with other seeds have other ids, and dates among these."""
    matches = [changed(match, id=f"{seed}-{match.id}") for match in invented_matches(count, seed=seed)]
    draw = random.Random(seed)
    while matches:
        action = draw.choice(["record", "record", "record_batch", "import_matches", "void"])
        size = 1 if action in ("record", "void") else 3
        yield action, matches[:size]
        del matches[:size]


def main(location, seed, count):
    with Ladder.open(location, "club") as ladder:
        for position, (action, matches) in enumerate(steps(int(seed), int(count))):
            if action in ("record", "void"):
                ladder.record(matches[0])
            if action != "record":
                getattr(ladder, action)(matches[0].id if action == "void" else matches)
            print(position, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
