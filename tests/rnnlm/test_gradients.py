"""The fast paths against plain fp32 PyTorch."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from asrlm import RnnlmOptions
from asrlm.rnnlm.precision import aligned, training_dtype
from asrlm.rnnlm.training.learner import Masks
from asrlm.rnnlm.training.lstm import Lstm
from asrlm.rnnlm.training.optimizer import Optimizer
from asrlm.rnnlm.training.tables import SparseTable, Table, look_up
from tests.helpers import DEVICES, corpus_of, plain_log_probs, random_learner, sentences


def assert_near(ours, expected, tolerance):
    assert (ours.cpu().float() - expected).norm() <= tolerance * expected.norm() + 1e-6


def plain_lstm(from_input, weight, state, carried, mask):
    (hidden, cell), outputs = state, []
    for gates, kept in zip(from_input, carried[..., None], strict=True):
        write, keep, candidate, show = (gates + (hidden * kept * mask) @ weight.T).chunk(4, dim=1)
        cell = keep.sigmoid() * cell * kept + write.sigmoid() * candidate.tanh()
        outputs.append(hidden := show.sigmoid() * cell.tanh())
    return torch.stack(outputs), torch.stack([hidden, cell])


@pytest.mark.parametrize("device", DEVICES)
@settings(max_examples=25)
@given(st.integers(2, 6), st.integers(1, 5), st.integers(8, 70), st.booleans(), st.integers(0, 99))
def test_the_lstm_and_its_gradients(device, steps, rows, cells, reduced, seed):
    torch.manual_seed(seed)
    dtype = training_dtype(torch.device(device)) if reduced else torch.float32
    weights = 3 * torch.randn(steps, rows, 4 * cells), torch.randn(4 * cells, cells) / cells**0.5
    state, upstream = torch.randn(2, rows, cells), torch.randn(steps, rows, cells)
    carried, mask = (torch.rand(steps, rows) < 0.8).float(), 2.0 * (torch.rand(rows, cells) < 0.5)

    leaves = [tensor.clone().requires_grad_() for tensor in weights]
    hidden, last = plain_lstm(*leaves, state, carried, mask)
    expected = hidden, last, *torch.autograd.grad(hidden, leaves, upstream)
    leaves = [tensor.to(device, dtype).requires_grad_() for tensor in weights]
    last, carried, mask = (tensor.to(device) for tensor in (state, carried, mask))
    hidden = Lstm.apply(leaves[0], aligned(leaves[1]), last, carried, mask)
    ours = hidden, last, *torch.autograd.grad(hidden, leaves, upstream.to(device, dtype))
    for pair in zip(ours, expected, strict=True):
        assert_near(*pair, 1e-5 if dtype == torch.float32 else 3e-2)


@pytest.mark.parametrize("device", DEVICES)
def test_a_large_batch_of_characters_always_gives_the_same_gradient(device):
    torch.manual_seed(0)
    table, upstream = torch.randn(30, 200, requires_grad=True), torch.randn(6400, 200)
    rows = torch.randint(30, (6400,))
    found = [
        torch.autograd.grad(look_up(table.to(device), rows.to(device)).cpu(), table, upstream)[0]
        for _ in range(5)
    ]
    assert all(gradient.equal(found[0]) for gradient in found)
    assert_near(found[0], torch.zeros_like(table).index_add(0, rows, upstream), 1e-5)
    assert not torch.are_deterministic_algorithms_enabled()


@given(sentences("abcdefghij"), st.integers(0, 99))
def test_a_sparse_table_learns_as_a_dense_one(lines, seed):
    learner = random_learner(corpus_of(lines), seed=seed)
    start, results = learner.tables["words"].weights.detach(), []
    queries, scales = torch.randn(2, 90, 6)
    words = torch.randint(2, len(start), (90,))
    for table in (kind(start.clone(), learner.words) for kind in (SparseTable, Table)):
        table.squares += 1e-6
        for _ in range(2):
            table.forget_gradient()
            shares = table.log_shares(leaf := queries.clone().requires_grad_(), words)
            (shares @ scales[:, 0] + (table.rows(words.flip(0))[:, :6] * scales).sum()).backward()
            table.update(torch.tensor(0.1))
        results.append((shares, leaf.grad, table.squares, table.weights))
    for pair in zip(*results, strict=True):
        assert_near(*pair, 1e-3)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("softmax", ["class", "class-unigram", "full"])
@pytest.mark.parametrize("tied", [False, True])
def test_the_loss_and_its_slope_are_those_of_the_stored_network(device, softmax, tied):
    corpus = corpus_of(["abcdefg", "gfa", "ccab"])
    learner = random_learner(corpus, softmax, tied=tied, device=device)
    tokens = torch.from_numpy(corpus.tokens).long()
    inputs, targets = tokens[tokens != 2], tokens[tokens != 1]

    def plain_loss():
        network = learner.network().cpu().double()
        parts = [plain_log_probs(network, part)[0] for part in inputs.split([8, 4, 5])]
        return -torch.cat(parts)[range(len(targets)), targets].mean().item()

    leaf = learner.flat.clone().requires_grad_()
    batch = torch.stack([inputs, targets, inputs != 1])[..., None].to(device)
    masks = Masks(*(leaf.new_ones(1, width) for width in (6, 10, learner.output_width)))
    loss = learner.loss(learner.split(leaf), batch, leaf.new_zeros(2, 1, 10), masks)
    loss.backward()
    assert loss.item() == pytest.approx(plain_loss(), rel=1e-5)

    step, ends = 1e-3 * torch.randn_like(leaf), []
    for side in (step, -2 * step):
        learner.flat += side
        ends.append(plain_loss())
    assert (leaf.grad @ step).item() == pytest.approx((ends[0] - ends[1]) / 2, rel=0.01, abs=1e-6)


@pytest.mark.parametrize("tied", [False, True])
def test_what_is_dropped_cannot_change_the_loss(tied):
    learner = random_learner(corpus_of(["abcdefg"]), tied=tied)
    kept = Masks(*(torch.ones(1, width) for width in (6, 10, learner.output_width)))

    def tells_apart(first, second, masks):
        dense = learner.split(learner.flat)
        batches = (torch.tensor([word, 7, 0]).view(3, 1, 1) for word in (first, second))
        one, other = (learner.loss(dense, own, torch.zeros(2, 1, 10), masks) for own in batches)
        return bool(one != other)

    two_words = kept._replace(words=(torch.arange(10) > 4).float())
    assert tells_apart(3, 4, kept)
    assert not tells_apart(3, 4, kept._replace(outputs=0 * kept.outputs))
    assert not tells_apart(3, 4, two_words)
    assert tells_apart(5, 6, two_words)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", ["adamw", "adagrad"])
def test_the_dense_update_is_pytorchs(device, name):
    learner = random_learner(corpus_of(["abc"]), "full", tied=True, device=device)
    ours, plain = Optimizer(learner, RnnlmOptions(optimizer=name)), learner.flat.clone()
    theirs = (
        torch.optim.AdamW([plain], 0.1, (0.9, 0.99), weight_decay=0.03)
        if name == "adamw"
        else torch.optim.Adagrad([plain], 0.1)
    )
    for size in (0.001, 1, 0.01):
        plain.grad = ours.gradient.normal_(std=size).clone()
        torch.nn.utils.clip_grad_norm_([plain], 1 if name == "adamw" else torch.inf)
        theirs.step()
        ours.step(plain.new_tensor(0.1))
    torch.testing.assert_close(learner.flat, plain, atol=1e-4, rtol=0)
