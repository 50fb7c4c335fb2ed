"""The learner `pretrained`."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import attrs

from il_nlg.core import Array, Examples, Fitting, Saved, Scorer, System
from il_nlg.plugins.kit import Updater
from il_nlg.plugins.learners.neural.pretrained.pretrained_options import PretrainedOptions
from il_nlg.plugins.learners.neural.pretrained.texts import CostedText, costed_texts
from il_nlg.plugins.learners.neural.torch_learner import TorchLearner
from il_nlg.plugins.networks.devices import device_for, set_threads


@attrs.frozen(slots=False)
class Pretrained(TorchLearner, PretrainedOptions):
    """A pretrained transformer, fine-tuned. Needs the `neural` extra."""

    systems: ClassVar[Sequence[str]] = ("subword",)
    swaps_systems: ClassVar[Mapping[str, str]] = {"generation": "subword"}

    def __attrs_post_init__(self) -> None:
        self.check_set_up("torch", "transformers")

    def idle_options(self) -> dict[str, str]:
        if self.fewest_updates >= self.most_updates:
            return {"passes": "learner.most_updates is no more than learner.fewest_updates"}
        return {}

    def tokenizer(self) -> str:
        from il_nlg.plugins.learners.neural.pretrained.adopting import source_of

        return source_of(self.model).tokenizer().backend_tokenizer.to_str()

    def encode_weighted(
        self, system: System, examples: Examples, weights: Array
    ) -> list[CostedText]:
        return costed_texts(examples, weights)

    def fit_with(self, system: System, data: Sequence[Any], start: Any, fitting: Fitting) -> Scorer:
        from il_nlg.plugins.learners.neural.pretrained import adopting, fine_tuning

        set_threads(self.threads)
        device = device_for(self.device, strict=True)
        start = start or adopting.adopt(self.model, system.action_count, device)
        texts = [text for part in data for text in part]
        return fine_tuning.fit(self, system, texts, start, fitting)

    def updater(self, system: System, start: Any, seed: int) -> Updater:
        from il_nlg.plugins.learners.neural.pretrained.fine_tuning import FineTuning

        set_threads(self.threads)
        return FineTuning(self, system, start, seed)

    def save(self, policy: Any) -> Saved:
        from il_nlg.plugins.learners.neural.pretrained.packing import pack

        return pack(policy.network.model, policy.network.framing)

    def load(self, system: System, saved: Saved) -> Scorer:
        from il_nlg.plugins.learners.neural.pretrained import packing, transformer_policy

        set_threads(self.threads)
        network = packing.unpack(saved, system.action_count)
        network.model.to(device_for(self.device))
        return transformer_policy.TransformerPolicy(network)
