"""`train`, `generate`, `explain` and `pin`, as real processes."""

import csv
import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from il_nlg.core import train
from tests.ferries import WHOLE, corpus_of, ferry_pairs

PROGRAM = Path(sys.executable).with_name("il-nlg")
A, B, C = (f"offer(pier={name})" for name in "ABC")


def said(*piers):
    return "".join(f"A ferry leaves {pier}.\n" if pier else "\n" for pier in piers)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("ferries") / "model"
    train(corpus_of(list(ferry_pairs())), WHOLE).save(path)
    return path


def write_pairs(path, pairs):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("mr", "text"), *pairs])
    return path


@pytest.mark.slow
def test_three_rows_train_with_a_warning_whatever_the_hash_seed(il_nlg, tmp_path):
    data = write_pairs(
        tmp_path / "pairs.csv", [(f"offer(pier={p})", f"A ferry leaves {p}.") for p in "XYZ"]
    )
    for seed in "12":
        env = {"PYTHONHASHSEED": seed}
        assert (
            "too little to validate on"
            in il_nlg("train", data, "--out", tmp_path / seed, env=env).stderr
        )
        assert il_nlg(
            "generate", tmp_path / seed, stdin=f"{B}\n{A}\n{B}\n{C}", env=env
        ).stdout == said(*"BABC")
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_a_failed_or_interrupted_train_leaves_the_model_untouched(il_nlg, model, tmp_path):
    out = Path(shutil.copy(model, tmp_path / "model"))
    data = write_pairs(tmp_path / "pairs.csv", [(A, "Go to A."), ("offer(pier='B", "Go to B.")])
    error = il_nlg("train", data, "--out", out, status=2).stderr
    assert error.startswith(f"error: {data}:3: ")
    assert error.count("\n") == 1
    write_pairs(data, [(A, "Go to A.")])
    command = [PROGRAM, "train", data, "--out", out, "--set", "epochs=10000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        process.stderr.readline()
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    assert out.read_bytes() == model.read_bytes()
    # The model so far is kept beside it, if there was one by then.
    assert {path.name for path in tmp_path.iterdir()} <= {
        "model",
        "pairs.csv",
        "model.unfinished-1",
    }


def test_each_line_is_answered_as_it_arrives(model):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([PROGRAM, "generate", model], **pipes) as process:
        for pier in "AB":
            print(f"offer(pier={pier})", file=process.stdin, flush=True)
            assert process.stdout.readline() == said(pier)
    assert process.returncode == 0


def test_a_bad_line_is_reported_with_its_number(il_nlg, model):
    lines = f"{A}\noffer(peer=B)\n\n{C}\n"
    stopped = il_nlg("generate", model, stdin=lines, status=2)
    assert stopped.stdout == said("A")
    assert stopped.stderr.startswith("error: stdin:2: unknown attribute 'peer'")
    assert il_nlg("generate", model, "--keep-going", stdin=lines, status=2).stdout == said(
        "A", "", "", "C"
    )
    printed = il_nlg("generate", model, "--keep-going", "--json", stdin=lines, status=2).stdout
    records = [json.loads(line) for line in printed.splitlines()]
    assert [record["text"] for record in records] == [
        "A ferry leaves A.",
        None,
        None,
        "A ferry leaves C.",
    ]
    assert "peer" in records[1]["error"]


def test_keep_going_passes_a_line_over_the_limit(il_nlg, model):
    lines = f"{A}\n{'x' * 200_001}\n{'y' * 100_001}\n{C}\n"
    done = il_nlg("generate", model, "--keep-going", stdin=lines, status=2)
    assert done.stdout == said("A", "", "", "C")
    assert [line[:38] for line in done.stderr.splitlines()] == [
        f"error: stdin:{number}: the row is longer than" for number in (2, 3)
    ]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_a_closed_standard_input_gets_one_line(model):
    command = ["sh", "-c", '"$0" generate "$1" <&- >&-', PROGRAM, model]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, "error: standard input is closed; name a file\n")


def test_strict_holds_back_a_sentence_with_a_doubt(il_nlg, model):
    lines = f"{A}\noffer(pier=B;wifi=none)\n{C}"
    done = il_nlg("generate", model, "--strict", stdin=lines, status=2)
    assert (done.stdout, done.stderr[:18]) == (said("A", "", "C"), "warning: stdin:2: ")
    printed = il_nlg("generate", model, "--strict", "--json", stdin=lines, status=2).stdout
    records = [json.loads(line) for line in printed.splitlines()]
    assert [(bool(one["text"]), bool(one["doubts"])) for one in records] == [
        (True, False),
        (False, True),
        (True, False),
    ]


