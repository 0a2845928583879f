"""The GPU's softmax within classes, against scoring every word."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from asrlm.arrays import offsets
from asrlm.rnnlm.shelves import Shelves
from asrlm.rnnlm.word_classes import Members
from tests.helpers import DEVICES


@pytest.mark.parametrize("device", DEVICES)
@settings(max_examples=60)
@given(
    st.lists(st.integers(1, 4) | st.integers(60, 200), min_size=1, max_size=30),
    st.integers(1, 300),
    st.sampled_from([1, 5, None]),
    st.integers(0, 99),
)
def test_shares_and_their_gradients(device, class_sizes, count, distinct_words, seed):
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    class_of = random.permutation(np.repeat(range(len(class_sizes)), class_sizes))
    members = Members(class_of, offsets(np.array(class_sizes)), np.argsort(class_of))
    words = torch.from_numpy(random.choice(np.arange(len(class_of))[:distinct_words], count))
    table, queries = torch.randn(len(class_of), 6), torch.randn(count, 5)
    leaves, upstream = [table.requires_grad_(), queries.requires_grad_()], torch.randn(count)

    same_class = torch.from_numpy(class_of[words.numpy(), None] == class_of)
    logits = torch.where(same_class, queries @ table[:, :-1].T + table[:, -1], -torch.inf)
    expected = logits.log_softmax(dim=1)[range(count), words]
    shelves = Shelves(members, torch.device(device))
    ours = shelves.log_shares(table.to(device), queries.to(device), words.to(device)).cpu()
    found = [
        (shares, *torch.autograd.grad(shares, leaves, upstream)) for shares in (ours, expected)
    ]
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)
