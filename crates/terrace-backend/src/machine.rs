//! What code that is compiled ahead of time will run on.

use crate::host::{AARCH64_CPUS, X86_CPUS, narrowing};
use crate::{Error, Host};

#[derive(Clone, Debug)]
pub struct Machine {
    /// `x86_64` or `aarch64`.
    pub architecture: &'static str,
    pub(crate) triple: String,
    /// `None` is this machine's, with all of its features.
    pub(crate) cpu: Option<String>,
    pub host: Host,
}

impl Machine {
    /// Without a triple or a processor it is this machine, and with only a triple the baseline of its architecture.
    pub fn new(triple: Option<&str>, cpu: Option<&str>) -> Result<Self, Error> {
        let own = std::env::consts::ARCH;
        let named = triple.map_or_else(|| format!("{own}-linux-gnu"), String::from);
        let (architecture, cpus, system) = match named.split('-').collect::<Vec<_>>()[..] {
            [ref first @ .., "linux", system @ ("gnu" | "musl")] if matches!(first, ["x86_64"] | ["x86_64", _]) => {
                ("x86_64", X86_CPUS, system)
            }
            [ref first @ .., "linux", system @ ("gnu" | "musl")] if matches!(first, ["aarch64"] | ["aarch64", _]) => {
                ("aarch64", AARCH64_CPUS, system)
            }
            _ => {
                let known = "x86_64-linux-gnu, aarch64-linux-gnu, or either with musl";
                return Err(Error::Cpu(format!("cannot compile for the target `{named}`: choose from {known}")));
            }
        };
        let spelled = format!("{architecture}-unknown-linux-{system}");
        if architecture == own && narrowing(cpu).is_none() && (triple.is_none() || cpu.is_some()) {
            return Ok(Self { architecture, triple: spelled, cpu: None, host: Host::detect() });
        }
        let name = cpu.unwrap_or(cpus[0].names[0]);
        let found = cpus.iter().find(|cpu| cpu.names.contains(&name)).ok_or_else(|| {
            let names = cpus.iter().map(|cpu| cpu.names.join(", ")).collect::<Vec<_>>().join(", ");
            Error::Cpu(format!("there is no CPU `{name}` for {architecture}: choose from {names}"))
        })?;
        Ok(Self { architecture, triple: spelled, cpu: Some(name.into()), host: Host::typical(found) })
    }
}
