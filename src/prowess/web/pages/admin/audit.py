"""The audit trail, as sentences."""

from dataclasses import dataclass, fields
from datetime import datetime
from functools import partial
from itertools import chain
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response
from markupsafe import Markup

from prowess.ladder import Ladder
from prowess.ladder.club.entries import as_match
from prowess.ladder.club.members import accounts
from prowess.model.match import Match
from prowess.queries.results import Event
from prowess.web.pages.admin.wording import describe_options, describe_system
from prowess.web.pages.render import Site, anchor
from prowess.web.pages.results.wording import Difference, headline, match_differences, when
from prowess.web.pages.visitor import Visiting
from prowess.web.pages.words import counted

router = APIRouter()

_PAGE = 50


@dataclass(frozen=True)
class AuditLine:
    """`deed` goes on from the name of whoever did it, and `differences` are its details."""

    event: Event
    deed: Markup
    differences: list[Difference]

    @property
    def reason(self) -> str:
        """These kinds keep names in their reason, and their `deed` has said them."""
        return "" if self.event.kind in ("revoke", "discard") else self.event.reason


@router.get("/ladders/{name:segment}/audit")
def audit(visitor: Visiting, name: str, before: int | None = None) -> Response:
    ladder, site = visitor.open(name, "admin")
    events = ladder.audit(_PAGE + 1, before=before)
    teller = _Teller(ladder, site)
    lines = [AuditLine(event, teller.deed(event), teller.differences(event)) for event in events[:_PAGE]]
    context = {"lines": lines, "more": len(events) > _PAGE, "when": partial(when, info=site.info)}
    return visitor.page("admin/audit", site, context | {"is_merged": teller.is_merged})


class _Teller:
    def __init__(self, ladder: Ladder, site: Site) -> None:
        self._ladder, self._site = ladder, site

    def deed(self, event: Event) -> Markup:
        words, *parts = self._words(event, event.details)
        return Markup(words).format(*(part if isinstance(part, Markup) else anchor(None, str(part)) for part in parts))

    def _words(self, event: Event, details: dict[str, Any]) -> tuple[Any, ...]:
        """A sentence with gaps, and what goes in them."""
        player = self._player(event.player) if event.player else "a player"
        match event.kind:
            case "create":
                return "made the ladder, with the {} rating system", details["system"]["system"]
            case "import":
                return "imported {}", counted(details["matches"], "match", "matches")
            case "same-games":
                return "took {} of a file for games that were typed in already", counted(len(details["rows"]), "row")
            case "void":
                return "voided the match in which {}", self._match(event)
            case "restore" if event.match:
                return "restored the match in which {}", self._match(event)
            case "amend":
                return "amended the match in which {}", self._match(event)
            case "let-stand":
                return "dismissed the dispute of the match in which {}", self._match_by_id(details["id"])
            case "discard" if "same_as" in details:
                return "took a waiting result for the imported match in which {}", self._match_by_id(details["same_as"])
            case "discard":
                return "discarded a result that waited for confirmation{}", event.reason and f": {event.reason}"
            case "revoke":
                return "revoked the link of {}", event.reason or "a member"
            case "ban" if details.get("since"):
                return "banned {}, from {}", player, self._day(details["since"])
            case "ban":
                return "banned {}", player
            case "unban":
                return "lifted the ban on {}", player
            case "suspend":
                return "suspended {} until {}", player, self._day(details["until"])
            case "unsuspend":
                return "ended the suspension of {}", player
            case "merge":
                return "merged {} into {}", event.player, self._player(details["into"])
            case "unmerge":
                return "parted {} from {} again", player, self._player(details["from"])
            case "rename" if "name" in details:
                return "renamed {} to {}", self._site.name(event.player or "", event.player or ""), details["name"]
            case "rename":
                return "renamed {}", player
            case "erase":
                return "erased a player, who is now {}", player
            case "season":
                words = "started the season {} on {}, with ratings keeping {} of their distance from a newcomer’s"
                return words, details["name"], self._day(details["start"]), f"{details['keep']:.0%}"
            case "seed":
                return "loaded starting ratings for {}", counted(details["players"], "player")
            case "switch":
                return ("changed the rating system, and every match was rated again",)
            case "upgrade":
                return ("rated every match again with a newer version of the rating system",)
            case "configure":
                return ("changed the settings",)
        return "made a change of the kind {}", event.kind

    def differences(self, event: Event) -> list[Difference]:
        details = event.details
        if event.kind == "amend":
            before, after = _stored_match(details["before"]), _stored_match(details["after"])
            return match_differences(before, after, self._names(before, after), self._site.info)
        if event.kind == "switch":
            return describe_system(details["before"], details["after"])
        if event.kind == "configure":
            return [Difference(label, "", text) for label, text in describe_options(details).items()]
        return []

    def is_merged(self, event: Event) -> bool:
        """Whether this is a merge that still holds, and so can be undone."""
        return event.kind == "merge" and accounts(self._ladder, [event.player or ""])[0][0] != event.player

    def _player(self, id: str) -> Markup:
        ((account, name),) = accounts(self._ladder, [id])
        return self._site.name(account, name)

    def _match(self, event: Event) -> Markup:
        after = event.details.get("after")
        return self._match_by_id(event.match or "", _stored_match(after) if after else None)

    def _match_by_id(self, id: str, version: Match | None = None) -> Markup:
        match = version or as_match(self._ladder.match(id))
        told = headline(match, self._names(match))
        told = told if len(match.sides) == 2 else f"the places were {told}"
        return anchor(
            self._site.link("match", id=id), f"{told}, on {self._site.day(match.date)}" if match.date else told
        )

    def _names(self, *matches: Match) -> dict[str, str]:
        ids = list(chain.from_iterable(side for match in matches for side in match.sides))
        return {id: name for id, (_, name) in zip(ids, accounts(self._ladder, ids), strict=True)}

    def _day(self, moment: str) -> str:
        return self._site.day(datetime.fromisoformat(moment))


def _stored_match(version: dict[str, Any]) -> Match:
    return Match(**{field.name: version[field.name] for field in fields(Match) if field.name in version})
