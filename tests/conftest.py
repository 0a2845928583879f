import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import asrlm
from asrlm.cli.main import run
from tests.helpers import DEMO, ROOT

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora and lattices, which is no part of the project."""
    folder = Path(os.environ.get("ASRLM_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs real data: set ASRLM_DATA")
    return folder


@pytest.fixture(scope="session")
def program():
    """Find a peer's program, or skip."""
    return lambda name: shutil.which(name) or pytest.skip(f"needs {name} on the PATH")


@pytest.fixture(scope="session")
def demo_ngram(tmp_path_factory):
    path = tmp_path_factory.mktemp("ngram") / "lm.arpa.gz"
    asrlm.write_arpa(asrlm.train_ngram(asrlm.read_corpus(DEMO / "train.txt.gz")), path)
    return path


@pytest.fixture(scope="session")
def demo_rnnlm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rnnlm")
    options = asrlm.RnnlmOptions(
        embedding=32, cells=64, class_count=60, batch_size=16, epochs=2, learning_rate=0.02
    )
    corpora = map(asrlm.read_corpus, (DEMO / "train.txt.gz", DEMO / "dev.txt"))
    asrlm.train_rnnlm(*corpora, folder, options)
    return folder


@pytest.fixture(scope="session")
def tiny_transformers(tmp_path_factory):
    """Folders of a random GPT-2 and a random Llama, with tokenizers of their two kinds."""
    transformers = pytest.importorskip("transformers")
    import tokenizers
    import torch

    folder, lines = tmp_path_factory.mktemp("hf"), (DEMO / "dev.txt").read_text().splitlines()
    sizes = {"vocab_size": 330, "max_position_embeddings": 48, "initializer_range": 0.2}
    sizes |= {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    llama = transformers.LlamaConfig(intermediate_size=24, num_key_value_heads=1, **sizes)
    for name, config, tokenizer in (
        ("gpt2", transformers.GPT2Config(**sizes), tokenizers.ByteLevelBPETokenizer()),
        ("llama", llama, tokenizers.SentencePieceBPETokenizer()),
    ):
        special = ["<unk>", "<bos>", "<eos>"]
        tokenizer.train_from_iterator(lines, 330, special_tokens=special, show_progress=False)
        transformers.PreTrainedTokenizerFast(
            tokenizer_object=tokenizer._tokenizer, bos_token="<bos>", eos_token="<eos>"
        ).save_pretrained(folder / name)
        torch.manual_seed(0)
        transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder / name)
    return folder


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Run ``asrlm`` in an empty folder, and give its output, or with ``fails`` its message."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, fails=False):
        capfd.readouterr()
        status = run(list(map(str, arguments)))
        out, call.messages = capfd.readouterr()
        assert bool(status) == fails, call.messages
        if not fails:
            return out
        assert call.messages.count("error:") == 1
        return call.messages.partition("error: ")[2]

    yield call
    asrlm.use_threads(None)
