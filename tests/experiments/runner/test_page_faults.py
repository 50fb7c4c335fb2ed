"""The report states what was found, and can be read and used: in a browser, and in LaTeX."""

import csv
import re
import shlex
import shutil
import subprocess
from statistics import fmean

import attrs
import pytest

from il_nlg.core import open_corpus
from il_nlg.experiments.runner.report import figures
from il_nlg.experiments.runner.report.publish import compose
from il_nlg.experiments.runner.store.estimates import Estimate
from il_nlg.experiments.runner.store.summary import ShownInput, ShownOutput, Subset, Summary

SMALL = ["seeds=[0,1]", "epochs=2", "split.train_rows=40", 'grid.expert.quality=["bad"]']
LOLS = "lols, quality=bad, roll_in=learned, expert_probability=0.5"
LONG = "LOLS with a learned roll-in, mixed roll-outs, β, λ, sequence correction and " + "w_" * 25
INPUTS = [
    ShownInput("a()", ["Oak Inn is a nice pub."]),
    ShownInput("b()", ["It's a pub, and nice."]),
]


@pytest.fixture(scope="module")
def parsed(tmp_path_factory, il_nlg):
    """The run folder of an unlabelled parser, with a bad expert and two seeds."""
    folder = tmp_path_factory.mktemp("parsed")
    settings = (part for one in SMALL for part in ("--set", one))
    il_nlg("run", "better_than_the_teacher", *settings, "--jobs", 1, cwd=folder)
    return folder / "runs/better_than_the_teacher"


def uas_by_seed(folder, arm):
    with (folder / "results.csv").open(encoding="utf-8") as file:
        wanted = {"arm": arm, "epoch": "final", "split": "test"}.items()
        return [float(row["uas"]) for row in csv.DictReader(file) if wanted <= row.items()]


@pytest.fixture(scope="module")
def scored(arm):
    """Makes an entry that is ranked by UAS, the second of its metrics, with a score a seed."""

    def make(name, scores, calls=(10, 20, 30), metrics=("las", "uas"), **changes):
        mean, epochs = fmean(scores), ("0", "1", "2", "final")
        estimate = Estimate(dict(enumerate(scores)), [mean - 0.1, mean + 0.1], 30)
        subset = Subset(30, "", dict.fromkeys(metrics, estimate))
        work = dict(zip(epochs, [*calls, calls[-1]], strict=True))
        curve = {epoch: [one * (0.7 + 0.1 * n) for one in scores] for n, epoch in enumerate(epochs)}
        entry = arm(name, 0, 0, focus={"metric": "uas"}, examples="all", inputs=2, point={})
        return attrs.evolve(
            entry,
            **{
                "settings": {"split": {}},
                "valid": {"uas": mean},
                "subsets": dict.fromkeys(["full", "unique", "non-overlapping"], subset),
                "initial": estimate,
                "curve": curve,
                "losses": curve,
                "work": dict.fromkeys(["seconds", "cpu_seconds", "expert_calls"], work),
                "outputs": [ShownOutput(f"{name} {n}", [], []) for n in range(2)],
                **changes,
            },
        )

    return make


@pytest.fixture(scope="module")
def publish(tmp_path_factory):
    def write(*entries, drawn=True, inputs=INPUTS):
        folder = tmp_path_factory.mktemp("report")
        with pytest.MonkeyPatch.context() as patch:
            if not drawn:
                patch.setattr(figures, "_saved", lambda *_: [])
            report = compose(Summary("T", {}, [*entries], {"all": inputs}, {}, [], []), folder)
        for name, text in report.files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, "utf-8")
        return folder / "report.html"

    return write


@pytest.fixture(scope="module")
def tied(scored, publish):
    """Two arms tie, one asks the expert a thousand times as often, and one has a long name."""
    return publish(
        scored("lols", [80, 81, 82], calls=(0, 1000, 2000)),
        scored("searn", [80, 81, 82], calls=(0, 1000, 2000)),
        scored("dagger", [70, 72, 71], calls=(1000, 4000, 9000)),
        scored(LONG, [60, 61, 63], calls=(1000, 900_000, 2_000_000)),
    )


def drawn_text(figure):
    return figure.locator("svg text").all_text_contents()


