"""What a cell says about how a match between two sides ended."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from prowess.files.values.cells import NO_VALUE
from prowess.files.values.numbers import parse_number
from prowess.files.words import CELL_WORDS, LISTS, NOUNS, PLAYER_NOUNS, is_mark, words

UNPLAYED, CALLED_OFF, BYE, WALKOVER = "with no result", "called off", "with a bye", "won by walkover"

DRAWS = CELL_WORDS["draw"]
RESULT_WORDS = {
    word: score for name, score in (("win", 1.0), ("draw", 0.5), ("loss", 0.0)) for word in CELL_WORDS[name]
}
"""Words for how a side fared, and its score."""
VENUES = {word: sign for name, sign in (("home", 1), ("neutral", 0), ("away", -1)) for word in CELL_WORDS[name]}
"""Words for whether the side named first is at home (1), away (-1) or neither."""

_UNPLAYED = (
    r"[-?*:_ ]*|vs?\.?|tb[acd]|p ?- ?p|ppd|postp\w*\.?|scheduled|timed|upcoming|pending|unplayed|adjourned|fixture|"
    r"not (?:yet )?(?:played|started)|ns|live|in.progress|in.play"
)
_CALLED_OFF = r"cancell?ed|canc\.?|void|no ?(?:result|start|contest)|aborted|annulled"
_WALKOVER = r"w[/.]?o\.?|walk.?over|[-+] ?[-:/] ?[-+]|.*\b(?:w/o|walk.?over)\b.*"
_FORFEIT = r"(?:[-01f:+ (]*)(?:ff?|forfeit\w*|def\.?|default\w*|kampflos)[-01f:+ )]*"
_NUMBER = r"(?:\d+ )?1/2|\d+(?:[.,]5)?|\d*\.\d+"
_PAIR = rf"({_NUMBER}) ?[-:x×] ?({_NUMBER})"


class CellResult(NamedTuple):
    score: float | None = None
    """For the first side."""
    points: tuple[float, float] | None = None
    left_out: str | None = None
    """Why the row is no match."""


def why_unplayed(text: str) -> str | None:
    """The reason that a status such as `Postponed` or `W/O` gives for leaving its row out."""
    reasons = {UNPLAYED: _UNPLAYED, CALLED_OFF: _CALLED_OFF, WALKOVER: _WALKOVER}
    return BYE if is_bye(text) else next((reason for reason in reasons if re.fullmatch(reasons[reason], text)), None)


def is_bye(text: str) -> bool:
    return text.strip("-*()[]<> ") in CELL_WORDS["bye"]


def parse_result(text: str, scores: Mapping[str, float] = RESULT_WORDS) -> CellResult | None:
    """What a plain text says, given the words that stand for a score; None if it is not understood."""
    if text in scores:
        return CellResult(scores[text])
    if len(text) > 200:
        return None
    if ":" not in text and (number := parse_number(text)) is not None:
        score = scores.get(f"{number:g}", number)
        return CellResult(score) if score in (0, 0.5, 1) else None
    if reason := UNPLAYED if text in NO_VALUE or text == "nan" else why_unplayed(text):
        return CellResult(left_out=reason)
    if re.fullmatch(_FORFEIT, text):
        return CellResult(left_out=WALKOVER)
    if text in ("abandoned", "nc"):
        return CellResult(left_out=CALLED_OFF)
    # A spreadsheet keeps '2-1 and ="2-1" from becoming dates.
    text = text.strip("'=\"")
    stated = re.sub(r" (?:wins?|won|victory)$|(?<=^[wld])[-/][wld]$|(?<=[a-z]{3}) \(.*\)$", "", text)
    return CellResult(scores[stated]) if stated in scores else _scoreline(text)


def _scoreline(text: str) -> CellResult | None:
    """`3-1`, `W 3:1`, `2-2 (aet)`, or sets, which give a result and no points."""
    text = re.sub(r"\([^)]*\)|\b(?:a\.?e\.?t|\d?ot|so|n\.? ?[ve]|ft|pens?)\b\.?", "", text).strip()
    stated = None
    if prefix := re.match(r"([wldt]),? ?(?=\d)", text):
        stated, text = RESULT_WORDS[prefix[1]], text[prefix.end() :]
    if pair := re.fullmatch(_PAIR, text):
        first, second = parse_number(pair[1]), parse_number(pair[2])
        if first is None or second is None:
            return None
        return CellResult(compared(first, second) if stated is None else stated, (first, second))
    if re.fullmatch(r"\d\d?/\d\d?(?:[ ,;]+\d\d?/\d\d?)+", text):
        text = text.replace("/", "-")
    sets = [re.fullmatch(r"\[?(\d{1,2})[-:](\d{1,2})\]?", part) for part in re.split("[ ,;/]+", text)]
    won = [compared(int(one[1]), int(one[2])) for one in sets if one]
    return CellResult(compared(sum(won), len(won) / 2)) if len(won) == len(sets) else None


def compared(first: float, second: float) -> float:
    """The score of the side with the first points."""
    return 0.5 if first == second else float(first > second)


def holds_sets(texts: list[str]) -> bool:
    return any(re.search(r"\d[-:]\d+(?:\(\d+\))?[ ,;/]+\[?\d+[-:]\d", text) for text in texts if " " in text)


def column_words(texts: Collection[str], heading: str = "") -> dict[str, float]:
    """What letters and numbers mean in a column, where its values together give them a meaning of their own."""
    numbers = {parse_number(text) for text in sorted(texts)[:100]} - {None}
    if 2 in numbers and numbers <= {1, 2} and DRAWS.intersection(texts):
        return {"2": 0.0}
    if -1 in numbers and numbers <= {1, 0, -1} and heading != "score":
        return {"0": 0.5, "-1": 0.0}
    if "lost to" in texts:  # Beside it, `def.` means defeated and not default.
        return dict.fromkeys(("def", "def.", "defeated", "d.", "bt"), 1.0)
    if {"resigned", "checkmated", "timeout"}.intersection(texts):  # Among ways to lose, `abandoned` is one more.
        return {"abandoned": 0.0}
    sets_won = [text for text in texts if re.fullmatch(r"\d/\d", text)]
    if len(sets_won) > 1 and len({max(text) for text in sets_won}) == 1:  # Among 2/0 and 2/1, 1/2 is no half.
        return {text: compared(int(text[0]), int(text[2])) for text in sets_won}
    if "x" in texts and "o" in texts:
        return {"x": 1.0, "o": 0.0}
    letters = {text for text in texts if len(text) == 1 and text.isalpha()}
    if len(letters) < 2 or letters <= RESULT_WORDS.keys():
        return {}
    sets = [dict(zip(one.split(), (1.0, 0.5, 0.0), strict=True)) for one in LISTS["result_letters"]]
    meanings = {tuple((letter, one[letter]) for letter in letters) for one in sets if letters <= one.keys()}
    return dict(meanings.pop()) if len(meanings) == 1 else {}


def named_side(text: str, side_words: Mapping[str, int]) -> int | None:
    """The side that `home`, `Team 2`, `model_a` or `White wins` means."""
    parts = words(text)
    if (whole := "".join(parts)) in side_words and not text.startswith("-"):
        return side_words[whole]
    said = [word for word in parts if word not in PLAYER_NOUNS | {"win", "wins", "won", "my", "is", "better"}]
    if len(said) == 1 and len(parts) > 1 and (is_mark(said[0]) or said[0] in NOUNS["colour"]):
        return side_words.get(said[0])
    return None


def winners_name(text: str) -> str:
    """The name in `Ann wins` or `India won by 5 runs`."""
    return re.sub(r"(?i) (?:wins|won)(?: by .*|!)?$", "", text)
