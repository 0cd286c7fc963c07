//! The `mgpu*` functions. One that fails records why in the context, and compiled code then returns.

use std::collections::hash_map::Entry;
use std::ffi::{CStr, c_char};
use std::{ptr, slice};

use super::{DeviceResult, GpuCall, Kernel, Launch};
use crate::block::lock;
use crate::memref::{Descriptor, Unranked, View};
use crate::{CallContext, Symbol};

/// With one queue, a stream or an event is nothing.
type Token = usize;

/// What every device that terrace runs on allows at most.
const LARGEST_GRID: [i64; 3] = [i32::MAX as i64, 65535, 65535];
const LARGEST_BLOCK: [i64; 3] = [1024, 1024, 64];
const MOST_THREADS: i64 = 1024;

fn attempt<T: Default>(context: &CallContext, work: impl FnOnce(&GpuCall) -> DeviceResult<T>) -> T {
    let call = context.gpu.as_ref().ok_or_else(|| "the program uses a GPU, but was given none".to_string());
    call.and_then(work).unwrap_or_else(|message| {
        context.fail(|| message);
        T::default()
    })
}

fn size(bytes: i64) -> DeviceResult<usize> {
    usize::try_from(bytes).map_err(|_| format!("a buffer of the device cannot have {bytes} bytes"))
}

unsafe extern "C" fn load(context: &CallContext, image: *const u8, bytes: i64) -> usize {
    attempt(context, |call| match lock(&call.gpu.kept).modules.entry(image.addr()) {
        Entry::Occupied(loaded) => Ok(*loaded.get()),
        // SAFETY: the image is a constant of the program.
        Entry::Vacant(room) => {
            Ok(*room.insert(unsafe { call.gpu.device.load(slice::from_raw_parts(image, size(bytes)?)) }?))
        }
    })
}

unsafe extern "C" fn load_assembly(context: &CallContext, text: *const c_char, _level: i32) -> usize {
    // SAFETY: a zero ends the text.
    unsafe { load(context, text.cast(), CStr::from_ptr(text).count_bytes() as i64) }
}

unsafe extern "C" fn kernel(context: &CallContext, module: usize, name: *const c_char) -> usize {
    attempt(context, |call| {
        let mut kept = lock(&call.gpu.kept);
        let kernel = match kept.kernels.entry((module, name.addr())) {
            Entry::Occupied(found) => found.into_mut(),
            // SAFETY: the module is one that `load` gave, and the name a constant of the program.
            Entry::Vacant(room) => unsafe {
                let (name, device) = (CStr::from_ptr(name), &call.gpu.device);
                room.insert(Box::new(Kernel {
                    handle: device.kernel(module, name)?,
                    name: name.to_string_lossy().into(),
                }))
            },
        };
        Ok(ptr::from_ref::<Kernel>(kernel).expose_provenance())
    })
}

fn check_sizes(grid: [i64; 3], block: [i64; 3], cluster: Option<[i64; 3]>) -> DeviceResult {
    let exceeds = |sizes: [i64; 3], most: [i64; 3]| sizes.into_iter().zip(most).any(|(size, most)| size > most);
    if exceeds(block, LARGEST_BLOCK) || block.iter().product::<i64>() > MOST_THREADS {
        return Err(format!(
            "a block has at most {MOST_THREADS} threads, and 64 along z: use more blocks that are smaller"
        ));
    }
    if exceeds(grid, LARGEST_GRID) {
        return Err(format!("a grid has at most {LARGEST_GRID:?} blocks: put the largest size along x"));
    }
    match cluster.filter(|cluster| cluster.iter().zip(grid).any(|(&size, blocks)| size <= 0 || blocks % size != 0)) {
        Some(cluster) => Err(format!("clusters of {cluster:?} do not divide the grid: round its sizes up")),
        None => Ok(()),
    }
}

