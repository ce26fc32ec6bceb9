"""Weighs whole layouts against each other, and takes one only if it clearly wins."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

from prowess.files.grid import Grid
from prowess.files.layout.candidates import Candidate, match_candidate, only_two_win, participant_candidate
from prowess.files.layout.contents import endings_by_contents, with_halves_judged
from prowess.files.layout.crosschecks import cross_checked
from prowess.files.layout.endings import Ending, EndingFinder, Evidence
from prowess.files.layout.lineups import LineUp, given_lineups, holds_numbers, named_lineups
from prowess.files.layout.marks import MarkedColumns
from prowess.files.layout.model import Layout, Question
from prowess.files.layout.participants import (
    are_finishes,
    named_participants,
    participants_by_contents,
    refuse_standings,
    rows_of_teams,
)
from prowess.files.layout.pools import divisions, pooled_lineups, pools, skipped_between, unseated
from prowess.files.layout.scorecards import picks, scorecards
from prowess.files.layout.survey import Column, Roles, Survey, columns_of, names_of
from prowess.files.layout.teams import with_cells_spread, with_saved_lists_spread
from prowess.files.options import ReadOptions
from prowess.files.words import OPPONENTS
from prowess.model.errors import FileError

_MANY_ROWS = 12
COLUMN_ADVICE = (
    "Give the columns, if it has them, as --column a=NAME --column b=NAME --column score=NAME, or --column winner=NAME "
    "--column loser=NAME (NAME,NAME for a team), or --column match=NAME --column player=NAME --column rank=NAME. "
    "Where points decide, --column points=NAME,NAME replaces score, and --column points=NAME replaces rank"
)
_SPACES_ADVICE = (
    "\nThe lines were cut at their spaces. If another character stands between the cells, give --delimiter. "
    "If the file is no table, write each match on a line of its own, as Ann 3-1 Ben"
)


def choose(grid: Grid, options: ReadOptions, expected: Collection[str], needs_result: bool) -> tuple[Grid, Layout]:
    """The layout that clearly wins, and the grid that it describes. If none does, this raises a `Question`."""
    grid = with_saved_lists_spread(grid, expected)
    try:
        return grid, _Proposer(Survey(grid, options, needs_result)).winner()
    except FileError as error:
        if (spread := with_cells_spread(grid)) is grid:
            raise
        first = error
    try:
        return spread, _Proposer(Survey(spread, options, needs_result)).winner()
    except FileError as second:
        raise second if getattr(second, "answers", None) else first from None


def runners_up(grid: Grid, options: ReadOptions) -> list[dict[str, Any]]:
    """The options for every layout that the grid might have."""
    try:
        return _answers([one for rivals in _Proposer(Survey(grid, options)).proposals() for one in rivals])
    except FileError:
        return []


def _answers(candidates: list[Candidate]) -> list[dict[str, Any]]:
    return [answer for one in sorted(candidates, key=lambda one: -one.evidence) for answer in one.answers]


def _is_plain(roles: Roles) -> bool:
    """A column of figures could be anything, but wins and losses speak for themselves, and so does Place."""
    return "score" in roles or any(column.says("place") for column in roles.get("rank", ()))


class _Proposer:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.marked = survey, MarkedColumns(survey)
        self.unseated: list[Column] = []
        """Columns of players that the line-up with the usual headings leaves out."""
        self.unscored: list[Column] = []
        """The players of the likeliest line-up."""

    def winner(self) -> Layout:
        seen: list[Candidate] = []
        for rivals in self.proposals():
            strongest = max((one.evidence for one in rivals), default=Evidence.DOUBTFUL)
            best = [one for one in rivals if one.evidence == strongest]
            if strongest and len(best) == 1 and not any(one.evidence for one in seen):
                # An earlier doubt stands, unless it was about players whom this layout seats.
                seats_all = {column.name for column in self.unseated} <= set(best[0].layout.used())
                if seats_all and (self.unseated or not any(one.doubt for one in seen)):
                    return best[0].layout
            seen += rivals
        grid = self.survey.grid
        cause = next((one.doubt for one in seen if one.doubt), "") or self._what_is_missing()
        found = "Its columns are" if grid.headed else "It has no header, so its columns are"
        found += f" {names_of(self.survey.columns)}" + _SPACES_ADVICE * (grid.delimiter == " ")
        raise Question(f"{grid.name}: {cause}. {found}", _answers(seen), COLUMN_ADVICE)

    def _what_is_missing(self) -> str:
        if self.unscored:
            return (
                f"cannot tell which columns say how the matches of {names_of(self.unscored)} ended "
                "(`forecast` and `simulate` take matches that are still to come with --fixtures)"
            )
        names = [column for column in self.survey.columns if column.kind == "name"]
        if opponents := [column for column in names if OPPONENTS.intersection(column.words)]:
            return f"{opponents[0].name} names the opponents, but no column says who played them: add one called Player"
        nameless = ", and no column holds the names of players" * all(len(column.values) < 3 for column in names)
        return f"cannot tell which columns say who played and who won{nameless}"

    def proposals(self) -> Iterator[list[Candidate]]:
        """Groups of rival layouts. Those in which the headings bear out the contents come first."""
        survey = self.survey
        if not survey.given.keys() & {"a", "b", "winner", "loser"}:
            yield [participant_candidate(survey, roles, Evidence.SURE) for roles in rows_of_teams(survey)]
        by_rows = len(survey.given.get("player", ())) == 1
        given = [] if by_rows else given_lineups(survey, self.marked)
        named = [] if by_rows else given or named_lineups(survey, self.marked)
        by_name = bool(named) and not holds_numbers(named[0].seats[0])
        if not (given or by_rows or by_name):
            refuse_standings(survey)
        self.unscored = named[0].seats if named else []
        for lineup in named:
            yield self._matches(lineup, by_contents=False, is_given=bool(given))
        if not given and (found := list(named_participants(survey))):
            # A column of opponents makes each row a match, unless an id gathers several rows into one.
            opposed = named or (not by_rows and any(found[0]["player"][0] in seats for seats in pools(survey)))
            has_places = any(len(column.values) > 2 and are_finishes(column) for column in found[0].get("rank", ()))
            sure = not opposed or "match" in found[0] or (has_places and not named)
            evidence = [Evidence.SURE if sure else Evidence.DOUBTFUL, *[Evidence.DOUBTFUL] * len(found)]
            yield [participant_candidate(survey, *one) for one in zip(found, evidence, strict=False)]
        for lineup in named:
            yield self._matches(lineup, by_contents=True, is_given=bool(given))
        if given or by_rows:
            return
        if by_name:
            seats = sorted(named[0].seats + self.unseated, key=lambda column: column.position)
            yield from self._by_contents(
                divisions(seats) if self.unseated or len(named[0].sides) > 2 else [], has_named=True
            )
        else:
            yield from self._by_contents(pooled_lineups(survey), has_named=bool(named))

    def _by_contents(self, pooled: list[LineUp], has_named: bool) -> Iterator[list[Candidate]]:
        survey = self.survey
        proven = [lineup for lineup in pooled if not lineup.weak]
        may_be_card = survey.needs_result and not has_named
        if may_be_card:
            yield list(picks(survey, self.marked))
        if may_be_card and proven:
            yield list(scorecards(survey, self.marked, beside_pool=True))
        matches: list[Candidate] = []
        for lineup in pooled:
            # Where the row has a result for each player alone, nothing speaks for two teams.
            matches += self._pooled_matches(replace(lineup, in_halves=False) if matches else lineup)
        yield matches
        self.unscored = self.unscored or [seat for lineup in proven[:1] for seat in lineup.seats]
        found = participants_by_contents(survey) if survey.needs_result else []
        yield [participant_candidate(survey, one, Evidence(_is_plain(one) and not proven)) for one in found]
        if may_be_card and not proven:
            yield list(scorecards(survey, self.marked, beside_pool=False))
        # With no result anywhere, the sides may stand in the order of finishing.
        teams = [lineup for lineup in pooled if len(lineup.sides) == 2 and lineup.family == "a"]
        if teams and not has_named and not matches and not (teams[0].weak and survey.grid.headed):
            yield [match_candidate(self._finder(LineUp("winner", teams[0].sides)), Ending({}, Evidence.DOUBTFUL))]

    def _finder(self, lineup: LineUp) -> EndingFinder:
        return EndingFinder(self.survey, self.marked, lineup)

    def _by_headings(self, lineup: LineUp) -> tuple[EndingFinder, Ending | None]:
        finder = self._finder(lineup)
        ending = finder.by_headings() if self.survey.needs_result else Ending({})
        if ending is None and lineup.family == "first":
            return self._finder(replace(lineup, family="winner")), Ending({})
        return finder, ending

    def _pooled_matches(self, lineup: LineUp) -> list[Candidate]:
        finder, ending = self._by_headings(lineup)
        if ending and only_two_win(finder, ending, _MANY_ROWS):
            return []
        endings = cross_checked(finder, ending) if ending else endings_by_contents(finder)
        if lineup.in_halves:
            endings = [one if one.settles_sides else with_halves_judged(finder, one) for one in endings]
        if lineup.weak and self.survey.grid.headed:
            # Columns with no names in common are sides only if the result leaves no doubt of it.
            proving = [
                one for one in endings if one.evidence == Evidence.SURE or (one.evidence and "winner" in one.roles)
            ]
            too_short = len(lineup.seats[0].cells) < 5
            endings = proving or [replace(one, evidence=Evidence.DOUBTFUL) for one in endings if too_short]
        if endings and (skipped := skipped_between(self.survey, lineup, columns_of(endings[0].roles))):
            doubt = f"{names_of(skipped)} may be players too, or each heading may be the name of a player"
            return [replace(match_candidate(finder, replace(endings[0], doubt=doubt)), answers=[])]
        return [match_candidate(finder, one) for one in endings]

    def _matches(self, lineup: LineUp, by_contents: bool, is_given: bool) -> list[Candidate]:
        finder, ending = self._by_headings(lineup)
        if ending and only_two_win(finder, ending, _MANY_ROWS):
            return []
        if ending:
            endings = cross_checked(finder, ending)
        elif (insisted := finder.insisted()) or by_contents:
            endings = endings_by_contents(finder)
            if insisted and not any(one.evidence == Evidence.SURE for one in endings):
                endings = [insisted]
        else:
            return []
        doubt = next((one.doubt for one in endings if one.doubt), "")
        found = [match_candidate(finder, replace(one, doubt=doubt)) for one in endings]
        if is_given or not found:
            return found
        used = [column for column in self.survey.columns if column.name in found[0].layout.used()]
        self.unseated = self.unseated or unseated(self.survey, lineup, used)
        if not self.unseated:
            return found
        doubt = f"{names_of(lineup.seats)} are not the only columns of players: there is also {names_of(self.unseated)}"
        if any(f"{column.name}.1" in self.survey.grid.head for column in columns_of(endings[0].roles)):
            raise FileError(
                f"{self.survey.grid.name}: {doubt}. Tables that stand side by side must go one below the other"
            )
        return [replace(one, evidence=Evidence.DOUBTFUL, doubt=doubt) for one in found]
