"""How failures are told."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from . import _native


class Diagnostic(NamedTuple):
    """One statement of an error. Its severity is "error" or "note", and it may have no place."""

    severity: str
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None


class Error(Exception):
    """Why something failed. It prints as the command line would show it."""

    def __init__(self, text: str, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__(text)
        self.diagnostics = tuple(diagnostics)


def refusal(message: str) -> Error:
    return Error(f"error: {message}", [Diagnostic("error", message)])


@contextmanager
def reporting() -> Iterator[None]:
    try:
        yield
    except _native.Failure as failure:
        text, diagnostics = failure.args
        raise Error(text, [Diagnostic(*fields) for fields in diagnostics]) from None
