"""Sequence tagging. Its experts and losses import `Tagging` from here."""

from il_nlg.plugins.systems.tagging.system import Tagging

__all__ = ["Tagging"]
