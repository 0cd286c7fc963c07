//! Any device that has Vulkan 1.1.
//!
//! Each argument of a kernel is a memref of rank 1, bound by its number in set 0. The first is of `i32`, is in the
//! host's memory, and is copied when the kernel is launched. It begins with how many arguments follow, a word for the
//! first block along x of the dispatch, and the bytes of an element of each of those arguments. A kernel reports a
//! failure in the first word. The specialization constants 0, 1 and 2 are the size of a block.

mod adapter;
mod memory;
mod queue;

use std::ffi::{CStr, CString};
use std::sync::Mutex;
use std::{ptr, slice};

use ash::vk;
use foldhash::HashMap;

use super::{Device, DeviceResult, Launch};
use crate::block::lock;
use adapter::Adapter;
pub use adapter::VulkanTarget;
use memory::Buffers;
use queue::{Pipeline, Queue};

/// The scalars of a memref of rank 1, and which of them are its address and its size.
const MEMREF_SCALARS: usize = 5;
const ADDRESS: usize = 1;
const SIZE: usize = 3;

const LOOP_WAS_CUT: i32 = -1;
const ASSERTION_FAILED: i32 = -2;

/// The room for the first arguments of the dispatches that have been recorded.
const PARAMETER_BYTES: usize = 1 << 18;

fn failed(action: &str) -> impl Fn(vk::Result) -> String {
    move |cause| format!("Vulkan cannot {action}: {cause} ({cause:?})")
}

fn at(address: usize) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address)
}

pub struct Vulkan(Mutex<Session>);

struct Session {
    adapter: &'static Adapter,
    device: ash::Device,
    queue: Queue,
    buffers: Buffers,
    /// The room for the first arguments of kernels, and the first address in it that is free.
    parameters: usize,
    next_parameters: usize,
    /// The recorded dispatches: where the first argument of each is, and its kernel.
    recorded: Vec<(usize, usize)>,
    modules: Vec<vk::ShaderModule>,
    kernels: Vec<(vk::ShaderModule, CString)>,
    pipelines: HashMap<(usize, [u32; 3]), Pipeline>,
}

impl Vulkan {
    /// What the device that [`Vulkan::open`] chooses allows. A discrete GPU comes first, and then an integrated one.
    pub fn target() -> DeviceResult<VulkanTarget> {
        Ok(Adapter::get()?.target.clone())
    }

    pub fn open() -> DeviceResult<Self> {
        let adapter = Adapter::get()?;
        let device = adapter.open()?;
        let mut session = Session {
            adapter,
            queue: Queue::new(&device, adapter.queue_family)?,
            device,
            buffers: Buffers::default(),
            parameters: 0,
            next_parameters: 0,
            recorded: Vec::new(),
            modules: Vec::new(),
            kernels: Vec::new(),
            pipelines: HashMap::default(),
        };
        session.parameters = session.allocate(PARAMETER_BYTES)?;
        session.next_parameters = session.parameters;
        Ok(Self(Mutex::new(session)))
    }
}

impl Device for Vulkan {
    fn allocate(&self, bytes: usize, _is_shared: bool) -> DeviceResult<usize> {
        lock(&self.0).allocate(bytes)
    }

    unsafe fn free(&self, address: usize) {
        lock(&self.0).free(address);
    }

    unsafe fn copy(&self, to: usize, from: usize, bytes: usize) -> DeviceResult {
        // SAFETY: the host sees all memory, and no kernel is running.
        self.synchronize().map(|()| unsafe { ptr::copy(at(from), at(to), bytes) })
    }

    unsafe fn fill(&self, to: usize, element: &[u8], count: usize) -> DeviceResult {
        self.synchronize()?;
        // SAFETY: as for a copy.
        let bytes = unsafe { slice::from_raw_parts_mut(at(to), element.len() * count) };
        bytes.chunks_exact_mut(element.len()).for_each(|slot| slot.copy_from_slice(element));
        Ok(())
    }

    /// Each launch copies the host's memory that it is given there and back.
    unsafe fn register(&self, _: usize, _: usize) -> DeviceResult {
        Ok(())
    }

    unsafe fn unregister(&self, _: usize) {}

