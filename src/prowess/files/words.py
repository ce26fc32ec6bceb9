"""The usual names of columns."""

import re
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FAMILIES = {
    "home": (
        "home h host hosts heim heimmannschaft local domicile casa thuis gospodarz gospodarze domaci mandante hemma",
        "away a v visitor visitors visiting vis road guest guests gast gastmannschaft auswarts visitante "
        "exterieur ospite trasferta fora uit gosc goscie hoste borta",
    ),
    "white": (
        "white w weiss blancs blanc blancas bianco wit biale bily brancas",
        "black b schwarz noirs noir negras nero zwart czarne cerny pretas",
    ),
    "a": tuple("abcdefgh"),
    "left": ("left", "right"),
    "1": tuple(
        f"{n} {word}" for n, word in enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight"], 1)
    ),
    "first": (
        "first winner gold",
        "second runnerup silver",
        "third bronze",
        *["fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"],
    ),
    "red": ("red r", "blue b"),
    "radiant": ("radiant", "dire"),
    "challenger": ("challenger", "defender challenged"),
    "winner": (
        "winner winners winning w win won victor sieger gewinner gagnant vainqueur ganador zwyciezca chosen",
        "loser losers losing l lose lost loss looser defeated verlierer perdant perdedor przegrany rejected",
    ),
    "own": ("own for my me you your", "opponent opp oppo opposition against vs versus gegner"),
    "x": ("x", "y"),
}
"""Ways to mark the sides, the likeliest first: for each side in turn, the words that mark it."""

PERSON = _set(
    "player players p user username name names nick nickname handle model fighter boxer driver rider athlete "
    "runner competitor participant contestant entrant agent bot engine person member members item wrestler "
    "horse golfer skier swimmer spieler joueur jugador giocatore gracz speler jogador zawodnik nom nombre"
)
GROUP = _set("team teams t tm side sides club squad pair mannschaft equipe equipo squadra druzyna")
FILLER = _set("id api fide full display tie tag abbr abbreviation code")
MEMBER = _set("partner mate teammate offense offence defense defence attack attacker striker goalie front back")
_POINTS = "sets frames legs score scores goals goal tore buts goles gols runs points pts point punkte vp"
POINTS = [*_POINTS.split(), "games", "g", "wins"]
"""The likeliest first."""
POINTS_FILLER = PERSON | GROUP | _set("final total ft full time fulltime scored won")
PLACE = _set("place rank ranks position pos placement finish")
QUIT = _set("quit quits left leaver disconnect disconnected abandoned")
RESULT = _set("result outcome win wins won winner score wl")

SINGLES = {
    "match": "match matchid playid gameid matchuid raceid contestid battleid fixtureid gameurl matchurl uuid",
    "id": "id link url",
    "gathering": "gameno gamenumber matchno matchnumber race racename raceno contest heat play record "
    "game gamename session table track circuit grandprix",
    "date": "date datetime utcdate dateutc gamedate matchdate dateplayed dategame datematch datum fecha data dato",
    "moment": "playedat playedon played timestamp tstamp ts at when day gameday startedat starttime start kickoff "
    "createdat created endtime endedat finishedat time",
    "time": "utctime timeutc time starttime kickoff kickofftime ko gametime matchtime start uhrzeit zeit heure "
    "hora godzina",
    "round": "round roundno roundnumber rnd rd runde ronde runda ronda matchday matchweek gameweek week wk "
    "spieltag jornada stage day",
    "event": "season year event eventid eventname tournament tourneyid tournamentid competition",
    "winner": "winner winners winnername winningteam winningside winnerteam teamwon winningplayer matchwinner "
    "wonby won victor sieger gewinner gagnant vainqueur ganador zwyciezca scorewinner winnerid preferred "
    "preference vote choice",
    "score": "score result ftr res outcome results finalresult matchresult gameresult fulltimeresult ft "
    "finalscore fulltime ftscore scoreft ergebnis resultat resultado risultato wynik vysledek uitslag "
    "wl win won iswinner",
    "draw": "draw tie isdraw istie drawn tied winnertie",
    "status": "status matchstatus gamestatus completed termination comment comments note notes remarks "
    "victorystatus result",
    "neutral": "neutral isneutral neutralsite neutralvenue neutralground neutralfield stadiumneutral",
    "venue": "venue homeaway ha location gamelocation wloc color colour side",
    "context": "context",
    "duration": "duration durations durationseconds durationsec gameduration matchduration",
    "player": "player playername name username user driver drivername athlete rider runner competitor "
    "participant contestant entrant fullname handle nickname nick horse golfer model agent bot spieler joueur "
    "jugador gracz playerid userid driverid athleteid accountid team teamname club teamid",
    "team": "team side teamid teamname teamno faction homeaway color colour",
    "rank": "positionorder place placement finish finishposition finishingposition finalposition position pos "
    "rank ranking placing standing platz pl result",
    "points": "points score pts total totalscore finalscore totalpoints vp goals punkte",
    "strokes": "strokes finishtime racetime nettime chiptime time seconds",
    "quit": "quit leaver left disconnected disconnect abandoned",
    "guest": "guest isguest",
}
"""For each role that one column serves, its names without spaces, the likeliest first."""

