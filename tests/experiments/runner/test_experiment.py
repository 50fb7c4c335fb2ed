"""Reading experiment files: what they expand to, and what is refused before any training."""

import re
from pathlib import Path

import pytest

from il_nlg.core import InputError, Layer
from il_nlg.experiments.runner.plan.experiment import SHIPPED, read_experiment
from il_nlg.experiments.runner.plan.fingerprints import _sources_digest
from il_nlg.experiments.runner.plan.runs import plan
from il_nlg.experiments.runner.store.summarise import _recipe

HEAD = 'data = "demo-tagging"\npreset = "paper"\n'


@pytest.fixture
def read(tmp_path):
    def read(text, *assignments, data=()):
        (tmp_path / "e.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_experiment(str(tmp_path / "e.toml"), Layer.from_assignments(assignments), data)

    return read


def test_arms_cross_the_grid_but_keep_their_own_keys(read):
    experiment = read(
        HEAD + 'seeds = [3, 4]\n[grid]\n"strategy.decay" = [0.1, 0.5]\nepochs = [1]\n'
        '[[arm]]\nname = "a"\n[[arm]]\nname = "b"\nstrategy = { name = "searn", decay = 0.9 }\n'
    )
    runs = plan(experiment).runs
    found = {run.arm: run.settings.choices["strategy"] for run in runs}
    assert {arm: (one.name, one.options["decay"]) for arm, one in found.items()} == {
        "a, decay=0.1, epochs=1": ("lols", 0.1),
        "a, decay=0.5, epochs=1": ("lols", 0.5),
        "b, epochs=1": ("searn", 0.9),
    }
    assert [run.seed for run in runs] == [3, 4] * 3
    assert len({run.groundwork for run in runs}) == 2


def test_an_arm_s_own_grid_crosses_the_top_one_and_the_expert_follows_its_keys(read):
    experiment = read(
        HEAD + '[grid]\n"system.history" = [0, 1]\n"learner.name" = ["sgd"]\n'
        '[[arm]]\nname = "a"\ngrid.epochs = [1, 2]\n[[arm]]\nbaseline.name = "expert"\n'
    )
    assert [run.arm for run in plan(experiment).runs] == [
        *(f"a, history={history}, sgd, epochs={n}" for history in (0, 1) for n in (1, 2)),
        *(f"expert, history={history}" for history in (0, 1)),
    ]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("grid.epochs = [1, 2]\n[[arm]]\nepochs = 3", "e.toml:3: epochs has no effect: each arm"),
        ("[[arm]]\nbaseline.name = 'expert'\nepochs = 3", "e.toml:5: epochs has no effect on an"),
        ("[[arm]]\nname = 'a'\n[[arm]]\nepochs = 1\n[[arm]]\nname = 'b'", "'a' and 'b' come to"),
    ],
)
def test_settings_that_change_nothing_are_named(read, caplog, text, warning):
    plan(read(HEAD + text))
    assert warning in caplog.text


@pytest.mark.parametrize(("other", "warned"), [("strategy", False), ("baseline", True)])
def test_a_shared_key_is_named_only_if_no_arm_has_a_use_for_it(read, caplog, other, warned):
    name = {"strategy": "dagger", "baseline": "expert"}[other]
    arms = f"[[arm]]\nstrategy.name = 'cloning'\n[[arm]]\n{other}.name = '{name}'"
    plan(read(f"{HEAD}epochs = 2\n{arms}"))
    assert ("epochs has no effect" in caplog.text) == warned


def test_a_grid_key_with_no_effect_is_named_once(lab):
    lab.write('strategy.schedule = "fixed"\ngrid.strategy.decay = [0.1, 0.3, 0.5]\n')
    assert lab.run("--dry-run").stderr.count("strategy.decay has no effect") == 1


def test_line_ends_are_no_part_of_a_fingerprint():
    source = Path(__file__).with_name("toy.py").read_bytes()
    assert _sources_digest([source]) == _sources_digest([source.replace(b"\n", b"\r\n")])


