"""Turns a pretrained encoder into a network, and makes sure that the two give the same scores."""

import torch

from il_nlg.plugins.checkers.detector import network
from il_nlg.plugins.checkers.detector.network import Network
from il_nlg.plugins.checkers.detector.passages import Passage, Word
from il_nlg.plugins.networks import hub, weights

PROBES = (
    Passage("one: two = 3 | four = five ; " * 6, tuple(map(Word, ("one", "is", "two", ".")))),
    Passage("six: seven", tuple(map(Word, ("is", "it", "six", "or", "seven", "?")))),
)
"""Their lengths differ, so that padding counts."""
TOLERANCE = 0.02
"""In log odds."""
HEADS = ("classifier", "pooler", "score")
"""Parts of the names of the weights that a plain encoder lacks."""
ENGLISH = ("would", "which", "because", "their", "about", "should", "people", "through")
FOREIGN = ("können", "zwischen", "toujours", "también", "perché", "worden", "который", "również")
"""Everyday words. A tokenizer that was made for their languages has one piece for most."""


def adopt(name: str, device: torch.device, seed: int) -> Network:
    """The network as it would come out of a model file. Raises InputError."""
    source = hub.Source(name, "checker.model", is_encoder_decoder=False)
    tokenizer = source.tokenizer()
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)  # A missing head is drawn at random.
        model = source.model(network.AUTO_CLASS, _is_head)
    weights.round_as_stored(model.parameters())
    labels = model.config.id2label
    right = next((n for n, label in labels.items() if label.lower().startswith("entail")), 0)
    reads_types = "token_type_ids" in tokenizer.model_input_names
    try:
        with hub.quietly(), torch.no_grad():
            network.add_blame(model)
            original = Network(model, tokenizer.backend_tokenizer, right, reads_types)
            ours = network.unpack(original.pack(), device, torch.float32)
            own = original.log_odds(model(**original.inputs(PROBES)).logits)
            gap = float((ours.scores(PROBES).log_odds.cpu() - own).abs().max())
        problem = "" if gap <= TOLERANCE else f"our log odds are {gap:.2g} from its own"
    except MemoryError:
        raise
    except Exception as error:
        problem = f"running it failed ({hub.cause_of(error)})"
    if problem:
        raise source.refusal(f"this {model.config.model_type} model is not supported: {problem}")
    return ours


def knows_only_english(adopted: Network) -> bool:
    def knows(words: tuple[str, ...]) -> bool:
        spelt = (adopted.tokenizer.encode(f" {word}", add_special_tokens=False) for word in words)
        # One piece may also be the sign for an unknown word.
        pieces = (one.tokens[0].lower() for one in spelt if len(one) == 1)
        return sum("unk" not in piece for piece in pieces) > len(words) / 2

    return knows(ENGLISH) and not knows(FOREIGN)


def _is_head(weight: str) -> bool:
    return any(part in weight for part in HEADS)
