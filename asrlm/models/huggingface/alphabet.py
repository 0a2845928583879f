"""A transformer one token at a time, for spelling words that are not given."""

from collections.abc import Sequence

import numpy as np

from asrlm.arrays import Ints
from asrlm.models.alphabet import Alphabet
from asrlm.models.huggingface.model import Branches, HuggingFaceModel


def token_alphabet(model: HuggingFaceModel) -> Alphabet:
    """A line's end counts as a sentence's, since the end token comes only after whole texts."""
    tokenizer, size = model.tokenizer, len(model.tokenizer)

    def advance(states: Branches, rows: Ints, tokens: Ints) -> Branches:
        pairs = zip(rows.tolist(), tokens.tolist(), strict=True)
        return Branches([model.child(states.nodes[row], t, states.grown) for row, t in pairs], {})

    def text(tokens: Sequence[int]) -> str:
        return "".join(tokenizer.decode(tokens, clean_up_tokenization_spaces=False).split())

    def is_fresh(states: Branches) -> list[bool]:
        return [node.parent is None for node in states.nodes]

    stops = np.array(["\n" in own for own in model.token_texts])
    stops[tokenizer.eos_token_id] = True
    special = [token for token, own in tokenizer.added_tokens_decoder.items() if own.special]
    barred = np.isin(np.arange(size), special) & ~stops
    return Alphabet(advance, text, stops, barred, model.opens_word | stops, None, is_fresh)
