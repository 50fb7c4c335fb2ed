import json
import re
import subprocess
import sys
import zipfile

import openpyxl
import pytest

from il_nlg.core import InputError, Layer, open_corpus
from il_nlg.plugins.nlg import Protocol, format_mr


@pytest.fixture
def read(tmp_path):
    """Writes files, and opens the only one or else their folder."""

    def write_and_open(files, **options):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content, encoding="utf-8")
        last = tmp_path / name
        return open_corpus(last.parent if len(files) > 1 else last, [Layer({"corpus": options})])

    return write_and_open


def pairs(corpus, split="train"):
    return [(format_mr(row.input), row.reference) for row in corpus.splits[split]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "mr,ref\ngo(to=Ayr;bar=yes),One\ngo(to=Ayr;bar=yes),Two"),
        (
            "b.csv",
            'ID,Utterance,DA,note\n1,One,go(to=Ayr;bar=yes),x\n2,"\nTwo",go(to=Ayr;bar=yes),',
        ),
        ("c.csv", "Meaning Representation,ref 1,ref 2,ref 3\ngo(to=Ayr;bar=yes),One,Two,"),
        ("d.csv", 'mr,references\ngo(to=Ayr;bar=yes),"[""One"", ""Two""]"'),
        ("e.csv", "id,Act,To,Bar,Fare,Text\n1,go,Ayr,yes,,One\n2,Go,Ayr,yes,N/A,Two"),
        ("f.jsonl", '{"mr": "go(to=Ayr;bar=yes)", "target": "One", "references": ["One", "Two"]}'),
        ("g.jsonl", '{"mr": {"act": "go", "to": "Ayr", "bar": true}, "refs": ["One", "Two"]}'),
        (
            "h.json",
            '[{"act": "go", "to": ["Ayr"], "bar": "yes", "x": null, "text": ["One", "Two"]}]',
        ),
        ("hf.csv", "mr,target,references\ngo(to=Ayr;bar=yes),One,\"['One', 'Two']\""),
        ("np.csv", 'mr,references\ngo(to=Ayr;bar=yes),"[\'One\'\n ""Two""]"'),
        ("py.tsv", "mr\trefs\n{'act': 'go', 'to': 'Ayr', 'bar': True}\t['One', 'T\\x77o']"),
        ("i.json", '[["go(to=Ayr;bar=yes)", "One"], ["go(to=Ayr;bar=yes)", "Two"]]'),
    ],
    ids=lambda value: value[:7],
)
def test_layouts_give_the_same_rows(read, name, content):
    corpus = read({name: content})
    assert pairs(corpus) == [("go(to=Ayr;bar=yes)", "One"), ("go(to=Ayr;bar=yes)", "Two")]
    assert (corpus.system, corpus.protocol) == ("generation", None)


def test_spellings_of_one_mr_are_one_group(read):
    corpus = read({"a.csv": "mr,text\na(b=Yes;c=X),t\na(c=x;b=TRUE),t\na(b=no;c=X),t"})
    first, same, other = (row.group for row in corpus.splits["train"])
    assert first == same != other


