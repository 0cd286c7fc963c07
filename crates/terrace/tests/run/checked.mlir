// RUN: terrace run %s --checked -e element --input 3xi32=5,6,7 --input i64=2 | FileCheck %s --check-prefix=FINE
// RUN: not terrace run %s --checked -e element --input 3xi32=5,6,7 --input i64=3 2>&1 | FileCheck %s --check-prefix=ELEMENT
// RUN: not terrace run %s --checked -e element --input 3xi32=5,6,7 --input i64=-1 2>&1 | FileCheck %s --check-prefix=ELEMENT
// RUN: terrace run %s --pass-pipeline=symbol-privatize -e element --input 1xi32=7 --input i64=0 | FileCheck %s --check-prefix=FINE
// FINE: i32=7
// ELEMENT: :[[@LINE+2]]:{{.*}} error: the access is out of bounds
func.func @element(%x: tensor<?xi32>, %at: index) -> i32 {
  %element = tensor.extract %x[%at] : tensor<?xi32>
  return %element : i32
}

// RUN: terrace run %s --checked -e divide --input i32=-7 --input i32=-1 | FileCheck %s --check-prefix=FINE
// RUN: not terrace run %s --checked -e divide --input i32=1 --input i32=0 2>&1 | FileCheck %s --check-prefix=ZERO
// RUN: not terrace run %s --checked -e divide --input i32=-2147483648 --input i32=-1 2>&1 | FileCheck %s --check-prefix=LEAST
// ZERO: :[[@LINE+3]]:{{.*}} error: the divisor is zero
// LEAST: which overflows
func.func @divide(%x: i32, %y: i32) -> i32 {
  %quotient = arith.divsi %x, %y : i32
  return %quotient : i32
}

// RUN: terrace run %s --checked -e add --input 1xi32=3 --input 1xi32=4 | FileCheck %s --check-prefix=FINE
// RUN: not terrace run %s --checked -e add --input 2xi32=3 --input 1xi32=4 2>&1 | FileCheck %s --check-prefix=SIZES
// SIZES: :[[@LINE+2]]:{{.*}} error: the dynamic sizes do not match
func.func @add(%x: tensor<?xi32>, %y: tensor<?xi32>) -> tensor<?xi32> {
  %sum = arith.addi %x, %y : tensor<?xi32>
  return %sum : tensor<?xi32>
}

// RUN: terrace run %s --checked -e slice --input 3xi32=7 --input i64=1 | FileCheck %s --check-prefix=FINE
// RUN: not terrace run %s --checked -e slice --input 3xi32=7 --input i64=2 2>&1 | FileCheck %s --check-prefix=SLICE
// SLICE: :[[@LINE+2]]:{{.*}} error: the slice is out of bounds
func.func @slice(%x: tensor<?xi32>, %at: index) -> tensor<2xi32> {
  %slice = tensor.extract_slice %x[%at] [2] [1] : tensor<?xi32> to tensor<2xi32>
  return %slice : tensor<2xi32>
}

// RUN: terrace run %s --checked -e lanes --input 3xi32=7 --input i64=3 | FileCheck %s --check-prefix=FINE
// RUN: not terrace run %s --checked -e lanes --input 3xi32=7 --input i64=4 2>&1 | FileCheck %s --check-prefix=LANES
// LANES: :[[@LINE+5]]:{{.*}} error: the access is out of bounds
func.func @lanes(%x: memref<?xi32>, %count: index) -> i32 {
  %c0 = arith.constant 0 : index
  %zeros = arith.constant dense<0> : vector<8xi32>
  %mask = vector.create_mask %count : vector<8xi1>
  %row = vector.maskedload %x[%c0], %mask, %zeros : memref<?xi32>, vector<8xi1>, vector<8xi32> into vector<8xi32>
  %greatest = vector.reduction <maxsi>, %row : vector<8xi32> into i32
  return %greatest : i32
}
