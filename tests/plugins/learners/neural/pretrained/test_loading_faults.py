"""A pretrained model is scored as transformers scores it, or is refused in one line."""

import json
import shutil
import socket

import numpy as np
import pytest

from il_nlg.core import Batch, InputError, advance, begin, configure, load, train
from il_nlg.plugins.systems.generation import parse_mr
from tests.ferries import corpus_of
from tests.tiny_models import WORDS, tiny_settings

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
weight_files = pytest.importorskip("safetensors.torch")

CORPUS = corpus_of([(f"offer(pier={x})", f"A ferry leaves {x}.") for x in ("Ely", "Hull", "Rye")])
PAD, END, START = 0, 1, 3


def unchanged(name, **changes):
    """A model whose one update has a step of 0."""
    once = {"epochs": 0, "learner.most_updates": 1, "learner.rate": 0.0}
    return train(CORPUS, tiny_settings(name) | once | changes, jobs=1)


@pytest.fixture
def folder(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "source")


def edit_weights(folder, edit):
    weights = weight_files.load_file(folder / "model.safetensors")
    weight_files.save_file(edit(weights), folder / "model.safetensors", {"format": "pt"})


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def replace_model(folder, family, **settings):
    size = json.loads((folder / "config.json").read_text())["vocab_size"]
    settings |= {"vocab_size": size, "d_model": 16, "pad_token_id": PAD, "eos_token_id": END}
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **settings)
    model = transformers.AutoModelForSeq2SeqLM.from_config(config)
    if hasattr(model, "final_logits_bias"):
        model.final_logits_bias.normal_(0, 2)
    model.save_pretrained(folder)


T5 = {"d_kv": 4, "d_ff": 16, "num_layers": 2, "num_heads": 2, "decoder_start_token_id": PAD}
BART = {"init_std": 0.5, "decoder_start_token_id": END, "bos_token_id": START} | {
    f"{part}_{name}": size
    for part in ("encoder", "decoder")
    for name, size in {"layers": 1, "attention_heads": 2, "ffn_dim": 16}.items()
}
TRANSIENT = {
    "encoder_attention_type": "transient-global",
    "local_radius": 2,
    "global_block_size": 2,
}
SWITCH = {"num_decoder_layers": 2, "num_sparse_encoder_layers": 1, "num_sparse_decoder_layers": 1}
FAMILIES = {
    "transient-global LongT5": ("longt5", T5 | TRANSIENT, []),
    "Switch": ("switch_transformers", T5 | SWITCH, []),
    "final_logits_bias": ("bart", BART, []),
    "BART's <s>": ("bart", BART, [START]),
    "a start of 0 that is no padding": ("pegasus", BART | {"decoder_start_token_id": 0}, []),
}


@pytest.mark.parametrize(("family", "settings", "opening"), FAMILIES.values(), ids=FAMILIES)
def test_the_scores_are_the_models_own(folder, tmp_path, family, settings, opening):
    replace_model(folder, family, **settings)
    if family == "pegasus":
        edit_json(folder / "config.json", pad_token_id=2)
    if opening:
        from tokenizers.processors import TemplateProcessing

        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        tokenizer.backend_tokenizer.post_processor = TemplateProcessing(
            "<s> $A </s>", special_tokens=[("<s>", START), ("</s>", END)]
        )
        tokenizer.save_pretrained(folder)
    unchanged(folder).save(tmp_path / "model")
    model = load(tmp_path / "model")
    model.policy.network.model.coverage.data.zero_()
    system, instance = model.system, model.system.instance_for(parse_mr("offer(pier=Oban)"))
    states, text = begin(system, Batch([instance])), instance.input.pieces("ferry")
    assert not len(states.history.values)
    for piece in text:
        advance(system, states, np.array([piece]))
    legal = system.actions(states)
    ours = torch.tensor(model.policy.scores(system, states, legal))

    logits = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)(
        input_ids=torch.tensor([[*opening, *instance.input.prompt.pieces, END]]),
        labels=torch.tensor([[*opening, *text, END]]),
    ).logits
    own = logits[0, -1, [*legal.values[:-1], END]].detach()
    assert ours.log_softmax(0).tolist() == pytest.approx(own.log_softmax(0).tolist(), abs=0.05)


@pytest.mark.parametrize(
    ("twist", "reason"),
    [
        (lambda logits: (3 * logits).tanh(), "log probabilities are .* from its own"),
        (lambda logits: logits[5], "running it failed"),
    ],
)
def test_a_model_that_we_would_score_otherwise_is_refused(tiny, monkeypatch, twist, reason):
    forward = transformers.T5ForConditionalGeneration.forward

    def twisted(self, **inputs):
        output = forward(self, **inputs)
        output.logits = twist(output.logits)
        return output

    monkeypatch.setattr(transformers.T5ForConditionalGeneration, "forward", twisted)
    with pytest.raises(InputError, match=f"this t5 model is not supported: .*{reason}"):
        unchanged(tiny)


