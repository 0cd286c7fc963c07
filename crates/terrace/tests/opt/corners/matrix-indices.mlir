// RUN: not terrace opt %s --convert-gpu-to-spirv 2>&1 | FileCheck %s

// CHECK: 2 indices for a memref of rank 0
gpu.module @shaders [#spirv.target_env<#spirv.vce<v1.6, [Shader, CooperativeMatrixKHR], [SPV_KHR_cooperative_matrix]>, #spirv.resource_limits<>>] {
  gpu.func @f(%data: memref<f32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %t = gpu.thread_id x
    %m = gpu.subgroup_mma_load_matrix %data[%t, %t] {leadDimension = 16 : index} : memref<f32> -> !gpu.mma_matrix<16x16xf32, "COp">
    gpu.subgroup_mma_store_matrix %m, %data[%t, %t] {leadDimension = 16 : index} : !gpu.mma_matrix<16x16xf32, "COp">, memref<f32>
    gpu.return
  }
}
