"""The report's files, and run folders of every format."""

import csv
import errno
import fcntl
import json
import shutil
from pathlib import Path

import attrs
import pytest

from il_nlg.core import InputError
from il_nlg.experiments.runner.commands import report
from il_nlg.experiments.runner.report import figures
from il_nlg.experiments.runner.report.latex import latex
from il_nlg.experiments.runner.report.ranking import comparison_groups
from il_nlg.experiments.runner.report.tabulate import grid_tables, leading_tables
from il_nlg.experiments.runner.store.folder import Folder
from il_nlg.experiments.runner.store.summary import merge
from il_nlg.experiments.runner.store.written import checksum

KEPT = Path(__file__).with_name("folder_format_1")
"""As release 0.1 wrote it."""


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(KEPT, tmp_path / "old")


@pytest.fixture
def new(tmp_path):
    """The same results, as this release stores them."""
    with Folder(tmp_path / "new").locked() as folder:
        folder.replace_results(b"arm\n", Folder(KEPT).read_summary())
    return folder.path


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr(figures, "_saved", lambda *_: [])


def test_an_old_folder_opens_without_its_plugins_and_is_left_as_it_is(old, capsys):
    report([old])
    with (KEPT / "results.csv").open(encoding="utf-8") as file:
        wanted = {"arm": "10 rows, lols", "epoch": "final", "split": "test"}.items()
        hits = [float(row["hits"]) for row in csv.DictReader(file) if wanted <= row.items()]
    printed = capsys.readouterr().out
    assert f"{sum(hits) / len(hits):.2f} ±" in printed
    assert "Clock seconds" in printed
    assert (old / "figures/toy-sizes.svg").exists()
    assert (old / "summary.json").read_bytes() == (KEPT / "summary.json").read_bytes()


def test_migrating_loses_nothing(new):
    stored, summary = json.loads((KEPT / "summary.json").read_bytes()), Folder(new).read_summary()
    assert summary == Folder(KEPT).read_summary()
    for before, after in zip(stored["entries"], summary.entries, strict=True):
        assert after.cost("seconds") == before["seconds"]
        assert after.cost("expert_calls") == before["expert_calls"]
        assert [[one.text, one.faults] for one in after.outputs] == before["outputs"]
        shown = [[one.text, *one.references] for one in summary.examples[after.examples]]
        assert shown == stored["examples"][before["examples"]]


@pytest.mark.parametrize(("labels", "wrong"), [("universal", [0, 2]), ("none", [2])])
def test_a_format_2_parser_s_wrong_words_are_read_from_its_faults(new, labels, wrong):
    stored = json.loads((new / "summary.json").read_bytes())
    del stored["checksum"]
    faults = ["las: word 1 (A) has 2:dep, not 2:det", "uas: word 3 (sat) has 1, not 0"]
    for entry in stored["entries"]:
        del entry["bounds"], entry["wrong_words"]
        entry["settings"] |= {"metrics": ["las", "uas"], "system": {"labels": labels}}
        entry["outputs"][0][1] = faults
    stored["format"] = 2
    seal = checksum(json.dumps(stored).encode())
    (new / "summary.json").write_text(json.dumps({**stored, "checksum": seal}))
    entry = Folder(new).read_summary().entries[0]
    assert (entry.wrong_words[0], entry.outputs[0].faults) == (wrong, faults[-len(wrong) :])
    assert entry.limits("uas") == (0, 100)


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "not a run folder"), ('{"format": 1, "ti', "damaged"), ('{"format": 4}', "upgrade")],
)
def test_a_folder_that_cannot_be_read_says_why(tmp_path, content, message):
    if content:
        (tmp_path / "summary.json").write_text(content)
    with pytest.raises(InputError, match=message):
        Folder(tmp_path).read_summary()


@pytest.mark.parametrize(
    "change",
    [
        lambda summary: summary.update(examples={}),
        lambda summary: summary["entries"][0].update(subsets={}),
        lambda summary: summary["entries"][0].update(settings={}),
        lambda summary: summary["entries"][0]["outputs"].pop(),
        lambda summary: summary["entries"][0]["focus"].update(split="train"),
    ],
)
def test_an_edited_summary_without_a_checksum_is_damaged(old, change, no_figures):
    change(summary := json.loads((old / "summary.json").read_bytes()))
    (old / "summary.json").write_text(json.dumps(summary))
    with pytest.raises(InputError, match=r"summary\.json: damaged"):
        report([old])


def test_an_edited_score_is_noticed(new):
    summary = json.loads((new / "summary.json").read_bytes())
    summary["entries"][0]["valid"]["hits"] += 1
    (new / "summary.json").write_text(json.dumps(summary))
    with pytest.raises(InputError, match="damaged"):
        report([new])


