"""What a cell says about how a match between two sides ended."""

import re
from typing import NamedTuple

from prowess.files.cells import NO_VALUE, parse_number

UNPLAYED, BYE, WALKOVER = "with no result", "with a bye", "won by walkover"

_DRAWS = "d draw drawn drew tie tied t x = remis remise unentschieden nul empate tablas pareggio both neither both_bad"
_DRAWS += " bothbad equal even agreed repetition stalemate insufficient 50move timevsinsufficient"
_WINS = "w win won wins victory beat true yes y sieg"
_LOSSES = "l loss lost lose loses defeat false no n niederlage checkmated resigned timeout"
_BYES = ("bye", "spielfrei", "freilos", "half-point bye", "full-point bye", "not paired")

BYE_WORDS = ["bye", "frei", "paired"]
"""Every name for a bye holds one of these."""
DRAWS = frozenset([*_DRAWS.split(), "tie (bothbad)", "tie (both bad)", "a draw", "it was a draw", "both are bad"])
OWN_RESULTS = dict.fromkeys(_WINS.split(), 1.0) | dict.fromkeys(_LOSSES.split(), 0.0) | dict.fromkeys(DRAWS, 0.5)
OWN_RESULTS |= {"lost to": 0.0, "drew with": 0.5}
"""Words for how a side fared, and its score."""

_NOT_PLAYED = (
    r"[-?*:_ ]*|vs?\.?|tb[acd]|p ?- ?p|ppd|postp\w*\.?|cancell?ed|canc\.?|scheduled|timed|upcoming|pending|void|"
    r"unplayed|not (?:yet )?(?:played|started)|no ?(?:result|start|contest)|aborted|annulled|adjourned|fixture|"
    r"ns|live|in.progress|in.play"
)
_WALKOVER = r"w[/.]?o\.?|walk.?over|[-+] ?[-:/] ?[-+]|.*\b(?:w/o|walk.?over)\b.*"
_FORFEIT = r"(?:[-01f:+ (]*)(?:ff?|forfeit\w*|def\.?|default\w*|kampflos)[-01f:+ )]*"
_NUMBER = r"(?:\d+ )?1/2|\d+(?:[.,]5)?|\d*\.\d+"
_PAIR = rf"({_NUMBER}) ?[-:] ?({_NUMBER})"


class Outcome(NamedTuple):
    score: float | None = None
    """For the first side."""
    points: tuple[float, float] | None = None
    left_out: str | None = None
    """Why the row is no match."""


def why_unplayed(text: str) -> str | None:
    """The reason that a status such as `Postponed` or `W/O` gives for leaving its row out."""
    if is_bye(text):
        return BYE
    if re.fullmatch(_NOT_PLAYED, text):
        return UNPLAYED
    return WALKOVER if re.fullmatch(_WALKOVER, text) else None


def is_bye(text: str) -> bool:
    return text.strip("-*()[]<> ") in _BYES


def parse_result(text: str, words: dict[str, float]) -> Outcome | None:
    """What a plain text says, given the words that stand for a score; None if it is not understood."""
    if text in words:
        return Outcome(words[text])
    if len(text) > 200:
        return None
    if ":" not in text and (number := parse_number(text)) is not None:
        score = words.get(f"{number:g}", number)
        return Outcome(score) if score in (0, 0.5, 1) else None
    if reason := UNPLAYED if text in NO_VALUE else why_unplayed(text):
        return Outcome(left_out=reason)
    if re.fullmatch(_FORFEIT, text):
        return Outcome(left_out=WALKOVER)
    if text in ("abandoned", "nc"):
        return Outcome(left_out=UNPLAYED)
    # A spreadsheet keeps '2-1 and ="2-1" from becoming dates.
    text = text.strip("'=\"")
    stated = re.sub(r" (?:wins?|won|victory)$|(?<=^[wld])[-/][wld]$", "", text)
    return Outcome(words[stated]) if stated in words else _scoreline(text)


def _scoreline(text: str) -> Outcome | None:
    """`3-1`, `W 3:1`, `2-2 (aet)`, or sets, which give a result and no points."""
    text = re.sub(r"\([^)]*\)|\b(?:a\.?e\.?t|\d?ot|so|n\.? ?[ve]|ft|pens?)\b\.?", "", text).strip()
    stated = None
    if prefix := re.match(r"([wldt]),? ?(?=\d)", text):
        stated, text = OWN_RESULTS[prefix[1]], text[prefix.end() :]
    if pair := re.fullmatch(_PAIR, text):
        first, second = parse_number(pair[1]), parse_number(pair[2])
        if first is None or second is None:
            return None
        return Outcome(_compared(first, second) if stated is None else stated, (first, second))
    sets = [re.fullmatch(r"\[?(\d{1,2})[-:](\d{1,2})\]?", part) for part in re.split("[ ,;/]+", text)]
    won = [_compared(int(one[1]), int(one[2])) for one in sets if one]
    return Outcome(_compared(sum(won), len(won) / 2)) if len(won) == len(sets) else None


def _compared(first: float, second: float) -> float:
    return 0.5 if first == second else float(first > second)


def holds_sets(texts: list[str]) -> bool:
    return any(re.search(r"\d[-:]\d+(?:\(\d+\))?[ ,;/]+\[?\d+[-:]\d", text) for text in texts if " " in text)
