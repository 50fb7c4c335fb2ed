"""From a tree to words: each kind of node gets its commonest form and function words."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import attrs

from il_nlg.plugins.systems.planning.analysis import Word
from il_nlg.plugins.systems.planning.trees import CLOSE, OPEN, Tree


class Kind(NamedTuple):
    lemma: str
    formeme: str


class Wording(NamedTuple):
    before: tuple[str, ...]
    form: str
    after: tuple[str, ...]


@attrs.frozen
class Realiser:
    kinds: list[Kind]
    """By their numbers. The first is the root's."""
    wordings: list[Wording]
    outside: set[tuple[str, str]]
    """A formeme and a function word, if a child of that formeme stands further from the head:
    a subject comes before `is`, and an adjective after `a`."""

    @staticmethod
    def learn(tops: Sequence[Word]) -> "Realiser":
        wordings: dict[Kind, Counter[Wording]] = defaultdict(Counter)
        votes = Counter[tuple[str, str]]()
        for word in (word for top in tops for word in top.descendants()):
            before = tuple(one.form for one in word.folded if one.position < word.position)
            after = tuple(one.form for one in word.folded if one.position > word.position)
            wordings[Kind(word.lemma, word.formeme)][Wording(before, word.form, after)] += 1
            for child in word.children:
                reach = child.position - word.position
                for one in word.folded:
                    if (own := one.position - word.position) * reach > 0:
                        votes[child.formeme, one.form] += 1 if abs(reach) > abs(own) else -1
        return Realiser(
            [Kind("", ""), *wordings],
            [Wording((), "", ()), *(seen.most_common(1)[0][0] for seen in wordings.values())],
            {pair for pair, margin in votes.items() if margin > 0},
        )

    def trees_of(self, tops: Sequence[Word]) -> list[Tree]:
        """Raises KeyError for a kind that training lacks."""
        numbers = {kind: number for number, kind in enumerate(self.kinds)}

        def symbols(word: Word) -> list[int]:
            left = [
                s for one in word.children if one.position < word.position for s in symbols(one)
            ]
            right = [
                s for one in word.children if one.position > word.position for s in symbols(one)
            ]
            return [OPEN, *left, numbers[Kind(word.lemma, word.formeme)], *right, CLOSE]

        return [Tree(symbols(top)) for top in tops]

    def words(self, tree: Tree) -> list[str]:
        # For each unclosed node, its own kind and its finished children, in order.
        unclosed: list[list[int | _Phrase]] = [[]]
        for symbol in tree:
            if symbol == OPEN:
                unclosed.append([])
            elif symbol == CLOSE:
                phrase = self._phrase(unclosed.pop())
                unclosed[-1].append(phrase)
            else:
                unclosed[-1].append(symbol)
        return [word for top in unclosed[0] if isinstance(top, _Phrase) for word in top.words]

    def _phrase(self, members: Sequence["int | _Phrase"]) -> "_Phrase":
        ((head, kind),) = [(i, one) for i, one in enumerate(members) if isinstance(one, int)]
        children = [one for one in members if isinstance(one, _Phrase)]
        before, form, after = self.wordings[kind]
        left = self._inwards(children[:head], before)
        right = self._inwards(children[head:][::-1], after[::-1])[::-1]
        words = [word for piece in (*left, [form], *right) for word in piece]
        return _Phrase(self.kinds[kind].formeme, words)

    def _inwards(self, children: Sequence["_Phrase"], folded: Sequence[str]) -> list[list[str]]:
        """Merge the children and function words of one side, each given from the outermost."""
        waiting, pieces = list(children), []
        for word in folded:
            while waiting and (waiting[0].formeme, word) in self.outside:
                pieces.append(waiting.pop(0).words)
            pieces.append([word])
        return pieces + [child.words for child in waiting]


class _Phrase(NamedTuple):
    formeme: str
    words: list[str]
