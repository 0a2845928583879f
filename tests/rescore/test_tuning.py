from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import asrlm
from asrlm import RescoreOptions, Rescorer, tune
from asrlm.rescore.trials import minimise
from tests.helpers import DEMO, corpus_of


@pytest.fixture(scope="module")
def dev():
    lattices = list(asrlm.read_lattices(DEMO / "dev", words=DEMO / "words.txt"))
    return lattices, asrlm.read_transcripts(DEMO / "dev/text")


def errors(rescorer, dev, options):
    found = {best.key: best.words for best in rescorer.rescore(dev[0], options)}
    return asrlm.word_errors(dev[1], found).errors


def test_the_minimum_of_a_staircase_is_found_and_fixed_numbers_stay():
    def stairs(point):
        return int(20 * np.abs(point[:2] - [1.5, -1]).sum())

    found = minimise(stairs, np.array([0, 0, 0.3]), np.array([0.5, 0.5, 0]))
    assert list(found) == [pytest.approx(1.5, abs=0.1), pytest.approx(-1, abs=0.1), 0.3]


def test_tuning_is_as_good_as_a_grid(dev, demo_ngram):
    options = RescoreOptions(lm=[demo_ngram], old_lm=DEMO / "old.arpa")
    rescorer = Rescorer(options)
    grid = [
        errors(
            rescorer, dev, replace(options, lm_scale=scale, word_penalty=penalty, weight=[weight])
        )
        for scale, penalty, weight in product((7, 10, 14), (0, 1, 2), (0.6, 1))
    ]
    assert tune(*dev, options).errors.errors <= min(grid)


def test_a_harmful_model_is_never_worse_than_none(dev, tmp_path):
    backwards = [line.split()[::-1] for line in (DEMO / "test.txt").read_text().splitlines()]
    asrlm.write_arpa(asrlm.train_ngram(corpus_of(backwards)), lm := tmp_path / "lm.arpa")
    tuned = tune(*dev, RescoreOptions(lm=[lm], old_lm=DEMO / "old.arpa"))
    assert tuned.errors.errors <= tuned.first_pass_errors.errors
    assert tuned.options.weight[0] < 0.3
