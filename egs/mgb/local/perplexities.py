"""Print the OOV rate and perplexity of each model that run.sh trained in the folder given."""

import math
import sys
from pathlib import Path

import asrlm

NOTE = """
Perplexity is per word. A model scores each of its OOVs as one <unk>, which is far cheaper than
spelling it, so the middle column cannot be compared between models whose OOV rates differ.
The last can: it counts only the {:.0%} of words that every model knows."""


def main(exp: Path) -> None:
    sentences = (exp / "data/test.txt").read_text(encoding="utf-8").splitlines()
    scored = {}
    for family, file in (("ngram", "lm.arpa.gz"), ("rnnlm", "")):
        for units in ("word", "subword", "char"):
            model = asrlm.load_model(exp / family / units / file)
            # Mixed with itself, a subword model pays for each word's end within that word.
            found = asrlm.score_sentences(sentences, [model] * (1 + (units == "subword")))
            pairs = (zip(own.log_probs, own.known, strict=True) for own in found)
            scored[f"{units} {family}"] = [pair for own in pairs for pair in own]

    shared = [all(known for _, known in row) for row in zip(*scored.values(), strict=True)]
    words = len(shared) - len(sentences)
    print(f"{'model':<15}{'OOVs':>8}{'perplexity':>12}{'shared words':>14}")
    for name, pairs in scored.items():
        oovs = sum(not known for _, known in pairs) / words
        whole = math.exp(-sum(score for score, _ in pairs) / len(pairs))
        common = sum(score for (score, _), kept in zip(pairs, shared, strict=True) if kept)
        print(f"{name:<15}{oovs:>8.2%}{whole:>12.0f}{math.exp(-common / sum(shared)):>14.0f}")
    print(NOTE.format((sum(shared) - len(sentences)) / words))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
