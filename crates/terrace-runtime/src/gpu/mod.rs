//! Running kernels: the [`Device`] that does it, and what a program keeps there.
//!
//! Compiled code calls MLIR's `mgpu*` functions, as `terrace_rt_mgpu*` and with its context first. All work goes to one
//! queue, in order, which satisfies whatever streams and events ask for.

mod calls;
mod cuda;
mod simulator;
mod vulkan;

use std::ffi::CStr;
use std::sync::Mutex;

use foldhash::HashMap;

pub(crate) use calls::symbols;
pub use cuda::Cuda;
pub use simulator::Simulator;
pub use vulkan::{Vulkan, VulkanTarget};

use crate::CallContext;
use crate::block::lock;

/// An error is a message for the user, which names the cause and the remedy.
pub type DeviceResult<T = ()> = Result<T, String>;

/// What runs kernels. Addresses and handles are numbers of its own choosing, and work may go on after a method returns,
/// in the order in which it was asked for.
///
/// The unsafe methods trust the addresses and handles that compiled code gives them.
#[allow(clippy::missing_safety_doc)]
pub trait Device: Send + Sync {
    /// Memory with any contents, which is never 0 bytes. The host can use it too if `is_shared`.
    fn allocate(&self, bytes: usize, is_shared: bool) -> DeviceResult<usize>;

    unsafe fn free(&self, address: usize);

    /// Either address may be the host's.
    unsafe fn copy(&self, to: usize, from: usize, bytes: usize) -> DeviceResult;

    /// Writes `element`, which has 1, 2, 4 or 8 bytes, `count` times.
    unsafe fn fill(&self, to: usize, element: &[u8], count: usize) -> DeviceResult;

    /// Lets kernels use memory of the host, until it is unregistered.
    unsafe fn register(&self, address: usize, bytes: usize) -> DeviceResult;

    unsafe fn unregister(&self, address: usize);

    /// Loads the object of a `gpu.binary`, which a zero follows. It stays loaded for as long as the device lasts.
    unsafe fn load(&self, image: &[u8]) -> DeviceResult<usize>;

    unsafe fn kernel(&self, module: usize, name: &CStr) -> DeviceResult<usize>;

    unsafe fn launch(&self, kernel: usize, launch: &Launch) -> DeviceResult;

    /// Waits for all that has been asked for.
    fn synchronize(&self) -> DeviceResult;
}

/// The sizes and the arguments of one run of a kernel. No size is 0.
pub struct Launch<'a> {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub cluster: Option<[u32; 3]>,
    pub dynamic_shared_bytes: u32,
    /// The address of each scalar that the kernel takes.
    pub arguments: *const *const u8,
    pub context: &'a CallContext<'a>,
}

/// The most memory that is kept on a device for later allocations.
const SPARE_BYTES: usize = 2 << 30;

/// Near sizes share spare memory.
const GRANULE: usize = 512;

/// A device as one program uses it. Its modules, its constants and its spare memory stay there between calls.
pub struct Gpu {
    device: Box<dyn Device>,
    kept: Mutex<Kept>,
    /// Where the entry wants each argument, and leaves each result. Any beyond these lists is the host's.
    arguments: Vec<Place>,
    results: Vec<Place>,
}

/// Whose memory an array is in.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Place {
    Host,
    Device,
    /// The device's, which the host can use too.
    Shared,
}

/// The bytes of an allocation, and whether the host shares it.
type Extent = (usize, bool);

#[derive(Default)]
struct Kept {
    /// These three are found by the addresses of the program's constants.
    modules: HashMap<usize, usize>,
    kernels: HashMap<(usize, usize), Box<Kernel>>,
    constants: HashMap<usize, usize>,
    spare: HashMap<Extent, Vec<usize>>,
    spare_bytes: usize,
}

struct Kernel {
    handle: usize,
    name: String,
}

impl Gpu {
    pub fn new(device: impl Device + 'static) -> Self {
        Self { device: Box::new(device), kept: Mutex::default(), arguments: Vec::new(), results: Vec::new() }
    }

    /// Says where the program's entry wants its arguments and leaves its results. Calls move the arrays there and back.
    pub fn with_places(mut self, arguments: Vec<Place>, results: Vec<Place>) -> Self {
        (self.arguments, self.results) = (arguments, results);
        self
    }

