"""Routes by which an admin corrects a ladder."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, cast

from fastapi import Depends, Query
from pydantic import Field

from prowess.ladder import Ladder
from prowess.model.errors import InvalidInputError
from prowess.queries.results import Correction
from prowess.rating import Rating
from prowess.systems.base import System
from prowess.web.api.answers import encode
from prowess.web.api.bodies import Body, Name, Names, RankedSetting, Result, Text, When, check_date_is_set, example
from prowess.web.api.callers import MATCH, PLAYER, Admin, DryRun, MatchId, PlayerId, Running, router_for
from prowess.web.api.progress import Progress, with_progress
from prowess.web.limits import MAX_PAGE

router = router_for("Correct")


class Note(Body):
    """What the audit trail keeps of a correction."""

    model_config = example({"reason": "Reported by mistake"})

    reason: str = ""
    by: str = Field(default="", max_length=80, description="Who asked for it. The key is noted too.")


@dataclass(frozen=True)
class Corrected(Correction):
    """What a correction did, or in a dry run would do.

    `event` is its number in the audit trail; null in a dry run, and if there was nothing to change.
    `moves` lists the largest of the changes to the ratings of `moved` players.
    """

    moved: int


@dataclass
class Corrector:
    """Applies a correction in the name of the request's key."""

    service: Running
    visit: Admin
    dry_run: DryRun = False
    moves: Annotated[int, Query(ge=0, le=100 * MAX_PAGE, description="How many moves to list.")] = 100
    progress: Annotated[bool, Query(description="Answer in lines of JSON: progress, and then the result.")] = False

    async def apply(self, note: Note | None, action: Callable[..., Correction], *args: Any, **more: Any) -> Corrected:
        note = note or Note()
        by = f"{note.by}, with {self.visit.signature}" if note.by else self.visit.signature
        more |= {"by": by, "reason": note.reason, "dry_run": self.dry_run}
        jobs = self.service.jobs
        run = partial(
            jobs.run if self.dry_run else jobs.correct,
            self.visit.ladder.name,
            _correct,
            self.moves,
            action,
            *args,
            **more,
        )

        async def encoded(progress: Progress) -> bytes:
            return encode(Corrected, await run(progress=progress))

        # FastAPI sends a response as it is, whatever type the route declares.
        return cast(Corrected, await (with_progress(encoded) if self.progress else run()))


def _correct(ladder: Ladder, moves: int, action: Callable[..., Correction], /, *args: Any, **more: Any) -> Corrected:
    """Runs in the job's process, so that only the moves to be listed come back from it."""
    done = action(ladder, *args, **more)
    return Corrected(done.kind, done.event, done.dry_run, done.moves[:moves], len(done.moves))


Correcting = Annotated[Corrector, Depends()]


class Amendment(Note, Result):
    """The match as it should have been reported. `date` and `home`, if left out, stay as they are."""

    model_config = example({"sides": [["ann"], ["ben"]], "ranks": [2, 1], "reason": "The wrong winner"})

    id: Name | None = Field(None, description="If given, the same as in the path.")
    replaces: int | None = Field(
        None, ge=1, description="The `version` of the match that you saw. If it has changed since, the answer is 409."
    )


class Banning(Note):
    model_config = example({"reason": "Cheating"})

    since: When | None = Field(None, description="Their matches from then on stop counting; by default, all.")
    all_matches: bool = Field(
        False, description="Also take out the matches that their side lost, as for one who threw."
    )


class Bans(Banning):
    model_config = example({"players": ["ann", "ben"], "reason": "Cheating"})

    players: Names = Field(min_length=1)


class Unbans(Note):
    model_config = example({"players": ["ann", "ben"], "reason": "Appeal upheld"})

    players: Names = Field(min_length=1)


class Suspension(Note):
    model_config = example({"until": "2099-01-01T00:00:00Z", "reason": "Left three games in a row"})

    until: When


class Merger(Note):
    model_config = example({"into": "cy"})

    into: Name = Field(description="The player who remains.")


class Renaming(Note):
    model_config = example({"name": "Ann Lee"})

    name: Text


class NewSeason(Note):
    model_config = example({"name": "Spring", "keep": 0.5})

    name: Text | None = None
    at: When | None = None
    keep: float = Field(0.5, description="The share that survives of each rating's distance from the start.")


class Switch(Note):
    model_config = example({"parameters": {}})

    system: str | None = Field(None, description="Another system; by default the ladder keeps its own.")
    parameters: dict[str, Any] = Field(
        {}, description="As `prowess systems NAME` lists them, or the ladder's `settings`. `learnt` is learnt again."
    )


class Seeding(Note):
    model_config = example({"ratings": {"dee": 1450}})

    ratings: dict[Text, float | dict[str, Any]] = Field(description='A number, or `{"rating": 1700, "games": 40}`.')


class Configuration(Note):
    """The settings to change."""

    model_config = example({"reason": "Add the settings that you want to change"})

    public: bool | None = None
    home: bool | None = None
    inactive_days: float | None = Field(None, description="Days idle before leaving the table; 0 for never.")
    timezone: str | None = Field(None, description="The zone of its pages, forms and files, such as Europe/Paris.")
    confirm: bool | None = Field(None, description="Whether a member's result waits for the opponent's word.")
    ranked: RankedSetting = None


@router.post(MATCH + "/void")
async def void_match(fix: Correcting, id: MatchId, note: Note | None = None) -> Corrected:
    """Stops a match counting, and rates everything after it again."""
    return await fix.apply(note, Ladder.void, id)


