//! Calls an entry: arrays in, arrays out.

use std::num::NonZero;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use crate::array::byte_count;
use crate::block::{BlockCache, lock};
use crate::gpu::{Gpu, GpuCall};
use crate::laps::{Lap, Stopwatch};
use crate::memref::{self, Unranked, View};
use crate::pool::Pool;
use crate::{Array, ArrayError, CallContext, ElementType, Input, Signature, ValueType, output};

/// Compiled code that follows the [calling convention](crate).
pub type Entry =
    unsafe extern "C" fn(context: *mut CallContext, arguments: *const *mut u8, results: *const *mut u8) -> i32;

/// Why a call gave no results.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    InputCount {
        expected: usize,
        given: usize,
    },
    /// The input at `index`, counted from 0, has the wrong type or shape. `problem` is a sentence without its subject.
    Input {
        index: usize,
        problem: String,
    },
    /// The program failed, with the message that it gave to `terrace_rt_fail`, or ran out of memory.
    Program(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InputCount { expected: 1, given } => write!(f, "the entry takes 1 input, but got {given}"),
            Self::InputCount { expected, given } => write!(f, "the entry takes {expected} inputs, but got {given}"),
            Self::Input { index, problem } => write!(f, "input #{index} {problem}"),
            Self::Program(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Failure {}

/// Inputs that fit an entry, and are where it wants them.
struct Placed<'a> {
    gpu: Option<&'a Gpu>,
    signature: &'a Signature,
    inputs: &'a [Input<'a>],
    /// For each input that the entry cannot take where it lies.
    copies: Vec<Option<Array>>,
    addresses: Vec<*const u8>,
    _memory: Option<GpuCall<'a>>,
}

impl<'a> Placed<'a> {
    fn new(gpu: Option<&'a Gpu>, signature: &'a Signature, inputs: &'a [Input]) -> Result<Self, Failure> {
        signature.check(inputs)?;
        let (mut copies, mut places) = (Vec::new(), Vec::new());
        for (index, (input, ty)) in inputs.iter().zip(&signature.arguments).enumerate() {
            let in_place = input.in_place(matches!(ty, ValueType::MemRef(..)));
            let copy = in_place.is_none().then(|| input.to_array()).transpose();
            let mut copy =
                copy.map_err(|cause| Failure::Input { index, problem: format!("cannot be copied: {cause}") })?;
            places.extend(in_place.or(copy.as_mut().map(|copy| &raw mut *copy.bytes_mut())));
            copies.push(copy);
        }
        let memory = gpu.map(GpuCall::new);
        let addresses = match &memory {
            Some(memory) => memory.upload(&places).map_err(Failure::Program)?,
            None => places.iter().map(|place| place.cast_const().cast()).collect(),
        };
        Ok(Self { gpu, signature, inputs, copies, addresses, _memory: memory })
    }

    /// Gives the inputs what the entry has written to their copies.
    fn write_back(&self) {
        for ((input, copy), ty) in self.inputs.iter().zip(&self.copies).zip(&self.signature.arguments) {
            copy.iter().filter(|_| matches!(ty, ValueType::MemRef(..))).for_each(|copy| input.update(copy));
        }
    }
}

/// The threads and the cached memory that calls share. Several threads may make calls at once.
pub struct Runtime {
    pub(crate) pool: Pool,
    pub(crate) cache: Arc<BlockCache>,
    pub(crate) stopwatch: Mutex<Stopwatch>,
}

impl Runtime {
    pub const MAX_THREADS: usize = 1024;

