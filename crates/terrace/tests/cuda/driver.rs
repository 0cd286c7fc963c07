//! A stand-in for NVIDIA's driver, which the tests build as a library of its own. It logs what it is asked for, and the
//! function that `MOCK_FAILS` names as `NAME=STATUS` fails. Its one kernel doubles a memref of `f32` into another.
//!
//! Its addresses have a bit set that no host's has, so that the host cannot use them by mistake.

#![allow(non_snake_case, clippy::all)]

use std::ffi::{CStr, c_char};

const ON_DEVICE: usize = 1 << 62;

fn real(address: usize) -> *mut u8 {
    (address & !ON_DEVICE) as *mut u8
}

macro_rules! functions {
    ($($name:ident($($argument:ident: $ty:ty),*) $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unused_unsafe)]
        unsafe extern "C" fn $name($($argument: $ty),*) -> i32 {
            unsafe { $body };
            let fails = std::env::var("MOCK_FAILS").unwrap_or_default();
            fails.strip_prefix(concat!(stringify!($name), "=")).map_or(0, |status| status.parse().unwrap())
        }
    )*};
}

functions! {
    cuInit() {}
    cuGetErrorName(_status: i32, name: *mut *const c_char) { *name = c"CUDA_ERROR_MOCK".as_ptr() }
    cuDeviceGet(device: *mut i32) { *device = 0 }
    cuDeviceGetAttribute(value: *mut i32, which: i32) { *value = match which { 75 => 8, 76 => 9, _ => 101376 } }
    cuDevicePrimaryCtxRetain(context: *mut usize) { *context = 1 }
    cuDevicePrimaryCtxRelease_v2() { eprintln!("release") }
    cuCtxSetCurrent(context: usize) { assert_eq!(context, 1) }
    cuMemAlloc_v2(address: *mut usize, bytes: usize) {
        eprintln!("allocate");
        *address = vec![0u32; bytes / 4].leak().as_mut_ptr() as usize | ON_DEVICE
    }
    cuMemAllocManaged(address: *mut usize, bytes: usize) { *address = vec![0u32; bytes / 4].leak().as_mut_ptr() as usize }
    cuMemFree_v2() { eprintln!("free") }
    cuMemcpyAsync(to: usize, from: usize, bytes: usize) {
        eprintln!("{}", if to & ON_DEVICE == 0 { "download" } else { "upload" });
        real(to).copy_from(real(from), bytes)
    }
    cuMemsetD8Async() {}
    cuMemsetD16Async() {}
    cuMemsetD32Async(to: usize, word: u32, count: usize) { (0..count).for_each(|it| *real(to + 4 * it).cast() = word) }
    cuMemsetD2D32Async(to: usize, pitch: usize, word: u32, width: usize, rows: usize) {
        (0..rows * width).for_each(|it| *real(to + it / width * pitch + it % width * 4).cast() = word)
    }
    cuMemHostRegister_v2(_address: usize, bytes: usize) { eprintln!("register {bytes}") }
    cuMemHostUnregister() { eprintln!("unregister") }
    cuModuleLoadDataEx(module: *mut usize, image: *const c_char) {
        let text = CStr::from_ptr(image).to_string_lossy();
        eprintln!("load {}", text.lines().find(|line| line.starts_with(".target")).unwrap_or("binary"));
        *module = image as usize
    }
    cuModuleUnload() { eprintln!("unload") }
    cuModuleGetFunction(kernel: *mut usize, module: *const c_char, name: *const c_char) {
        let entry = format!(".entry {}(", CStr::from_ptr(name).to_string_lossy());
        assert!(CStr::from_ptr(module).to_string_lossy().contains(&entry));
        *kernel = 1
    }
    cuFuncSetAttribute() {}
    cuLaunchKernel(
        _kernel: usize, gx: u32, gy: u32, gz: u32, bx: u32, by: u32, bz: u32, shared: u32, _stream: usize,
        arguments: *const *const usize
    ) {
        eprintln!("launch {gx}x{gy}x{gz} {bx}x{by}x{bz} {shared}");
        // Each memref is two pointers, an offset, a size and a stride.
        let [from, to] = [1, 6].map(|index| **arguments.add(index));
        assert!(from & to & ON_DEVICE != 0);
        (0..**arguments.add(3)).for_each(|it| *real(to + 4 * it).cast::<f32>() = 2.0 * *real(from + 4 * it).cast::<f32>())
    }
    cuStreamSynchronize() {}
}
