// What is printed reads back the same, also where the usual syntax cannot say it.
// RUN: terrace opt %s | FileCheck %s
// RUN: terrace opt %s | terrace opt | FileCheck %s

// CHECK: (d0) -> (-9223372036854775808, d0 + -9223372036854775808, d0 + (d0 floordiv 2) * -9223372036854775808)
// CHECK: #stablehlo.conv<raw input_batch_dimension = 0, input_feature_dimension = 3, input_spatial_dimensions = [], kernel
module attributes {
  a.least = affine_map<(d0) -> (-1 - 9223372036854775807, d0 - 9223372036854775808, d0 + (d0 floordiv 2) * -9223372036854775808)>,
  b.layouts = #stablehlo.conv<raw input_feature_dimension = 3>
} {
  // CHECK: tosa.variable @total : tensor<2xi32> = dense<[1, 2]> : vector<2xi32>
  tosa.variable @total = dense<[1, 2]> : vector<2xi32>

  // CHECK: "llvm.func"
  "llvm.func"() <{function_type = !llvm.func<i32 (ui8)>, sym_name = "unsigned"}> ({}) : () -> ()

  // CHECK: llvm.func @declared(){{$}}
  llvm.func @declared() {}

  // CHECK: "linalg.sqrt"
  func.func @root_of_integers(%x: memref<2xi32>) {
    "linalg.sqrt"(%x, %x) <{operandSegmentSizes = array<i32: 1, 1>}> ({
    ^bb0(%a: i32, %b: i32):
      linalg.yield %a : i32
    }) : (memref<2xi32>, memref<2xi32>) -> ()
    return
  }

  // CHECK: %_1F_addr = spirv.mlir.addressof
  spirv.module Logical GLSL450 {
    spirv.GlobalVariable @"\1F" : !spirv.ptr<i32, Input>
    spirv.func @f() "None" {
      %0 = spirv.mlir.addressof @"\1F" : !spirv.ptr<i32, Input>
      spirv.Return
    }
  }
}
