//! Target environments, the ABI of entry points, and the enums that only MLIR has.

use super::syntax::attrs as syntax;
use super::*;
use terrace_ir::prelude::*;

dialect! {
    extend spirv;

    /// A version of SPIR-V.
    enum Version("version") [
        "v1.0" as V1_0, "v1.1" as V1_1, "v1.2" as V1_2, "v1.3" as V1_3, "v1.4" as V1_4, "v1.5" as V1_5, "v1.6" as V1_6,
    ] { storage i32 }
    /// The interface through which a module is run.
    enum ClientApi("client_api") [Metal, OpenCL as OpenCL, Vulkan, WebGPU as WebGPU, Unknown] { storage i32 }
    /// Who made a device.
    enum Vendor("vendor") [AMD, Apple, ARM, Broadcom, Imagination, Intel, NVIDIA, Qualcomm, SwiftShader, Unknown] {
        storage i32
    }
    /// The sort of a device.
    enum DeviceType("device_type") [CPU, DiscreteGPU, IntegratedGPU, Other, Unknown] { storage i32 }
    /// Whether an image holds depths.
    enum ImageDepth("image_depth_info") [NoDepth, IsDepth, DepthUnknown] { storage i32 }
    /// Whether an image has layers.
    enum ImageArrayed("image_arrayed_info") [NonArrayed, Arrayed] { storage i32 }
    /// Whether a texel has several samples.
    enum ImageSampling("image_sampling_info") [SingleSampled, MultiSampled] { storage i32 }
    /// Whether an image is read through a sampler.
    enum ImageSamplerUse("image_sampler_use_info") [SamplerUnknown, NeedSampler, NoSampler] { storage i32 }
    /// How a matrix lies in memory.
    enum MatrixLayout("matrixLayout") [ColumnMajor, RowMajor, PackedA, PackedB] { storage i32 }

    /// A version, capabilities and extensions: what a module needs, or what a target allows.
    attr Vce("vce") {
        params { version: Version, capabilities: ArrayOf<Capability>, extensions: ArrayOf<Extension> }
        parse syntax::parse_vce
        print syntax::print_vce
    }

    /// What a device allows, and which device it is.
    attr TargetEnv("target_env") {
        params {
            triple: Vce, api: ClientApi = ClientApi::Unknown, vendor: Vendor = Vendor::Unknown,
            deviceType: DeviceType = DeviceType::Unknown, deviceId: I64?, limits: ResourceLimits,
        }
        parse syntax::parse_target_env
        print syntax::print_target_env
        implements [terrace_dialects::gpu::Target]
    }

    /// The sizes that a device can handle.
    attr ResourceLimits("resource_limits") {
        params {
            max_compute_shared_memory_size: I32 = 16384,
            max_compute_workgroup_invocations: I32 = 128,
            max_compute_workgroup_size: Integers = vec![128, 128, 64],
            subgroup_size: I32 = 32,
            min_subgroup_size: I32?,
            max_subgroup_size: I32?,
            cooperative_matrix_properties_khr: Array?,
            cooperative_matrix_properties_nv: Array?,
        }
        format "`<` struct(params) `>`"
    }

    /// A product of cooperative matrices that a device has.
    attr CooperativeMatrixPropertiesKHR("coop_matrix_props_khr") {
        params {
            m_size: I32, n_size: I32, k_size: I32, a_type: TypeAttr, b_type: TypeAttr, c_type: TypeAttr,
            result_type: TypeAttr, acc_sat: Bool, scope: Scope,
        }
        format "`<` struct(params) `>`"
    }

    /// The same, for NVIDIA's earlier extension.
    attr CooperativeMatrixPropertiesNV("coop_matrix_props_nv") {
        params {
            m_size: I32, n_size: I32, k_size: I32, a_type: TypeAttr, b_type: TypeAttr, c_type: TypeAttr,
            result_type: TypeAttr, scope: Scope,
        }
        format "`<` struct(params) `>`"
    }

    /// Marks a function as an entry point, and gives its execution modes.
    attr EntryPointAbi("entry_point_abi") {
        params { workgroup_size: I32Array?, subgroup_size: I32?, target_width: I32? }
        format "`<` struct(params) `>`"
    }

    /// Where the variable for an argument of an entry point is bound. A scalar also says its storage class.
    attr InterfaceVarAbi("interface_var_abi") {
        params { descriptorSet: I32, binding: I32, storageClass: BareStorageClass? }
        format "`<` `(` $descriptorSet `,` $binding `)` (`,` $storageClass^)? `>`"
    }

    /// The name under which a symbol is imported or exported.
    attr LinkageAttributes("linkage_attributes") {
        params { linkage_name: Str, linkage_type: LinkageType }
        format "`<` struct(params) `>`"
    }

    /// How loads through a pointer use one level of cache.
    attr CacheControlLoad("cache_control_load_intel") {
        params { cache_level: I32, load_cache_control: Bare<LoadCacheControl> }
        format "`<` struct(params) `>`"
    }

    /// How stores through a pointer use one level of cache.
    attr CacheControlStore("cache_control_store_intel") {
        params { cache_level: I32, store_cache_control: Bare<StoreCacheControl> }
        format "`<` struct(params) `>`"
    }
}

pub use syntax::{Bare, Keywords, Quoted};
type BareStorageClass = Bare<StorageClass>;

kinds! {
    pub Integers("an array of integers") -> Vec<i64> {
        read: |cx, attr| attr.as_array(cx)?.iter().map(|item| item.as_i64(cx)).collect(),
        make: ArrayOf::<I32>::make,
    }

    pub Alignment("an i32 that is a power of two") -> i64 {
        read: |cx, attr| I32::read(cx, attr).filter(|&bytes| bytes > 0 && bytes.count_ones() == 1),
        make: I32::make,
        parse: I32::parse,
        print: I32::print,
    }
}

/// The attribute that gives the ops inside its op a [`TargetEnv`](struct@TargetEnv).
pub const TARGET_ENV: &str = "spirv.target_env";
/// The attribute of a function that holds its [`EntryPointAbi`](struct@EntryPointAbi).
pub const ENTRY_POINT_ABI: &str = "spirv.entry_point_abi";
/// The attribute of an argument that holds its [`InterfaceVarAbi`](struct@InterfaceVarAbi).
pub const INTERFACE_VAR_ABI: &str = "spirv.interface_var_abi";
/// The attribute of an argument that holds its [`Decoration`].
pub(crate) const ARGUMENT_DECORATION: &str = "spirv.decoration";

impl Vce {
    /// The triple that the options of a pass spell.
    pub(crate) fn named(cx: &Context, version: &str, capabilities: &[String], extensions: &[String]) -> Result<Self> {
        let capabilities = capabilities.iter().map(|name| case_named(name)).collect::<Result<_>>()?;
        let extensions = extensions.iter().map(|name| case_named(name)).collect::<Result<_>>()?;
        Ok(Self::new(cx, case_named(version)?, capabilities, extensions))
    }
}

impl TargetEnv {
    /// An unknown device with the least limits that Vulkan allows.
    pub fn of(cx: &Context, triple: Vce) -> Self {
        let limits = ResourceLimits::wrap(ResourceLimits::def().instance(cx, &[None; 8]));
        Self::new(cx, triple, ClientApi::Unknown, Vendor::Unknown, DeviceType::Unknown, None, limits)
    }
}

/// Adds to a short list of capabilities, extensions or targets those that it lacks.
pub(crate) fn add_new<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
