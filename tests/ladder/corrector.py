"""`python -m tests.ladder.corrector DATABASE JOB COMMIT` does a long job on the ladder "club", in tiny parts.

It kills itself just before its commit of that number, or with 0 runs to the end and prints how many it made.
"""

import os
import pkgutil
import signal
import sys
from itertools import count

from prowess import Ladder
from prowess.ladder.store.connections import Transaction
from tests.ladder.model import TINY_PARTS, duel

IMPORTED = [duel(f"file{number}", f"new{number % 9}", "p2", day=1 + number / 4) for number in range(30)]
JOBS = {
    "ban": lambda ladder: ladder.ban("p1", all_matches=True),
    "import": lambda ladder: ladder.import_matches(IMPORTED),
}


def main(location, job, fatal):
    for name, value in (TINY_PARTS | {"commands.applying._ROWS_AT_ONCE": 10}).items():
        module, _, constant = name.rpartition(".")
        setattr(pkgutil.resolve_name(f"prowess.ladder.{module}"), constant, value)
    commits, leave = count(1), Transaction.__exit__

    def die_or_leave(transaction, *error):
        if transaction._begin != transaction._sql.begin_reading and next(commits) == int(fatal):
            os.kill(os.getpid(), signal.SIGKILL)
        leave(transaction, *error)

    with Ladder.open(location, "club") as ladder:
        Transaction.__exit__ = die_or_leave
        JOBS[job](ladder)
    print(next(commits) - 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
