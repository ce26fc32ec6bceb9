"""Proposes layouts in which a row is one participant of a match."""

from collections.abc import Iterator
from itertools import pairwise, product

from prowess.files.layout.contents import stay_with_players
from prowess.files.layout.details import details
from prowess.files.layout.grouping import are_duels, are_matches, in_runs, match_keys, rows_by, settles, tell_apart
from prowess.files.layout.pools import pools
from prowess.files.layout.survey import Column, Roles, Survey, columns_of, holding
from prowess.files.values.numbers import parse_finish, parse_number, parse_place
from prowess.files.values.results import VENUES
from prowess.files.words import NOUN_LISTS, NOUNS, OPPONENTS, marks
from prowess.model.errors import FileError


def named_participants(survey: Survey) -> Iterator[Roles]:
    """The layout whose column of players the user or a heading names, and then its variants."""
    if not (player := _player(survey)):
        return
    roles = {"player": player} | (_finish(survey, player) if survey.needs_result else {})
    for role in ("team", "quit", "guest", "party"):
        roles[role] = survey.find(role, columns_of(roles))
    roles["team"] = roles["team"] or survey.find("venue", columns_of(roles), lambda one: one.holds(VENUES.get, 1))
    is_share = holding(lambda text: (share := parse_number(text)) is not None and 0 <= share <= 1)
    roles["played"] = survey.find("played", columns_of(roles), is_share)
    if survey.needs_result and not roles.keys() & {"rank", "score", "points", "strokes"}:
        names = {text for column in player + roles["team"] for text in column.values}
        if not (winner := survey.find("winner", columns_of(roles), holding(names.__contains__))):
            return
        roles["winner"] = winner
    roles |= details(survey, columns_of(roles), None)
    if "match" not in roles:
        repeating_ids = [column for column in survey.headed(["id"]) if len(set(column.cells)) < len(column.cells)]
        roles["gathering"] = survey.find("gathering", columns_of(roles)) or repeating_ids[:1]
    roles = {role: columns for role, columns in roles.items() if columns}
    if "match" not in {*roles, *survey.given} and not are_matches(match_keys(roles), roles):
        runs = [one for one in in_runs(survey, columns_of(roles)) if are_matches([*match_keys(roles), one], roles)]
        roles |= {"gathering": roles.get("gathering", []) + runs[:1]} if runs else {}
    if survey.needs_result and not {"team", "winner"} & {*roles, *survey.given} and not are_duels(survey, roles):
        roles |= {"team": teams[:1]} if (teams := _teams(survey, roles)) else {}
    yield roles
    if "match" in roles and not tell_apart(roles["match"], player):
        # A game may have several rounds or maps, in each of which everyone has a row.
        more = [one for one in survey.free if len(one.values) < 30 and tell_apart([*roles["match"], one], player)]
        yield from (roles | {"match": [*roles["match"], one]} for one in more[:2] if one not in player)


def rows_of_teams(survey: Survey) -> Iterator[Roles]:
    """Each row may be a team, with a column for each member. Its match then has more rows, with other players."""
    match = survey.find("match", []) or survey.find("gathering", []) or survey.headed(["id"])
    if not match or len(groups := rows_by(match)) < 2 or min(map(len, groups[:-1])) < 2:
        return
    for seats in [survey.given["player"]] if "player" in survey.given else pools(survey)[:1]:
        players = [[name for seat in seats for row in rows if (name := seat.cells[row])] for rows in groups]
        finish = _finish(survey, seats)
        if len(seats) < 2 or not finish or any(len(set(names)) < len(names) for names in players):
            return
        # The boards of a match between clubs also have other players in each row, but each has its own result.
        if (score := finish.get("score")) and not all(
            sum(score[0].results[row].score or 0 for row in rows) == 1 for rows in groups[:-1]
        ):
            return
        result = columns_of(finish)[0]
        if marks(result.name) or any(one.says("points") and marks(one.name) for one in survey.columns):
            return
        roles = {"player": seats[:1], "mates": seats[1:]} | finish
        roles |= details(survey, columns_of(roles), None)
        yield roles if "match" in roles else roles | {"gathering": match}


