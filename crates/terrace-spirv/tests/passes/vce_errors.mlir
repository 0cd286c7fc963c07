// RUN: not terrace opt %s --split-input-file --spirv-update-vce 2>&1 | FileCheck %s

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Shader, Int8], []>, #spirv.resource_limits<>>} {
  spirv.func @f(%x: f32) "None" {
    // CHECK: error: 'spirv.FConvert' needs the capability Float64, but the target has only [Shader, Int8]
    %wide = spirv.FConvert %x : f32 to f64
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.1, [Shader, GroupNonUniform], []>, #spirv.resource_limits<>>} {
  spirv.func @f() "None" {
    // CHECK: error: 'spirv.GroupNonUniformElect' needs SPIR-V v1.3, but the target has v1.1
    %first = spirv.GroupNonUniformElect <Subgroup> : i1
    spirv.Return
  }
}

// -----

// CHECK: error: 'spirv.module' has no target environment
spirv.module Logical GLSL450 {}
