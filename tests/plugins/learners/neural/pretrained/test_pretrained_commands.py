"""The preset `pretrained` on the command line."""

import csv
import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from il_nlg.core import load, train
from tests.ferries import corpus_of, ferry_pairs
from tests.tiny_models import tiny_settings


@pytest.fixture
def arguments(tiny, tmp_path):
    with (tmp_path / "pairs.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("mr", "text"), *ferry_pairs()])
    settings = [f"--set={key}={value}" for key, value in tiny_settings(tiny).items()]
    return ["train", tmp_path / "pairs.csv", "--out", tmp_path / "model", *settings]


@pytest.mark.slow
def test_train_with_mrs_then_generate_strictly_and_verify(il_nlg, arguments, tmp_path):
    (mrs := tmp_path / "mrs.txt").write_text(
        "MR\n\noffer(pier='Old Quay';time=7:45)\noffer(pier='Old Quay';fare=3)\n"
    )
    il_nlg(*arguments, "--mrs", mrs)
    assert len(load(tmp_path / "model").settings["rollout"]["inputs"]) == 2
    done = il_nlg("generate", tmp_path / "model", mrs, "--strict", status=2)
    assert done.stdout == "A ferry leaves Old Quay at 7:45.\n\n"
    assert "mrs.txt:4: training never had the attribute 'fare'" in done.stderr
    (pairs := tmp_path / "said.csv").write_text("mr,text\noffer(pier=Old Quay),A ferry leaves.\n")
    done = il_nlg("verify", tmp_path / "model", pairs, "--json")
    assert "pier=Old Quay is missing" in json.loads(done.stdout)["doubts"]


def test_a_malformed_mr_is_refused_with_its_line_before_training(il_nlg, arguments, tmp_path):
    (mrs := tmp_path / "mrs.txt").write_text("bye()\noffer(pier='Old\n")
    assert "mrs.txt:2" in il_nlg(*arguments, "--mrs", mrs, status=2).stderr


def test_no_network_gets_one_line(il_nlg, arguments):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "NO_PROXY": "*"}
        hub["IL_NLG_MIRROR"] = ""
        done = il_nlg(*arguments, "--set=learner.model=no-one/nothing", env=hub, status=2)
    (line,) = done.stderr.splitlines()
    assert "'no-one/nothing'" in line
    assert "check the name and the network" in line


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_keeps_the_model_so_far_beside_an_earlier_one(arguments, tmp_path):
    train(corpus_of([("bye()", "Bye")]), {"epochs": 0}).save(tmp_path / "model")
    earlier = (tmp_path / "model").read_bytes()
    endless = ["--set=learner.passes=1000000", "--set=learner.most_updates=1000000"]
    program = Path(sys.executable).with_name("il-nlg")
    with subprocess.Popen(
        [program, *map(str, arguments), *endless], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            assert " left" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.stderr.read()
            assert process.wait() == 130
        finally:
            process.kill()
    assert (tmp_path / "model").read_bytes() == earlier
    [text] = load(tmp_path / "model.unfinished-1").generate(["offer(pier='Old Quay')"])
    assert text.startswith("A ferry leaves Old Quay")


@pytest.mark.skipif(not os.environ.get("IL_NLG_HUB_TESTS"), reason="it downloads t5-small")
def test_the_default_model_learns_from_a_few_updates(monkeypatch):
    monkeypatch.delenv("IL_NLG_MIRROR")
    few = {"learner.fewest_updates": 0, "learner.most_updates": 30, "learner.batch": 8}
    few |= {"preset": "pretrained", "learner.threads": 1, "rollout.instances": 8}
    model = train(corpus_of(list(ferry_pairs())), few)
    [text] = model.generate(["offer(pier='Žďár Jetty';time=7:45)"])
    assert text == "A ferry leaves Žďár Jetty at 7:45."