/// A launch with no blocks or no threads does nothing, like a loop of no trips.
unsafe fn launch_in(
    context: &CallContext,
    kernel: &Kernel,
    [grid, block]: [[i64; 3]; 2],
    cluster: Option<[i64; 3]>,
    shared_bytes: i32,
    arguments: *const *const u8,
) {
    let narrow = |sizes: [i64; 3]| sizes.map(|size| size as u32);
    let start = |call: &GpuCall| {
        check_sizes(grid, block, cluster)?;
        let (cluster, dynamic_shared_bytes) = (cluster.map(narrow), shared_bytes as u32);
        let launch =
            Launch { grid: narrow(grid), block: narrow(block), cluster, dynamic_shared_bytes, arguments, context };
        // SAFETY: compiled code passes what the kernel takes.
        unsafe { call.gpu.device.launch(kernel.handle, &launch) }
    };
    if grid.into_iter().chain(block).all(|size| size > 0) {
        let explain =
            |cause| format!("cannot launch @{} on {grid:?} blocks of {block:?} threads: {cause}", kernel.name);
        attempt(context, |call| start(call).map_err(explain));
    }
}

#[rustfmt::skip]
unsafe extern "C" fn launch(
    context: &CallContext, kernel: &Kernel, gx: i64, gy: i64, gz: i64, bx: i64, by: i64, bz: i64,
    shared_bytes: i32, _: Token, arguments: *const *const u8,
) {
    // SAFETY: as for `launch_in`.
    unsafe { launch_in(context, kernel, [[gx, gy, gz], [bx, by, bz]], None, shared_bytes, arguments) }
}

#[rustfmt::skip]
unsafe extern "C" fn launch_clusters(
    context: &CallContext, kernel: &Kernel, cx: i64, cy: i64, cz: i64, gx: i64, gy: i64, gz: i64, bx: i64, by: i64, bz: i64,
    shared_bytes: i32, _: Token, arguments: *const *const u8,
) {
    // SAFETY: as for `launch_in`.
    unsafe { launch_in(context, kernel, [[gx, gy, gz], [bx, by, bz]], Some([cx, cy, cz]), shared_bytes, arguments) }
}

extern "C" fn allocate(context: &CallContext, bytes: i64, _: Token, is_shared: u8) -> usize {
    attempt(context, |call| call.allocate(size(bytes)?, is_shared & 1 != 0))
}

extern "C" fn free(context: &CallContext, address: usize) {
    attempt(context, |call| {
        let extent = lock(&call.held).blocks.remove(&address);
        let extent = extent.ok_or("'gpu.dealloc' frees a buffer that is not from 'gpu.alloc', or is freed already")?;
        call.gpu.release(address, extent);
        Ok(())
    });
}

unsafe extern "C" fn resident(context: &CallContext, constant: usize, bytes: i64) -> usize {
    attempt(context, |call| {
        if let Some(&address) = lock(&call.gpu.kept).constants.get(&constant) {
            return Ok(address);
        }
        let address = allocate(context, bytes, 0, 0);
        if address != 0 {
            // SAFETY: the constant has so many bytes.
            unsafe { copy(context, address, constant, bytes) };
        }
        // If another call was quicker, this copy goes with the present call.
        if let (false, Entry::Vacant(room)) = (context.has_failed(), lock(&call.gpu.kept).constants.entry(constant)) {
            room.insert(address);
            lock(&call.held).blocks.remove(&address);
        }
        Ok(address)
    })
}

unsafe extern "C" fn copy(context: &CallContext, to: usize, from: usize, bytes: i64) {
    // SAFETY: both buffers have so many bytes.
    attempt(context, |call| if bytes == 0 { Ok(()) } else { unsafe { call.gpu.device.copy(to, from, size(bytes)?) } });
}

/// Only the lowest `BYTES` of `value` are defined.
unsafe extern "C" fn fill<const BYTES: usize>(context: &CallContext, to: usize, value: u64, count: i64) {
    let element = &value.to_le_bytes()[..BYTES];
    // SAFETY: the buffer has so many elements.
    attempt(
        context,
        |call| if count == 0 { Ok(()) } else { unsafe { call.gpu.device.fill(to, element, size(count)?) } },
    );
}

