import hashlib
import http.server
import os
import stat
import threading
from types import SimpleNamespace

import pytest

from il_nlg.core import InputError, open_corpus
from il_nlg.plugins.corpora import downloads
from il_nlg.plugins.corpora.downloads import Published

CONTENT = b"mr,text\n"
FILE = Published("boats/train.csv", "owner/repo/abc/train.csv", hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A server on loopback that stands in for the real host, and gives its `replies` in turn."""
    script = SimpleNamespace(replies=[], pauses=[])
    monkeypatch.setattr("il_nlg.plugins.formats.web.sleep", script.pauses.append)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            reply = script.replies.pop(0) if script.replies else 404
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("Retry-After", "5" if reply == 429 else "Sun, 06 Nov 1994")
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write(CONTENT if isinstance(reply, int) else reply)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("IL_NLG_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("IL_NLG_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield script
        server.shutdown()


def test_a_file_is_downloaded_once(mirror, tmp_path):
    mirror.replies = [CONTENT]
    assert FILE.fetch() == tmp_path / "data/boats/train.csv"
    assert FILE.fetch().read_bytes() == CONTENT


def test_a_download_with_the_wrong_checksum_is_not_kept(mirror):
    mirror.replies = [CONTENT.upper()]
    with pytest.raises(InputError, match="wrong checksum"):
        FILE.fetch()
    assert not list(FILE.path.parent.iterdir())


def test_passing_faults_are_waited_out(mirror):
    mirror.replies = [429, 503, CONTENT[:3], CONTENT]
    assert FILE.fetch().read_bytes() == CONTENT
    assert mirror.pauses == [5, 3, 9]


@pytest.mark.parametrize(
    ("reply", "cause", "retries"),
    [(404, "HTTP 404 Not Found", 0), (503, "HTTP 503", 3), (b"mr", "the connection was cut", 3)],
)
def test_a_lasting_fault_is_named_with_both_addresses(mirror, reply, cause, retries):
    mirror.replies = [reply] * 9
    with pytest.raises(InputError, match=rf"{downloads.HOST}/{FILE.source} \({cause}.*127.0.0.1"):
        FILE.fetch()
    assert len(mirror.pauses) == retries


def test_offline_the_real_address_is_given(mirror, monkeypatch):
    monkeypatch.setenv("IL_NLG_MIRROR", "offline:")
    with pytest.raises(InputError, match=rf"{downloads.HOST}/{FILE.source} \(IL_NLG_MIRROR"):
        FILE.fetch()


@pytest.mark.skipif(os.name != "posix", reason="needs modes")
def test_a_download_shows_a_bar_and_gets_the_usual_mode(mirror, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    mirror.replies = [CONTENT]
    (tmp_path / "usual").touch()
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (FILE.fetch(), tmp_path / "usual")}
    assert len(modes) == 1
    assert "━" in capsys.readouterr().err


def test_an_edited_file_is_refused_and_left_alone(mirror):
    mirror.replies = [CONTENT]
    FILE.fetch().write_bytes(b"my edits")
    with pytest.raises(InputError, match="checksum"):
        FILE.fetch()
    assert FILE.path.read_bytes() == b"my edits"


def test_a_failed_download_says_which_file_to_put_where(mirror, tmp_path):
    with pytest.raises(InputError) as failure:
        open_corpus("sf-hotel")
    assert "/shawnwun/RNNLG/61ac6fd1304c9dcf29ea894452e685652718f6f8/data/" in str(failure.value)
    assert f"put that file at {tmp_path / 'data/rnnlg/hotel/train.json'}" in str(failure.value)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "folder", "sizes"),
    [
        ("sf-restaurant", "rnnlg/restaurant", {"train": 3114, "valid": 1039, "test": 1039}),
        ("sf-hotel", "rnnlg/hotel", {"train": 3223, "valid": 1075, "test": 1075}),
        ("laptop", "rnnlg/laptop", {"train": 7944, "valid": 2649, "test": 2649}),
        ("tv", "rnnlg/tv", {"train": 4221, "valid": 1407, "test": 1407}),
        ("e2e", "e2e", {"train": 42061, "valid": 4672, "test": 4693}),
        ("bagel", "bagel", {"train": 404}),
        ("dstc8", "dstc8", {"train": 15286, "valid": 1787, "test": 1497}),
        ("ud-ewt", "ud-ewt", {"train": 2001, "test": 2077}),
    ],
)
def test_a_real_corpus_is_whole_and_the_same_by_name_and_by_folder(real_data, name, folder, sizes):
    named, found = open_corpus(name), open_corpus(real_data / folder)
    assert {split: len(rows) for split, rows in named.splits.items()} == sizes
    assert (named.splits, named.protocol, named.folds) == (
        found.splits,
        found.protocol,
        found.folds,
    )


def test_bagel_has_202_abstract_mrs_whose_placeholders_are_in_their_own_spans(real_data):
    rows = open_corpus("bagel").splits["train"]
    assert len({row.group for row in rows}) == 202
    for row in rows:
        said = {
            (item, row.reference[start:stop].rstrip(".,;?!"))
            for item, start, stop in row.annotation
        }
        values = enumerate(item.value for item in row.input.items)
        assert {(item, value) for item, value in values if value.startswith("X")} <= said
