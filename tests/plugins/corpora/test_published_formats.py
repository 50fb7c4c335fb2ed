"""The readers of dialogues and triples: known answers, seeded properties, fuzzing and limits."""

import copy
import json
import random
import tracemalloc
import unicodedata
import zipfile
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from il_nlg.core import InputError, Layer, open_corpus
from il_nlg.plugins.nlg import MR, Acts, Item, Triple, Triples, format_mr, parts_of


def opened(path, content=None, **options):
    if content is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return open_corpus(path, [Layer({"corpus": options})])


def pairs(corpus, split="train"):
    return [(row.input, row.reference) for row in corpus.splits[split]]


def sgd(rows, service="Ferries_1"):
    turns = [{"frames": [{"actions": []}], "speaker": "USER", "utterance": "Hi."}]
    for mr, text in rows:
        actions = [
            {"act": part.act.upper(), "slot": name, "values": [value] * bool(value)}
            for part in parts_of(mr)
            for name, value in part.items or [("", "")]
        ]
        turns.append({"frames": [{"actions": actions}], "speaker": "SYSTEM", "utterance": text})
    return [{"dialogue_id": "1", "services": [service], "turns": turns}]


def convlab(rows, split="train"):
    turns = [{"speaker": "user", "utterance": "Hi.", "dialogue_acts": {}}]
    for mr, text in rows:
        acts = [
            {"intent": part.act, "domain": "", "slot": name, "value": value}
            for part in parts_of(mr)
            for name, value in part.items or [("", "")]
        ]
        turns.append({"speaker": "system", "utterance": text, "dialogue_acts": {"binary": acts}})
    return [{"data_split": split, "domains": ["ferry"], "turns": turns}]


def dart(rows):
    return [{"tripleset": mr.triples, "annotations": [{"text": text}]} for mr, text in rows]


def webnlg(rows):
    entries = []
    for mr, text in rows:
        triples = "".join(f"<mtriple>{escape(' | '.join(one))}</mtriple>" for one in mr.triples)
        entries.append(
            "<entry><originaltripleset><otriple>x | y | z</otriple></originaltripleset>"
            f"<modifiedtripleset>{triples}</modifiedtripleset><lex>{escape(text)}</lex></entry>\n"
        )
    return f"<benchmark><entries>\n{''.join(entries)}</entries></benchmark>"


OFFER = MR("offer", (Item("pier", "Mill Quay"), Item("cafe", "True")))
TURNS = [(Acts((OFFER, MR("ask", (Item("day"),)))), "Mill Quay? When?"), (MR("bye"), "Bye.")]
FACTS = [(Triples((Triple("Oak_Inn", "town", "Ely"), Triple("Ely", "age", '"9"'))), "A & B.")]
FORMATS = {
    "sgd.json": (sgd, TURNS),
    "convlab.json": (convlab, TURNS),
    "dart.json": (dart, FACTS),
    "webnlg.xml": (webnlg, FACTS),
}

WORDS = st.text(st.sampled_from("a'\"<>&;,=()[]{}\\é") | st.characters(categories="LN"), min_size=1)
TEXTS = st.lists(WORDS, min_size=1, max_size=2).map(
    lambda words: unicodedata.normalize("NFC", " ".join(words))
)
NAMES = st.sampled_from(["act", "intent", "slot", "predicate", "pier", "guest rating", "день"])
ITEMS = st.lists(st.builds(Item, NAMES, st.just("") | TEXTS), max_size=3).map(tuple)
ACTS = st.lists(st.builds(MR, NAMES, ITEMS), min_size=1, max_size=3, unique_by=lambda mr: mr.act)
DIALOGUE_MRS = ACTS.map(lambda acts: Acts(tuple(acts)) if acts[1:] else acts[0])
TRIPLES = st.lists(st.builds(Triple, TEXTS, TEXTS, TEXTS), min_size=1, max_size=3).map(
    lambda triples: Triples(tuple(triples))
)


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=40)
@given(data=st.data())
def test_whatever_is_written_is_read_back(tmp_path_factory, name, data):
    write, sample = FORMATS[name]
    mrs = DIALOGUE_MRS if sample is TURNS else TRIPLES
    rows = data.draw(st.lists(st.tuples(mrs, TEXTS), min_size=1, max_size=3))
    assert pairs(opened(tmp_path_factory.getbasetemp() / name, write(rows))) == rows


