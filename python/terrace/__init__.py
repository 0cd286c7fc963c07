"""MLIR, rebuilt in Rust: compiles and runs StableHLO, TOSA and the core dialects."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

from . import _native
from ._errors import Diagnostic, Error, refusal, reporting

__all__ = ["Diagnostic", "Error", "Program", "compile", "opt"]


@runtime_checkable
class _Exported(Protocol):
    """What is needed of a `jax.export.Exported`."""

    @property
    def mlir_module_serialized(self) -> bytes: ...
    @property
    def module_kept_var_idx(self) -> Sequence[int]: ...
    @property
    def platforms(self) -> Sequence[str]: ...
    @property
    def in_tree(self) -> Any: ...


_Source: TypeAlias = str | bytes | bytearray | memoryview | os.PathLike[str] | _Exported


class Program:
    """Machine code for one entry, as `compile` makes it. Several threads may call it at once."""

    def __init__(
        self, native: _native.Program, flatten: Callable[[tuple[Any, ...], dict[str, Any]], list[Any]]
    ) -> None:
        self._native = native
        self._flatten = flatten
        self._elements = dict(enumerate(native.elements()))

    def __call__(self, *inputs: Any, **named: Any) -> Any:
        """Returns one array for one result, a tuple for several, and None for none.

        A contiguous input is not copied. What the program writes to a memref argument reaches a writable array.
        """
        # Imported here, so that the command line starts without NumPy.
        from ._arrays import adopted, as_array, described

        values = self._flatten(inputs, named)
        arrays = [as_array(value, self._elements.get(index), index) for index, value in enumerate(values)]
        with reporting():
            results = [adopted(result) for result in self._native.call([described(array) for array in arrays])]
        return results[0] if len(results) == 1 else tuple(results) or None


def compile(source: _Source, entry: str | None = None, device: str = "cpu", *, threads: int | None = None) -> Program:
    """Compiles text, bytes, a path or a `jax.export.Exported` for "cpu", "cuda", "vulkan" or "gpu-sim".

    The entry is `main`, or else the only public function.
    """
    chosen = {"entry": entry, "device": device, "threads": threads}
    with reporting():
        native = _native.Program(*_read(source), [(name, str(it)) for name, it in chosen.items() if it is not None])
    return Program(native, _as_jax_passes(source, device) if isinstance(source, _Exported) else _in_order)


def opt(source: _Source, pipeline: str) -> str:
    """Runs a pipeline, such as "inline,canonicalize", and returns the module's text."""
    with reporting():
        return _native.opt(*_read(source), pipeline)


def _read(source: _Source) -> tuple[str, bytes]:
    """The name for diagnostics, and the contents. A string is a path if it is one line that no MLIR could be."""
    if isinstance(source, _Exported):
        return "<jax>", bytes(source.mlir_module_serialized)
    if isinstance(source, bytes | bytearray | memoryview):
        return "<bytes>", bytes(source)
    if (
        isinstance(source, str)
        and (not source.strip() or not set(source).isdisjoint("\n{%@"))
        and not os.path.isfile(source)
    ):
        return "<text>", source.encode(errors="surrogatepass")
    if not isinstance(source, str | os.PathLike):
        raise refusal(f"a source is text, bytes, a path or a jax.export.Exported, not {type(source).__name__}")
    try:
        return os.fspath(source), Path(source).read_bytes()
    except (OSError, ValueError) as cause:
        raise refusal(f"cannot read '{os.fspath(source)}': {cause}") from None


def _in_order(inputs: tuple[Any, ...], named: dict[str, Any]) -> list[Any]:
    if named:
        raise refusal("inputs are given by position")
    return list(inputs)


def _as_jax_passes(exported: _Exported, device: str) -> Callable[[tuple[Any, ...], dict[str, Any]], list[Any]]:
    """JAX flattens the arguments and drops the unused ones. A module for several platforms is first told its own."""
    platforms, tree, kept = list(exported.platforms), exported.in_tree, exported.module_kept_var_idx
    platform = [platforms.index(device) if device in platforms else 0] if len(platforms) > 1 else []

    def flatten(inputs: tuple[Any, ...], named: dict[str, Any]) -> list[Any]:
        try:
            leaves = tree.flatten_up_to((inputs, named))
        except (TypeError, ValueError) as cause:
            if named or len(inputs) != tree.num_leaves:
                raise refusal(f"the inputs are not those that the function was exported with: {cause}") from None
            leaves = inputs
        return [*platform, *(leaves[index] for index in kept)]

    return flatten