    /// A runtime that spreads a loop over `threads` threads, counting the caller's. Zero means one for each processor.
    pub fn new(threads: usize) -> Self {
        let threads = NonZero::new(threads).or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get);
        Self { pool: Pool::new(threads.min(Self::MAX_THREADS) - 1), cache: Arc::default(), stopwatch: Mutex::default() }
    }

    pub fn threads(&self) -> usize {
        self.pool.threads()
    }

    /// The laps that profiled programs have run since this was last asked, by their numbers.
    pub fn take_laps(&self) -> Vec<Lap> {
        lock(&self.stopwatch).take()
    }

    /// Checks `inputs` against `signature`, and calls `entry` with them.
    ///
    /// # Safety
    /// `entry` must follow the [calling convention](crate) and have this signature. `gpu` must serve no other program, as it
    /// knows constants by their addresses.
    pub unsafe fn call_on(
        &self,
        gpu: Option<&Gpu>,
        entry: Entry,
        signature: &Signature,
        inputs: &[Input],
    ) -> Result<Vec<Array>, Failure> {
        let placed = Placed::new(gpu, signature, inputs)?;
        // SAFETY: the caller's promise.
        unsafe { self.call_placed(&placed, entry, true) }.inspect(|_| placed.write_back())
    }

    /// The time that each of so many calls takes. On a device, the inputs are there already, and the results stay there.
    ///
    /// # Safety
    /// As for [`Runtime::call_on`].
    pub unsafe fn time_on(
        &self,
        gpu: Option<&Gpu>,
        entry: Entry,
        signature: &Signature,
        inputs: &[Input],
        calls: u32,
    ) -> Result<Vec<Duration>, Failure> {
        let placed = Placed::new(gpu, signature, inputs)?;
        let time = |_| {
            let started = Instant::now();
            // SAFETY: the caller's promise.
            unsafe { self.call_placed(&placed, entry, false) }.map(|_| started.elapsed())
        };
        (0..calls).map(time).collect()
    }

    /// Unless it `fetches`, the results that are on a device are left out.
    unsafe fn call_placed(&self, placed: &Placed, entry: Entry, fetches: bool) -> Result<Vec<Array>, Failure> {
        let Placed { gpu, signature, inputs, .. } = *placed;
        let describe = |(input, &address): (&Input, &*const u8)| memref::describe(address, input.shape());
        let mut descriptors: Vec<_> = inputs.iter().zip(&placed.addresses).map(describe).collect();
        let argument_slots: Vec<*mut u8> = (signature.arguments.iter().zip(&placed.addresses).zip(&mut descriptors))
            .map(|((value_type, address), descriptor)| match value_type {
                ValueType::Scalar(_) => address.cast_mut(),
                ValueType::Tensor(..) | ValueType::MemRef(..) => descriptor.as_mut_ptr().cast(),
            })
            .collect();
        // Room for a descriptor is also room for any scalar.
        let mut results: Vec<_> =
            signature.results.iter().map(|result| vec![0i64; 3 + 2 * result.shape().len()]).collect();
        let result_slots: Vec<*mut u8> = results.iter_mut().map(|result| result.as_mut_ptr().cast()).collect();

        let context = CallContext::new(self, gpu);
        // SAFETY: the caller's promise; the inputs fit the signature.
        let status = unsafe { entry((&raw const context).cast_mut(), argument_slots.as_ptr(), result_slots.as_ptr()) };
        if let Some(Err(message)) = context.gpu.as_ref().map(GpuCall::finish) {
            context.fail(|| message);
        }
        output::flush();
        if let Some(message) = context.failure() {
            return Err(Failure::Program(message.to_owned()));
        }
        if status != 0 {
            return Err(Failure::Program(format!("the program failed with status {status}")));
        }
        let holder = |index: usize| gpu.filter(|gpu| gpu.holds_result(index));
        (signature.results.iter().zip(result_slots).enumerate())
            .filter(|&(index, _)| fetches || holder(index).is_none())
            .map(|(index, (value_type, slot))| {
                // SAFETY: the entry filled the slot. A block that an earlier result adopted is still alive.
                let result = unsafe { self.take_result(&context, holder(index), value_type, slot) };
                result.map_err(|error| Failure::Program(format!("cannot return result #{index}: {error}")))
            })
            .collect()
    }

    unsafe fn take_result(
        &self,
        context: &CallContext,
        holder: Option<&Gpu>,
        value_type: &ValueType,
        slot: *mut u8,
    ) -> Result<Array, ArrayError> {
        let element = value_type.element_type();
        let view = match value_type {
            ValueType::Scalar(_) => {
                View { base: slot, offset: 0, sizes: &[], strides: &[], element_size: element.size() }
            }
            // SAFETY: the slot holds a descriptor of this rank.
            ValueType::Tensor(_, shape) | ValueType::MemRef(_, shape) => unsafe {
                View::new(Unranked { rank: shape.len() as i64, descriptor: slot.cast() }, element.size())
            },
        };
        let shape: Result<Vec<usize>, _> = view.sizes.iter().map(|&size| size.try_into()).collect();
        let shape = shape.map_err(|_| ArrayError(format!("its shape {:?} has a negative size", view.sizes)))?;
        let bytes = byte_count(element, &shape)?;
        let adopted =
            if view.is_dense() && holder.is_none() { context.release_whole(view.first(), bytes) } else { None };
        let must_copy = adopted.is_none();
        let block = adopted.or_else(|| self.cache.take(bytes));
        let mut array = Array::in_block(element, shape, block, Arc::downgrade(&self.cache))?;
        if let Some(gpu) = holder {
            // SAFETY: a result on a device has no gaps.
            unsafe { gpu.download(array.bytes_mut(), view.first().addr()) }.map_err(ArrayError)?;
        } else if must_copy {
            // SAFETY: the array has the view's shape.
            unsafe { array.copy_from(&view) };
        }
        if element == ElementType::Bool {
            // LLVM defines only the lowest bit of a stored `i1`.
            array.bytes_mut().iter_mut().for_each(|byte| *byte &= 1);
        }
        Ok(array)
    }
}

impl Default for Runtime {
    fn default() -> Self {
        Self::new(0)
    }
}
