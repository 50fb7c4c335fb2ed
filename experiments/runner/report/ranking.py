"""Ranks the arms on validation, and says in plain words which differences are real."""

import itertools
import math
import string
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import attrs

from il_nlg.experiments.runner.report.statistics import (
    LEVEL,
    Inference,
    detectable,
    difference,
    holm,
)
from il_nlg.experiments.runner.store.summary import Entry

SPLIT_NAMES = {"valid": "validation", "test": "test"}
_FEW_SEEDS: dict[float, str] = {
    1: ", as one seed is too few to tell",
    2: ", but two seeds can show little",
}
ACRONYMS = ("bleu", "rouge", "nist", "err", "uas", "las")


def metric_name(metric: str) -> str:
    return metric.upper() if metric in ACRONYMS else metric


def show_p(p: float, equals: str = "") -> str:
    return "< 0.001" if p < 0.001 else f"{equals}{p:.3f}"


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


@attrs.frozen
class Comparison:
    entry: Entry
    rival: Entry
    gap: Inference
    """The entry's score minus the rival's."""
    p: float
    """Corrected for the whole family of tests."""
    family: int

    @property
    def seeds(self) -> float:
        trained = (one for one in (self.entry, self.rival) if one.trained)
        return min((len(one.headline.by_seed) for one in trained), default=math.inf)

    @property
    def reliable(self) -> bool:
        return self.seeds > 1 and self.p < LEVEL

    @property
    def detectable(self) -> float | None:
        """The gap that the test could have detected, if it found none and has noise to go by."""
        if self.reliable or self.seeds < 2:
            return None
        found = detectable(self.entry.headline, self.rival.headline, self.family)
        return found if found > 1e-6 else None

    @property
    def verdict(self) -> str:
        if self.reliable:
            lower = self.entry.focus.metric in self.entry.lower_is_better
            return "reliably better" if (self.gap.value < 0) == lower else "reliably worse"
        same = self.entry.headline == self.rival.headline
        return "identical scores" if same else "no reliable difference"

    def __str__(self) -> str:
        metric = metric_name(self.entry.focus.metric)
        gap = f"{self.gap.value:+.2f} {metric}"
        if self.seeds > 1:
            gap += f", p {show_p(self.p, '= ')}"
        if self.detectable:
            gap += f"; could have detected {self.detectable:.2f}"
        verdict = self.verdict
        if verdict.startswith("no "):
            verdict += _FEW_SEEDS.get(self.seeds, "")
        return f"{self.entry.arm} against {self.rival.arm}: {verdict} ({gap})"


@attrs.frozen
class Leaderboard:
    """Arms in the order of their ranks, and one family of tests among them."""

    corpus: str
    condition: str
    """The values of `report.within` that the arms share, as `key = value`; or empty."""
    entries: Sequence[Entry]
    listed: Sequence[Entry]
    """In the order of the experiment file."""
    comparisons: Sequence[Comparison]

    @property
    def name(self) -> str:
        return f"{self.corpus} with {self.condition}" if self.condition else self.corpus

    @property
    def first(self) -> Entry:
        return self.entries[0]

    @property
    def leader(self) -> Entry:
        return _leader(self.entries)

    @property
    def metric(self) -> str:
        return metric_name(self.first.focus.metric)

    @property
    def split(self) -> str:
        return SPLIT_NAMES[self.first.focus.split]

    @property
    def all_pairs(self) -> bool:
        return self.first.focus.pairs == "all"

    @property
    def rival(self) -> str:
        """The arm that all others are compared with, if there is just one."""
        rivals = {one.rival.arm for one in self.comparisons}
        return rivals.pop() if len(rivals) == 1 else ""

    @property
    def by_size(self) -> bool:
        """Whether the arms are trained on different numbers of rows."""
        return len(set(map(_size, self.entries))) > 1

    @property
    def finding(self) -> str:
        """The comparisons in a few sentences."""
        aside = "" if self.leader is self.first else ", the expert aside"
        said = (
            f"“{self.leader.arm}” ranks first on validation{aside}. " if self.leader.valid else ""
        )
        if self.all_pairs:
            found = sum(one.reliable for one in self.comparisons)
            pairs = counted(len(self.comparisons), "pair")
            said += f"In {self.split} {self.metric}, {found} of {pairs} of arms differ reliably."
        else:
            rival = f"“{self.rival}”" if self.rival else "the rival at each size"
            counts = []
            for verdict, count in Counter(one.verdict for one in self.comparisons).items():
                verbs = ("is", "are") if verdict.startswith("reliably") else ("shows", "show")
                counts.append(f"{counted(count, 'arm')} {verbs[count > 1]} {verdict}")
            said += f"Against {rival} in {self.split} {self.metric}, {'; '.join(counts)}."
        unsure = [one.seeds for one in self.comparisons if not one.reliable]
        if (seeds := min(unsure, default=math.inf)) < 3:
            caveat = "One seed is too few to tell" if seeds == 1 else "Two seeds can show little"
            return f"{said} {caveat}."
        if gaps := sorted(one.detectable for one in self.comparisons if one.detectable):
            span = " to ".join(dict.fromkeys([f"{gaps[0]:.2f}", f"{gaps[-1]:.2f}"]))
            said += f" Where none was found, the tests could have detected a gap of {span}."
        return said

    @property
    def family(self) -> str:
        """Which tests share the 5% chance of a false alarm."""
        count = self.comparisons[0].family
        scope = f"on {self.name}, at all training sizes" if self.by_size else f"on {self.name}"
        if count > len(self.comparisons):
            return (
                f"the {counted(count, 'pair')} of arms {scope}, as the rival was chosen on rows "
                "that are also scored here"
            )
        return f"the {counted(count, 'comparison')} {scope}"

    @property
    def letters(self) -> Mapping[str, str]:
        """By arm. Of equal training sizes, two share a letter unless they differ reliably."""
        differing = [{one.entry.arm, one.rival.arm} for one in self.comparisons if one.reliable]
        found: dict[str, str] = {}
        for peers in _by_size(self.entries):
            found |= _letters([entry.arm for entry in peers], differing)
        return found

    @property
    def letters_mean(self) -> str:
        sizes = " of one training size" if self.by_size else ""
        return f"Arms{sizes} that share a letter do not differ reliably in {self.metric}."


