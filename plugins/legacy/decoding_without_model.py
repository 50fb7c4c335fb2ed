"""Released calls by which the generation system decodes alone. A `Model` does that job now."""

from collections.abc import Sequence
from typing import Any

from il_nlg.core import Decoder, Instance, Model, Output, Policy, Saved, get_registry


class DecodingWithoutModel:
    """Gives `Generation` its `write` and `decode`, which programs call and subclasses override."""

    _decoder_source: Sequence[Instance] | Saved = ()
    """What the system was learned or loaded from, from which a decoder can be made too."""

    def write(self: Any, policy: Policy, mrs: Sequence[Any], count: int = 1) -> list[list[Output]]:
        """Up to `count` different sentences for each MR, best first, with any doubts."""
        decoder = self.bound_decoder
        # A greedy decoder has no variants to give, so a plain beam finds them.
        if not decoder or (count > 1 and type(decoder) is _built_in("greedy")):
            decoder = self._own_decoder()
        return Model(self, policy, {}, decoder=decoder, checker=self.checker).write(mrs, count)

    def decode(self, policy: Policy, inputs: Sequence[Any]) -> list[str]:
        return [sentences[0].text for sentences in self.write(policy, inputs)]

    def _overrides_decoding(self) -> bool:
        own, plain = type(self), DecodingWithoutModel
        return own.decode is not plain.decode or own.write is not plain.write

    def _saved_decoder(self: Any) -> Saved:
        """What a system that belongs to no model must save, in order to decode once loaded."""
        return Saved({}, {}) if self.bound_decoder else self._own_decoder().save()

    def _own_decoder(self: Any) -> Decoder:
        options = self._beam()
        decoder = _built_in(options.pop("name"))(**options)
        if isinstance(self._decoder_source, Saved):
            decoder.load(self, self._decoder_source)
        else:
            decoder.learn(self, self._decoder_source)
        return decoder


def _built_in(decoder: str) -> Any:
    registry = get_registry()
    return registry.find("decoder", registry.name_for("il-nlg", "decoder", decoder)).load()
