"""Products of each query with its own few rows of a large table."""

import warnings
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

warnings.filterwarnings("ignore", "Sparse (CSR tensor support is in beta|invariant checks are)")


class RaggedProduct(torch.autograd.Function):
    """``queries[owner[i]] @ table[members[i]]`` without copying rows, and a sparse gradient.

    ``owner`` is sorted, and the entries of query ``q`` are ``first[q]:first[q + 1]``.
    """

    @staticmethod
    def forward(
        ctx: Any, queries: Tensor, table: Tensor, first: Tensor, owner: Tensor, members: Tensor
    ) -> Tensor:
        ctx.save_for_backward(queries, table, first, owner, members)
        shape = (len(queries), len(table))
        zeros = queries.new_zeros(len(members))
        wanted = torch.sparse_csr_tensor(first, members, zeros, shape, check_invariants=False)
        return torch.sparse.sampled_addmm(wanted, queries, table.T).values()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        queries, table, first, owner, members = ctx.saved_tensors
        (gradient,) = gradients
        of_queries = _weighted_sums(table, members, first[:-1], gradient)
        members, order = members.sort(stable=True)
        rows, uses = members.unique_consecutive(return_counts=True)
        of_rows = _weighted_sums(queries, owner[order], uses.cumsum(0) - uses, gradient[order])
        of_table = torch.sparse_coo_tensor(rows[None], of_rows, table.shape, check_invariants=False)
        return of_queries, of_table, None, None, None


def _weighted_sums(table: Tensor, rows: Tensor, starts: Tensor, weights: Tensor) -> Tensor:
    return functional.embedding_bag(
        rows, table.detach(), starts, mode="sum", per_sample_weights=weights
    )