@pytest.mark.parametrize("name", ["report.html", "summary.json", "results.csv", "tables"])
def test_another_folder_s_files_are_refused_before_any_work(new, tmp_path, name, no_figures):
    (tmp_path / name).write_text('{"format": "mine"}')
    with pytest.raises(InputError, match=rf"{name}( would be replaced|: a file is in the way)"):
        report([new], tmp_path)
    assert (tmp_path / name).read_text() == '{"format": "mine"}'


def test_run_refuses_such_a_folder_before_training(lab):
    lab.write("")
    lab.out.mkdir()
    (lab.out / "report.html").write_text("mine")
    assert "report.html would be replaced" in lab.run(status=2).stderr
    assert (lab.events(), [one.name for one in lab.out.iterdir()]) == ([], ["report.html"])


def test_in_a_run_folder_the_user_s_files_and_edits_are_kept(new, caplog, no_figures):
    report([new])
    report([new])
    assert not (new / "earlier").exists()
    edited, added = new / "tables/toy-scores-full.tex", new / "tables/mine.tex"
    for path in (edited, added):
        path.write_text("my work")
    report([new])
    assert "toy-scores-full.tex is not as il-nlg wrote it" in caplog.text
    assert (new / "earlier/1/tables/toy-scores-full.tex").read_text() == "my work"
    assert "toprule" in edited.read_text("utf-8")
    Folder(new).replace_results(b"other\n", Folder(new).read_summary())
    assert (new / "earlier/2/report.html").exists()
    assert list((new / "tables").iterdir()) == [added]


def test_results_that_another_program_holds_open_are_named(new, monkeypatch):
    def refuse(*_):
        raise PermissionError(errno.EACCES, "in use by another process")

    summary = Folder(new).read_summary()
    monkeypatch.setattr(Path, "rename", refuse)
    Folder(new).replace_results(b"arm\n", summary)
    with pytest.raises(InputError, match=r"results\.csv can't be replaced; close the program"):
        Folder(new).replace_results(b"other\n", summary)


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_will_do(new, monkeypatch, number, no_figures):
    def refuse(*_):
        raise OSError(number, "no locks")

    monkeypatch.setattr(fcntl, "flock", refuse)
    report([new])
    assert (new / "report.html").exists()


def test_arms_of_one_name_from_two_folders_are_told_apart():
    one = Folder(KEPT).read_summary()
    other = attrs.evolve(one, entries=[attrs.evolve(one.entries[0], runs=["other"])])
    merged = merge({Path("a"): one, Path("same"): one, Path("b"): other})
    names = [entry.arm for entry in one.entries]
    assert [entry.arm for entry in merged.entries] == [*names, f"{names[0]} (b)"]


def test_arms_that_were_scored_on_other_rows_do_not_share_a_table(arm):
    stranger = arm("b", 1, 1)
    stranger.subsets["full"] = attrs.evolve(stranger.subsets["full"], checksum="other")
    assert [one.whole.name for one in comparison_groups([arm("a", 1, 1), stranger])] == [
        "toy",
        "toy (2)",
    ]


def test_a_minus_is_true_and_code_is_set_as_code(arm):
    notice = "Made up, unlike `--data e2e_2`. Advice."
    entries = [arm("top", 9, 90, notice=notice), arm("a-`b`", 1, 10)]
    scores, gaps = leading_tables(
        comparison_groups(entries)[0].boards[0], Folder(KEPT).read_summary()
    )
    assert r"a-\textasciigrave{}b\textasciigrave{} & $-$79.98" in latex(gaps)
    assert "| −79.98 ±" in gaps.markdown()
    assert r"unlike \texttt{-{}-data e2e\_2}.}" in latex(scores)
    assert "unlike `--data e2e_2`.\n" in scores.markdown()


def test_a_grid_of_two_keys_is_a_table_of_rows_by_columns(arm):
    entries = [
        arm(f"{row}{column}", 1, score, 1, family="", point={"roll.in": row, "roll.out": column})
        for row, column, score in (("x", "a", 1), ("x", "b", 2), ("y", "b", 4))
    ]
    (table,) = grid_tables(comparison_groups(entries)[0].whole)
    assert table.markdown().replace(" ± 0.00", "").splitlines()[:4] == [
        "| `roll.in` | a | b |",
        "| --- | --: | --: |",
        "| x | 1.00 | 2.00 |",
        "| y | – | 4.00 |",
    ]
    assert r"& \multicolumn{2}{c}{\texttt{roll.out}}" in latex(table)
