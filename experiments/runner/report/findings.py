"""A leaderboard's results in plain sentences, which name the arms and give their scores."""

from collections.abc import Iterator, Sequence

from il_nlg.experiments.runner.report.ranking import (
    Comparison,
    Leaderboard,
    Standings,
    counted,
    show_p,
    validation,
)
from il_nlg.experiments.runner.store.summary import Entry

MAX_NAMED = 12
"""Further arms in one list are only counted."""
RELATIONS = {
    "reliably better": "Reliably better than",
    "reliably worse": "Reliably worse than",
    "identical scores": "Identical to",
    "no reliable difference": "Not reliably different from",
}


def headlines(board: Leaderboard) -> list[str]:
    """For each training size: who leads, and whether it beats the runner-up and the expert."""
    found = []
    for peers in board.standings:
        if peers.leaders and len(peers.entries) > 1:
            duels = (_duel(board, peers, *pair) for pair in peers.leader_pairs)
            found.append(_size(board, peers) + " ".join([_lead(board, peers), *duels]))
    return found


def details(board: Leaderboard) -> list[str]:
    """The comparisons that the headlines leave out, and what the tests could have shown."""
    if board.all_pairs and board.comparisons:
        differing = sum(one.reliable for one in board.comparisons)
        pairs = counted(len(board.comparisons), "pair")
        found = [f"In {board.split} {board.metric}, {differing} of {pairs} differ reliably."]
    else:
        found = [sentence for peers in board.standings for sentence in _against(board, peers)]
    gaps = sorted(one.detectable for one in board.tests if one.detectable)
    if gaps:
        span = " to ".join(dict.fromkeys([f"{gaps[0]:.2f}", f"{gaps[-1]:.2f}"]))
        found.append(f"The inconclusive tests could have detected a gap of {span}.")
    for shortage in dict.fromkeys(one.shortage for one in board.tests if one.shortage):
        found.append(f"There are {shortage} to tell what gap the tests may have missed.")
    return found


def _size(board: Leaderboard, peers: Standings) -> str:
    return f"With {peers.entries[0].train_rows:,} training rows: " if board.by_size else ""


def _name(board: Leaderboard, entry: Entry) -> str:
    return f"“{board.label(entry)}”"


def _score(entry: Entry) -> str:
    return f"{entry.headline.mean:z.2f}"


def _listed(items: Sequence[str]) -> str:
    if len(items) > MAX_NAMED + 1:
        items = [*items[:MAX_NAMED], f"{len(items) - MAX_NAMED} more"]
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def _lead(board: Leaderboard, peers: Standings) -> str:
    leaders = peers.leaders
    names = _listed([_name(board, entry) for entry in leaders])
    place = "ranks first" if len(leaders) == 1 else "tie for first"
    aside = ", the expert aside" if peers.entries[0].is_expert else ""
    said = (
        f"{names} {place} on validation{aside}, with {validation(leaders[0]):z.2f} {board.metric}"
    )
    if board.first.focus.split == "valid":
        return f"{said}."
    scores = list(map(_score, leaders))
    if len(leaders) == 1:
        return f"{said}, and scores {scores[0]} on test."
    if len(set(scores)) == 1:
        return f"{said}, and each scores {scores[0]} on test."
    return f"{said}, and score {_listed(scores)} on test."


def _duel(board: Leaderboard, peers: Standings, other: Entry, leader: Entry) -> str:
    """A leader against the runner-up or an expert."""
    test = next(one for one in board.tests if _arms(one) == {leader.arm, other.arm})
    if test.reliable:
        winner = test.entry if test.better else test.rival
        outcome = "reliably beats" if winner is leader else "is reliably worse than"
    else:
        outcome = "has the same scores as" if test.identical else "is not reliably different from"
    opponent = "the expert" if other.is_expert else "the runner-up"
    if board.label(other) != "expert":
        opponent += f", {_name(board, other)}"
    evidence = [f"p {show_p(test.p, '= ')}"] if test.seeds > 1 else []
    if test.shortage:
        evidence.append(f"{test.shortage} to tell")
    subject = "It" if len(peers.leaders) == 1 else _name(board, leader)
    said = f"{subject} {outcome} {opponent}: {_score(leader)} against {_score(other)}"
    return f"{said} ({', '.join(evidence)})." if evidence else f"{said}."


def _arms(test: Comparison) -> set[str]:
    return {test.entry.arm, test.rival.arm}


def _against(board: Leaderboard, peers: Standings) -> Iterator[str]:
    """A sentence for each verdict, with the arms that get it against the rival."""
    arms = {entry.arm for entry in peers.entries}
    told = [{other.arm, leader.arm} for other, leader in peers.leader_pairs]
    by_verdict: dict[str, list[Comparison]] = {}
    for test in board.comparisons:
        if test.entry.arm in arms and _arms(test) not in told:
            by_verdict.setdefault(test.verdict, []).append(test)
    for verdict, tests in by_verdict.items():
        rival = f"{_name(board, tests[0].rival)} ({_score(tests[0].rival)})"
        names = _listed([f"{_name(board, one.entry)} ({_score(one.entry)})" for one in tests])
        measure = f"{board.split} {board.metric}"
        yield f"{_size(board, peers)}{RELATIONS[verdict]} {rival} in {measure}: {names}."
