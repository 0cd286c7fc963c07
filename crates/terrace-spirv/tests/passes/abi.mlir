// RUN: terrace opt %s --spirv-lower-abi-attrs | FileCheck %s

!unplaced = !spirv.ptr<!spirv.struct<(f32, !spirv.array<2 x vector<3xf32>>)>, StorageBuffer>

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  spirv.GlobalVariable @id built_in("WorkgroupId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.func @helper() "None" {
    %id = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi32>, Input>
    spirv.Return
  }

  // CHECK: @fill_arg_0 bind(0, 3) : !spirv.ptr<!spirv.struct<(f32 [0])>, StorageBuffer>
  // CHECK: @fill_arg_1 bind(1, 0) : !spirv.ptr<!spirv.struct<(f32 [0], !spirv.array<2 x vector<3xf32>, stride=16> [16])>, StorageBuffer>
  // CHECK: spirv.func @fill() "None" {
  // CHECK: %[[X:.*]] = spirv.Load "StorageBuffer"
  // CHECK: spirv.Store "StorageBuffer" %{{.*}}, %[[X]]
  // CHECK: spirv.EntryPoint "GLCompute" @fill, @id{{$}}
  // CHECK: spirv.ExecutionMode @fill "LocalSize", 8, 2, 1
  spirv.func @fill(%x: f32 {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 3), StorageBuffer>},
                   %out: !unplaced {spirv.interface_var_abi = #spirv.interface_var_abi<(1, 0)>}) "None"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 2, 1]>} {
    spirv.FunctionCall @helper() : () -> ()
    %first = spirv.Constant 0 : i32
    %member = spirv.AccessChain %out[%first] : !unplaced, i32 -> !spirv.ptr<f32, StorageBuffer>
    spirv.Store "StorageBuffer" %member, %x : f32
    spirv.Return
  }
}
