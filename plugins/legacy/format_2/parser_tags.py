"""A parser of format 2 did not keep its tags. It is taken to know the universal ones."""

from il_nlg.core import Saved, StoredModel

UPOS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"


def upgrade(stored: StoredModel) -> None:
    values, arrays = stored.parts["system"]
    if values.keys() == {"relations", "features"}:
        stored.parts["system"] = Saved({**values, "tags": UPOS.split()}, arrays)
