//! How to compile, and the plan of passes that follows from that.

use crate::error::reporting;
use crate::{Compiler, Device, Error};
use terrace_driver::{DevicePasses, Entries, Plan};
use terrace_ir::{Body, Context, Result, error};
use terrace_rewrite::Pipeline;

/// What makes the machine code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Backend {
    /// The system's libLLVM, whose code is the fastest
    Llvm,
    /// Built in, and limited to vectors of 128 bits
    Cranelift,
}

/// How to compile. Start from the default, and set its fields.
#[derive(Clone)]
#[non_exhaustive]
pub struct CompileOptions {
    /// The function to call. By default it is `main`, or else the only public one; a library offers all public ones.
    pub entry: Option<String>,
    /// Without this, the program is only lowered: nothing is folded, fused or tiled.
    pub optimize: bool,
    /// Whether an access out of bounds, a division of an integer by zero and a mismatch of dynamic sizes are errors, rather
    /// than undefined. Such a program is not optimized.
    pub checked: bool,
    /// How many threads share the work, where 0, the default, is one for each processor. Results do not depend on it.
    pub threads: usize,
    /// A processor whose instructions the code keeps to, such as `haswell`; or for PTX a chip, such as `sm_86`. By default it
    /// is this machine's.
    pub cpu: Option<String>,
    /// The triple to emit code for, such as `aarch64-linux-gnu`. By default it is this machine's.
    pub target: Option<String>,
    /// By default it is LLVM if that can be loaded, and else Cranelift. Only LLVM emits files.
    pub backend: Option<Backend>,
    /// What a program runs on.
    pub device: Device,
    /// Passes to run before the automatic ones.
    pub(crate) first: Pipeline,
    /// Whether to time each kernel on the CPU.
    pub(crate) profile: bool,
    /// The GPU to write PTX for, if not this machine's.
    pub(crate) chip: Option<String>,
    /// The shape of each input, if all calls will have the same. The code may then be made for those alone.
    pub(crate) input_shapes: Option<Vec<Vec<usize>>>,
    /// Whether all kernels must be in one binary, even for a device that compiles them faster apart.
    pub(crate) merges_kernels: bool,
}

impl Default for CompileOptions {
    fn default() -> Self {
        Self {
            entry: None,
            optimize: true,
            checked: false,
            threads: 0,
            cpu: None,
            target: None,
            backend: None,
            device: Device::Cpu,
            first: Pipeline::default(),
            profile: false,
            chip: None,
            input_shapes: None,
            merges_kernels: false,
        }
    }
}

impl CompileOptions {
    /// Sets a public field from text, as the command line spells it.
    ///
    /// ```
    /// let mut options = terrace::CompileOptions::default();
    /// options.set("device", "gpu-sim")?;
    /// assert_eq!(options.device, terrace::Device::GpuSim);
    /// # Ok::<(), terrace::Error>(())
    /// ```
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let is_not = |kind: &str| error!("the option '{name}' takes {kind}, not '{value}'");
        reporting(&Context::new(), || {
            match name {
                "entry" => self.entry = Some(value.into()),
                "optimize" => self.optimize = value.parse().map_err(|_| is_not("true or false"))?,
                "checked" => self.checked = value.parse().map_err(|_| is_not("true or false"))?,
                "threads" => self.threads = value.parse().map_err(|_| is_not("a number"))?,
                "cpu" => self.cpu = Some(value.into()),
                "target" => self.target = Some(value.into()),
                "backend" => self.backend = Some(choice(name, value)?),
                "device" => self.device = choice(name, value)?,
                _ => return Err(error!("there is no option '{name}'")),
            }
            Ok(())
        })
    }

    pub(crate) fn backend(&self) -> Backend {
        self.backend.unwrap_or_else(|| terrace_backend::load().map_or(Backend::Cranelift, |()| Backend::Llvm))
    }

    pub(crate) fn thread_count(&self) -> usize {
        match self.threads {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            count => count.min(terrace_runtime::Runtime::MAX_THREADS),
        }
    }

    pub(crate) fn plan<'a>(&self, compiler: &'a Compiler, module: &Body, entries: Entries<'a>) -> Plan<'a> {
        let device = self.uses_gpu(module).then(|| DevicePasses {
            mapping: (self.device != Device::Cpu).then(|| self.mapping_passes()),
            kernels: self.kernel_passes(),
        });
        Plan {
            first: self.first.clone(),
            optimize: self.optimize && !self.checked,
            threads: self.thread_count(),
            profile: self.profile,
            checks: self.checked,
            device,
            ..Plan::new(compiler.plugins(), entries)
        }
    }
}

/// The case that the command line calls `value`.
pub(crate) fn choice<T: clap::ValueEnum>(what: &str, value: &str) -> Result<T> {
    T::from_str(value, false).map_err(|_| {
        let names =
            T::value_variants().iter().filter_map(|case| Some(case.to_possible_value()?.get_name().to_string()));
        error!("there is no {what} '{value}': choose from {}", names.collect::<Vec<_>>().join(", "))
    })
}
