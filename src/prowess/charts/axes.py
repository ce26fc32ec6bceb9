"""Where values fall along an axis, and the round numbers or dates that label it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, tzinfo
from itertools import pairwise
from math import ceil, floor, log10

from prowess.model.times import DAY, to_datetime

Tick = tuple[float, str]

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MOST_STEPS = 6
_LETTERS_ACROSS_A_PHONE = 30


@dataclass(frozen=True, slots=True)
class Axis:
    low: float
    high: float
    ticks: list[Tick]

    def share(self, value: float) -> float:
        """How far along the value lies, from 0 to 1."""
        return (value - self.low) / (self.high - self.low)

    def fit_on_a_phone(self) -> list[bool]:
        """Which labels a narrow chart shows: every one, or every second or third, so that none overlap."""
        labels = [label for _, label in self.ticks]
        if len(labels) < 2:
            return [True] * len(labels)
        room = min(self.share(right) - self.share(left) for (left, _), (right, _) in pairwise(self.ticks))
        stride = ceil((max(map(len, labels)) + 1) / (room * _LETTERS_ACROSS_A_PHONE))
        # Among months, the label that gives the year must stay.
        kept = next((at for at, label in enumerate(labels) if label.isdigit()), 0)
        return [(at - kept) % stride == 0 for at in range(len(labels))]


def number_axis(low: float, high: float, whole: bool = False, steps: int = _MOST_STEPS) -> Axis:
    """An axis labelled with round numbers, which are never fractions if `whole`."""
    if high - low <= 1e-9 * max(1, abs(low)):
        low, high = low - 1, high + 1
    step = round_step((high - low) / steps)
    step = max(step, 1) if whole else step
    decimals = max(0, -floor(log10(step)))
    grouping = "," if max(-low, high) >= 10_000 else ""
    return Axis(low, high, [(at, f"{at:{grouping}.{decimals}f}") for at in _multiples(step, low, high)])


def date_axis(low: float, high: float, zone: tzinfo = UTC) -> Axis:
    """An axis of seconds since 1970, labelled with the years, months, days or hours of a time zone."""
    if high - low < 3600:
        low, high = low - 1800, high + 1800
    # Ticks are chosen on the zone's clock, read as if it were UTC, and are then moved to their true moments.
    first, last = (to_datetime(end).astimezone(zone).replace(tzinfo=UTC) for end in (low, high))
    days = (high - low) / DAY
    if days > 70:
        least = days / 30.4 / _MOST_STEPS
        months = next((n for n in (1, 2, 3, 6) if n >= least), 12 * max(1, round_step(least / 12)))
        starts = _multiples(months, first.year * 12 + first.month - 1, last.year * 12 + last.month - 1)
        ticks = [_month_tick(*divmod(int(start), 12)) for start in starts]
    else:
        hours = next(n for n in (1, 2, 4, 6, 12, 24, 48, 96, 168, 336) if n >= days * 24 / _MOST_STEPS)
        starts = _multiples(hours * 3600, first.timestamp(), last.timestamp())
        ticks = [(at, _day_label(to_datetime(at))) for at in starts]
    ticks = [(to_datetime(at).replace(tzinfo=zone).timestamp(), label) for at, label in ticks]
    return Axis(low, high, [tick for tick in ticks if low <= tick[0] <= high])


def round_step(least: float) -> float:
    """The smallest of 1, 2, 5, 10, 20 and so on, or their tenths, that is at least `least`."""
    unit = 10.0 ** floor(log10(least))
    return next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least * (1 - 1e-9))


def day_name(moment: date) -> str:
    """Such as `2 Mar`, in any locale."""
    return f"{moment.day} {_MONTHS[moment.month - 1]}"


def _multiples(step: float, low: float, high: float) -> Iterator[float]:
    return (n * step for n in range(ceil(low / step - 1e-9), floor(high / step + 1e-9) + 1))


def _month_tick(year: int, month: int) -> Tick:
    return datetime(year, month + 1, 1, tzinfo=UTC).timestamp(), _MONTHS[month] if month else str(year)


def _day_label(moment: datetime) -> str:
    return f"{moment:%H:%M}" if moment.hour else day_name(moment)
