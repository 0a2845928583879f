"""WER against time as the beam widens, for asrlm and Kaldi: ``python -m benchmarks.beams``."""

from pathlib import Path
from typing import Annotated

import cyclopts
from matplotlib import pyplot, ticker

import asrlm
from benchmarks.kaldi import Kaldi
from benchmarks.quality import wer
from benchmarks.rescoring import rescore
from benchmarks.timing import print_table, processor, run
from benchmarks.workspace import Workspace

OUR_BEAMS, KALDI_BEAMS = (0.5, 1, 2, 3, 4, 6), (0.5, 1, 2, 4, 6)


def main(
    *,
    space: Annotated[Workspace, cyclopts.Parameter(name="*")] = Workspace(),
    install_kaldi: bool = False,
    picture: Path = Path("docs/beams.png"),
) -> None:
    """Print the points and draw them."""
    kaldi = Kaldi(space, install_kaldi)
    network, lattices, out = space.network("aalto-unigram"), space.lattices(), space.work / "out"
    points = []
    run(rescore(network, lattices, out))  # The first run may compile.
    for beam in OUR_BEAMS:
        seconds = run(rescore(network, lattices, out, "--beam", beam)).cpu
        points.append(("asrlm", beam, seconds, wer(asrlm.read_transcripts(out))))
    for beam in KALDI_BEAMS:
        command = kaldi.rescore_with_rnnlm(network, lattices, out, f"--lattice-compose-beam={beam}")
        points.append(("Kaldi", beam, run(command).cpu, wer(kaldi.best_paths(out))))
    print_table(("tool", "beam", "CPU s", "WER"), points)

    figure, axes = pyplot.subplots(figsize=(7, 4), layout="constrained")
    for tool in ("asrlm", "Kaldi"):
        own = [point[1:] for point in points if point[0] == tool]
        axes.plot(*list(zip(*own, strict=True))[1:], "o-", label=tool)
        for beam, *place in own:
            axes.annotate(f"{beam:g}", place, xytext=(4, 5), textcoords="offset points")
    axes.set(xscale="log", xlabel="CPU seconds, whole process", ylabel="WER %")
    axes.set_xticks([1, 2, 5, 10, 20, 50, 100])
    axes.xaxis.set_major_formatter(ticker.ScalarFormatter())
    axes.set_title(f"Each point is labelled with its beam\n{processor()}", fontsize="medium")
    axes.legend()
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    cyclopts.run(main)