def damaged_text(text, source):
    at = source.randrange(len(text))
    noise = source.choices([*'"<>/&[]{}:,\\|\n\0', "\\ud800", "&#0;", "null", "1"], k=2)
    return text[:at] + "".join(noise[: source.randint(0, 2)]) + text[at + source.randint(0, 9) :]


def damaged_value(value, source):
    """With one value, at any depth, of another type."""
    if isinstance(value, list | dict) and value and source.random() < 0.85:
        value = copy.copy(value)
        key = source.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = damaged_value(value[key], source)
        return value
    return source.choice(
        [None, True, 1.5, "", "x", "\ud800", [], {}, [[]], [{}], {"text": [1, []]}]
    )


@pytest.mark.parametrize("name", FORMATS)
def test_fuzzing_gives_sound_rows_or_an_error_that_names_the_file(tmp_path, name):
    (write, rows), source, outcomes = FORMATS[name], random.Random(0), set()
    clean = write(rows) if name.endswith("xml") else json.dumps(write(rows))
    for number in range(500):
        content = damaged_text(clean, source)
        if number % 2 and name.endswith("json"):
            content = json.dumps(damaged_value(json.loads(clean), source))
        try:
            corpus = opened(tmp_path / name, content, name=name.partition(".")[0])
        except InputError as error:
            outcomes.add("refused" if name in str(error) else str(error))
        else:
            outcomes.add("read")
            assert all(format_mr(mr).encode() and text.encode() for mr, text in pairs(corpus))
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize("name", FORMATS)
def test_memory_grows_in_line_with_the_file(tmp_path, name):
    write, rows = FORMATS[name]
    opened(tmp_path / name, write(rows))
    peaks = []
    for count in (200, 800):
        opened(tmp_path / name, write(rows * count))
        tracemalloc.start()
        assert len(opened(tmp_path / name).splits["train"]) == len(rows) * count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 5 * peaks[0]


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
TURNS_START = '[{"turns": [{"frames": ['


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.xml",
            f'<!DOCTYPE b [<!ENTITY e0 "ha">{LAUGHS}]><b>&e9;</b>',
            "1: a DOCTYPE is refused",
        ),
        ("a.xml", '<!DOCTYPE b [<!ENTITY e SYSTEM "own.txt">]><b>&e;</b>', "1: a DOCTYPE is"),
        ("a.xml", "<benchmark>\n&nbsp;", "2: not valid XML: undefined entity"),
        ("a.xml", "<benchmark>" + "<a>" * 10**6, "1: nested more than the limit of 10"),
        ("a.xml", "<benchmark>\n<entry><lex>" + "x" * 10**7, "2: .* limit of 100,000"),
        ("a.xml", "<benchmark a='" + "x" * 10**7, "1: .* limit of 100,000"),
        ("a.xml", webnlg(FACTS)[:-20], "3: not valid XML"),
        ("a.xml", webnlg(FACTS).replace("modifiedtripleset", "x"), "2: .* no modifiedtripleset"),
        ("a.xml", webnlg(FACTS).replace("| town ", ""), "2: triple 1 must be"),
        ("a.json", TURNS_START + "[" * 10**6, "1: nested more than"),
        ("a.json", TURNS_START + '"' + "x" * 6 * 10**6, "1: .* limit of 5,000,000"),
        ("a.json", json.dumps(sgd(TURNS)).replace('"SYSTEM"', "[]", 1), "1, turn 2: .*'speaker'"),
        ("a.json", '[{"annotations": [], "tripleset": ' + "[" * 99 + "]" * 99 + "}]", "1: nested"),
        ("a.json", dart([(Triples(FACTS[0][0].triples * 51), "t")]), "1: 102 triples"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_refusals(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}:{message}"):
        opened(tmp_path / name, content)


def test_a_dialogue_corpus_in_its_folders(tmp_path, caplog):
    slots = [{"name": "Pier", "description": "Where the boat leaves"}]
    for name, content in {
        "train/dialogues_001.json": sgd(TURNS[:1]),
        "train/dialogues_002.json": sgd(TURNS[1:], "Buses_1"),
        "train/schema.json": [{"service_name": "Ferries_1", "slots": slots}],
        "dev/dialogues_001.json": sgd([*TURNS, (MR("bye"), " ")]),
        "spare/dialogues_001.json": sgd(TURNS),
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps(content))
    corpus = opened(tmp_path)
    assert pairs(corpus) == pairs(corpus, "valid") == TURNS
    assert corpus.descriptions == {"pier": "Where the boat leaves"}
    assert "turns without a text left out: 1" in caplog.text
    assert "no split is taken from them: spare/dialogues_001.json\n" in caplog.text
    assert pairs(opened(tmp_path, domains=["Ferries_1"])) == TURNS[:1]


def test_convlab_is_read_from_its_archive_and_not_from_its_sample(tmp_path):
    dialogues = convlab(TURNS[:1]) + convlab(TURNS[1:], "validation")
    dialogues[0]["turns"][1]["dialogue_acts"]["binary"][1]["domain"] = "cafe"
    ontology = {"domains": {"ferry": {"slots": {"day": {"description": "Day of travel"}}}}}
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("data/dialogues.json", json.dumps(dialogues))
        archive.writestr("data/ontology.json", json.dumps(ontology))
    (tmp_path / "dummy_data.json").write_text(json.dumps(dialogues))
    corpus = opened(tmp_path)
    [(mr, _)] = pairs(corpus)
    assert format_mr(mr) == "offer(pier='Mill Quay') cafe-offer(cafe=True) ask(day)"
    assert (pairs(corpus, "valid"), corpus.descriptions) == (TURNS[1:], {"day": "Day of travel"})
    assert pairs(opened(tmp_path, act_domains=False)) == TURNS[:1]


def test_webnlg_in_subfolders_and_in_two_languages(tmp_path):
    lexes = '<lex lang="en">One.</lex><lex lang="ru"><text>Один.</text><x>y</x></lex><lex>'
    for name in ("train/1triples/a.xml", "train/2triples/a.xml", "dev/1triples/a.xml"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(webnlg(FACTS).replace("<lex>A &amp; B.", lexes), "utf-8")
    with pytest.raises(InputError, match=r"a.xml:2: the texts are in en and ru.*corpus.language"):
        opened(tmp_path)
    corpus = opened(tmp_path, language="ru")
    assert pairs(corpus) == 2 * pairs(corpus, "valid") == 2 * [(FACTS[0][0], "Один.")]


def test_the_real_corpora(real_data):
    def sizes(corpus):
        return {split: len(rows) for split, rows in corpus.splits.items()}

    restaurants = open_corpus("dstc8-restaurants")
    assert sizes(restaurants) == {"train": 1873, "valid": 262, "test": 533}
    assert "alcohol" in restaurants.descriptions["serves_alcohol"]
    assert sizes(open_corpus(real_data / "webnlg")) == {
        split: sum(
            file.read_bytes().count(b"<lex ") for file in real_data.glob(f"webnlg/{own}/*/*")
        )
        for split, own in (("train", "train"), ("valid", "dev"))
    }
    # Of its 60 system turns, two have no act.
    assert sizes(open_corpus(real_data / "convlab/multiwoz21-sample.json")) == {"train": 58}
