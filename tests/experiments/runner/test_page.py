"""The report in a real browser."""

import itertools
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from il_nlg.experiments.runner.report import figures
from il_nlg.experiments.runner.report.publish import compose
from il_nlg.experiments.runner.store.summary import ShownInput, ShownOutput, Summary

TITLE = "</title><script>window.hacked=1</script> [bold]50% & up"
WORD = "</script><img/src=x/onerror=window.hacked=1>"
ARMS = ["=1+1", "_50% & up | $x^2$ <script>"]
INPUTS = [
    ShownInput("inform(name=oak)", ["Oak Inn is a pub.", "The pub is Oak Inn."]),
    ShownInput("inform(name=elm)", [f"Elm Inn is by the {WORD} river."]),
    ShownInput("bye()", ["Goodbye."]),
]
SAID = {
    "one": ["Oak Inn is a nice pub.", "Elm Inn is by the river.", "Bye."],
    "two": ["Oak Inn is one big pub.", "Elm Inn is by the river.", "Bye."],
    "three": ["Oak Inn is a nice pub.", WORD, "See you."],
}


@pytest.fixture(scope="module")
def hostile(new_lab):
    """A tagging-like task, in which every name is an attack on some format."""
    lab = new_lab()
    lab.write(
        f"title = {TITLE!r}\nseeds = [0, 1]\ncorpus.extra = {WORD!r}\n"
        'grid.strategy.name = ["lols", "dagger"]\n'
        + "".join(f"[[arm]]\nname = {name!r}\n" for name in ARMS)
        + '[[published]]\nname = "Them"\nsource = "A & B"\ncorpus = "toy"\nhits = 12.5\n'
    )
    assert TITLE in lab.run().stdout
    return lab


@pytest.fixture(scope="module")
def sentences(arm, tmp_path_factory):
    """A report on three of 50 inputs, whose outputs are known."""
    entries = []
    for name, texts in SAID.items():
        outputs = [
            ShownOutput(t, ["left out: elm"] * (t == WORD), ["big?"] * ("big" in t)) for t in texts
        ]
        entries.append(arm(name, 1, 1, examples="all", inputs=50, outputs=outputs, initial=None))
    path = tmp_path_factory.mktemp("sentences") / "report.html"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(figures, "_saved", lambda *_: [])
        report = compose(Summary("T", {}, entries, {"all": INPUTS}, {}, [], []), path.parent)
    path.write_text(report.files[path.name], "utf-8")
    return path


def shown(page):
    return page.locator(".example .input").all_inner_texts()


def test_text_stays_text_in_every_file(hostile):
    assert hostile.rows()[0]["arm"] == "'=1+1, lols"
    latex = (hostile.out / "tables/toy-scores-full.tex").read_text("utf-8")
    assert r"\_50\% \& up \textbar{} \$x\textasciicircum{}2\$ \textless{}script" in latex
    assert "Them \\dag{} &  & 12.50 \\\\" in latex
    assert r"not strictly comparable, as their splits and scorers differ: A \& B." in latex
    markdown = (hostile.out / "tables/toy-scores-full.md").read_text("utf-8")
    assert r"\_50% &amp; up \| \$x^2\$ &lt;script>" in markdown
    drawn = {path.stem: ElementTree.parse(path) for path in hostile.out.glob("figures/*.svg")}
    names = ("intervals", "curves", "curves-cpu-seconds", "curves-expert-calls", "losses", "costs")
    assert set(drawn) == {f"toy-{name}" for name in names}
    for figure in drawn.values():
        assert "$x^2$ <script>" in " ".join(" ".join(figure.getroot().itertext()).split())


def test_the_page_has_contents_and_explains_its_columns(hostile, visit):
    page = visit(hostile.out / "report.html")
    assert page.title() == page.inner_text("h1") == TITLE
    assert f"{ARMS[1]}, lols" in page.inner_text("#toy-scores-full")
    targets = page.locator("nav a").evaluate_all("links => links.map((one) => one.hash)")
    assert {"#toy-comparisons", "#toy-grid-hits", "#toy-outputs"} < set(targets)
    assert [page.locator(target).count() for target in targets] == [1] * len(targets)
    for table in ("#toy-scores-full", "#toy-comparisons", "#toy-training"):
        numeric = page.locator(f"{table} th.r").all_inner_texts()
        assert set(numeric) <= set(page.locator(f"{table} dt").all_inner_texts())
    assert "Words of the right loudness, in percent. Higher" in page.inner_text(
        "#toy-scores-full dl"
    )
    assert page.inner_text("#toy-scores-full figcaption code") == "--data toy"


def test_two_arms_can_be_chosen_and_their_differing_words_are_marked(sentences, visit):
    page = visit(sentences)
    page.check("[name=differ]")
    assert len(shown(page)) == 3
    page.select_option("[name=arm]", "one")
    page.select_option("[name=beside]", "two")
    assert shown(page) == ["inform(name=oak)"]
    assert page.locator(".example mark").all_inner_texts() == ["a nice", "one big"]
    assert page.locator(".output").first.inner_text().endswith("Oak Inn is a nice pub.")
    assert page.inner_text(".references").split("\n")[1:] == INPUTS[0].references