def test_any_system_gives_variants_through_its_decoder(il_nlg, tmp_path):
    settings = {"decoder.name": "beam", "epochs": 0, "split.train_rows": 50}
    train("demo-tagging", settings, jobs=1).save(model := tmp_path / "model")
    variants = il_nlg("generate", model, "--n-best", 3, stdin="the boat sails").stdout.split("\t")
    assert [len(tags.split()) for tags in set(variants)] == [3, 3, 3]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        (
            "mrs.txt",
            '\ufeffMR\r\n\r\n OFFER ( Pier = Cafe\u0301 ) \r\n"offer(pier=""B"")"\r\n\r\n'.encode(),
            [],
        ),
        ("mrs.csv", "To say;\n\nid;MR \n1;offer(pier=Café)\n;\n2;offer(pier=B)\n".encode(), []),
        ("mrs.txt", "offer(pier=Café)\roffer(pier=B)".encode("utf-16"), ["--encoding", "utf-16"]),
    ],
)
def test_lists_as_people_save_them(il_nlg, model, tmp_path, name, content, options):
    (tmp_path / name).write_bytes(content)
    assert il_nlg("generate", model, tmp_path / name, *options).stdout == said("Café", "B")


def test_a_table_of_attributes_is_read_as_training_reads_it(il_nlg, model, tmp_path):
    (table := tmp_path / "table.csv").write_text(
        "id,Act,Pier,time,cafe,text\n1,offer,A,9:15,-,Any text.\n2,ask,?,,,\n3,offer,B,,no,\n"
    )
    assert il_nlg("generate", model, table).stdout.splitlines() == [
        "A ferry leaves A at 9:15.",
        "Which pier suits you?",
        "A ferry leaves B. There is no cafe.",
    ]
    table.write_text("act,pier,peer\noffer,A,\noffer,A,B\n")
    done = il_nlg("generate", model, table, status=2)
    assert done.stdout == said("A")
    assert done.stderr.startswith(f"error: {table}:3: unknown attribute 'peer'")


def test_another_encoding_is_named(il_nlg, model, tmp_path):
    (tmp_path / "mrs").write_bytes(f"{A}\noffer(pier=Café)".encode("cp1252"))
    error = il_nlg("generate", model, tmp_path / "mrs", status=2).stderr
    assert (
        error == f"error: {tmp_path / 'mrs'}:2: not UTF-8 text; name its encoding with --encoding\n"
    )


@pytest.mark.slow
def test_variants_and_samples(il_nlg, tmp_path):
    wordings = ["Boats go from {} daily.", "Catch the ferry at {}.", "{} is where you board."]
    pairs = [
        (f"offer(pier=P{n})", wording.format(f"P{n}")) for n in range(6) for wording in wordings
    ]
    train(corpus_of(pairs)).save(model := tmp_path / "model")
    expected = {wording.format("A") for wording in wordings}
    assert (
        set(il_nlg("generate", model, "--n-best", 3, stdin=A).stdout.strip().split("\t"))
        == expected
    )
    first, again, other = (
        il_nlg("generate", model, "--sample", n, stdin=30 * f"{A}\n").stdout for n in (1, 1, 2)
    )
    assert first == again != other
    assert set(first.splitlines()) == expected


def test_raw_tokens_and_doubts(il_nlg, model):
    done = il_nlg("generate", model, "--raw", stdin="offer(pier=Old Quay)\noffer(pier=B;wifi=none)")
    assert done.stdout.splitlines()[0] == "a ferry leaves Old Quay ."
    assert done.stderr == "warning: stdin:2: found no faithful wording for wifi: none\n"


@pytest.mark.slow
def test_pinned_wording_holds_for_the_whole_shape(il_nlg, model, tmp_path):
    model = shutil.copy(model, tmp_path / "model")
    mr, others = "offer(pier=Old Quay;time=9:15)", f"offer(time=8:00;pier=B)\n{A}"
    assert "'9:15'" in il_nlg("pin", model, mr, "Board at Old Quay.", status=2).stderr
    assert "which" in il_nlg("pin", model, mr, "Old Quay, 9:15 to 9:15", status=2).stderr
    il_nlg("pin", model, mr, "9:15 - BOARD at Old Quay {now}!")
    assert il_nlg("generate", model, stdin=others).stdout == "8:00 - BOARD at B {now}!\n" + said(
        "A"
    )
    assert il_nlg("pin", model, mr, "--remove").stdout == said("Old Quay at 9:15")


def test_explain_shows_the_plan_the_runners_up_and_the_costs(il_nlg, model):
    reference = "A ferry leaves [b]X at 9:15, indeed."
    lines = il_nlg(
        "explain", model, "offer(pier='[b]X';time=9:15)", "--reference", reference
    ).stdout.splitlines()
    assert lines[:4] == [
        "Sentence:  A ferry leaves [b]X at 9:15.",
        "Plan:      pier > time > END",
        "Phrases:   [pier: a ferry leaves <pier>] [time: at <time>]",
        "Reference: [pier: a ferry leaves <pier>] [time: at <time> , indeed]",
    ]
    _, _, action, score, rival, rival_score, *_, cost, _, _, _, other_cost = lines[6].split()
    assert (action, rival) == ("pier", "time")
    assert float(score) > float(rival_score)
    assert float(cost) == 0 < float(other_cost)


def test_a_truncated_model_gets_one_line(il_nlg, model, tmp_path):
    (tmp_path / "cut").write_bytes(model.read_bytes()[:-100])
    error = il_nlg("generate", tmp_path / "cut", stdin=A, status=2).stderr
    assert error.startswith(f"error: {tmp_path / 'cut'}: truncated")
    assert error.count("\n") == 1
