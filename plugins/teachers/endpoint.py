"""A language model behind an OpenAI-compatible endpoint as the teacher."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import attrs

from il_nlg.core import InputError, PluginError, Teacher, Teaching, option, warn
from il_nlg.plugins.formats.web import RequestError, request, with_retries

INSTRUCTIONS = (
    "You put meaning representations into words. Say every fact of the input, and nothing else. "
    "Keep to the language, the wording and the spelling of values that earlier replies have. "
    "Reply with the text alone."
)
FAILURES_IN_A_ROW = 5
"""After so many questions with no usable reply, more would only cost money."""
ROOM_ON_SECOND_TRY = 4
"""A reply that was cut is asked for again, with this many times the tokens."""
MAX_REPLY_BYTES, MAX_TEXT_LENGTH = 1_000_000, 10_000
SHORTEST_SECRET = 8
"""Local servers are given keys such as `x` or `none`, which any text may contain."""
CUT, EMPTY = "cut short (raise teacher.max_tokens)", "empty"
_ROUTE = "/chat/completions"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_REASONING = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
_NO_TEXT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffd]")
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')


class Completion(NamedTuple):
    text: str
    flaw: str
    """Why the text can't be used; empty if it can."""


@attrs.frozen
class EndpointTeacher(Teacher):
    """A chat model at an OpenAI-compatible address, which is shown the nearest answered rows."""

    source: str = option("", "The base address, such as http://localhost:8000/v1")
    model: str = option("", "The model's name, if the server needs one")
    key_variable: str = option("OPENAI_API_KEY", "The environment variable that holds the key")
    instructions: str = option("", "Your house style, which is added to the prompt")
    examples: int = option(5, "How many answered rows it is shown", minimum=0, maximum=100)
    max_tokens: int = option(200, "The length of a reply, at most", minimum=1)
    timeout: float = option(60.0, "Seconds to wait for a reply", minimum=0.01, maximum=3600)
    retries: int = option(4, "Further tries if the server is busy or silent", minimum=0, maximum=20)

    @classmethod
    def accepts(cls, source: str) -> bool:
        return source.lower().startswith(("http://", "https://"))

    def teach(self, teaching: Teaching) -> None:
        """A question without a usable reply stays open, for another run or another teacher."""
        client, failures, has_answered = _Client(self), 0, False
        while questions := teaching.questions():
            mr = questions[0].mr
            examples = teaching.examples(mr, self.examples)
            text, flaw = self._complete(client, self._messages(mr, examples))
            if not flaw:
                teaching.record(mr, _unquoted(text, examples))
                failures, has_answered = 0, True
                continue
            warn(f"{mr} has no answer, as the reply was {flaw}")
            if (failures := failures + 1) == FAILURES_IN_A_ROW:
                raise PluginError(f"{client.label}: {failures} replies in a row were of no use")
        if failures and not has_answered:
            raise PluginError(f"{client.label}: no reply was of use")

    def _messages(self, mr: str, examples: Sequence[tuple[str, str]]) -> list[dict[str, str]]:
        """The examples are earlier turns of the chat, with the nearest last."""
        turns = [("system", f"{INSTRUCTIONS}\n{self.instructions}".strip())]
        for other, text in reversed(examples):
            turns += [("user", other), ("assistant", text)]
        return [{"role": role, "content": content} for role, content in [*turns, ("user", mr)]]

    def _complete(self, client: "_Client", messages: list[dict[str, str]]) -> Completion:
        first = client.complete(messages, self.max_tokens)
        if first.flaw == CUT:
            return client.complete(messages, ROOM_ON_SECOND_TRY * self.max_tokens)
        return client.complete(messages, self.max_tokens) if first.flaw == EMPTY else first


def _unquoted(text: str, examples: Sequence[tuple[str, str]]) -> str:
    """Models like to put quotes round a whole reply. They stay if the examples have them too."""
    quoted = _QUOTED.fullmatch(text)
    return quoted[1] if quoted and not any(_QUOTED.fullmatch(one) for _, one in examples) else text


