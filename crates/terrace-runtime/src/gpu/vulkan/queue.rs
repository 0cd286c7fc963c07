//! Dispatches, which are recorded until something waits for them.

use ash::vk::{self, AccessFlags, PipelineStageFlags as Stage};

use super::{DeviceResult, failed};

/// How many dispatches are submitted together at most, and how many buffers they may bind between them.
const BATCH: u32 = 256;
const BATCH_BUFFERS: u32 = 4096;

pub(super) struct Queue {
    queue: vk::Queue,
    command_pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    descriptors: vk::DescriptorPool,
    /// The dispatches that have been recorded, and their buffers.
    recorded: (u32, u32),
}

/// A kernel for one size of block.
#[derive(Clone, Copy)]
pub(super) struct Pipeline {
    pub pipeline: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub set_layout: vk::DescriptorSetLayout,
}

impl Queue {
    pub fn new(device: &ash::Device, family: u32) -> DeviceResult<Self> {
        let sizes =
            [vk::DescriptorPoolSize { ty: vk::DescriptorType::STORAGE_BUFFER, descriptor_count: BATCH_BUFFERS }];
        // SAFETY: the device has one queue of this family.
        let create = || unsafe {
            let command_pool =
                device.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
            let request = vk::CommandBufferAllocateInfo::default().command_pool(command_pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&request)?[0];
            let descriptors = device.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(BATCH).pool_sizes(&sizes),
                None,
            )?;
            Ok(Self {
                queue: device.get_device_queue(family, 0),
                command_pool,
                commands,
                descriptors,
                recorded: (0, 0),
            })
        };
        create().map_err(failed("make a queue"))
    }

    pub fn has_room_for(&self, buffers: usize) -> bool {
        self.recorded.0 < BATCH && self.recorded.1 as usize + buffers <= BATCH_BUFFERS as usize
    }

    /// The buffers must last until the next `finish`, and be as many as the pipeline binds.
    pub unsafe fn dispatch(
        &mut self,
        device: &ash::Device,
        pipeline: Pipeline,
        buffers: &[vk::DescriptorBufferInfo],
        [x, y, z]: [u32; 3],
    ) -> DeviceResult {
        let (compute, layouts) = (vk::PipelineBindPoint::COMPUTE, [pipeline.set_layout]);
        let visible =
            AccessFlags::SHADER_READ | AccessFlags::SHADER_WRITE | AccessFlags::HOST_READ | AccessFlags::HOST_WRITE;
        let barrier = vk::MemoryBarrier::default().src_access_mask(AccessFlags::SHADER_WRITE).dst_access_mask(visible);
        // SAFETY: the caller's promise.
        unsafe {
            let request =
                vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.descriptors).set_layouts(&layouts);
            let sets = device.allocate_descriptor_sets(&request).map_err(failed("bind buffers"))?;
            let write =
                vk::WriteDescriptorSet::default().dst_set(sets[0]).descriptor_type(vk::DescriptorType::STORAGE_BUFFER);
            let writes: Vec<_> = (0..)
                .zip(buffers.chunks(1))
                .map(|(binding, buffer)| write.dst_binding(binding).buffer_info(buffer))
                .collect();
            device.update_descriptor_sets(&writes, &[]);
            if self.recorded.0 == 0 {
                let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
                device.begin_command_buffer(self.commands, &once).map_err(failed("record work"))?;
            }
            self.recorded = (self.recorded.0 + 1, self.recorded.1 + buffers.len() as u32);
            device.cmd_bind_pipeline(self.commands, compute, pipeline.pipeline);
            device.cmd_bind_descriptor_sets(self.commands, compute, pipeline.layout, 0, &sets, &[]);
            device.cmd_dispatch(self.commands, x, y, z);
            let later = Stage::COMPUTE_SHADER | Stage::HOST;
            device.cmd_pipeline_barrier(
                self.commands,
                Stage::COMPUTE_SHADER,
                later,
                vk::DependencyFlags::empty(),
                &[barrier],
                &[],
                &[],
            );
        }
        Ok(())
    }

    /// Runs what has been recorded, and waits for it.
    pub fn finish(&mut self, device: &ash::Device) -> DeviceResult {
        if std::mem::take(&mut self.recorded).0 == 0 {
            return Ok(());
        }
        // SAFETY: the buffer is being recorded, and the pools are reset only when their work is done.
        let run = || unsafe {
            device.end_command_buffer(self.commands)?;
            device.queue_submit(
                self.queue,
                &[vk::SubmitInfo::default().command_buffers(&[self.commands])],
                vk::Fence::null(),
            )?;
            device.queue_wait_idle(self.queue)?;
            device.reset_command_pool(self.command_pool, vk::CommandPoolResetFlags::empty())?;
            device.reset_descriptor_pool(self.descriptors, vk::DescriptorPoolResetFlags::empty())
        };
        run().map_err(failed("run the kernels"))
    }

    /// It must have no work, and must not be used again.
    pub unsafe fn destroy(&self, device: &ash::Device) {
        // SAFETY: the caller's promise.
        unsafe {
            device.destroy_command_pool(self.command_pool, None);
            device.destroy_descriptor_pool(self.descriptors, None);
        }
    }
}
