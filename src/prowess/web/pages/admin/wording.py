"""A ladder's settings in words, for previews and the audit trail."""

from collections.abc import Mapping
from typing import Any

from prowess.analysis.tiers import TierPolicy
from prowess.web.pages.results.wording import Difference, differences
from prowess.web.pages.words import plain


def setting_text(value: Any) -> str:
    return plain(value) if isinstance(value, float) else str(value).lower()


def describe_options(options: Mapping[str, Any]) -> dict[str, str]:
    """A label and a text for each of the options that is there."""
    days = options.get("inactive_days")
    described = {
        "public": ("Who can look", "anyone" if options.get("public") else "only those who are signed in"),
        "home": ("The first player is at home", "yes" if options.get("home") else "no"),
        "confirm": ("An opponent must confirm", "yes" if options.get("confirm") else "no"),
        "timezone": ("Time zone", str(options.get("timezone")).replace("_", " ")),
        "inactive_days": ("Idle players leave the board", f"after {plain(days)} days" if days else "never"),
    }
    texts = dict(text for name, text in described.items() if name in options)
    return texts | (describe_tiers(options["ranked"]) if "ranked" in options else {})


def describe_tiers(ranked: Mapping[str, Any] | None) -> dict[str, str]:
    if not ranked:
        return {"Tiers": "none"}
    policy = TierPolicy.from_dict(ranked)
    unit = "%" if policy.by == "percentile" else ""
    higher = [
        f"{name} from {plain(start)}{unit}" for name, start in zip(policy.tiers[1:], policy.boundaries, strict=True)
    ]
    decay = (
        policy.decay_days and f"after {plain(policy.decay_days)} days, from {policy.decay_from or policy.tiers[-1]} up"
    )
    return {
        "Tiers": ", ".join([policy.tiers[0], *higher]),
        "Placement games": str(policy.placement_games),
        "Games of protection": str(policy.protection_games),
        "Idle players lose a tier": decay or "never",
    }


def describe_system(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[Difference]:
    """Another system, or else the parameters that differ."""
    if before["system"] != after["system"]:
        return [Difference("Rating system", before["system"], after["system"])]
    old, new = ({name: setting_text(value) for name, value in each.items()} for each in (before, after))
    return differences(old, new)
