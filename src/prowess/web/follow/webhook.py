"""Posts changes to a URL, as the Standard Webhooks specification 1.0 describes (standardwebhooks.com)."""

import hmac
import random
import secrets
from base64 import b64decode, b64encode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from hashlib import sha256
from importlib.metadata import version
from itertools import count
from math import isfinite
from time import sleep, time

import httpx

from prowess.model.errors import InvalidInputError, ProwessError
from prowess.queries.results import FeedEntry
from prowess.web.api.answers import encode

_SECRET_PREFIX = "whsec_"
_SECRET_BYTES = range(24, 65)
_TIMEOUT_SECONDS = 30
_LONGEST_PAUSE = 300
_LONGEST_RETRY_AFTER = 3_600


class DeliveryError(ProwessError):
    """A webhook that cannot be delivered, and is not worth trying again in this run."""


@dataclass
class _Envelope:
    type: str
    timestamp: datetime
    ladder: str
    data: FeedEntry


def new_secret() -> str:
    return _SECRET_PREFIX + b64encode(secrets.token_bytes(32)).decode()


def signing_key(secret: str) -> bytes:
    with suppress(ValueError):
        key = b64decode(secret.strip().removeprefix(_SECRET_PREFIX), validate=True)
        if len(key) in _SECRET_BYTES:
            return key
    raise InvalidInputError("a webhook's secret is whsec_ and then 24 to 64 random bytes in base64")


def signature(key: bytes, message_id: str, timestamp: int, body: bytes) -> str:
    signed = f"{message_id}.{timestamp}.".encode() + body
    return "v1," + b64encode(hmac.digest(key, signed, sha256)).decode()


def checked_url(text: str) -> httpx.URL:
    """No message repeats the URL, since its path is often a password."""
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(text)
        if url.scheme in ("http", "https") and url.host and 0 < (url.port or 1) < 2**16:
            return url
    raise InvalidInputError("a webhook's URL looks like https://example.com/hook")


def standard_payload(ladder: str, entry: FeedEntry) -> bytes:
    """The change as `GET /changes` gives it, in the envelope that the specification recommends."""
    return encode(_Envelope, _Envelope(f"ladder.{entry.kind}", entry.date or datetime.now(UTC), ladder, entry))


class Webhook:
    """Sends one message at a time, and repeats it until the receiver takes it or `attempts` have failed."""

    def __init__(self, url: httpx.URL, key: bytes, attempts: int | None, warn: Callable[[str], None]) -> None:
        self._url, self._key, self._attempts, self._warn = url, key, attempts, warn
        headers = {"Content-Type": "application/json", "User-Agent": f"Prowess/{version('prowess')}"}
        # A redirect is a failure: following it would send the ladder's data somewhere that nobody named.
        self._client = httpx.Client(headers=headers, timeout=_TIMEOUT_SECONDS, follow_redirects=False)

    def close(self) -> None:
        self._client.close()

    def deliver(self, message_id: str, body: bytes) -> None:
        for attempt in count(1):
            # The random share keeps followers that failed together from all trying again together.
            pause = min(2 ** min(attempt - 1, 10), _LONGEST_PAUSE) * random.uniform(0.5, 1)
            try:
                response = self._post(message_id, body)
            except httpx.RequestError as error:
                failure = f"{self._url.host} did not answer ({type(error).__name__})"
            else:
                if response.is_success:
                    return
                failure = f"{self._url.host} answered {response.status_code}"
                if response.status_code == httpx.codes.GONE:
                    raise DeliveryError(f"{failure}, which means that it wants no more webhooks")
                pause = max(pause, _retry_after(response))
            if attempt == self._attempts:
                raise DeliveryError(f"{failure}, {attempt} times in a row. The next run goes on from this change")
            self._warn(f"{failure}. Trying again in {pause:.1f} s.")
            sleep(pause)

    def _post(self, message_id: str, body: bytes) -> httpx.Response:
        now = int(time())
        headers = {
            "webhook-id": message_id,
            "webhook-timestamp": str(now),
            "webhook-signature": signature(self._key, message_id, now, body),
        }
        with self._client.stream("POST", self._url, content=body, headers=headers) as response:
            # Reading a short answer to its end lets the connection be used again. A long one is not wanted.
            for _ in response.iter_raw():
                if response.num_bytes_downloaded > 2**16:
                    break
            return response


def _retry_after(response: httpx.Response) -> float:
    """The seconds for which the receiver asks to be left alone. The header gives them as a number or a date."""
    asked, seconds = response.headers.get("Retry-After", ""), 0.0
    try:
        seconds = float(asked)
    except ValueError:
        with suppress(ValueError):
            seconds = parsedate_to_datetime(asked).timestamp() - time()
    return min(seconds, _LONGEST_RETRY_AFTER) if isfinite(seconds) else 0.0
