"""Under every preset and decoder, each command that takes a model works or says why not."""

import itertools
import json

import pytest
import typer
from typer.testing import CliRunner

from il_nlg.core import InputError, get_registry
from tests.tiny_models import save_tiny_model, tiny_settings

PIERS = ["Ely", "Hull", "Rye", "Oban", "Wick", "Looe"]
MR, TEXT = "offer(pier=Deal)", "A ferry leaves Deal."
LSTM = {"learner.hidden": 16, "learner.embedding": 8, "learner.rounds": 2}
PRESETS = ["paper", "best", "neural", "sc-lstm", "pretrained", "planner"]
DECODERS = [one.name for one in get_registry().components("decoder")]
ONLY_FOR = {
    "faithful": ("paper", "best", "neural"),
    "rerank": ("paper", "best", "neural", "sc-lstm"),
    "checked": ("pretrained",),
}
WITHOUT_CHECKER = ("paper", "sc-lstm", "planner")


def run(name, *arguments):
    """What the command prints. The program turns an InputError into one line."""
    (app := typer.Typer()).command()(get_registry().find("command", name).load())
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0
    return done.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seams")
    rows = "".join(f"offer(pier={pier}),A ferry leaves {pier}.\n" for pier in PIERS)
    (folder / "pairs.csv").write_text(f"mr,text\n{rows}")
    (folder / "mrs.txt").write_text(MR)
    return folder


def small(preset, folder):
    if preset in ("paper", "best"):
        return {}
    if preset == "planner":
        return {"system.treebank": "demo-parsing", "epochs": 1}
    pytest.importorskip("torch")
    if preset != "pretrained":
        return LSTM
    if not (folder / "tiny").exists():
        save_tiny_model(folder / "tiny")
    return tiny_settings(folder / "tiny") | {"learner.fewest_updates": 20}


@pytest.mark.slow
@pytest.mark.parametrize(("preset", "decoder"), list(itertools.product(PRESETS, DECODERS)))
def test_the_commands_across_presets_and_decoders(folder, tmp_path, preset, decoder):
    model, pairs, mrs = tmp_path / "model", folder / "pairs.csv", folder / "mrs.txt"
    settings = {"preset": preset, "decoder.name": decoder, "epochs": 0} | small(preset, folder)
    training = [pairs, "--out", model, "--jobs=1", *(f"--set={k}={v}" for k, v in settings.items())]
    if preset not in ONLY_FOR.get(decoder, PRESETS):
        with pytest.raises(InputError, match=decoder):
            run("train", *training)
        return
    run("train", *training)

    for options in [], ["--raw"], ["--n-best", 3], ["--sample", 1]:
        assert run("generate", model, mrs, *options).count("\n") == 1
    if preset in WITHOUT_CHECKER:
        with pytest.raises(InputError, match="has no check"):
            run("verify", model, pairs)
    else:
        assert run("verify", model, pairs).count("no doubts") == len(PIERS)
    for options in [], ["--reference", TEXT]:
        if preset in ("pretrained", "planner") or (preset == "sc-lstm" and options):
            with pytest.raises(InputError, match=r"can be explained|can't align"):
                run("explain", model, MR, *options)
        else:
            assert "Runners-up" in run("explain", model, MR, *options)
    run("pin", model, "offer(pier=Ely)", "Board at Ely!")
    assert json.loads(run("generate", model, mrs, "--json", "--strict"))["text"] == "Board at Deal!"
