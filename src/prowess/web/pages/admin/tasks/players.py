"""Correcting who a player is, and whether they may play."""

from datetime import datetime, time, timedelta
from functools import cached_property, partial

from starlette.datastructures import FormData

from prowess.ladder import Ladder
from prowess.model.errors import InvalidInputError
from prowess.model.names import single_spaced
from prowess.queries.results import Player
from prowess.web.pages.admin.tasks.base import Plan, Task
from prowess.web.pages.fields import field, to_day
from prowess.web.pages.questions import Questions
from prowess.web.pages.results.wording import Difference, differences, when
from prowess.web.pages.visitor import address
from prowess.web.pages.words import counted


class PlayerTask(Task):
    conflict = (
        "this player was renamed or merged after you opened the page, so nothing was changed. "
        "Check the name above, and preview again"
    )

    def basis(self) -> object:
        return self.player.player, self.player.name

    @cached_property
    def player(self) -> Player:
        return self.ladder.player(self.id)

    @property
    def heading(self) -> str:
        return f"{type(self).__name__} {self.player.name}"

    @property
    def back(self) -> str:
        return address(self.ladder.name, "player", id=self.id)

    @property
    def onward(self) -> str:
        return self.back


class Ban(PlayerTask):
    explanation = "They leave the board, and those whom they beat are refunded. You can lift the ban later."

    def plan(self, form: FormData, questions: Questions) -> Plan:
        self.require_current(form)
        day, all_matches = field(form, "since").strip(), "all_matches" in form
        since = datetime.combine(to_day(day), time.min, self.site.zone) if day else None
        which = "all their matches" if all_matches else "the matches that their side did not lose"
        change = Difference("No longer rated", "", which + (f", from {when(since, self.site.info)}" if since else ""))
        return Plan(partial(Ladder.ban, player=self.id, since=since, all_matches=all_matches), [change])


class Unban(PlayerTask):
    explanation = "They return to the board, and their matches count again."

    def plan(self, form: FormData, questions: Questions) -> Plan:
        self.require_current(form)
        return Plan(partial(Ladder.unban, player=self.id))


class Suspend(PlayerTask):
    explanation = "For a time, they cannot enter results or be put in a team. No rating changes."

    def initial(self) -> dict[str, str]:
        return {"until": (datetime.now(self.site.zone) + timedelta(days=7)).date().isoformat()}

    def plan(self, form: FormData, questions: Questions) -> Plan:
        self.require_current(form)
        until = datetime.combine(to_day(field(form, "until")), time.min, self.site.zone)
        if until <= datetime.now(self.site.zone):
            raise InvalidInputError("choose a day after today")
        change = Difference("May play again on", "", when(until, self.site.info))
        return Plan(partial(Ladder.suspend, player=self.id, until=until), [change])


class Unsuspend(PlayerTask):
    explanation = "They may play again at once."

    @property
    def heading(self) -> str:
        return f"End the suspension of {self.player.name}"

    def plan(self, form: FormData, questions: Questions) -> Plan:
        self.require_current(form)
        return Plan(partial(Ladder.unsuspend, player=self.id))


class Rename(PlayerTask):
    explanation = "Pages show the new name. Spreadsheets keep using the old one."

    def initial(self) -> dict[str, str]:
        return {"name": self.player.name}

    def plan(self, form: FormData, questions: Questions) -> Plan:
        name = single_spaced(field(form, "name"))
        if self.roster.find(name) not in (None, self.player.player):
            raise InvalidInputError(f"another player is called {name}. If they are one person, merge the two instead")
        changes = differences({"Name": self.player.name}, {"Name": name})
        if changes:
            self.require_current(form)
        return Plan(partial(Ladder.rename, player=self.id, name=name), changes)


class Merge(PlayerTask):
    explanation = (
        "For one person under two names. All their games count for the name that stays. You can undo this later."
    )

    def plan(self, form: FormData, questions: Questions) -> Plan:
        into = self.ladder.player(self.roster.require(field(form, "into")))
        if into.player != self.player.player:
            self.require_current(form)
        both = " and ".join(f"{each.name} ({counted(each.games, 'game')})" for each in (self.player, into))
        return Plan(
            partial(Ladder.merge, duplicate=self.id, into=into.player), [Difference("Players", both, into.name)]
        )


class Unmerge(PlayerTask):
    explanation = "Each name gets back the games that were entered under it."

    @property
    def heading(self) -> str:
        return f"Part {self.id} from {self.player.name}"

    def plan(self, form: FormData, questions: Questions) -> Plan:
        return Plan(partial(Ladder.unmerge, duplicate=self.id))


class Erase(PlayerTask):
    explanation = (
        "Their name is replaced by a random one, and their link stops working. No rating changes. "
        "This cannot be undone, and it does not reach the names of seasons, or backups that you have downloaded."
    )

    @property
    def onward(self) -> str:
        return address(self.ladder.name, "audit")

    def plan(self, form: FormData, questions: Questions) -> Plan:
        self.require_current(form)
        change = Difference("Name, for ever", self.player.name, "a random one")
        return Plan(partial(Ladder.erase, player=self.id), [change])
