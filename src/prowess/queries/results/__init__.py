"""What queries and a ladder answer with. `player` is always a stable id, and `name` is what to show."""

from prowess.queries.results.histories import Career, Entry, HeadToHead, History, Leaves, Point, Refund, Rival
from prowess.queries.results.ladders import (
    Changes,
    Correction,
    Event,
    FeedEntry,
    Imported,
    LadderInfo,
    Move,
    SameGame,
    Verification,
)
from prowess.queries.results.matches import Change, Matches, RatedMatch, Recorded
from prowess.queries.results.standings import Bucket, Opponent, Player, Prediction, Season, Standing, Standings

__all__ = [
    "Bucket",
    "Career",
    "Change",
    "Changes",
    "Correction",
    "Entry",
    "Event",
    "FeedEntry",
    "HeadToHead",
    "History",
    "Imported",
    "LadderInfo",
    "Leaves",
    "Matches",
    "Move",
    "Opponent",
    "Player",
    "Point",
    "Prediction",
    "RatedMatch",
    "Recorded",
    "Refund",
    "Rival",
    "SameGame",
    "Season",
    "Standing",
    "Standings",
    "Verification",
]
