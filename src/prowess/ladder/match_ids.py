"""The ids that a ladder makes up for matches, and how to tell them from those that users gave."""

import re
from hashlib import blake2b
from secrets import token_hex

_MASKED_PREFIX = "masked-"


def random_id(now: int) -> str:
    """For a match that came with no id. Ids in time order are the cheapest to index."""
    return f"{now:013x}{token_hex(5)}"


def is_random(match_id: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{23}", match_id))


def is_derived(match_id: str) -> bool:
    """Whether an import made the id, for a row that had none. transfer/ids.py has the recipe."""
    return bool(re.fullmatch(r"(\d+|undated)-[0-9a-f]{16}(-\d+)?", match_id))


def masked_id(match_id: str) -> str:
    """What stands for an id that held an erased name. Whoever knows the old id can still find the match."""
    return _MASKED_PREFIX + blake2b(match_id.encode(), digest_size=12).hexdigest()


def is_masked(match_id: str) -> bool:
    return match_id.startswith(_MASKED_PREFIX)
