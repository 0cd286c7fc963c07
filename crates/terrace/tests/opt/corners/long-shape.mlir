// RUN: not terrace opt %s --shape-legalize-to-stablehlo 2>&1 | FileCheck %s

// CHECK: a shape has at most 1024 extents, not 4294967296
func.func @f(%a: tensor<4xindex>, %b: tensor<4294967296xindex>) -> tensor<4294967296xindex> {
  %0 = shape.broadcast %a, %b : tensor<4xindex>, tensor<4294967296xindex> -> tensor<4294967296xindex>
  return %0 : tensor<4294967296xindex>
}
