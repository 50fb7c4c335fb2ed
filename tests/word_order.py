"""A measure of fluency for the tests. It shares neither code nor texts with any decoder."""

import re

from il_nlg.plugins.nlg import items_of


def attested(rows, outputs):
    """The percentage of the outputs' word trigrams, ends included, that the rows' texts have too.

    Give it held-out rows, with an output for each. Values are masked, so any name or number fits.
    """
    known = {gram for row in rows for gram in _trigrams(row.input, row.reference)}
    pairs = zip(rows, outputs, strict=True)
    found = [gram in known for row, output in pairs for gram in _trigrams(row.input, output)]
    return 100 * sum(found) / len(found)


def _trigrams(mr, text):
    text = re.sub(r" -(s|ly|er)\b", r"\1", text.lower())
    values = {item.value.lower() for item in items_of(mr) if item.special is None}
    for value in sorted(values, key=lambda value: (-len(value), value)):
        text = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", "_", text)
    words = ["", "", *re.findall(r"\w+", text), ""]
    return zip(words, words[1:], words[2:], strict=False)
