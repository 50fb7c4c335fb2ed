"""A pin serves only the inputs that it suits, and `pin` takes turns with other commands."""

import errno
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import typer
from typer.testing import CliRunner

from il_nlg.core import Model, load, train
from il_nlg.plugins.commands import generate, pin
from il_nlg.plugins.commands import train as train_command
from tests.ferries import corpus_of

TOWNS = ("Ely", "Ayr", "Rye")
PAIRS = [
    *((f"hold(days={n})", f"Days held: {n}.") for n in (3, 5, 8)),
    *((f"sent(item={a})", f"Sent: {a}.") for a in ("Mug", "Pan")),
    *((f"sent(item={a};item=Lid)", f"Sent: {a} and Lid.") for a in ("Mug", "Pan", "Jug")),
    *((f"{act}(pier={t})", f"We {act} {t}.") for act in ("cancel", "keep") for t in TOWNS),
    *((f"{act}(day={d})", f"We {act} {d}.") for act in ("cancel", "keep") for d in ("Mon", "Fri")),
]


def run(command, *arguments, stdin=None):
    app = typer.Typer()
    app.command()(command)
    return CliRunner().invoke(app, list(map(str, arguments)), input=stdin, catch_exceptions=False)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("pins") / "model"
    train(
        corpus_of(PAIRS), {"epochs": 0, "split.valid_share": 0, "split.test_share": 0}, jobs=1
    ).save(path)
    return path.read_bytes()


@pytest.fixture
def path(saved, tmp_path):
    (tmp_path / "model").write_bytes(saved)
    return tmp_path / "model"


@pytest.mark.parametrize(
    ("mr", "text", "others"),
    [
        ("hold(days=1)", "We keep it for 1 day.", {"hold(days=14)": "Days held: 14."}),
        (
            "hold(days=3)",
            "We keep it for 3 days.",
            {"hold(days=1)": "Days held: 1.", "hold(days=14)": "We keep it for 14 days."},
        ),
        (
            "sent(item=Mug)",
            "Your Mug has left.",
            {
                "sent(item=Cup;item=Tin)": "Sent: Cup and Tin.",
                "sent(item=Cup)": "Your Cup has left.",
            },
        ),
        (
            "cancel(pier=Ely) keep(day=Mon)",
            "Nothing sails from Ely but boats run on Mon.",
            {
                "cancel(day=Fri) keep(pier=Ayr)": "We cancel Fri. We keep Ayr.",
                "cancel(pier=Ayr) keep(day=Fri)": "Nothing sails from Ayr but boats run on Fri.",
            },
        ),
    ],
)
def test_a_pin_serves_only_the_inputs_that_it_suits(path, mr, text, others):
    pin.command(path, mr, text)
    assert load(path).generate([mr, *others]) == [text, *others.values()]


def test_a_pin_for_linked_triples_keeps_each_fact_with_its_subject():
    def triples(state, country, led, other):
        facts = [[state, "in", country], [state, "size", "Big"], [country, "in", "Earth"]]
        return json.dumps({"triples": [*facts, [country, "size", "Huge"], [led, "leader", other]]})

    pairs = [
        (json.dumps({"triples": [[town, fact, value]]}), f"{town} {fact} {value}.")
        for town in TOWNS
        for fact, value in (("in", "Kent"), ("size", "Tiny"), ("leader", "Bo"))
    ]
    model = train(corpus_of(pairs), {"epochs": 0}, jobs=1)
    text = "Ohio is Big, in Peru, which is Huge, on Earth, and led by Ada."
    model.system.pin(model.read(triples("Ohio", "Peru", "Peru", "Ada")), text)
    assert model.generate([triples("Ohio", "Peru", "Peru", "Ada")]) == [text]
    assert "led by" not in model.generate([triples("Ohio", "Peru", "Ohio", "Ada")])[0]


def test_line_breaks_are_kept_in_json_and_only_there(path, tmp_path):
    pin.command(path, "keep(pier=Ely)", "Good news:\nEly stays.")
    (mrs := tmp_path / "mrs.txt").write_text("keep(pier=Ayr)")
    assert (
        json.loads(run(generate.command, path, mrs, "--json").stdout)["text"]
        == "Good news:\nAyr stays."
    )
    assert run(generate.command, path, mrs).stdout == "Good news: Ayr stays.\n"


def test_a_greedy_model_gives_variants(tmp_path):
    wordings = ["Boats go from {}.", "Catch it at {}.", "{} is the pier."]
    pairs = [(f"go(pier={t})", wording.format(t)) for t in TOWNS for wording in wordings]
    train(corpus_of(pairs), {"epochs": 0, "decoder.name": "greedy"}, jobs=1).save(tmp_path / "m")
    (mrs := tmp_path / "mrs.txt").write_text("go(pier=Hull)")
    variants = run(generate.command, tmp_path / "m", mrs, "--n-best", 3).stdout.strip().split("\t")
    assert len(set(variants)) == 3
    assert all("Hull" in variant for variant in variants)


def test_a_model_trained_while_pin_runs_is_not_lost(path, tmp_path, monkeypatch):
    """`pin` has loaded the old model, and saves only once `train` has, or is kept waiting."""
    (data := tmp_path / "new.csv").write_text("mr,text\n" + "new(),All new.\n" * 3)
    loaded, trained, saved, save = (
        threading.Event(),
        threading.Event(),
        threading.Event(),
        Model.save,
    )

    def save_late(model, target):
        if threading.current_thread() is not threading.main_thread():
            loaded.set()
            trained.wait(60)
            saved.wait(1)
        save(model, target)
        saved.set()

    def train_and_tell(*arguments):
        model = train_until_stopped(*arguments)
        trained.set()
        return model

    from il_nlg.plugins.commands import stopping

    train_until_stopped = stopping.train_until_stopped
    monkeypatch.setattr(stopping, "train_until_stopped", train_and_tell)
    monkeypatch.setattr(Model, "save", save_late)
    with ThreadPoolExecutor(1) as pool:
        pinning = pool.submit(pin.command, path, "keep(pier=Ely)", "Ely stays.")
        loaded.wait(60)
        run(train_command.command, data, "--out", path, "--set", "epochs=0", "--jobs", 1)
        pinning.result()
    assert load(path).generate(["new()"]) == ["All new."]


def test_pin_ends_where_files_can_not_be_locked(path, monkeypatch):
    fcntl = pytest.importorskip("fcntl")

    def refuse(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", refuse)
    path.with_name(".model.lock").touch()
    arguments = path, "keep(pier=Ely)", "Ely stays."
    (thread := threading.Thread(target=pin.command, args=arguments, daemon=True)).start()
    thread.join(60)
    assert load(path).generate(["keep(pier=Ayr)"]) == ["Ayr stays."]
