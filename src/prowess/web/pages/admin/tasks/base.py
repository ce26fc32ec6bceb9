"""What the organiser's tasks have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from hashlib import sha256
from typing import Any, ClassVar

from starlette.datastructures import FormData

from prowess.ladder import Ladder
from prowess.model.errors import ConflictError
from prowess.queries.results import Correction
from prowess.web.pages.questions import Questions
from prowess.web.pages.render import Site
from prowess.web.pages.results.names import KnownPlayers
from prowess.web.pages.results.wording import Difference
from prowess.web.pages.visitor import Visitor, address


@dataclass(frozen=True)
class Plan:
    """A method of `Ladder` with its arguments, and what its preview shows besides the ratings that move."""

    action: partial[Correction]
    differences: Sequence[Difference] = ()


class Task(ABC):
    """One correction, from its form to its plan. `id` names the match or player that it is about, if any."""

    explanation: ClassVar[str]
    conflict: ClassVar[str] = (
        "this was changed after you opened the page, so nothing was changed now. "
        "Preview again to see what your version would change"
    )

    def __init__(self, visitor: Visitor, ladder: Ladder, site: Site, id: str) -> None:
        self.visitor, self.ladder, self.site, self.id = visitor, ladder, site, id

    @property
    @abstractmethod
    def heading(self) -> str: ...

    @abstractmethod
    def plan(self, form: FormData, questions: Questions) -> Plan: ...

    @property
    def back(self) -> str:
        """Where Cancel leads."""
        return address(self.ladder.name, "manage")

    @property
    def onward(self) -> str:
        """Where Confirm leads."""
        return address(self.ladder.name, "audit")

    def initial(self) -> dict[str, str]:
        """What the form's fields hold at first. A box is ticked if its name is there."""
        return {}

    def basis(self) -> object:
        """The part of the ladder that the form was filled in for."""
        return self.initial()

    @property
    def version(self) -> str:
        return sha256(ascii(self.basis()).encode()).hexdigest()[:16]

    def require_current(self, form: FormData) -> None:
        """Refuses a form whose `basis` has changed, since it would undo or repeat another organiser's work unseen."""
        if form.get("version", self.version) != self.version:
            raise ConflictError(self.conflict)

    def context(self, form: FormData | None) -> dict[str, Any]:
        """What else the template needs. There is no form until one is posted."""
        return {}

    @cached_property
    def roster(self) -> KnownPlayers:
        return KnownPlayers(self.ladder, self.visitor.members(self.ladder.name).ids())
