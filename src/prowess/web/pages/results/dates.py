"""From the date and time on a form, which are in the ladder's time zone, to a moment."""

from datetime import UTC, datetime, time, timedelta

from prowess.model.errors import InvalidInputError
from prowess.model.match import Match
from prowess.queries.results import LadderInfo
from prowess.web.pages.fields import to_day, to_time
from prowess.web.pages.questions import Questions
from prowess.web.pages.results.drafts import END_OF_DAY, ResultDraft

_CLOCK_SKEW = timedelta(minutes=5)
_LONG_AGO = timedelta(days=300)
"""Short of a year, so as to catch last year's number typed from habit in January."""


def played_at(draft: ResultDraft, info: LadderInfo, stored: Match | None, questions: Questions) -> datetime | None:
    """When the match was played. None means now, or in an amendment, that the `stored` match keeps its date."""
    now = datetime.now(info.zone)
    before = info.local(stored.date) if stored and stored.date else now
    day = to_day(draft.date) if draft.date.strip() else before.date()
    clock = to_time(draft.time) if draft.time.strip() else None
    gains_a_date = stored and not stored.date and draft.date.strip()
    if day == before.date() and clock in (None, time(before.hour, before.minute)) and not gains_a_date:
        return None
    # A game with no time of day is rated after that day's other games, as one that is entered at once would be.
    moment = datetime.combine(day, END_OF_DAY if clock is None else clock, info.zone)
    if clock is None:
        moment = min(moment, now)
    elif moment.astimezone(UTC).astimezone(info.zone).time() != clock:
        raise InvalidInputError(f"there was no {clock:%H:%M} on that day, since the clocks went forward")
    elif info.utc_days_until and moment.astimezone(UTC).time() == time.min:
        # On this ladder, midnight in UTC stands for a date with no time.
        moment += timedelta(seconds=1)
    if day > now.date() or moment > now + _CLOCK_SKEW:
        raise InvalidInputError(f"that is in the future: on this ladder it is now {now:%H:%M} on {now.day} {now:%B %Y}")
    if before - moment > _LONG_AGO:
        questions.ask(("date", str(day)), f"Was this really played in {day:%B %Y}?", {"yes": "Yes, that long ago"})
    return moment
