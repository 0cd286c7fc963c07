// RUN: terrace opt %s --convert-vector-to-spirv --convert-tensor-to-spirv --convert-scf-to-spirv --convert-cf-to-spirv --convert-ub-to-spirv --reconcile-unrealized-casts | FileCheck %s

// CHECK-LABEL: spirv.func @sum
// CHECK: %[[SUM:.*]] = spirv.mlir.loop -> f32 {
// CHECK: ^bb1(%[[I:.*]]: i32, %[[SO_FAR:.*]]: f32):
// CHECK: spirv.SLessThan %[[I]], %arg0
// CHECK: spirv.Variable init
// CHECK: spirv.mlir.merge %[[SO_FAR]] : f32
// CHECK: spirv.ReturnValue %[[SUM]]
func.func @sum(%n: index, %start: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %table = arith.constant dense<[1.0, 2.0, 4.0]> : tensor<3xf32>
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %start) -> f32 {
    %term = tensor.extract %table[%i] : tensor<3xf32>
    %next = arith.addf %so_far, %term : f32
    scf.yield %next : f32
  }
  return %0 : f32
}

// CHECK-LABEL: spirv.func @lanes(%arg0: vector<4xf32>, %arg1: f32, %arg2: i1) -> vector<2xf32>
// CHECK: spirv.VectorShuffle [1 : i32, 2 : i32]
// CHECK: spirv.BranchConditional %arg2
// CHECK: spirv.CompositeConstruct %arg1, %arg1
// CHECK: spirv.Unreachable
func.func @lanes(%v: vector<4xf32>, %single: vector<1xf32>, %c: i1) -> vector<2xf32> {
  %middle = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  cf.cond_br %c, ^end(%middle : vector<2xf32>), ^other
^other:
  %twice = vector.broadcast %single : vector<1xf32> to vector<2xf32>
  cf.cond_br %c, ^never, ^end(%twice : vector<2xf32>)
^never:
  ub.unreachable
^end(%result: vector<2xf32>):
  return %result : vector<2xf32>
}
