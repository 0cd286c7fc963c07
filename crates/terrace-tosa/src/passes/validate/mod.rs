//! Whether a module keeps to the specification, and to what its target supports.

mod levels;
mod strict;
mod types;

use crate::dialect::*;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, choices, pass};

const TARGET: &str = "tosa.target_env";

choices! { pub enum VersionChoice { V1 = "1.0", Draft = "1.1.draft" } }
choices! { pub enum LevelChoice { EightK = "8k", None = "none" } }

pass! {
    /// Notes on the module what its target supports, for `tosa-validate`.
    pub static ATTACH_TARGET = "tosa-attach-target" on module, options TargetOptions {
        /// The version of the specification.
        version as "specification_version": VersionChoice = VersionChoice::V1,
        /// The limits on sizes.
        level: LevelChoice = LevelChoice::EightK,
        /// Among `pro_int` and `pro_fp`.
        profiles: Vec<String>,
        /// Such as `int16`, `bf16`, `controlflow` and `doubleround`.
        extensions: Vec<String>,
    }, attach
}

pass! {
    /// Checks TOSA ops against the specification, and against the module's `tosa.target_env`.
    ///
    /// The default target has version 1.0, level 8k, both profiles and no extension.
    pub static VALIDATE = "tosa-validate" on module, options {
        /// Also check profiles, extensions and each op's conditions, and refuse a rescale of unsigned types.
        strict_op_spec_alignment: bool,
        /// Let an op have types that no profile or extension gives it.
        allow_invalid_op_datatype_combinations: bool,
    }, validate
}

struct Target {
    version: Version,
    level: Level,
    profiles: Vec<Profile>,
    extensions: Vec<Extension>,
}

impl Target {
    fn check(&self) -> Result<()> {
        let is_new =
            |extension: &&Extension| matches!(extension, Extension::Mxfp | Extension::Int64 | Extension::Shape);
        match self.extensions.iter().find(is_new).filter(|_| self.version == Version::V1) {
            Some(extension) => bail!("the extension {extension} is not in version 1.0 of the specification"),
            None => Ok(()),
        }
    }

    fn require(&self, extension: Extension, what: &str) -> Result<()> {
        ensure!(
            self.extensions.contains(&extension),
            "needs the extension {extension} for {what}, which the target lacks"
        );
        Ok(())
    }
}

fn attach(pass: &mut PassContext, options: &TargetOptions) -> Result<()> {
    fn cases<T>(names: &[String], kind: &str, read: fn(&str) -> Option<T>) -> Result<Vec<T>> {
        names.iter().map(|name| read(name).ok_or_else(|| error!("TOSA has no {kind} '{name}'"))).collect()
    }
    let target = Target {
        version: if options.version == VersionChoice::V1 { Version::V1 } else { Version::Draft },
        level: if options.level == LevelChoice::EightK { Level::EightK } else { Level::None },
        profiles: cases(&options.profiles, "profile", Profile::from_keyword)?,
        extensions: cases(&options.extensions, "extension", Extension::from_keyword)?,
    };
    target.check()?;
    let attr = *TargetEnv::new(pass.cx, target.version, target.level, target.profiles, target.extensions);
    pass.ir.root().set_attr(pass.ir, TARGET, attr);
    Ok(())
}

fn validate(pass: &mut PassContext, options: &Options) -> Result<()> {
    let module = &*pass.ir;
    let target = match module.root().attr(module, TARGET).and_then(|attr| attr.cast::<TargetEnv>(module)) {
        Some(it) => Target {
            version: it.specification_version(module),
            level: it.level(module),
            profiles: it.profiles(module),
            extensions: it.extensions(module),
        },
        None => Target {
            version: Version::V1,
            level: Level::EightK,
            profiles: vec![Profile::ProInt, Profile::ProFp],
            extensions: Vec::new(),
        },
    };
    target.check().map_err(|error| error.at(module.root().loc(module)))?;
    for ir in module.bodies() {
        for op in ir.root().walk(ir).filter(|op| op.def(ir).dialect == &DIALECT) {
            check(ir, op, &target, options).map_err(|error| op.blame(ir, error))?;
        }
    }
    Ok(())
}

fn check(ir: &Body, op: Op, target: &Target, options: &Options) -> Result<()> {
    let is_strict = options.strict_op_spec_alignment;
    for ty in op.operand_types(ir).into_iter().chain(op.result_types(ir)).filter(|ty| !ty.is::<Shape>(ir)) {
        let element = ty.element(ir);
        let plain = if !is_strict && op.is::<Rescale>(ir) { element.signless(ir) } else { element };
        ensure!(
            types::name_of(ir, plain).is_some(),
            "has elements of type {}, which the specification does not have",
            element.show(ir)
        );
    }
    match types::needs(ir, op) {
        Ok(Some(needs)) if is_strict => {
            let has_profile = needs.profiles.iter().any(|profile| target.profiles.contains(profile));
            ensure!(has_profile, "needs the profile {} for its types, which the target lacks", needs.profiles[0]);
            needs.extensions.into_iter().try_for_each(|extension| target.require(extension, "its types"))?;
            ensure!(
                !needs.is_draft || target.version == Version::Draft,
                "needs version 1.1 of the specification for its types"
            );
        }
        Err(error) if !options.allow_invalid_op_datatype_combinations => return Err(error),
        _ => {}
    }
    constant_operands(ir, op, target)?;
    levels::check(ir, op, target)?;
    match op.cast::<Rescale>(ir).map(|rescale| rescale.rounding_mode(ir)) {
        Some(RoundingMode::DoubleRound) => target.require(Extension::Doubleround, "DOUBLE_ROUND")?,
        Some(RoundingMode::InexactRound) => target.require(Extension::Inexactround, "INEXACT_ROUND")?,
        _ => {}
    }
    if is_strict { strict::check(ir, op, target) } else { Ok(()) }
}

fn constant_operands(ir: &Body, op: Op, target: &Target) -> Result<()> {
    let first = match op.def(ir).mnemonic() {
        "table" if !target.profiles.contains(&Profile::ProInt) => return Ok(()),
        "rescale" | "negate" | "avg_pool2d" | "table" | "slice_shape" => 1,
        "mul" | "matmul" | "pad" => 2,
        name if name.contains("conv") => 3,
        _ => return Ok(()),
    };
    match (first..op.operands(ir).len()).find(|&index| op.operand(ir, index).constant(ir).is_none()) {
        Some(index) => {
            target.require(Extension::Dynamic, &format!("a '{}' that is not constant", op.def(ir).operands[index].name))
        }
        None => Ok(()),
    }
}
