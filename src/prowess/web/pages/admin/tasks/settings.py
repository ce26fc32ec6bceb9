"""Changing a ladder as a whole: its options, its rating system, its starting ratings and its season."""

from datetime import datetime, time
from functools import cache, partial
from inspect import getdoc
from typing import Any
from zoneinfo import available_timezones

from starlette.datastructures import FormData

from prowess.ladder import Ladder
from prowess.ladder.club.uploads import find_upload
from prowess.model.errors import InvalidInputError
from prowess.systems import SYSTEMS, System
from prowess.web.pages.admin.spreadsheets import seed_upload
from prowess.web.pages.admin.tasks.base import Plan, Task
from prowess.web.pages.admin.wording import describe_options, describe_system, setting_text
from prowess.web.pages.fields import field, to_day, to_number, to_whole
from prowess.web.pages.questions import Questions
from prowess.web.pages.results.wording import Difference, differences, when
from prowess.web.pages.words import plain

_TICKS = ("public", "home", "confirm")


def options_of(form: FormData) -> dict[str, Any]:
    """The ladder's options on a form. Zero `inactive_days` means that nobody is ever inactive."""
    days = field(form, "inactive_days").strip()
    options = {"timezone": field(form, "timezone"), "inactive_days": to_number(days) if days else 0}
    return options | {name: name in form for name in _TICKS}


@cache
def time_zones() -> list[str]:
    return sorted(zone for zone in available_timezones() if "/" in zone or zone == "UTC")


def chosen_system(form: FormData) -> str:
    """Only the name of a system passes, since elsewhere a name may also be that of a settings file."""
    if (name := field(form, "system")) not in SYSTEMS:
        raise InvalidInputError("choose one of the rating systems in the list")
    return name


def system_summaries() -> dict[str, str]:
    return {name: (getdoc(kind) or "").partition("\n")[0] for name, kind in SYSTEMS.items()}


class Configure(Task):
    heading = "Change the settings"
    explanation = "No rating changes."

    def initial(self) -> dict[str, str]:
        info = self.site.info
        values = {"timezone": info.timezone, "inactive_days": plain(info.inactive_days) if info.inactive_days else ""}
        return values | {name: "on" for name in _TICKS if getattr(info, name)}

    def context(self, form: FormData | None) -> dict[str, Any]:
        return {"zones": sorted({*time_zones(), self.site.info.timezone})}

    def plan(self, form: FormData, questions: Questions) -> Plan:
        options = options_of(form)
        before = {name: getattr(self.site.info, name) for name in options}
        changes = differences(describe_options(before), describe_options(options))
        if changes:
            self.require_current(form)
        if options["timezone"] != before["timezone"] and self.site.info.matches:
            changes.append(Difference("Earlier games", "", "keep their moment, so some may show on another day"))
        return Plan(partial(Ladder.configure, **options), changes)


class SwitchSystem(Task):
    heading = "Change the rating system"
    explanation = "Every match is rated again. You can switch back later."

    def initial(self) -> dict[str, str]:
        settings = self.site.info.settings
        return {"system": settings["system"]} | {f"set-{name}": setting_text(value) for name, value in settings.items()}

    def context(self, form: FormData | None) -> dict[str, Any]:
        return {"systems": system_summaries(), "parameters": self.ladder.system.parameters(), "text": setting_text}

    def plan(self, form: FormData, questions: Questions) -> Plan:
        self.require_current(form)
        name, before = chosen_system(form), self.site.info.settings
        edited = {}
        for parameter, known in self.ladder.system.parameters().items():
            if (text := field(form, f"set-{parameter}")) != setting_text(before[parameter]):
                choices = {setting_text(choice): choice for choice in known.choices}
                edited[parameter] = choices.get(text, text) if choices else to_number(text)
        if name != before["system"] and edited:
            raise InvalidInputError(
                f"those parameters are {before['system']}'s: switch first, and then set the new system's"
            )
        after = System.from_dict(before | edited if name == before["system"] else {"system": name}).to_dict()
        return Plan(partial(Ladder.switch, **after), describe_system(before, after))


class LoadStartingRatings(Task):
    """Its `id` is that of an uploaded file."""

    heading = "Load starting ratings"
    explanation = "The file needs the columns player and rating. These ratings stand before all of a player’s matches."

    def plan(self, form: FormData, questions: Questions) -> Plan:
        name, content = find_upload(self.visitor.database, self.ladder.name, self.id)
        return Plan(partial(seed_upload, name=name, content=content))


class StartSeason(Task):
    heading = "Start a new season"
    explanation = "The present table is kept as the last season's, and every rating moves back toward a newcomer's."
    conflict = "a season was started after you opened this page, so nothing was changed. Preview again to start another"

    def initial(self) -> dict[str, str]:
        return {"name": f"Season {len(self.ladder.seasons()) + 1}", "keep": "50"}

    def plan(self, form: FormData, questions: Questions) -> Plan:
        name, day = field(form, "name").strip(), field(form, "start").strip()
        if name != self.ladder.seasons()[-1].name:
            self.require_current(form)
        start = datetime.combine(to_day(day), time.min, self.site.zone) if day else None
        keep = to_whole(field(form, "keep"), "the share to keep", 0, 100)
        changes = [
            Difference("Season", self.ladder.seasons()[-1].name, name),
            Difference("Begins", "", when(start, self.site.info) if start else "now"),
        ]
        return Plan(partial(Ladder.start_season, name=name, at=start, keep=keep / 100), changes)
