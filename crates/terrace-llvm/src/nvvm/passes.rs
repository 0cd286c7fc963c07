use super::target::{self, PTXAS_OPTIONS, SELF_CONTAINED, TRIPLE};
use super::{BarrierArrive, Target};
use crate::dialect as llvm;
use terrace_dialects::gpu;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Adds an `#nvvm.target` to each `gpu.module`.
    pub static NVVM_ATTACH_TARGET = "nvvm-attach-target" on "gpu.module", options {
        /// A regular expression. If given, only modules whose names hold a match get the target.
        module: String,
        /// The target's triple.
        triple: String = TRIPLE.into(),
        /// The chip, such as sm_86.
        chip: String = "sm_50".into(),
        /// The version of PTX, such as +ptx71. By default it is the first that has the chip and the module's ops.
        features: String,
        /// How hard to optimize, from 0 to 3.
        level as "O": u32 = 2,
        /// Noted in the target, as MLIR does. The code stays exact.
        fast: bool,
        /// Take subnormal values of f32 as zero.
        ftz: bool,
        /// Files of bitcode to link with.
        libraries as "l": Vec<String>,
        /// Make it an error if libdevice is needed and not found, even for PTX, which could be linked later.
        self_contained: bool,
        /// Flags for ptxas.
        ptxas_cmd_options: String,
    }, attach
}

pass! {
    /// Turns the ops of `nvvm` that MLIR writes as PTX into `llvm.inline_asm`. terrace can export them all without it.
    pub static CONVERT_NVVM_TO_LLVM = "convert-nvvm-to-llvm" on any, |pass: &mut PassContext| pass.for_each(|op, rw| arrive(op, rw))
}

fn attach(pass: &mut PassContext, options: &Options) -> Result<()> {
    let (cx, ir) = (pass.cx, &mut *pass.ir);
    let module = gpu::Module::wrap(ir.root());
    let pattern =
        regex::Regex::new(&options.module).map_err(|cause| error!("'module' is no regular expression: {cause}"))?;
    let words = options.ptxas_cmd_options.split_whitespace().map(|word| Attr::string(cx, word));
    let flags = [
        ("fast", options.fast.then_some(Attr::UNIT)),
        ("ftz", options.ftz.then_some(Attr::UNIT)),
        (SELF_CONTAINED, options.self_contained.then_some(Attr::UNIT)),
        (PTXAS_OPTIONS, (!options.ptxas_cmd_options.is_empty()).then(|| Attr::array(cx, words))),
    ];
    let flags: Vec<_> = flags.into_iter().filter_map(|(name, value)| Some((Name::new(cx, name), value?))).collect();
    let flags = Some(&flags[..]).filter(|flags| !flags.is_empty());
    let link = (!options.libraries.is_empty()).then(|| options.libraries.iter().map(String::as_str).collect());
    let target =
        Target::new(cx, options.level.into(), &options.triple, &options.chip, &options.features, flags, link, true);
    target::verify(target, cx)?;
    let mut targets = module.targets(ir).unwrap_or_default();
    if pattern.is_match(module.sym_name(ir).text(cx)) && !targets.contains(&target) {
        targets.push(*target);
        module.set_targets(ir, targets);
    }
    Ok(())
}

fn arrive(op: BarrierArrive, b: &mut Builder) -> Result<()> {
    let operands = Values::from(op.operands(b));
    let (text, constraints) =
        if operands.len() == 2 { ("bar.arrive $0, $1;", "r,r") } else { ("bar.arrive 0, $0;", "r") };
    let assembly = llvm::InlineAsm::build(b, None, &operands, text.as_bytes(), constraints.as_bytes());
    assembly.set_has_side_effects(b, true);
    assembly.set_asm_dialect(b, llvm::AsmDialect::Att);
    op.erase(b);
    Ok(())
}
