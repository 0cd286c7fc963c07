// RUN: terrace run %s --entry moved --input 2x3xi32=1,2,3,4,5,6 | FileCheck %s --check-prefix=MOVED
// RUN: terrace run %s --entry moved --input 2x3xi32=1,2,3,4,5,6 -O0 | FileCheck %s --check-prefix=MOVED
// RUN: terrace run %s --entry moved --input 0x3xi32= | FileCheck %s --check-prefix=EMPTY
// RUN: terrace run %s --entry windows --input 5xi32=3,1,4,1,5 --input 2xi32=-1,2 | FileCheck %s --check-prefix=WINDOWS
// RUN: terrace run %s --entry windows --input 5xi32=3,1,4,1,5 --input 2xi32=-1,2 -O0 | FileCheck %s --check-prefix=WINDOWS
// RUN: not terrace run %s --entry sum --input 2xf32=1 --input 3xf32=1 2>&1 | FileCheck %s --check-prefix=UNEQUAL
// RUN: not terrace run %s --entry even --input 7xf32=1 2>&1 | FileCheck %s --check-prefix=ODD
// RUN: terrace run %s --entry bounded --input 4xi32=1,2,3,4 --input i32=3 | FileCheck %s --check-prefix=BOUNDED

// MOVED: 3x2xi32=1,2,3,4,5,6
// MOVED: 4x3xi32=4,5,6,1,2,3,1,2,3,4,5,6
// MOVED: 3x3xi32=14,32,0
// EMPTY: 3x0xi32=
// EMPTY: 0x3xi32=
// EMPTY: 3x1xi32=0,0,0
func.func @moved(%x: tensor<?x3xi32>) -> (tensor<3x?xi32>, tensor<?x3xi32>, tensor<3x?xi32>) {
  %rows = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?x3xi32>) -> tensor<i32>
  %count = stablehlo.reshape %rows : (tensor<i32>) -> tensor<1xi32>
  %three = stablehlo.constant dense<3> : tensor<1xi32>
  %shape = stablehlo.concatenate %three, %count, dim = 0 : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  %wide = stablehlo.dynamic_reshape %x, %shape : (tensor<?x3xi32>, tensor<2xi32>) -> tensor<3x?xi32>
  %turned = stablehlo.reverse %x, dims = [0] : tensor<?x3xi32>
  %both = stablehlo.concatenate %turned, %x, dim = 0 : (tensor<?x3xi32>, tensor<?x3xi32>) -> tensor<?x3xi32>
  %weights = stablehlo.constant dense<[[1, 2, 3], [0, 0, 0], [0, 0, 0]]> : tensor<3x3xi32>
  %product = stablehlo.dot_general %weights, %x, contracting_dims = [1] x [1] : (tensor<3x3xi32>, tensor<?x3xi32>) -> tensor<3x?xi32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %padded = stablehlo.pad %product, %zero, low = [0, 0], high = [0, 1], interior = [0, 0] : (tensor<3x?xi32>, tensor<i32>) -> tensor<3x?xi32>
  return %wide, %both, %padded : tensor<3x?xi32>, tensor<?x3xi32>, tensor<3x?xi32>
}

// WINDOWS: 5xi32=1,1,3,4,5
// WINDOWS: 10xi32=0,1,0,4,0,1,0,5,0,0
// WINDOWS: 2xi32=4,5
// WINDOWS: 2xi32=3,4
func.func @windows(%x: tensor<?xi32>, %edges: tensor<2xi32>) -> (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) {
  %sorted = "stablehlo.sort"(%x) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %less = stablehlo.compare LT, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<?xi32>) -> tensor<?xi32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<1xi32>
  %low = stablehlo.slice %edges [0:1] : (tensor<2xi32>) -> tensor<1xi32>
  %high = stablehlo.slice %edges [1:2] : (tensor<2xi32>) -> tensor<1xi32>
  %padded = stablehlo.dynamic_pad %x, %zero, %low, %high, %one : (tensor<?xi32>, tensor<i32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xi32>
  %pooled = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 3>, window_strides = array<i64: 2>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %greater = func.call @greater(%a, %b) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    stablehlo.return %greater : tensor<i32>
  }) : (tensor<?xi32>, tensor<i32>) -> tensor<?xi32>
  %gathered = "stablehlo.dynamic_gather"(%x, %edges, %one) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}>
    : (tensor<?xi32>, tensor<2xi32>, tensor<1xi32>) -> tensor<?xi32>
  return %sorted, %padded, %pooled, %gathered : tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>
}

func.func private @greater(%a: tensor<i32>, %b: tensor<i32>) -> tensor<i32> {
  %0 = stablehlo.maximum %a, %b : tensor<i32>
  return %0 : tensor<i32>
}

func.func @sum(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  // UNEQUAL: dynamic.mlir:[[@LINE+1]]:{{.*}} error: the sizes of the operands do not match
  %0 = stablehlo.add %x, %y : tensor<?xf32>
  return %0 : tensor<?xf32>
}

func.func @even(%x: tensor<?xf32>) {
  %size = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?xf32>) -> tensor<i32>
  %two = stablehlo.constant dense<2> : tensor<i32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %rest = stablehlo.remainder %size, %two : tensor<i32>
  %holds = stablehlo.compare EQ, %rest, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
  // ODD: dynamic.mlir:[[@LINE+1]]:{{.*}} error: 7 leaves 1
  stablehlo.custom_call @shape_assertion(%holds, %rest, %size) {error_message = "{1} leaves {0}", has_side_effect = true} : (tensor<i1>, tensor<i32>, tensor<i32>) -> ()
  return
}

// BOUNDED: 3xi32=2,4,6
func.func @bounded(%x: tensor<4xi32>, %size: tensor<i32>) -> tensor<?xi32, #stablehlo.bounds<4>> {
  %cut = stablehlo.set_dimension_size %x, %size, dim = 0 : (tensor<4xi32>, tensor<i32>) -> tensor<?xi32, #stablehlo.bounds<4>>
  %twice = stablehlo.add %cut, %cut : tensor<?xi32, #stablehlo.bounds<4>>
  return %twice : tensor<?xi32, #stablehlo.bounds<4>>
}
