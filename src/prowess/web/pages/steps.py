"""Each step of a player's history, explained. A large site has 100,000s, too many for template logic."""

from typing import NamedTuple

from markupsafe import Markup, escape

from prowess.queries.results import Entry
from prowess.web.pages.render import Site, anchor
from prowess.web.pages.words import day, percent

_RESETS = {"season": "A new season moved the rating toward the start", "start": "Starting rating"}


class Step(NamedTuple):
    style: str
    outcome: str
    headline: str
    details: str
    chance: str
    change: str
    rating: str


def explain(site: Site, player: str, entry: Entry) -> Step:
    match = entry.match
    figures = site.change(entry.before, entry.after), site.rating(entry.after)
    if match is None:
        return Step("note", entry.kind, _RESETS[entry.kind], day(entry.date), "", *figures)

    sheet = site.sheet(match)
    own, rival, chance = sheet.seen_by(player)
    if rival is None:
        winners = f", won by {site.team(sheet.by_place[0].members)}" if own.place > 1 else ""
        headline = f"of {len(sheet.sides):,}{winners}"
    else:
        score = f" <b>{own.points}–{rival.points}</b>" if own.points else ""
        headline = f"{site.team(rival.members)}{score}"

    details: list[str] = [anchor(site.link("match", id=match.id), day(entry.date) or f"Match {match.id}")]
    if len(own.members) > 1:
        details.append(f"with {site.team(own.members, player)}")
    if match.context:
        details.append(anchor(None, match.context))
    if player in match.leavers:
        details.append("left early")
    if entry.unrated:
        details.append(f"not rated: {escape(entry.unrated)}")
    if entry.drift and site.rating(entry.before - entry.drift) != site.rating(entry.before):
        details.append(f"{site.change(entry.before - entry.drift, entry.before)} while idle")
    odds = "" if chance is None else percent(chance)
    return Step(own.style, own.outcome, Markup(headline), Markup(" · ".join(details)), odds, *figures)