class _Client:
    """The only holder of the key. Nothing that it returns or raises contains it."""

    def __init__(self, options: EndpointTeacher) -> None:
        self._options = options
        self._key = os.environ.get(options.key_variable, "").strip()
        if not re.fullmatch("[!-~]*", self._key):
            raise InputError(f"{options.key_variable} holds a space or a character that no key has")
        self._urls = _urls(options)
        address = urlsplit(self._urls[0])
        self.label = f"the endpoint at {address.netloc}"
        if self._key and address.scheme == "http" and address.hostname not in _LOOPBACK:
            warn(f"{self.label} is not https, so the key in {options.key_variable} is sent openly")
        self._refused: set[str] = set()
        """The parameters that the server has turned down."""

    def complete(self, messages: list[dict[str, str]], max_tokens: int) -> Completion:
        pauses = (2**number for number in range(self._options.retries))
        try:
            reply = with_retries(lambda: self._post(messages, max_tokens), pauses, self.label)
        except RequestError as error:
            if self._adapt_to(error):
                return self.complete(messages, max_tokens)
            raise self._explained(error) from None
        if self._redacted(reply.text) != reply.text:
            return Completion("", "a text that holds the key")
        return reply

    def _post(self, messages: list[dict[str, str]], max_tokens: int) -> Completion:
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        body = {"messages": messages, limit: max_tokens, "stream": False}
        if "temperature" not in self._refused:
            body["temperature"] = 0
        if self._options.model:
            body["model"] = self._options.model
        reply = request(
            "POST",
            self._urls[0],
            json=body,
            auth=self._authorise,
            allow_redirects=False,
            timeout=self._options.timeout,
            deadline=self._options.timeout,
            max_bytes=MAX_REPLY_BYTES,
        )
        return _completion(reply.body)

    def _authorise(self, prepared: Any) -> Any:
        """Given as `auth`, since requests would put a password from `.netrc` over a header."""
        if self._key:
            prepared.headers["Authorization"] = f"Bearer {self._key}"
        return prepared

    def _adapt_to(self, error: RequestError) -> bool:
        """Whether the next request will differ in what the server has objected to."""
        if error.status == 404 and len(self._urls) > 1:
            del self._urls[0]
            return True
        # OpenAI's reasoning models take neither of these.
        parameter = _error_in(error.body).get("param") if error.status == 400 else None
        if parameter in ("max_tokens", "temperature") and parameter not in self._refused:
            self._refused.add(parameter)
            return True
        return False

    def _explained(self, error: RequestError) -> Exception:
        cause, variable = f"{self.label}: {error}", self._options.key_variable
        if error.status in (401, 403):  # The server's own message may quote a part of the key.
            state = "was refused" if self._key else "is missing"
            return InputError(f"{cause}; the key in the environment variable {variable} {state}")
        if said := self._redacted(str(_error_in(error.body).get("message", ""))):
            cause += f" ({' '.join(said.split())[:300]})"
        if 300 <= error.status < 500 and error.status not in (408, 409, 429):
            return InputError(f"{cause}; check the address, and --set teacher.model=NAME")
        return PluginError(f"{cause}; the same command goes on from here")

    def _redacted(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= SHORTEST_SECRET else text


def _urls(options: EndpointTeacher) -> list[str]:
    """Where to post. A bare host may have its routes at the top or, more often, under /v1."""
    try:
        address = urlsplit(options.source)
        is_sound = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise InputError("give the endpoint's address, as in --teacher http://localhost:8000/v1")
    if "@" in address.netloc:
        raise InputError(f"the address holds a password; put the key in {options.key_variable}")
    base = address.path.rstrip("/").removesuffix(_ROUTE)
    return [
        address._replace(path=one + _ROUTE).geturl() for one in ([base] if base else ["/v1", ""])
    ]


def _completion(body: bytes) -> Completion:
    """A body that is no completion counts as a failure that may pass: it may have been cut."""
    try:
        choice = json.loads(body)["choices"][0]
        content, reason = choice["message"].get("content") or "", choice.get("finish_reason")
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content)
        text = _REASONING.sub("", content).strip()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise RequestError("the reply is no chat completion", 0, body=body) from None
    if reason == "length":
        return Completion(text, CUT)
    if reason == "content_filter":
        return Completion(text, "held back by the server's filter")
    if len(text) > MAX_TEXT_LENGTH or _NO_TEXT.search(text):
        return Completion(text, "too long, or garbled")
    return Completion(text, "" if text else EMPTY)


def _error_in(body: bytes) -> dict[str, Any]:
    """A refusal's `message` and `param`. FastAPI's servers have `detail` in place of `error`."""
    try:
        found = json.loads(body)
        error = found.get("error") or found.get("detail") or found
    except (ValueError, AttributeError, RecursionError):
        return {}
    return error if isinstance(error, dict) else {"message": error}
