//! The binary form of the IR, which upstream's tools read and write too.

mod codes;
mod encoding;
mod read;
mod use_order;
mod write;

pub use encoding::{Encoding, Fields, Layout, Layouts, PropertyEncodings};
pub use read::read;
pub use write::{WriteOptions, write, write_with};

/// The version that is written unless another is asked for, and the newest that can be read.
pub const VERSION: u64 = 6;

/// What bytecode says that wrote it.
pub fn producer(file: &[u8]) -> Option<&str> {
    let version = file.strip_prefix(codes::MAGIC)?;
    let text = version.get(version.first()?.trailing_zeros() as usize + 1..)?;
    std::ffi::CStr::from_bytes_until_nul(text).ok()?.to_str().ok()
}

/// Whether a file begins as bytecode does.
pub fn is_bytecode(file: &[u8]) -> bool {
    file.starts_with(codes::MAGIC)
}
