//! What the optimizer needs to know about the processor, found without LLVM.

use std::fs;

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Host {
    pub vector_bits: u32,
    pub vector_registers: u32,
    pub has_fma: bool,
    /// Whether it has x86's products of bytes, at its full width.
    pub has_vnni: bool,
    pub l1d_bytes: usize,
    pub l2_bytes: usize,
}

/// A processor that code may be narrowed to: the names that LLVM has for it, and its vector unit.
struct Cpu {
    names: &'static [&'static str],
    vector_bits: u32,
    vector_registers: u32,
    has_fma: bool,
}

/// The processors whose code this machine can run, from the narrowest to the widest.
#[cfg(target_arch = "x86_64")]
fn runnable_cpus() -> Vec<Cpu> {
    macro_rules! has {
        ($($feature:tt),*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    let level =
        |names, vector_bits, vector_registers| Cpu { names, vector_bits, vector_registers, has_fma: vector_bits > 128 };
    let levels = [
        (true, level(&["x86-64"], 128, 16)),
        (has!("sse4.2", "popcnt"), level(&["x86-64-v2", "nehalem"], 128, 16)),
        (has!("avx2", "fma", "bmi2", "f16c"), level(&["x86-64-v3", "haswell", "skylake"], 256, 16)),
        (has!("avx512f", "avx512bw", "avx512dq", "avx512vl"), level(&["x86-64-v4", "skylake-avx512"], 512, 32)),
    ];
    levels.into_iter().map_while(|(runs, cpu)| runs.then_some(cpu)).collect()
}

#[cfg(not(target_arch = "x86_64"))]
fn runnable_cpus() -> Vec<Cpu> {
    vec![Cpu { names: &["generic"], vector_bits: 128, vector_registers: 32, has_fma: true }]
}

#[cfg(target_arch = "x86_64")]
fn has_vnni(vector_bits: u32) -> bool {
    match vector_bits {
        512 => is_x86_feature_detected!("avx512vnni"),
        256 => is_x86_feature_detected!("avxvnni"),
        _ => false,
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn has_vnni(_: u32) -> bool {
    false
}

impl Host {
    /// This machine.
    pub fn detect() -> Self {
        let host = Self::with(runnable_cpus().last().expect("every machine runs its architecture's baseline"));
        Self { has_vnni: has_vnni(host.vector_bits), ..host }
    }

    /// This machine, narrowed to the instructions of `cpu`, such as `haswell` or `x86-64`. `None` and `native` narrow
    /// nothing.
    pub fn for_cpu(cpu: Option<&str>) -> Result<Self, Error> {
        let Some(name) = narrowing(cpu) else { return Ok(Self::detect()) };
        let cpus = runnable_cpus();
        cpus.iter().find(|cpu| cpu.names.contains(&name)).map(Self::with).ok_or_else(|| {
            let names = cpus.iter().map(|cpu| cpu.names.join(", ")).collect::<Vec<_>>().join(", ");
            Error::Cpu(format!("cannot run code for the CPU `{name}` on this machine: choose from native, {names}"))
        })
    }

    /// What Cranelift can use of this machine: no AVX-512 registers, and 128 bits of the others.
    pub fn for_cranelift(self) -> Self {
        let vector_registers = if cfg!(target_arch = "x86_64") { 16 } else { self.vector_registers };
        Self { vector_bits: 128, vector_registers, has_vnni: false, ..self }
    }

    fn with(&Cpu { vector_bits, vector_registers, has_fma, .. }: &Cpu) -> Self {
        let (l1d_bytes, l2_bytes) =
            (data_cache_bytes("1").unwrap_or(32 << 10), data_cache_bytes("2").unwrap_or(512 << 10));
        Self { vector_bits, vector_registers, has_fma, has_vnni: false, l1d_bytes, l2_bytes }
    }
}

pub(crate) fn narrowing(cpu: Option<&str>) -> Option<&str> {
    cpu.filter(|name| *name != "native")
}

fn data_cache_bytes(level: &str) -> Option<usize> {
    (0..4).find_map(|index| {
        let read = |field| fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/{field}")).ok();
        if read("level")?.trim() != level || read("type")?.trim() == "Instruction" {
            return None;
        }
        read("size")?.trim().strip_suffix('K')?.parse::<usize>().ok().filter(|&size| size > 0).map(|size| size << 10)
    })
}
