"""Completes a proposal of players and results to a whole layout, with the evidence for it."""

from dataclasses import dataclass
from typing import Any

from prowess.files.layout.details import counting_down, details, remarks
from prowess.files.layout.endings import Ending, EndingFinder, Evidence
from prowess.files.layout.grouping import are_duels, doubt_about
from prowess.files.layout.marks import Rest, id_columns
from prowess.files.layout.model import Layout
from prowess.files.layout.survey import Column, Roles, Survey, columns_of, names_of
from prowess.files.values.results import named_side
from prowess.files.words import CELL_WORDS
from prowess.model.errors import FileError


@dataclass(frozen=True)
class Candidate:
    layout: Layout
    evidence: Evidence
    answers: list[dict[str, Any]]
    """The options with which a user asks for this layout, or for a variant of it."""
    doubt: str = ""


def match_candidate(finder: EndingFinder, ending: Ending) -> Candidate:
    survey, lineup = finder.survey, finder.lineup
    if survey.given.get("played") or survey.given.get("party") or survey.options.stats:
        raise FileError("--stats, --column played and --column party need a file with a row for each participant")
    quits = _quits(finder)
    taken = lineup.seats + columns_of(ending.roles) + list(quits.values())
    roles = ending.roles | details(survey, taken, lineup.family)
    if _holds_series(finder, roles):
        roles["id"] = roles.pop("match")
    first, second = [side[0] for side in lineup.sides[:2]]
    layout = _layout(
        survey,
        roles,
        [seat.words for seat in lineup.seats],
        taken,
        sides=tuple(tuple(column.name for column in side) for side in lineup.sides),
        family=lineup.family,
        quits={side: column.name for side, column in quits.items()},
        score_side=ending.score_side,
        score_is_flag=ending.score_is_flag,
        result_words=ending.result_words,
        side_words=finder.side_words,
        second_side_first=_second_side_first(finder, roles),
        may_mirror=lineup.family == "own" or _has_mirror_rows(first, second, roles),
        team_separator=survey.options.team_separator,
    )
    columns: dict[str, list[str]] = layout.as_option() | {role: [] for role, own in ending.roles.items() if not own}
    answers = [{"columns": columns}]
    doubt = ending.doubt or ("" if ending.settles_sides else lineup.doubt)
    if "points" not in survey.given and _count_matches(points := ending.roles.get("points", []), "date" in roles):
        doubt = f"{names_of(points)} may count many matches, and ratings need a row for each match"
    stated = ending.roles.get("winner", [])
    scores = [column for column in survey.free if column.says("points")]
    if not survey.needs_result and len(lineup.sides) == 4 and len(scores) == 2 and "player" not in survey.given:
        doubt = f"there are two scores, so {names_of(lineup.seats)} may be two teams"
    elif only_two_win(finder, ending):
        doubt = f"{stated[0].name} is always 1 or 2, so {names_of(lineup.seats)} may be two teams"
    elif stated and "winner" not in survey.given and finder.two and _is_flag_or_side(finder, stated[0]):
        doubt = f"in {stated[0].name}, 1 may say that the first side won, or 0 may be its number"
        columns = {"a": columns["a"], "b": columns["b"], "score": columns["winner"]}
        answers = [{"columns": columns}]
    either_way = any(set(column.values) == {"0", "1"} for column in roles.get("score", stated)[:1])
    if either_way and "a" in columns and (doubt or not ending.evidence):
        answers.append({"columns": columns | {"a": columns["b"], "b": columns["a"]}})
    return Candidate(layout, Evidence.DOUBTFUL if doubt else ending.evidence, answers, doubt)


def _holds_series(finder: EndingFinder, roles: Roles) -> bool:
    """Whether each row is plainly a whole game, and the match's id gathers several, such as its maps or boards."""
    if "match" not in roles or "match" in finder.given or finder.lineup.family == "own":
        return False
    ids = [text for text in roles["match"][0].cells if text]
    whole = "points" in roles or finder.lineup.family in ("home", "white", "winner")
    return whole and len(ids) > 9 and len(set(ids)) < 0.7 * len(ids)


def _is_flag_or_side(finder: EndingFinder, winner: Column) -> bool:
    return set(winner.values) == {"0", "1"} and "0" not in {*finder.names, *finder.side_words}


