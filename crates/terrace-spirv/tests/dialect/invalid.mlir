// RUN: not terrace opt %s --split-input-file 2>&1 | FileCheck %s

// CHECK: error: {{.*}}an array has at least one element
func.func @f(%a: !spirv.array<0 x f32>) {
  return
}

// -----

// CHECK: error: {{.*}}cannot hold i4
func.func @f(%a: !spirv.ptr<i4, Input>) {
  return
}

// -----

// CHECK: error: {{.*}}there is no StorageClass 'Inpt'
func.func @f(%a: !spirv.ptr<i32, Inpt>) {
  return
}

// -----

// CHECK: error: {{.*}}either every member of a struct has an offset
func.func @f(%a: !spirv.struct<(i32 [0], f32)>) {
  return
}

// -----

// CHECK: error: {{.*}}a matrix has 2, 3 or 4 columns
func.func @f(%a: !spirv.matrix<5 x vector<2xf32>>) {
  return
}

// -----

// CHECK: error: {{.*}}must change the width
func.func @f(%a: i32) {
  %0 = spirv.SConvert %a : i32 to si32
  return
}

// -----

// CHECK: error: {{.*}}cannot make 64 bits of 32
func.func @f(%a: i32) {
  %0 = spirv.Bitcast %a : i32 to f64
  return
}

// -----

// CHECK: error: {{.*}}asks for member 2
func.func @f(%a: vector<2xf32>) {
  %0 = spirv.CompositeExtract %a[2 : i32] : vector<2xf32>
  return
}

// -----

// CHECK: error: {{.*}}needs 3 members
func.func @f(%a: f32) {
  %0 = spirv.CompositeConstruct %a, %a : (f32, f32) -> vector<3xf32>
  return
}

// -----

// CHECK: error: {{.*}}picks element 4 of 4
func.func @f(%a: vector<2xf32>) {
  %0 = spirv.VectorShuffle [4 : i32, 0 : i32] %a, %a : vector<2xf32>, vector<2xf32> -> vector<2xf32>
  return
}

// -----

// CHECK: error: {{.*}}cannot multiply
func.func @f(%m: !spirv.matrix<3 x vector<2xf32>>, %v: vector<2xf32>) {
  %0 = spirv.MatrixTimesVector %m, %v : !spirv.matrix<3 x vector<2xf32>>, vector<2xf32> -> vector<2xf32>
  return
}

// -----

// CHECK: error: {{.*}}needs a spirv.Constant to choose a struct's member
func.func @f(%p: !spirv.ptr<!spirv.struct<(f32)>, Input>, %i: i32) {
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.struct<(f32)>, Input>, i32 -> !spirv.ptr<f32, Input>
  return
}

// -----

// CHECK: error: {{.*}}a power of two
func.func @f(%p: !spirv.ptr<f32, Input>) {
  %0 = spirv.Load "Input" %p ["Aligned", 3] : f32
  return
}

// -----

// CHECK: error: {{.*}}only for the storage class Function
func.func @f() {
  %0 = spirv.Variable : !spirv.ptr<f32, Private>
  return
}

// -----

// CHECK: error: {{.*}}can have only one of Acquire|Release
func.func @f() {
  spirv.MemoryBarrier <Device>, <Acquire|Release>
  return
}

// -----

// CHECK: error: {{.*}}runs in a Workgroup or a Subgroup
func.func @f() {
  %0 = spirv.GroupNonUniformElect <Device> : i1
  return
}

// -----

// CHECK: error: {{.*}}needs a cluster size
func.func @f(%a: i32) {
  %0 = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %a : i32 -> i32
  return
}

// -----

// CHECK: error: {{.*}}needs a constant id
func.func @f(%a: i32) {
  %0 = spirv.GroupNonUniformBroadcast <Subgroup> %a, %a : i32, i32
  return
}

// -----

// CHECK: error: {{.*}}cannot make !spirv.array<3 x i32> from tensor<2xi32>
func.func @f() {
  %0 = spirv.Constant dense<1> : tensor<2xi32> : !spirv.array<3 x i32>
  return
}

// -----

// CHECK: error: {{.*}}needs an entry block, a header
func.func @f() {
  spirv.mlir.loop {
    spirv.Branch ^end
  ^end:
    spirv.mlir.merge
  }
  return
}

// -----

// CHECK: error: {{.*}}must end with a block that holds only a spirv.mlir.merge
func.func @f() {
  spirv.mlir.selection {
    spirv.Return
  }
  return
}

// -----

// CHECK: error: {{.*}}but its function gives
spirv.module Logical GLSL450 {
  spirv.func @f() -> i32 "None" {
    spirv.Return
  }
}

// -----

// CHECK: error: {{.*}}needs 'linkage_attributes' that import it
spirv.module Logical GLSL450 {
  spirv.func @f() "None"
}

// -----

// CHECK: error: {{.*}}holds only SPIR-V ops
spirv.module Logical GLSL450 {
  %0 = arith.constant 1 : i32
}

// -----

// CHECK: error: {{.*}}names @main, which is no spirv.func
spirv.module Logical GLSL450 {
  spirv.EntryPoint "GLCompute" @main
}

// -----

// CHECK: error: {{.*}}needs an address
spirv.module Logical GLSL450 {
  spirv.func @f(%p: !spirv.ptr<f32, Private>) "None" {
    %0 = spirv.ConvertPtrToU %p : !spirv.ptr<f32, Private> to i32
    spirv.Return
  }
}

// -----

// CHECK: error: {{.*}}needs member 1 to be f32
spirv.module Logical GLSL450 {
  spirv.SpecConstant @a = 1 : i32
  spirv.SpecConstantComposite @b (@a, @a) : !spirv.struct<(i32, f32)>
}
