// RUN: not terrace run %s 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: not terrace run %s --input 2xi32=1,2 2>&1 | FileCheck %s --check-prefix=TYPE
// RUN: not terrace run %s --input 3xf32=1 2>&1 | FileCheck %s --check-prefix=TYPE
// RUN: not terrace run %s --input 2xf32=1,2,3 2>&1 | FileCheck %s --check-prefix=INLINE
// RUN: not terrace run %s --input @absent.npy 2>&1 | FileCheck %s --check-prefix=FILE
// RUN: not terrace run absent.mlir 2>&1 | FileCheck %s --check-prefix=FILE
// RUN: not terrace run %s --entry mian 2>&1 | FileCheck %s --check-prefix=ENTRY
// RUN: not terrace run %s --pass-pipeline=csee 2>&1 | FileCheck %s --check-prefix=PASS
// RUN: not terrace run %s --entry unknown_call 2>&1 | FileCheck %s --check-prefix=LOWER
// RUN: not terrace run %s --entry undefined 2>&1 | FileCheck %s --check-prefix=UNDEFINED
// RUN: not terrace run %s --entry huge 2>&1 | FileCheck %s --check-prefix=HUGE
// RUN: not terrace run %s --entry wrong 2>&1 | FileCheck %s --check-prefix=WRONG

// INLINE: error: cannot read input 0, '2xf32=1,2,3'
// FILE: error: cannot read 'absent.
// ENTRY: error: the program defines no function @mian
// ENTRY: help: choose an --entry among: main,
// PASS: did you mean 'cse'?

// COUNT: errors.mlir:[[@LINE+2]]:1: error: @main takes 1 inputs (tensor<2xf32>), but is given 0
// TYPE: errors.mlir:[[@LINE+1]]:17: error: input 0 of @main
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  return %x : tensor<2xf32>
}

func.func @unknown_call() {
  // LOWER: errors.mlir:[[@LINE+2]]:3: error: failed to legalize 'stablehlo.custom_call': nothing is known of the custom call @mystery
  // LOWER: model.py:3:1: note: the op was made from this line
  stablehlo.custom_call @mystery() {has_side_effect = true} : () -> () loc("model.py":3:1)
  return
}

func.func private @nobody_defines_this()

func.func @undefined() {
  // UNDEFINED: errors.mlir:[[@LINE+1]]:3: error: {{.*}}@nobody_defines_this{{.*}} neither the program nor the runtime defines
  call @nobody_defines_this() : () -> ()
  return
}

func.func @wrong() {
  %x = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  // WRONG: errors.mlir:[[@LINE+1]]:3: error: check.expect_almost_eq_const failed: the values differ by more than 0.0001
  check.expect_almost_eq_const %x, dense<[1.0, 2.001]> : tensor<2xf32>
  return
}

func.func @huge() -> tensor<4611686018427387904xf32> {
  // HUGE: errors.mlir:[[@LINE+1]]:10: error: memref<4611686018427387904xf32> has more than 2^48 elements
  %all = stablehlo.iota dim = 0 : tensor<4611686018427387904xf32>
  return %all : tensor<4611686018427387904xf32>
}
