"""Checks the result that the headings name against what the rest of the row says."""

from dataclasses import replace

from prowess.files.layout.contents import endings_by_contents, first_scores
from prowess.files.layout.endings import Ending, EndingFinder, Evidence, scores_by_points
from prowess.files.layout.survey import names_of
from prowess.files.values.numbers import parse_place
from prowess.files.values.results import named_side, winners_name
from prowess.files.words import OPPONENTS


def cross_checked(finder: EndingFinder, ending: Ending) -> list[Ending]:
    """The ending as the other columns bear it out, or else the endings between which they leave a doubt."""
    if finder.lineup.family == "winner":
        return [ending]
    if not finder.two:
        return _against_places(finder, ending)
    if "winner" in ending.roles or ending.score_side:
        return [ending]
    if _is_for_the_second_side(finder, ending):
        return [replace(ending, score_side=1)]
    return [ending] if finder.given.keys() & {"score", "points"} else [ending, *_rivals(finder, ending)]


def _against_places(finder: EndingFinder, ending: Ending) -> list[Ending]:
    """Places say more than a winner does. Those that the winners seldom head are seats or a league's ranks."""
    if "winner" not in ending.roles or finder.given.keys() & {"winner", "rank"} or not (places := finder.places()):
        return [ending]
    winner, headed = ending.roles["winner"][0], []
    for row, text in enumerate(winner.cells):
        named = [n for n, side in enumerate(finder.sides) if winners_name(text) in [seat.cells[row] for seat in side]]
        side = named[0] if named else named_side(text, finder.side_words)
        if text and side is not None:
            headed.append(parse_place(places[side].cells[row]) == 1)
    if 2 * sum(headed) <= len(headed):
        return [ending]
    by_places = Ending({"rank": places})
    if all(headed):
        return [by_places]
    doubt = f"{winner.name} does not always name the player who is first in {names_of(places)}"
    return [replace(one, doubt=doubt) for one in (by_places, ending)]


def _is_for_the_second_side(finder: EndingFinder, ending: Ending) -> bool:
    """Whether 1 or W is a win for the visitor, whose column stands first. The points or a heading must show it."""
    first, second = [side[0] for side in finder.sides]
    score = ending.roles.get("score", [])
    if len(score) != 1 or ending.result_words or first.position < second.position or "a" in finder.given:
        return False
    if not all(result.score is not None and not result.points for result in score[0].results if not result.left_out):
        return False
    points = ending.roles.get("points")
    if points and not finder.survey.options.lower_wins:
        return _go_against(first_scores(finder, ending), scores_by_points(points))
    return finder.lineup.family != "own" and not OPPONENTS.isdisjoint(first.words)


def _go_against(stated: list[float | None], by_points: list[float | None]) -> bool:
    contrary = [one != other for one, other in zip(stated, by_points, strict=False) if {one, other} <= {0, 1}]
    return len(contrary) > 3 and sum(contrary) >= 0.95 * len(contrary)


def _rivals(finder: EndingFinder, ending: Ending) -> list[Ending]:
    roles = ending.roles
    by_points = scores_by_points(roles["points"]) if "points" in roles else []
    score = roles["score"][0] if "score" in roles else None
    stated = [result.score for result in score.results] if score else by_points
    # A column of 0 and 1 that goes against the points may number the winning side.
    numbers_sides = score and score.kind == "number" and score.key != "score" and _go_against(stated, by_points)
    if score and numbers_sides and not finder.survey.options.lower_wins:
        return [Ending({"points": roles["points"], "score": []}, doubt=f"{score.name} goes against the points")]
    if len(stated) < 4 or 0 in stated:
        return []
    # The score may give the winner's figure first, while a column with an unknown heading names the winner.
    winners = [one for one in endings_by_contents(finder) if one.evidence and "winner" in one.roles]
    winners = [one for one in winners if one.roles["winner"] != roles.get("score")]
    return [replace(one, evidence=Evidence.SURE) for one in winners if 0 in first_scores(finder, one)]
