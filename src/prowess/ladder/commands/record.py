"""Reporting matches."""

from collections.abc import Mapping

from prowess.ladder.commands.admission import Admitted, Batch, SlowReportError, admit
from prowess.ladder.commands.applying import correct, upgrade
from prowess.ladder.commands.draft import PendingChange
from prowess.ladder.instants import LAST
from prowess.ladder.rating import stretches
from prowess.ladder.rating.eligibility import save_places
from prowess.ladder.rating.rater import Rater
from prowess.ladder.rating.stretches import Stretch, work_of
from prowess.ladder.reading.describing import recorded
from prowess.ladder.records import HOME, STAMPED, StoredMatch
from prowess.ladder.settings import pack_floats
from prowess.ladder.store.handle import Handle, Store
from prowess.ladder.store.head import Head
from prowess.ladder.store.history import Spot, Step
from prowess.ladder.store.log import AUTHOR, CONTEXT
from prowess.model.errors import ProwessError
from prowess.model.match import Match
from prowess.queries.results import Recorded

Answer = Recorded | bool | ProwessError


def record(handle: Handle, batch: Batch, defer: bool) -> tuple[list[Answer], Head]:
    """Stores and rates the matches. Also gives the ladder's row as they left it."""
    try:
        with handle.writing() as store:
            return _record_in_place(store, batch), store.head
    except SlowReportError:
        if defer:
            raise
    head = handle.head()
    if head.outdated:
        upgrade(handle)
        return record(handle, batch, defer)
    return _record_as_correction(handle, batch)


def _record_in_place(store: Store, batch: Batch) -> list[Answer]:
    head = store.head
    sizes = [sum(map(len, match.sides)) for match in batch.matches if isinstance(match, Match)]
    if sum(map(work_of, sizes)) > stretches.MOST_WORK:
        raise SlowReportError
    admitted = admit(store, batch)
    if head.outdated and not _may_go_ahead(head, admitted):
        raise SlowReportError
    steps: dict[Spot, Step] = {}
    if admitted.new:
        store.roster.enrol(admitted.names())
        authors = store.labels.add(AUTHOR, [author for _, _, author in admitted.new.values()])
        store.labels.add(CONTEXT, [match.context or "" for match, _, _ in admitted.new.values()])
        new = _stored(store, admitted, head.last_match + 1, authors)
        store.log.insert(new)
        store.events.publish_matches(head.last_match + 1, head.last_match + len(new))
        head.matches, head.last_match = head.matches + len(new), head.last_match + len(new)
        head.recent += sum([match.size for match in new])
        head.most_sides = max(head.most_sides, *[len(match.ranks) // 8 for match in new])
        steps = _rate(store, sorted(new))
        store.save()
    if batch.also and not any(isinstance(each, ProwessError) for each in admitted.outcomes):
        batch.also(store.sql)
    return _answers(store, batch, admitted, steps)


def _rate(store: Store, new: list[StoredMatch]) -> dict[Spot, Step]:
    head, late = store.head, new[0].date < store.head.latest
    head.latest = max(head.latest, new[-1].date)
    if head.outdated:
        return _rate_for_now(store, new)
    # Usually only the new matches need rating. If they are late, whatever follows them is rated again too.
    stretch: Stretch | None = Stretch(new[0].position, LAST, head.rules.learnt(head.learnt), new)
    if late or new[0].position < head.history[-1].start:
        stretch, late = stretches.short_stretch(store, new[0].position), True
    if stretch is None:
        raise SlowReportError
    rater, rated = stretches.rate_in_place(store, stretch, again=late)
    save_places(store, rated)
    return rater.steps


def _may_go_ahead(head: Head, admitted: Admitted) -> bool:
    """Whether reports may be taken before an upgrade. A short one is worth waiting for."""
    long = head.matches > stretches.MOST_WORK
    return long and not admitted.known and head.rules.revision <= head.rules.system.revision


def _rate_for_now(store: Store, new: list[StoredMatch]) -> dict[Spot, Step]:
    """While an upgrade is under way, estimates what matches do from the old ratings. The upgrade then rates them."""
    old, roster = store.head.rules, store.roster
    settings, newcomer = old.using(old.system), old.system.rating().to_row()
    members = {roster.account(number) for match in new for number in match.players}
    roster.save_ratings([member for member in members if not member.joined])
    for member in members:
        if member.state is not None:
            given = dict(zip(old.columns, old.row(member.state), strict=True))
            member.state = pack_floats(list(map(given.get, settings.columns, newcomer)))
    rater = Rater(settings, roster, list(settings.system.learnt))
    rater.run(new, LAST, LAST)
    return rater.steps


def _record_as_correction(handle: Handle, batch: Batch) -> tuple[list[Answer], Head]:
    attempts = []

    def plan(draft: PendingChange) -> None:
        attempts.append(admitted := admit(draft.store, batch))
        if not any(isinstance(each, ProwessError) for each in admitted.outcomes):
            draft.also = batch.also
        if admitted.new:
            draft.enrol(admitted.names())
            authors = draft.reserve(len(admitted.new), [author for _, _, author in admitted.new.values()])
            draft.new_rows = new = _stored(draft.store, admitted, draft.new_numbers[0], authors)
            draft.new_seats = sum([match.size for match in new])
            draft.rate_from(min(new).position)
            for match in new:
                draft.learn_of(match)

    correct(handle, "report", plan, {})
    with handle.reading() as store:
        admitted = attempts[-1]
        return _answers(
            store, batch, admitted._replace(known=store.log.find(admitted.known) if batch.described else {}), {}
        ), store.head


def _stored(store: Store, admitted: Admitted, first: int, authors: Mapping[str, int]) -> list[StoredMatch]:
    """The new matches, numbered from `first`, which also become known. Their players must be enrolled."""
    by_key, flags = store.roster.by_key, STAMPED | store.head.rules.home * HOME
    # A match without a date comes after all others, whatever this host's clock says.
    stamp, new = max(store.now, store.head.latest), []
    for number, (id, (match, seats, author)) in enumerate(admitted.new.items(), first):
        stored = StoredMatch.of(match, seats, [by_key[seat.key].number for seat in seats], stamp, flags)
        admitted.known[id] = stored = stored._replace(id=id, number=number, author=authors.get(author))
        stamp = max(stamp, stored.date)
        new.append(stored)
    return new


def _answers(store: Store, batch: Batch, admitted: Admitted, steps: dict[Spot, Step]) -> list[Answer]:
    if not batch.described:
        return [each if isinstance(each, ProwessError) else each[1] for each in admitted.outcomes]
    accepted = [(admitted.known[each[0]], each[1]) for each in admitted.outcomes if not isinstance(each, ProwessError)]
    results = iter(recorded(store, accepted, steps))
    return [each if isinstance(each, ProwessError) else next(results) for each in admitted.outcomes]