def _teams(survey: Survey, roles: Roles) -> list[Column]:
    """Where several players win each match, the columns that have one name for the winners and others for the rest.

    Wins and losses themselves are the last resort: those who win together are a team, and so are those who lose.
    """
    keys, finish = roles.get("match") or match_keys(roles), roles.get("score") or roles.get("rank")
    if not keys or not finish:
        return []
    groups, won = rows_by(keys), [one.score == 1 for one in finish[0].results]
    winners = [own for rows in groups if (own := [row for row in rows if won[row]])]
    if 2 * sum(len(own) > 1 for own in winners) <= max(len(winners), 2):
        return []
    free = [column for column in survey.free if column.kind == "name" and column not in columns_of(roles)]
    united = [one for one in free if all(len({one.cells[row] for row in own}) == 1 for own in winners)]
    named = [one for one in united if settles([*keys, one], finish[0]) and not settles(keys, one)]
    return named or roles.get("score", [])


def _player(survey: Survey) -> list[Column]:
    """Of the columns whose headings speak of players, the first that names each once in a match."""
    halves = [survey.headed(NOUN_LISTS[half])[:1] for half in ("first_name", "last_name")]
    if all(halves) and "player" not in survey.given and not survey.headed(["player"]):
        return halves[0] + halves[1]
    usual, match = survey.find("player", []), survey.find("match", [])
    if "player" in survey.given or not match or (usual and usual[0].key != "agent" and tell_apart(match, usual)):
        return usual
    # In some games an agent is the character that a player picks.
    others = [one for one in survey.free if one.says("person") and one.kind == "name" and one not in usual]
    others = [one for one in others if tell_apart(match, [one]) and not one.says("group")]
    others.sort(key=lambda one: (one.cells.count(""), one.says("character")))
    return others[:1] if len(match[0].cells) > 3 and others else usual


def _finish(survey: Survey, player: list[Column]) -> Roles:
    """How each participant did: a place, a result, points or a time."""

    def is_own_result(column: Column) -> bool:
        """A column that is the same in all of a match's rows names the winner instead."""
        return column.holds_results() and not (match and settles(match, column))

    given, match = survey.given, survey.find("match", [])
    points = survey.find("points", player, holding(parse_finish))
    if not points and not given.get("rank") and not survey.headed(["rank"]):
        points = survey.under_own_name("points", player)
    rank: list[Column] = []
    if given.get("rank") or not given.keys() & {"points", "score"}:
        rank = survey.find("rank", player + points, holding(parse_place)) or survey.under_own_name("rank", player)
    if rank and rank[0].key == "result" and {0, 0.5}.intersection(rank[0].numbers):
        rank = []
    score: list[Column] = []
    if not given.get("points") and not given.get("rank"):
        used = player + points + rank
        worded = [one for one in survey.free if one.says("result") and one not in used and _holds_wins_and_losses(one)]
        score = survey.find("score", used, Column.holds_results) or survey.find("winner", used, is_own_result)
        score = score or ([] if rank or "score" in given else list(filter(is_own_result, worded))[:1])
    if rank and score:
        # A rank or position that the winners do not head is a league's, or a place on the field.
        places = [
            parse_place(text) for text, result in zip(rank[0].cells, score[0].results, strict=True) if result.score == 1
        ]
        rank, score = ([], score) if places.count(0) + places.count(1) < 0.9 * len(places) else (rank, [])
    # Those who did not finish a race often have no place, and DNF for a time.
    timed = not score and not points and (not rank or "" in rank[0].cells)
    strokes = survey.find("strokes", player + rank, holding(parse_finish)) if timed else []
    found = {"points": points, "rank": rank, "score": score, "strokes": strokes}
    return {role: columns for role, columns in found.items() if columns}


def are_finishes(column: Column) -> bool:
    """Whether the places run up or down in steps of one, as those of a match do and a league's ranks do not."""
    steps = [abs(later - earlier) for earlier, later in pairwise(filter(None, column.numbers))]
    return 2 * steps.count(1) > len(steps) and column.numbers.count(1) > 1


