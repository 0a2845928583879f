"""The error that users see."""

from collections.abc import Sequence


class InputError(Exception):
    """A mistake in the user's files or options. The message says where, what, and what to do."""


def require(condition: object, message: str) -> None:
    """Refuse the input with ``message`` unless ``condition`` holds."""
    if not condition:
        raise InputError(message)


def examples(names: Sequence[str]) -> str:
    """The first few of ``names``, for a message."""
    return ", ".join(names[:5]) + (", ..." if len(names) > 5 else "")
