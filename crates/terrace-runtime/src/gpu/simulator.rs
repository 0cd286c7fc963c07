//! Runs kernels on the CPU. `terrace-convert-gpu-to-sim` has cut each into steps, which end where a thread must wait.
//!
//! Blocks are shared out on the pool. Within a block, one subgroup after another runs up to the next barrier, its lanes
//! taking their steps in turn. Fresh memory is filled with NaN, so that reading it by mistake shows.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::sync::Mutex;
use std::{mem, ptr, slice};

use super::{Device, DeviceResult, Launch};
use crate::CallContext;
use crate::block::{ALIGNMENT, Block, lock};

const MAGIC: &[u8; 8] = b"gpu-sim\0";
const LANES: usize = 32;
/// The most that any GPU of NVIDIA's gives a block.
const MOST_SHARED_BYTES: usize = 227 << 10;
/// In every type of float, bytes of all ones are NaN.
const POISON: u8 = 0xff;

/// Runs a thread from a place, which at first is 0. It returns 0 at the end, and otherwise the next place: an odd one if
/// the whole block must get there first, and an even one if the subgroup must.
type Step = unsafe extern "C" fn(&CallContext, frame: *mut Frame, block: *const BlockState, from: i32) -> i32;

/// The image of a module. Its kernels follow.
#[repr(C)]
struct Table {
    magic: [u8; 8],
    count: usize,
}

#[repr(C)]
struct Kernel {
    step: Step,
    name: *const c_char,
    /// A letter for each argument: `p` for the address of a memref's elements.
    arguments: *const c_char,
    frame_bytes: usize,
    subgroup_bytes: usize,
    workgroup_bytes: usize,
    prints: usize,
}

/// The start of a thread's memory.
#[repr(C)]
struct Frame {
    id: [u64; 3],
    lane: u64,
}

#[repr(C)]
struct BlockState {
    id: [u64; 3],
    size: [u64; 3],
    grid_size: [u64; 3],
    cluster_size: [u64; 3],
    arguments: *const *const u8,
    workgroup_memory: *mut u8,
    dynamic_memory: *mut u8,
    dynamic_bytes: usize,
    subgroup_memory: *mut u8,
    sent: *mut [u32; LANES],
    received: *mut [u32; LANES],
}

/// A GPU that is the CPU.
pub struct Simulator {
    /// What a real device could reach, by where it begins: its bytes, and the memory itself if it is the device's.
    regions: Mutex<BTreeMap<usize, (usize, Option<Block>)>>,
    is_strict: bool,
}

impl Simulator {
    /// A strict one refuses to give a kernel memory of the host that is not registered, as a real device would fail on it.
    pub fn new(is_strict: bool) -> Self {
        Self { regions: Mutex::default(), is_strict }
    }

    unsafe fn check_arguments(&self, kernel: &Kernel, launch: &Launch) -> DeviceResult {
        // SAFETY: the table and the launch agree about the arguments.
        let letters = unsafe { CStr::from_ptr(kernel.arguments) }.to_bytes().iter().enumerate();
        let addresses = letters.filter(|(_, letter)| **letter == b'p');
        let addresses =
            addresses.map(|(index, _)| unsafe { launch.arguments.add(index).read().cast::<usize>().read() });
        let regions = lock(&self.regions);
        let is_reachable = |at: usize| regions.range(..=at).next_back().is_some_and(|(start, it)| at <= start + it.0);
        match addresses.enumerate().find(|&(_, address)| !is_reachable(address)) {
            Some((index, _)) => {
                Err(format!("its memref {index} is in the host's memory: use 'gpu.alloc' or 'gpu.host_register'"))
            }
            None => Ok(()),
        }
    }
}

fn bytes_at(address: usize) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address)
}

