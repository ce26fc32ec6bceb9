"""Stops a reading that other columns of the sheet speak against."""

from prowess.errors import FileError
from prowess.files.roles import Roles, listing, option
from prowess.files.sheet import Sheet
from prowess.files.sides import holds_names, is_mate
from prowess.files.words import is_known, marks, words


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


def doubles_advice(sides: list[list[str]]) -> str:
    seats = [side[0] for side in sides]
    return f"For doubles, give {option('a', seats[:2])} {option('b', seats[2:])}"
