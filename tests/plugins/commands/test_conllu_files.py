"""A tagger or parser reads CoNLL-U, and prints it back with its own columns filled in."""

import json

import pytest

from il_nlg.core import train
from il_nlg.plugins.commands.annotating import annotate

GOLD = """\
# text = Hà Nội can't sail
1|Hà Nội|lemma|PROPN|NP|Case=Nom|4|nsubj|4:nsubj|_
2-3|can't|_|_|_|_|_|_|_|_
2|ca|can|AUX|MD|_|4|aux|_|_
3|n't|not|PART|RB|_|4|advmod|_|_
3.1|go|go|VERB|_|_|_|_|4:conj|_
4|sail|sail|VERB|VB|_|0|root|0:root|SpaceAfter=No

1|#|#|SYM|_|_|0|root|_|_

""".replace("|", "\t")


def blanked(columns):
    rows = [line.split("\t") for line in GOLD.split("\n")]
    for row in rows:
        for column in columns if row[0].isdigit() else ():
            row[column] = "_"
    return "\n".join(map("\t".join, rows))


@pytest.mark.parametrize(
    ("system", "columns", "metric"), [("tagging", [3], "accuracy"), ("parsing", [6, 7], "las")]
)
def test_only_the_predicted_columns_change(il_nlg, tmp_path, system, columns, metric):
    (gold := tmp_path / "gold.conllu").write_text(GOLD * 5, "utf-8")
    (bare := tmp_path / "bare.conllu").write_bytes(blanked(columns).replace("\n", "\r\n").encode())
    train(gold, {"system.name": system}, jobs=1).save(model := tmp_path / "model")
    assert il_nlg("generate", model, bare).stdout == GOLD

    one_wrong = GOLD.replace("SYM", "X").replace("advmod", "obj")
    (outputs := tmp_path / "out.txt").write_text(GOLD * 4 + one_wrong, "utf-8")
    scored = il_nlg("evaluate", gold, outputs, "--json", "--set", f"system.name={system}")
    assert json.loads(scored.stdout)[metric] == pytest.approx(100 * 24 / 25)


def test_standard_input_and_a_malformed_sentence(il_nlg, tmp_path):
    (gold := tmp_path / "gold.conllu").write_text(GOLD * 5, "utf-8")
    train(gold, jobs=1).save(model := tmp_path / "model")
    refused = il_nlg("generate", model, stdin=GOLD, status=2)
    assert (refused.stdout, "say so with --conllu" in refused.stderr) == ("", True)
    bad = "1\tHi\n3\tthere\n\n"
    done = il_nlg("generate", model, "--conllu", "--keep-going", stdin=bad + blanked([3]), status=2)
    assert done.stdout == bad + GOLD
    assert done.stderr.startswith("error: stdin:2: expected word 2")


def test_conllu_plus_keeps_its_columns_and_gains_those_that_it_lacks(tmp_path):
    (gold := tmp_path / "gold.conllu").write_text(GOLD * 5, "utf-8")
    (plus := tmp_path / "a.conllup").write_text(
        "# global.columns = FORM DEPREL UPOS NER\n#\t_\tSYM\tO\n\n#\tx\tSYM\tB\n"
    )
    [answers] = annotate(train(gold, {"system.name": "parsing"}, jobs=1), plus, "utf-8")
    assert [answer.variants[0] for answer in answers] == [
        "# global.columns = FORM DEPREL UPOS NER HEAD\n#\troot\tSYM\tO\t0\n",
        "#\troot\tSYM\tB\t0\n",
    ]