def test_an_arm_is_left_out_if_a_module_that_it_needs_is_missing(read, caplog):
    arms = "[[arm]]\nname = 'a'\nneeds = 'numpy'\n[[arm]]\nname = 'b'\nneeds = ['no_such_module']"
    assert [run.arm for run in plan(read(HEAD + arms)).runs] == ["a"]
    assert "e.toml:8: the arm 'b' is left out, as it needs no_such_module" in caplog.text


def test_a_baseline_is_not_multiplied_by_training_settings(read):
    grid = '[grid]\n"strategy.decay" = [0.1, 0.5]\n"split.train_rows" = [50, 100]\n'
    experiment = read(grid + '[[arm]]\nbaseline.name = "retrieval"\n')
    names = [arm.name for arm in experiment.arms]
    assert names == ["retrieval, 50 rows", "retrieval, 100 rows"]


def test_set_overrides_everything_and_warns_if_it_flattens(read, caplog):
    text = HEAD + '[grid]\n"strategy.name" = ["lols", "searn"]\n[[arm]]\nepochs = 9\n'
    (run,) = plan(read(text, "strategy.name=dagger", "epochs=2", "seeds=[7]")).runs
    assert (run.settings.choices["strategy"].name, run.settings.epochs, run.seed) == (
        "dagger",
        2,
        7,
    )
    assert "--set strategy.name gives every arm the same value" in caplog.text


def test_corpora_come_as_lists_and_paths_are_relative_to_the_file(read, tmp_path):
    listed = read('data = ["demo", "pairs.csv"]').data
    assert [name for name, _ in listed] == ["demo", str(tmp_path / "pairs.csv")]
    given = read(HEAD, data=["demo, tv", "e2e"])
    assert [name for name, _ in given.data] == ["demo", "tv", "e2e"]
    assert given.name == "e-demo-tv-e2e"


def test_an_arm_s_file_finds_a_model_s_folder_from_anywhere(read, tmp_path, monkeypatch):
    pytest.importorskip("transformers")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    experiment = read('preset = "pretrained"\nlearner.model = "mine"')
    recipe = _recipe(experiment, experiment.arms[0], plan(experiment).runs[0], [])
    assert recipe["learner.model"] == str(tmp_path / "mine")


