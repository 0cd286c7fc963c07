// RUN: terrace opt %s --convert-gpu-to-spirv | FileCheck %s
// RUN: terrace opt %s --convert-gpu-to-spirv=nest-in-gpu-module --spirv-lower-abi-attrs --spirv-update-vce --gpu-module-to-binary | FileCheck %s --check-prefix=BINARY

// CHECK: spirv.module @__spv__shaders Logical GLSL450
// CHECK: built_in("LocalInvocationId") : !spirv.ptr<vector<3xi32>, Input>
// CHECK: spirv.func @scale(%arg0: !spirv.ptr<!spirv.struct<(!spirv.array<256 x f16, stride=2> [0])>, StorageBuffer> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>}
// CHECK-SAME: %arg1: f16 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1), StorageBuffer>}
// CHECK: spirv.GroupNonUniformFAdd <Subgroup> <Reduce>
// CHECK: spirv.KHR.CooperativeMatrixLoad {{.*}}<RowMajor>
// CHECK: spirv.KHR.CooperativeMatrixStore {{.*}}<ColumnMajor>
// CHECK: gpu.module @shaders
// BINARY: gpu.binary @shaders {{.*}} "\03\02#\07\00\06\01\00
gpu.module @shaders [#spirv.target_env<
  #spirv.vce<v1.6, [Shader, Float16, StorageBuffer16BitAccess, GroupNonUniformArithmetic, CooperativeMatrixKHR], [SPV_KHR_cooperative_matrix]>,
  #spirv.resource_limits<>>] {
  gpu.func @scale(%data: memref<16x16xf16>, %x: f16) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %t = gpu.thread_id x
    %sum = gpu.subgroup_reduce add %x : (f16) -> f16
    %m = gpu.subgroup_mma_load_matrix %data[%t, %t] {leadDimension = 16 : index} : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "COp">
    gpu.subgroup_mma_store_matrix %m, %data[%t, %t] {leadDimension = 16 : index, transpose} : !gpu.mma_matrix<16x16xf16, "COp">, memref<16x16xf16>
    gpu.return
  }
}

// CHECK: gpu.module @kernels
// CHECK-NEXT: spirv.module @__spv__kernels Physical32 OpenCL
// CHECK: built_in("WorkgroupSize")
// CHECK: spirv.CL.printf
// CHECK: func.func @greet() attributes {gpu.kernel}
// BINARY: gpu.binary @kernels {{.*}} "\03\02#\07\00\00\01\00
gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses, Int8], []>, #spirv.resource_limits<>>] {
  gpu.func @greet() kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
    %n = gpu.block_dim x
    gpu.printf "%d", %n : index
    gpu.return
  }
}
