"""The cross-encoder: how faulty a passage is, and at which word."""

import bisect
import contextlib
import threading
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import attrs
import torch
import transformers
from tokenizers import Encoding, Tokenizer
from torch import Tensor

from il_nlg.core import Saved
from il_nlg.plugins.checkers.detector.passages import Passage
from il_nlg.plugins.networks import weights

AUTO_CLASS = transformers.AutoModelForSequenceClassification
LONGEST = 512
"""In pieces, of an MR and its text together. The rest is not read."""
PIECES_AT_ONCE = 1024
"""Larger batches are slower on a CPU, as they leave its cache."""
NO_WORD = -1
UNTHINKABLE = -50.0
"""The blame of a piece that is no part of the text."""

_ONE_AT_A_TIME = threading.Lock()
"""torch spreads each call over the cores itself, and `_near_distances_only` edits the model."""


class Verdict(NamedTuple):
    score: float
    """The log odds that the text is spoiled."""
    place: int
    """Of the word that is most to blame."""


class Scores(NamedTuple):
    """Each has a row for each passage. The last two have a column for each piece."""

    log_odds: Tensor
    blame: Tensor
    """The log probability that the fault is here, if there is one."""
    places: Tensor
    """The word that the piece is part of, or NO_WORD."""


@attrs.frozen(eq=False)
class Network:
    model: Any
    """With one more layer, `blame`, over each piece's last hidden state."""
    tokenizer: Tokenizer
    right_label: int
    """The class that means a right text, such as entailment."""
    reads_types: bool
    """Whether the model is told which pieces are the second text's."""

    def __attrs_post_init__(self) -> None:
        # RoBERTa keeps two positions for itself.
        positions = getattr(self.model.config, "max_position_embeddings", LONGEST)
        self.tokenizer.enable_truncation(min(LONGEST, positions - 2))
        self.tokenizer.no_padding()

    @torch.inference_mode()
    def verdicts(self, passages: Sequence[Passage]) -> list[Verdict]:
        """In batches of like length."""
        sizes = [len(self._encoded(passage)) for passage in passages]
        waiting, found = (
            sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True),
            dict[int, Verdict](),
        )
        while waiting:
            count = max(1, PIECES_AT_ONCE // sizes[waiting[0]])
            batch, waiting = waiting[:count], waiting[count:]
            scores = self.scores([passages[number] for number in batch])
            places = scores.places.gather(1, scores.blame.argmax(1, keepdim=True))[:, 0]
            verdicts = map(Verdict, scores.log_odds.tolist(), places.clamp(min=0).tolist())
            found.update(zip(batch, verdicts, strict=True))
        return [found[number] for number in range(len(sizes))]

    def scores(self, passages: Sequence[Passage]) -> Scores:
        encodings = list(map(self._encoded, passages))
        places = self._padded(list(map(_places, passages, encodings)), NO_WORD)
        with _ONE_AT_A_TIME, _near_distances_only(self.model, places.shape[1]):
            output = self.model(**self.inputs(passages), output_hidden_states=True)
        blame = self.model.blame(output.hidden_states[-1])[..., 0].float()
        blame = blame.masked_fill(places == NO_WORD, UNTHINKABLE)
        # The words' evidence joins the classifier's. It is 0 until the blame layer is tuned.
        pieces = (places != NO_WORD).sum(1).clamp(min=1)
        evidence = blame.logsumexp(1) - pieces.log()
        return Scores(self.log_odds(output.logits) + evidence, blame.log_softmax(1), places)

    def inputs(self, passages: Sequence[Passage]) -> dict[str, Tensor]:
        encodings = list(map(self._encoded, passages))
        padding = getattr(self.model.config, "pad_token_id", None) or 0
        inputs = {
            "input_ids": self._padded([one.ids for one in encodings], padding),
            "attention_mask": self._padded([one.attention_mask for one in encodings], 0),
        }
        if self.reads_types:
            inputs["token_type_ids"] = self._padded([one.type_ids for one in encodings], 0)
        return inputs

    def log_odds(self, logits: Tensor) -> Tensor:
        """Against the right label. A model with one output gives the log odds for it."""
        right, labels = logits[:, self.right_label].float(), range(logits.shape[1])
        others = [label for label in labels if label != self.right_label]
        return logits[:, others].float().logsumexp(1) - right if others else -right

    def pack(self) -> Saved:
        packed = weights.pack(self.model, "checker.rate")
        own = {"right_label": self.right_label, "reads_types": self.reads_types}
        return Saved({**packed.values, **own, "tokenizer": self.tokenizer.to_str()}, packed.arrays)

    def _encoded(self, passage: Passage) -> Encoding:
        return self.tokenizer.encode(passage.premise, passage.spelt()[0])

    def _padded(self, rows: Sequence[list[int]], padding: int) -> Tensor:
        width = max(map(len, rows))
        table = [row + [padding] * (width - len(row)) for row in rows]
        return torch.tensor(table, device=self.model.device)


def add_blame(model: Any) -> None:
    model.blame = torch.nn.Linear(model.config.hidden_size, 1, bias=False)
    torch.nn.init.zeros_(model.blame.weight)


def unpack(saved: Saved, device: torch.device, dtype: torch.dtype) -> Network:
    """Raises ValueError if the parts don't fit one another."""
    model = weights.unpack(saved, AUTO_CLASS, add_blame, dtype).to(device)
    tokenizer, label = Tokenizer.from_str(saved.values["tokenizer"]), saved.values["right_label"]
    network = Network(model, tokenizer, int(label), bool(saved.values["reads_types"]))
    pieces = [*tokenizer.get_vocab().values(), *tokenizer.encode("a", "b").ids]
    if max(pieces) >= model.get_input_embeddings().num_embeddings:
        raise ValueError("the tokenizer does not fit the model")
    if network.right_label not in range(model.config.num_labels):
        raise ValueError("the detector has no label for a right text")
    return network


def _places(passage: Passage, encoding: Encoding) -> list[int]:
    _, ends = passage.spelt()
    return [
        min(bisect.bisect_left(ends, stop), len(ends) - 1) if sequence == 1 else NO_WORD
        for sequence, (_, stop) in zip(encoding.sequence_ids, encoding.offsets, strict=True)
    ]


@contextlib.contextmanager
def _near_distances_only(model: Any, length: int) -> Iterator[None]:
    """DeBERTa scores 512 distances for each piece, though a passage has far fewer."""
    config = model.config
    if config.model_type != "deberta-v2" or not config.relative_attention:
        yield
        return
    encoder = model.base_model.encoder
    attentions = [layer.attention.self for layer in encoder.layer]
    reach = attentions[0].pos_ebd_size
    near = min(length, reach)
    embeddings = encoder.get_rel_embedding()[reach - near : reach + near]
    encoder.get_rel_embedding = lambda: embeddings
    try:
        for attention in attentions:
            attention.pos_ebd_size = near
        yield
    finally:
        del encoder.get_rel_embedding
        for attention in attentions:
            attention.pos_ebd_size = reach