@router.post(MATCH + "/restore")
async def restore_match(fix: Correcting, id: MatchId, note: Note | None = None) -> Corrected:
    """Undoes a void."""
    return await fix.apply(note, Ladder.restore, id)


@router.post(MATCH + "/amend")
async def amend_match(fix: Correcting, id: MatchId, amendment: Amendment) -> Corrected:
    """Replaces a wrong report."""
    if amendment.id is not None and str(amendment.id) != id:
        raise InvalidInputError(f"the path names the match {id!r}, and the body {amendment.id!r}")
    return await fix.apply(amendment, Ladder.amend, amendment.to_match(id), replaces=amendment.replaces)


@router.post(PLAYER + "/ban")
async def ban_player(fix: Correcting, player: PlayerId, ban: Banning | None = None) -> Corrected:
    """Takes a player off the board, and refunds exactly those who did not beat them."""
    ban = ban or Banning.model_validate({})
    return await fix.apply(ban, Ladder.ban, player, since=ban.since, all_matches=ban.all_matches)


@router.post("/ban")
async def ban_players(fix: Correcting, bans: Bans) -> Corrected:
    """Bans many players in one correction, which takes little longer than for one."""
    return await fix.apply(bans, Ladder.ban, list(map(str, bans.players)), bans.since, all_matches=bans.all_matches)


@router.post("/unban")
async def unban_players(fix: Correcting, unbans: Unbans) -> Corrected:
    """Lifts many bans in one correction."""
    return await fix.apply(unbans, Ladder.unban, list(map(str, unbans.players)))


@router.post(PLAYER + "/unban")
async def unban_player(fix: Correcting, player: PlayerId, note: Note | None = None) -> Corrected:
    return await fix.apply(note, Ladder.unban, player)


@router.post(PLAYER + "/suspend")
async def suspend_player(fix: Correcting, player: PlayerId, suspension: Suspension) -> Corrected:
    """Keeps a player out of matchmaking until a time. No rating changes."""
    check_date_is_set(suspension.until)
    return await fix.apply(suspension, Ladder.suspend, player, suspension.until)


@router.post(PLAYER + "/unsuspend")
async def unsuspend_player(fix: Correcting, player: PlayerId, note: Note | None = None) -> Corrected:
    """Ends a suspension early."""
    return await fix.apply(note, Ladder.unsuspend, player)


@router.post(PLAYER + "/merge")
async def merge_player(fix: Correcting, player: PlayerId, merger: Merger) -> Corrected:
    """Gives the matches of a duplicate or guest account to another player."""
    return await fix.apply(merger, Ladder.merge, player, str(merger.into))


@router.post(PLAYER + "/unmerge")
async def unmerge_player(fix: Correcting, player: PlayerId, note: Note | None = None) -> Corrected:
    """Undoes a merge. The path names the account that was given up."""
    return await fix.apply(note, Ladder.unmerge, player)


@router.post(PLAYER + "/rename")
async def rename_player(fix: Correcting, player: PlayerId, renaming: Renaming) -> Corrected:
    """Sets a player's display name. Their id stays."""
    return await fix.apply(renaming, Ladder.rename, player, renaming.name)


@router.post(PLAYER + "/erase")
async def erase_player(fix: Correcting, player: PlayerId, note: Note | None = None) -> Corrected:
    """Removes a person's name for good. Other players' ratings stay."""
    return await fix.apply(note, Ladder.erase, player)


@router.post("/seasons")
async def start_season(fix: Correcting, season: NewSeason | None = None) -> Corrected:
    """Starts a season with a soft reset. Give it a name, so that a repeated request starts no second one."""
    season = season or NewSeason.model_validate({})
    check_date_is_set(season.at)
    return await fix.apply(season, Ladder.start_season, season.name, at=season.at, keep=season.keep)


@router.post("/switch")
async def switch_system(fix: Correcting, switch: Switch) -> Corrected:
    """Rates the whole log again with another system or other parameters."""
    return await fix.apply(switch, _switch, switch.system, switch.parameters)


@router.post("/seed")
async def seed_ratings(fix: Correcting, seeding: Seeding) -> Corrected:
    """Sets players' starting points, as when moving from another service."""
    return await fix.apply(seeding, _seed, seeding.ratings)


@router.post("/configure")
async def configure_ladder(fix: Correcting, settings: Configuration) -> Corrected:
    return await fix.apply(settings, Ladder.configure, **settings.model_dump(exclude={"by", "reason"}))


def _switch(ladder: Ladder, system: str | None, parameters: dict[str, Any], **audit: Any) -> Correction:
    named = {"system": system} if system else ladder.info().settings
    # GET of a ladder gives `learnt` among the settings. To start from it would count every match twice.
    parameters = {name: value for name, value in parameters.items() if name != "learnt"}
    return ladder.switch(System.from_dict(named | parameters), **audit)


def _seed(ladder: Ladder, starts: dict[str, Any], **audit: Any) -> Correction:
    newcomer = ladder.system.rating()

    def rating(fields: dict[str, Any]) -> Rating:
        """Standings call it `rating`, and `Rating.to_dict` calls it `value`."""
        return newcomer.replace(**{"value" if name == "rating" else name: given for name, given in fields.items()})

    ratings = {name: rating(start) if isinstance(start, dict) else start for name, start in starts.items()}
    return ladder.seed(ratings, **audit)
