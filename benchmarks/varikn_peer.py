"""One run of VariKN: ``python -m benchmarks.varikn_peer TEXT ARPA GROW PRUNE [CUTOFF...]``."""

import sys

import varikn


def main(text: str, arpa: str, grow: str, prune: str, *cutoffs: str) -> None:
    trainer = varikn.VarigramTrainer(True)  # Three discounts an order, as in modified Kneser-Ney.
    trainer.set_datacost_scale(float(grow))
    trainer.set_datacost_scale2(float(prune))
    trainer.initialize(text, 0, 0, -1, "", "<s>", False)
    if cutoffs:
        trainer.set_cutoffs(list(map(int, cutoffs)))
    trainer.grow(1)
    trainer.write_file(arpa, True)


if __name__ == "__main__":
    main(*sys.argv[1:])
