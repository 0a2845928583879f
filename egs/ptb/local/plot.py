"""Draw perplexity against size: ``plot.py TABLE PICTURE``."""

import sys
from pathlib import Path

from matplotlib import pyplot, ticker

LABELS = {
    "entropy": "ngram prune",
    "to-size": "ngram train --max-ngrams",
    "grown": "ngram train --grow --max-ngrams",
}


def main(table: str, picture: str) -> None:
    rows = [line.split() for line in Path(table).read_text().splitlines()]
    figure, axes = pyplot.subplots(figsize=(7, 4), layout="constrained")
    for method, label in LABELS.items():
        sizes, perplexities = (
            [float(r[column]) for r in rows if r[0] == method] for column in (1, 2)
        )
        axes.plot(sizes, perplexities, "o-", label=label)
    axes.set(xscale="log", xlabel="n-grams", ylabel="test perplexity", xticks=sizes)
    axes.xaxis.set(major_formatter=ticker.EngFormatter(sep=""), minor_locator=ticker.NullLocator())
    axes.legend()
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    main(*sys.argv[1:])