def test_a_file_saved_on_windows_reads_the_same(read):
    text = 'title = "Café"\nseeds = [1, 2]\n'
    saved = read(("\ufeff" + text.replace("\n", "\r\n").replace("é", "e\u0301")).encode())
    assert (saved.title, saved.seeds) == ("Café", [1, 2])
    with pytest.raises(InputError, match=r"e.toml:1: not UTF-8.*--encoding"):
        read(text.encode("cp1252"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed = [1]", r":3: unknown key 'seed' \(did you mean 'seeds'"),
        ("\nepocs = 1", r":4: unknown key 'epocs' \(did you mean 'epochs'"),
        ("[strategy]\n\ndecy = 0.1", r":5: unknown key 'strategy.decy'"),
        ("[[arm]]\n[[arm]]\nstrategy = { name = 'lol' }", r":5: unknown strategy 'lol'"),
        ("[[arm]]\n[[arm]]\n[arm.strategy]\ndecay = 2", r":6: strategy.decay must be at most 1"),
        ('[grid]\n"strategy.decay" = [\n  0.1,\n  7,\n]', r":4: strategy.decay must be at most"),
        ('[grid]\n"strategy.decay" = 0.1', r":4: grid: strategy.decay must be a list"),
        ("[grid]\nepochs = [1, 1]", r":4: grid: epochs lists a value twice"),
        ("[[arm]]\ntune.epochs = [1, -1]", r":4: epochs must be at least 0"),
        ("[[arm]]\nseeds = [1]", r":4: seeds belongs at the top of the file"),
        ("[[arm]]\nname = 'a'\n[[arm]]\nname = 'a'", r":6: two arms are named 'a'"),
        ("[arm]\nname = 'a'", r":3: write each arm as a table under \[\[arm\]\]"),
        ("seeds = 3", r":3: seeds must be a list"),
        ("seeds = [1, 1]", r":3: seeds must be a list of different"),
        ("plugins = ['absent.py']", r":3: .*absent.py: no such plugin file"),
        ("[report]\nsubset = 'uniq'", r":4: .*no rows in a subset 'uniq'"),
        ("[report]\nmetric = 'bleu'", r":4: unknown metric 'bleu'"),
        ("[report]\nagainst = 'nobody'", r":4: unknown report.against 'nobody'"),
        ("[report]\nwithin = 'epochs'", r":4: report.within takes keys that tell arms apart"),
        ("tune.epochs = [1, 2]\nreport.within = 'epochs'", r":4: report.within takes keys"),
        ("grid.epochs = [1]\nreport.against.epochs = 2", r":4: no arm has the settings"),
        ("[report]\npairs = 'all'\nagainst = 'default'", r":4: pairs = .all. leaves no use"),
        ("[[arm]]\nepochs = 1\ngrid.epochs = [2]", r":5: the arm gives epochs twice"),
        ("[[published]]\nname = 'x'\nbleu = 1", r":3: published needs a name, source"),
        ("\ntitle = 'open", r":4: not valid TOML"),
        ("x = " + "[" * 5000, "nested past the limit"),
        ("a." * 50_000 + "a = 1", "nested past the limit"),
        ("#" * 300_000, "longer than the limit"),
        (f"seeds = {list(range(20_001))}", "20,001 runs, and the limit is 20,000"),
        ("[grid]\n" + "".join(f"k{n} = [1, 2]\n" for n in range(40)), "the limit is 1,000"),
    ],
    ids=lambda value: value[:24],
)
def test_faults_are_named_with_their_place(read, text, message):
    with pytest.raises(InputError, match=rf"e\.toml.*{message}"):
        plan(read(HEAD + text))


def test_an_empty_file_is_not_taken_for_the_defaults(read):
    with pytest.raises(InputError, match="the file is empty"):
        read("# nothing\n")


def test_a_fault_in_the_last_arm_is_one_line_and_starts_nothing(lab):
    lab.write("[[arm]]\n[[arm]]\nstrategy.decay = 1.5\n")
    message = f"error: {lab.file}:8: strategy.decay must be at most 1, not 1.5\n"
    assert lab.run(status=2).stderr == message
    assert not lab.out.exists()


def test_a_malformed_mr_is_named_before_training(read, tmp_path):
    (tmp_path / "pairs.csv").write_text("mr,text\ngreet(),hello\ninform(name='x',x is here\n")
    with pytest.raises(InputError, match=r"pairs\.csv:3"):
        plan(read('data = "pairs.csv"'))


@pytest.mark.parametrize(
    "name", sorted(path.stem for path in SHIPPED.rglob("*.toml") if "benchmarks" not in path.parts)
)
def test_shipped_experiments_are_sound(name, caplog):
    if re.search("neural|lstm|pretrained", next(SHIPPED.rglob(f"{name}.toml")).read_text("utf-8")):
        pytest.importorskip("torch")
    own = [corpus for corpus, _ in read_experiment(name, Layer({})).data]
    data = own if all(corpus.startswith("demo") for corpus in own) else ["demo"]
    experiment = read_experiment(name, Layer({"seeds": [0]}), data)
    assert len(plan(experiment).arms) == len(experiment.arms) * len(data)
    assert len(experiment.arms) > 1
    assert not caplog.text


@pytest.mark.parametrize(
    ("other", "warned"),
    [("epochs = 1", True), ("tune.epochs = [2, 3]", False), ('baseline.name = "retrieval"', False)],
)
def test_an_untuned_arm_has_an_unequal_budget(read, caplog, other, warned):
    read(f'[[arm]]\nname = "a"\ntune.epochs = [1, 2]\n[[arm]]\nname = "b"\n{other}\n')
    assert ("larger budgets" in caplog.text) == warned