    unsafe fn load(&self, image: &[u8]) -> DeviceResult<usize> {
        let words = ash::util::read_spv(&mut std::io::Cursor::new(image));
        let words = words.map_err(|_| "the kernels are not SPIR-V: run the program with its 'gpu.module' instead")?;
        let mut session = lock(&self.0);
        // SAFETY: the compiler has made the module for this device.
        let module =
            unsafe { session.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None) };
        session.modules.push(module.map_err(failed("load the kernels"))?);
        Ok(session.modules.len())
    }

    unsafe fn kernel(&self, module: usize, name: &CStr) -> DeviceResult<usize> {
        let mut session = lock(&self.0);
        let module = session.modules[module - 1];
        session.kernels.push((module, name.into()));
        Ok(session.kernels.len() - 1)
    }

    unsafe fn launch(&self, kernel: usize, launch: &Launch) -> DeviceResult {
        // SAFETY: the arguments are as this module's documentation says.
        let (words, buffers) = unsafe {
            let scalar = |argument: usize, which| {
                launch.arguments.add(argument * MEMREF_SCALARS + which).read().cast::<usize>().read()
            };
            let words = slice::from_raw_parts(at(scalar(0, ADDRESS)).cast::<u32>(), scalar(0, SIZE));
            let extent =
                |index| (scalar(index, ADDRESS), scalar(index, SIZE).saturating_mul(words[1 + index] as usize));
            (words.to_vec(), (1..=words[0] as usize).map(extent).collect::<Vec<_>>())
        };
        let mut session = lock(&self.0);
        session.check(launch, &buffers)?;
        let mut copies = Vec::new();
        // SAFETY: each buffer has the bytes that its memref says.
        let outcome = unsafe { session.run(kernel, launch, words, &buffers, &mut copies) };
        copies.into_iter().for_each(|copy| session.free(copy.copy));
        outcome
    }

    fn synchronize(&self) -> DeviceResult {
        lock(&self.0).finish()
    }
}

/// Memory that no descriptor can name, and the buffer that stands for it during one launch.
struct StandIn {
    original: usize,
    bytes: usize,
    copy: usize,
}

impl Session {
    fn allocate(&mut self, bytes: usize) -> DeviceResult<usize> {
        self.buffers.allocate(self.adapter, &self.device, bytes)
    }

    fn free(&mut self, address: usize) {
        // If that fails, the device is lost and runs nothing.
        _ = self.queue.finish(&self.device);
        // SAFETY: no work is left.
        unsafe { self.buffers.free(&self.device, address) };
    }

    fn finish(&mut self) -> DeviceResult {
        self.next_parameters = self.parameters;
        let recorded = std::mem::take(&mut self.recorded);
        self.queue.finish(&self.device)?;
        recorded.into_iter().try_for_each(|(words, kernel)| {
            let name = self.kernels[kernel].1.to_string_lossy();
            // SAFETY: the address is in the room for parameters, and no kernel is running.
            match unsafe { at(words).cast::<i32>().read() } {
                ASSERTION_FAILED => Err(format!("an assertion in @{name} has failed: --device gpu-sim shows which")),
                LOOP_WAS_CUT => Err(format!(
                    "lavapipe has stopped the loops of @{name} after 65,535 trips of a thread: \
                     use more threads, or another device"
                )),
                _ => Ok(()),
            }
        })
    }

    fn check(&self, launch: &Launch, buffers: &[(usize, usize)]) -> DeviceResult {
        let limits = &self.adapter.limits;
        let (threads, block, grid) = (
            limits.max_compute_work_group_invocations,
            limits.max_compute_work_group_size,
            limits.max_compute_work_group_count,
        );
        let (most_buffers, most_bytes) =
            (limits.max_per_stage_descriptor_storage_buffers - 1, limits.max_storage_buffer_range);
        if launch.cluster.is_some() || launch.dynamic_shared_bytes > 0 {
            Err("Vulkan has neither clusters nor dynamic shared memory".into())
        } else if launch.block.iter().product::<u32>() > threads || (0..3).any(|axis| launch.block[axis] > block[axis])
        {
            Err(format!("on this device a block has at most {threads} threads, and {block:?} along its axes"))
        } else if (1..3).any(|axis| launch.grid[axis] > grid[axis]) {
            Err(format!("on this device a grid has at most {:?} blocks along y and z", &grid[1..]))
        } else if buffers.len() > most_buffers as usize {
            Err(format!("it takes {} buffers, but this device binds at most {most_buffers}", buffers.len()))
        } else if let Some((_, bytes)) = buffers.iter().find(|buffer| buffer.1 > most_bytes as usize) {
            Err(format!("it takes a buffer of {bytes} bytes, but this device binds at most {most_bytes}"))
        } else {
            Ok(())
        }
    }

