"""log P(word | class, history) on a processor: a softmax of a query against one class's rows.

A row of the table is a word's vector and then its bias.
"""

import math

import numpy as np

from asrlm.arrays import Floats, Ints
from asrlm.kernels import inner, vector_kernel
from asrlm.rnnlm.word_classes import Members


def log_shares(members: Members, table: Floats, queries: Floats, rows: Ints, words: Ints) -> Floats:
    """The log-share of each of ``words`` under the query in the matching row."""
    # Each class is scored once for a query, and for all of them while it is in the cache.
    order = np.argsort(members.class_of[words] * len(queries) + rows)
    return _log_shares_in_order(members, table, queries, rows, words, order)


@vector_kernel
def _log_shares_in_order(
    members: Members, table: Floats, queries: Floats, rows: Ints, words: Ints, order: Ints
) -> Floats:
    result, shares = np.empty(len(words), np.float32), np.empty(len(table), np.float32)
    scored, log_total = (-1, -1), 0.0
    for index in order:
        word, query = words[index], queries[rows[index]]
        own = members.class_of[word]
        if scored != (own, rows[index]):
            scored, first, last = (own, rows[index]), members.first[own], members.first[own + 1]
            log_total = softmax_of_rows(table, members.words[first:last], query, shares)
        result[index] = logit(table[word], query) - log_total
    return result


@vector_kernel
def draw_members(
    members: Members, table: Floats, queries: Floats, classes: Ints, fractions: Floats
) -> Ints:
    """For each query, the word of its class at which the shares add up to its fraction."""
    words, shares = np.empty(len(classes), np.int32), np.empty(len(table), np.float32)
    for row, own in enumerate(classes):
        candidates = members.words[members.first[own] : members.first[own + 1]]
        softmax_of_rows(table, candidates, queries[row], shares)
        place, left = 0, fractions[row] - shares[0]
        while left >= 0 and place + 1 < len(candidates):
            place += 1
            left -= shares[place]
        words[row] = candidates[place]
    return words


@inner
def softmax_of_rows(table: Floats, rows: Ints, query: Floats, shares: Floats) -> float:
    """Fill ``shares`` for these rows, and return the log of the normaliser."""
    peak, total = np.float32(-np.inf), np.float32(0)
    for place in range(len(rows)):
        shares[place] = logit(table[rows[place]], query)
        peak = max(peak, shares[place])
    for place in range(len(rows)):
        shares[place] = math.exp(shares[place] - peak)
        total += shares[place]
    for place in range(len(rows)):
        shares[place] /= total
    return float(peak + math.log(total))


@inner
def logit(row: Floats, query: Floats) -> float:
    total = row[len(query)]
    for column in range(len(query)):
        total += row[column] * query[column]
    return total
