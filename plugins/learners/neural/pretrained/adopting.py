"""Turns a pretrained model into a policy, and makes sure that the two give the same scores.

We store few of a model's settings, and call its encoder, decoder and head ourselves. That is right
for most families, and there is no list of the others.
"""

from typing import Any, NamedTuple

import numpy as np
import torch

from il_nlg.core import InputError
from il_nlg.plugins.learners.neural.pretrained import packing, t5_steps
from il_nlg.plugins.learners.neural.pretrained.transformer import Framing, Transformer
from il_nlg.plugins.learners.neural.pretrained.transformer_policy import TransformerPolicy
from il_nlg.plugins.networks import hub
from il_nlg.plugins.networks.weights import round_as_stored, tensors_of
from il_nlg.plugins.systems.subword import Prompt

PROBES = (
    ("one: two = 3 | four = five ; " * 6, "One is two, and it has 3 or four."),
    ("six: seven", "Is it six?"),
)
"""Prompts and texts to compare the scores on. Their lengths differ, so that padding counts."""
TOLERANCE = 0.02
"""In log probability."""


class Probe(NamedTuple):
    prompt: Prompt
    text: list[int]


def source_of(name: str) -> hub.Source:
    return hub.Source(name, "learner.model", is_encoder_decoder=True)


def adopt(name: str, action_count: int, device: torch.device) -> TransformerPolicy:
    """The policy as it would come out of a model file. Raises InputError."""
    source = source_of(name)
    tokenizer, original = source.tokenizer(), source.model(packing.AUTO_CLASS)
    round_as_stored(tensors_of(original).values())
    for key, weights in tensors_of(original).items():
        if not weights.isfinite().all():
            raise source.refusal(f"{key!r} has weights beyond the 16 bits of a model file")
    try:
        with hub.quietly():
            network, gap = _nearest_network(original, tokenizer, action_count)
    except MemoryError:
        raise
    except Exception as error:
        cause = hub.cause_of(error)
        raise _unsupported(source, original, f"running it failed ({cause})") from None
    if not gap <= TOLERANCE:
        raise _unsupported(source, original, f"our log probabilities are {gap:.2g} from its own")
    network.model.to(device)
    return TransformerPolicy(network._replace(tuned=False))


def _unsupported(source: hub.Source, original: Any, reason: str) -> InputError:
    return source.refusal(f"this {original.config.model_type} model is not supported: {reason}")


def _nearest_network(original: Any, tokenizer: Any, action_count: int) -> tuple[Transformer, float]:
    """Our network, and the greatest gap between its log probabilities and the original's."""
    framing = _framing(original, tokenizer)
    packing.add_coverage(original)
    network = packing.unpack(packing.pack(original, framing), action_count)
    probes = [
        Probe(Prompt(tuple(_pieces(tokenizer, prompt))), _pieces(tokenizer, text))
        for prompt, text in PROBES
    ]
    with torch.no_grad():
        own = torch.cat([_own_logits(original, framing, probe) for probe in probes])
        readings = _decoder_outputs(network, probes)

        def gap(candidate: Transformer) -> float:
            pieces = np.arange(candidate.end_action)
            ours = torch.stack([candidate.logits(outputs, pieces)[0] for outputs in readings])
            return float((ours.log_softmax(2) - own[:, : len(pieces)].log_softmax(1)).abs().max())

        # Some of the T5 family scale the decoder's output, and each has its own way to say so.
        scales = (1.0, readings[0].shape[1] ** -0.5)
        nearest = min(
            (network._replace(framing=framing._replace(scale=s)) for s in scales), key=gap
        )
        return nearest, gap(nearest)


def _framing(original: Any, tokenizer: Any) -> Framing:
    """The special pieces that the tokenizer adds, and that the decoder starts with."""
    config, sample = original.config, "one two"
    if getattr(config, "decoder_start_token_id", None) is None:
        config.decoder_start_token_id = config.pad_token_id
    bare = _pieces(tokenizer, sample)
    before_prompt, after_prompt = _around(bare, tokenizer(sample).input_ids, config.eos_token_id)
    opening, ending = _around(bare, tokenizer(text_target=sample).input_ids, config.eos_token_id)
    labels = [*opening, *bare, *ending]
    start = config.decoder_start_token_id
    if hasattr(original, "prepare_decoder_input_ids_from_labels"):  # mBART's is the language.
        start = int(original.prepare_decoder_input_ids_from_labels(torch.tensor([labels]))[0, 0])
    return Framing(before_prompt, after_prompt, (start, *opening), ending[0], scale=1.0)


def _pieces(tokenizer: Any, text: str) -> list[int]:
    return tokenizer(text, add_special_tokens=False).input_ids


def _around(bare: list[int], framed: list[int], end: int) -> tuple[tuple[int, ...], ...]:
    """What comes before the bare pieces, and after them: `end`, if the tokenizer adds nothing."""
    first = next(n for n in range(len(framed)) if framed[n : n + len(bare)] == bare)
    return tuple(framed[:first]), tuple(framed[first + len(bare) :] or [end])


def _own_logits(original: Any, framing: Framing, probe: Probe) -> torch.Tensor:
    """Before each piece of the text and after the last, as transformers has them."""
    logits = original(
        input_ids=torch.tensor([framing.framed(probe.prompt)]),
        decoder_input_ids=torch.tensor([[*framing.before_text, *probe.text]]),
    ).logits
    return logits[0, len(framing.before_text) - 1 :]


def _decoder_outputs(network: Transformer, probes: list[Probe]) -> list[torch.Tensor]:
    """At the same steps, by each of our ways to run the network. A probe has no coverage."""
    prompts, texts = [probe.prompt for probe in probes], [probe.text for probe in probes]
    read = network.read(prompts, texts)
    readings = [torch.cat([read[row, : len(text) + 1] for row, text in enumerate(texts)])]
    if t5_steps.suits(network):
        prefixes = [
            (row, *text[:size]) for row, text in enumerate(texts) for size in range(len(text) + 1)
        ]
        readings.append(t5_steps.T5Steps(network, prompts).outputs(prefixes))
    return readings
