import json
import math
import os
import shutil
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import asrlm
from tests.helpers import DEMO, sentences
from tests.lattice.graphs import all_paths, as_text, read, small_lattices

transformers = pytest.importorskip("transformers")
ours = cache(lambda path: asrlm.load_model(path, "cpu"))
KINDS = st.sampled_from(["gpt2", "llama"])


@cache
def theirs(path):
    kinds = transformers.AutoModelForCausalLM, transformers.AutoTokenizer
    return [kind.from_pretrained(path) for kind in kinds]


@torch.inference_mode()
def plain(path, text, end=True):
    """One forward pass over the whole text."""
    network, tokenizer = theirs(path)
    ids = [tokenizer.bos_token_id, *tokenizer.encode(text, add_special_tokens=False)]
    ids = torch.tensor(ids + [tokenizer.eos_token_id] * end)
    return float(network(ids[None]).logits[0, :-1].log_softmax(1).gather(1, ids[1:, None]).sum())


def scores(path, texts, **options):
    return [own.log_prob for own in asrlm.score_sentences(texts, [ours(path)], **options)]


@settings(max_examples=30)
@given(KINDS, sentences(["the", "a", "Quiz,", "é"]), st.sampled_from([1, 3, 256]))
def test_scores_equal_a_plain_forward_pass(tiny_transformers, kind, lines, budget):
    path, texts = tiny_transformers / kind, [*map(" ".join, lines), ""]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ours(path).tree, "_budget", budget)
        assert scores(path, texts) == pytest.approx([plain(path, t) for t in texts], abs=1e-3)


def test_a_pretrained_model_agrees_too_and_reads_capitals_in_lower_case():
    try:
        name = f"hf:{(plain_name := 'distilbert/distilgpt2')}"
        ours(name)
    except asrlm.InputError:
        pytest.skip("needs distilgpt2 from the Hugging Face hub")
    texts = ["the cat sat on the mat", "the cat sat on the hat", "Hello, Mr. O'Neil — it's 5 °C!"]
    expected = [plain(plain_name, text) for text in texts]
    assert scores(name, texts) == pytest.approx(expected, abs=1e-3)
    assert scores(name, [t.upper() for t in texts[:2]]) == pytest.approx(expected[:2], abs=1e-3)


@settings(max_examples=25)
@given(KINDS, st.lists(small_lattices(), min_size=1, max_size=3), st.booleans())
def test_lattices_and_lists_give_the_best_of_all_paths(tiny_transformers, kind, graphs, as_lists):
    path = tiny_transformers / kind
    options = asrlm.RescoreOptions(lm=path, weight=1, beam=math.inf, merge_words=99, device="cpu")
    lattices = read(b"".join(as_text("u", arcs) for arcs in graphs))
    lattices = (
        [asrlm.nbest_list(own.scaled(1e-6, 0), 10**6) for own in lattices] if as_lists else lattices
    )
    found = asrlm.Rescorer(options).rescore(own.scaled(10, 0) for own in lattices)
    for arcs, best in zip(graphs, found, strict=True):
        totals = [
            10 * plain(path, " ".join(w for w in own.words if w != "[noise]")) - own.acoustic
            for own in all_paths(arcs)
        ]
        assert best.score == pytest.approx(max(totals, default=-math.inf), abs=0.01)


@pytest.mark.parametrize("kind", ["gpt2", "llama"])
def test_context_is_the_text_before(tiny_transformers, kind):
    path = tiny_transformers / kind
    _, second = scores(path, ["the cat", "a dog"], context=True)
    expected = plain(path, "the cat a dog") - plain(path, "the cat", end=False)
    assert second == pytest.approx(expected, abs=1e-3)


def test_a_sentence_may_be_longer_than_the_window(tiny_transformers):
    path = tiny_transformers / "gpt2"
    (long,) = asrlm.score_sentences([" ".join(["the"] * 200)], [ours(path)])
    assert np.isfinite(long.log_probs).all()
    assert sum(long.log_probs[:9]) == pytest.approx(plain(path, " ".join(["the"] * 9), False))


