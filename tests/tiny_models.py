"""Untrained models of a few thousand weights, saved as a hub would have them."""

import string

import pytest

WORDS = "a ferry leaves at it has and there is no or cafe wifi pier size time offer yes small roomy"


def _save_tokenizer(folder, words, frames_pairs=False):
    transformers, tokenizers = map(pytest.importorskip, ("transformers", "tokenizers"))
    words = [form for word in words.split() for form in (word, word.capitalize())]
    letters = string.ascii_letters + string.digits + string.punctuation
    pieces = ["<pad>", "</s>", "<unk>", "▁", *letters, *(f"▁{one}" for one in (*words, *letters))]
    pieces = list(dict.fromkeys(pieces))
    tokenizer = tokenizers.Tokenizer(tokenizers.models.Unigram([(p, -1.0) for p in pieces], 2))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    if frames_pairs:
        tokenizer.post_processor = tokenizers.processors.BertProcessing(("</s>", 1), ("</s>", 1))
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="<pad>", eos_token="</s>", unk_token="<unk>"
    ).save_pretrained(folder)
    return len(pieces)


def save_tiny_encoder(folder, family="deberta-v2", head=True):
    """It knows some everyday English words, as a model for English does."""
    torch, transformers = map(pytest.importorskip, ("torch", "transformers"))
    words = f"{WORDS} north old east mill dock quay wharf steps would which because their about"
    settings = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    settings |= {"intermediate_size": 64, "initializer_range": 0.1, "pad_token_id": 0}
    if family == "deberta-v2":
        settings |= {"relative_attention": True, "position_buckets": 256, "share_att_key": True}
        settings |= {"pos_att_type": ["p2c", "c2p"], "norm_rel_ebd": "layer_norm"}
    size = _save_tokenizer(folder, words, frames_pairs=True)
    config = transformers.AutoConfig.for_model(family, vocab_size=size, **settings)
    torch.manual_seed(0)
    kind = transformers.AutoModelForSequenceClassification if head else transformers.AutoModel
    kind.from_config(config).save_pretrained(folder)
    return folder


def save_tiny_model(folder, family="t5"):
    torch, transformers = map(pytest.importorskip, ("torch", "transformers"))
    size = _save_tokenizer(folder, WORDS)
    common = {"vocab_size": size, "d_model": 48, "pad_token_id": 0, "eos_token_id": 1}
    if family == "t5":
        config = transformers.T5Config(d_kv=12, d_ff=64, num_layers=2, num_heads=4, **common)
    else:
        sizes = {"layers": 1, "attention_heads": 4, "ffn_dim": 64}
        both = {f"{part}_{k}": v for part in ("encoder", "decoder") for k, v in sizes.items()}
        # The frozen embeddings must be large enough to tell the pieces apart.
        config = transformers.BartConfig(init_std=0.2, **both, **common)
    torch.manual_seed(0)
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder)
    return folder


def tiny_settings(folder):
    return {
        "preset": "pretrained",
        "learner.model": str(folder),
        "learner.rate": 0.05,
        "learner.passes": 1,
        "learner.fewest_updates": 120,
        "learner.precision": "float32",
        "learner.threads": 1,
        "rollout.instances": 16,
        "split.valid_share": 0,
        "split.test_share": 0,
    }
