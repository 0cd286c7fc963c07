// RUN: terrace opt %s | same-as %s
// RUN: terrace opt %s --mlir-print-op-generic | terrace opt | same-as %s
module {
  func.func private @a() attributes {a = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, api=Vulkan, AMD:DiscreteGPU:42, #spirv.resource_limits<max_compute_workgroup_size = [1, 2, 3], subgroup_size = 64, min_subgroup_size = 4, cooperative_matrix_properties_khr = [#spirv.coop_matrix_props_khr<m_size = 8, n_size = 8, k_size = 32, a_type = i8, b_type = i8, c_type = i32, result_type = i32, acc_sat = false, scope = <Subgroup>>]>>, b = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, NVIDIA, #spirv.resource_limits<>>, c = #spirv.interface_var_abi<(0, 1), Uniform>, d = #spirv.interface_var_abi<(0, 1)>, e = #spirv.entry_point_abi<>, f = #spirv.entry_point_abi<workgroup_size = [1, 2], subgroup_size = 3>, g = #spirv.cache_control_load_intel<cache_level = 0, load_cache_control = Uncached>, h = #spirv.version<v1.3>, i = #spirv.ext<SPV_KHR_multiview>, k = #spirv.vendor<AMD>, l = #spirv.capability<Shader>, m = #spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>}
  func.func @b(%arg0: !spirv.ptr<i32, CrossWorkgroup>, %arg1: vector<2xi32>, %arg2: i32) {
    spirv.INTEL.SubgroupBlockWrite "CrossWorkgroup" %arg0, %arg1 : vector<2xi32>
    spirv.EXT.EmitMeshTasks %arg2, %arg2, %arg2 : i32, i32, i32
  }
}