@pytest.mark.slow
def test_an_unlabelled_parser_is_faulted_for_its_heads_alone(parsed, visit):
    rows = open_corpus("demo-parsing").splits["test"]
    (saved,) = parsed.glob("runs/lols-*-learned-expert-probability-0-5-*-seed-0-*/test.txt")
    wrong = {}
    for row, line in zip(rows, saved.read_text("utf-8").splitlines(), strict=True):
        arcs = zip(line.split(), row.reference[0], strict=True)
        wrong.setdefault(row.input, [arc for arc, head in arcs if not arc.startswith(f"{head}:")])
    faulty = [arcs for arcs in wrong.values() if arcs]
    assert 0 < len(faulty) < len(wrong)
    page = visit(parsed / "report.html")
    page.select_option("[name=arm]", LOLS)
    page.check("[name=faults]")
    assert page.inner_text(".count").startswith(f"{len(faulty)} of {len(wrong)} inputs")
    while page.is_visible("text=Show more"):
        page.click("text=Show more")
    assert page.locator("td.wrong").all_inner_texts() == [arc for arcs in faulty for arc in arcs]


def test_the_page_does_not_guess_which_words_are_wrong(scored, publish, visit):
    entry = scored("mine", [1], outputs=[ShownOutput("x Y", ["too quiet"], [])])
    page = visit(publish(entry, drawn=False, inputs=[ShownInput("a b", ["X Y"])]))
    assert page.locator("tr.output td").all_inner_texts() == ["x", "Y"]
    assert page.locator(".example .wrong").count() == 0
    assert page.locator(".example .fault").all_inner_texts() == ["too quiet"]


@pytest.mark.slow
def test_the_finding_says_whether_the_expert_is_beaten_and_the_curves_have_it(parsed, visit):
    page = visit(parsed / "report.html")
    leader = page.locator("[id$=scores-full] td b").first.inner_text()
    ours, experts = (fmean(uas_by_seed(parsed, arm)) for arm in (leader, "expert, quality=bad"))
    assert f"the expert: {ours:.2f} against {experts:.2f}" in page.inner_text(".finding")
    assert "expert" in drawn_text(page.locator("[id$=-curves]"))


def test_the_metric_that_ranks_stands_beside_its_validation_score(tied, visit):
    headings = visit(tied).locator("#toy-scores-full th").all_inner_texts()
    assert headings == ["Arm", "Validation UAS", "Test UAS", "LAS"]


def test_an_exact_tie_is_no_win_and_neither_curve_is_hidden(tied, visit):
    page = visit(tied)
    assert page.inner_text(".finding").startswith(
        "“lols” and “searn” tie for first on validation, with 81.00 UAS, and each scores 81.00"
    )
    latex = (tied.parent / "tables/toy-scores-full.tex").read_text("utf-8")
    assert re.findall(r"\\textbf\{(.*?)\}", latex) == ["lols", "searn"]
    assert "searn (same as lols)" in drawn_text(page.locator("#toy-curves"))
    opacities = page.locator("#toy-curves [id^=line2d] g[clip-path] use").evaluate_all(
        "all => all.map((one) => getComputedStyle(one).fillOpacity)"
    )
    assert set(opacities) == {"0"}


@pytest.mark.parametrize("name", ["expert-calls", "cpu-seconds"])
def test_series_that_differ_by_orders_of_magnitude_are_all_legible(tied, visit, name):
    figure = visit(tied).locator(f"#toy-curves-{name}")
    widths = figure.locator("[id^=axes] > [id^=line2d] > path").evaluate_all(
        "all => all.map((one) => one.getBBox().width)"
    )
    assert len(widths) == 4
    assert min(widths) > 40
    assert {"0", "1k", "1M"} < set(drawn_text(figure))


@pytest.mark.parametrize("scores", [[72, 99], [2, 99, 50]])
def test_few_seeds_give_no_gap_or_interval_beyond_what_is_possible(scored, publish, visit, scores):
    page = visit(publish(scored("a", scores), scored("b", scores[::-1])))
    assert "too few seeds" in page.inner_text("#toy-comparisons tbody")
    for text in page.locator("tbody, .finding, .details").all_inner_texts():
        assert max(map(float, re.findall(r"[\d.]*\d", text)), default=0) <= 100
    assert "[0.00, 100.00]" in page.inner_text("#toy-scores-full")
    for figure in page.locator("#toy-intervals, #toy-curves, #toy-costs").all():
        numbers = [text for text in drawn_text(figure) if re.fullmatch(r"−?[\d.]+", text)]
        assert all("−" not in number and float(number) <= 100 for number in numbers)


