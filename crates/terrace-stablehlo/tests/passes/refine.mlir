// RUN: terrace opt %s --stablehlo-refine-arguments='types=tensor<6x4xf32>' --stablehlo-refine-shapes --stablehlo-canonicalize-dynamism | FileCheck %s
// RUN: not terrace opt %s --stablehlo-refine-arguments='types=tensor<1x4xf32>' --stablehlo-refine-shapes 2>&1 | FileCheck %s --check-prefix=SHORT
// RUN: not terrace opt %s --stablehlo-refine-arguments='types=tensor<6x5xf32>' 2>&1 | FileCheck %s --check-prefix=WIDE
// RUN: terrace run %s --pass-pipeline='stablehlo-refine-arguments{types=tensor<2x4xf32>}' --input 2x4xf32=1 | FileCheck %s --check-prefix=VALUES

// CHECK: func.func @main(%arg0: tensor<6x4xf32>) -> tensor<6x6xf32>
// CHECK-NOT: ?
// CHECK: stablehlo.iota dim = 0 : tensor<6x4xf32>
// CHECK-NOT: ?
// SHORT: fails: 1 rows are too few
// WIDE: tensor<6x5xf32> is not a static form of tensor<?x4xf32>
// VALUES: 2x2xf32=4{{.*}},8{{.*}},8{{.*}},16
func.func @main(%x: tensor<?x4xf32>) -> tensor<?x?xf32> {
  %rows = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?x4xf32>) -> tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %holds = stablehlo.compare GT, %rows, %one : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%holds, %rows) {error_message = "{0} rows are too few", has_side_effect = true} : (tensor<i1>, tensor<i32>) -> ()
  %0 = call @numbered(%rows, %x) : (tensor<i32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  %1 = stablehlo.dot_general %0, %0, contracting_dims = [1] x [1] : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

func.func private @numbered(%rows: tensor<i32>, %x: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %first = stablehlo.reshape %rows : (tensor<i32>) -> tensor<1xi32>
  %four = stablehlo.constant dense<4> : tensor<1xi32>
  %shape = stablehlo.concatenate %first, %four, dim = 0 : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  %numbers = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<2xi32>) -> tensor<?x4xf32>
  %sum = stablehlo.add %x, %numbers : tensor<?x4xf32>
  return %sum : tensor<?x4xf32>
}
