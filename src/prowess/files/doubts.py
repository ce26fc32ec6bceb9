"""What else in a sheet speaks against the first reading of its columns."""

from prowess.files.cells import mostly
from prowess.files.results import OWN_RESULTS, parse_result
from prowess.files.roles import Roles, listing, option
from prowess.files.sheet import Sheet
from prowess.files.sides import Sides, holds_names, is_mate
from prowess.files.words import is_known, marks, words
from prowess.model.errors import FileError


def check_all_play(sheet: Sheet, roles: Roles) -> None:
    """Columns of further players mean doubles or a second table, and neither may be dropped."""
    seats = [column for side in roles.sides for column in side]
    rows = list(zip(*map(sheet.sample, seats), strict=True))
    names = {name for row in rows for name in row} - {""}

    def plays(column: str) -> bool:
        opponent = "opponent" in words(column) and is_known(column) and "player" in words(seats[0])
        if not any(is_mate(sheet, column, seat) for seat in seats):
            if not (is_known(column) and marks(column) and holds_names(sheet, column)):
                return False
            if names.isdisjoint(sheet.sample(column)) and not (opponent and roles.family == "1"):
                return False
        # A column that repeats a player of its row names a winner, a loser or the like.
        return not any(text and text in row for text, row in zip(sheet.sample(column), rows, strict=True))

    used = roles.used()
    if others := [column for column in sheet.columns if column not in used and plays(column)]:
        first, second = ("winner", "loser") if roles.family == "winner" else ("a", "b")
        raise FileError(
            f"{sheet.name}: {listing(seats)} are not the only columns of players: there is also {listing(others)}. "
            f"Name each side's with --column {first}=NAME,NAME --column {second}=NAME,NAME, or those who each play "
            "alone with --column player=NAME,NAME,NAME. Tables that stand side by side must go one below the other"
        )


def says_lost(sheet: Sheet, column: str) -> bool:
    """Whether the column holds words such as Won and Lost, which need somebody's point of view."""
    texts = sheet.distinct(column)
    return "lost to" in texts or (
        not {"l", "loss", "lost", "lose"}.isdisjoint(texts) and mostly(texts, OWN_RESULTS.__contains__)
    )


def keeper(sheet: Sheet, sides: Sides) -> str | None:
    """The one player who is in every match, now on this side and now on that: the log is likely their own."""
    rows = [row for row in zip(*[sheet.sample(side[0]) for side in sides], strict=True) if all(row)]
    always = set.intersection(*map(set, rows)) if len(rows) > 3 else set()
    return always.pop() if len(always) == 1 and len({row.index(*always) for row in rows}) > 1 else None


def whose_results(sheet: Sheet, column: str, player: str, first: str) -> FileError:
    return FileError(
        f"{sheet.name}: {column} may say how {first} fared, or how {player!r} did, who is in every match. For {first}, "
        f"give {option('score', [column])}. Otherwise add a column Winner with the winner's name, or 'draw'"
    )


def winners_first(sheet: Sheet, columns: list[str]) -> bool:
    """Whether there is a column of scorelines that never starts with the lower figure."""
    outcomes = [parse_result(text, {}) for column in columns for text in sheet.distinct(column)]
    scores = {outcome.score for outcome in outcomes if outcome}
    return 1 in scores and 0 not in scores


def are_two_scorelines(sheet: Sheet, columns: list[str]) -> bool:
    """Whether each side's column holds a pair of its own, such as 1-12 in hurling, and not the other's reversed."""
    outcomes = [[parse_result(text, {}) for text in sheet.sample(column)[:20]] for column in columns[:2]]
    pairs = [[one.points for one in row if one and one.points] for row in zip(*outcomes, strict=True)]
    return any(len(row) == 2 and row[0] != row[1][::-1] for row in pairs)


def doubles_advice(sides: Sides) -> str:
    seats = [side[0] for side in sides]
    return f"For doubles, give {option('a', seats[:2])} {option('b', seats[2:])}"