def test_the_view_outlasts_links_and_reloading(tied, visit):
    page = visit(tied)
    page.select_option("[name=arm]", "dagger")
    page.fill("[name=words]", "oak")
    for link in ("Scores", "Outputs", "Figures", None):
        if link:
            page.click(f"nav >> text='{link}'")
        else:
            page.reload()
        assert page.input_value("[name=arm]") == "dagger"
        assert page.inner_text(".count").startswith("1 of 2")


@pytest.mark.slow
@pytest.mark.parametrize("arm", [LOLS, "expert, quality=bad"])
def test_a_downloaded_arm_runs_by_the_command_beside_it(parsed, visit, il_nlg, tmp_path, arm):
    page = visit(parsed / "report.html")
    part = page.locator("details", has=page.get_by_text(arm, exact=True))
    part.locator("summary").click()
    with page.expect_download() as saving:
        part.locator("a[download]").click()
    saving.value.save_as(tmp_path / saving.value.suggested_filename)
    program, *arguments = shlex.split(part.locator(".command").inner_text())
    assert program == "il-nlg"
    il_nlg(*arguments, "--jobs", 1, cwd=tmp_path)
    (folder,) = tmp_path.glob("runs/*")
    assert uas_by_seed(folder, "default") == uas_by_seed(parsed, arm) != []


@pytest.mark.parametrize("subset", ["unique", "non-overlapping"])
def test_a_subset_s_caption_says_that_inputs_are_delexicalised(tied, visit, subset):
    assert "delexicalised" in visit(tied).inner_text(f"#toy-scores-{subset} figcaption")


def test_a_phone_shows_the_verdicts_and_whole_names(tied, visit):
    page = visit(tied, width=390)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    overflows = page.locator(".scrolls, td").evaluate_all(
        "all => all.map((one) => one.scrollWidth - one.clientWidth)"
    )
    assert set(overflows) == {0}
    assert LONG in page.locator(".example").first.inner_text()
    for figure in page.locator(".pictures figure").all():
        assert LONG.replace(" ", "") in "".join(drawn_text(figure)).replace(" ", "")
        assert figure.locator("svg").evaluate(
            """svg => [...svg.querySelectorAll("text")].every((one) => {
                const [text, all] = [one, svg].map((part) => part.getBoundingClientRect());
                return all.left - 1 <= text.left && text.right <= all.right + 1;
            })"""
        )


@pytest.mark.parametrize("words", ["“nice pub”", "„nice pub“", "« nice  pub »", "it’s"])
def test_curly_quotes_search_as_straight_ones_do(tied, visit, words):
    page = visit(tied)
    page.fill("[name=words]", words)
    assert page.inner_text(".count").startswith("1 of 2")


def test_one_arm_cannot_differ_and_the_page_says_so(tied, visit):
    page = visit(tied)
    page.check("[name=differ]")
    page.select_option("[name=arm]", "lols")
    assert "Choose a second" in page.inner_text(".outputs")
    page.select_option("[name=beside]", "dagger")
    assert "Choose a second" not in page.inner_text(".outputs")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
@pytest.mark.parametrize("size", [10, 11])
def test_latex_tables_fit_in_16_cm(parsed, scored, publish, tmp_path, size):
    metrics = ("uas", "bleu", "rouge", "nist", "err", "unjudged", "dangling", "loops")
    every = attrs.evolve(scored("", [1]).focus, pairs="all")
    shared = {"metrics": metrics, "focus": every, "family": ""}
    wide = [
        scored(f"{LONG} {n}", [n, 2 * n, 90], point={"a.key": LONG, "b": f"0.{n}"}, **shared)
        for n in range(6)
    ]
    folders = (parsed, publish(*wide, drawn=False).parent)
    tables = [path.read_text("utf-8") for one in folders for path in one.glob("tables/*.tex")]
    (tmp_path / "all.tex").write_text(
        rf"\documentclass[{size}pt]{{article}}\usepackage{{booktabs}}\setlength\textwidth{{16cm}}"
        + "\\begin{document}\n"
        + "\\clearpage\n".join(tables)
        + r"\end{document}",
        "utf-8",
    )
    command = ["pdflatex", "-interaction=nonstopmode", "all.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert len(tables) > 8
    assert re.findall(rb"Overfull \\hbox.*", log) == []
