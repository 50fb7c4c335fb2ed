"""From MRs to finished sentences: searching, choosing among candidates, and owning up to faults."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from il_nlg.core import Policy, States
from il_nlg.plugins.systems.generation.beam import Checks
from il_nlg.plugins.systems.generation.evidence import NEEDS_EVIDENCE
from il_nlg.plugins.systems.generation.frames import Frame, Slot
from il_nlg.plugins.systems.generation.mr import MR, NO, YES, Item
from il_nlg.plugins.systems.generation.pins import pinned
from il_nlg.plugins.systems.generation.search import Candidate, beam_search, greedy
from il_nlg.plugins.systems.generation.text import fold
from il_nlg.plugins.systems.generation.values import frame_of, sightings

if TYPE_CHECKING:
    from il_nlg.plugins.systems.generation.system import Generation

WIDER = 8
WORST = 0.7
"""A variant that scores this far below the best is seldom a good sentence."""
MOST_ALIKE = 0.8
"""Variants that share more of their words, in order, than this are not worth listing."""


class Sentence(NamedTuple):
    text: str
    raw: str
    """The words as the corpus spells them, with no casing or joining."""
    score: float
    doubts: tuple[str, ...]
    """Why it may not say what the MR says."""
    state: States | None = None


class Request(NamedTuple):
    frame: Frame
    items: list[Item]
    values: dict[str, list[str]]
    """By placeholder."""
    unsayable: list[Item]


def request_for(system: "Generation", mr: MR) -> Request:
    kinds, codebook = system.knowledge.kinds, system.codebook
    items, unsayable, values = [], [], defaultdict(list)
    for item in kinds.items(mr):
        slot = kinds.slot(item)
        (items if slot in codebook.slot else unsayable).append(item)
        if slot.verbatim:
            values[slot.placeholder].append(item.value)
    act = mr.act if mr.act in codebook.act else system.knowledge.grammar.acts[0]
    frame = frame_of(act, [kinds.slot(item) for item in items])
    if frame.slots[0] not in codebook.slot:
        frame = Frame(act, ())
    return Request(frame, items, values, unsayable)


def write(
    system: "Generation", policy: Policy, mrs: Sequence[MR], count: int = 1
) -> list[list[Sentence]]:
    """Up to `count` different sentences for each MR, best first."""
    requests = {mr: request_for(system, mr) for mr in mrs}
    done = {mr: [Sentence(text, text, 0.0, ())] for mr in requests if (text := pinned(system, mr))}
    width = max(system.beam, 12 * count if count > 1 else 1)
    strict = Checks(system.faithful, system.faithful)
    attempts = [(width, strict), (WIDER * width, strict), (WIDER * width, Checks(True, False))]
    for number, (width, checks) in enumerate(attempts if system.faithful else attempts[:1]):
        waiting = [mr for mr in requests if mr not in done and requests[mr].frame.slots]
        if not waiting or (width == 1 and not system.faithful):
            break
        frames = list(dict.fromkeys(requests[mr].frame for mr in waiting))
        found = dict(zip(frames, beam_search(system, policy, frames, width, checks), strict=True))
        for mr in waiting:
            candidates = found[requests[mr].frame]
            if chosen := _choose(
                system, requests[mr], candidates, count, lenient=number == len(attempts) - 1
            ):
                done[mr] = chosen
    waiting = [mr for mr in requests if mr not in done]
    frames = list(dict.fromkeys(requests[mr].frame for mr in waiting))
    found = dict(zip(frames, greedy(system, policy, frames) if frames else [], strict=True))
    for mr in waiting:
        candidate = found[requests[mr].frame][0]
        done[mr] = [
            (_last_resort if system.faithful else _sentence)(system, requests[mr], candidate)
        ]
    return [done[mr] for mr in mrs]


def _choose(
    system: "Generation",
    request: Request,
    candidates: Sequence[Candidate],
    count: int,
    *,
    lenient: bool,
) -> list[Sentence]:
    from rapidfuzz.distance import Indel

    chosen: list[Sentence] = []
    for candidate in candidates:
        if chosen and candidate.score < chosen[0].score - WORST:
            break
        sentence = _sentence(system, request, candidate)
        words = sentence.raw.split()
        if system.faithful and (
            _said_twice(system, request, sentence.text)
            or system.knowledge.surface.coins_a_word(candidate.words, request.values)
        ):
            continue
        if all(
            Indel.normalized_similarity(words, other.raw.split()) <= MOST_ALIKE for other in chosen
        ):
            chosen.append(sentence)
            if len(chosen) == count:
                break
    if lenient and candidates and not chosen:
        sentence = _sentence(system, request, candidates[0])
        return [sentence._replace(doubts=(*sentence.doubts, "a value is repeated or altered"))]
    return chosen


def _said_twice(system: "Generation", request: Request, text: str) -> bool:
    """Whether plain words happen to spell one of the MR's values again."""
    wanted = Counter(fold(item.value) for item in request.items)
    return any(
        exact
        and len(places) > wanted[fold(item.value)]
        and fold(item.value) not in system.knowledge.word_rules.common
        for item, (places, exact) in zip(
            request.items, sightings(request.items, fold(text)), strict=True
        )
        if system.knowledge.kinds.slot(item).verbatim
    )


def _sentence(system: "Generation", request: Request, candidate: Candidate) -> Sentence:
    knowledge, doubts = system.knowledge, []
    words = candidate.words + knowledge.surface.final_stop(request.frame.act, candidate.words)
    text, raw = (knowledge.surface.write(words, request.values, raw=raw) for raw in (False, True))
    for slot in request.frame.slots if system.faithful else ():
        evidence = knowledge.evidence[system.codebook.slot[slot]]
        if slot.value in (YES, NO) and evidence.alone != NEEDS_EVIDENCE:
            doubts.append(f"training had too few texts to check that {slot} is said")
    sentence = Sentence(text, raw, candidate.score, tuple(doubts), candidate.state)
    return _appended(sentence, request.unsayable, "training never showed how to say")


def _last_resort(system: "Generation", request: Request, candidate: Candidate) -> Sentence:
    """The greedy sentence without repeated placeholders, and then the items that it may lack."""
    left = Counter(slot.placeholder for slot in request.frame.slots if slot.verbatim)
    words = []
    for word in candidate.words:
        if word not in request.values or left[word]:
            words.append(word)
            left[word] -= word in request.values
    lacking = []
    for item in reversed(request.items):
        slot: Slot = system.knowledge.kinds.slot(item)
        if not slot.verbatim or left[slot.placeholder]:
            lacking.append(item)
            left[slot.placeholder] -= slot.verbatim
    sentence = _sentence(system, request, candidate._replace(words=tuple(words)))
    return _appended(sentence, lacking[::-1], "found no faithful wording for")


def _appended(sentence: Sentence, items: Sequence[Item], reason: str) -> Sentence:
    """An item is never dropped silently: one that can't be worded is listed at the end."""
    if not items:
        return sentence
    listed = ", ".join(": ".join(filter(None, item)) for item in items)
    return sentence._replace(
        text=f"{sentence.text} ({listed})".lstrip(),
        raw=f"{sentence.raw} ( {listed} )".lstrip(),
        doubts=(*sentence.doubts, f"{reason} {listed}"),
    )