NAME_HALVES = ("firstname", "forename", "vorname", "name"), ("lastname", "surname", "nachname")
TALLIES = _set("p pld played games gp mp w wins won d draws drawn l losses lost")
LIKELY_CONTEXTS = _set("surface map mapname timecontrol timeclass speed mode gamemode variant")

_ABBREVIATIONS = {
    "fthg": "home goals",
    "ftag": "away goals",
    "hg": "home goals",
    "ag": "away goals",
    "gf": "goals for",
    "ga": "goals against",
    "pf": "points for",
    "pa": "points against",
    "runnerup": "runnerup",
    "visitorneutral": "visitor",
    "homeneutral": "home",
}
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]

_MARKS: dict[str, list[tuple[str, int]]] = {}
for _family, _sides in FAMILIES.items():
    for _side, _words in enumerate(_sides):
        for _word in _words.split():
            _MARKS.setdefault(_word, []).append((_family, _side))

_NOUNS = PERSON | GROUP | PLACE | QUIT | RESULT | {*POINTS, "id"}
_SINGLE_NAMES = _set(" ".join(SINGLES.values()))


class Mark(NamedTuple):
    """A column's name as that of one side, and what else the name says."""

    family: str
    side: int
    rest: tuple[str, ...]


@lru_cache(maxsize=4096)
def words(header: str) -> tuple[str, ...]:
    """`HomeTeam`, `home_team` and `HOMETEAM` are all ("home", "team")."""
    text = normalize("NFKD", header[:100].replace("ß", "ss").replace("ł", "l")).encode("ascii", "ignore").decode()
    text = re.sub(r"(?i)\b(10|[1-9])(?:st|nd|rd|th)(?![a-z])", lambda n: _ORDINALS[int(n[1]) - 1], text)
    text = re.sub(r"(?i)'s\b|^\s*(?:who(?: played(?: as)?)?|what) (?:was |is )?|\b(?:the|of) ", "", text)
    # What stands in brackets is a hint where it lists forms, or marks the side a second time.
    if (aside := re.fullmatch(r"(.+)\((.*)\)\W*", text)) and (
        re.search("[/,=]", aside[2]) or (any(map(is_mark, words(aside[1]))) and any(map(is_mark, words(aside[2]))))
    ):
        return words(aside[1])
    if (short := re.sub(r"[\W_]", "", text).lower()) in _ABBREVIATIONS:
        return tuple(_ABBREVIATIONS[short].split())
    found = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", text)
    if len(found) > 1 and short.isalpha() and (short in _NOUNS or short in _MARKS):
        return (short,)
    parts = [part for word in found for part in _unglued(word.lower())]
    # A nested field may repeat its parent's name, as in home_team.home_team_name.
    return tuple([part for at, part in enumerate(parts) if len(part) < 4 or part not in parts[:at]])


def _unglued(word: str) -> tuple[str, ...]:
    if word in _MARKS or word in _NOUNS or word in _SINGLE_NAMES or len(word) < 4:
        return (word,)
    for cut in range(len(word) - 1, 0, -1):
        head, tail = word[:cut], word[cut:]
        if (head in _MARKS and tail in _NOUNS) or (head in _NOUNS and tail in _MARKS):
            return head, tail
    return (word,)


def squashed(header: str) -> str:
    return "".join(words(header))


def is_mark(word: str) -> bool:
    return word in _MARKS or word.isdigit()


def marks(header: str) -> list[Mark]:
    """The sides that a name may stand for. In `team2_player1` and `away 1`, the other number is a member's."""
    parts = words(header)
    places = [place for place, word in enumerate(parts) if is_mark(word)]
    if not places:
        return []

    def weight(place: int) -> tuple[bool, bool, bool]:
        word = parts[place]
        spelt = len(word) > 2 and word not in FAMILIES["1"][0] + FAMILIES["1"][1]
        return word not in RESULT | QUIT, spelt, place > 0 and parts[place - 1] in GROUP

    # `winner 2` may be the second of the winners, or say whether side 2 won.
    return [
        Mark(family, side, parts[:place] + parts[place + 1 :])
        for place in sorted({max(places, key=weight), *[0] * (parts[0] in _MARKS.keys() & (RESULT | QUIT))})
        for family, side in ([("1", int(parts[place]) - 1)] if parts[place].isdigit() else _MARKS[parts[place]])
    ]


def is_known(header: str) -> bool:
    """Whether the text is one of the usual names of a column."""
    parts = words(header)
    if not parts or all(word.isdigit() for word in parts):
        return False
    return "".join(parts) in _SINGLE_NAMES or all(is_mark(word) or word in _NOUNS for word in parts)
