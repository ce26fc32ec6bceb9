"""PGN, with python-chess as the oracle, and TRF."""

import gzip
import io

import chess.pgn
import pytest

from prowess.model.errors import FileError
from tests.files.reading import column, dates, notes, played, read_with, seats

SIGNS = {"1-0": ">", "0-1": "<", "1/2-1/2": "="}


def game(white="ann", black="ben", result="1-0", moves="1. e4 e5", **tags):
    pairs = {"Event": "Club", "Date": "????.??.??", "White": white, "Black": black, "Result": result} | tags
    return "".join(f'[{tag} "{value}"]\n' for tag, value in pairs.items()) + f"\n{moves} {result}\n\n"


def oracle(text):
    stream = io.StringIO(text, newline=None)
    headers = iter(lambda: chess.pgn.read_headers(stream), None)
    return [f"{one['White']} {SIGNS[one['Result']]} {one['Black']}" for one in headers if one["Result"] in SIGNS]


GAMES = game() + game("Roy, Chloé", "ann", "1/2-1/2") + game(result="*") + game("ben", "ann", "0-1", moves="")
INNER = game("no", "body")


@pytest.mark.parametrize(
    "text",
    [
        GAMES,
        GAMES.replace("\n", "\r\n"),
        GAMES.replace("\n", "\r"),
        GAMES.replace('[Event "Club"]\n', ""),
        "%escape\n" + GAMES,
        GAMES.replace('"ann"]', '"ann"] '),
        GAMES.replace('"ann"]\n', '"ann"] [WhiteElo "1500"]\n'),
        GAMES + game("cy").replace("[", "  [").replace("]\n", "]  \n") + GAMES,
        GAMES + game('The \\"Rook\\"', Round="3", WhiteTitle="GM") + GAMES,
        GAMES + game(moves='1. e4 { "best", he said, "by test" }\ne5') + GAMES,
        GAMES + game(moves="1. e4 {\n[%clk 0:03:00] } e5 ; {\n2. d4") + GAMES,
        GAMES + game(moves=f"1. e4 {{ as in\n\n{INNER} }} e5") + GAMES,
    ],
)
@pytest.mark.parametrize("large", [False, True])
def test_tags_agree_with_python_chess(reads, text, large):
    if large:
        long_game = game(moves="1. e4 e5 " * 40_000)
        text += long_game.replace("\n", "\r") if "\n" not in text else long_game
    assert played(reads(text.encode())) == oracle(text)


def test_many_blocks_agree_with_python_chess(reads):
    text = "".join(game(f"p{n}", "ben", moves="1. e4 { fine } e5\n" * 150) for n in range(3500))
    assert played(reads(gzip.compress(text.encode(), 1))) == oracle(text)
    with pytest.raises(FileError, match=f"line {text.count(chr(10)) + 1}: White 'x'"):
        reads((text + game("x", "x")).encode())


def test_a_published_file_agrees_with_python_chess(shared):
    path = shared / "files/public/lichess_chess960.pgn"
    assert set(played(read_with(path, exact_names=True))) == set(oracle(path.read_text("utf-8")))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1", "utf-16"])
def test_encodings(reads, encoding):
    assert played(reads(GAMES.encode(encoding))) == oracle(GAMES)


def test_looser_pgn(reads):
    text = '[Event "x"] [White "The \\"Rook\\""] [Black "ben"] [Result "1-0"]\n1. e4 1-0\n' + game("cy")
    assert played(reads(text.encode())) == ['The "Rook" > ben', "cy > ben"]


def test_dates_leavers_and_repeats(reads):
    address = {"Site": "https://lichess.org/abcd1234", "UTCDate": "2024.03.02", "UTCTime": "18:30:00"}
    text = game(Date="2024.03.??", Site="Paris") + game(Termination="Abandoned", **address) * 2 + game(Site="Paris")
    reading = reads(text.encode())
    assert dates(reading) == ["2024-03-01 00:00", "2024-03-02 18:30", None]
    assert seats(reading, "quit") == [False, False, False, True, False, False]


def test_any_tag_may_be_the_context(reads):
    reading = reads(game(TimeControl="180+2").encode(), columns={"context": "timecontrol"})
    assert column(reading, "context") == ["180+2"]


def trf(*players, rounds=""):
    lines = [f"001 {n:4}      {name:<77}{'  '.join(games)}" for n, (name, *games) in enumerate(players, 1)]
    return "\r\n".join(["012 Club night", "042 2024/03/01", f"{'132':<91}{rounds}", *lines]).encode()


def test_trf(reads):
    players = [
        ("Roy, Chloé", "   2 w 1", "   3 b =", "0000 - H"),
        ("ben", "   1 b 0", "0000 - U", "   3 w +"),
        ("cy", "0000 - Z", "   1 w =", "   2 b -"),
    ]
    reading = reads(trf(*players, rounds="24/03/02  24/03/09  24/03/16"))
    assert played(reading) == ["Roy, Chloé > ben", "cy = Roy, Chloé"]
    assert dates(reading) == ["2024-03-02 00:00", "2024-03-09 00:00"]
    assert "3 with a bye, 1 won by walkover" in notes(reading)
    assert dates(reads(trf(*players))) == ["2024-03-01 00:00"] * 2


def test_trf_lines_that_disagree(reads):
    with pytest.raises(FileError, match=r"line 4: Result '1 here but 1 on line 5'"):
        reads(trf(("ann", "   2 w 1"), ("ben", "   1 b 1")))
    with pytest.raises(FileError, match="player 2 does not list this game"):
        reads(trf(("ann", "   2 w 1"), ("ben", "0000 - U")))


def test_a_fide_id_is_one_player_through_all_files(reads):
    def event(name, fide_id):
        return trf((f"{name:<43}{fide_id:>11}", "   2 w 1"), ("ben", "   1 b 0"))

    assert (
        played(reads(event("Roy, C", 77), event("Roy, Chloé", 77), event("Roy, Chloé", 77))) == ["Roy, Chloé > ben"] * 3
    )
    assert played(reads(event("Jo", 77), event("Jo", 88))) == ["Jo (77) > ben", "Jo (88) > ben"]


@pytest.mark.parametrize(
    "text",
    [
        game().replace('[White "ann"]', '[\nWhite\n"ann"\n]'),
        game().replace('"]\n', '"] {a [White "note"]}\n'),
        game().replace('"]\n', '"] ; a note\n'),
        game().replace('"]\n[', '"][').replace(' "', '"'),
        game(Date="????.03.02"),
    ],
)
def test_all_that_the_standard_allows(reads, text):
    reading = reads((text * 2).encode())
    assert (played(reading), dates(reading)) == (["ann > ben"] * 2, [None] * 2)


def test_games_with_no_moves_and_no_result_after_their_tags(reads):
    assert played(reads((game() + game("cy")).replace("\n1. e4 e5 1-0\n", "").encode())) == ["ann > ben", "cy > ben"]


def test_a_first_accent_far_into_the_file(reads):
    text = game(moves="1. e4 e5 " * 500_000) + game("Jürgen Müller")
    assert played(reads(text.encode("latin-1")))[1] == "Jürgen Müller > ben"
