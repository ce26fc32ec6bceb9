"""What the columns of a grid mean."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from prowess.files.values.cells import listing
from prowess.model.errors import FileError

_OPTION_ROLES = {"id": "match", "gathering": "match", "strokes": "points", "won": "rank", "set_points": "score"}


class Question(FileError):
    """A source that may be read in several ways. Each answer holds the options to add for one of them.

    `otherwise` is the advice to give if no answer passes the checks.
    """

    def __init__(self, cause: str, answers: list[dict[str, Any]], otherwise: str = "") -> None:
        super().__init__(cause)
        self.answers, self.otherwise = answers, otherwise


@dataclass(frozen=True)
class Layout:
    """With `sides`, a row is a match. Without, a row is a participant."""

    columns: Mapping[str, tuple[str, ...]]
    """The columns of each role."""
    sides: tuple[tuple[str, ...], ...] = ()
    """For each side, the columns of its players."""
    family: str = ""
    """How the headings mark the sides, such as `home`. With `winner` the sides stand in the order of finishing, and
    with `scorecard` each side's column is named after its player and holds points."""
    quits: Mapping[int, str] = field(default_factory=dict)
    """For some sides, the column that says whether they left."""
    score_side: int = 0
    """The side whose result the `score` column gives. With 1, a `winner` column names the loser."""
    score_is_flag: bool = False
    """Whether that column says only if the side won, so that it is false for a draw too."""
    result_words: Mapping[str, float] = field(default_factory=dict)
    """What texts in the `score` column mean, where that is not their usual meaning."""
    side_words: Mapping[str, int] = field(default_factory=dict)
    """Texts other than names that stand for a side, such as `white`."""
    second_side_first: bool = False
    """Whether a score such as 3-1 gives the second side's points first, because its column stands first."""
    may_mirror: bool = False
    """Whether each match may have a row from either side."""
    in_pairs: bool = False
    """Whether each two participants in turn are a match, among those with the same date and round."""
    counting_down: str | None = None
    """The column whose falling numbers show that a file without dates runs newest first."""
    team_separator: str | None = None
    remarks: tuple[str, ...] = ()
    """What the user should know about this reading."""

    def one(self, role: str) -> str | None:
        return next(iter(self.columns.get(role, ())), None)

    def has(self, *roles: str) -> bool:
        """Whether any of the roles has a column."""
        return not self.columns.keys().isdisjoint(roles)

    def name_columns(self) -> list[tuple[str, ...]]:
        """For each player in a row, the columns that make up the name."""
        return [(column,) for side in self.sides for column in side] or [self.columns["player"]]

    def used(self) -> list[str]:
        listed = [*self.sides, *self.columns.values(), self.quits.values()]
        return list(dict.fromkeys(column for columns in listed for column in columns))

    def as_option(self) -> dict[str, list[str]]:
        """The `columns` option that names these players and results."""
        if len(self.sides) == 2 and self.family != "scorecard":
            named = dict(zip(("winner", "loser") if self.family == "winner" else "ab", self.sides, strict=True))
        else:
            named = {"player": tuple(side[0] for side in self.sides if self.family != "scorecard")}
        named |= {_OPTION_ROLES.get(role, role): columns for role, columns in self.columns.items()}
        named["player"] = named.get("player", ()) + self.columns.get("mates", ())
        if self.has("gathering"):
            named["match"] += self.columns.get("event", ()) + self.columns.get("date", ())
        wanted = ("a", "b", "match", "player", "team", "winner", "loser", "score", "rank", "points")
        return {role: list(named[role]) for role in wanted if named.get(role) and (role != "match" or not self.sides)}

    def sentence(self) -> str:
        named = {role: " and ".join(columns[:8]) for role, columns in self.as_option().items()}
        sides = [" and ".join(side) for side in self.sides[:8]]
        if self.family == "winner":
            return f"Each row is a match, in which {' beat '.join(sides)}"
        result = next((named[role] for role in ("winner", "score", "rank", "points") if role in named), "nothing")
        if sides:
            return f"Each row is a match of {' against '.join(sides)}, decided by {result}"
        team = f" for the team in {named['team']}" if "team" in named else ""
        return f"Each row says how the player in {named['player']} did{team}, decided by {result}"

    def describe(self) -> str:
        two = ("winner", "loser") if self.family == "winner" else ("a", "b")
        names = two if len(self.sides) == 2 else [f"side {n + 1}" for n in range(len(self.sides))]
        pairs = [*zip(names, self.sides, strict=True), *self.columns.items(), ("quit", sorted(self.quits.values()))]
        shown = [
            (_OPTION_ROLES.get(role, role), columns)
            for role, columns in pairs
            if columns and role not in ("side_ids", "kept")
        ]
        return ", ".join(f"{role}={listing(list(columns)).replace(', ', '+')}" for role, columns in shown[:60])
