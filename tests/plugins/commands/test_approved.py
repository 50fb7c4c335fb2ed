"""Approved wording in a model: `generate --approved`, and `Model.say`."""

import datetime
import json

import pytest
import typer
from typer.testing import CliRunner

from il_nlg.core import Result, load, train
from il_nlg.plugins.commands import generate
from il_nlg.plugins.nlg import parse_mr
from tests.ferries import WHOLE, corpus_of

PAIRS = [
    *((f"go(to={town})", f"Go to {town}.") for town in ("Ely", "Ayr", "Rye")),
    *((f"wait(days={n})", f"Wait {n} days.") for n in (2, 3, 4)),
]
APPROVED = [
    ("go(to=Ely)", "Do visit Ely!"),
    ("shut(on=2027-10-14)", "Closed on 14 October.\nSorry."),
]


def approved_model(path, settings):
    model = train(corpus_of(PAIRS), {**WHOLE, "epochs": 0, **settings}, jobs=1)
    model.system.approve((parse_mr(mr), text) for mr, text in APPROVED)
    model.save(path)
    return path


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return approved_model(tmp_path_factory.mktemp("approved") / "model", {})


def generated(path, lines, *options):
    (mrs := path.with_name("mrs.txt")).write_text("\n".join(lines))
    app = typer.Typer()
    app.command()(generate.command)
    return CliRunner().invoke(app, [str(path), str(mrs), *options], catch_exceptions=False)


def test_one_call_gives_each_input_its_own_result(path):
    inputs = [
        "go(to=Hull)",
        {"act": "shut", "on": datetime.date(2027, 3, 20)},
        "go(to=",
        [{"act": "wait", "days": 5}],
        "fly()",
        7,
    ]
    visit, shut, malformed, wait, unknown, number = load(path).say(inputs)
    assert visit == Result("Do visit Hull!", approved=True)
    assert shut == Result("Closed on 20 March.\nSorry.", approved=True)
    assert wait == Result("Wait 5 days.", approved=False)
    assert [one.text for one in (malformed, unknown, number)] == [None] * 3
    assert "malformed" in malformed.error
    assert "unknown act 'fly'" in unknown.error


def test_an_act_keeps_its_wording_among_others_but_only_a_pin_vouches_for_that(path):
    model, both = load(path), ["wait(days=5) go(to=Hull)"]
    assert model.say(both) == [Result("Wait 5 days. Do visit Hull!", approved=False)]
    model.system.pin(parse_mr("wait(days=2)"), "Allow 2 days.")
    assert model.say(both) == [Result("Allow 5 days. Do visit Hull!", approved=False)]
    model.system.pin(parse_mr("go(to=Ely)"), "See Ely.")
    assert model.say(both) == [Result("Allow 5 days. See Hull.", approved=True)]


def test_an_impossible_date_is_not_approved(path):
    assert not load(path).say(["shut(on=2027-02-30)"])[0].approved


def test_generate_holds_back_all_that_is_not_approved(path, caplog):
    lines = ["go(to=Hull)", "wait(days=5)", "fly()", "go(to=Bath)"]
    done = generated(path, lines, "--approved")
    assert (done.stdout, done.exit_code) == ("Do visit Hull!\n\n\nDo visit Bath!\n", 2)
    assert "mrs.txt:2: no approved wording" in caplog.text
    assert "to suit this input: unknown act 'fly'" in caplog.text
    assert generated(path, lines[:1], "--approved").exit_code == 0
    records = map(json.loads, generated(path, lines[:2], "--json").stdout.splitlines())
    assert [(one["text"], one["approved"]) for one in records] == [
        ("Do visit Hull!", True),
        ("Wait 5 days.", False),
    ]


@pytest.mark.parametrize("preset", ["paper", "neural", "sc-lstm"])
def test_other_presets_say_approved_wording_too(preset, tmp_path):
    settings = {"preset": preset}
    if preset != "paper":
        pytest.importorskip("torch")
        settings["learner.rounds"] = 1
    model = load(approved_model(tmp_path / "model", settings))
    assert model.generate(["go(to=Hull)", "shut(on=2027-03-20)"]) == [
        "Do visit Hull!",
        "Closed on 20 March.\nSorry.",
    ]
