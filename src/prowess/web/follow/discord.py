"""A change as a message for a Discord channel, in which names stay plain text and nobody is pinged."""

import json
import re
from string import punctuation

import httpx

from prowess.model.names import printable
from prowess.queries.results import Change, FeedEntry, RatedMatch

_HOSTS = re.compile(r"(.+\.)?discord(app)?\.com")
_MAX_LENGTH = 2_000
"""Discord's limit on a message, in UTF-16 code units."""
_SUPPRESS_EMBEDS = 1 << 2

# A backslash makes Discord show any punctuation as it is. A space of no width after @ also keeps it from
# colouring @everyone as a mention.
_ESCAPES = str.maketrans({mark: f"\\{mark}" for mark in punctuation} | {"@": "\\@\u200b"})

_SENTENCES = {
    "create": "The ladder was created.",
    "import": "Matches were imported.",
    "void": "The match {match} was voided.",
    "restore": "The match {match} counts again.",
    "amend": "The match {match} was amended.",
    "ban": "{player} was banned.",
    "unban": "The ban on {player} was lifted.",
    "suspend": "A player was suspended.",
    "unsuspend": "A suspension was lifted.",
    "merge": "Two accounts were merged.",
    "unmerge": "A merge of two accounts was undone.",
    "rename": "{player} has a new display name.",
    "erase": "A player's name was erased.",
    "season": "A new season has begun.",
    "seed": "Starting ratings were set.",
    "switch": "All matches were rated again under new rules.",
    "upgrade": "All matches were rated again under new rules.",
    "configure": "The ladder's settings were changed.",
}


def is_discord(url: httpx.URL) -> bool:
    return _HOSTS.fullmatch(url.host) is not None


def confirming(url: httpx.URL) -> httpx.URL:
    """Without `wait`, Discord answers before it has saved a message, and does not say if that then fails."""
    return url.copy_set_param("wait", "true")


def discord_payload(entry: FeedEntry, decimals: int) -> bytes:
    if entry.result:
        pieces = _result(entry.result, decimals)
    else:
        sentence = _SENTENCES.get(entry.kind, "The ladder was changed.")
        pieces = [sentence.format(match=_plain(entry.match or ""), player=_plain(entry.player or "A player"))]
    message = {"content": _fitted(pieces), "allowed_mentions": {"parse": []}, "flags": _SUPPRESS_EMBEDS}
    return json.dumps(message).encode()


def _result(match: RatedMatch, decimals: int) -> list[str]:
    """Such as `Ann 1516 (+16) beat Ben 1484 (-16), 3–1`, in pieces between which it may be cut."""
    order = sorted(range(len(match.sides)), key=match.ranks.__getitem__)
    teams: list[list[str]] = [[] for _ in match.sides]
    for change in match.players:
        teams[change.side].append(_player(change, decimals))
    pieces = ["Voided: "] if match.voided else []
    for position, side in enumerate(order):
        if len(order) > 2:
            place = 1 + sum(rank < match.ranks[side] for rank in match.ranks)
            lead = ("\n" if position else "") + f"{place}\\. "
        else:
            lead = "" if not position else " drew with " if match.ranks[0] == match.ranks[1] else " beat "
        pieces += [(", " if seat else lead) + player for seat, player in enumerate(teams[side])]
    if match.points and len(order) == 2:
        pieces.append(", " + "–".join(f"{match.points[side]:g}" for side in order))
    return pieces


def _player(change: Change, decimals: int) -> str:
    name = f"**{_plain(change.name)}**"
    if change.before is None or change.after is None:
        return name
    return f"{name} {change.after:.{decimals}f} ({change.after - change.before:+z.{decimals}f})"


def _plain(text: str) -> str:
    return printable(text.strip()).translate(_ESCAPES)


def _fitted(pieces: list[str]) -> str:
    """As many whole pieces as a message has room for. A cut within one could leave a mark unescaped."""
    more, text = " …", ""
    for piece in pieces:
        if len((text + piece + more).encode("utf-16-le")) > 2 * _MAX_LENGTH:
            return text + more if text else "The ladder was changed."
        text += piece
    return text
