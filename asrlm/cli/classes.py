"""The command that makes word classes."""

from typing import Annotated

from cyclopts import Parameter

from asrlm.classes.options import ClusterOptions
from asrlm.cli.common import Output, Texts, Threads
from asrlm.cli.inputs import protect_inputs
from asrlm.parallel import use_threads


def cluster(
    text: Texts,
    /,
    *,
    options: Annotated[ClusterOptions, Parameter(name="*")] = ClusterOptions(),
    output: Output = None,
    threads: Threads = None,
) -> None:
    """Group words by exchange clustering, and write lines of `word class-id`."""
    from asrlm import cluster_words, read_corpus, write_classes

    use_threads(threads)
    protect_inputs(output, *text)
    write_classes(cluster_words(read_corpus(*text), options), output)