def test_an_attribute_table_says_what_it_took(read, caplog):
    table = {"a.csv": "act,day,day,input,text\nask,?,,,When?\npick,Mon,Tue,Lido (old),Which?"}
    assert pairs(read(table)) == [
        ("ask(day)", "When?"),
        ("pick(day=Mon;day=Tue;input='Lido (old)')", "Which?"),
    ]
    assert "the columns act, day, input" in caplog.text
    assert pairs(read(table, attributes=["Act"])) == [("ask()", "When?"), ("pick()", "Which?")]


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        ("mr,Satz\na(b=c),t", "corpus.text_column", {"text_column": "satz"}),
        ("mr,ref,output\na(b=c),t,u", "'ref' or 'output'.*text_column", {"text_column": "ref"}),
        ("Sinn,text\na(b=c),t", "'sinn' seems to hold MRs.*mr_column", {"mr_column": "Sinn"}),
        ("da,input,text\na(b=c),d(e=f),t", "'da' or 'input'.*mr_column", {"mr_column": "da"}),
    ],
)
def test_a_message_names_the_option_that_settles_it(read, content, message, options):
    with pytest.raises(InputError, match=message):
        read({"a.csv": content})
    assert pairs(read({"a.csv": content}, **options)) == [("a(b=c)", "t")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "mr,text\na(),t\na(b=c,t", "a.csv:3: malformed MR"),
        ("a.csv", "mr,text\na(),t\n,u", "a.csv:3: the MR is empty"),
        ("a.csv", "mr,text\na(),", "a.csv:2: the row has no text"),
        ("a.csv", "mr,text\n", "a.csv: the file has no rows"),
        ("a.csv", "fare,text\n#REF!,t", "a.csv:2: 'fare' holds the spreadsheet error"),
        ("a.csv", "mr,text,split\na(),t,spare", "a.csv:2: unknown split 'spare'"),
        ("a.csv", "mr,refs\na(),['x' ... 'y']", "a.csv:2: the list in 'refs' must be written as"),
        ("a.tsv", 'mr\trefs\na()\t["x"], ["y"]', "a.tsv:2: the list in 'refs' .* nothing after"),
        ("a.jsonl", '{"mr": ["a()", "b()"], "text": ["t", "u"]}', "a.jsonl:1: expected one MR"),
        ("a.json", '# c\n[["a()", "t", "u"],\n["a()"]]', "a.json:3: expected a list of an MR"),
        ("a.txt", 'ABSTRACT_DA = a()\n-> "t";\nABSTRACT_DA = b()', "a.txt:3: the MR has no text"),
        ("a.txt", 'ABSTRACT_DA = a()\n-> "cut sh', "a.txt:2: expected ABSTRACT_DA"),
        ("a.txt", 'ABSTRACT_DA = a()\n-> "t";\nFULL_DA = b()\n-> "u";', "a.txt:4: expected ABS"),
        ("a.conllu", "1\tHi\t_\tINTJ\n1\tGo\t_\tVERB", "a.conllu:2: expected word 2"),
        ("a.csv", "mr,text\na(),#N/A", "a.csv:2: the row has no text"),
        ("a.csv", 'mr,text\na(),"Big\nb(c=d),is 40"', "a.csv:2: the text seems to run on"),
        ("a.conllu", "1\tHi\t_\t_", "a.conllu:1: each word needs"),
        ("a.xls", "old", "a.xls: no reader knows this format"),
    ],
)
def test_faults_have_a_place_and_a_cause(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read({name: content})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'mr,text\na(b=c,t\na(),good\na(),t,stray\na(),\na(),"x"y'),
        (
            "a.jsonl",
            '\n{"mr": "a(", "text": "t"}\n{"mr": "a()", "text": "good"}\n{"mr"\n3\n{"mr": "a()"}',
        ),
    ],
)
def test_malformed_rows_are_reported_together_or_skipped(read, caplog, name, content):
    every_line = f"(?s){name}:2: .*{name}:4: .*{name}:5: .*{name}:6: "
    with pytest.raises(InputError, match=f"{every_line}.*4 rows.*corpus.skip_malformed"):
        read({name: content})
    assert pairs(read({name: content}, skip_malformed=True)) == [("a()", "good")]
    assert re.search(f"{every_line}.*skipped: 4", caplog.text)


def test_a_report_of_malformed_rows_fits_a_screen(read):
    with pytest.raises(InputError, match="1,000 or more rows") as failure:
        read({"a.csv": "mr,text\n" + "a(,t\n" * 5000})
    assert len(str(failure.value).splitlines()) == 22


def test_a_quote_that_takes_other_rows_with_it_is_never_skipped(read):
    with pytest.raises(InputError, match=r"a.csv:3: a cell that starts with"):
        read({"a.csv": 'mr,text\na(),t\nb(),"open\nc(),u\n'}, skip_malformed=True)


