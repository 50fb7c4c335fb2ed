"""The checker `counts`, which judges a text against its MR by statistics of the training pairs.

`reader.py` finds the MR's values in the text. `word_counts.py`, `word_rates.py`, `ngrams.py` and
`ranker.py` model how the training texts are worded. Each detector in `detectors/` describes its
suspects by a few features, and `checker.py` gives a doubt where their weighted sum is positive.
"""
