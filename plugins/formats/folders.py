"""Which files of a folder hold which split."""

import glob
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from il_nlg.core import InputError, unknown, warn
from il_nlg.plugins.formats import conllu
from il_nlg.plugins.formats.tables import SUFFIXES

SPLIT_NAMES = {
    **dict.fromkeys(("train", "training", "trainset"), "train"),
    **dict.fromkeys(("valid", "validation", "val", "dev", "devset", "development"), "valid"),
    **dict.fromkeys(("test", "testing", "testset"), "test"),
}
# These count only for a split that has no file under a name above.
_RARER_NAMES = {
    **dict.fromkeys(("traindata", "trainingset", "trn"), "train"),
    **dict.fromkeys(("devel", "devdata", "validset", "valset", "validationset"), "valid"),
    **dict.fromkeys(("testdata", "tst"), "test"),
}
_DATA_SUFFIXES = (*SUFFIXES, *conllu.SUFFIXES, ".xml", ".zip", ".xls", ".ods", ".parquet", ".gz")
# Editors, archivers and Excel keep copies and locks under such names.
_HIDDEN = (".", "~", "__MACOSX")
_NO_DATA = re.compile(
    r"(readme|licen[cs]e|notice|copying|schema|ontology|dialog_acts|stats)\b.*", re.I
)
# Corpora ship the same rows twice: without their texts, or as a sample.
_FULLEST = re.compile(
    r"w_refs|rdf-to-text.*with-refs|testdata_with_lex|^dialogues\.json|^data\.zip"
)

SplitFiles = dict[str, list[Path]]
"""Under "" stand the files that name their rows' splits themselves, if at all."""


def split_named(name: str) -> str:
    """The one split that is a word of the name, if there is one."""
    words = re.findall("[a-z]+", name.lower())
    for names in (SPLIT_NAMES, _RARER_NAMES):
        if splits := {names[word] for word in words if word in names}:
            return "" if len(splits) > 1 else splits.pop()
    return ""


def split_called(name: str) -> str:
    """The split that a row names for itself."""
    if name.lower() not in SPLIT_NAMES:
        raise InputError(unknown("split", name.lower(), set(SPLIT_NAMES.values())))
    return SPLIT_NAMES[name.lower()]


def _data_files(folder: Path, patterns: Iterable[str] = ("*",)) -> list[Path]:
    """Those that match a pattern, but for hidden files and all that is in hidden subfolders."""
    return [
        path
        for path in sorted(path for pattern in patterns for path in folder.glob(pattern))
        if path.suffix.lower() in _DATA_SUFFIXES
        and not any(name.startswith(_HIDDEN) for name in path.relative_to(folder).parts)
        and not _NO_DATA.fullmatch(path.name)
        and path.is_file()
    ]


def named_files(folder: Path) -> list[Path]:
    """The tables and treebanks that are named after a split."""
    files = (file for file in _data_files(folder) if split_named(file.stem))
    return [file for file in files if file.suffix.lower() in (*SUFFIXES, *conllu.SUFFIXES)]


def one_file_a_split(folder: Path) -> SplitFiles:
    files, named = {}, named_files(folder)
    for split in ("train", "valid", "test"):
        found = [file for file in named if split_named(file.stem) == split]
        found = _preferring(found, lambda file: _has_usual_name(file.stem))
        found = _preferring(found, lambda file: _FULLEST.search(file.name))
        # Treebanks add their raw text.
        found = _preferring(found, lambda file: file.suffix in conllu.SUFFIXES)
        if len(found) > 1:
            names = " or ".join(file.name for file in found)
            raise InputError(f"{folder}: the {split} split could be {names}; keep one there")
        if found:
            files[split] = found
    return _with_train(folder, files, _data_files(folder))


def nested_files(folder: Path) -> list[Path]:
    """Those in the folder and its subfolders, and one level deeper under a split's name."""
    deeper = [f"{glob.escape(one.name)}/*/*" for one in folder.iterdir() if split_named(one.name)]
    return _data_files(folder, ["*", "*/*", *deeper])


def many_files_a_split(folder: Path, recognises: Callable[[Path], bool]) -> SplitFiles:
    """A file's split is named by the first of its subfolders that names one, or else by itself."""
    files: SplitFiles = {}
    for file in filter(recognises, present := nested_files(folder)):
        splits = map(split_named, file.relative_to(folder).parts)
        files.setdefault(next(filter(None, splits), ""), []).append(file)
    if len(files) > 1:
        files.pop("", None)
    fullest: SplitFiles = {
        split: _preferring(files[split], lambda file: _FULLEST.search(file.name))
        for split in ("", "train", "valid", "test")
        if split in files
    }
    # A folder of test files alone is taken as a single test file is.
    return _with_train(folder, {"": fullest["test"]} if [*files] == ["test"] else fullest, present)


def _has_usual_name(name: str) -> bool:
    return not SPLIT_NAMES.keys().isdisjoint(re.findall("[a-z]+", name.lower()))


def _preferring(files: list[Path], test: Callable[[Path], object]) -> list[Path]:
    return list(filter(test, files)) or files


def _with_train(folder: Path, files: SplitFiles, present: Sequence[Path]) -> SplitFiles:
    if "train" not in files and "valid" in files:
        warn(
            f"{folder} has no train file, so {_names(folder, files['valid'])} is used for training"
        )
        files = {"train": files.pop("valid"), **files}
    if "train" not in files and "" not in files:
        raise InputError(f"{folder}: no file with train in its name; name a file instead")
    used = {file for some in files.values() for file in some}
    if skipped := [file for file in present if file not in used]:
        warn(f"{folder}: not read, as no split is taken from them: {_names(folder, skipped)}")
    return files


def _names(folder: Path, files: Sequence[Path]) -> str:
    more = f" and {len(files) - 20} more" if len(files) > 20 else ""
    return ", ".join(str(file.relative_to(folder)) for file in files[:20]) + more