def test_faults_and_doubts_are_those_of_the_chosen_arms(sentences, visit):
    page = visit(sentences)
    page.check("[name=faults]")
    assert shown(page) == ["inform(name=elm)"]
    assert f"{WORD} left out: elm" in page.inner_text(".examples")
    page.select_option("[name=arm]", "two")
    assert shown(page) == []
    page.uncheck("[name=faults]")
    page.check("[name=doubts]")
    assert page.locator(".example .doubt").all_inner_texts() == ["big?"]


def test_a_search_finds_words_that_are_apart_and_a_sample_is_called_one(sentences, visit):
    page = visit(sentences)
    for words, count in (("RIVER  elm", 1), ("inn", 2), ('"inn pub"', 0), ('"nice pub" oak', 1)):
        page.fill("[name=words]", words)
        assert page.inner_text(".count").startswith(
            f"{count} of 3 inputs, an even sample of all 50"
        )


def test_each_view_has_an_address_and_back_restores_it(sentences, visit):
    page = visit(sentences)
    page.select_option("[name=arm]", "three")
    page.check("[name=faults]")
    address = page.url
    page.goto("about:blank")
    page.go_back()
    for _ in ("after Back", "by its address"):
        expect(page.locator("[name=faults]")).to_be_checked()
        assert (page.input_value("[name=arm]"), shown(page)) == ("three", ["inform(name=elm)"])
        page = visit(address)
    page.uncheck("[name=faults]")
    page.go_back()
    expect(page.locator("[name=faults]")).to_be_checked()
    assert shown(page) == ["inform(name=elm)"]


def test_tags_line_up_under_their_words_and_wrong_ones_are_marked(hostile, visit):
    page = visit(hostile.out / "report.html")
    assert page.inner_text(".count").startswith("30 of 30 inputs. ")
    assert len(shown(page)) == 10
    page.select_option("[name=arm]", "=1+1, lols")
    page.click("text=Show more")
    (saved,) = hostile.out.glob("runs/1-1-lols-on-toy-seed-0-*/test.txt")
    lines = saved.read_text("utf-8").splitlines()
    assert [text.split()[1:] for text in page.locator("tr.output").all_inner_texts()] == [
        ["lols", *line.split()] for line in lines
    ]
    lefts = "cells => cells.map((one) => one.getBoundingClientRect().left)"
    assert page.locator("tr.input td").evaluate_all(lefts) == page.locator(
        "tr.output td"
    ).evaluate_all(lefts)
    wanted = page.locator("tr.reference td").all_inner_texts()
    wrong = [a for a, b in zip(" ".join(lines).split(), wanted, strict=True) if a != b]
    assert page.locator("td.wrong").all_inner_texts() == wrong != []
    for box, count in (
        ("faults", sum(line.split()[-1].islower() for line in lines)),
        ("doubts", sum("w13" in line.lower() for line in lines)),
    ):
        page.check(f"[name={box}]")
        assert count > 0
        assert page.inner_text(".count").startswith(f"{count} of 30")
        page.uncheck(f"[name={box}]")


def test_tables_figures_and_arms_can_be_taken_away(hostile, visit):
    page = visit(hostile.out / "report.html")
    files = {path.name: path for path in hostile.out.glob("[atf][rai][mbg]*/*")}
    links = page.locator("a[download]")
    assert set(links.evaluate_all("links => links.map((one) => one.download)")) == set(files)
    page.click(".arms summary")
    for suffix in ("tex", "svg", "toml"):
        with page.expect_download() as saving:
            page.locator(f"a[download$='.{suffix}']").first.click()
        wanted = files[saving.value.suggested_filename]
        assert Path(saving.value.path()).read_bytes() == wanted.read_bytes()
    assert page.inner_text(".command") == f"il-nlg run {wanted.name}"
    assert tomllib.loads(page.inner_text(".arms pre"))["corpus"] == {"extra": WORD}


def test_a_phone_needs_no_sideways_scroll_and_can_read_the_labels(hostile, visit):
    page = visit(hostile.out / "report.html", width=390)
    page.locator("details").evaluate_all("all => all.forEach((one) => (one.open = true))")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    sizes = page.locator("svg text").evaluate_all(
        """all => all.map((one) => parseFloat(getComputedStyle(one).fontSize)
            * Math.hypot(one.getScreenCTM().a, one.getScreenCTM().b))"""
    )
    assert min(sizes) >= 11


def test_the_page_follows_dark_mode_and_names_its_figures(hostile, visit):
    def brightness(selector, property):
        colour = page.locator(selector).first.evaluate(f"one => getComputedStyle(one).{property}")
        return int(colour[4:].split(",")[0])

    page = visit(hostile.out / "report.html", color_scheme="dark")
    assert brightness("body", "backgroundColor") < 50 < 200 < brightness("svg text", "fill")
    expect(page.get_by_role("img", name="Validation hits by CPU seconds, toy")).to_have_count(1)
    assert page.get_by_role("img", name=", toy").count() == page.locator("svg").count() == 6
    page.emulate_media(media="print")
    assert brightness("svg text", "fill") < 50 < 200 < brightness("body", "backgroundColor")


def test_curves_differ_in_their_dashes_as_well_as_their_colours(hostile, visit):
    page = visit(hostile.out / "report.html")
    lines = page.locator("#toy-curves [id^=legend] [id^=line2d] > path").evaluate_all(
        "all => all.map((one) => [one.style.stroke, one.style.strokeDasharray])"
    )
    assert len(lines) == 4
    assert all(a[0] != b[0] and a[1] != b[1] for a, b in itertools.combinations(lines, 2))
