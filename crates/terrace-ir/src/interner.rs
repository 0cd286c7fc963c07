//! An append-only table that many threads fill at once.

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

const SHARDS: usize = 16;
const RECENT: usize = 1024;

/// Each entry keeps its item's hash, so that growing a shard reads no item.
type Shard = HashTable<(u64, NonZeroU32)>;

pub(crate) struct Interner<T> {
    items: boxcar::Vec<T>,
    shards: [Mutex<Shard>; SHARDS],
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
        if let Some(id) = self.find_recent(hash, &item) {
            return id;
        }
        let mut shard = self.shard(hash);
        if let Some(id) = self.find_in(&shard, hash, &item) {
            return id;
        }
        let id = NonZeroU32::MIN.saturating_add(self.items.push(item) as u32);
        shard.insert_unique(hash, (hash, id), |entry| entry.0);
        id
    }

    /// Whether the item has been interned.
    #[inline]
    pub fn contains(&self, item: &T) -> bool {
        let hash = FixedState::default().hash_one(item);
        self.find_recent(hash, item).or_else(|| self.find_in(&self.shard(hash), hash, item)).is_some()
    }

    #[inline]
    fn find_recent(&self, hash: u64, item: &T) -> Option<NonZeroU32> {
        NonZeroU32::new(self.recent[hash as usize % RECENT].load(Ordering::Acquire)).filter(|&id| self.get(id) == item)
    }

    fn shard(&self, hash: u64) -> MutexGuard<'_, Shard> {
        self.shards[(hash >> 32) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn find_in(&self, shard: &Shard, hash: u64, item: &T) -> Option<NonZeroU32> {
        let &(_, id) = shard.find(hash, |&(other, id)| other == hash && self.get(id) == item)?;
        self.recent[hash as usize % RECENT].store(id.get(), Ordering::Release);
        Some(id)
    }

    #[inline]
    pub fn get(&self, id: NonZeroU32) -> &T {
        &self.items[id.get() as usize - 1]
    }
}
