"""Correcting a match."""

from functools import cached_property, partial
from itertools import chain
from typing import Any

from starlette.datastructures import FormData

from prowess.ladder import Ladder
from prowess.ladder.club.entries import as_match
from prowess.ladder.club.members import accounts
from prowess.queries.results import RatedMatch
from prowess.web.pages.admin.tasks.base import Plan, Task
from prowess.web.pages.fields import field
from prowess.web.pages.questions import Questions
from prowess.web.pages.results.drafts import ResultDraft
from prowess.web.pages.results.matches import to_match
from prowess.web.pages.results.wording import match_differences
from prowess.web.pages.visitor import address


class MatchTask(Task):
    conflict = (
        "someone amended this match after you opened it, so nothing was changed. It now stands as shown above. "
        "Preview again to see what you would change"
    )

    @cached_property
    def stored(self) -> RatedMatch:
        return self.ladder.match(self.id)

    @property
    def version(self) -> str:
        return str(self.stored.version)

    @property
    def heading(self) -> str:
        return f"{type(self).__name__} a match"

    @property
    def back(self) -> str:
        return address(self.ladder.name, "match", id=self.id)

    @property
    def onward(self) -> str:
        return self.back

    def context(self, form: FormData | None) -> dict[str, Any]:
        return {"sheets": [self.site.sheet(self.stored)]}


class Void(MatchTask):
    explanation = "Everyone is rated as if it had not been played. You can restore it later."

    def plan(self, form: FormData, questions: Questions) -> Plan:
        self.require_current(form)
        return Plan(
            partial(Ladder.void, match_id=self.id, also=self.visitor.results(self.ladder.name).settling(self.id))
        )


class Restore(MatchTask):
    explanation = "The match counts again."

    def plan(self, form: FormData, questions: Questions) -> Plan:
        self.require_current(form)
        return Plan(partial(Ladder.restore, match_id=self.id))


class Amend(MatchTask):
    explanation = "Everyone is rated as if it had been reported this way."

    def context(self, form: FormData | None) -> dict[str, Any]:
        if form is None:
            draft = ResultDraft.of_match(as_match(self.stored), self.site.info)
        else:
            draft = ResultDraft.of_fields(form).reshaped(field(form, "reshape"))
        return super().context(form) | {"draft": draft}

    def plan(self, form: FormData, questions: Questions) -> Plan:
        before = as_match(self.stored)
        after = to_match(ResultDraft.of_fields(form), self.id, self.roster, self.site.info, questions, before)
        ids = list(chain(*before.sides, *after.sides))
        names = {id: name for id, (_, name) in zip(ids, accounts(self.ladder, ids), strict=True)}
        changes = match_differences(before, after, names, self.site.info)
        if changes:
            self.require_current(form)
        settling = self.visitor.results(self.ladder.name).settling(self.id)
        return Plan(partial(Ladder.amend, match=after, replaces=self.stored.version, also=settling), changes)