@attrs.frozen
class ComparisonGroup:
    """Arms that were scored on the same rows in the same way."""

    whole: Leaderboard
    """All of them, without tests."""
    boards: Sequence[Leaderboard]
    """One for each value of `report.within`, or just one."""


def comparison_groups(entries: Sequence[Entry]) -> list[ComparisonGroup]:
    alike: dict[object, list[Entry]] = {}
    for entry in entries:
        focus = entry.focus
        scoring = (focus.metric, focus.subset, focus.split, entry.subsets[focus.subset].checksum)
        alike.setdefault((entry.corpus, *scoring, entry.signature), []).append(entry)
    found: list[ComparisonGroup] = []
    for listed in alike.values():
        corpus = listed[0].corpus
        earlier = sum(one.whole.first.corpus == corpus for one in found)
        name = f"{corpus} ({earlier + 1})" if earlier else corpus
        boards = []
        for condition, members in _conditions(listed).items():
            ranked = sorted(members, key=_rank)
            boards.append(Leaderboard(name, condition, ranked, members, _compare(ranked)))
        found.append(
            ComparisonGroup(Leaderboard(name, "", sorted(listed, key=_rank), listed, ()), boards)
        )
    return found


def _conditions(listed: Sequence[Entry]) -> dict[str, list[Entry]]:
    """The arms for each value of `report.within`. An arm that lacks a key fits all its values."""
    keys = dict.fromkeys(key for entry in listed for key in entry.focus.within)
    points = [{key: one.varied[key] for key in keys if key in one.varied} for one in listed]
    return {
        ", ".join(f"{key} = {value}" for key, value in point.items()): [
            entry for entry, its in zip(listed, points, strict=True) if its.items() <= point.items()
        ]
        for point in points
        if not any(point.items() < other.items() for other in points)
    }


def _size(entry: Entry) -> float:
    return entry.train_rows if entry.settings["split"].get("train_rows") else math.inf


def _rank(entry: Entry) -> tuple[float, float]:
    """Test scores play no part, so an arm without validation outputs comes last."""
    metric = entry.focus.metric
    sign = 1 if metric in entry.lower_is_better else -1
    return -_size(entry), sign * entry.valid.get(metric, sign * math.inf)


def _letters(arms: Sequence[str], differing: Iterable[set[str]]) -> dict[str, str]:
    """Splits a group of all arms at each pair that differs, and drops groups inside others."""
    groups = {frozenset(arms)}
    for pair in differing:
        split = {group - {arm} if pair <= group else group for group in groups for arm in pair}
        groups = {group for group in split if not any(group < other for other in split)}
    names = (f"{letter}{n or ''}" for n in itertools.count() for letter in string.ascii_lowercase)
    ordered = sorted(groups, key=lambda group: sorted(map(arms.index, group)))
    named = list(zip(ordered, names, strict=False))
    return {arm: " ".join(name for group, name in named if arm in group) for arm in arms}


def _leader(ranked: Sequence[Entry]) -> Entry:
    """The first in rank that does not see the references, as the expert does."""
    fair = (one for one in ranked if one.settings.get("baseline", {}).get("name") != "expert")
    return next(fair, ranked[0])


def _by_size(ranked: Sequence[Entry]) -> Iterable[list[Entry]]:
    """Arms are compared only at equal numbers of training rows."""
    return (list(peers) for _, peers in itertools.groupby(ranked, _size))


def _is_named_rival(entry: Entry) -> bool:
    if settings := entry.focus.against_settings:
        return dict(settings).items() <= entry.varied.items()
    return bool(entry.focus.against) and entry.focus.against in (entry.arm, entry.family)


def _compare(ranked: Sequence[Entry]) -> list[Comparison]:
    """Every pair, or each arm against the named rival or, failing that, the first in rank."""
    pairs, family = [], 0
    for peers in _by_size(ranked):
        every = [(entry, rival) for rival, entry in itertools.combinations(peers, 2)]
        named = list(filter(_is_named_rival, peers))
        rival = named[0] if named else _leader(peers)
        against = [(entry, rival) for entry in peers if entry is not rival]
        tested = every if ranked[0].focus.pairs == "all" else against
        # A rival that won on these very rows could have been any arm, so every pair counts.
        # Under cross-validation, one fold's validation rows are other folds' test rows.
        picked_here = len(named) != 1 and (rival.focus.split == "valid" or rival.folds > 1)
        pairs += tested
        family += len(every if picked_here else tested)
    gaps = [difference(entry.headline, rival.headline) for entry, rival in pairs]
    corrected = holm([gap.p for gap in gaps], family)
    return [
        Comparison(*pair, gap, p, family)
        for pair, gap, p in zip(pairs, gaps, corrected, strict=True)
    ]
