"""`train` beside another command, and with `--mrs`."""

import threading

import filelock
import pytest
import typer
from typer.testing import CliRunner

from il_nlg.core import InputError, Model, load
from il_nlg.plugins.commands.train import command


@pytest.fixture
def train(tmp_path):
    def train(verb, *arguments):
        rows = "".join(f"go(to={to}),{verb} to {to}.\n" for to in "XYZ")
        (data := tmp_path / "pairs.csv").write_text(f"mr,text\n{rows}")
        (app := typer.Typer()).command()(command)
        usual = [data, "--out", tmp_path / "model", "--set", "epochs=0", "--jobs", 1]
        CliRunner().invoke(app, list(map(str, [*usual, *arguments])), catch_exceptions=False)

    return train


def test_a_pin_that_is_under_way_does_not_put_the_old_model_back(train, tmp_path, monkeypatch):
    train("Go")
    old, save = load(tmp_path / "model"), Model.save
    lock, has_tried = filelock.FileLock(tmp_path / ".model.lock"), threading.Event()
    acquire = filelock.BaseFileLock.acquire
    with lock:
        monkeypatch.setattr(
            filelock.BaseFileLock, "acquire", lambda *a, **k: (has_tried.set(), acquire(*a, **k))[1]
        )
        monkeypatch.setattr(Model, "save", lambda *given: (save(*given), has_tried.set()))
        (training := threading.Thread(target=train, args=["Sail"])).start()
        assert has_tried.wait(120)
        save(old, tmp_path / "model")
    training.join()
    assert load(tmp_path / "model").generate(["go(to=Rye)"]) == ["Sail to Rye."]


def test_mrs_that_have_no_effect_get_true_advice(train, tmp_path, caplog):
    (mrs := tmp_path / "mrs.txt").write_text("go(to=Ely)\n")
    train("Go", "--mrs", mrs)
    assert "--mrs: rollout.inputs has no effect" in caplog.text
    mrs.write_bytes("go(to=Café)\n".encode("cp1252"))
    with pytest.raises(InputError, match=r"mrs\.txt:1: .* save it as UTF-8$"):
        train("Go", "--mrs", mrs)
