"""Proposes layouts in which each player has a column under their own name."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from prowess.files.layout.candidates import Candidate, match_candidate
from prowess.files.layout.contents import are_places, share_a_scale
from prowess.files.layout.endings import Ending, EndingFinder, Evidence
from prowess.files.layout.lineups import LineUp
from prowess.files.layout.marks import MarkedColumns
from prowess.files.layout.pools import are_alike, echo_share
from prowess.files.layout.survey import Column, Survey
from prowess.files.values.cells import plain
from prowess.files.words import NOUNS, OPPONENTS, PLAYER_NOUNS, is_mark, owners

_MOST_PLAYERS = 60
_NO_NAMES = NOUNS["points"] | NOUNS["points_filler"] | NOUNS["not_points"] | NOUNS["group"]


def scorecards(survey: Survey, marked: MarkedColumns, beside_pool: bool) -> Iterator[Candidate]:
    """`beside_pool` says that other columns draw on one pool of names, which may be the players or what they picked."""
    scored = _scored(survey)
    cards = scored or [one for one in survey.free if one.kind == "number" and not survey.is_usual(one)]
    cards = [column for column in cards if not column.untitled]
    if not scored and 2 * sum(any(len(word) > 2 and is_mark(word) for word in one.words) for one in cards) > len(cards):
        return  # Columns such as Home Shots belong to sides.
    if not 1 < len(cards) < _MOST_PLAYERS or (beside_pool and len(scored) < 3):
        return
    finder = EndingFinder(survey, marked, LineUp("scorecard", [[column] for column in cards]))
    players = {plain(name) for name in owners([column.name for column in cards])} | {column.key for column in cards}
    names = [column for column in survey.columns if column.kind == "name"]
    seated = bool(scored) and _have_players(names, scored)
    if (seated and beside_pool) or any(set(one.values) <= players for one in survey.find("team", []) if one.values):
        return  # The headings name sides, and other columns say who played for them.
    plainly_named = scored and not seated and not are_places(cards) and (len(names) < 2 or _have_gaps(cards))
    if winner := survey.find("winner", [], lambda one: one.kind == "name" and one.holds(players.__contains__, 0.6)):
        yield match_candidate(finder, Ending({"points": cards, "winner": winner}))
    elif not _have_several_leaders(cards):
        return
    elif plainly_named or (not beside_pool and not seated and _sum_to_nothing(cards)):
        yield match_candidate(finder, Ending({"points": cards}, Evidence.LIKELY))
    elif any(one.key != "name" and one.says("person") for one in survey.find("player", [])):
        return  # The figures of a row are those of the player whom it names.
    elif any(OPPONENTS.intersection(column.words) for column in names):
        return  # In one player's log, the figures are that player's own.
    elif (beside_pool or len(names) < 3) and share_a_scale(cards):
        candidate = match_candidate(finder, Ending({"points": cards}, Evidence.DOUBTFUL))
        both = [candidate.answers[0], candidate.answers[0] | {"lower_wins": True}]
        yield replace(candidate, answers=both[are_places(cards) :], doubt="each player may have a column of their own")


def picks(survey: Survey, marked: MarkedColumns) -> Iterator[Candidate]:
    """Each player's column may hold what they played with, such as a deck, and the winner is then named by that."""
    winner = survey.find("winner", [], lambda one: one.kind == "name")
    cards = [one for one in survey.free if one.kind == "name" and not (one.untitled or survey.is_usual(one))]
    cards = [one for one in cards if not any(len(word) > 2 and is_mark(word) for word in one.words)]
    if not winner or "winner" in survey.given or not _have_gaps(cards) or echo_share(winner[0], cards) < 0.8:
        return
    # Under headings such as factions, the cells are the players, who are few and move from column to column.
    columns = Counter(text for column in cards for text in column.values)
    keep_to_one = len(columns) > 2 * len(cards) and sum(columns.values()) < 1.25 * len(columns)
    comes_again = sum(bool(text) for column in cards for text in column.cells) > 1.5 * len(columns)
    if keep_to_one and comes_again and not all(are_alike(*pair) for pair in pairwise(cards)):
        finder = EndingFinder(survey, marked, LineUp("scorecard", [[column] for column in cards]))
        yield match_candidate(finder, Ending({"winner": winner}))


def _scored(survey: Survey) -> list[Column]:
    """The columns with headings such as Ann Score and Ben Score."""
    groups = defaultdict(list)
    for column in survey.free:
        for at in (0, -1) if column.kind == "number" and len(column.words) > 1 else ():
            name = column.words[1:] if at == 0 else column.words[:-1]
            if column.words[at] in NOUNS["points"] and _NO_NAMES.isdisjoint(name):
                groups[at, column.words[at]].append(
                    (column, is_mark(name[0]) or name[0] in NOUNS["colour"] or name[-1].isdigit())
                )
    largest = max(groups.values(), key=len, default=[])
    # Home Score and Score 2 belong to sides, but among other names Victor is a name too.
    of_sides = 2 * sum(marked for _, marked in largest) >= len(largest)
    return [column for column, _ in largest] if len(largest) > 1 and not of_sides else []


def _have_players(names: list[Column], cards: list[Column]) -> bool:
    """Whether the headings name seats, as East Score does beside East or East Player."""
    seat = set(cards[0].words) - NOUNS["points"]
    return any(set(column.words) - PLAYER_NOUNS == seat for column in names)


def _have_gaps(cards: list[Column]) -> bool:
    """Seats are filled from the left, but any player may miss a game."""
    pairs = (pair for one, other in pairwise(cards) for pair in zip(one.cells, other.cells, strict=True))
    return len(cards) > 2 and any(right and not left for left, right in pairs)


def _have_several_leaders(columns: list[Column]) -> bool:
    """Whether the greatest figure of a row stands now in one column and now in another, as players' points do."""
    rows = _rows(columns)
    return len(rows) < 3 or len({row.index(max(row)) for row in rows}) > 1


def _sum_to_nothing(cards: list[Column]) -> bool:
    """Whether what some gain the others lose, as at poker and mahjong. More is then better."""
    even = [abs(sum(row)) < max(row) / 100 for row in _rows(cards) if any(row)]
    return len(even) > 4 and sum(even) >= 0.8 * len(even)


def _rows(cards: list[Column]) -> list[list[float]]:
    """Each match's points, with 0 for those who did not play."""
    return [[number or 0 for number in row] for row in zip(*[column.numbers for column in cards], strict=True)]
