"""A one-time link as it is handed out: as text to send, and as a QR code to scan."""

from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

import segno
from fastapi import Request
from markupsafe import Markup


class Invitation(NamedTuple):
    name: str
    url: str
    code: Markup


def invitation(request: Request, name: str, secret: str) -> Invitation:
    url = f"{_origin(request)}/join/{secret}"
    code = segno.make_qr(url, error="m").svg_inline(omitsize=True, light="#fff", title="The link as a QR code")
    return Invitation(name, url, Markup(code))


def is_local_only(request: Request) -> bool:
    """Whether the address in use leads other devices to themselves, and not to this server."""
    host = ""
    try:
        # Only a form is sent with its origin. A page that was reached by a link has the address in its referrer.
        used = request.headers.get("origin") or request.headers.get("referer") or _origin(request)
        host = urlsplit(used).hostname or ""
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _origin(request: Request) -> str:
    """The address that the organiser's browser uses. Behind a proxy, only the browser knows it."""
    return request.headers.get("origin") or f"{request.url.scheme}://{request.url.netloc}"
