"""The loop that asks a teacher, as a library. `__init__.pyi` lists its public names."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
