"""What the service accepts. The limits on load hold for each worker process."""

MAX_HEAD = 64 * 2**10
"""Bytes in the URL and headers of one request."""

MAX_BODY = 4 * 2**20
"""Bytes in the body of one request."""

MAX_BATCH = 5_000
"""Matches in one batch."""

MAX_PLAYERS = 1_000
"""Players in one match, line-up or list."""

MAX_PAGE = 1_000
"""Rows in one page of an answer."""

MAX_QUEUE = 1_000
"""Requests that wait to write. Well below `MAX_REQUESTS`, so that stalled writers leave room for readers."""

MAX_REQUESTS = 4_000
"""Requests in progress."""

MAX_HELD = 16 * 2**20
"""Bytes in the bodies of all requests in progress. Parsed, a body takes some tens of times its size."""

SMALL_BODY = 4 * 2**10
"""A body up to this size passes even beyond `MAX_HELD`, so that large uploads cannot shut out single reports."""

ARRIVAL_SECONDS = 60
"""How long a request may take to arrive, so that a stalled upload gives back its share of `MAX_HELD`."""

STOP_SECONDS = 30
"""How long a stopping server waits for the requests in progress."""