impl Device for Simulator {
    fn allocate(&self, bytes: usize, _: bool) -> DeviceResult<usize> {
        let block = Block::zeroed(bytes).ok_or_else(|| format!("out of memory: cannot allocate {bytes} bytes"))?;
        // SAFETY: the block has so many bytes.
        unsafe { block.start().write_bytes(POISON, bytes) };
        let address = block.start().expose_provenance();
        lock(&self.regions).insert(address, (bytes, Some(block)));
        Ok(address)
    }

    unsafe fn free(&self, address: usize) {
        lock(&self.regions).remove(&address);
    }

    unsafe fn copy(&self, to: usize, from: usize, bytes: usize) -> DeviceResult {
        // SAFETY: the caller's promise.
        unsafe { ptr::copy(bytes_at(from), bytes_at(to), bytes) };
        Ok(())
    }

    unsafe fn fill(&self, to: usize, element: &[u8], count: usize) -> DeviceResult {
        // SAFETY: the caller's promise.
        let all = unsafe { slice::from_raw_parts_mut(bytes_at(to), element.len() * count) };
        all[..element.len()].copy_from_slice(element);
        let mut done = element.len();
        while done < all.len() {
            all.copy_within(..done.min(all.len() - done), done);
            done *= 2;
        }
        Ok(())
    }

    unsafe fn register(&self, address: usize, bytes: usize) -> DeviceResult {
        lock(&self.regions).entry(address).or_insert((bytes, None));
        Ok(())
    }

    unsafe fn unregister(&self, address: usize) {
        lock(&self.regions).extract_if(address..=address, |_, region| region.1.is_none()).for_each(drop);
    }

    unsafe fn load(&self, image: &[u8]) -> DeviceResult<usize> {
        if !image.starts_with(MAGIC) {
            return Err("a 'gpu.binary' cannot be simulated: run the program with its 'gpu.module' instead".into());
        }
        Ok(image.as_ptr().expose_provenance())
    }

    unsafe fn kernel(&self, module: usize, name: &CStr) -> DeviceResult<usize> {
        let table = bytes_at(module).cast::<Table>();
        // SAFETY: `load` has recognized the table.
        let kernels: &[Kernel] = unsafe { slice::from_raw_parts(table.add(1).cast(), (*table).count) };
        let found = kernels.iter().find(|kernel| unsafe { CStr::from_ptr(kernel.name) } == name);
        found
            .map(|kernel| ptr::from_ref(kernel).expose_provenance())
            .ok_or_else(|| format!("there is no kernel {name:?}"))
    }

    unsafe fn launch(&self, kernel: usize, launch: &Launch) -> DeviceResult {
        // SAFETY: the handle is the address of an entry of a table.
        let kernel = unsafe { &*bytes_at(kernel).cast::<Kernel>() };
        let shared = kernel.workgroup_bytes + launch.dynamic_shared_bytes as usize;
        if shared > MOST_SHARED_BYTES {
            return Err(format!(
                "it needs {shared} bytes of shared memory, but no GPU has over {MOST_SHARED_BYTES}: use less"
            ));
        }
        if self.is_strict {
            // SAFETY: the caller's promise.
            unsafe { self.check_arguments(kernel, launch) }?;
        }
        let (job, blocks) = (Job { kernel, launch }, launch.grid.iter().map(|&size| i64::from(size)).product());
        // On one thread, what the blocks print keeps its order.
        if kernel.prints != 0 {
            job.run(0, blocks)
        } else {
            launch.context.share(blocks, &|begin, end| job.run(begin, end))
        }
        Ok(())
    }

    fn synchronize(&self) -> DeviceResult {
        Ok(())
    }
}

struct Job<'a> {
    kernel: &'a Kernel,
    launch: &'a Launch<'a>,
}

// SAFETY: a kernel's entry and its arguments are only read.
unsafe impl Sync for Job<'_> {}

/// The place along x, y and z of the item with this linear number.
fn coordinates(number: u64, [x, y, _]: [u64; 3]) -> [u64; 3] {
    [number % x, number / x % y, number / x / y]
}

