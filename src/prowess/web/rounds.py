"""A round of reports, as the writing process records it."""

from collections.abc import Sequence
from itertools import islice

from prowess.ladder import Database
from prowess.model.errors import ProwessError
from prowess.model.match import Match
from prowess.queries.results import Recorded
from prowess.web.access import Access
from prowess.web.problems import Refusal
from prowess.web.sharing import isolated

Reports = list[tuple[str | None, list[Match]]]
"""For each request, the secret that it gave and its matches."""
Outcomes = Sequence[Recorded | bool | ProwessError]
"""What became of each match. Without details, a stored one is only new or not."""


def record_round(
    database: Database, name: str, details: bool, atomic: bool, reports: Reports
) -> list[Outcomes | Exception]:
    """Checks each key afresh, and records in one transaction the matches of those that pass."""
    access, refusals = Access(database), {}
    for secret in {secret for secret, _ in reports}:
        try:
            access.ladder(name, access.key(secret), "report")
        except Refusal as refusal:
            refusals[secret] = refusal

    def record(batches: list[list[Match]]) -> list[Outcomes]:
        ladder, matches = database.ladder(name), [match for batch in batches for match in batch]
        outcomes: Outcomes = (ladder.record_many if details else ladder.record_batch)(matches, atomic=atomic)
        rest = iter(outcomes)
        return [list(islice(rest, len(batch))) for batch in batches]

    allowed = [matches for secret, matches in reports if secret not in refusals]
    results = iter(isolated(record, allowed) if allowed else ())
    return [refusals.get(secret) or next(results) for secret, _ in reports]
