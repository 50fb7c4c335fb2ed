"""Approved wording: sentences that a person vouches for, and the inputs that they provably suit.

`facts` names an input's values, and `matches` finds them in a text. `reading` cuts each row into
pieces of wording between values, and `writing` learns how values are written. `graph` joins the
pieces, each with the `features` of the inputs that it was seen for, and `conflicts` finds further
features where those do not tell two wordings apart. `wording` puts all that together.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
