//! From linalg on buffers to kernels, for any vendor's device.
//!
//! `places` decides which ops become kernels, and so where each buffer lives. `product`, `rows` and `scalar` make the
//! kernels, each from what the one before has left. `memory` then moves the buffers.

mod kernel;
mod memory;
mod places;
mod precision;
mod product;
mod rows;
mod scalar;
mod team;
mod tiles;

pub use memory::RESIDENT;
pub use places::{ARGUMENT_PLACES, Place, RESULT_PLACES};

use crate::cpu::vectorize::generalize_copy;
use places::Plan;
use terrace_dialects::{gpu, memref};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, choices, pass};

choices! {
    /// What tensor cores multiply. The sums are always `f32`.
    pub enum MatrixElement { Tf32 = "tf32", F16 = "f16", Bf16 = "bf16" }
}

pass! {
    /// Turns linalg ops, copies and loops over elements into `gpu.launch` ops on flat buffers, and moves the buffers that
    /// they use to the device. The defaults suit any device.
    ///
    /// A public function says in `terrace.argument_places` and `terrace.result_places` where its buffers must be. A module
    /// that already has ops of `gpu` is left as it is.
    pub static MAP_TO_GPU = "terrace-map-to-gpu" on module, options Device {
        /// The lanes of a subgroup.
        subgroup_size: u32 = 32,
        /// Whether `gpu.shuffle` may be used.
        shuffles: bool,
        /// The elements that the `gpu.subgroup_mma` ops may multiply.
        mma: Vec<MatrixElement>,
        /// The most threads to give a workgroup.
        workgroup_size: u32 = 128,
        /// The most memory to give a workgroup.
        workgroup_bytes: u32 = 16384,
        /// The most workgroups of a launch.
        workgroups: u32 = 65535,
        /// How many workgroups run side by side. Only speed depends on it.
        processors: u32 = 16,
        /// Fuse and tile nothing: each op becomes its loops, with a thread for each element that it writes.
        plain: bool,
    }, run
}

impl Device {
    fn check(&self) -> Result<()> {
        for (name, size) in [("subgroup-size", self.subgroup_size), ("workgroup-size", self.workgroup_size)] {
            ensure!(size.is_power_of_two() && size <= 1024, "'{name}' must be a power of two up to 1024, not {size}");
        }
        ensure!(self.subgroup_size <= self.workgroup_size, "'workgroup-size' must be at least 'subgroup-size'");
        let least = 64 * self.workgroup_size;
        ensure!(self.workgroup_bytes >= least, "'workgroup-bytes' must be at least {least}: 64 for each thread");
        ensure!(self.workgroups > 0 && self.processors > 0, "'workgroups' and 'processors' must be at least 1");
        Ok(())
    }
}

/// What the kernels of one function are made from.
struct Mapper<'a> {
    device: &'a Device,
    plan: Plan,
}

impl Mapper<'_> {
    /// A new buffer of the device.
    fn temporary(&mut self, b: &mut Builder, shape: &[i64], element: Type) -> Value {
        let buffer = memref::alloc(b, Type::memref(b.cx, shape, element), &[], &[]);
        self.plan.places.insert(buffer, Place::Device);
        buffer
    }

    /// The ops that are still to become kernels, in the order of the function.
    fn waiting(&self, ir: &Body) -> Vec<Op> {
        ir.root().walk(ir).filter(|op| self.plan.work.contains(op)).collect()
    }
}

fn run(pass: &mut PassContext, device: &Device) -> Result<()> {
    device.check()?;
    if pass.ir.bodies().iter().any(|ir| ir.root().walk(ir).any(|op| op.def(ir).dialect == &gpu::DIALECT)) {
        return Ok(());
    }
    pass.each_nested(|inner| {
        inner.for_each::<memref::Copy>(|copy, rw| {
            if !memory::is_plain_copy(rw, copy) {
                generalize_copy(copy, rw);
            }
            Ok(())
        })
    })?;
    for (function, plan) in places::plan(pass.ir, &pass.symbols) {
        pass.inside(function, |inner| {
            let mut mapper = Mapper { device, plan };
            if !device.plain {
                product::map(inner, &mut mapper);
                rows::map(inner, &mut mapper);
            }
            scalar::map(inner, &mut mapper);
            memory::move_buffers(inner, &mapper.plan)
        })?;
    }
    Ok(())
}