unsafe extern "C" fn register(context: &CallContext, address: usize, bytes: i64) {
    attempt(context, |call| {
        let mut held = lock(&call.held);
        if bytes != 0 && !held.registered.contains(&address) {
            // SAFETY: the buffer has so many bytes.
            unsafe { call.gpu.device.register(address, size(bytes)?) }?;
            held.registered.push(address);
        }
        Ok(())
    });
}

extern "C" fn unregister(context: &CallContext, address: usize) {
    attempt(context, |call| {
        // SAFETY: the call has registered it.
        let undo = |address| unsafe { call.gpu.device.unregister(address) };
        lock(&call.held).registered.extract_if(.., |own| *own == address).for_each(undo);
        Ok(())
    });
}

/// The lowest address of a memref's elements, and the bytes from there to the end of the highest.
unsafe fn span(rank: i64, descriptor: *const Descriptor, element_size: i64) -> (usize, i64) {
    // SAFETY: the caller's promise.
    let view = unsafe { View::new(Unranked { rank, descriptor }, element_size as usize) };
    let reaches = view.sizes.iter().zip(view.strides).map(|(size, stride)| (size - 1) * stride * element_size);
    let (before, after) =
        reaches.fold((0, element_size), |(before, after), it| (before + it.min(0), after + it.max(0)));
    let bytes = if view.sizes.contains(&0) { 0 } else { after - before };
    (view.first().expose_provenance().wrapping_add_signed(before as isize), bytes)
}

unsafe extern "C" fn register_memref(
    context: &CallContext,
    rank: i64,
    descriptor: *const Descriptor,
    element_size: i64,
) {
    // SAFETY: compiled code passes the descriptor of a memref.
    unsafe {
        let (address, bytes) = span(rank, descriptor, element_size);
        register(context, address, bytes);
    }
}

unsafe extern "C" fn unregister_memref(
    context: &CallContext,
    rank: i64,
    descriptor: *const Descriptor,
    element_size: i64,
) {
    // SAFETY: as above.
    unregister(context, unsafe { span(rank, descriptor, element_size) }.0);
}

extern "C" fn synchronize(context: &CallContext) {
    attempt(context, |call| call.gpu.device.synchronize());
}

extern "C" fn choose_device(context: &CallContext, number: i32) {
    if number != 0 {
        context
            .fail(|| format!("a program has one device, and no number {number}: choose it with CUDA_VISIBLE_DEVICES"));
    }
}

/// For what one queue makes needless.
extern "C" fn nothing() -> Token {
    0
}

/// Each function leaves out the last arguments, if it has no use for them.
pub(crate) fn symbols() -> Vec<Symbol> {
    macro_rules! named {
        ($($($name:ident)|+ => $function:expr,)*) => { vec![$($((concat!("terrace_rt_", stringify!($name)), $function as _)),+),*] };
    }
    named! {
        mgpuModuleLoad => load,
        mgpuModuleLoadJIT => load_assembly,
        mgpuModuleGetFunction => kernel,
        mgpuLaunchKernel => launch,
        mgpuLaunchClusterKernel => launch_clusters,
        mgpuMemAlloc => allocate,
        mgpuMemFree => free,
        mgpuMemResident => resident,
        mgpuMemcpy => copy,
        mgpuMemset8 => fill::<1>,
        mgpuMemset16 => fill::<2>,
        mgpuMemset32 => fill::<4>,
        mgpuMemset64 => fill::<8>,
        mgpuMemHostRegister => register,
        mgpuMemHostUnregister => unregister,
        mgpuMemHostRegisterMemRef => register_memref,
        mgpuMemHostUnregisterMemRef => unregister_memref,
        mgpuStreamSynchronize | mgpuEventSynchronize => synchronize,
        mgpuSetDefaultDevice => choose_device,
        mgpuStreamCreate | mgpuStreamDestroy | mgpuStreamWaitEvent | mgpuModuleUnload => nothing,
        mgpuEventCreate | mgpuEventDestroy | mgpuEventRecord => nothing,
    }
}
