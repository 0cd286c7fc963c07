// RUN: terrace opt %s --canonicalize | FileCheck %s
// RUN: terrace opt %s --sccp | FileCheck %s

// A constant of `llvm` stands for its attribute at the width of its result.
// CHECK-DAG: dense<[-1, 1, 42]> : vector<3xi16>
// CHECK-DAG: arith.constant 41 : i16
func.func @f() -> (vector<3xi16>, i16) {
  %a = llvm.mlir.constant(-1 : i8) : i16
  %b = llvm.mlir.constant(true) : i16
  %c = llvm.mlir.constant(42 : index) : i16
  %all = vector.from_elements %a, %b, %c : vector<3xi16>
  %sum = arith.addi %a, %c : i16
  return %all, %sum : vector<3xi16>, i16
}
