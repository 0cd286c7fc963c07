//! The state of one call, and the `terrace_rt_*` functions that work on it.

use std::ffi::{CStr, c_char};
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicI64};
use std::sync::{Mutex, OnceLock};

use foldhash::HashMap;

use crate::block::{Block, lock};
use crate::gpu::{Gpu, GpuCall};
use crate::output::{self, Redirection};
use crate::{Runtime, Symbol};

/// What an entry receives first, and passes to the `terrace_rt_*` functions.
#[repr(C)]
pub struct CallContext<'a> {
    failed: AtomicI32,
    message: OnceLock<String>,
    /// The values for the message of a check that is about to fail.
    details: Mutex<Vec<i64>>,
    runtime: &'a Runtime,
    /// By their starting address.
    blocks: Mutex<HashMap<usize, Block>>,
    pub(crate) gpu: Option<GpuCall<'a>>,
}

impl<'a> CallContext<'a> {
    pub(crate) fn new(runtime: &'a Runtime, gpu: Option<&'a Gpu>) -> Self {
        Self {
            failed: AtomicI32::new(0),
            message: OnceLock::new(),
            details: Mutex::default(),
            runtime,
            blocks: Mutex::default(),
            gpu: gpu.map(GpuCall::new),
        }
    }

    pub(crate) fn failure(&self) -> Option<&str> {
        self.message.get().map(String::as_str)
    }

    /// Gives up the block at `start`, if there is one and `bytes` fill a fair part of it.
    pub(crate) fn release_whole(&self, start: *mut u8, bytes: usize) -> Option<Block> {
        let mut blocks = lock(&self.blocks);
        let capacity = blocks.get(&start.addr())?.capacity();
        if bytes <= capacity && capacity - bytes <= bytes.max(4096) { blocks.remove(&start.addr()) } else { None }
    }

    pub(crate) fn fail(&self, message: impl FnOnce() -> String) {
        self.message.get_or_init(message);
        self.failed.store(1, Release);
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.failed.load(Relaxed) != 0
    }

    /// Memory with any contents, or else a failure of the call.
    pub(crate) fn scratch(&self, bytes: impl TryInto<usize> + std::fmt::Display + Copy) -> Option<Block> {
        bytes.try_into().ok().and_then(|bytes| self.runtime.cache.take(bytes)).or_else(|| {
            self.fail(|| format!("out of memory: cannot allocate {bytes} bytes"));
            None
        })
    }

    pub(crate) fn give_back(&self, block: Block) {
        self.runtime.cache.put(block);
    }

    /// Runs `work` on the pool, for ranges that make up `0..count`.
    pub(crate) fn share(&self, count: i64, mut work: Work) {
        unsafe extern "C" fn task(_: &CallContext, work: *mut u8, begin: i64, end: i64) {
            // SAFETY: the environment is the address of `work`.
            unsafe { (*work.cast::<Work>())(begin, end) }
        }
        // SAFETY: `work` outlives the loop.
        unsafe { parallel(self, task, (&raw mut work).cast(), 0, count) }
    }

    fn allocate(&self, bytes: i64) -> *mut u8 {
        let Some(block) = self.scratch(bytes) else { return ptr::null_mut() };
        let start = block.start();
        lock(&self.blocks).insert(start.addr(), block);
        start
    }
}

impl Drop for CallContext<'_> {
    fn drop(&mut self) {
        lock(&self.blocks).drain().for_each(|(_, block)| self.runtime.cache.put(block));
    }
}

extern "C" fn alloc(context: &CallContext, bytes: i64) -> *mut u8 {
    context.allocate(bytes)
}

/// Leaves alone what is not a block of this call, such as null or an argument.
extern "C" fn free(context: &CallContext, start: *mut u8) {
    let block = lock(&context.blocks).remove(&start.addr());
    if let Some(block) = block {
        context.runtime.cache.put(block);
    }
}

unsafe extern "C" fn fail(context: &CallContext, message: *const c_char) {
    // SAFETY: compiled code passes a C string.
    let message = unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned();
    let fill =
        |text: String, (number, value): (usize, &i64)| text.replace(&format!("{{{number}}}"), &value.to_string());
    context.fail(|| lock(&context.details).iter().enumerate().fold(message, fill));
}

extern "C" fn lap(context: &CallContext, number: i64) {
    lock(&context.runtime.stopwatch).lap(number);
}

extern "C" fn detail(context: &CallContext, value: i64) {
    lock(&context.details).push(value);
}

type Work<'a> = &'a (dyn Fn(i64, i64) + Sync);
type Task = unsafe extern "C" fn(&CallContext, *mut u8, i64, i64);

struct Loop<'a> {
    context: &'a CallContext<'a>,
    task: Task,
    environment: *mut u8,
    output: *mut libc::FILE,
    next: AtomicI64,
    end: i64,
    threads: u64,
    smallest_chunk: u64,
}

// SAFETY: a task and its environment are made to be shared, and C streams lock themselves.
unsafe impl Sync for Loop<'_> {}

impl Loop<'_> {
    /// Chunks shrink as the range runs out, so that the threads finish together.
    fn chunk_end(&self, begin: i64) -> i64 {
        let size = (self.end.abs_diff(begin) / (2 * self.threads)).max(self.smallest_chunk);
        begin.saturating_add_unsigned(size).min(self.end)
    }

    fn run_chunks(&self) {
        // SAFETY: the thread that started the loop keeps its stream open until the loop is done.
        let _redirection = unsafe { Redirection::to(self.output) };
        let claim = |begin| (begin < self.end && !self.context.has_failed()).then(|| self.chunk_end(begin));
        while let Ok(begin) = self.next.fetch_update(Relaxed, Relaxed, claim) {
            // SAFETY: the chunk is a part of the task's range that no other thread has.
            unsafe { (self.task)(self.context, self.environment, begin, self.chunk_end(begin)) }
        }
    }
}

unsafe extern "C" fn parallel(context: &CallContext, task: Task, environment: *mut u8, begin: i64, end: i64) {
    if begin >= end || context.has_failed() {
        return;
    }
    let pool = &context.runtime.pool;
    let (steps, threads) = (end.abs_diff(begin), pool.threads() as u64);
    let smallest_chunk = (steps / (32 * threads)).max(1);
    let shared =
        Loop { context, task, environment, output: output::stream(), next: begin.into(), end, threads, smallest_chunk };
    if steps == 1 || !pool.try_share(&|| shared.run_chunks()) {
        // SAFETY: this is the range that the task was given for.
        unsafe { task(context, environment, begin, end) }
    }
}

pub(crate) fn symbols() -> Vec<Symbol> {
    vec![
        ("terrace_rt_alloc", alloc as _),
        ("terrace_rt_free", free as _),
        ("terrace_rt_fail", fail as _),
        ("terrace_rt_detail", detail as _),
        ("terrace_rt_lap", lap as _),
        ("terrace_rt_parallel", parallel as _),
    ]
}
