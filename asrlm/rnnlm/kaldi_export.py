"""An RNNLM as Kaldi's ``rnnlm`` programs take it.

Kaldi scores a word by the product of the network's output and the word's row in one matrix, which
also supplies the input. So the rows are widened to serve both ends:

    row     [ embedding | class weights | class bias + log P(word | class) | -1    ]
    output  [ zeros     | h             | 1                                | log Z ]
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from torch import Tensor

from asrlm.arrays import Floats, Ints
from asrlm.errors import require
from asrlm.files import PathLike, read_bytes, write_together
from asrlm.kaldi import matrices
from asrlm.kaldi.symbols import read_symbols
from asrlm.parallel import slices
from asrlm.rnnlm.folder import load_network
from asrlm.rnnlm.network import Network
from asrlm.text.vocabulary import BOS, EOS, UNK

_BREAK = "<brk>"
_NEVER = -1e4


def export_to_kaldi(
    model: PathLike, words: PathLike, folder: PathLike, overwrite: bool = False
) -> None:
    """Write the RNNLM in ``model`` for Kaldi, with the word ids of the symbol table ``words``."""
    network, _ = load_network(Path(model))
    units = network.words.vocabulary.units
    require(units.are_words, f"Kaldi cannot split words into the {units} units of {model}.")
    require(network.direction == "forward", f"Kaldi runs only forward models, and {model} is none.")
    require(
        network.softmax != "class",
        f"Kaldi cannot run {model}, whose softmax predicts within classes. "
        "Train with `--softmax class-unigram` or `--softmax full`.",
    )
    require(
        overwrite or not (Path(folder) / "final.raw").exists(),
        f"{folder} already holds a model. --overwrite replaces it.",
    )
    symbols = read_symbols(words)
    bos, eos = symbols.ids(["<s>", "</s>"], "Kaldi's RNNLMs need the sentence marks")
    brk = len(symbols.word_of)
    require(max(symbols.word_of) < brk, f"{words} skips ids, which Kaldi's RNNLMs do not allow.")
    ids = network.words.vocabulary.ids([*map(symbols.word_of.__getitem__, range(brk)), _BREAK])
    require(
        (ids > EOS).any(),
        f"{model} knows none of the words in {words}. Check their language and case.",
    )
    # Kaldi's scripts compare this table with the decoder's, after dropping its last line.
    table = read_bytes(words).rstrip(b"\n") + f"\n{_BREAK} {brk}\n".encode()
    symbol_options = f"--bos-symbol={bos} --eos-symbol={eos} --brk-symbol={brk}\n"
    write_together(
        Path(folder),
        {
            "final.raw": [_raw_network(network)],
            "word_embedding.final.mat": _word_matrix(network, ids),
            "special_symbol_opts.txt": [symbol_options.encode()],
            "config/words.txt": [table],
        },
    )


def _word_matrix(network: Network, ids: Ints) -> Iterator[bytes]:
    embedding, head, bias = map(
        _array, (network.embedding, network.output.head, network.output.head_bias)
    )
    class_of = network.words.class_of
    constant = bias[class_of] + np.log(network.words.share_of_class)
    constant[UNK] -= network.words.unknown_penalty
    constant[BOS] = _NEVER
    yield matrices.BINARY + matrices.matrix_header(len(ids), _width(network))
    for part in slices(0, len(ids), 1 << 12):
        own = ids[part]
        columns = (embedding[own], head[class_of[own]], constant[own], np.full(len(own), -1))
        yield np.column_stack(columns).astype("<f4").tobytes()


def _raw_network(network: Network) -> bytes:
    embedding, cells = network.lstm.input_size, network.lstm.hidden_size
    from_input, recurrent, input_bias, recurrent_bias = map(_array, network.lstm.parameters())
    output = network.output
    components = {
        "gates": matrices.affine_component(
            np.hstack([from_input, recurrent]), input_bias + recurrent_bias
        ),
        "lstm": matrices.lstm_component(cells),
        "logits": matrices.affine_component(_array(output.head), _array(output.head_bias)),
        "log_probs": matrices.log_softmax_component(output.class_count),
    }
    inputs = {
        "gates": "Append(x, IfDefined(Offset(h, -1)))",
        "lstm": "Append(gates, IfDefined(Offset(c, -1)))",
        "logits": "h",
        "log_probs": "logits",
    }
    parts = [("x", "input", 0, embedding), ("c", "lstm", 0, cells), ("h", "lstm", cells, cells)]
    parts += [("logit0", "logits", 0, 1), ("log_prob0", "log_probs", 0, 1)]
    log_z = "Sum(logit0, Scale(-1, log_prob0))"
    nodes = [
        f"input-node name=input dim={_width(network)}",
        *(f"component-node name={name} component={name} input={inputs[name]}" for name in inputs),
        *("dim-range-node name={} input-node={} dim-offset={} dim={}".format(*p) for p in parts),
        f"output-node name=output input=Append(Scale(0, x), h, Const(1, 1), {log_z})",
    ]
    return matrices.raw_network(nodes, components)


def _width(network: Network) -> int:
    return network.lstm.input_size + network.lstm.hidden_size + 2


def _array(weights: Tensor) -> Floats:
    return weights.detach().numpy()
