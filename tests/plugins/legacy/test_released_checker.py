"""`systems.generation.Checker` works as the second release documented it."""

import json
import shutil
from pathlib import Path

import pytest
import safetensors.numpy

from il_nlg.core import Output, Saved, load
from il_nlg.plugins.systems.generation import UNWORDED, Checker, Copying, parse_mr
from tests.ferries import corpus_of, ferry_pairs

RELEASED = Path(__file__).parents[2] / "compatibility" / "release_2" / "files.tar.xz"


def test_it_learns_judges_saves_and_loads():
    rows = corpus_of(list(ferry_pairs())).splits["train"]
    kinds = Copying.learn(rows, (), ())[0].kinds
    learned = Checker.learn(rows, kinds, {}, 0)
    mr = parse_mr("offer(pier='Far Jetty';time=4:05)")
    right, wrong = "A ferry leaves Far Jetty at 4:05.", "A ferry leaves Far Jetty."
    for checker in learned, Checker.load(learned.save(), kinds):
        assert checker.faults(mr, right) == []
        assert ("missing", "time=4:05 is missing") in checker.faults(mr, wrong)
        assert checker.risk(mr, wrong) == learned.risk(mr, wrong) > checker.risk(mr, right)
        assert "time=4:05 is missing" in checker.doubted(mr, Output(wrong, wrong, 0, ())).doubts
        listed = Output(wrong, wrong, 0, (f"{UNWORDED} time",))
        assert checker.doubted(mr, listed) == listed
    with pytest.raises(ValueError, match="unsound"):
        Checker.load(Saved({}, {}), kinds)


def test_it_loads_what_that_release_saved_and_is_the_type_of_a_models_checker(tmp_path):
    shutil.unpack_archive(RELEASED, tmp_path, filter="data")
    arrays = safetensors.numpy.load_file(tmp_path / "best.model")
    system = json.loads(arrays["header"].tobytes())["system"]
    own = {name.removeprefix("check "): arrays[key] for name, key in system["arrays"].items()}
    model = load(tmp_path / "best.model")
    checker = Checker.load(Saved(system["values"]["check"], own), model.system.knowledge.kinds)
    mr = parse_mr("hold(item=mug;days=3)")
    assert checker.faults(mr, "We keep the mug for 3 days.") == []
    assert ("missing", "days=3 is missing") in checker.faults(mr, "We keep the mug for days.")
    assert isinstance(model.system.checker, Checker)
