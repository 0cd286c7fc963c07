//! An append-only table that many threads fill at once.

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

const SHARDS: usize = 16;
const RECENT: usize = 1024;

pub(crate) struct Interner<T> {
    items: boxcar::Vec<T>,
    /// Each entry keeps its item's hash, so that growing a shard reads no item.
    shards: [Mutex<HashTable<(u64, NonZeroU32)>>; SHARDS],
    /// By their hashes, the items that were last asked for again. Finding one here takes no lock.
    recent: [AtomicU32; RECENT],
}

impl<T: Hash + Eq> Interner<T> {
    pub fn new() -> Self {
        Self { items: boxcar::Vec::new(), shards: Default::default(), recent: [const { AtomicU32::new(0) }; RECENT] }
    }

    /// Numbers distinct items from one, in the order that they first come.
    pub fn intern(&self, item: T) -> NonZeroU32 {
        let hash = FixedState::default().hash_one(&item);
        let recent = &self.recent[hash as usize % RECENT];
        if let Some(id) = NonZeroU32::new(recent.load(Ordering::Acquire)).filter(|&id| *self.get(id) == item) {
            return id;
        }
        let mut shard = self.shards[(hash >> 32) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(_, id)) = shard.find(hash, |&(other, id)| other == hash && *self.get(id) == item) {
            recent.store(id.get(), Ordering::Release);
            return id;
        }
        let id = NonZeroU32::MIN.saturating_add(self.items.push(item) as u32);
        shard.insert_unique(hash, (hash, id), |entry| entry.0);
        id
    }

    #[inline]
    pub fn get(&self, id: NonZeroU32) -> &T {
        &self.items[id.get() as usize - 1]
    }
}