    unsafe fn run(
        &mut self,
        kernel: usize,
        launch: &Launch,
        mut words: Vec<u32>,
        buffers: &[(usize, usize)],
        copies: &mut Vec<StandIn>,
    ) -> DeviceResult {
        let pipeline = self.pipeline(kernel, launch.block, 1 + buffers.len())?;
        let mut ranges = vec![vk::DescriptorBufferInfo::default()];
        for &(address, bytes) in buffers {
            let mut range = self.buffers.range(self.adapter, address, bytes);
            if range.is_none() && copies.iter().all(|copy| copy.original != address) {
                let bytes =
                    buffers.iter().filter(|other| other.0 == address).fold(bytes, |most, other| most.max(other.1));
                let copy = self.finish().and_then(|()| self.allocate(bytes))?;
                copies.push(StandIn { original: address, bytes, copy });
                // SAFETY: the caller's promise.
                unsafe { ptr::copy_nonoverlapping(at(address), at(copy), bytes) };
            }
            range = range.or_else(|| {
                self.buffers.range(self.adapter, copies.iter().find(|copy| copy.original == address)?.copy, bytes)
            });
            ranges.extend(range);
        }
        // Most devices take only 65,535 blocks along x at a time.
        let ([blocks, y, z], most) = (launch.grid, self.adapter.limits.max_compute_work_group_count[0]);
        for first in (0..blocks).step_by(most as usize) {
            words[1] = first;
            ranges[0] = self.place_parameters(kernel, &words, ranges.len())?;
            // SAFETY: a buffer is freed only after the queue has finished.
            unsafe { self.queue.dispatch(&self.device, pipeline, &ranges, [most.min(blocks - first), y, z]) }?;
        }
        for &StandIn { original, bytes, copy } in copies.iter().filter(|copy| copy.bytes > 0) {
            self.finish()?;
            // SAFETY: both have so many bytes. Only what has changed is written, so a constant never is.
            unsafe {
                let changed = slice::from_raw_parts(at(copy), bytes);
                let (old, new) = (at(original), changed.iter().enumerate());
                new.filter(|&(index, &byte)| old.add(index).read() != byte)
                    .for_each(|(index, &byte)| old.add(index).write(byte));
            }
        }
        Ok(())
    }

    /// Copies a kernel's first argument to where its dispatch can read it, having made room for that dispatch.
    fn place_parameters(
        &mut self,
        kernel: usize,
        words: &[u32],
        buffers: usize,
    ) -> DeviceResult<vk::DescriptorBufferInfo> {
        let bytes = size_of_val(words);
        if !self.queue.has_room_for(buffers) || self.next_parameters + bytes > self.parameters + PARAMETER_BYTES {
            self.finish()?;
        }
        let address = self.next_parameters;
        let range = self.buffers.range(self.adapter, address, bytes).filter(|range| range.range == bytes as u64);
        let range =
            range.ok_or_else(|| format!("its scalars take {bytes} bytes, but there is room for {PARAMETER_BYTES}"))?;
        self.recorded.push((address, kernel));
        self.next_parameters +=
            bytes.next_multiple_of(self.adapter.limits.min_storage_buffer_offset_alignment as usize);
        // SAFETY: the range is in a mapped buffer, and no recorded dispatch has it.
        unsafe { ptr::copy_nonoverlapping(words.as_ptr().cast(), at(address), bytes) };
        Ok(range)
    }

    fn pipeline(&mut self, kernel: usize, block: [u32; 3], buffers: usize) -> DeviceResult<Pipeline> {
        if let Some(&pipeline) = self.pipelines.get(&(kernel, block)) {
            return Ok(pipeline);
        }
        let (device, (module, name), compute) = (&self.device, &self.kernels[kernel], vk::ShaderStageFlags::COMPUTE);
        let binding = vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(vk::DescriptorType::STORAGE_BUFFER)
            .descriptor_count(1);
        let bindings: Vec<_> = (0..buffers as u32).map(|number| binding.binding(number).stage_flags(compute)).collect();
        let entries = [0, 1, 2].map(|axis| vk::SpecializationMapEntry { constant_id: axis, offset: 4 * axis, size: 4 });
        let sizes = block.map(u32::to_ne_bytes);
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(sizes.as_flattened());
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(compute)
            .module(*module)
            .name(name)
            .specialization_info(&constants);
        // SAFETY: the layout is what the kernel binds.
        let create = || unsafe {
            let set_layout = device.create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                None,
            )?;
            let layout = device
                .create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&[set_layout]), None)?;
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
            let pipelines = device
                .create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
                .map_err(|failure| failure.1)?;
            Ok(Pipeline { pipeline: pipelines[0], layout, set_layout })
        };
        let pipeline = create().map_err(failed("compile the kernel"))?;
        self.pipelines.insert((kernel, block), pipeline);
        Ok(pipeline)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        _ = self.finish();
        let device = &self.device;
        // SAFETY: no work is left, and each object goes before the device.
        unsafe {
            for Pipeline { pipeline, layout, set_layout } in self.pipelines.values() {
                device.destroy_pipeline(*pipeline, None);
                device.destroy_pipeline_layout(*layout, None);
                device.destroy_descriptor_set_layout(*set_layout, None);
            }
            self.modules.iter().for_each(|&module| device.destroy_shader_module(module, None));
            self.buffers.free_all(device);
            self.queue.destroy(device);
            device.destroy_device(None);
        }
    }
}
