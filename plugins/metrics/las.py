"""The labelled attachment score, as the CoNLL 2018 shared task defines it."""

from il_nlg.plugins.metrics.uas import AttachmentScore, head_and_relation


class Las(AttachmentScore):
    """Words that got the right head and relation, without subtypes, in percent."""

    def compared(self, token: str) -> str:
        return ":".join(head_and_relation(token))
