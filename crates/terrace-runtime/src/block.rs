//! Aligned memory, and a cache that keeps it mapped between calls.

use std::alloc::{self, Layout};
use std::ptr::NonNull;
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

/// The alignment of every block and array, and the number of readable bytes after its end.
pub const ALIGNMENT: usize = 64;

/// The most memory that a runtime keeps for later calls.
const CACHE_BYTES: usize = 1 << 30;

pub(crate) struct Block {
    allocation: NonNull<u8>,
    layout: Layout,
}

// SAFETY: a block owns its memory, as a `Box` does.
unsafe impl Send for Block {}
// SAFETY: as above.
unsafe impl Sync for Block {}

impl Block {
    pub(crate) fn zeroed(capacity: usize) -> Option<Self> {
        // Aligning by hand lets the allocator hand out untouched zero pages.
        let layout = Layout::array::<u8>(capacity.checked_add(2 * ALIGNMENT)?).ok()?;
        let block = Self { allocation: crate::try_zeroed(layout)?, layout };
        #[cfg(target_os = "linux")]
        block.prefer_huge_pages();
        Some(block)
    }

    /// Huge pages save most page faults, and the TLB misses of strided kernels.
    #[cfg(target_os = "linux")]
    fn prefer_huge_pages(&self) {
        const HUGE_PAGE: usize = 2 << 20;
        let skipped = self.start().align_offset(HUGE_PAGE);
        let length = self.capacity().saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the range is inside the block, and the advice does not change its contents.
            unsafe { libc::madvise(self.start().add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
        }
    }

    pub(crate) fn start(&self) -> *mut u8 {
        self.allocation.as_ptr().map_addr(|address| address.next_multiple_of(ALIGNMENT))
    }

    pub(crate) fn capacity(&self) -> usize {
        self.layout.size() - 2 * ALIGNMENT
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: `zeroed` made the allocation with this layout.
        unsafe { alloc::dealloc(self.allocation.as_ptr(), self.layout) }
    }
}

#[derive(Default)]
pub(crate) struct BlockCache(Mutex<Shelves>);

#[derive(Default)]
struct Shelves {
    by_capacity: HashMap<usize, Vec<Block>>,
    bytes: usize,
}

impl BlockCache {
    /// A block of at least `bytes`, with any contents.
    pub(crate) fn take(&self, bytes: usize) -> Option<Block> {
        // Eight sizes to each power of two, so that near sizes share blocks.
        let step = (bytes.checked_next_power_of_two()? / 16).max(ALIGNMENT);
        let capacity = bytes.max(1).next_multiple_of(step);
        let mut shelves = lock(&self.0);
        if let Some(block) = shelves.by_capacity.get_mut(&capacity).and_then(Vec::pop) {
            shelves.bytes -= block.layout.size();
            return Some(block);
        }
        drop(shelves);
        Block::zeroed(capacity).or_else(|| {
            *lock(&self.0) = Shelves::default();
            Block::zeroed(capacity)
        })
    }

    pub(crate) fn put(&self, block: Block) {
        let bytes = block.layout.size();
        if bytes > CACHE_BYTES {
            return;
        }
        let mut shelves = lock(&self.0);
        if shelves.bytes + bytes > CACHE_BYTES {
            // Starting afresh also drops the sizes that nothing asks for any more.
            *shelves = Shelves::default();
        }
        shelves.bytes += bytes;
        shelves.by_capacity.entry(block.capacity()).or_default().push(block);
    }
}

/// Nothing in this crate panics while it holds a lock.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