def only_two_win(finder: EndingFinder, ending: Ending, fewest_rows: int = 0) -> bool:
    """Whether the winner among four seats is always called 1 or 2, as the winner of two teams would be."""
    if len(finder.sides) != 4 or "winner" not in ending.roles or finder.given.keys() & {"winner", "player"}:
        return False
    winner = ending.roles["winner"][0]
    said = {None if text in finder.names else named_side(text, finder.side_words) for text in winner.values}
    return said <= {0, 1} and len(winner.cells) >= fewest_rows


def _count_matches(points: list[Column], dated: bool) -> bool:
    """Whether the columns hold more wins than the games or frames of one match usually come to."""
    most = 20 if dated else 5
    return any(
        {"win", "wins"}.intersection(column.words) and max(column.figures, default=0) > most for column in points
    )


def _second_side_first(finder: EndingFinder, roles: Roles) -> bool:
    """A score such as 3-1 follows the order of the columns, unless each side's own points show another."""
    first, second = [side[0] for side in finder.sides[:2]]
    if finder.lineup.family in ("a", "own", "winner") or first.position < second.position:
        return False
    if finder.two and "points" in roles and (score := roles.get("score")):
        rows = list(zip(score[0].results, *[column.numbers for column in roles["points"]], strict=True))
        return sum((one.points == (b, a)) - (one.points == (a, b)) for one, a, b in rows) >= 0
    # A program that sorts its fields by name puts away before home, and means nothing by it.
    names = [column.name for column in finder.survey.columns]
    return len(names) < 5 or names != sorted(names)


def _quits(finder: EndingFinder) -> dict[int, Column]:
    marked = reversed(list(finder.of_one_side("quit")))
    quits = {side: column for side, column in marked if "quit" in column.words or column.holds_flags()}
    for side, role in enumerate(("quit_a", "quit_b")):
        if role in finder.given:
            quits.pop(side, None)
            quits |= dict(zip([side], finder.given[role], strict=False))
    return quits


def _has_mirror_rows(first: Column, second: Column, roles: Roles) -> bool:
    """Whether, over several days or rounds, nearly every pairing comes again with its sides swapped."""
    when = [column.cells for column in roles.get("date", []) + roles.get("round", [])]
    rows = set(zip(first.cells, second.cells, *when, strict=True))
    mirrored = sum((b, a, *rest) in rows for a, b, *rest in rows)
    return len(rows) >= 30 and len({row[2:] for row in rows}) > 2 and mirrored >= 0.9 * len(rows)


def participant_candidate(survey: Survey, roles: Roles, evidence: Evidence) -> Candidate:
    player, results = roles["player"], {text for column in roles.get("score", ()) for text in column.cells}
    # Winners may be ticked, and the others left blank.
    ticked = len(results) == 2 and "" in results and results - {""} <= CELL_WORDS["yes"] | CELL_WORDS["win"] | {"1"}
    layout = _layout(
        survey,
        roles | {"stats": survey.resolve(list(survey.options.stats))},
        [player[0].words if len(player) == 1 else ("name",)],
        [],
        result_words={text: float(bool(text)) for text in results if ticked},
        in_pairs=are_duels(survey, roles),
        team_separator=survey.options.team_separator,
    )
    if found := doubt_about(survey, roles):
        doubt, match = found
        return Candidate(layout, Evidence.DOUBTFUL, [{"columns": {"match": match}}], doubt)
    return Candidate(layout, evidence, [{"columns": layout.as_option()}])


def _layout(survey: Survey, roles: Roles, names: list[Rest], taken: list[Column], **fields: Any) -> Layout:
    used = taken + columns_of(roles)
    free = [column for column in survey.free if column not in used or column in roles.get("side_ids", ())]
    ids = survey.given.get("player_id", [] if "mates" in roles else id_columns(names, free))
    if ids and len(ids) != len(names):
        raise FileError(f"--column player_id needs a column for each of the {len(names)} columns of players")
    columns = {role: tuple(column.name for column in own) for role, own in (roles | {"player_id": ids}).items() if own}
    noted = tuple(remarks(survey, used + ids, roles))
    return Layout(columns, remarks=noted, counting_down=counting_down(survey, roles), **fields)
