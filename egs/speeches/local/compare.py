"""Print how well each model in the folder given predicts the words of the test texts."""

import sys
from pathlib import Path

import asrlm


def main(exp: Path) -> None:
    test = asrlm.read_corpus(exp / "data/test.txt")
    paths = {path.parent.name: path for path in sorted(exp.glob("ngram/*/lm.arpa.gz"))}
    paths |= {name: exp / name for name in ("lstm", "bidirectional")}
    print(f"{'model':<22}{'top-1':>7}{'top-5':>7}  perplexity")
    for name, path in paths.items():
        models, context = [asrlm.load_model(path)], name == "lstm"
        hits, figure = asrlm.measure_accuracy(test, models, context=context), "unnormalised"
        if models[0].gives_probabilities:
            result, _ = asrlm.measure_perplexity(test, models, context=context)
            figure = f"{result.perplexity:.1f}" + " (pseudo)" * result.pseudo
        print(f"{name:<22}{hits.top1:>7.1%}{hits.top5:>7.1%}  {figure}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
