"""Batched generation against a word at a time: ``python -m benchmarks.generation``."""

import time
from typing import Annotated

import cyclopts
import torch

import asrlm
from asrlm.rnnlm.folder import load_network
from asrlm.rnnlm.network import Network
from asrlm.text.vocabulary import BOS, EOS
from benchmarks.timing import print_table, processor
from benchmarks.workspace import Workspace


@torch.inference_mode()
def plain(network: Network, sentences: int) -> int:
    """Draw a class and then a word in it, with ``nn.LSTMCell``. Return the number of words."""
    output, (_, first, members) = network.output, network.words.members
    cell = torch.nn.LSTMCell(network.lstm.input_size, network.lstm.hidden_size)
    cell.load_state_dict({n.removesuffix("_l0"): w for n, w in network.lstm.state_dict().items()})
    count = 0
    for _ in range(sentences):
        word, state = BOS, None
        while word != EOS:
            state = cell(network.embedding[word], state)
            head = torch.addmv(output.head_bias, output.head, state[0])
            own = int(torch.multinomial(head[: output.class_count].softmax(0), 1))
            candidates = torch.from_numpy(members[first[own] : first[own + 1]])
            rows = output.words[candidates]
            logits = torch.addmv(rows[:, -1], rows[:, :-1], head[output.class_count :])
            word, count = int(candidates[torch.multinomial(logits.softmax(0), 1)]), count + 1
    return count - sentences


def main(*, space: Annotated[Workspace, cyclopts.Parameter(name="*")] = Workspace()) -> None:
    folder = space.network("laptop")
    network, models = load_network(folder)[0], [asrlm.load_model(folder, "cpu")]

    def ours(sentences: int) -> int:
        text = asrlm.generate_text(models, asrlm.GenerateOptions(count=sentences))
        return sum(len(line.split()) for line in text)

    ours(10)
    speeds = []
    for way in (lambda: plain(network, 1000), lambda: ours(20_000)):
        started = time.perf_counter()
        speeds.append(round(way() / (time.perf_counter() - started)))
    print(processor(), end="\n\n")
    print_table(("plain words/s", "asrlm words/s", "speed-up"), [(*speeds, speeds[1] / speeds[0])])


if __name__ == "__main__":
    cyclopts.run(main)
