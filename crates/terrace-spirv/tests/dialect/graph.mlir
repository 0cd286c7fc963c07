// RUN: terrace opt %s | same-as %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt | same-as %s
// RUN: terrace translate --test-spirv-roundtrip %s | FileCheck %s
// CHECK: spirv.ARM.GraphEntryPoint @g, @in, @out
// CHECK: spirv.ARM.Graph @g(%arg0: !spirv.arm.tensor<?x?xi8>) -> !spirv.arm.tensor<2xi8> attributes {entry_point = true}
// CHECK: graph_constant_id = 42
module {
  spirv.module Logical Vulkan requires #spirv.vce<v1.3, [VulkanMemoryModel, Shader, Int8, TensorsARM, GraphARM], [SPV_ARM_tensors, SPV_ARM_graph]> {
    spirv.GlobalVariable @in bind(0, 0) : !spirv.ptr<!spirv.arm.tensor<?x?xi8>, UniformConstant>
    spirv.GlobalVariable @out bind(0, 1) : !spirv.ptr<!spirv.arm.tensor<2xi8>, UniformConstant>
    spirv.GlobalVariable @any : !spirv.ptr<!spirv.arm.tensor<*xi8>, UniformConstant>
    spirv.ARM.GraphEntryPoint @g, @in, @out
    spirv.ARM.Graph @g(%arg0: !spirv.arm.tensor<?x?xi8>) -> !spirv.arm.tensor<2xi8> attributes {entry_point = true} {
      %0 = spirv.ARM.GraphConstant {graph_constant_id = 42 : i32} : !spirv.arm.tensor<2xi8>
      spirv.ARM.GraphOutputs %0 : !spirv.arm.tensor<2xi8>
    }
    spirv.ARM.Graph @spare(%arg0: !spirv.arm.tensor<2xi8>) -> !spirv.arm.tensor<2xi8> {
      spirv.ARM.GraphOutputs %arg0 : !spirv.arm.tensor<2xi8>
    }
  }
}

