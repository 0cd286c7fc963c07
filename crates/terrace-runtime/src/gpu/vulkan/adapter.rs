//! Finding a device, and what SPIR-V it takes. The loader is opened at run time; `TERRACE_LIBVULKAN` names another.

use std::sync::LazyLock;
use std::{env, ffi::CStr};

use ash::vk::{self, SubgroupFeatureFlags as Subgroup};

use super::{DeviceResult, failed};

const FLOAT_ATOMICS: &CStr = ash::ext::shader_atomic_float::NAME;

/// What a Vulkan device allows, in the words of SPIR-V.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VulkanTarget {
    /// The `x` of SPIR-V 1.x.
    pub spirv_minor: u32,
    pub capabilities: Vec<&'static str>,
    pub extensions: Vec<&'static str>,
    pub subgroup_size: u32,
    pub most_threads: u32,
    pub most_shared_bytes: u32,
    /// Whether the driver ends long loops without a word, as lavapipe does.
    pub cuts_loops: bool,
}

impl Default for VulkanTarget {
    /// What every device of Vulkan 1.1 has, and the subgroups that most have.
    fn default() -> Self {
        let capabilities = vec!["Shader", "GroupNonUniform"];
        Self {
            spirv_minor: 3,
            capabilities,
            extensions: Vec::new(),
            subgroup_size: 32,
            most_threads: 128,
            most_shared_bytes: 16384,
            cuts_loops: false,
        }
    }
}

pub(super) struct Adapter {
    /// Keeps the loader open.
    _entry: ash::Entry,
    instance: ash::Instance,
    physical: vk::PhysicalDevice,
    pub queue_family: u32,
    pub limits: vk::PhysicalDeviceLimits,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub target: VulkanTarget,
}

/// The features that kernels can use. Those of Vulkan 1.2 are asked for only if the device has that.
#[derive(Default)]
struct Features {
    core: vk::PhysicalDeviceFeatures,
    of_1_1: vk::PhysicalDeviceVulkan11Features<'static>,
    of_1_2: vk::PhysicalDeviceVulkan12Features<'static>,
    atomics: Option<vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>>,
}

impl Features {
    fn chain(&mut self, is_recent: bool) -> vk::PhysicalDeviceFeatures2<'_> {
        let mut chain = vk::PhysicalDeviceFeatures2::default().features(self.core);
        if is_recent {
            chain = chain.push_next(&mut self.of_1_1).push_next(&mut self.of_1_2);
        }
        self.atomics.iter_mut().fold(chain, |chain, atomics| chain.push_next(atomics))
    }
}

