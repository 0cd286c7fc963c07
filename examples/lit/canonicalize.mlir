// RUN: mlir-opt %s -split-input-file -canonicalize -cse | FileCheck %s

// CHECK-LABEL: func @sum_of_constants
//  CHECK-SAME:   (%[[X:.*]]: i32)
//       CHECK:   %[[C:.*]] = arith.constant 5 : i32
//       CHECK:   %[[SUM:.*]] = arith.addi %[[X]], %[[C]]
//       CHECK:   return %[[SUM]]
func.func @sum_of_constants(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %partial = arith.addi %x, %two : i32
  %sum = arith.addi %partial, %three : i32
  return %sum : i32
}

// -----

// CHECK-LABEL: func @loop_of_one_trip
//   CHECK-NOT:   scf.for
//       CHECK:   arith.mulf %arg0, %arg0
func.func @loop_of_one_trip(%x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %result = scf.for %i = %c0 to %c1 step %c1 iter_args(%value = %x) -> f32 {
    %square = arith.mulf %value, %value : f32
    scf.yield %square : f32
  }
  return %result : f32
}
