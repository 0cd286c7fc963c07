// RUN: terrace compile %s --emit spirv -o %t
// RUN: terrace translate --deserialize-spirv %t | FileCheck %s

// CHECK: requires #spirv.vce<v1.0, [Float64, Shader, Matrix], [SPV_KHR_storage_buffer_storage_class]>
// CHECK: spirv.GlobalVariable @fill_arg_0 bind(0, 0)
// CHECK: spirv.EntryPoint "GLCompute" @fill
// CHECK: spirv.ExecutionMode @fill "LocalSize", 4, 1, 1
gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.3, [Shader, Float64], []>, #spirv.resource_limits<>>] {
  gpu.func @fill(%out: memref<4xf64>, %x: f64) kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %t = gpu.thread_id x
    memref.store %x, %out[%t] : memref<4xf64>
    gpu.return
  }
}
