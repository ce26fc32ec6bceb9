"""What every system offers: new ratings, single matches and forecasts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import exp, inf, isnan, log, nan
from typing import Any, ClassVar, Self, TypeVar
from warnings import warn

from prowess.kernel import Kernel, Setting, Team, bounded, places_of
from prowess.model.errors import InvalidInputError, SettingsError, nearest
from prowess.model.match import check_sizes, checked_games, checked_result, listed
from prowess.model.numbers import number
from prowess.model.times import Moment, to_seconds
from prowess.rating import DEVIATION, LAST_PLAYED, Odds, Rating, Row
from prowess.systems.arguments import (
    NEUTRAL,
    Parties,
    Shares,
    Stats,
    checked_details,
    is_ordinary,
    party_numbers,
    positions,
    setting_of,
)
from prowess.systems.conduct import GUEST, LEFT, Scorecard, count_game, duel_margin
from prowess.systems.configurable import Configurable
from prowess.systems.parameters import derived, parameter
from prowess.systems.referee import Referee, referee_for

Side = Rating | Sequence[Rating]
Seated = TypeVar("Seated", bound=Rating | None)

_NOBODY = ()
_new = object.__new__
_BY_NAME: dict[str, type["System"]] = {}


@dataclass(frozen=True, kw_only=True)
class System(Configurable):
    """A rating system with its parameters. A subclass adds a `name`, a `kernel` and parameters."""

    kernel: ClassVar[Kernel]
    revision: ClassVar[int] = 1
    """Raised whenever the same parameters would give other ratings, so that ladders notice."""
    rating_type: ClassVar[type[Rating]] = Rating
    duel_cost: ClassVar[int] = 1
    """About how many times longer than usual an uncompiled duel takes, so that its replays are compiled sooner."""
    knows_contexts: ClassVar[bool] = False
    """Whether a player's strength may differ from one context to another."""
    referee: ClassVar[Referee]

    leaver_rule: str = parameter(
        "forfeit",
        "What leaving costs: forfeit rates it as a loss; bombs forgives the occasional disconnect.",
        choices=("forfeit", "bombs"),
    )
    leaver_penalty: float = parameter(0.0, "Rating points that a leaver loses on top of the loss itself.", 0)
    leaver_relief: float = parameter(
        0.0, "The share of their loss that a leaver's team-mates are spared, but for the leaver's own party.", 0, 1
    )
    min_duration: float = parameter(0.0, "In a match shorter than this many seconds, only leavers are rated.", 0)
    provisional_games: int = parameter(10, "A player with fewer games than this is provisional.", 0)

    provisional_deviation: float = derived(inf)
    lowest: float = derived(-inf)
    highest: float = derived(inf)
    min_deviation: float = derived(0.0)
    whole: bool = derived(False)
    uses_bombs: bool = derived(False)
    rates_team_mates: bool = derived(False)

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            _BY_NAME[cls.name] = cls
        if "kernel" in vars(cls):
            cls.referee = referee_for(cls.kernel)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._fill({"uses_bombs": self.leaver_rule == "bombs"})

    def check_field(self, sides: int) -> None:
        """Refuses a match with more sides than the system can rate well."""

    def with_still_skills(self) -> Self:
        """The same system for matches whose order is not that of time: skills neither drift nor have form.

        A system that cannot hold skills still, as Elo cannot, returns itself.
        """
        return self

    def has_seen(self, context: str, ratings: Iterable[Rating] = ()) -> bool:
        """False if contexts matter to the system, and neither its training nor these ratings ever met this one."""
        return True

    @classmethod
    def from_dict(cls, settings: Mapping[str, Any]) -> "System":
        """The system that `to_dict`, or a settings file, describes."""
        if not isinstance(settings, Mapping):
            raise SettingsError(f"settings are a mapping, not {settings!r}")
        parameters = {str(name): value for name, value in settings.items()}
        name = parameters.pop("system", getattr(cls, "name", None))
        if not isinstance(name, str):
            raise SettingsError('the settings name no system: add a line such as system = "glicko2"')
        if name not in _BY_NAME:
            raise SettingsError(f"there is no system {name!r}.{nearest(name, _BY_NAME)}")
        return _BY_NAME[name](**parameters)

    def rating(self, /, value: float | None = None, deviation: float | None = None, **state: Any) -> Rating:
        """A newcomer's rating, or one with the given value, deviation, games and other fields."""
        row = self.rating_type.blank_row()
        self.kernel.debut(self, list(self.learnt), row)
        if value is not None:
            state["value"] = value
        if deviation is not None:
            number(deviation, "a rating's deviation", 0)
            if row[DEVIATION]:
                state["deviation"] = deviation
        return self.rating_type.from_row(row).replace(**state)

    def current(self, rating: Rating, at: Moment) -> Rating:
        """The rating as it is shown at a later time, its deviation grown. Store the original."""
        (row,) = self._team([rating], to_seconds(at))
        return rating.replace(deviation=row[DEVIATION])

    def in_context(self, rating: Rating, context: str | None) -> Rating:
        """The rating as it is shown for one context, with the value and the deviation there. Store the original."""
        return rating

    def provisional(self, rating: Rating, at: Moment | None = None) -> bool:
        """Whether too little is known to rank the player: after their last game, or `at` a later time."""
        (row,) = self._team([rating], to_seconds(at))
        return bool(self.unsettled(rating.games, row[DEVIATION]))

    def unsettled(self, games: Any, deviation: Any) -> Any:
        """The provisional rule, on numbers or on whole columns of them."""
        return (games < self.provisional_games) | (deviation >= self.provisional_deviation)

    def duel(
        self,
        a: Rating,
        b: Rating,
        score: float,
        *,
        at: Moment | None = None,
        points: Sequence[float] | None = None,
        home: bool = False,
        context: str | None = None,
        leavers: Iterable[int] = _NOBODY,
        duration: float | None = None,
        weight: float | None = None,
        played: Shares | None = None,
        parties: Parties | None = None,
        stats: Stats | None = None,
    ) -> tuple[Rating, Rating]:
        """Both players' ratings after a game. `score` is a's: 1, 0.5 or 0. The rest is as in `rate`."""
        score = number(score, "a score", 0.0, 1.0)
        kind = self.rating_type
        left = leavers is not _NOBODY and positions(leavers, 2, "leavers")
        detailed = weight is not None or played is not None or parties is not None or stats is not None
        detailed = detailed and not is_ordinary(checked_details([0, 1], weight, played, parties, stats))
        too_short = duration is not None and number(duration, "a duration", 0) < self.min_duration
        if left or detailed or too_short or type(a) is not kind or type(b) is not kind:
            if (left or detailed) and score not in (0.0, 0.5, 1.0):
                raise InvalidInputError(
                    f"with leavers, a weight or other details a score is 1, 0.5 or 0, not {score:g}"
                )
            (a,), (b,) = self.rate(
                [[a], [b]], places_of(score),
                at=at, points=points, home=home, context=context, leavers=left or (), duration=duration,
                weight=weight, played=played, parties=parties, stats=stats,
            )  # fmt: skip
            return a, b
        margin = time = nan
        if points is not None:
            _, (scored, conceded) = checked_result(2, None, points)
            margin = duel_margin(score, scored - conceded)
        arrive, duel, _, _, _, _ = self.referee
        learnt = [*self.learnt]
        first, second = _new(kind), _new(kind)
        first._row = first_row = a._row.copy()
        second._row = second_row = b._row.copy()
        if at is not None:
            time = to_seconds(at)
            arrive(self, learnt, first_row, time)
            arrive(self, learnt, second_row, time)
        setting = setting_of(home, context) if home or context is not None else NEUTRAL
        duel(self, learnt, first_row, second_row, score, margin, setting)
        count_game(first_row, score, time, self.uses_bombs)
        count_game(second_row, 1.0 - score, time, self.uses_bombs)
        return first, second

    def rate(
        self,
        sides: Iterable[Iterable[Seated]],
        ranks: Sequence[float] | None = None,
        *,
        at: Moment | None = None,
        points: Sequence[float] | None = None,
        home: bool = False,
        context: str | None = None,
        leavers: Iterable[int] = _NOBODY,
        duration: float | None = None,
        weight: float | None = None,
        played: Shares | None = None,
        parties: Parties | None = None,
        stats: Stats | None = None,
    ) -> list[list[Seated]]:
        """Everyone's rating after a match, in the shape of `sides`. A guest is None.

        `ranks` gives each side's place, lower being better. `weight` is how much the match counts.
        Players are given by their position in listing order, as in `leavers=[3]`, `played={0: 0.4}`,
        `parties=[[0, 1]]` and `stats={0: {"kills": 12}}`.
        """
        seated, teams, guests = self._copies(sides)
        check_sizes([*map(len, seated)])
        self.check_field(len(seated))
        places, scored = checked_result(len(seated), ranks, points)
        learnt, setting, time = [*self.learnt], setting_of(home, context), to_seconds(at)
        detailed = weight is not None or played is not None or parties is not None or stats is not None
        if guests or detailed or leavers is not _NOBODY or duration is not None:
            players = [player for side in seated for player in side]
            rows = [row for team in teams for row in team]
            side_of = [index for index, side in enumerate(seated) for _ in side]
            seconds = nan if duration is None else number(duration, "a duration", 0)
            left = set(positions(leavers, len(players), "leavers"))
            marks = [GUEST * (player is None) + LEFT * (seat in left) for seat, player in enumerate(players)]
            details = checked_details(side_of, weight, played, parties, stats)
            card = Scorecard(side_of, marks, places, scored, setting, time, seconds, details)
            self.referee.settle(self, learnt, rows, card)
            return seated
        if at is not None:
            for team in teams:
                for row in team:
                    self.referee.arrive(self, learnt, row, time)
        self.referee.play(self, learnt, teams, places, scored, setting, time)
        return seated

    def period(self, rating: Rating, games: Iterable[tuple[Rating, float]], *, at: Moment | None = None) -> Rating:
        """The rating after many games at once, each an opponent and the score against them."""
        time = to_seconds(at)
        results = [(self._team([rival], time)[0], score) for rival, score in checked_games(games)]
        (row,) = self._team([rating], time)
        self.rate_period(row, results, dated=not isnan(time - row[LAST_PLAYED]))
        for _, score in results:
            count_game(row, score, time, self.uses_bombs)
        return self.rating_type.from_row(row) if results or at is None else rating

    def rate_period(self, row: Row, results: list[tuple[Row, float]], dated: bool) -> None:
        """`dated` says that the row has been aged by the time since its last game."""
        raise InvalidInputError(f"{self.name} rates game by game: elo, glicko and glicko2 have periods")

    def predict(
        self,
        first: Side,
        second: Side,
        *,
        home: bool = False,
        context: str | None = None,
        at: Moment | None = None,
        parties: Parties | None = None,
    ) -> Odds:
        """The first side's odds. Either side may be a team. `parties` are given as in `rate`."""
        (one, other), setting, numbers = self._fixture([first, second], home, context, at, parties)
        return Odds.of(*self.referee.detailed_odds(self, [*self.learnt], one, other, setting, numbers))

    def chances(
        self,
        sides: Iterable[Side],
        *,
        home: bool = False,
        context: str | None = None,
        at: Moment | None = None,
        parties: Parties | None = None,
    ) -> list[float]:
        """Each side's chance of first place. Sides that tie for it share it, so the chances sum to 1."""
        teams, setting, numbers = self._fixture(listed(sides, "sides"), home, context, at, parties)
        check_sizes([len(team) for team in teams])
        if len(teams) == 2:
            expected = self.referee.detailed_odds(self, [*self.learnt], teams[0], teams[1], setting, numbers)[0]
            return [expected, 1.0 - expected]
        weights = self.first_place_weights(teams, setting, numbers)
        total = sum(weights)
        return [weight / total for weight in weights]

    def first_place_weights(self, teams: list[Team], setting: Setting, parties: list[float]) -> list[float]:
        """Luce's rule: chances in proportion to each side's odds against a common, typical side."""
        learnt, away = [*self.learnt], Setting(0.0, setting.context)

        def log_odds(rival: Team) -> list[float]:
            settings = [setting] + [away] * (len(teams) - 1)
            pairs = zip(teams, settings, strict=True)
            scores = (self.kernel.odds(self, learnt, team, rival, at)[0] for team, at in pairs)
            return [log(bounded(score, 1e-300, 1.0) / max(1.0 - score, 1e-16)) for score in scores]

        # Against the strongest side, the odds that matter most are furthest from rounding to 0 or 1.
        strongest = max(
            teams, key=lambda team: (sum(row[0] for row in team) / len(team), sorted(row[:2] for row in team))
        )
        return [exp(value) for value in log_odds(strongest)]

    def _fixture(
        self, sides: list[Side], home: bool, context: str | None, at: Moment | None, parties: Parties | None
    ) -> tuple[list[Team], Setting, list[float]]:
        """A match that is yet to be played: its teams, its setting and each player's party."""
        time, setting = to_seconds(at), setting_of(home, context)
        teams = [self._team(side, time) for side in sides]
        ratings = (self.rating_type.from_row(row) for team in teams for row in team)
        if setting.context and not self.has_seen(str(context), ratings):
            warn(f"no match so far had the context {context!r}: check its spelling", stacklevel=3)
        if parties is None:
            return teams, setting, [nan] * sum(map(len, teams))
        return teams, setting, party_numbers([side for side, team in enumerate(teams) for _ in team], parties)

    def _copies(self, sides: Iterable[Iterable[Any]]) -> tuple[list[list[Any]], list[Team], bool]:
        """New ratings equal to the given ones, their rows for a match to change, and whether there is a guest."""
        kind, seated, teams, guests = self.rating_type, [], [], False
        try:
            for side in sides:
                copies, rows = [], []
                for player in side:
                    if type(player) is kind:
                        copy = _new(kind)
                        copy._row = row = player._row.copy()
                    elif player is None:
                        copy, row, guests = player, kind.blank_row(), True
                    else:
                        raise InvalidInputError(f"{player!r} is not a rating of {self.name}: see system.rating()")
                    copies.append(copy)
                    rows.append(row)
                seated.append(copies)
                teams.append(rows)
        except TypeError:
            raise InvalidInputError("sides are lists of ratings, as in [[ann, cy], [ben, dee]]") from None
        return seated, teams, guests

    def _team(self, side: Side, time: float) -> Team:
        """Copies of a side's rows as they stand at the time."""
        _, (team,), guests = self._copies([[side] if isinstance(side, Rating) else side])
        if guests or not team:
            raise InvalidInputError("a side needs at least one rating, and no None")
        for row in team:
            self.referee.arrive(self, [*self.learnt], row, time)
        return team


@dataclass(frozen=True, kw_only=True)
class Classic(System):
    """A system in which the first side's advantage and the rate of draws are set and not learnt."""

    revision = 2

    advantage: float = parameter(0.0, "Rating points added to a first side that is at home.", tune=(-200, 200))
    draw_rate: float = parameter(0.1, "The share of games between equals that are drawn.", 0, 0.5, tune=(0, 0.5))
