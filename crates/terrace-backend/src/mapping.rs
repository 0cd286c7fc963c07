//! Mapping a file, whose large constants compiled code then reads where they lie.

use bytes::Bytes;
use std::fs::File;
use std::io;

/// The contents of a regular file, which nobody may change while they are in use.
pub fn map_file(file: &File) -> io::Result<Bytes> {
    // SAFETY: the mapping is only read. Writing a file while a compiler reads it is the writer's fault, as with any linker.
    Ok(Bytes::from_owner(unsafe { memmap2::Mmap::map(file) }?))
}