def test_a_bare_word_after_a_comma_is_an_attribute_if_other_rows_have_it(read):
    doubtful = "mr\ttext\ngo(area=Mill,kids_allowed,name='Oak Inn')\tt\n"
    with pytest.raises(InputError, match="'kids_allowed' may be an attribute"):
        read({"train.tsv": doubtful})
    corpus = read({"train.tsv": doubtful + "go(kids_allowed=no)\tu", "test.tsv": doubtful})
    expected = ("go(area=Mill;kids_allowed;name='Oak Inn')", "t")
    assert pairs(corpus)[0] == pairs(corpus, "test")[0] == expected


@pytest.mark.parametrize(
    ("name", "content", "mr"),
    [
        ("a.csv", "mr,text\na(b=c) & d(),t", "a(b=c) d()"),
        ("a.jsonl", '{"acts": [{"act": "a", "b": "c"}, {"act": "d"}], "text": "t"}', "a(b=c) d()"),
        (
            "a.jsonl",
            '{"triples": [["A", "b", "C"]], "text": "t"}',
            '{"triples": [["A", "b", "C"]]}',
        ),
        ("a.csv", "input,target\n['A | b | C'],t", '{"triples": [["A", "b", "C"]]}'),
    ],
)
def test_a_table_may_hold_several_acts_or_triples(read, name, content, mr):
    assert pairs(read({name: content})) == [(mr, "t")]


def test_not_available_in_a_workbook_is_as_in_csv(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["to", "fare", "text"])
    book.active.append(["Ayr", "#N/A", "t"])
    book.save(tmp_path / "a.xlsx")
    assert pairs(open_corpus(tmp_path / "a.xlsx")) == [("to[Ayr]", "t")]


@pytest.mark.parametrize("name", ["devel.csv", "devel-fixed.no-ol.csv", "valset.csv"])
def test_rarer_names_validate_and_skipped_files_are_named(read, caplog, name):
    others = {"extra.csv": "", "train.parquet": "", "README.txt": "", "plot.png": ""}
    corpus = read({"train.csv": "mr,text\na(),t", name: "mr,text\nb(),u", **others})
    assert pairs(corpus, "valid") == [("b()", "u")]
    assert caplog.text.endswith("no split is taken from them: extra.csv, train.parquet\n")


def test_a_split_column_is_obeyed(read):
    corpus = read({"a.csv": "to,Split,text\nAyr,Train,t\nRye,dev,u"})
    assert (pairs(corpus), pairs(corpus, "valid")) == ([("to[Ayr]", "t")], [("to[Rye]", "u")])


def test_a_folder_under_usual_names(read):
    files = {
        "trainset.csv": "mr,text\na(),t",
        "My-Dev.jsonl": '{"mr": "b()", "text": "u"}',
        "testset.csv": "mr\nc()",
        "testset_w_refs.csv": "mr,ref\nc(),v",
        "~$train.xlsx": "",
        "latest.txt": "",
    }
    corpus = read(files)
    assert [pairs(corpus, split) for split in ("train", "valid", "test")] == [
        [("a()", "t")],
        [("b()", "u")],
        [("c()", "v")],
    ]
    with pytest.raises(InputError, match=r"could be train-2\.csv or trainset\.csv"):
        read({**files, "train-2.csv": "mr,text\na(),t"})


def test_a_folder_needs_a_train_file(read):
    with pytest.raises(InputError, match="no file with train in its name"):
        read({"a.csv": "", "test.csv": "mr,text\na(),t"})


def test_rnnlg_files_get_their_protocol(read):
    rows = [["?pick(day=dont_care;day=monday')", "any day -s ?", "handcrafted"]]
    corpus = read(
        {
            "mapping.pair": "days\tday -s\n#\tnumber\n",
            "detect.pair": '{"general": {"day": "SLOT_DAY"}, "binary": {"bar": ["drinks"]}}',
            "boats/train.json": "####\n# A notice\n" + json.dumps(rows, indent=1),
            "boats/test.json": json.dumps(rows),
        }
    )
    assert pairs(corpus) == [("?pick(day=dont_care;day=monday)", "any day -s ?")]
    assert corpus.splits["train"][0].origin.endswith("train.json:4")
    assert corpus.protocol == Protocol(
        "rnnlg", (("days", "day -s"), ("#", "number")), frozenset({"day"}), {"bar": ("drinks",)}
    )


