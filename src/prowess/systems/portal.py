"""A game portal's Glicko, on a bounded scale and with the `bombs` rule for leavers."""

from dataclasses import dataclass

from prowess.systems.base import Classic
from prowess.systems.elo import LOGITS_PER_POINT
from prowess.systems.glicko import Glicko, GlickoFamily
from prowess.systems.parameters import derived, parameter, preset

# The scheme's own numbers, on its internal scale.
_INTERNAL_SCALE, _DEVIATION, _GROWTH = 3000, 150.0, 63.2


@dataclass(frozen=True, kw_only=True)
class Portal(GlickoFamily):
    """A game portal's Glicko: ratings from 0 to 10000 or 3000, and a penalty for frequent disconnects."""

    name = "portal"
    kernel = Glicko.kernel

    scale: int = parameter(10000, "The top of the shown scale. Newcomers start in the middle.", choices=(10000, 3000))
    leaver_rule: str = preset(Classic, "leaver_rule", "bombs")

    growth: float = derived(_GROWTH)
    lowest: float = derived(0.0)
    is_bounded: bool = derived(True)

    def derive(self) -> dict[str, float]:
        # The conversion is a pure stretch, so Glicko runs on the shown scale with its constants stretched.
        stretch = self.scale / _INTERNAL_SCALE
        return {
            "start": self.scale / 2,
            "highest": float(self.scale),
            "deviation": _DEVIATION * stretch,
            "growth": _GROWTH * stretch**2,
            "slope": LOGITS_PER_POINT / stretch,
        }
