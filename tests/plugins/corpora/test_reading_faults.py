"""Files that were once misread, or refused without the cause."""

import json
import zipfile

import pytest

from il_nlg.core import InputError, Layer, open_corpus
from il_nlg.plugins.systems.generation import format_mr


def write(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding)
    return path


def pairs(path, settings=None):
    rows = open_corpus(path, [Layer(settings or {})]).splits["train"]
    return [(format_mr(row.input), row.reference) for row in rows]


def dialogue(text="Which day?", **more):
    frames = [{"actions": [{"act": "ASK", "slot": "day", "values": []}]}]
    return {"turns": [{"frames": frames, "speaker": "SYSTEM", "utterance": text, **more}]}


def webnlg(lexes, declaration=""):
    triples = "<modifiedtripleset><mtriple>Inn | town | Ely</mtriple></modifiedtripleset>"
    return f"{declaration}<benchmark><entries><entry>{triples}{lexes}</entry></entries></benchmark>"


@pytest.mark.parametrize("hidden", ["train/.ipynb_checkpoints", "train/__MACOSX", ".train/old"])
def test_copies_in_hidden_folders_are_not_read(tmp_path, hidden):
    for folder in ("train", hidden):
        write(tmp_path / folder / "dialogues_001.json", [dialogue()])
    assert pairs(tmp_path) == [("ask(day)", "Which day?")]


@pytest.mark.parametrize("unnamed", ['lang=""', ""])
def test_webnlg_texts_that_name_no_language_are_english(tmp_path, unnamed):
    lexes = f'<lex {unnamed}>In Ely.</lex><lex lid="1" lang="cy">Yn Ely.</lex>'
    file = write(tmp_path / "a.xml", webnlg(lexes))
    with pytest.raises(InputError, match="the texts are in cy and en"):
        pairs(file)
    for language, text in {"en": "In Ely.", "cy": "Yn Ely."}.items():
        assert [said for _, said in pairs(file, {"corpus.language": language})] == [text]


@pytest.mark.parametrize(
    ("encoding", "text"), [("ISO-8859-1", "À Ely."), ("UTF-16", "В Ely."), ("Shift_JIS", "Ely に")]
)
def test_xml_is_read_in_the_encoding_that_it_declares(tmp_path, encoding, text):
    content = webnlg(f"<lex>{text}</lex>", f"<?xml version='1.0' encoding='{encoding}'?>")
    for saved_as in (encoding, "utf-8"):
        assert pairs(write(tmp_path / "a.xml", content, saved_as))[0][1] == text


@pytest.mark.parametrize(
    "record",
    [dialogue(), {"tripleset": [["a", "b", "c"]], "annotations": [{"text": "Which day?"}]}],
)
def test_ndjson_is_json_lines_in_every_format(tmp_path, record):
    found = pairs(write(tmp_path / "a.ndjson", record))
    assert found == pairs(write(tmp_path / "a.jsonl", record)) != []


def test_multiwoz_has_its_acts_in_a_file_apart(tmp_path, caplog):
    turns = [
        {"frames": [], "speaker": speaker, "turn_id": str(number), "utterance": text}
        for number, (speaker, text) in enumerate([("USER", "Hi."), ("SYSTEM", "North. When?")])
    ]
    dialogues = [{"dialogue_id": "MUL1.json", "services": ["hotel"], "turns": turns}]
    write(tmp_path / "train/dialogues_001.json", dialogues)
    with pytest.raises(InputError, match=r"put MultiWOZ 2\.2's dialog_acts\.json in"):
        pairs(tmp_path)
    acts = {
        "Hotel-Inform": [["area", "north"]],
        "Hotel-Request": [["bookday", "?"]],
        "general-reqmore": [["none", "none"]],
    }
    write(tmp_path / "dialog_acts.json", {"MUL1.json": {"1": {"dialog_act": acts}}})
    mr = "hotel-inform(area=north) hotel-request(bookday) general-reqmore()"
    assert pairs(tmp_path) == [(mr, "North. When?")]
    assert not caplog.text


@pytest.mark.parametrize("name", ["dialogues.json", "data.zip"])
def test_dialogues_without_acts_are_refused_for_that(tmp_path, name):
    turns = [{"speaker": "system", "utterance": "Hi.", "utt_idx": 0}]
    write(tmp_path / "dialogues.json", [{"data_split": "train", "turns": turns}])
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.write(tmp_path / "dialogues.json", "data/dialogues.json")
    with pytest.raises(InputError, match="no rows; turns without dialogue acts left out: 1"):
        pairs(tmp_path / name)


def test_a_text_of_great_length_is_refused(tmp_path):
    with pytest.raises(InputError, match="turn 1: the text is longer than the limit"):
        pairs(write(tmp_path / "a.json", [dialogue("which day " * 40_000)]))
    with pytest.raises(InputError, match=r"a\.csv:2: the text is longer than the limit"):
        pairs(write(tmp_path / "a.csv", f"mr,text\nask(day),{'which day ' * 9_000}"))


@pytest.mark.parametrize(
    "table",
    [
        "source,target\nthe cat sleeps,le chat dort\nwe eat bread,on mange du pain",
        "src,tgt\nwalk,walked\ngo,went",
        "id,input,style,output\n1,i want it now,polite,May I?\n2,go away you fool,polite,Bye.",
        "question,response\nWhere is the pier?,In Ely.\nWhen do we sail?,At nine.",
    ],
)
def test_a_table_for_text_to_text_is_refused(tmp_path, table):
    with pytest.raises(InputError, match=r"inputs must be MRs.*plain task"):
        pairs(write(tmp_path / "a.csv", table))


@pytest.mark.parametrize(
    "table",
    [
        "source,text\nThe Ely Standard,From The Ely Standard.\nReuters,From Reuters.",
        "source,pier,text\nwx,Ely,Storm at Ely.\ncs,Hull,Customs at Hull.",
    ],
)
def test_an_attribute_may_still_be_called_source(tmp_path, table):
    assert all(mr.startswith("source[") for mr, _ in pairs(write(tmp_path / "a.csv", table)))


def test_conllu_plus_is_read_by_its_named_columns(tmp_path):
    text = (
        "# global.columns = ID FORM UPOS HEAD DEPREL MISC PARSEME:MWE\n"
        "1|Boats|NOUN|2|nsubj|_|*\n2|sail|VERB|0|root|_|*\n\n1|Go|VERB|0|root|_|*\n"
    )
    for name in ("a.conllu", "a.conllup"):
        file = write(tmp_path / name, text.replace("|", "\t"))
        tagged = open_corpus(file).splits["train"]
        assert [row.reference for row in tagged] == [("NOUN", "VERB"), ("VERB",)]
        parsed = open_corpus(file, [Layer({"system.name": "parsing"})]).splits["train"]
        assert parsed[0].reference == ((2, 0), ("nsubj", "root"))


def test_a_text_keeps_its_line_breaks_and_no_break_spaces(tmp_path):
    file = write(tmp_path / "a.csv", 'mr,text\nbye()," Bye  now\xa0! \r\n\r\n\tThe pier "')
    assert pairs(file) == [("bye()", "Bye now\xa0!\n\nThe pier")]
