//! NVIDIA's GPUs, through the driver's API. The driver is opened at run time; `TERRACE_LIBCUDA` names another library.

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::sync::{LazyLock, Mutex};
use std::{env, mem, ptr};

use libloading::Library;

use super::{Device, DeviceResult, Launch};
use crate::block::lock;

/// A handle, or an address of the host or the device.
type Word = usize;
type Arguments = *const *const u8;

/// The stream that all work goes to.
const STREAM: Word = 0;

// Values of the driver's enums.
const CAPABILITY_MAJOR: c_int = 75;
const CAPABILITY_MINOR: c_int = 76;
const MOST_SHARED_BYTES: c_int = 97;
const DYNAMIC_SHARED_BYTES: c_int = 8;
const CLUSTER_DIMENSION: c_int = 4;
const ERROR_LOG_AND_SIZE: [c_int; 2] = [5, 6];
const ATTACH_GLOBAL: c_uint = 1;

#[repr(C)]
struct LaunchConfig {
    grid: [c_uint; 3],
    block: [c_uint; 3],
    shared_bytes: c_uint,
    stream: Word,
    attributes: *const LaunchAttribute,
    attribute_count: c_uint,
}

#[repr(C, align(8))]
struct LaunchAttribute {
    id: c_int,
    padding: c_int,
    value: [c_uint; 16],
}

type LaunchWithConfig = unsafe extern "C" fn(*const LaunchConfig, Word, Arguments, Arguments) -> c_int;

macro_rules! driver {
    ($($name:ident($($parameter:ty),*);)*) => {
        #[allow(non_snake_case)]
        struct Driver {
            $($name: unsafe extern "C" fn($($parameter),*) -> c_int,)*
            /// Drivers before CUDA 11.8 lack it.
            cuLaunchKernelEx: Option<LaunchWithConfig>,
        }

        impl Driver {
            unsafe fn bind(library: &Library) -> Result<Self, libloading::Error> {
                // SAFETY: these are the declarations of `cuda.h`.
                unsafe {
                    let config = library.get("cuLaunchKernelEx").ok().map(|symbol| *symbol);
                    Ok(Self { $($name: *library.get(stringify!($name))?,)* cuLaunchKernelEx: config })
                }
            }
        }
    };
}

driver! {
    cuInit(c_uint);
    cuGetErrorName(c_int, *mut *const c_char);
    cuDeviceGet(*mut c_int, c_int);
    cuDeviceGetAttribute(*mut c_int, c_int, c_int);
    cuDevicePrimaryCtxRetain(*mut Word, c_int);
    cuDevicePrimaryCtxRelease_v2(c_int);
    cuCtxSetCurrent(Word);
    cuMemAlloc_v2(*mut Word, usize);
    cuMemAllocManaged(*mut Word, usize, c_uint);
    cuMemFree_v2(Word);
    cuMemcpyAsync(Word, Word, usize, Word);
    cuMemsetD8Async(Word, u8, usize, Word);
    cuMemsetD16Async(Word, u16, usize, Word);
    cuMemsetD32Async(Word, u32, usize, Word);
    cuMemsetD2D32Async(Word, usize, u32, usize, usize, Word);
    cuMemHostRegister_v2(Word, usize, c_uint);
    cuMemHostUnregister(Word);
    cuModuleLoadDataEx(*mut Word, *const u8, c_uint, *const c_int, *mut Word);
    cuModuleUnload(Word);
    cuModuleGetFunction(*mut Word, Word, *const c_char);
    cuFuncSetAttribute(Word, c_int, c_int);
    cuLaunchKernel(Word, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Word, Arguments, Arguments);
    cuStreamSynchronize(Word);
}

const WITHOUT_GPU: &str = "`--device gpu-sim` runs the kernels on the CPU";

fn driver() -> DeviceResult<&'static Driver> {
    static DRIVER: LazyLock<DeviceResult<Driver>> = LazyLock::new(|| {
        let name = env::var_os("TERRACE_LIBCUDA").filter(|path| !path.is_empty()).unwrap_or("libcuda.so.1".into());
        // SAFETY: the library is the one that the user installed or named as the driver, and is never unloaded.
        let bound = unsafe { Library::new(&name).and_then(|library| Driver::bind(&mem::ManuallyDrop::new(library))) };
        let driver = bound.map_err(|error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            format!("cannot load the CUDA driver ({cause}): install NVIDIA's driver, or set TERRACE_LIBCUDA to its path; {WITHOUT_GPU}")
        })?;
        // SAFETY: it takes no pointer.
        driver.check("cannot start the CUDA driver", unsafe { (driver.cuInit)(0) }).map(|()| driver)
    });
    DRIVER.as_ref().map_err(String::clone)
}

