"""Puts whole layouts together, and takes one only if it clearly wins."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from prowess.files.grid import Grid
from prowess.files.layout.contents import endings_by_contents
from prowess.files.layout.details import details, holds_flags, remarks
from prowess.files.layout.endings import Ending, EndingFinder, Evidence, scores_by_points, winners_first
from prowess.files.layout.lineups import LineUp, given_lineups, named_lineups, scorecard_lineups
from prowess.files.layout.marks import MarkedColumns, id_columns
from prowess.files.layout.model import Layout, Question
from prowess.files.layout.participants import named_participants, participants_by_contents
from prowess.files.layout.pools import divisions, pooled_lineups, pools, unseated
from prowess.files.layout.survey import Column, Roles, Survey, columns_of, names_of
from prowess.files.layout.teams import with_cells_spread, with_saved_lists_spread
from prowess.files.options import ReadOptions
from prowess.files.values.results import named_side
from prowess.files.words import CELL_WORDS
from prowess.model.errors import FileError

_ADVICE = (
    "Give the columns, if it has them, as --column a=NAME --column b=NAME --column score=NAME, or --column winner=NAME "
    "--column loser=NAME (NAME,NAME for a team), or --column match=NAME --column player=NAME --column rank=NAME"
)


@dataclass(frozen=True)
class Candidate:
    layout: Layout
    evidence: Evidence
    doubt: str = ""


def choose(grid: Grid, options: ReadOptions, expected: Collection[str], needs_result: bool) -> tuple[Grid, Layout]:
    """The layout that clearly wins, and the grid that it describes. If none does, this raises a `Question`."""
    grid = with_saved_lists_spread(grid, expected)
    try:
        return grid, _Proposer(grid, options, needs_result).winner()
    except FileError as error:
        if (spread := with_cells_spread(grid)) is grid:
            raise
        try:
            return spread, _Proposer(spread, options, needs_result).winner()
        except FileError as second:
            raise (
                second if getattr(second, "answers", None) and not getattr(error, "answers", None) else error
            ) from None


def runners_up(grid: Grid, options: ReadOptions) -> list[dict[str, Any]]:
    """The options for every layout that the grid might have."""
    return _answers([one for rivals in _Proposer(grid, options, True).proposals() for one in rivals])


def _answers(candidates: list[Candidate]) -> list[dict[str, Any]]:
    ranked = sorted(candidates, key=lambda candidate: -candidate.evidence)
    return [{"columns": candidate.layout.as_option()} for candidate in ranked]


class _Proposer:
    def __init__(self, grid: Grid, options: ReadOptions, needs_result: bool) -> None:
        self.survey = Survey(grid, options)
        self.marked = MarkedColumns(self.survey)
        self.options, self.needs_result = options, needs_result
        self.unseated: list[Column] = []
        """Columns of players that the line-up with the usual headings leaves out."""
        self.unscored: list[Column] = []
        """The players of a line-up for which no heading gives a result."""

    def winner(self) -> Layout:
        seen: list[Candidate] = []
        for rivals in self.proposals():
            best = [one for one in rivals if one.evidence and one.evidence == max(other.evidence for other in rivals)]
            if len(best) == 1 and not any(one.evidence for one in seen):
                seats_all = {column.name for column in self.unseated} <= set(best[0].layout.used())
                if seats_all and (self.unseated or not any(one.doubt for one in seen)):
                    return best[0].layout
            seen += rivals
        grid = self.survey.grid
        missing = f"how the matches of {names_of(self.unscored)} ended" if self.unscored else "who played and who won"
        cause = next((one.doubt for one in seen if one.doubt), f"cannot tell which columns say {missing}")
        if not any(column.kind == "name" and len(column.values) > 2 for column in self.survey.columns) and not seen:
            cause += "" if self.unscored else ", and no column holds the names of players"
        found = "Its columns are" if grid.headed else "It has no header, so its columns are"
        raise Question(f"{grid.name}: {cause}. {found} {names_of(self.survey.columns)}", _answers(seen), _ADVICE)

    def proposals(self) -> Iterator[list[Candidate]]:
        """Groups of rival layouts. Those in which the headings bear out the contents come first."""
        survey = self.survey
        by_rows = len(survey.given.get("player", ())) == 1
        given = [] if by_rows else given_lineups(survey, self.marked)
        named = [] if by_rows else given or named_lineups(survey, self.marked)
        for lineup in named:
            yield self._matches(lineup, by_contents=False, checked=not given)
        self.unscored = named[0].seats if named else []
        if not given and (roles := named_participants(survey, self.needs_result)):
            # A column of opponents makes each row a match, unless an id gathers several rows into one.
            opposed = named or (not by_rows and any(roles["player"][0] in seats for seats in pools(survey)))
            yield [self._participants(roles, Evidence.DOUBTFUL if opposed and "match" not in roles else Evidence.SURE)]
        for lineup in named:
            yield self._matches(lineup, by_contents=True, checked=not given)
        if given or by_rows:
            return
        if named and named[0].seats[0].kind == "name":
            seats = sorted(named[0].seats + self.unseated, key=lambda column: column.position)
            pooled = divisions(seats) if len(seats) > 2 else []
        else:
            pooled = pooled_lineups(survey)
        yield [
            one
            for lineup in pooled
            for one in self._matches(lineup, by_contents=True, checked=False, insist=len(pooled) == 1)
        ]
        self.unscored = self.unscored or [seat for lineup in pooled[:1] if not lineup.weak for seat in lineup.seats]
        found = list(participants_by_contents(survey)) if self.needs_result else []
        # A column of figures could be places, points or anything else, but wins and losses speak for themselves.
        yield [self._participants(roles, Evidence("score" in roles and not pooled)) for roles in found]
        yield [
            one for lineup in scorecard_lineups(survey) for one in self._scorecard(lineup) if not named and not pooled
        ]
        # With no result anywhere, the sides may stand in the order of finishing.
        teams = [lineup for lineup in pooled if len(lineup.sides) == 2 and lineup.family == "a" and not named]
        yield [self._match(LineUp("winner", one.sides), Ending({}, Evidence.DOUBTFUL)) for one in teams[:1]]

    def _matches(self, lineup: LineUp, by_contents: bool, checked: bool, insist: bool = True) -> list[Candidate]:
        finder = EndingFinder(self.survey, self.marked, lineup)
        ending = finder.by_headings() if self.needs_result else Ending({})
        if ending is None and lineup.family == "first":
            lineup, ending = replace(lineup, family="winner"), Ending({})
        endings = [ending] if ending else []
        if (insisted := None if ending or not insist else finder.insisted()) or (by_contents and not ending):
            guessed = endings_by_contents(finder)
            endings = [insisted] if insisted and not any(one.evidence == Evidence.SURE for one in guessed) else guessed
        elif ending and lineup.family != "winner" and checked and _first_always_wins(ending.roles):
            # The score may give the winner's figure first, while a column with an unknown heading names the winner.
            winners = [one for one in endings_by_contents(finder) if "winner" in one.roles and one.evidence]
            endings += [
                replace(one, evidence=Evidence.SURE)
                for one in winners
                if not set(one.roles["winner"][0].cells) <= set(lineup.seats[0].cells)
            ]
        found = [self._match(lineup, one, finder) for one in endings]
        if checked and found:
            used = [column for column in self.survey.columns if column.name in found[0].layout.used()]
            self.unseated = self.unseated or unseated(self.survey, lineup, used)
        if checked and self.unseated:
            doubt = (
                f"{names_of(lineup.seats)} are not the only columns of players: there is also {names_of(self.unseated)}"
            )
            if any(f"{column.name}.1" in self.survey.grid.head for one in endings for column in columns_of(one.roles)):
                raise FileError(
                    f"{self.survey.grid.name}: {doubt}. Tables that stand side by side must go one below the other"
                )
            return [Candidate(one.layout, Evidence.DOUBTFUL, doubt) for one in found]
        return found

    def _match(self, lineup: LineUp, ending: Ending, finder: EndingFinder | None = None) -> Candidate:
        survey, doubt = self.survey, lineup.doubt or ending.doubt
        finder = finder or EndingFinder(survey, self.marked, lineup)
        quits = {
            side: one
            for side, one in reversed([*finder.of_one_side("quit")])
            if "quit" in one.words or holds_flags(one)
        }
        for side, role in enumerate(("quit_a", "quit_b")):
            quits = {n: one for n, one in quits.items() if n != side or role not in survey.given}
            quits |= {side: survey.given[role][0]} if survey.given.get(role) else {}
        for role in ("played", "party"):
            if survey.given.get(role) or self.options.stats:
                raise FileError(f"--stats and --column {role} need a file with a row for each participant")
        if len(lineup.sides) == 4 and "winner" in ending.roles and "player" not in survey.given:
            winner = ending.roles["winner"][0]
            if {None if text in finder.names else named_side(text, finder.side_words) for text in winner.values} <= {
                0,
                1,
            }:
                doubt = f"{winner.name} is always 1 or 2, so {names_of(lineup.seats)} may be two teams"
        taken = lineup.seats + columns_of(ending.roles) + list(quits.values())
        layout = self._layout(
            ending.roles | details(survey, taken, lineup.family),
            [seat.words for seat in lineup.seats],
            taken,
            sides=tuple(tuple(column.name for column in side) for side in lineup.sides),
            family=lineup.family,
            quits={side: column.name for side, column in quits.items()},
            score_side=ending.score_side,
            score_is_flag=ending.score_is_flag,
            result_words=ending.result_words,
            side_words=finder.side_words,
            second_side_first=lineup.family not in ("a", "own", "winner")
            and lineup.sides[1][0].position < lineup.sides[0][0].position,
            team_separator=self.options.team_separator,
        )
        unproven = (
            lineup.weak and survey.grid.headed and ending.evidence < Evidence.SURE and "winner" not in ending.roles
        )
        return Candidate(layout, Evidence.DOUBTFUL if doubt or unproven else ending.evidence, doubt)

    def _scorecard(self, lineup: LineUp) -> Iterator[Candidate]:
        """A column of winners who are named as the columns are shows that the columns are players."""
        finder = EndingFinder(self.survey, self.marked, lineup)
        winner = self.survey.find("winner", [], lambda one: one.kind == "name" and one.holds(finder.names_a_side, 0.9))
        ending = Ending({"points": lineup.seats} | ({"winner": winner} if winner else {}))
        if winner or not any(column.kind == "name" and column.says("person") for column in self.survey.columns):
            yield self._match(replace(lineup, doubt="") if winner else lineup, ending, finder)

    def _participants(self, roles: Roles, evidence: Evidence) -> Candidate:
        stats = self.survey.resolve(list(self.options.stats))
        player, score = roles["player"], roles.get("score", [])
        # Winners may be ticked, and the others left blank.
        ticked = (
            score
            and "" in score[0].cells
            and set(score[0].values) <= CELL_WORDS["yes"] | {"1", "w", "win", "won", "winner"}
        )
        meaning: Mapping[str, float] = {"": 0.0, "x": 1.0, "t": 1.0, "✓": 1.0} if ticked and score[0].values else {}
        names = [player[0].words if len(player) == 1 else ("name",)]
        return Candidate(self._layout(roles | {"stats": stats}, names, [], result_words=meaning), evidence)

    def _layout(self, roles: Roles, names: list[tuple[str, ...]], taken: list[Column], **fields: Any) -> Layout:
        survey, used = self.survey, taken + columns_of(roles)
        free = [column for column in survey.free if column not in used or column in roles.get("side_ids", ())]
        ids = survey.given.get("player_id", id_columns(names, free))
        if ids and len(ids) != len(names):
            raise FileError(f"--column player_id needs a column for each of the {len(names)} columns of players")
        columns = {
            role: tuple(column.name for column in own) for role, own in (roles | {"player_id": ids}).items() if own
        }
        return Layout(columns, remarks=tuple(remarks(survey, used + ids, roles)), **fields)


def _first_always_wins(roles: Roles) -> bool:
    if "winner" in roles or ("score" not in roles and len(roles.get("points", ())) != 2):
        return False
    if "score" in roles:
        return len(roles["score"][0].cells) > 3 and winners_first(roles["score"])
    return len(roles["points"][0].cells) > 3 and 0 not in scores_by_points(roles["points"])
