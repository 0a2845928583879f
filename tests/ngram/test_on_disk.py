from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

import asrlm
from asrlm import InputError, NgramOptions, train_ngram_on_disk
from asrlm.ngram.disk import budget, training
from asrlm.ngram.options import Smoothing
from tests.helpers import DEMO, saved, sentences


def assert_same_file(text, options, folder):
    model = asrlm.train_ngram(asrlm.read_corpus(text), options)
    asrlm.write_arpa(model, folder / "memory.arpa")
    sizes = train_ngram_on_disk([text], folder / "disk.arpa", options, 2**30)
    assert (folder / "disk.arpa").read_bytes() == (folder / "memory.arpa").read_bytes()
    assert sizes == list(zip(model.sizes, model.context_counts, strict=True))
    assert not list(folder.glob(".*"))


@given(
    sentences(["a", "b", "cab", "dd", "<unk>"]),
    st.lists(st.sampled_from([0, 0, 0, 1, 2]), min_size=1, max_size=6).map(sorted),
    st.sampled_from(get_args(Smoothing)),
    st.sampled_from([{}, {"units": "char"}, {"vocab_size": 2}]),
    st.integers(1, 40),
)
def test_partitions_give_the_same_file(lines, prune, smoothing, more, room):
    options = NgramOptions(order=len(prune), prune=tuple(prune), smoothing=smoothing, **more)
    with saved("\n".join(map(" ".join, lines))) as text, pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            training, "partition_words", lambda times, *_: budget._fill(times.astype(int), room)
        )
        patch.setattr(training, "PIECE", 7)
        assert_same_file(text, options, text.parent)


def test_the_same_on_the_demo_text(tmp_path):
    assert_same_file(DEMO / "train.txt.gz", NgramOptions(order=5), tmp_path)


def test_a_hopeless_budget_is_refused_before_reading(tmp_path):
    with pytest.raises(InputError, match="needs at least"):
        train_ngram_on_disk(["absent.txt"], tmp_path / "lm.arpa", NgramOptions(), 2**20)
    assert not list(tmp_path.iterdir())


def test_a_machine_with_many_cores_fits_the_same_budget(cli):
    arguments = ("ngram", "train", DEMO / "dev.txt")
    assert cli(*arguments, "--memory", "400M", "--threads", 64) == cli(*arguments)
