// RUN: terrace opt %s --convert-arith-to-spirv --convert-index-to-spirv --convert-math-to-spirv --convert-complex-to-spirv --convert-func-to-spirv --reconcile-unrealized-casts | FileCheck %s

// The default target has only 32-bit scalars.
// CHECK-LABEL: spirv.func @narrow(%arg0: i32, %arg1: i32) -> i32
// CHECK: %[[SUM:.*]] = spirv.IAdd %arg0, %arg1
// CHECK: %[[RAISED:.*]] = spirv.ShiftLeftLogical %[[SUM]], %cst24
// CHECK: spirv.ShiftRightArithmetic %[[RAISED]], %cst24
func.func @narrow(%x: i8, %y: i8) -> i8 {
  %0 = arith.addi %x, %y : i8
  return %0 : i8
}

// CHECK-LABEL: spirv.func @wide(%arg0: vector<2xi32>) -> vector<2xi32>
// CHECK: spirv.Constant dense<[0, 1]> : vector<2xi32>
// CHECK: spirv.IAddCarry
func.func @wide(%x: i64) -> i64 {
  %big = arith.constant 0x100000000 : i64
  %0 = arith.addi %x, %big : i64
  return %0 : i64
}

// CHECK-LABEL: spirv.func @booleans
// CHECK: spirv.LogicalNotEqual %arg0, %arg1
// CHECK: spirv.LogicalAnd
func.func @booleans(%p: i1, %q: i1) -> i1 {
  %0 = arith.subi %p, %q : i1
  %1 = arith.muli %0, %q : i1
  return %1 : i1
}

// CHECK-LABEL: spirv.func @parts(%arg0: vector<2xf32>, %arg1: i32) -> i1
// CHECK: spirv.CompositeExtract %arg0[1 : i32]
// CHECK: spirv.GL.Exp
// CHECK: spirv.Constant 32 : i32
// CHECK: spirv.ULessThan
func.func @parts(%z: complex<f32>, %i: index) -> i1 {
  %0 = complex.im %z : complex<f32>
  %1 = math.exp %0 : f32
  %bits = index.sizeof
  %2 = index.cmp ult(%i, %bits)
  return %2 : i1
}

module attributes {spirv.target_env = #spirv.target_env<
  #spirv.vce<v1.4, [Kernel, Int8, Float64], []>, #spirv.resource_limits<>>} {
  // CHECK-LABEL: spirv.func @opencl(%arg0: i8, %arg1: f64) -> f64
  // CHECK: spirv.IMul %arg0, %arg0 {no_signed_wrap} : i8
  // CHECK: spirv.CL.erf %arg1 : f64
  func.func @opencl(%x: i8, %y: f64) -> f64 {
    %0 = arith.muli %x, %x overflow<nsw> : i8
    %1 = math.erf %y : f64
    return %1 : f64
  }
}
