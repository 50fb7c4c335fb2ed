import csv
import email.utils
import http.server
import json
import threading
import time
from types import SimpleNamespace

import pytest

from il_nlg.core import InputError, PluginError
from il_nlg.plugins.teachers.endpoint import EndpointTeacher
from il_nlg.plugins.teaching import teach
from tests.plugins.teachers.scripted import Scripted

KEY = "sk-made-up-for-this-test"
SILENCE, HALF = "silence", "half"


def said(content, reason="stop"):
    return 200, {"choices": [{"message": {"content": content}, "finish_reason": reason}]}, {}


def refused(status, message="", param=None, **headers):
    return status, {"error": {"message": message, "param": param}}, headers


@pytest.fixture
def mock(monkeypatch):
    """A server on loopback that gives its `replies` in turn. Pauses are noted, and not made."""
    script = SimpleNamespace(replies=[], requests=[], pauses=[])
    monkeypatch.setattr("il_nlg.plugins.formats.web.sleep", script.pauses.append)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            script.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
            if (reply := script.replies.pop(0)) == SILENCE:
                self.rfile.read(1)  # Until the client hangs up.
                return
            status, content, headers = said("Cut off.") if reply == HALF else reply
            data = json.dumps(content).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(data), **headers}.items():
                self.send_header(name.replace("_", "-"), str(value))
            self.end_headers()
            self.wfile.write(data[:20] if reply == HALF else data)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        script.host = f"127.0.0.1:{server.server_port}"
        yield script
        server.shutdown()


@pytest.fixture
def ask(mock, tmp_path):
    def teach(*replies, mrs=("bye()",), rows=(), route="/v1/", **options):
        mock.replies[:] = replies
        mock.teaching = Scripted(tmp_path, dict.fromkeys(mrs), examples=rows)
        EndpointTeacher(source=f"http://{mock.host}{route}", **options).teach(mock.teaching)
        assert not mock.replies
        return mock.teaching.answers

    return teach


def test_the_model_is_shown_the_nearest_rows_last(ask, mock):
    rows = [("near()", "Near."), ("far()", "Far."), ("farther()", "Farther.")]
    answers = ask(said("Bye."), rows=rows, model="m", examples=2, instructions="Be brief.")
    [sent] = mock.requests
    system, *turns = (message["content"] for message in sent.body["messages"])
    assert turns == ["far()", "Far.", "near()", "Near.", "bye()"]
    assert system.endswith("Be brief.")
    assert (sent.path, sent.body["model"]) == ("/v1/chat/completions", "m")
    assert sent.headers["Authorization"] == f"Bearer {KEY}"
    assert answers == {"bye()": "Bye."}


@pytest.mark.parametrize(
    "content", [' "Bye."\n', "<think>Hm.</think>\nBye.", [{"type": "text", "text": "Bye."}]]
)
def test_a_reply_is_stripped_to_its_text(ask, content):
    assert ask(said(content)) == {"bye()": "Bye."}


def test_a_busy_server_is_waited_for_as_long_as_it_asks(ask, mock):
    date = email.utils.formatdate(time.time() + 90, usegmt=True)
    busy = [refused(429, Retry_After=7), refused(429), refused(503, Retry_After=date)]
    assert ask(*busy, said("Bye.")) == {"bye()": "Bye."}
    assert mock.pauses[:2] == [7, 2]
    assert 30 < mock.pauses[2] <= 90


@pytest.mark.parametrize("failure", [SILENCE, HALF, (200, {"choices": []}, {})])
def test_silence_and_broken_replies_are_tried_again(ask, mock, failure):
    assert ask(failure, said("Bye."), timeout=1.5) == {"bye()": "Bye."}
    assert mock.pauses == [1]


@pytest.mark.parametrize(
    ("failures", "message"),
    [
        ([refused(429, "No quota.")] * 2, r"HTTP 429 Too Many Requests \(No quota"),
        ([refused(429, Retry_After=3600)], "asks for a pause of 3,600 s"),
    ],
)
def test_a_lasting_failure_stops_the_run_and_keeps_its_answers(ask, mock, failures, message):
    with pytest.raises(PluginError, match=message):
        ask(said("Bye."), *failures, mrs=["bye()", "ask(day)"], retries=1)
    assert mock.teaching.answers == {"bye()": "Bye."}


