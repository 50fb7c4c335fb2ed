"""Chooses, asks, keeps each answer, and trains: DAgger with a teacher as the expert."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from il_nlg.core import (
    Corpus,
    InputError,
    Layer,
    Model,
    PluginError,
    Progress,
    Teacher,
    check_writable,
    load,
    open_corpus,
    resolve,
    usable_cores,
    warn,
)
from il_nlg.plugins.formats.locks import locked
from il_nlg.plugins.mr_files.input_files import TABLE_SUFFIXES, read_given
from il_nlg.plugins.nlg import MrSystem, parts_of
from il_nlg.plugins.teaching.approved_rows import read_approved
from il_nlg.plugins.teaching.budget import end_budget
from il_nlg.plugins.teaching.model_files import check_replaceable, has_model, save_in_turn
from il_nlg.plugins.teaching.outcome import (
    Change,
    Outcome,
    approved_held_out,
    compare,
    write_changes,
)
from il_nlg.plugins.teaching.session import Session
from il_nlg.plugins.teaching.student import Recipe
from il_nlg.plugins.teaching.teacher_choice import build_teacher, split_teacher_options
from il_nlg.plugins.teaching.traffic import Traffic

NO_TEST_SPLIT = Layer({"split.test_share": 0.0}, "teach")


def teach(
    data: str | Path | Corpus | None = None,
    *,
    inputs: str | Path,
    answers: str | Path,
    out: str | Path,
    teacher: str | Teacher = "page",
    budget: int | None = None,
    approved: Sequence[str | Path] = (),
    settings: Mapping[str, Any] | Sequence[Layer] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    encoding: str = "utf-8",
    sheet: str = "",
    watch: Callable[[], AbstractContextManager[Progress | None]] = contextlib.nullcontext,
    finish: Callable[[Model], None] | None = None,
) -> Outcome:
    """What `il-nlg teach` does.

    `watch` is entered for the last training, and may give a function to report progress to.
    `finish` may change the model before it is written.
    If the teacher fails after some answers, the model is written before its error is raised.
    """
    inputs, answers, out = Path(inputs), Path(answers), Path(out)
    _check_places(inputs, answers, out, teacher)
    given = settings if isinstance(settings, Sequence) else [Layer(settings or {})]
    options, layers = split_teacher_options([NO_TEST_SPLIT, *given])
    corpus = _corpus(data, answers, layers)
    teacher = build_teacher(teacher, options) if isinstance(teacher, str) else teacher
    recipe = Recipe(corpus, layers, seed, jobs or usable_cores())
    tables = [table for table in approved if not _is_same(table, answers)]
    vouched = read_approved(tables, data, layers)
    traffic = _traffic(inputs, corpus, encoding, sheet)
    with locked(answers, wait=False):
        session = Session(recipe, traffic, vouched, answers, teacher.approves)
        session.budget, before = budget, session.settled()
        failure = _ask(teacher, session)
        settled = max(session.settled() - before, 0)
        if failure and not settled:
            raise failure
        with watch() as progress:
            model, rejected = recipe.train(session.answered(), progress)
        if model and finish:
            finish(model)
        compared, changes = _replace_model(session, model, out) if model else (0, [])
        if failure:
            warn(f"the answers so far are in {answers}; the same command goes on from there")
            raise failure
        end_budget(answers)
    held_out, covered = len(traffic.held_out), approved_held_out(session)
    return Outcome(model, settled, rejected, held_out, covered, compared, changes)


def _replace_model(session: Session, model: Model, out: Path) -> tuple[int, list[Change]]:
    """Also compares its outputs with those of the model that was there."""
    earlier = _earlier_model(out)
    save_in_turn(model, out)
    if not earlier:
        return 0, []
    compared, changes = compare(session.traffic, earlier, model)
    write_changes(session.answers_path, changes)
    return compared, changes


def _is_same(one: object, other: Path) -> bool:
    return isinstance(one, str | Path) and Path(one).resolve() == other.resolve()


def _check_places(inputs: Path, answers: Path, out: Path, teacher: object) -> None:
    if _is_same(teacher, out):
        raise InputError(f"--out {out}: the student would replace its teacher; name another file")
    for path in (inputs, out):
        if _is_same(path, answers):
            raise InputError(f"--answers {answers}: the answers need a file of their own")
    check_writable(answers)
    check_replaceable(out)


def _corpus(data: str | Path | Corpus | None, answers: Path, layers: Sequence[Layer]) -> Corpus:
    """Also checks the settings, which should not fail after the teacher's work."""
    if isinstance(data, Corpus):
        corpus = data
    elif data is None or _is_same(data, answers):
        corpus = Corpus(answers.stem, "generation", {"train": []})
    else:
        corpus = open_corpus(data, layers)
    if not isinstance(resolve(layers, corpus.system).build("system"), MrSystem):
        raise InputError(f"{corpus.name}: teach is for texts of MRs, and this is another task")
    return corpus


def _traffic(path: Path, corpus: Corpus, encoding: str, sheet: str) -> Traffic:
    parts = (part for row in corpus.splits["train"] for part in parts_of(row.input))
    attributes = {item.attribute for part in parts for item in part.items}
    if not (found := read_given(path, encoding, sheet, attributes=attributes, options="--")):
        raise InputError(f"{path}: there are no inputs")
    return Traffic(found, path.suffix.lower() in TABLE_SUFFIXES)


def _ask(teacher: Teacher, session: Session) -> InputError | PluginError | None:
    """Returns the error that stopped the teacher, if any did."""
    try:
        teacher.teach(session)
    except (InputError, PluginError) as error:
        return error
    finally:
        session.student.stop()
    return None


def _earlier_model(out: Path) -> Model | None:
    with contextlib.suppress(InputError, PluginError):
        if has_model(out) and isinstance((model := load(out)).system, MrSystem):
            return model
    return None