impl Job<'_> {
    fn run(&self, begin: i64, end: i64) {
        let (kernel, launch, wide) = (self.kernel, self.launch, |sizes: [u32; 3]| sizes.map(u64::from));
        let (threads, dynamic_bytes) =
            (launch.block.iter().product::<u32>() as usize, launch.dynamic_shared_bytes as usize);
        let [frame, subgroup, workgroup, dynamic] =
            [kernel.frame_bytes, kernel.subgroup_bytes, kernel.workgroup_bytes, dynamic_bytes]
                .map(|bytes| bytes.next_multiple_of(ALIGNMENT));
        let (shared, subgroups) = (workgroup + dynamic, subgroup * threads.div_ceil(LANES));
        let Some(memory) = launch.context.scratch(shared + subgroups + frame * threads) else { return };
        let at = |offset: usize| memory.start().wrapping_add(offset);
        let mut exchange = [[0; LANES]; 2];
        let mut block = BlockState {
            id: [0; 3],
            size: wide(launch.block),
            grid_size: wide(launch.grid),
            cluster_size: wide(launch.cluster.unwrap_or([1; 3])),
            arguments: launch.arguments,
            workgroup_memory: at(0),
            dynamic_memory: at(workgroup),
            dynamic_bytes,
            subgroup_memory: ptr::null_mut(),
            sent: &raw mut exchange[0],
            received: &raw mut exchange[1],
        };
        let thread = |number: usize| {
            let (frame, id) =
                (at(shared + subgroups + frame * number).cast::<Frame>(), coordinates(number as u64, block.size));
            // SAFETY: the memory has a frame for each thread.
            unsafe { frame.write(Frame { id, lane: (number % LANES) as u64 }) };
            Thread { frame, place: 0 }
        };
        let mut threads: Vec<Thread> = (0..threads).map(thread).collect();
        for number in (begin..end).take_while(|_| !launch.context.has_failed()) {
            block.id = coordinates(number as u64, block.grid_size);
            // SAFETY: the memory begins with what the block shares.
            unsafe { at(0).write_bytes(POISON, shared) };
            let (mut is_first, mut is_waiting) = (true, true);
            while mem::take(&mut is_waiting) {
                for (index, lanes) in threads.chunks_mut(LANES).enumerate().take_while(|_| !launch.context.has_failed())
                {
                    block.subgroup_memory = at(shared + subgroup * index);
                    is_waiting |= self.run_to_barrier(lanes, &mut block, is_first);
                }
                is_first = false;
            }
        }
        launch.context.give_back(memory);
    }

    /// Runs a subgroup until each lane has ended or is at a barrier, and returns whether any is.
    fn run_to_barrier(&self, lanes: &mut [Thread], block: &mut BlockState, is_first: bool) -> bool {
        let (context, step) = (self.launch.context, self.kernel.step);
        let (mut has_started, mut at_barrier, mut goes_on) = (false, false, true);
        while mem::take(&mut goes_on) {
            // SAFETY: no step is running. What is read from a lane that takes no part is NaN.
            unsafe { block.sent.write_bytes(POISON, 1) };
            for lane in &mut *lanes {
                let is_due =
                    if lane.place == 0 { is_first && !has_started } else { !has_started || lane.place % 2 == 0 };
                if is_due {
                    // SAFETY: the frame and the block are as the step expects them.
                    lane.place = unsafe { step(context, lane.frame, block, lane.place) };
                    if context.has_failed() {
                        return false;
                    }
                    at_barrier |= lane.place % 2 == 1;
                    goes_on |= lane.place != 0 && lane.place % 2 == 0;
                }
            }
            mem::swap(&mut block.sent, &mut block.received);
            has_started = true;
        }
        at_barrier
    }
}

struct Thread {
    frame: *mut Frame,
    /// What its last step returned.
    place: i32,
}