impl Driver {
    fn check(&self, what: &str, status: c_int) -> DeviceResult {
        let remedy = match status {
            0 => return Ok(()),
            2 => "the device's memory is used up: free what other programs hold, or use smaller buffers",
            34 | 100 | 101 => {
                &format!("there is no GPU that the driver can use: see what `nvidia-smi` says; {WITHOUT_GPU}")
            }
            35 | 222 | 803 => "the driver is too old for it: update that, or ask for an older version of PTX",
            200 | 209 | 218 => "the code is not for this GPU: compile for its chip, or to PTX for an older one",
            500 => "the binary has no kernel of that name",
            700 | 716 | 717 => {
                "a kernel has used a bad address: check its indices, and give it only memory from 'gpu.alloc' or \
                 'gpu.host_register'"
            }
            701 => "it needs too many registers for a block of this size: use fewer threads",
            710 => "a 'cf.assert' in a kernel has failed, and has printed its message",
            712 => "that memory overlaps some that is registered already",
            _ => "NVIDIA's manual of the driver's API explains it",
        };
        let mut name = ptr::null();
        // SAFETY: the driver leaves null, or a constant string.
        let name =
            unsafe { ((self.cuGetErrorName)(status, &mut name) == 0 && !name.is_null()).then(|| CStr::from_ptr(name)) };
        Err(format!("{what} ({}): {remedy}", name.map_or(format!("error {status}").into(), CStr::to_string_lossy)))
    }
}

/// The first GPU that the driver shows.
pub struct Cuda {
    driver: &'static Driver,
    device: c_int,
    context: Word,
    modules: Mutex<Vec<Word>>,
}

/// Calls a function of the driver in the device's context, whichever thread this is, and checks its status.
macro_rules! call {
    ($cuda:ident, $what:expr, $function:ident($($argument:expr),*)) => {
        // SAFETY: the arguments are valid by the promises of `Device`.
        $cuda.driver.check($what, unsafe {
            ($cuda.driver.cuCtxSetCurrent)($cuda.context);
            ($cuda.driver.$function)($($argument),*)
        })
    };
}

impl Cuda {
    pub fn open() -> DeviceResult<Self> {
        let (driver, mut device, mut context) = (driver()?, 0, 0);
        // SAFETY: each writes one value.
        unsafe {
            driver.check("cannot open the GPU", (driver.cuDeviceGet)(&mut device, 0))?;
            driver.check("cannot open the GPU", (driver.cuDevicePrimaryCtxRetain)(&mut context, device))?;
        }
        Ok(Self { driver, device, context, modules: Mutex::default() })
    }

    /// The compute capability of the GPU that [`Cuda::open`] gives, in tenths: 86 for 8.6.
    pub fn capability() -> DeviceResult<u32> {
        let (driver, mut device) = (driver()?, 0);
        // SAFETY: it writes one value.
        driver.check("cannot open the GPU", unsafe { (driver.cuDeviceGet)(&mut device, 0) })?;
        Ok(attribute(driver, device, CAPABILITY_MAJOR)? * 10 + attribute(driver, device, CAPABILITY_MINOR)?)
    }

    /// A kernel gets more shared memory than its own variables only if it asks.
    fn allow_shared(&self, kernel: Word, bytes: u32) -> DeviceResult {
        call!(self, "", cuFuncSetAttribute(kernel, DYNAMIC_SHARED_BYTES, bytes as c_int)).or_else(|_| {
            let most = attribute(self.driver, self.device, MOST_SHARED_BYTES)?;
            Err(format!("it asks for {bytes} more bytes of shared memory, but this GPU has {most} in all: use less"))
        })
    }
}

fn attribute(driver: &Driver, device: c_int, which: c_int) -> DeviceResult<u32> {
    let mut value = 0;
    // SAFETY: it writes one value.
    driver.check("cannot ask about the GPU", unsafe { (driver.cuDeviceGetAttribute)(&mut value, which, device) })?;
    Ok(value as u32)
}

