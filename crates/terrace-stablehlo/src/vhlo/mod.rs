//! VHLO, the frozen copy of every version of StableHLO, and the portable artifacts that are its bytecode.

mod attrs;
mod convert;
mod fields;
mod ops;
mod retarget;
mod spelling;
mod syntax;
mod types;

pub(crate) use convert::{LEGALIZE_TO_STABLEHLO, LEGALIZE_TO_VHLO};
pub(crate) use retarget::TO_VERSION;

use terrace_ir::bytecode::{self, Layouts, WriteOptions};
use terrace_ir::dialect::{DialectDef, Registry};
use terrace_ir::prelude::*;
use terrace_ir::text::ParseOptions;
use terrace_rewrite::Pipeline;

pub static DIALECT: DialectDef = DialectDef {
    name: "vhlo",
    doc: "Every version of StableHLO's ops, types and attributes, as portable artifacts hold them.",
    parts: &[&ops::PART, &types::SCALAR_PART, &types::PART, &attrs::PART],
    extensions: &[&Layouts { types: types::LAYOUTS, attrs: attrs::LAYOUTS }],
    ..DialectDef::BLANK
};

/// A release of StableHLO.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Version([u32; 3]);

impl Version {
    pub const OLDEST: Self = Self::new(0, 9);
    pub const NEWEST: Self = Self::new(1, 17);

    const fn new(major: u32, minor: u32) -> Self {
        Self([major, minor, 0])
    }

    /// The newest bytecode that this release reads.
    fn bytecode_version(self) -> u64 {
        let steps = [(15, 6), (14, 4), (12, 3), (10, 1)];
        steps.into_iter().find(|step| self >= Self::new(0, step.0)).map_or(0, |step| step.1)
    }
}

/// Reads `1.2.3` or `current`, if it is one of the known releases or a patch of one.
impl std::str::FromStr for Version {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        let numbers: Option<Vec<u32>> = text.split('.').map(|number| number.parse().ok()).collect();
        let version = numbers.and_then(|numbers| numbers.try_into().ok()).map(Self);
        let version = version.or((text == "current").then_some(Self::NEWEST));
        let Some(version @ Self([major, minor, _])) = version else {
            bail!("'{text}' is no version of StableHLO, such as {} or 'current'", Self::NEWEST);
        };
        let (oldest, newest) = (Self::OLDEST, Self::NEWEST);
        ensure!(version >= oldest, "StableHLO {version} is older than {oldest}, the first with portable artifacts");
        ensure!(Self::new(major, minor) <= newest, "StableHLO {version} is newer than {newest}, the newest known");
        Ok(version)
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}.{}.{}", self.0[0], self.0[1], self.0[2])
    }
}

const PRODUCER: &str = "StableHLO_v";

/// Whether a file says that it is a portable artifact.
pub fn is_artifact(file: &[u8]) -> bool {
    bytecode::producer(file).is_some_and(|producer| producer.starts_with(PRODUCER))
}

fn run(passes: &str, module: &mut Body) -> Result<()> {
    Pipeline::parse(passes, &[&crate::PLUGIN])?.run(module)
}

/// Reads a portable artifact, or other bytecode that holds VHLO, into a verified module of StableHLO.
pub fn deserialize(
    cx: &Context,
    registry: &Registry,
    name: &str,
    file: bytes::Bytes,
    options: &ParseOptions,
) -> Result<Body> {
    if let Some(version) = bytecode::producer(&file).and_then(|producer| producer.strip_prefix(PRODUCER)) {
        version.parse::<Version>().map_err(|error| {
            let help = format!("have its producer serialize it for version {}", Version::NEWEST);
            error.about(&format!("cannot read '{name}':")).help(help)
        })?;
    }
    let mut module = bytecode::read(cx, registry, name, &file, options)?;
    terrace_ir::verify(&module, &Symbols::default())?;
    run(LEGALIZE_TO_STABLEHLO.name, &mut module)?;
    Ok(module)
}

/// The portable artifact of a verified module of StableHLO, which `target` and all later releases read.
pub fn serialize(mut module: Body, target: Version) -> Result<Vec<u8>> {
    run(&format!("{},{}{{target={target}}}", LEGALIZE_TO_VHLO.name, TO_VERSION.name), &mut module)?;
    let options = WriteOptions {
        version: target.bytecode_version(),
        producer: &format!("{PRODUCER}{target}"),
        location_ranges: target >= Version::new(1, 9),
    };
    bytecode::write_with(&module, &options)
}
