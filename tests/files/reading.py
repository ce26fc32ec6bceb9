"""Short ways to read text and to say what was read."""

from itertools import pairwise
from pathlib import Path

from prowess.files import ReadOptions, read

TYPED = Path(__file__).parent / "typed"
SIX = [
    "Zofia Łącka > Ben Okoro",
    "Ben Okoro = Chloé Roy",
    "Chloé Roy < Zofia Łącka",
    "Dev Shah < Ben Okoro",
    "Zofia Łącka = Dev Shah",
    "Dev Shah > Chloé Roy",
]
SIX_DATES = [f"2024-{day} 00:00" for day in ("03-02", "03-05", "03-14", "03-21", "04-03", "04-18")]


def read_with(source, **options):
    return read(source, ReadOptions(**options))


def played(reading):
    """Each match as `ann+ben > cy`, with its sides in the order listed."""
    names = reading.table.players["name"]
    matches = [{} for _ in range(len(reading.table))]
    for match, side, player, rank in reading.table.participants.select("match", "side", "player", "rank").rows():
        matches[match].setdefault(side, (rank, []))[1].append(names[player])
    lines = []
    for sides in matches:
        assert list(sides) == list(range(len(sides)))
        line = "+".join(sides[0][1])
        for (before, _), (rank, team) in pairwise(sides.values()):
            line += f" {'>' if before < rank else '<' if before > rank else '='} {'+'.join(team)}"
        lines.append(line)
    return lines


def column(reading, name):
    matches = reading.table.matches
    return matches[name].to_list() if name in matches else [None] * matches.height


def dates(reading):
    return [date and f"{date:%Y-%m-%d %H:%M}" for date in column(reading, "date")]


def seats(reading, name):
    frame = reading.table.participants
    return frame[name].to_list() if name in frame else [None] * frame.height


def notes(reading):
    return "\n".join(reading.notes)