    pub(crate) fn holds_result(&self, index: usize) -> bool {
        self.results.get(index) == Some(&Place::Device)
    }

    /// # Safety
    /// The device has as many bytes at `from` as `to` has.
    pub(crate) unsafe fn download(&self, to: &mut [u8], from: usize) -> DeviceResult {
        if !to.is_empty() {
            // SAFETY: the caller's promise.
            unsafe { self.device.copy(to.as_mut_ptr().expose_provenance(), from, to.len()) }?;
        }
        self.device.synchronize()
    }

    fn allocate(&self, extent: Extent) -> DeviceResult<usize> {
        let mut kept = lock(&self.kept);
        if let Some(address) = kept.spare.get_mut(&extent).and_then(Vec::pop) {
            kept.spare_bytes -= extent.0;
            return Ok(address);
        }
        self.device.allocate(extent.0, extent.1).or_else(|_| {
            self.free_spare(&mut kept);
            self.device.allocate(extent.0, extent.1)
        })
    }

    /// Later work comes after all that may still use the memory, so it can be handed out again at once.
    fn release(&self, address: usize, extent: Extent) {
        let mut kept = lock(&self.kept);
        kept.spare.entry(extent).or_default().push(address);
        kept.spare_bytes += extent.0;
        if kept.spare_bytes > SPARE_BYTES {
            self.free_spare(&mut kept);
        }
    }

    fn free_spare(&self, kept: &mut Kept) {
        // A failure of earlier work shows again when the call waits for it.
        _ = self.device.synchronize();
        // SAFETY: the device gave these addresses, and nothing uses them.
        kept.spare
            .drain()
            .flat_map(|(_, addresses)| addresses)
            .for_each(|address| unsafe { self.device.free(address) });
        kept.spare_bytes = 0;
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        let mut kept = lock(&self.kept);
        self.free_spare(&mut kept);
        // SAFETY: as for the spare memory.
        kept.constants.values().for_each(|&address| unsafe { self.device.free(address) });
    }
}

/// What one call holds on a device. It is given back when the call ends, however that is.
pub(crate) struct GpuCall<'a> {
    gpu: &'a Gpu,
    held: Mutex<Held>,
}

#[derive(Default)]
struct Held {
    blocks: HashMap<usize, Extent>,
    registered: Vec<usize>,
}

impl<'a> GpuCall<'a> {
    pub(crate) fn new(gpu: &'a Gpu) -> Self {
        Self { gpu, held: Mutex::default() }
    }

    fn allocate(&self, bytes: usize, is_shared: bool) -> DeviceResult<usize> {
        let extent = (bytes.max(1).next_multiple_of(GRANULE), is_shared);
        let address = self.gpu.allocate(extent)?;
        lock(&self.held).blocks.insert(address, extent);
        Ok(address)
    }

    /// Puts each input where the entry wants it, and returns their addresses.
    pub(crate) fn upload(&self, inputs: &[*mut [u8]]) -> DeviceResult<Vec<*const u8>> {
        let one = |(index, input): (usize, &*mut [u8])| match self.gpu.arguments.get(index) {
            None | Some(Place::Host) => Ok(input.cast_const().cast()),
            Some(&place) => {
                let (from, bytes) = (input.expose_provenance(), input.len());
                let to = self.allocate(bytes, place == Place::Shared)?;
                if bytes > 0 {
                    // SAFETY: both have so many bytes.
                    unsafe { self.gpu.device.copy(to, from, bytes) }?;
                }
                Ok(std::ptr::with_exposed_provenance(to))
            }
        };
        let addresses = inputs.iter().enumerate().map(one).collect();
        if self.gpu.arguments.is_empty() { addresses } else { self.gpu.device.synchronize().and(addresses) }
    }

    /// Waits for the call's work, which may still be writing its results.
    pub(crate) fn finish(&self) -> DeviceResult {
        let outcome = self.gpu.device.synchronize();
        // SAFETY: the call has registered these, and its memory is still there.
        lock(&self.held).registered.drain(..).for_each(|address| unsafe { self.gpu.device.unregister(address) });
        outcome
    }
}

impl Drop for GpuCall<'_> {
    fn drop(&mut self) {
        lock(&self.held).blocks.drain().for_each(|(address, extent)| self.gpu.release(address, extent));
    }
}
