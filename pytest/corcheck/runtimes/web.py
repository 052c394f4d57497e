"""Requests to a NuGet feed. The answer is code that corcheck will run, so it must come by HTTPS."""

import datetime
import email.utils
import http.client
import re
import time
import urllib.error
import urllib.request
from http import HTTPStatus
from typing import Any

from corcheck.base.errors import cause_of
from corcheck.base.text import clipped, tell

MOST_ATTEMPTS = 5
MOST_SECONDS_WAITED = 120  # for one address, in all

_FIRST_PAUSE_SECONDS = 1  # doubled each time, if the server names none
_SILENCE_SECONDS = 30
_PASSING = (
    HTTPStatus.TOO_MANY_REQUESTS,
    HTTPStatus.BAD_GATEWAY,
    HTTPStatus.SERVICE_UNAVAILABLE,
    HTTPStatus.GATEWAY_TIMEOUT,
)


class Unavailable(Exception):
    """The message says what went wrong with one source."""


def shown(url: str) -> str:
    """Without the parts that may be secret: a password, and a query, which may hold a token."""
    return clipped(re.sub(r"(?<=://)[^/]*@|\?.*", "", url, flags=re.S)) if "://" in url else url


def get(url: str, *, allow_http: bool) -> http.client.HTTPResponse:
    """Asks again while the server says that it is busy."""
    opener = urllib.request.build_opener(_Guard(allow_http))
    attempt, waited = 1, 0
    while True:
        try:
            response: http.client.HTTPResponse = opener.open(url, timeout=_SILENCE_SECONDS)
            return response
        except urllib.error.HTTPError as error:
            error.close()
            problem = f"HTTP status {error.code} for {shown(error.filename)}"
            if error.code not in _PASSING:
                raise Unavailable(problem) from None
            pause = _seconds(error.headers.get("Retry-After", ""))
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise Unavailable(described(error)) from None

        if attempt == MOST_ATTEMPTS:
            raise Unavailable(f"{problem}, {attempt} times")
        pause = _FIRST_PAUSE_SECONDS << (attempt - 1) if pause is None else pause
        attempt, waited = attempt + 1, waited + pause
        if waited > MOST_SECONDS_WAITED:
            limit = f"corcheck waits at most {MOST_SECONDS_WAITED} s in all"
            raise Unavailable(f"{problem}; it asks for a pause of {pause} s, and {limit}")
        tell([f"{problem}; asking again in {pause} s"])
        time.sleep(pause)


def described(error: BaseException | str) -> str:
    if isinstance(error, urllib.error.URLError):
        return described(error.reason)
    if isinstance(error, ValueError | http.client.InvalidURL) and not isinstance(error, OSError):
        return "an address is malformed"
    return cause_of(error) if isinstance(error, OSError) else clipped(str(error) or repr(error))


def _seconds(retry_after: str) -> int | None:
    """The header is a number of seconds, or a date."""
    if re.fullmatch(r"[0-9]{1,18}", retry_after.strip()):
        return int(retry_after)
    try:
        date = email.utils.parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return None
    date = date.replace(tzinfo=date.tzinfo or datetime.timezone.utc)
    return max(0, int(date.timestamp() - time.time()) + 1)


class _Guard(urllib.request.BaseHandler):
    """Sees every request before it is sent, those that follow a redirect included."""

    def __init__(self, allow_http: bool) -> None:
        self._allow_http = allow_http

    def default_open(self, request: Any) -> None:
        url = shown(request.full_url)
        if request.type not in ("http", "https"):
            raise Unavailable(f"it leads to {url}, which is no HTTPS address")
        if request.type == "http" and not self._allow_http:
            raise Unavailable(
                f"{url} is plain HTTP, which anyone on the way could alter; use HTTPS, or list the"
                ' source in NuGet.Config with allowInsecureConnections="true"'
            )
        if "@" in request.host:
            raise Unavailable("a source with a password is not supported")
