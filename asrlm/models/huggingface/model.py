"""A transformer as a model of words. Histories only grow a tree, which is read when scored."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import chain, islice, repeat
from typing import NamedTuple

import numpy as np

from asrlm.arrays import Bools, Floats, Ints
from asrlm.models.huggingface.pretrained import open_pretrained
from asrlm.models.huggingface.token_tree import Node, TokenTree
from asrlm.models.huggingface.vocabulary import OpenVocabulary
from asrlm.parallel import Device
from asrlm.rnnlm.options import Direction
from asrlm.text.vocabulary import BOS, EOS, UNK

_MOST_WINDOW = 2048
_MOST_CONTEXT = 256  # Tokens of earlier sentences. Past that, the later half is read afresh.
_NODES_IN_MEMORY = 2048
_TYPICAL_WORD_SCORE = -5.5

_Children = dict[tuple[Node, int], Node]
_Question = tuple[Node, int]  # A history and a word.


class Branches(NamedTuple):
    """A node for each history, and the nodes that scoring has grown from them."""

    nodes: list[Node]
    grown: _Children


class HuggingFaceModel:
    """A sentence follows the start token, and the end token stands for ``</s>``."""

    direction: Direction = "forward"
    gives_probabilities = True
    unknown_penalty = 0.0
    guesses = np.broadcast_to(np.float32(_TYPICAL_WORD_SCORE), 2**31)

    def __init__(self, name: str, device: Device = "auto") -> None:
        network, self.tokenizer = open_pretrained(name, device)
        self.vocabulary = OpenVocabulary(self.tokenizer)
        self.tree = TokenTree(network)
        first = self.tokenizer.bos_token_id
        self._root = Node(self.tokenizer.eos_token_id if first is None else first)
        limits = (
            getattr(network.config, n, 0) for n in ("max_position_embeddings", "sliding_window")
        )
        self._window = min(filter(None, (*limits, _MOST_WINDOW)))

    def start(self) -> Branches:
        return Branches([self._root], {})

    def score(self, states: Branches, rows: Ints, words: Ints) -> Floats:
        return self._score(list(_questions(states, rows, words)), states.grown)

    def distribution(self, states: Branches) -> Floats:
        """Of its tokens, as its words cannot be listed."""
        places = {node: place for place, node in enumerate(dict.fromkeys(states.nodes))}
        log_probs = np.empty((len(places), len(self.tokenizer)), np.float32)
        for read, rows in self.tree.distributions(list(places)):
            log_probs[read] = rows[:, : len(self.tokenizer)].cpu().numpy()
        return log_probs[[places[node] for node in states.nodes]]

    def advance(self, states: Branches, rows: Ints, words: Ints) -> Branches:
        questions = _questions(states, rows, words)
        return Branches([self._after(*question, states.grown) for question in questions], {})

    def take(self, states: Branches, rows: Ints) -> Branches:
        return Branches([states.nodes[row] for row in rows.tolist()], {})

    def join(self, batches: Sequence[Branches]) -> Branches:
        return Branches([node for states in batches for node in states.nodes], {})

    def score_text(self, tokens: Ints, context: bool = False) -> Floats:
        return self._read_text(tokens, None if context else repeat(self._root), self._score)

    def score_text_after(self, starts: Branches, tokens: Ints) -> Floats:
        return self._read_text(tokens, iter(starts.nodes), self._score)

    def score_word_ends(self, tokens: Ints, context: bool = False) -> Floats:
        return self._read_text(tokens, None if context else repeat(self._root), self._score_ends)

    def child(self, node: Node, token: int, grown: _Children) -> Node:
        if (node, token) not in grown:
            fits = node.depth + 1 < self._window
            grown[node, token] = Node(token, node if fits else self._last(node, self._window // 2))
        return grown[node, token]

    @cached_property
    def token_texts(self) -> list[str]:
        """Each token as it reads after another, as some tokenizers drop a space at the start."""
        lead = self.vocabulary.tokens[UNK][0][:1]
        pairs = [[*lead, token] for token in range(len(self.tokenizer))]
        texts = self.tokenizer.batch_decode(pairs, clean_up_tokenization_spaces=False)
        skipped = len(self.tokenizer.decode(lead))
        return [text[skipped:] for text in texts]

    @cached_property
    def opens_word(self) -> Bools:
        """The tokens that show that the word before has ended."""
        opens = np.array([text[:1].isspace() for text in self.token_texts])
        opens[self.tokenizer.eos_token_id] = True
        return opens

    def _read_text(
        self,
        tokens: Ints,
        starts: Iterator[Node] | None,
        score: Callable[[list[_Question], _Children], Floats],
    ) -> Floats:
        """With no ``starts``, each sentence goes on from the last."""
        node, grown, questions, scores = self._root, _Children(), [], []
        for word in chain.from_iterable(self.vocabulary.sentences(tokens)):
            if word == BOS:
                node = self._after(node, BOS, grown) if starts is None else next(starts)
                continue
            questions.append((node, word))
            node = node if word == EOS else self._after(node, word, grown)
            if len(grown) >= _NODES_IN_MEMORY:
                scores.append(score(questions, grown))
                grown, questions = {}, []
        return np.concatenate([*scores, score(questions, grown)])

    def _tokens(self, node: Node, word: int) -> list[int]:
        return self.vocabulary.tokens[word][node is not self._root]

    def _after(self, node: Node, word: int, grown: _Children) -> Node:
        if word == BOS:  # An end token would tell the network to forget, so the text just goes on.
            return self._last(node, _MOST_CONTEXT // 2) if node.depth > _MOST_CONTEXT else node
        for token in self._tokens(node, word):
            node = self.child(node, token, grown)
        return node

    def _last(self, node: Node, count: int) -> Node:
        """A new history of only the last ``count`` tokens."""
        kept = [own.token for own in islice(node.path(), count)]
        return reduce(lambda parent, token: Node(token, parent), reversed(kept), self._root)

    def _score(self, questions: list[_Question], grown: _Children) -> Floats:
        places: dict[Node, int] = {}
        steps = []
        for index, (node, word) in enumerate(questions):
            for token in self._tokens(node, word):
                steps.append((index, places.setdefault(node, len(places)), token))
                node = self.child(node, token, grown)
        question, place, token_of = np.array(steps, np.int64).reshape(-1, 3).T
        scores, row_of = np.zeros(len(steps)), np.empty(len(places), np.int64)
        for read, log_probs in self.tree.distributions(list(places)):
            row_of[read], own = np.arange(len(read)), np.isin(place, read)
            scores[own] = log_probs[row_of[place[own]], token_of[own]].cpu().numpy()
        return np.bincount(question, scores, len(questions))

    def _score_ends(self, questions: list[_Question], _: _Children) -> Floats:
        places: dict[Node, int] = {}
        asked = [places.setdefault(node, len(places)) for node, _ in questions]
        totals, opening = np.empty(len(places)), np.flatnonzero(self.opens_word)
        for read, log_probs in self.tree.distributions(list(places)):
            totals[read] = log_probs[:, opening].logsumexp(dim=1).cpu().numpy()
        return totals[np.array(asked, np.int64)]


def _questions(states: Branches, rows: Ints, words: Ints) -> Iterable[_Question]:
    return zip(map(states.nodes.__getitem__, rows.tolist()), words.tolist(), strict=True)
