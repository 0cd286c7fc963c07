//! Buffers. Each is mapped for as long as it lasts, and is known by the address at which the host sees it.

use std::collections::BTreeMap;

use ash::vk::{self, MemoryPropertyFlags as Flags};

use super::adapter::Adapter;
use super::{DeviceResult, failed};

struct Allocation {
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Buffers(BTreeMap<usize, Allocation>);

impl Buffers {
    pub fn allocate(&mut self, adapter: &Adapter, device: &ash::Device, bytes: usize) -> DeviceResult<usize> {
        // A kernel reaches narrow elements through whole words.
        let bytes = bytes.max(1).next_multiple_of(4);
        let info = vk::BufferCreateInfo::default().size(bytes as u64).usage(vk::BufferUsageFlags::STORAGE_BUFFER);
        let out_of_memory = |cause| format!("the Vulkan device cannot allocate {bytes} bytes ({cause:?})");
        // SAFETY: the memory is of a type that the buffer takes and the host can map, and nothing else has either.
        unsafe {
            let buffer = device.create_buffer(&info, None).map_err(out_of_memory)?;
            let needs = device.get_buffer_memory_requirements(buffer);
            let mappable = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
            let types = (0..)
                .zip(adapter.memory.memory_types_as_slice())
                .filter(|(index, _)| needs.memory_type_bits >> index & 1 == 1);
            let fits = |ty: &vk::MemoryType| adapter.memory.memory_heaps[ty.heap_index as usize].size >= needs.size;
            let mut types: Vec<_> = types.filter(|(_, ty)| ty.property_flags.contains(mappable) && fits(ty)).collect();
            types.sort_by_key(|(_, ty)| !ty.property_flags.contains(Flags::DEVICE_LOCAL));
            let request = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
            let memory = types
                .iter()
                .find_map(|&(index, _)| device.allocate_memory(&request.memory_type_index(index), None).ok());
            let allocation = Allocation { buffer, memory: memory.unwrap_or_default(), bytes };
            let mapped =
                memory.ok_or_else(|| out_of_memory(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)).and_then(|memory| {
                    device.bind_buffer_memory(buffer, memory, 0).map_err(out_of_memory)?;
                    device
                        .map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())
                        .map_err(failed("map memory"))
                });
            let address = mapped.inspect_err(|_| allocation.destroy(device))?.expose_provenance();
            self.0.insert(address, allocation);
            Ok(address)
        }
    }

    /// No work may still be using it.
    pub unsafe fn free(&mut self, device: &ash::Device, address: usize) {
        // SAFETY: the caller's promise.
        self.0.remove(&address).into_iter().for_each(|allocation| unsafe { allocation.destroy(device) });
    }

    /// No work may still be using any.
    pub unsafe fn free_all(&mut self, device: &ash::Device) {
        // SAFETY: the caller's promise.
        std::mem::take(&mut self.0).into_values().for_each(|allocation| unsafe { allocation.destroy(device) });
    }

    /// The range of a buffer that an address starts, if it is in one and a descriptor can start there.
    pub fn range(&self, adapter: &Adapter, address: usize, bytes: usize) -> Option<vk::DescriptorBufferInfo> {
        let (start, allocation) = self.0.range(..=address).next_back()?;
        let offset = address - start;
        let left = allocation.bytes.checked_sub(offset).filter(|&left| left > 0)?;
        let (offset, range) = (offset as u64, bytes.max(1).next_multiple_of(4).min(left) as u64);
        offset.is_multiple_of(adapter.limits.min_storage_buffer_offset_alignment).then_some(vk::DescriptorBufferInfo {
            buffer: allocation.buffer,
            offset,
            range,
        })
    }
}

impl Allocation {
    unsafe fn destroy(&self, device: &ash::Device) {
        // SAFETY: the caller's promise.
        unsafe {
            device.destroy_buffer(self.buffer, None);
            device.free_memory(self.memory, None);
        }
    }
}
