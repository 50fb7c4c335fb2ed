"""Ranks the arms on validation, and tests which differences are real."""

import itertools
import math
import string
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
ENOUGH_SEEDS = 3
"""With fewer, the noise between seeds is too little known to say what could be detected."""
ACRONYMS = ("bleu", "rouge", "nist", "err", "uas", "las")

Pair = tuple[Entry, Entry]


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
        """The gap that the test could have detected, if it found none and a gap can be so wide."""
        if self.reliable or self.seeds < ENOUGH_SEEDS:
            return None
        return self._least_gap if 1e-6 < self._least_gap < self.widest_gap else None

    @property
    def shortage(self) -> str:
        """Why the test, which found no difference, says little; or empty."""
        if self.reliable or self.identical:
            return ""
        if self.seeds < ENOUGH_SEEDS:
            return "too few seeds"
        return "" if self._least_gap < self.widest_gap else "too few seeds or rows"

    @property
    def widest_gap(self) -> float:
        low, high = self.entry.limits(self.entry.focus.metric)
        return high - low

    @property
    def identical(self) -> bool:
        return self.entry.headline == self.rival.headline

    @property
    def better(self) -> bool:
        """Whether the entry has the better score, reliably or not."""
        return (self.gap.value < 0) == (self.entry.focus.metric in self.entry.lower_is_better)

    @property
    def verdict(self) -> str:
        if self.reliable:
            return "reliably better" if self.better else "reliably worse"
        return "identical scores" if self.identical else "no reliable difference"

    @property
    def _least_gap(self) -> float:
        return detectable(self.entry.headline, self.rival.headline, self.family)

    def __str__(self) -> str:
        gap = f"{self.gap.value:+.2f} {metric_name(self.entry.focus.metric)}"
        if self.seeds > 1:
            gap += f", p {show_p(self.p, '= ')}"
        if self.detectable:
            gap += f"; could have detected {self.detectable:.2f}"
        if self.shortage:
            gap += f"; {self.shortage} to tell"
        return f"{self.entry.arm} against {self.rival.arm}: {self.verdict} ({gap})"


@attrs.frozen
class Standings:
    """The arms of one training size, in the order of their ranks."""

    entries: Sequence[Entry]

    @property
    def experts(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_expert]

    @property
    def contenders(self) -> list[Entry]:
        """Those that have a validation score, but for the expert, which sees the references."""
        scored = (entry for entry in self.entries if not math.isnan(validation(entry)))
        return [entry for entry in scored if not entry.is_expert]

    @property
    def leaders(self) -> list[Entry]:
        """The best on validation, with all that tie with it."""
        ranked = self.contenders
        return [one for one in ranked if math.isclose(validation(one), validation(ranked[0]))]

    @property
    def runner_up(self) -> Entry | None:
        return next(iter(self.contenders[len(self.leaders) :]), None)

    @property
    def leader_pairs(self) -> list[Pair]:
        """The runner-up and each expert, against one leader: the named rival, if that is one."""
        leaders = list(filter(_is_named_rival, self.leaders)) or self.leaders
        others = [self.runner_up, *self.experts]
        return [(other, leader) for leader in leaders[:1] for other in others if other]


def validation(entry: Entry) -> float:
    """NaN for an arm that has no validation score."""
    return entry.valid.get(entry.focus.metric, math.nan)


@attrs.frozen
class Leaderboard:
    """Arms in the order of their ranks, and one family of tests among them."""

    corpus: str
    condition: str
    """The values of `report.within` that the arms share, as `key = value`; or empty."""
    entries: Sequence[Entry]
    listed: Sequence[Entry]
    """In the order of the experiment file."""
    comparisons: Sequence[Comparison] = ()
    """Each arm against the rival, or every pair."""
    leader_comparisons: Sequence[Comparison] = ()
    """The runner-up and the expert against the leader, where `comparisons` lacks them."""

    @property
    def name(self) -> str:
        return f"{self.corpus} with {self.condition}" if self.condition else self.corpus

    @property
    def first(self) -> Entry:
        return self.entries[0]

    @property
    def standings(self) -> list[Standings]:
        return _by_size(self.entries)

    @property
    def winners(self) -> set[str]:
        """The leaders at each training size, where some arm is behind them."""
        return {entry.arm for one in self.standings if one.runner_up for entry in one.leaders}

    @property
    def tests(self) -> list[Comparison]:
        return [*self.comparisons, *self.leader_comparisons]

    def label(self, entry: Entry) -> str:
        """The arm's name, without the grid values that the whole board shares."""
        if not self.condition:
            return entry.arm
        names = [set(one.arm.split(", ")) for one in self.entries if one.point]
        shared = set.intersection(*names) - {entry.family} if names else set()
        return ", ".join(part for part in entry.arm.split(", ") if part not in shared) or entry.arm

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
        for peers in self.standings:
            found |= _letters([entry.arm for entry in peers.entries], differing)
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
            boards.append(Leaderboard(name, condition, ranked, members, *_compare(ranked)))
        whole = Leaderboard(name, "", sorted(listed, key=_rank), listed)
        found.append(ComparisonGroup(whole, boards))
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
    if math.isnan(validation(entry)):
        return -_size(entry), math.inf
    lower = entry.focus.metric in entry.lower_is_better
    return -_size(entry), validation(entry) if lower else -validation(entry)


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


def _by_size(ranked: Sequence[Entry]) -> list[Standings]:
    """Arms are compared only at equal numbers of training rows."""
    return [Standings(list(peers)) for _, peers in itertools.groupby(ranked, _size)]


def _is_named_rival(entry: Entry) -> bool:
    if settings := entry.focus.against_settings:
        return dict(settings).items() <= entry.varied.items()
    return bool(entry.focus.against) and entry.focus.against in (entry.arm, entry.family)


def _compare(ranked: Sequence[Entry]) -> tuple[list[Comparison], list[Comparison]]:
    """The comparisons that the experiment asks for, and those of the leader that they lack.

    The second are corrected for both sorts, and leave the first as they are, whoever leads.
    """
    asked: list[Pair] = []
    added: list[Pair] = []
    family = wider_family = 0
    for peers in _by_size(ranked):
        every = [(entry, rival) for rival, entry in itertools.combinations(peers.entries, 2)]
        named = list(filter(_is_named_rival, peers.entries))
        fair = [entry for entry in peers.entries if not entry.is_expert]
        rival = (named or fair or peers.entries)[0]
        pairs = [(entry, rival) for entry in peers.entries if entry is not rival]
        if ranked[0].focus.pairs == "all":
            pairs = every
        tested = [{one.arm, other.arm} for one, other in pairs]
        lacking = [pair for pair in peers.leader_pairs if {one.arm for one in pair} not in tested]
        asked += pairs
        added += lacking
        # An arm that won on these very rows could have been any arm, so every pair counts.
        # Under cross-validation, one fold's validation rows are other folds' test rows.
        won_here = rival.focus.split == "valid" or rival.folds > 1
        family += len(every if won_here and len(named) != 1 else pairs)
        wider_family += len(every if won_here else pairs + lacking)
    further = _tested(asked + added, wider_family)[len(asked) :] if added else []
    return _tested(asked, family), further


def _tested(pairs: Sequence[Pair], family: int) -> list[Comparison]:
    gaps = [difference(entry.headline, rival.headline) for entry, rival in pairs]
    corrected = holm([gap.p for gap in gaps], family)
    return [
        Comparison(*pair, gap, p, family)
        for pair, gap, p in zip(pairs, gaps, corrected, strict=True)
    ]