DAMAGE = {
    "every name": lambda weights: {f"module.{name}": one for name, one in weights.items()},
    "one weight": lambda weights: {n: w for n, w in weights.items() if "final_layer" not in n},
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_weights_whose_names_dont_match_are_refused(folder, damage):
    edit_weights(folder, damage)
    with pytest.raises(InputError, match=r"\d+ of its weights are missing or misshapen, such as"):
        unchanged(folder)


def test_weights_that_the_config_has_no_use_for_get_a_warning(folder, caplog):
    edit_json(folder / "config.json", num_layers=1)
    unchanged(folder)
    assert "such as 'encoder.block.1." in caplog.text


@pytest.mark.parametrize("family", ["t5", "bart"])
def test_a_folder_without_a_tokenizer_is_refused(folder, family):
    replace_model(folder, family, **{"t5": T5, "bart": BART}[family])
    for path in folder.glob("tokenizer*"):
        path.unlink()
    with pytest.raises(InputError, match="it has no tokenizer"):
        unchanged(folder)


def test_weights_beyond_16_bits_are_refused_before_training(folder):
    name = "encoder.final_layer_norm.weight"
    edit_weights(folder, lambda weights: weights | {name: 1e5 * weights[name]})
    with pytest.raises(InputError, match=f"'{name}' has weights beyond the 16 bits"):
        unchanged(folder)


def test_weights_that_grow_beyond_16_bits_replace_no_model(tiny, tmp_path):
    model = unchanged(tiny)
    model.save(tmp_path / "model")
    earlier = (tmp_path / "model").read_bytes()
    model.policy.network.trainable()[0].data.fill_(1e5)
    with pytest.raises(InputError, match="beyond the 16 bits"):
        model.save(tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == earlier


def test_a_model_with_only_a_sentencepiece_file_loads(folder):
    replace_model(folder, "mt5", **T5)
    for path in folder.glob("tokenizer*"):
        path.unlink()
    pytest.importorskip("sentencepiece").SentencePieceTrainer.train(
        sentence_iterator=iter([WORDS, "A Ely Hull Rye Oban : = ."]),
        model_prefix=str(folder / "spiece"),
        vocab_size=40,
        **{"pad_id": PAD, "eos_id": END, "unk_id": 2, "bos_id": -1, "minloglevel": 2},
    )
    [text] = unchanged(folder).generate(["offer(pier=Oban)"])
    assert "Oban" in text


def test_the_extra_has_what_such_a_model_needs(request):
    project = (request.config.rootpath / "pyproject.toml").read_text()
    (extra,) = (line for line in project.splitlines() if line.startswith("neural ="))
    assert all(name in extra for name in ("sentencepiece", "protobuf"))


@pytest.fixture
def hosts_asked(monkeypatch):
    asked = []

    def refuse(host, *_, **__):
        asked.append(host)
        raise socket.gaierror("this test reaches no host")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr("time.sleep", lambda _: None)
    return asked


@pytest.fixture
def cache(tiny, tmp_path, monkeypatch):
    """A hub's cache of `some/ferry`, whose `main` lacks its weights and whose `v1` is whole."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    (references := tmp_path / "models--some--ferry/refs").mkdir(parents=True)
    for tag, commit in {"v1": 40 * "a", "main": 40 * "b"}.items():
        (references / tag).write_text(commit)
        snapshot = shutil.copytree(tiny, references.parent / "snapshots" / commit)
    (snapshot / "model.safetensors").unlink()


@pytest.mark.parametrize("revision", ["v1", 40 * "a"])
def test_offline_a_cached_revision_loads_without_a_request(cache, hosts_asked, revision):
    [text] = unchanged(f"some/ferry@{revision}").generate(["offer(pier=Oban)"])
    assert "Oban" in text
    assert not hosts_asked


@pytest.mark.parametrize("name", ["some/ferry", "some/ferry@v2", "no-one/nothing"])
def test_offline_any_other_model_is_refused_without_a_request(cache, hosts_asked, name):
    with pytest.raises(InputError, match="IL_NLG_MIRROR forbids downloads"):
        unchanged(name)
    assert not hosts_asked


def test_a_folder_may_have_an_at_sign_in_its_name(tiny, tmp_path):
    assert unchanged(shutil.copytree(tiny, tmp_path / "ferry@v1")).generate(["offer(pier=Rye)"])


def test_the_default_model_is_pinned_to_a_commit():
    name = configure(CORPUS, {"preset": "pretrained"})[1].build("learner").model
    assert len(bytes.fromhex(name.partition("@")[2])) == 20


class TensorTypes(torch.overrides.TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.seen = set()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        self.seen.add(getattr(result, "dtype", None))
        return result


def test_no_tensor_has_64_bit_floats_which_apples_gpus_lack(tiny):
    lstm = {"preset": "neural", "split.train_rows": 4, "learner.rounds": 1, "learner.hidden": 4}
    with TensorTypes() as types:
        unchanged(tiny, epochs=1).generate(["offer(pier=Oban)"])
        train("demo-tagging", lstm | {"epochs": 1, "learner.anchor": 0.1}, jobs=1)
    assert torch.float32 in types.seen
    assert torch.float64 not in types.seen


def test_choosing_the_precision_takes_no_private_function_of_torch(tiny, monkeypatch):
    for name in [name for name in vars(torch.cpu) if name.startswith("_is_")]:
        monkeypatch.delattr(torch.cpu, name)
    assert unchanged(tiny, **{"learner.precision": "auto"}).generate(["offer(pier=Rye)"])
