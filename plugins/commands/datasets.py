"""`il-nlg data`: lists, fetches and inspects corpora."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from il_nlg.plugins.formats.console import (
    DataArgument,
    PluginOption,
    SetOption,
    overrides,
    print_table,
)

if TYPE_CHECKING:
    from il_nlg.core import Corpus, Settings

command = typer.Typer(help="List, fetch and inspect corpora.", no_args_is_help=True)


@command.command("list")
def list_corpora(plugin: PluginOption = None) -> None:
    """List the corpora that are known by name."""
    from il_nlg.core import get_registry

    overrides(None, plugin)
    lines = []
    for component in get_registry().components("corpus"):
        source = component.load()
        present = [path.is_file() for path in source.files()]
        state = "ready" if all(present) else "to download"
        lines.append((component.name, state, (source.__doc__ or "").partition("\n")[0]))
    print_table(("name", "state", "description"), lines)


@command.command()
def get(names: Annotated[list[str], typer.Argument(help="Names from `il-nlg data list`.")]) -> None:
    """Download corpora unless they are there, check them, and print where their files are."""
    from il_nlg.core import get_registry

    for source in [get_registry().find("corpus", name).load() for name in names]:
        source().load()
        print(*source.files() or ["nothing to download"], sep="\n")


@command.command()
def inspect(
    data: DataArgument,
    assignments: SetOption = None,
    samples: Annotated[int, typer.Option(min=0, help="How many rows to show of each kind.")] = 5,
    plugin: PluginOption = None,
) -> None:
    """Show what was understood of a corpus, before you train on it."""
    from il_nlg.core import configure, warn

    folds, settings = configure(data, overrides(assignments, plugin))
    corpus, system = folds[0], settings.choices["system"].name
    if corpus.notice:
        warn(corpus.notice)
    fold = f", fold 1 of {len(folds)}" if len(folds) > 1 else ""
    print(f"{corpus.name}: a {system} corpus{fold}\n")
    if system == "generation":
        _inspect_generation(corpus, settings, samples)
        return
    _print_splits(corpus, {"input": lambda rows: [repr(row.input) for row in rows]})
    show = settings.build("system").show
    print("\nSample rows")
    for row in _spread(corpus.splits["train"], samples):
        print(f"  {show(row.input)}\n    {show(row.reference)}")


def _inspect_generation(corpus: "Corpus", settings: "Settings", samples: int) -> None:
    from il_nlg.plugins.nlg import meaning_of, mr_shapes, parts_of

    keys = {
        "MR": lambda rows: [meaning_of(row.input) for row in rows],
        "delexicalised MR": lambda rows: mr_shapes(corpus, rows),
    }
    _print_splits(corpus, keys)
    print("A high overlap rewards remembering; --set split.name=unseen leaves none.\n")

    train, system = corpus.splits["train"], settings.build("system")
    instances = system.learn(train, settings.build("aligner"), 0)
    acts = Counter(
        act
        for row in train
        for act in dict.fromkeys(part.act or "(no act)" for part in parts_of(row.input))
    )
    print_table(("act", "train rows"), acts.most_common())
    print()
    kinds: dict[tuple[str, str], list[str]] = {}
    for attribute, values in system.describe().items():
        for value, kind in values.items():
            kinds.setdefault((attribute, kind), []).append(value)
    print_table(
        ("attribute", "kind", "values such as"),
        [(*key, _some(values)) for key, values in sorted(kinds.items())],
    )

    print("\nSample alignments")
    for instance in _spread(instances, samples):
        print(" ", *instance.input.act.split(), system.show_alignment(instance))

    rows = (row for split in corpus.splits.values() for row in split)
    lacking = [(row, items) for row in rows if (items := system.lacking(row))]
    print(f"\nRows whose text lacks a verbatim value: {len(lacking)}")
    for row, items in lacking[:samples]:
        missing = ", ".join(f"{item.attribute} {item.value!r}" for item in items)
        print(f"  {row.origin}: no {missing} in {row.reference!r}")


def _print_splits(corpus: "Corpus", keys: dict[str, Any]) -> None:
    """Each split's size and, for each way to compare rows, its overlap with train."""
    header = ["split", "rows"]
    lines: dict[str, list[Any]] = {name: [name, len(rows)] for name, rows in corpus.splits.items()}
    for label, keys_of in keys.items():
        header += [f"{label}s", "rows in train too"]
        seen = set(keys_of(corpus.splits["train"]))
        for name, rows in corpus.splits.items():
            own = keys_of(rows)
            share = f"{sum(key in seen for key in own) / len(own):.0%}"
            lines[name] += [len(set(own)), "" if name == "train" else share]
    print_table(header, lines.values())


def _spread(rows: Sequence[Any], count: int) -> Sequence[Any]:
    return rows[:: max(1, len(rows) // max(1, count))][:count]


def _some(values: Sequence[str]) -> str:
    text = " | ".join(values[:4])
    return text if len(text) <= 50 else f"{text[:47]}..."
