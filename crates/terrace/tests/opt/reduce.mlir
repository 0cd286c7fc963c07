// RUN: terrace reduce %s --test %S/Inputs/divides | FileCheck %s
// CHECK-NOT: @other
// CHECK: func @main
// CHECK-NOT: {{call|muli|addi}}
// CHECK: arith.divsi
// CHECK-NOT: {{call|muli|addi}}

// RUN: not terrace reduce %S/advice.mlir --test %S/Inputs/divides 2>&1 | FileCheck %s --check-prefix=USELESS
// USELESS: as on an empty module

func.func @other(%x: i32) -> i32 {
  %square = arith.muli %x, %x : i32
  return %square : i32
}

func.func @main(%x: i32, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = call @other(%x) : (i32) -> i32
  %end = scf.for %i = %c0 to %n step %c1 iter_args(%value = %start) -> i32 {
    %sum = arith.addi %value, %x : i32
    %quotient = arith.divsi %sum, %x : i32
    %product = arith.muli %quotient, %sum : i32
    scf.yield %product : i32
  }
  return %end : i32
}
