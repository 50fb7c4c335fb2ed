"""Requests over HTTP, tried again while their failure may pass."""

import email.utils
import http.client
import math
import re
from collections.abc import Callable, Iterable
from time import monotonic, sleep, time
from typing import Any, NamedTuple, TypeVar

from il_nlg.core import warn

Result = TypeVar("Result")

LONGEST_PAUSE = 120
"""In seconds. A server that asks for more is not waited for."""
_PASSING_STATUSES = (408, 409, 429, 500, 502, 503, 504, 529)
_CHUNK_BYTES = 1 << 14


class Reply(NamedTuple):
    body: bytes
    has_length: bool
    """Without one, a cut connection looks like the end of the body."""


class RequestError(Exception):
    """`pause` is None if another try is of no use, and else the least that the server asks for."""

    def __init__(
        self, cause: str, pause: float | None = None, status: int = 0, body: bytes = b""
    ) -> None:
        super().__init__(cause)
        self.pause, self.status, self.body = pause, status, body


def with_retries(attempt: Callable[[], Result], pauses: Iterable[float], label: str) -> Result:
    """Each failure that may pass is followed by the next pause, or by the server's if longer."""
    for planned in pauses:
        try:
            return attempt()
        except RequestError as error:
            if error.pause is None:
                raise
            if error.pause > LONGEST_PAUSE:
                cause = f"{error}, and the server asks for a pause of {error.pause:,.0f} s"
                raise RequestError(cause, None, error.status, error.body) from None
            pause = min(max(planned, error.pause), LONGEST_PAUSE)
            warn(f"{label}: {error}; trying again in {pause:g} s")
            sleep(pause)
    return attempt()


def request(
    method: str,
    url: str,
    *,
    max_bytes: int,
    deadline: float = math.inf,
    progress: Callable[[int, int], None] | None = None,
    **arguments: Any,
) -> Reply:
    """Any status but 200 is a RequestError.

    `deadline` is in seconds for the whole reply. Other `arguments` go to `requests`.
    """
    import requests

    content, started = bytearray(), monotonic()
    try:
        with requests.request(method, url, stream=True, **arguments) as reply:
            if reply.status_code != 200:
                raise _refusal(reply)
            size = int(_number(reply.headers.get("Content-Length", "")))
            for chunk in reply.iter_content(_CHUNK_BYTES):
                content += chunk
                if len(content) > max_bytes:
                    raise RequestError(f"the reply is longer than {max_bytes:,} bytes")
                if monotonic() - started > deadline:
                    raise RequestError("timed out", 0)
                if progress:
                    # The length counts the bytes as they are sent, which may be compressed.
                    progress(reply.raw.tell(), max(size, reply.raw.tell()))
    except requests.exceptions.ChunkedEncodingError:
        raise RequestError("the connection was cut", 0) from None
    except (requests.ConnectionError, requests.Timeout) as error:
        raise RequestError(_root_cause(error), 0) from None
    except requests.RequestException as error:
        raise RequestError(_root_cause(error)) from None
    return Reply(bytes(content), bool(size))


def _refusal(reply: Any) -> RequestError:
    status, pause = reply.status_code, None
    if status in _PASSING_STATUSES:
        pause = _retry_after(reply.headers.get("Retry-After", ""))
    # The standard's words for the status, as the server's own could repeat a secret.
    cause = f"HTTP {status} {http.client.responses.get(status, '')}".strip()
    return RequestError(cause, pause, status, next(reply.iter_content(_CHUNK_BYTES), b""))


def _retry_after(header: str) -> float:
    """The header is a number of seconds, or a date."""
    try:
        due = email.utils.parsedate_to_datetime(header).timestamp()
    except (ValueError, OverflowError):
        return _number(header)
    return max(0, math.ceil(due - time()))


def _number(header: str) -> float:
    return float(header) if re.fullmatch(r"[0-9]{1,15}(\.[0-9]+)?", header) else 0


def _root_cause(error: BaseException) -> str:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(getattr(error, "strerror", None) or error)
