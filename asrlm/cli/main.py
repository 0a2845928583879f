"""The ``asrlm`` program."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter, UnusedCliTokensError

from asrlm.cli import classes, evaluate, generate, lattice, ngram, rescore, rnnlm, subword, text
from asrlm.cli.inputs import FAULTS
from asrlm.errors import InputError, require
from asrlm.progress import say

app = App(
    name="asrlm",
    help="Train language models for speech recognition, and rescore lattices with them.",
    default_parameter=Parameter(negative=(), show_default=lambda value: value or None),
    result_action="return_value",
)
command: Callable[..., None]
ngram_app = App(name="ngram", help="Back-off n-gram models.")
for command in (ngram.train, ngram.prune, ngram.mix, ngram.convert, ngram.info):
    ngram_app.command(command)
rnnlm_app = App(name="rnnlm", help="LSTM language models.")
for command in (rnnlm.train, rnnlm.export):
    rnnlm_app.command(command)
subword_app = App(name="subword", help="Subword units.")
for command in (subword.train, subword.apply, subword.join):
    subword_app.command(command)
lattice_app = App(name="lattice", help="Convert, prune, measure and draw lattices and lists.")
for command in (
    lattice.convert,
    lattice.nbest,
    lattice.prune,
    lattice.oracle,
    lattice.grid,
    lattice.info,
    lattice.draw,
):
    lattice_app.command(command)
for command in (
    text.normalize,
    text.lexicon,
    subword_app,
    ngram_app,
    classes.cluster,
    rnnlm_app,
    evaluate.ppl,
    evaluate.score,
    rescore.tune,
    rescore.rescore,
    lattice.combine,
    evaluate.wer,
    lattice_app,
    generate.generate,
    generate.predict,
    generate.selector,
):
    app.command(command)


def run(arguments: list[str]) -> int:
    """Run a command and return its exit status. A user's mistake gets one message."""
    FAULTS.clear()
    try:
        app(arguments, exit_on_error=False, print_error=False)
        require(
            not FAULTS,
            f"{len(FAULTS):,} of the lattices had a fault, named above. The result has every "
            "utterance, but no words for any whose lattice is damaged.",
        )
    except UnusedCliTokensError as error:
        say(
            f"error: no option takes {' '.join(error.unused_tokens or ())}. Repeat an option for "
            "each of its values, as in --weight 1 --weight 3.\nSee the command's --help."
        )
        return 2
    except CycloptsError as error:
        say(f"error: {error}\nSee the command's --help.")
        return 2
    except InputError as error:
        say(f"error: {error}")
        return 1
    except MemoryError:
        say(
            "error: the memory ran out. Give less input at a time, or see --help for smaller sizes."
        )
        return 1
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    return 0


def main() -> NoReturn:
    # NumPy's BLAS has nothing to do here, and its idle threads would spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(1_000_000)  # Imports make many objects and no garbage.
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that drafts are cleared away.
    status = run(sys.argv[1:])
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)  # Every file is closed, and unloading the libraries only takes time.
