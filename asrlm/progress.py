"""Messages and progress, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def say(message: str) -> None:
    """Tell the user something that is not a result."""
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress_bar(title: str, shown: bool = True) -> Iterator[Callable[[float, str], None]]:
    """Give a function that shows the share done and a remark. Logs are spared the bar."""
    from rich.console import Console
    from rich.progress import Progress, TextColumn

    columns = (*Progress.get_default_columns(), TextColumn("{task.fields[remark]}", markup=False))
    hidden = not (shown and sys.stderr.isatty())
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=hidden) as bar:
        task = bar.add_task(title, total=1, remark="")
        yield lambda done, remark: bar.update(task, completed=done, remark=remark)