def test_a_mixture_with_itself_changes_no_sentence(tiny_transformers):
    path, texts = tiny_transformers / "gpt2", ["the cat sat", "a"]
    mixed = list(asrlm.score_sentences(texts, [ours(path)] * 2))
    assert [own.log_prob for own in mixed] == pytest.approx(scores(path, texts))
    (alone,) = asrlm.score_sentences(texts[:1], [ours(path)])
    assert mixed[0].log_probs[0] < alone.log_probs[0]  # The first word now pays for its end.


def test_settings_keep_a_name_on_the_hub(tmp_path):
    options = asrlm.RescoreOptions(lm="hf:some/model")
    asrlm.write_settings(options, tmp_path / "deep" / "asrlm.toml")
    assert asrlm.read_settings(tmp_path / "deep" / "asrlm.toml") == options


def test_a_models_own_code_is_never_run(cli, tiny_transformers, tmp_path):
    folder = shutil.copytree(tiny_transformers / "gpt2", tmp_path / "own")
    (folder / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    config = json.loads((folder / "config.json").read_text())
    config["auto_map"] = {"AutoConfig": "mine.Config", "AutoModelForCausalLM": "mine.Model"}
    (folder / "config.json").write_text(json.dumps(config))
    cli("ppl", DEMO / "dev.txt", "--lm", folder)
    (folder / "config.json").write_text(json.dumps(config | {"model_type": "mine"}))
    assert "never runs" in cli("ppl", DEMO / "dev.txt", "--lm", folder, fails=True)
    assert not (tmp_path / "ran").exists()


def test_a_model_that_looks_ahead_is_refused(cli, tiny_transformers, tmp_path):
    folder = shutil.copytree(tiny_transformers / "gpt2", tmp_path / "bert")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=330, initializer_range=0.5, **sizes)
    transformers.BertForMaskedLM(config).save_pretrained(folder)
    assert "not a causal" in cli("ppl", DEMO / "dev.txt", "--lm", folder, fails=True)


def test_with_no_extra_or_no_network_the_message_says_what_to_do(cli, monkeypatch, tmp_path):
    command = ["ppl", DEMO / "dev.txt", "--lm", "hf:distilbert/distilgpt2"]
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-m", "asrlm", *command], env=offline, capture_output=True
    )
    assert run.returncode == 1
    assert b"hf download distilbert/distilgpt2 --local-dir" in run.stderr
    assert b"Traceback" not in run.stderr
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert "pip install 'transformers" in cli(*command, fails=True)


def test_a_sentence_in_capitals_scores_alike_in_any_company(tiny_transformers):
    path = tiny_transformers / "gpt2"
    assert scores(path, ["THE CAT", "ok"])[0] == pytest.approx(plain(path, "the cat"), abs=1e-3)


@settings(max_examples=60)
@given(st.randoms(use_true_random=True), st.sampled_from([2, 256]))
def test_any_nodes_of_a_tree_may_be_asked_in_any_order_and_again(tiny_transformers, random, budget):
    from asrlm.models.huggingface.token_tree import Node

    tree, nodes = ours(path := tiny_transformers / "llama").tree, [Node(1)]
    for token in range(5, 14):
        nodes.append(Node(token, random.choice(nodes[-3:])))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tree, "_budget", budget)
        for asked in (random.sample(nodes, 3) for _ in range(3)):
            found = {
                p: row
                for at, rows in tree.distributions(asked)
                for p, row in zip(at, rows, strict=True)
            }
            for place, node in enumerate(asked):
                ids = torch.tensor([[own.token for own in node.path()][::-1]])
                expected = theirs(path)[0](ids).logits[0, -1].log_softmax(0)
                assert torch.allclose(found[place], expected, atol=1e-4)
