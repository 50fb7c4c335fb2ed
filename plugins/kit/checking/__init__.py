"""The checks of `il-nlg plugins check`. Each takes a `Trial`, and raises if it is not met."""
