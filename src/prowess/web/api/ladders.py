"""Routes that list ladders, make them and describe them."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from pydantic import Field

from prowess.queries.results import LadderInfo
from prowess.systems import DEFAULT
from prowess.systems.base import System
from prowess.web.access import require
from prowess.web.api.bodies import Body, RankedSetting, example
from prowess.web.api.callers import API, AnyKey, Reader, Running, router_for

router = router_for("Ladders", API + "/ladders")


class NewLadder(Body):
    model_config = example({"name": "example"})

    name: str
    system: str = DEFAULT
    parameters: dict[str, Any] = Field({}, description="As `prowess systems NAME` lists them.")
    public: bool = Field(False, description="Whether it can be read without a key.")
    home: bool = Field(False, description="Whether the first side is at home unless a match says not.")
    exact_names: bool = Field(False, description="Whether case and surrounding space tell players apart.")
    inactive_days: float | None = Field(None, description="Days idle before a player leaves the table.")
    timezone: str = Field("UTC", description="The zone of its pages, forms and files, such as Europe/Paris.")
    confirm: bool = Field(False, description="Whether a result that a member enters waits for the opponent's word.")
    ranked: RankedSetting = None


@dataclass(frozen=True)
class Newcomer:
    """Where a new player would start now."""

    rating: float
    deviation: float


@dataclass(frozen=True, kw_only=True)
class LadderDetails(LadderInfo):
    """A ladder's settings and size. `settings` is its system with all that it has learnt so far."""

    newcomer: Newcomer


@router.get("")
def list_ladders(service: Running, key: AnyKey) -> list[LadderInfo]:
    """The public ladders, and those that the key opens."""
    return [ladder.info() for ladder in service.access.ladders(key)]


@router.post("", status_code=201)
def create_ladder(service: Running, key: AnyKey, new: NewLadder) -> LadderInfo:
    """Makes a ladder. It needs an admin key that is not bound to one."""
    by = require(key, None, "admin").signature
    system = System.from_dict({"system": new.system} | new.parameters)
    options = new.model_dump(exclude={"system", "parameters"})
    return service.database.create_ladder(system=system, by=by, **options).info()


@router.get("/{name:segment}")
def get_ladder(visit: Reader) -> LadderDetails:
    """The ladder's settings and size, its system as learnt so far, and a newcomer's rating."""
    with visit.ladder.reading() as source:
        info, system = source.info, source.table.system
    start = system.rating()
    learnt = replace(info, settings=system.to_dict())
    return LadderDetails(**asdict(learnt), newcomer=Newcomer(start.value, start.deviation))