impl Device for Cuda {
    fn allocate(&self, bytes: usize, is_shared: bool) -> DeviceResult<usize> {
        let (what, mut address) = (format!("cannot allocate {bytes} bytes on the GPU"), 0);
        match is_shared {
            true => call!(self, &what, cuMemAllocManaged(&mut address, bytes, ATTACH_GLOBAL))?,
            false => call!(self, &what, cuMemAlloc_v2(&mut address, bytes))?,
        }
        Ok(address)
    }

    unsafe fn free(&self, address: usize) {
        _ = call!(self, "", cuMemFree_v2(address));
    }

    unsafe fn copy(&self, to: usize, from: usize, bytes: usize) -> DeviceResult {
        call!(self, "cannot copy a buffer", cuMemcpyAsync(to, from, bytes, STREAM))
    }

    unsafe fn fill(&self, to: usize, element: &[u8], count: usize) -> DeviceResult {
        let what = "cannot fill a buffer";
        match *element {
            [byte] => call!(self, what, cuMemsetD8Async(to, byte, count, STREAM)),
            [low, high] => call!(self, what, cuMemsetD16Async(to, u16::from_le_bytes([low, high]), count, STREAM)),
            [a, b, c, d] => call!(self, what, cuMemsetD32Async(to, u32::from_le_bytes([a, b, c, d]), count, STREAM)),
            // Each half is a column of a matrix whose rows are the elements.
            _ => element.as_chunks().0.iter().enumerate().try_for_each(|(index, &half)| {
                call!(self, what, cuMemsetD2D32Async(to + 4 * index, 8, u32::from_le_bytes(half), 1, count, STREAM))
            }),
        }
    }

    unsafe fn register(&self, address: usize, bytes: usize) -> DeviceResult {
        call!(self, "cannot register memory of the host", cuMemHostRegister_v2(address, bytes, 0))
    }

    unsafe fn unregister(&self, address: usize) {
        _ = call!(self, "", cuMemHostUnregister(address));
    }

    unsafe fn load(&self, image: &[u8]) -> DeviceResult<usize> {
        let (mut module, mut log) = (0, [0u8; 4096]);
        let (options, mut values) = (ERROR_LOG_AND_SIZE, [log.as_mut_ptr().expose_provenance(), log.len() - 1]);
        let loaded = call!(
            self,
            "cannot load the kernels",
            cuModuleLoadDataEx(&mut module, image.as_ptr(), 2, options.as_ptr(), values.as_mut_ptr())
        );
        let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
        loaded.map_err(|message| format!("{message}\n{log}").trim_end().to_string())?;
        lock(&self.modules).push(module);
        Ok(module)
    }

    unsafe fn kernel(&self, module: usize, name: &CStr) -> DeviceResult<usize> {
        let mut kernel = 0;
        call!(
            self,
            &format!("cannot find the kernel {name:?}"),
            cuModuleGetFunction(&mut kernel, module, name.as_ptr())
        )?;
        Ok(kernel)
    }

    unsafe fn launch(&self, kernel: usize, launch: &Launch) -> DeviceResult {
        let (&Launch { grid, block, dynamic_shared_bytes: bytes, arguments, .. }, what) =
            (launch, "the driver refuses");
        if bytes > 0 {
            self.allow_shared(kernel, bytes)?;
        }
        let Some(cluster) = launch.cluster else {
            let ([gx, gy, gz], [bx, by, bz]) = (grid, block);
            return call!(
                self,
                what,
                cuLaunchKernel(kernel, gx, gy, gz, bx, by, bz, bytes, STREAM, arguments, ptr::null())
            );
        };
        let start = self.driver.cuLaunchKernelEx.ok_or("clusters need a driver for CUDA 11.8 or later: update it")?;
        let value = std::array::from_fn(|index| cluster.get(index).copied().unwrap_or(0));
        let attributes = &LaunchAttribute { id: CLUSTER_DIMENSION, padding: 0, value };
        let config = LaunchConfig { grid, block, shared_bytes: bytes, stream: STREAM, attributes, attribute_count: 1 };
        call!(self, what, cuCtxSetCurrent(self.context))?;
        // SAFETY: the caller's promise.
        self.driver.check(what, unsafe { start(&config, kernel, arguments, ptr::null()) })
    }

    fn synchronize(&self) -> DeviceResult {
        call!(self, "work on the GPU has failed", cuStreamSynchronize(STREAM))
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        lock(&self.modules).iter().for_each(|&module| _ = call!(self, "", cuModuleUnload(module)));
        _ = call!(self, "", cuDevicePrimaryCtxRelease_v2(self.device));
    }
}
