"""Templates, their assets, and the links and numbers that they show."""

import json
from collections.abc import Callable
from datetime import datetime, time
from functools import cache, lru_cache
from html import escape
from importlib.resources import files
from math import isnan
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from prowess import charts
from prowess.model.times import from_seconds
from prowess.queries.results import Change, LadderInfo, RatedMatch
from prowess.queries.standings import decimal_places
from prowess.systems import System
from prowess.web.pages import words
from prowess.web.pages.sheets import MatchSheet

Link = Callable[..., str | None]
"""link(view, **arguments): the address of a page, or None where there is no such page."""

ASSETS = {"style.css": "text/css", "pages.js": "text/javascript", "icon.svg": "image/svg+xml"}

_NAMED = 5
_TIER_COLOURS = 6
_BARE_DATE_TIMES = (time(0), time(23, 59, 59))
"""A date with no time is stored as its first moment by an import, and as its last by the result form."""

_templates = Environment(
    loader=PackageLoader("prowess.web.pages"),
    autoescape=True,
    auto_reload=False,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    name: getattr(words, name) for name in ("day", "ordinal", "counted", "percent", "percents", "plain", "sentence")
}


def render(template: str, **context: Any) -> str:
    return _templates.get_template(f"{template}.html").render(context)


def part(name: str) -> Callable[..., Markup]:
    """One of the macros in parts.html."""
    macro: Callable[..., Markup] = getattr(_templates.get_template("parts.html").module, name)
    return macro


def policy(origin: str = "'self'") -> str:
    """The content security policy: nothing inline, and nothing from anywhere else."""
    allowed = "".join(f"{kind} {origin}; " for kind in ("style-src", "script-src", "img-src", "form-action"))
    return f"default-src 'none'; {allowed}base-uri 'none'"


@cache
def asset(name: str) -> str:
    text = files("prowess.web.pages").joinpath("static", name).read_text("utf-8")
    return text + charts.stylesheet() if name == "style.css" else text


def anchor(address: str | None, text: str) -> Markup:
    """Somebody's text, linked if there is an address."""
    return Markup(_isolated(text, address))


def _isolated(text: str, address: str | None = None) -> str:
    """The text as HTML, in an element that keeps right-to-left letters from turning the words around it."""
    shown = f"<bdi>{escape(text)}</bdi>"
    return f'<a href="{escape(address)}">{shown}</a>' if address else shown


@lru_cache(maxsize=2**12)
def _signed(step: float, decimals: int) -> Markup:
    style, sign = ("up", "+") if step > 0 else ("down", "−") if step < 0 else ("level", "±")
    return Markup(f'<span class="{style}">{sign}{abs(step):.{decimals}f}</span>')


@lru_cache(maxsize=256)
def _decimal_places(settings: str) -> int:
    return decimal_places(System.from_dict(json.loads(settings)))


class Site:
    """One ladder or replay as the templates see it. It lasts for one live page, or for a whole written site."""

    def __init__(self, info: LadderInfo, title: str, link: Link) -> None:
        self.info, self.title, self.link = info, title, link
        self.zone = info.zone
        self.decimals = _decimal_places(json.dumps(info.settings))
        self._number_format = f"z.{self.decimals}f"
        self.no_change = _signed(0, self.decimals)
        self._names: dict[tuple[str, str], Markup] = {}
        self._days: dict[float, str] = {}

    def sheet(self, match: RatedMatch) -> MatchSheet:
        return MatchSheet(match)

    def occasion(self, sheet: MatchSheet) -> str:
        """A match's date, linked to its page, with its name and context if it has them. It is HTML."""
        match = sheet.match
        return self.occasion_of(match.id, self.day(match.date), match.context, sheet.name)

    def occasion_of(self, id: str, day: str, context: str | None, name: str | None = None) -> str:
        address = self.link("match", id=id)
        if day:
            when = f'<a href="{escape(address)}">{day}</a>' if address else day
            when += f" · {_isolated(name)}" if name else ""
        else:
            when = _isolated(name or f"Match {id}", address)
        return f"{when} · {_isolated(context)}" if context else when

    def day(self, moment: datetime | None) -> str:
        """The date in the ladder's time zone."""
        return words.day(moment and self.info.local(moment))

    def day_at(self, seconds: float) -> str:
        """The `day` of a time in seconds since 1970. Many matches share one, where a history has dates only."""
        if isnan(seconds):
            return ""
        if (day := self._days.get(seconds)) is None:
            day = self._days[seconds] = self.day(from_seconds(seconds))
        return day

    def clock(self, moment: datetime | None) -> str:
        """The time of day in the ladder's time zone, or nothing for a game that was given only a date."""
        local = moment and self.info.local(moment)
        return f"{local:%H:%M}" if local and local.time() not in _BARE_DATE_TIMES else ""

    def rating(self, value: float | None) -> str:
        return "–" if value is None else format(value, self._number_format).replace("-", "−")

    def change(self, before: float | None, after: float | None) -> Markup:
        """The difference between two ratings as they are shown, so that a column of them adds up."""
        if before is None or after is None:
            return Markup()
        decimals = self.decimals or None  # Rounding to a whole number is several times faster without digits.
        return _signed(round(after, decimals) - round(before, decimals), self.decimals)

    def name(self, player: str, name: str) -> Markup:
        """A player's name, linked to their page."""
        if (player, name) not in self._names:
            self._names[player, name] = anchor(self.link("player", id=player), name)
        return self._names[player, name]

    def member(self, seat: Change) -> Markup:
        """A participant's name. A guest has no page, nor has anyone whom only a void match names."""
        return anchor(None, seat.name) if seat.after is None else self.name(seat.player, seat.name)

    def team(self, members: list[Change], without: str | None = None) -> Markup:
        """The names of a team, or the first few of a large one."""
        if len(members) == 1:
            return self.member(members[0])
        others = [seat for seat in members if seat.player != without] if without else members
        if len(others) <= _NAMED:
            return Markup(", ".join(map(self.member, others)))
        return Markup(f"{self.team(others[:3])} and {len(others) - 3:,} more")

    def tier(self, name: str | None) -> Markup:
        """A tier's badge. However many tiers a ladder has, their colours run from bronze to the top one."""
        if name is None or self.info.ranked is None:
            return Markup()
        tiers = self.info.ranked["tiers"]
        colour = round(tiers.index(name) * (_TIER_COLOURS - 1) / (len(tiers) - 1))
        return Markup(f' <span class="tier tier-{colour}">{_isolated(name)}</span>')
