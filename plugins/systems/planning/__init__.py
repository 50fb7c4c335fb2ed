"""Dušek and Jurčíček's (2015) sentence planner: the types that its other plugins may import."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
