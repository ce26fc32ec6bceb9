"""Prowess turns match results into ratings, forecasts and leaderboards."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from prowess.model.errors import (
    ConflictError,
    FileError,
    InvalidInputError,
    NotFoundError,
    ProwessError,
    SettingsError,
    StorageError,
)
from prowess.model.match import Match
from prowess.rating import Odds, Rating
from prowess.systems import system
from prowess.systems.adaptive import Adaptive
from prowess.systems.base import System
from prowess.systems.elo import Elo
from prowess.systems.glicko import Glicko
from prowess.systems.glicko2 import Glicko2, Lichess
from prowess.systems.parameters import parameter
from prowess.systems.parlor import Parlor
from prowess.systems.portal import Portal
from prowess.systems.thurstone import Thurstone
from prowess.systems.weng_lin import WengLin

if TYPE_CHECKING:
    from prowess.analysis.comparing import compare
    from prowess.analysis.lobby import balance
    from prowess.analysis.matchmaking.tickets import Ticket
    from prowess.analysis.simulation import simulate
    from prowess.analysis.tiers import TierPolicy
    from prowess.analysis.tuning import tune
    from prowess.engine.result import Replay
    from prowess.files.reader import layouts
    from prowess.fitting.rank import rank
    from prowess.fitting.smooth import smooth
    from prowess.ladder import Ladder
    from prowess.queries.flags import flags
    from prowess.queries.lineups import predict
    from prowess.queries.matchmaking import matchmake
    from prowess.replays import replay

# These load heavy libraries, so they are imported on first use.
_LATE = {
    "Ladder": "prowess.ladder",
    "Replay": "prowess.engine.result",
    "Ticket": "prowess.analysis.matchmaking.tickets",
    "TierPolicy": "prowess.analysis.tiers",
    "balance": "prowess.analysis.lobby",
    "compare": "prowess.analysis.comparing",
    "flags": "prowess.queries.flags",
    "layouts": "prowess.files.reader",
    "matchmake": "prowess.queries.matchmaking",
    "predict": "prowess.queries.lineups",
    "rank": "prowess.fitting.rank",
    "replay": "prowess.replays",
    "simulate": "prowess.analysis.simulation",
    "smooth": "prowess.fitting.smooth",
    "tune": "prowess.analysis.tuning",
}

__all__ = [
    "Adaptive",
    "ConflictError",
    "Elo",
    "FileError",
    "Glicko",
    "Glicko2",
    "InvalidInputError",
    "Ladder",
    "Lichess",
    "Match",
    "NotFoundError",
    "Odds",
    "Parlor",
    "Portal",
    "ProwessError",
    "Rating",
    "Replay",
    "SettingsError",
    "StorageError",
    "System",
    "Thurstone",
    "Ticket",
    "TierPolicy",
    "WengLin",
    "balance",
    "compare",
    "flags",
    "layouts",
    "matchmake",
    "parameter",
    "predict",
    "rank",
    "replay",
    "simulate",
    "smooth",
    "system",
    "tune",
]


def __getattr__(name: str) -> Any:
    if name not in _LATE:
        raise AttributeError(f"module 'prowess' has no attribute {name!r}")
    return getattr(import_module(_LATE[name]), name)
