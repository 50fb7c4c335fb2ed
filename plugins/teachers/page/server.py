"""Serves the page on loopback, to the one browser that was given its address."""

import contextlib
import gc
import inspect
import secrets
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import attrs
import flask
from werkzeug.exceptions import HTTPException
from werkzeug.serving import WSGIRequestHandler, make_server

from il_nlg.core import InputError, PluginError, Teacher, Teaching, option
from il_nlg.plugins.formats.console import unescaped
from il_nlg.plugins.teachers.page.desk import Desk
from il_nlg.plugins.teaching.session import Session

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 1_000_000
CALLS = ("state", "check", "answer", "skip", "reopen", "undo", "wording", "edit", "withdraw")
SLOW_CALLS = ("progress", "serves")
"""These change no answer, and run beside the others so that nobody waits for them."""
FIELD_TYPES = {"mr": str, "text": str, "search": str, "key": list, "anyway": bool}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'; "
    "base-uri 'none'; form-action 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_FOLDER = Path(__file__).parent


@attrs.frozen
class PageTeacher(Teacher):
    """A page in the browser, on which a person approves or corrects one text at a time."""

    approves: ClassVar[bool] = True

    port: int = option(0, "The port on this machine; 0 for a free one", minimum=0, maximum=65535)
    browser: bool = option(True, "Open the page in the browser, if there is a terminal")

    def teach(self, teaching: Teaching) -> None:
        """Until the person chooses Finish, or presses Ctrl-C."""
        if not isinstance(teaching, Session):
            raise PluginError("the teacher 'page' needs the Session that teach makes")
        token, finished = secrets.token_urlsafe(16), threading.Event()
        with _listening(self.port) as listener:
            port = listener.getsockname()[1]
            desk = Desk(teaching)
            app = _application(desk, token, port, finished)
            server = make_server(
                LOOPBACK, port, app, True, request_handler=_Quiet, fd=listener.fileno()
            )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        gc.freeze()  # To look through 100,000 inputs for garbage would stall an answer for seconds.
        with contextlib.suppress(KeyboardInterrupt):
            self._announce(f"http://{LOOPBACK}:{port}/{token}/")
            while not finished.wait(0.5):  # On Windows, an endless wait would not hear Ctrl-C.
                pass
        with desk.turn:  # An answer that is being written is finished first.
            finished.set()
        server.shutdown()
        gc.unfreeze()

    def _announce(self, address: str) -> None:
        print(f"Answer at {address}", file=sys.stderr)
        print("Choose Finish there, or press Ctrl-C here, to write the model.", file=sys.stderr)
        if self.browser and unescaped(sys.stderr).isatty():
            # Without a desktop, it would start a text browser in this very terminal.
            with contextlib.suppress(webbrowser.Error):
                if type(browser := webbrowser.get()) is not webbrowser.GenericBrowser:
                    browser.open(address)


class _Quiet(WSGIRequestHandler):
    def log(self, *_: Any) -> None:
        """A log of requests would only repeat the token."""


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"teacher.port: port {port} can't be used: {error.strerror}") from None


def _application(desk: Desk, token: str, port: int, finished: threading.Event) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None, template_folder=_FOLDER)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.jinja_env.autoescape = True
    app.before_request(lambda: _refuse_strangers(token, port))
    app.register_error_handler(HTTPException, lambda error: _error(error.description, error.code))
    app.register_error_handler(InputError, lambda error: _error(error, 400))
    app.register_error_handler(OSError, lambda error: _error(f"Not saved: {error}", 500))

    @app.after_request
    def guard(response: flask.Response) -> flask.Response:
        response.headers.update(HEADERS)
        return response

    @app.get(f"/{token}/")
    def page() -> str:
        return flask.render_template("page.jinja", name=desk.name)

    @app.get(f"/{token}/page.<any(css, js):kind>")
    def asset(kind: str) -> flask.Response:
        types = {"css": "text/css", "js": "text/javascript"}
        return flask.Response((_FOLDER / f"page.{kind}").read_bytes(), mimetype=types[kind])

    @app.post(f"/{token}/api/<any({', '.join(CALLS + SLOW_CALLS)}):name>")
    def call(name: str) -> Any:
        arguments = _arguments(method := getattr(desk, name))
        with contextlib.nullcontext() if name in SLOW_CALLS else desk.turn:
            if finished.is_set():
                flask.abort(409, "Teaching has finished. Run the command again to go on.")
            return method(**arguments)

    @app.post(f"/{token}/api/finish")
    def finish() -> flask.Response:
        response = flask.jsonify({})
        response.call_on_close(finished.set)
        return response

    return app


def _refuse_strangers(token: str, port: int) -> None:
    """The host stops DNS rebinding; the origin, other sites; the token, other local users."""
    request, hosts = flask.request, (f"{LOOPBACK}:{port}", f"localhost:{port}")
    if (host := request.headers.get("Host")) not in hosts:
        flask.abort(403, "This page is only for this machine.")
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        flask.abort(403, "This page takes no requests from other sites.")
    given = request.path.removeprefix("/").partition("/")[0]
    if not secrets.compare_digest(given.encode(errors="replace"), token.encode()):
        flask.abort(403, "Open the address that il-nlg teach has printed. It is new on every run.")


def _arguments(method: Callable[..., Any]) -> dict[str, Any]:
    body = flask.request.get_json()
    try:
        inspect.signature(method).bind(**body)
    except TypeError as error:
        raise InputError(f"malformed request: {error}") from None
    for name, value in body.items():
        if not isinstance(value, FIELD_TYPES[name]):
            raise InputError(f"malformed request: {name} must be a {FIELD_TYPES[name].__name__}")
    return body


def _error(message: object, status: int) -> tuple[dict[str, str], int]:
    return {"error": str(message)}, status
