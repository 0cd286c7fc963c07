// RUN: not terrace opt %s --split-input-file --convert-gpu-to-spirv 2>&1 | FileCheck %s

gpu.module @m {
  func.func @f(%x: f32) {
    // CHECK: error: failed to legalize 'arith.extf': f64 needs the capability Float64, but the target has only [Shader]
    %0 = arith.extf %x : f32 to f64
    return
  }
}

// -----

gpu.module @m {
  func.func @f(%x: f32) {
    // CHECK: error: failed to legalize 'gpu.subgroup_reduce': 'spirv.GroupNonUniformFAdd' needs the capability GroupNonUniformArithmetic or
    %0 = gpu.subgroup_reduce add %x : (f32) -> f32
    return
  }
}

// -----

gpu.module @m {
  // CHECK: error: failed to legalize 'gpu.func': a kernel needs the attribute 'spirv.entry_point_abi'
  gpu.func @f() kernel {
    gpu.return
  }
}

// -----

gpu.module @m [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
  func.func @f(%m: memref<?x?xf32>, %i: index) {
    // CHECK: error: failed to legalize 'memref.load': a pointer carries no sizes
    %0 = memref.load %m[%i, %i] : memref<?x?xf32>
    return
  }
}
