"""Setting the tiers that players are shown."""

from functools import partial
from typing import Any

from starlette.datastructures import FormData

from prowess.analysis.tiers import MAX_GAMES, MAX_TIERS, TierPolicy
from prowess.ladder import Ladder
from prowess.model.errors import InvalidInputError
from prowess.web.pages.admin.tasks.base import Plan, Task
from prowess.web.pages.admin.wording import describe_tiers
from prowess.web.pages.fields import field, to_number, to_whole
from prowess.web.pages.questions import Questions
from prowess.web.pages.results.wording import differences
from prowess.web.pages.words import plain

_SPARE_ROWS = 2


class SetTiers(Task):
    heading = "Change the tiers"
    explanation = "Tiers such as Silver and Gold are shown as badges beside the ratings. No rating changes."

    def initial(self) -> dict[str, str]:
        ranked = self.site.info.ranked
        policy = TierPolicy.from_dict(ranked or {})
        values = {f"tier{row}": name for row, name in enumerate(policy.tiers)}
        values |= {f"from{row}": plain(boundary) for row, boundary in enumerate(policy.boundaries, 1)}
        return values | {
            "by": policy.by,
            "placement_games": str(policy.placement_games),
            "protection_games": str(policy.protection_games),
            "decay_days": plain(policy.decay_days) if policy.decay_days else "",
            "decay_from": policy.decay_from or "",
            **({"ranked": "on"} if ranked else {}),
        }

    def context(self, form: FormData | None) -> dict[str, Any]:
        values = form or self.initial()
        last = max(
            (row for row in range(MAX_TIERS) if field(values, f"tier{row}") or field(values, f"from{row}")), default=0
        )
        return {"rows": min(last + 1 + _SPARE_ROWS, MAX_TIERS)}

    def plan(self, form: FormData, questions: Questions) -> Plan:
        before, policy = self.site.info.ranked, _policy(form).to_dict()
        if "ranked" not in form and policy != TierPolicy.from_dict(before or {}).to_dict():
            raise InvalidInputError("tick “Show tiers” to use the tiers that you changed")
        after = policy if "ranked" in form else None
        changes = differences(describe_tiers(before), describe_tiers(after), "")
        if changes:
            self.require_current(form)
        return Plan(partial(Ladder.configure, ranked=after or False), changes)


def _policy(form: FormData) -> TierPolicy:
    rows = [(field(form, f"tier{row}").strip(), field(form, f"from{row}").strip()) for row in range(MAX_TIERS)]
    lowest, *higher = [row for at, row in enumerate(rows) if not at or any(row)]
    if not lowest[0] or not all(name and start for name, start in higher):
        raise InvalidInputError("each tier needs a name, and each but the lowest needs the point where it begins")
    days, decay_from = field(form, "decay_days").strip(), field(form, "decay_from").strip()
    if decay_from and not days:
        raise InvalidInputError("say after how many idle days a tier is lost")
    higher.sort(key=lambda row: to_number(row[1]))
    return TierPolicy(
        tiers=[lowest[0], *(name for name, _ in higher)],
        boundaries=[to_number(start) for _, start in higher],
        by=field(form, "by"),
        placement_games=to_whole(field(form, "placement_games"), "the placement games", 1, MAX_GAMES),
        protection_games=to_whole(field(form, "protection_games"), "the games of protection", 0, MAX_GAMES),
        decay_days=to_number(days) if days else None,
        decay_from=decay_from or None,
    )
