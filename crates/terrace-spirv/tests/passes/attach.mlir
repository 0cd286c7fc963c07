// RUN: terrace opt %s --spirv-attach-target='module=^k ver=v1.3 caps=Shader,Int8 client_api=Vulkan vendor=AMD' | FileCheck %s
// RUN: not terrace opt %s --spirv-attach-target=caps=Shadr 2>&1 | FileCheck %s --check-prefix=ERROR

// CHECK: @kernels [#spirv.target_env<#spirv.vce<v1.3, [Shader, Int8], []>, api=Vulkan, AMD, #spirv.resource_limits<>>]
// ERROR: there is no Capability 'Shadr'
gpu.module @kernels {}
// CHECK: gpu.module @others {
gpu.module @others {}
