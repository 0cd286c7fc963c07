// RUN: terrace opt %s --spirv-update-vce | FileCheck %s

// The target lists only what implies the capabilities that are used.
module attributes {spirv.target_env = #spirv.target_env<
  #spirv.vce<v1.5, [Geometry, GroupNonUniformVote, Int64Atomics, UniformAndStorageBuffer8BitAccess], []>,
  #spirv.resource_limits<>>} {
  // CHECK: @vote Logical GLSL450 requires #spirv.vce<v1.3, [GroupNonUniformVote, Shader, GroupNonUniform, Matrix], []>
  spirv.module @vote Logical GLSL450 {
    spirv.func @f(%mine: i1) "None" {
      %all = spirv.GroupNonUniformAll <Subgroup> %mine : i1
      spirv.Return
    }
  }

  // CHECK: @built_in Logical GLSL450 requires #spirv.vce<v1.3, [Shader, GroupNonUniform, Matrix], []>
  spirv.module @built_in Logical GLSL450 {
    spirv.GlobalVariable @id built_in("SubgroupId") : !spirv.ptr<i32, Input>
  }

  // CHECK: @bytes Logical GLSL450 requires #spirv.vce<v1.0, [StorageBuffer8BitAccess, Shader, Matrix], [SPV_KHR_8bit_storage, SPV_KHR_storage_buffer_storage_class]>
  spirv.module @bytes Logical GLSL450 {
    spirv.GlobalVariable @buffer : !spirv.ptr<!spirv.struct<(!spirv.array<4 x i8, stride=1> [0])>, StorageBuffer>
  }

  // CHECK: @wide Logical GLSL450 requires #spirv.vce<v1.0, [Int64, Shader, Int64Atomics, Matrix], []>
  spirv.module @wide Logical GLSL450 {
    spirv.func @f(%p: !spirv.ptr<i64, Workgroup>) "None" {
      %old = spirv.AtomicIIncrement <Workgroup> <None> %p : !spirv.ptr<i64, Workgroup>
      spirv.Return
    }
  }

  // CHECK: @interface Logical GLSL450 requires #spirv.vce<v1.4, [Shader, Matrix], []>
  spirv.module @interface Logical GLSL450 {
    spirv.GlobalVariable @tile : !spirv.ptr<f32, Workgroup>
    spirv.func @main() "None" {
      spirv.Return
    }
    spirv.EntryPoint "GLCompute" @main, @tile
  }
}