def test_bagel_texts_get_numbered_placeholders_and_spans(read):
    content = (
        'FULL_DA = go(by="Ann, Jr",via="A",via="B",deck="Top deck")\n'
        'ABSTRACT_DA = go(by="X1",via="X2",via="X3",deck="Top deck") \n'
        '-> "Take [by+X]X [via]past [via+X]X [via]and [via+X]X, []on the [deck+Top_deck]roof."; \n'
    )
    corpus = read({"boats.txt": content})
    [row] = corpus.splits["train"]
    assert (corpus.folds, corpus.protocol.name) == (10, "bagel")
    assert row.reference == "Take X1 past X2 and X3, on the roof."
    assert [(item, row.reference[start:stop]) for item, start, stop in row.annotation] == [
        *[(0, "X1"), (1, "past"), (1, "X2")],
        *[(2, "and"), (2, "X3,"), (3, "roof.")],
    ]


def test_conllu_skips_ranges_and_empty_nodes(read):
    lines = "# c|1-2 don't _ _|1 do _ AUX|2 n't _ PART|2.1 go _ VERB|||1 # _ SYM"
    corpus = read({"a.conllu": lines.replace(" ", "\t").replace("|", "\r\n")})
    assert corpus.system == "tagging"
    assert [(row.input, row.reference) for row in corpus.splits["train"]] == [
        (("do", "n't"), ("AUX", "PART")),
        (("#",), ("SYM",)),
    ]


def tree(*heads):
    return "".join(f"{n}\tw{n}\t_\tX\t_\t_\t{head}\tobl:x\n" for n, head in enumerate(heads, 1))


def test_conllu_gives_trees_to_a_parser(read):
    corpus = read({"a.conllu": tree(2, 0)}, rows_for="parsing")
    [row] = corpus.splits["train"]
    assert (corpus.system, row.input) == ("parsing", (("w1", "w2"), ("X", "X")))
    assert row.reference == ((2, 0), ("obl:x", "obl:x"))
    faults = "(?s):2: each word needs a HEAD from 0 to 2.*:4: each.*:7: the heads form a cycle"
    with pytest.raises(InputError, match=faults):
        read({"a.conllu": "\n".join([tree(0, 3), tree("_"), tree(0, 3, 2)])}, rows_for="parsing")


UNDER_A_MEMORY_CAP = """
import resource, sys
from il_nlg.core import InputError, open_corpus
resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
for name in sys.argv[1:]:
    try:
        open_corpus(name)
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")
def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    cases = {
        "huge.csv": ("", "200 MB"),
        "bomb.xlsx": ("", "50 MB"),
        "lines.csv": ("\n" * 6_000_000, "5,000,000 lines"),
        "row.csv": ("mr,text\na()," + "x" * 20_000_000, "100,000 characters"),
        "cell.csv": ('mr,text\na(),"' + "x\n" * 1_000_000, "100,000 characters"),
        "wide.jsonl": ('{"mr": [' + "{}," * 10_000_000 + "{}]}", "100,000 characters"),
        "deep.json": ("[" * 10_000_000, "10 levels"),
        "items.csv": ("mr,text\na(" + "b;" * 101 + "),t", "100"),
    }
    for name, (content, _) in cases.items():
        (tmp_path / name).write_text(content)
    with open("huge.csv", "wb") as file:
        file.truncate(10**10)
    with zipfile.ZipFile("bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 51_000_000)
    done = subprocess.run(
        [sys.executable, "-c", UNDER_A_MEMORY_CAP, *cases],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    for message, (name, (_, limit)) in zip(done.stdout.splitlines(), cases.items(), strict=True):
        assert message.startswith(name)
        assert f"limit of {limit}" in message
