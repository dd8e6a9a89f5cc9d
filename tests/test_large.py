"""The large model's code, on a tiny transformer, against transformers' own."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from adapters import AdapterTask
from conftest import sentences
from tokenizers import ByteLevelBPETokenizer
from transformers import LlamaConfig, LlamaForCausalLM

import ownword
from ownword.language.large.base import LargeBase, Llama
from ownword.language.large.model import LargeModel
from ownword.pretrained.cache import Identity
from ownword.training.device import CPU
from ownword.training.export import weights_of
from ownword.training.options import Options
from ownword.training.report import Report
from ownword.training.run import Run
from ownword.training.trainer import fit

TEXTS = ["The cat sees the", "The cat likes", "The cat", "Rabbits\nThe dogs see the red river"]
ANSWERS = {"Cats?": "They like the garden.", "Dogs?": "They like the river."}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, tokenizer = tmp_path_factory.mktemp("llama"), ByteLevelBPETokenizer()
    lines = [*sentences(200), *[f"{asked}\n{answer}" for asked, answer in ANSWERS.items()] * 9]
    tokenizer.train_from_iterator(lines, 400, special_tokens=["<|endoftext|>"], show_progress=False)
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    sizes = {"num_attention_heads": 6, "num_key_value_heads": 2, "num_hidden_layers": 3}
    sizes |= {"vocab_size": 700, "hidden_size": 96, "intermediate_size": 160}
    config = LlamaConfig(**sizes, tie_word_embeddings=True, bos_token_id=0, initializer_range=0.1)
    model = LlamaForCausalLM(config)
    for name, weight in model.named_parameters():
        weight.data += 0.3 * torch.rand_like(weight) * ("norm" in name)
    model.bfloat16().save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def tiny(folder):
    return LargeBase(Identity("tiny", Llama.open(folder).fingerprint), folder)


@pytest.fixture(scope="module")
def unadapted(tiny):
    task = AdapterTask(tiny, TEXTS, TEXTS, CPU)
    adapters = task.finish(Report(True, 0, 0, []), weights_of(task.network))
    return task.frozen, adapters.file


def test_the_int8_graph_agrees_with_transformers(folder, tiny, unadapted):
    frozen, adapters = unadapted
    ours = LargeModel(tiny.read(), adapters).next_tokens(TEXTS)
    reference = LlamaForCausalLM.from_pretrained(folder, dtype=torch.float32)
    with torch.no_grad():
        theirs = [reference(torch.tensor([ids])).logits[0, -1] for ids in frozen.encode(TEXTS)]
    theirs = torch.stack(theirs).softmax(1).numpy()
    assert (theirs * np.log(theirs / ours)).sum(1).max() < 0.01
    assert (theirs * np.log(theirs / ours[::-1])).sum(1).min() > 0.1  # so the check can tell


def test_a_tree_of_texts_equals_each_alone_whatever_is_cached(tiny, unadapted):
    model = LargeModel(tiny.read(), unadapted[1])
    together = model.next_tokens(TEXTS)
    for other in (["The"], sentences(90), ["<|endoftext|>"]):  # the second overflows the cache
        model.next_tokens(other)
        alone = np.concatenate([model.next_tokens([text]) for text in TEXTS])
        assert np.abs(alone - together).sum(1).max() < 0.05  # rounding can fall either way


def test_trained_adapters_bring_the_conversation_into_suggestions(tiny, model):
    texts = [f"{asked}\n{answer}\n" for asked, answer in ANSWERS.items()]
    adapters = fit(Run(Options, seed=0), lambda on: AdapterTask(tiny, texts * 4000, texts, on))
    mixed = replace(model, large=LargeModel(tiny.read(), adapters.file))
    for asked, word in [("Cats?", "garden"), ("Dogs?", "river")]:
        assert mixed.suggest("They like the ", 1, after=asked) == [word]
    session = mixed.session()
    assert not session.is_ready("They li")
    session.suggest("They ")
    assert session.is_ready("They li")
    assert sum(session.next_letters("They ").values()) == pytest.approx(1, abs=1e-4)


def test_another_model_is_refused(folder, tmp_path):
    with pytest.raises(ownword.OwnwordError, match="does not hold HuggingFaceTB/SmolLM2-135M"):
        ownword.load(large_from=folder)
    with pytest.raises(ownword.OwnwordError, match="is not a Llama model"):
        ownword.load(large_from=tmp_path)