def _holds_wins_and_losses(column: Column) -> bool:
    scores = {result.score for result in column.results if not result.points}
    return {0, 1} <= scores and column.holds_results(0.9)


def refuse_standings(survey: Survey) -> None:
    """Standings have a row for each player, with tallies of wins and losses or a rating."""
    names = survey.find("player", []) or [column for column in survey.columns if column.kind == "name"][:1]
    if not names or survey.find("match", []) or any(names[0] in seats for seats in pools(survey)):
        return
    numeric = [column for column in survey.columns if column.kind == "number"]
    counted = [
        one for one in numeric if {"wins", "losses", "played"}.intersection(one.words) and not one.holds_results(1)
    ]
    tallies = {column for column in numeric if column.key in NOUNS["tally"]}.union(counted)
    # In any language, the games played are the sum of the wins, draws and losses that follow them.
    for at, width in product(range(len(numeric[:20])), (3, 4)):
        if len(run := numeric[at : at + width]) == width and len(run[0].cells) > 3 and _is_sum(run[0], run[1:]):
            tallies.update(run if not run[0].says("points") else ())
    rated = any({"elo", "rating", "mmr"}.intersection(column.words) for column in numeric)
    dates, gathering = details(survey, [], None).get("date"), survey.find("gathering", [])
    listed_once = tell_apart([], names) and len(names[0].values) > 1
    one_match = any(len(column.values) == 1 for column in dates or gathering)
    if (len(tallies) > 1 and (listed_once or not (dates or gathering))) or (listed_once and rated and not one_match):
        raise FileError(
            f"{survey.grid.name} is a table of standings, with one row for each player, and not of results.\n"
            "Give it as --start if it holds ratings to start from"
        )


def _is_sum(total: Column, parts: list[Column]) -> bool:
    rows = zip(*[column.numbers for column in (total, *parts)], strict=True)
    return all(whole == sum(number or 0 for number in others) for whole, *others in rows)


def participants_by_contents(survey: Survey) -> Iterator[Roles]:
    """A column of runs for the match, a column of names that come once in each, and a column that ranks them."""
    paired = [column for seats in pools(survey) for column in seats]
    for match in survey.given.get("match") or list(in_runs(survey, []))[:1]:
        rows = rows_by([match])
        others = [column for column in survey.free if column is not match and not survey.has_other_role(column)]
        varying = [one for one in others if 2 * sum(len({one.cells[r] for r in own}) > 1 for own in rows) > len(rows)]
        names = [column for column in varying if column.kind == "name" and len(column.values) < len(column.cells)]
        finishes: list[Roles] = [{"score": [column]} for column in varying if _decides_each(column, rows)]
        numeric = [one for one in varying if one.kind == "number" and not one.says("not_points")]
        for column in [] if finishes else numeric:
            has_first = all(1 in [column.numbers[row] for row in own] for own in rows[:-1])
            finishes.append({"rank" if has_first and not column.holds_results(1) else "points": [column]})
        players = [column for column in names if tell_apart([match], [column]) and column not in paired]
        # A player's own log has the opponents' names and that one player's results.
        players = [column for column in players if OPPONENTS.isdisjoint(column.words)]
        for player in ([column for column in players if column.says("person")] or players)[:3]:
            for finish in [one for one in finishes if not _describes(player, one)][:3]:
                roles, result = {"player": [player], "match": [match]} | finish, columns_of(finish)[0]
                sharing = [one for one in names if not tell_apart([match], [one]) and settles([match, one], result)]
                roles["team"] = survey.given.get("team", (_teams(survey, roles) or sharing)[:1])
                yield details(survey, columns_of(roles), None) | {role: one for role, one in roles.items() if one}


def _describes(player: Column, finish: Roles) -> bool:
    return "points" in finish and stay_with_players([[player]], finish["points"])


def _decides_each(column: Column, matches: list[list[int]]) -> bool:
    """Whether nearly every match has winners and losers, or else is drawn by all."""
    scores = [{column.results[row].score for row in rows} - {None} for rows in matches]
    sound = sum(own in ({0, 1}, {0.5}, set()) for own in scores[:-1])
    return _holds_wins_and_losses(column) and sound >= 0.9 * len(scores[:-1])
