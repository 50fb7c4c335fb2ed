"""Model files: they keep a model whole, and a bad one gets a clear error."""

import hashlib
import json
import os
import random
import struct

import numpy as np
import pytest
import safetensors.numpy

from il_nlg.core import InputError, Mixture, get_registry, load, train
from tests.toys import PARITY

SENTENCES = ["the cook opens a can", "they can watch the light fall", "zorp blips"] * 2
SMALL = {"preset": "paper", "split.train_rows": 30, "epochs": 2, "strategy.name": "searn"}


@pytest.fixture(scope="module")
def model():
    return train("demo-tagging", {**SMALL, "expert.noise": 0.4})


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


def forge(path, change):
    """Edit a model file as a stranger might, checksum included."""
    arrays = {name: array.copy() for name, array in safetensors.numpy.load_file(path).items()}
    header = json.loads(arrays.pop("header").tobytes())
    del arrays["sha256"]
    change(header, arrays)
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype}{array.shape}".encode() + array.tobytes())
    forged = path.with_name("forged")
    forged.write_bytes(
        safetensors.numpy.save({**arrays, "sha256": np.frombuffer(digest.digest(), np.uint8)})
    )
    return forged


def test_searns_mixture_generates_the_same_again_and_after_loading(model, path):
    loaded, outputs = load(path), model.generate(SENTENCES)
    assert isinstance(loaded.policy, Mixture)
    assert loaded.policy.weights == pytest.approx(model.policy.weights)
    assert outputs == model.generate(SENTENCES) == loaded.generate(SENTENCES)
    assert outputs == [loaded.generate([sentence])[0] for sentence in SENTENCES]
    assert (loaded.settings["expert"]["noise"], loaded.notice) == (0.4, model.notice)


def test_a_failed_save_leaves_the_old_file(model, path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        model.save(path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"old"]


def test_a_truncated_or_flipped_file_is_refused(path):
    content, draws = path.read_bytes(), random.Random(0)
    cuts = [content[:size] for size in (0, 7, 8, 100, len(content) // 2, len(content) - 1)]
    places = draws.sample(range(len(content)), 60)
    flips = [content[:i] + bytes([content[i] ^ 0x41]) + content[i + 1 :] for i in places]
    for damaged in cuts + flips:
        path.write_bytes(damaged)
        with pytest.raises(InputError, match=r"model: (truncated, damaged|the file has model f)"):
            load(path)


def places_in(node):
    keys = range(len(node)) if isinstance(node, list) else node if isinstance(node, dict) else ()
    for key in keys:
        yield node, key
        yield from places_in(node[key])


JUNK = [None, True, -1, 0, 10**30, 1e308, float("nan"), "", "x", [], {}, [[]], [None], {"a": 1}]


def scramble(header, arrays, draws):
    if draws.random() < 0.5:
        node, key = draws.choice(list(places_in(header)))
        node[key] = draws.choice(JUNK)
        return
    array = arrays[name := draws.choice(sorted(arrays))]
    if draws.random() < 0.5 and array.size:
        array.reshape(-1).view(np.uint8)[draws.randrange(array.nbytes)] = draws.choice([127, 255])
    else:
        other_type = array.astype(draws.choice([np.int8, np.uint64, np.float64]))
        arrays[name] = draws.choice([array[:-1], array[:0], array[None], other_type]).copy()


@pytest.mark.parametrize(("data", "preset"), [("demo-tagging", "paper"), ("demo", "best")])
def test_a_fuzzed_file_with_a_right_checksum_works_or_is_refused(data, preset, tmp_path):
    train(data, {**SMALL, "preset": preset, "epochs": 1}).save(path := tmp_path / "model")
    inputs = [
        row.input for row in get_registry().find("corpus", data).load()().load().splits["test"]
    ]
    refused = 0
    for seed in range(250):
        forged = forge(path, lambda *parts, seed=seed: scramble(*parts, random.Random(seed)))
        try:
            loaded = load(forged)
        except InputError as error:
            refused += "\n" not in str(error)
        else:
            assert len(loaded.predict(inputs[:3])) == 3
    assert 50 < refused < 250


@pytest.mark.parametrize(
    "header",
    [
        struct.pack("<Q", 1 << 60),
        b'{"header":{"dtype":"U8","shape":[1099511627776],"data_offsets":[0,1099511627776]}}',
    ],
)
def test_a_claimed_size_is_not_allocated(tmp_path, header):
    prefix = struct.pack("<Q", len(header)) if header.startswith(b"{") else b""
    (tmp_path / "model").write_bytes(prefix + header)
    with pytest.raises(InputError, match="not a model file"):
        load(tmp_path / "model")


def test_one_array_cannot_unfold_into_many_policies(path):
    def repeat(header, arrays):
        header["policy"] = {"average": header["policy"]["mixture"][:1] * 10_000}

    with pytest.raises(InputError, match="damaged"):
        load(forge(path, repeat))


def test_a_later_format_asks_for_an_upgrade(path):
    with pytest.raises(InputError, match=r"format 99.*upgrade"):
        load(forge(path, lambda header, arrays: header.update(format=99)))


def test_a_model_cannot_name_a_plugin_file(path):
    (plugin := path.with_name("plugin.py")).write_text(f"open({str(path)!r} + '.ran', 'w')")
    load(forge(path, lambda header, arrays: header["settings"].update(plugins=[str(plugin)])))
    assert not path.with_suffix(".ran").exists()


def test_a_model_whose_plugin_is_missing_says_what_to_install(plug, tmp_path):
    train(PARITY, {"learner.name": "table"}).save(tmp_path / "model")
    assert load(tmp_path / "model").generate(["bab"]) == ["110"]
    get_registry.cache_clear()
    with pytest.raises(InputError, match="needs the system 'sequence': install 'toys'"):
        load(tmp_path / "model")