def test_a_cut_or_empty_reply_gets_a_second_try_and_is_never_an_answer(ask, mock, caplog):
    cut = said("Which", "length")
    replies = [cut, said("Bye."), said(None), said(" "), cut, cut]
    assert ask(*replies, mrs=["bye()", "ask(day)", "ask(pier)"]) == {"bye()": "Bye."}
    assert [sent.body["max_tokens"] for sent in mock.requests[:2]] == [200, 800]
    assert "ask(day) has no answer, as the reply was empty" in caplog.text
    assert "ask(pier) has no answer, as the reply was cut short" in caplog.text


@pytest.mark.parametrize(
    "reply", [said("Bye\x1b[2J"), said("Bye\ud800"), said("", "content_filter")]
)
def test_a_reply_that_is_no_text_is_passed_over(ask, reply):
    assert ask(reply, said("When?"), mrs=["bye()", "ask(day)"]) == {"ask(day)": "When?"}


def test_a_model_that_never_answers_is_not_asked_for_ever(ask):
    with pytest.raises(PluginError, match="5 replies in a row"):
        ask(*[said("")] * 10, mrs=[f"go(pier={number})" for number in range(9)])


def test_a_short_run_without_a_usable_reply_is_a_failure(ask):
    with pytest.raises(PluginError, match="no reply was of use"):
        ask(*[said("Bye", "length")] * 2)
    assert ask(mrs=[]) == {}


def test_the_request_adapts_to_what_the_server_takes(ask, mock):
    objections = [refused(404), refused(400, param="max_tokens"), refused(400, param="temperature")]
    assert ask(*objections, said("Bye."), route="") == {"bye()": "Bye."}
    assert [sent.path for sent in mock.requests[:2]] == [
        "/v1/chat/completions",
        "/chat/completions",
    ]
    assert set(mock.requests[-1].body) == {"messages", "max_completion_tokens", "stream"}


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (refused(401, f"Bad key {KEY[:12]}***"), "OPENAI_API_KEY was refused"),
        (refused(400, f"No model for {KEY}"), r"No model for \[key\].*teacher\.model"),
        (refused(307, Location="/elsewhere"), "HTTP 307"),
    ],
)
def test_a_refusal_names_its_cause_and_not_the_key(ask, mock, reply, message):
    with pytest.raises(InputError, match=message) as raised:
        ask(reply)
    assert KEY[:12] not in str(raised.value)
    assert len(mock.requests) == 1


def test_a_reply_that_repeats_the_key_is_not_stored(ask, caplog):
    answers = ask(said(f"Bye, {KEY}."), said("When?"), mrs=["bye()", "ask(day)"])
    assert answers == {"ask(day)": "When?"}
    assert KEY not in caplog.text


def test_a_misplaced_key_is_refused_unseen(ask, mock, monkeypatch):
    mock.host = f"me:{KEY}@{mock.host}"
    with pytest.raises(InputError, match=r"^the address holds a password; [a-z ]*\w+$"):
        ask()
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\nmore")
    with pytest.raises(InputError, match=r"^OPENAI_API_KEY holds a space [a-z ]*$"):
        ask()


def test_teach_keeps_the_replies_as_drafts_and_the_key_nowhere(mock, tmp_path):
    (inputs := tmp_path / "inputs.txt").write_text("go(to=Ely)")
    mock.replies = [said("Go to Ely.")]
    files = {"inputs": inputs, "answers": tmp_path / "a.csv", "out": tmp_path / "model"}
    settings = {"epochs": 0, "checker.name": "none", "teacher.model": "m"}
    model = teach(**files, teacher=f"http://{mock.host}/v1", settings=settings, jobs=1).model
    assert model.generate(["go(to=Ely)"]) == ["Go to Ely."]
    [row] = csv.DictReader(files["answers"].read_text().splitlines())
    assert (row["text"], row["approved"]) == ("Go to Ely.", "no")
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.iterdir())