impl Adapter {
    pub fn get() -> DeviceResult<&'static Self> {
        // SAFETY: the library is a Vulkan loader, and each call is as the specification asks.
        static ADAPTER: LazyLock<DeviceResult<Adapter>> = LazyLock::new(|| unsafe { Adapter::find() });
        ADAPTER.as_ref().map_err(String::clone)
    }

    unsafe fn find() -> DeviceResult<Self> {
        let no_device = |cause: String| {
            format!("{cause}: install your GPU's Vulkan driver, or mesa-vulkan-drivers, whose lavapipe needs no GPU")
        };
        // SAFETY: the caller's promise.
        unsafe {
            let entry =
                env::var_os("TERRACE_LIBVULKAN").map_or_else(|| ash::Entry::load(), |path| ash::Entry::load_from(path));
            let entry =
                entry.map_err(|cause| format!("cannot open the Vulkan loader ({cause}): install libvulkan1"))?;
            let application = vk::ApplicationInfo::default().engine_name(c"terrace").api_version(vk::API_VERSION_1_3);
            let instance =
                entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None);
            let instance = instance.map_err(|cause| no_device(format!("there is no Vulkan driver ({cause:?})")))?;
            let usable = |physical| {
                let properties = instance.get_physical_device_properties(physical);
                let queues = instance.get_physical_device_queue_family_properties(physical);
                let family = queues.iter().position(|queue| queue.queue_flags.contains(vk::QueueFlags::COMPUTE))?;
                (properties.api_version >= vk::API_VERSION_1_1).then_some((physical, properties, family as u32))
            };
            let rank = |sort| {
                [vk::PhysicalDeviceType::INTEGRATED_GPU, vk::PhysicalDeviceType::DISCRETE_GPU]
                    .iter()
                    .position(|&it| it == sort)
            };
            let all = instance.enumerate_physical_devices().unwrap_or_default();
            let best = all.into_iter().rev().filter_map(usable).max_by_key(|found| rank(found.1.device_type));
            let (physical, properties, queue_family) =
                best.ok_or_else(|| no_device("no device has Vulkan 1.1".into()))?;
            let (limits, memory) = (properties.limits, instance.get_physical_device_memory_properties(physical));
            let spirv_minor = [3, 3, 5, 6][vk::api_version_minor(properties.api_version).min(3) as usize];
            let target = VulkanTarget {
                spirv_minor,
                most_threads: limits.max_compute_work_group_invocations,
                most_shared_bytes: limits.max_compute_shared_memory_size,
                cuts_loops: properties.vendor_id == vk::VendorId::MESA.as_raw() as u32,
                ..VulkanTarget::default()
            };
            let mut adapter = Self { _entry: entry, instance, physical, queue_family, limits, memory, target };
            adapter.read_capabilities();
            Ok(adapter)
        }
    }

    fn is_recent(&self) -> bool {
        self.target.spirv_minor >= 5
    }

    /// The features that the device has, of those that kernels can use.
    fn features(&self) -> Features {
        // SAFETY: the device is the instance's, and the chain holds only what its version and extensions know.
        let (has_atomics, core, all) = unsafe {
            let extensions = self.instance.enumerate_device_extension_properties(self.physical).unwrap_or_default();
            let has_atomics =
                extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(FLOAT_ATOMICS));
            let mut all = Features { atomics: has_atomics.then(Default::default), ..Features::default() };
            let mut chain = all.chain(self.is_recent());
            self.instance.get_physical_device_features2(self.physical, &mut chain);
            (has_atomics, chain.features, all)
        };
        let (of_1_2, atomics) = (all.of_1_2, all.atomics.unwrap_or_default());
        Features {
            core: vk::PhysicalDeviceFeatures {
                shader_float64: core.shader_float64,
                shader_int16: core.shader_int16,
                shader_int64: core.shader_int64,
                ..Default::default()
            },
            of_1_1: vk::PhysicalDeviceVulkan11Features {
                storage_buffer16_bit_access: all.of_1_1.storage_buffer16_bit_access,
                ..Default::default()
            },
            of_1_2: vk::PhysicalDeviceVulkan12Features {
                shader_buffer_int64_atomics: of_1_2.shader_buffer_int64_atomics,
                shader_float16: of_1_2.shader_float16,
                shader_int8: of_1_2.shader_int8,
                shader_shared_int64_atomics: of_1_2.shader_shared_int64_atomics,
                shader_subgroup_extended_types: of_1_2.shader_subgroup_extended_types,
                storage_buffer8_bit_access: of_1_2.storage_buffer8_bit_access,
                ..Default::default()
            },
            atomics: has_atomics.then(|| vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT {
                shader_buffer_float32_atomics: atomics.shader_buffer_float32_atomics,
                shader_buffer_float32_atomic_add: atomics.shader_buffer_float32_atomic_add,
                shader_shared_float32_atomics: atomics.shader_shared_float32_atomics,
                shader_shared_float32_atomic_add: atomics.shader_shared_float32_atomic_add,
                ..Default::default()
            }),
        }
    }

    fn read_capabilities(&mut self) {
        let (mut subgroup, mut floats) =
            (vk::PhysicalDeviceSubgroupProperties::default(), vk::PhysicalDeviceFloatControlsProperties::default());
        let chain = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroup);
        let mut chain = if self.is_recent() { chain.push_next(&mut floats) } else { chain };
        // SAFETY: as for the features.
        unsafe { self.instance.get_physical_device_properties2(self.physical, &mut chain) };
        let Features { core, of_1_1, of_1_2, atomics } = self.features();
        let adds_floats =
            atomics.map_or(vk::FALSE, |it| it.shader_buffer_float32_atomic_add & it.shader_shared_float32_atomic_add);
        let in_subgroups = |flag| subgroup.supported_operations.contains(flag).into();
        let capabilities = [
            ("Float16", of_1_2.shader_float16),
            ("Float64", core.shader_float64),
            ("Int8", of_1_2.shader_int8),
            ("Int16", core.shader_int16),
            ("Int64", core.shader_int64),
            ("Int64Atomics", of_1_2.shader_buffer_int64_atomics & of_1_2.shader_shared_int64_atomics),
            ("StorageBuffer8BitAccess", of_1_2.storage_buffer8_bit_access),
            ("StorageBuffer16BitAccess", of_1_1.storage_buffer16_bit_access),
            ("AtomicFloat32AddEXT", adds_floats),
            ("SignedZeroInfNanPreserve", floats.shader_signed_zero_inf_nan_preserve_float32),
            ("GroupNonUniformArithmetic", in_subgroups(Subgroup::ARITHMETIC)),
            ("GroupNonUniformBallot", in_subgroups(Subgroup::BALLOT)),
            ("GroupNonUniformClustered", in_subgroups(Subgroup::CLUSTERED)),
            ("GroupNonUniformQuad", in_subgroups(Subgroup::QUAD)),
            ("GroupNonUniformShuffle", in_subgroups(Subgroup::SHUFFLE)),
            ("GroupNonUniformShuffleRelative", in_subgroups(Subgroup::SHUFFLE_RELATIVE)),
            ("GroupNonUniformVote", in_subgroups(Subgroup::VOTE)),
        ];
        self.target
            .capabilities
            .extend(capabilities.into_iter().filter_map(|(name, has)| (has == vk::TRUE).then_some(name)));
        let unwanted = env::var("TERRACE_VULKAN_WITHOUT").unwrap_or_default();
        self.target.capabilities.retain(|name| unwanted.split(',').all(|other| other != *name));
        self.target.extensions.extend((adds_floats == vk::TRUE).then_some("SPV_EXT_shader_atomic_float_add"));
        self.target.subgroup_size = subgroup.subgroup_size;
    }

    /// A logical device with one queue, and every feature that the target names.
    pub fn open(&self) -> DeviceResult<ash::Device> {
        let mut features = self.features();
        let extensions = Vec::from_iter(features.atomics.map(|_| FLOAT_ATOMICS.as_ptr()));
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(self.queue_family).queue_priorities(&[1.0])];
        let mut chain = features.chain(self.is_recent());
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut chain);
        // SAFETY: the device has said that it has all this.
        unsafe { self.instance.create_device(self.physical, &info, None) }.map_err(failed("open the device"))
    }
}
