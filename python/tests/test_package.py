import subprocess
import sys
import threading
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import terrace

DOUBLE = """
func.func @main(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %sum = stablehlo.add %x, %x : tensor<?x3xf32>
  return %sum : tensor<?x3xf32>
}"""

ADDRESS = """
func.func @main(%x: tensor<?xf32>) -> index {
  %buffer = bufferization.to_buffer %x read_only : tensor<?xf32> to memref<?xf32>
  %address = memref.extract_aligned_pointer_as_index %buffer : memref<?xf32> -> index
  return %address : index
}"""

X = np.arange(12, dtype=np.float32).reshape(4, 3)


def test_every_kind_of_source(tmp_path):
    path = tmp_path / "double.mlir"
    path.write_text(DOUBLE)
    for source in [DOUBLE, DOUBLE.encode(), path, str(path)]:
        np.testing.assert_array_equal(terrace.compile(source)(X), 2 * X)


def test_any_layout_gives_the_same():
    double = terrace.compile(DOUBLE)
    read_only = np.frombuffer(X.tobytes(), np.float32).reshape(4, 3)
    unaligned = np.frombuffer(b"?" + X.tobytes(), np.float32, offset=1).reshape(4, 3)
    broadcast = np.broadcast_to(X[1], (5, 3))
    for x in [np.asfortranarray(X), X[::-2], X[:0], X.astype(">f4"), read_only, unaligned, broadcast, X.tolist()]:
        np.testing.assert_array_equal(double(x), 2 * np.asarray(x))


def test_a_contiguous_input_is_not_copied():
    x = np.zeros(100, np.float32)[1:]
    x.flags.writeable = False
    assert terrace.compile(ADDRESS)(x) == x.ctypes.data


def test_results_and_scalars():
    swap = terrace.compile("func.func @f(%a: i8, %b: bf16) -> (bf16, i8) { return %b, %a : bf16, i8 }")
    b, a = swap(-3, 1.5)
    assert (a, a.dtype, b, b.dtype) == (-3, np.int8, 1.5, ml_dtypes.bfloat16)
    for wrong in [(300, 1.5), (0.5, 1.5)]:
        with pytest.raises(terrace.Error, match="input 0"):
            swap(*wrong)


def test_a_memref_is_written_only_if_it_may_be():
    fill = terrace.compile("""func.func @f(%x: f32, %out: memref<?xf32>) {
      linalg.fill ins(%x : f32) outs(%out : memref<?xf32>)
      return
    }""")
    out, kept = np.zeros(4, np.float32), np.frombuffer(bytes(8), np.float32)
    assert fill(7, out[::2]) is None and fill(7, kept) is None
    assert out.tolist() == [7, 0, 7, 0] and kept.tolist() == [0, 0]


def test_wrong_inputs_are_errors():
    double = terrace.compile(DOUBLE)
    for inputs, cause in [
        ((), "takes 1 inputs"),
        ((X.T,), "shapes differ"),
        ((X.astype(int),), "element types differ"),
    ]:
        with pytest.raises(terrace.Error, match=cause):
            double(*inputs)
    with pytest.raises(terrace.Error, match="object"):
        double(None)


def test_errors_have_their_places():
    checked = terrace.compile('func.func @f(%ok: i1) {\n  cf.assert %ok, "not so"\n  return\n}')
    with pytest.raises(terrace.Error) as caught:
        checked(False)
    assert caught.value.diagnostics == (terrace.Diagnostic("error", "not so", "<text>", 2, 3),)
    assert checked(True) is None
    for attempt, cause in [
        (lambda: terrace.compile("func.func @f() { arith.addii }"), "did you mean"),
        (lambda: terrace.compile("missing.mlir"), "cannot read"),
        (lambda: terrace.compile(DOUBLE, device="abacus"), "choose from cpu"),
        (lambda: terrace.opt(DOUBLE, "canonicalise"), "did you mean"),
    ]:
        with pytest.raises(terrace.Error, match=cause):
            attempt()


def test_opt():
    assert "linalg.generic" in terrace.opt(DOUBLE, "stablehlo-legalize-to-linalg")


def test_a_call_lets_other_threads_run():
    wait = terrace.compile("""func.func @f(%flags: memref<2xi32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %0 = memref.atomic_rmw assign %one, %flags[%c0] : (i32, memref<2xi32>) -> i32
      scf.while : () -> () {
        %answer = memref.atomic_rmw addi %zero, %flags[%c1] : (i32, memref<2xi32>) -> i32
        %waits = arith.cmpi eq, %answer, %zero : i32
        scf.condition(%waits)
      } do {
        scf.yield
      }
      return
    }""")
    flags = np.zeros(2, np.int32)
    caller = threading.Thread(target=wait, args=[flags])
    caller.start()
    while not flags[0]:
        pass
    flags[1] = 1
    caller.join()
    assert flags.tolist() == [1, 1]


def test_a_jax_export():
    jax = pytest.importorskip("jax")

    def model(weights, unused, x):
        return x @ weights["w"] + weights["b"], x.sum()

    weights = {"w": np.ones((3, 2), np.float32), "b": np.float32([1, 2])}
    rows = jax.ShapeDtypeStruct(jax.export.symbolic_shape("n, 3"), np.float32)
    exported = jax.export.export(jax.jit(model), platforms=["cuda", "cpu"])(weights, X, rows)
    for ours, theirs in zip(terrace.compile(exported)(weights, X, X), model(weights, X, X), strict=True):
        np.testing.assert_allclose(ours, theirs)


def test_the_command_line():
    command = [Path(sys.executable).with_name("terrace"), "run", "--input", "1x3xf32=1,2,3"]
    assert subprocess.run(command, input=DOUBLE, text=True, capture_output=True, check=True).stdout == "1x3xf32=2,4,6\n"
