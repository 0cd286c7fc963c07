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

/// A processor that code may be made for: the names that LLVM has for it, and its vector unit.
pub(crate) struct Cpu {
    pub names: &'static [&'static str],
    vector_bits: u32,
    vector_registers: u32,
    has_fma: bool,
    has_vnni: bool,
}

const fn x86(names: &'static [&'static str], vector_bits: u32, has_vnni: bool) -> Cpu {
    let vector_registers = if vector_bits == 512 { 32 } else { 16 };
    Cpu { names, vector_bits, vector_registers, has_fma: vector_bits > 128, has_vnni }
}

/// From the baseline up. Each of the first four runs on the next.
pub(crate) static X86_CPUS: &[Cpu] = &[
    x86(&["x86-64"], 128, false),
    x86(&["x86-64-v2", "nehalem"], 128, false),
    x86(&["x86-64-v3", "haswell", "skylake"], 256, false),
    x86(&["x86-64-v4", "skylake-avx512"], 512, false),
    x86(&["znver2", "znver3"], 256, false),
    x86(&["alderlake"], 256, true),
    x86(&["cascadelake", "icelake-server", "sapphirerapids", "znver4", "znver5"], 512, true),
];

pub(crate) static AARCH64_CPUS: &[Cpu] = &[Cpu {
    names: &["generic", "cortex-a53", "cortex-a72", "cortex-a76", "neoverse-n1", "neoverse-v1", "neoverse-v2"],
    vector_bits: 128,
    vector_registers: 32,
    has_fma: true,
    has_vnni: false,
}];

/// The processors whose code this machine can run, from the narrowest to the widest.
#[cfg(target_arch = "x86_64")]
fn runnable_cpus() -> &'static [Cpu] {
    macro_rules! has {
        ($($feature:tt),*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    let levels = [
        true,
        has!("sse4.2", "popcnt"),
        has!("avx2", "fma", "bmi2", "f16c"),
        has!("avx512f", "avx512bw", "avx512dq", "avx512vl"),
    ];
    &X86_CPUS[..levels.into_iter().take_while(|&runs| runs).count()]
}

#[cfg(not(target_arch = "x86_64"))]
fn runnable_cpus() -> &'static [Cpu] {
    &[Cpu { names: &["generic"], vector_bits: 128, vector_registers: 32, has_fma: true, has_vnni: false }]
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

    /// That processor, with caches of common sizes.
    pub(crate) fn typical(&Cpu { vector_bits, vector_registers, has_fma, has_vnni, .. }: &Cpu) -> Self {
        Self { vector_bits, vector_registers, has_fma, has_vnni, l1d_bytes: 32 << 10, l2_bytes: 512 << 10 }
    }

    /// That processor, with this machine's caches.
    fn with(cpu: &Cpu) -> Self {
        let typical = Self::typical(cpu);
        let l1d_bytes = data_cache_bytes("1").unwrap_or(typical.l1d_bytes);
        Self { l1d_bytes, l2_bytes: data_cache_bytes("2").unwrap_or(typical.l2_bytes), ..typical }
    }

    /// What any processor of the triple's architecture has. Vectors that it lacks are split by LLVM.
    pub fn baseline(triple: &str) -> Self {
        let is_arm = triple.starts_with("aarch64-") || triple.starts_with("arm64-");
        Self::typical(if is_arm { &AARCH64_CPUS[0] } else { &X86_CPUS[0] })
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
