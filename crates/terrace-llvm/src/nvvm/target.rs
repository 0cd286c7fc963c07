//! From a `gpu.module` to PTX, cubin and fatbin.

use super::toolkit::Toolkit;
use super::{DIALECT, check, chips};
use crate::{ExportOptions, dialect as llvm, export};
use std::path::PathBuf;
use terrace_dialects::gpu::{self, CodeRequest, CompilationTarget, Object, Serialization};
use terrace_ir::prelude::*;
use terrace_transforms::gpu::move_symbols;

pub(super) const TRIPLE: &str = "nvptx64-nvidia-cuda";
pub(super) const PTXAS_OPTIONS: &str = "ptxas-cmd-options";
pub(super) const SELF_CONTAINED: &str = "self-contained";

dialect! {
    extend nvvm;

    /// A chip of NVIDIA's, and how to compile for it. `link` lists files of bitcode.
    attr Target("target") {
        params {
            O: I32 = 2, triple: Str = TRIPLE, chip: Str = "sm_50", features: Str = "", flags: Dict?, link: ArrayOf<Str>?,
            verifyTarget: Bool = true,
        }
        format "(`<` struct(params)^ `>`)?"
        verify verify
        implements [gpu::Target]
    }
}

pub(super) fn verify(target: Target, cx: &Context) -> Result<()> {
    ensure!((0..=3).contains(&target.o(cx)), "the level of optimization must be from 0 to 3");
    ensure!(!target.triple(cx).is_empty() && !target.chip(cx).is_empty(), "a target needs a triple and a chip");
    Ok(())
}

impl Target {
    fn flag(self, cx: &Context, name: &str) -> Option<Attr> {
        Dict::make(cx, self.flags(cx)?).entry(cx, name)
    }

    fn llvm_ir(self, module: &Body) -> Result<String> {
        let mut renamed = gpu::Module::empty(module, module.root().loc(module), "");
        let end = Point::End(gpu::Module::block(&renamed));
        move_symbols(module.clone(), &mut renamed, end, |ir, op| Some(name_in_ptx(ir, op.symbol_name(ir)?)));
        let functions: Vec<llvm::Func> = renamed.stubs().into_iter().filter_map(|op| op.cast(&renamed)).collect();
        for function in functions.into_iter().filter(|_| self.flag(module, "ftz").is_some()) {
            function.set_denormal_fp_math_f32(&mut renamed, "preserve-sign,preserve-sign");
        }
        Ok(export(&renamed, &ExportOptions::default())?.text)
    }
}

/// A name of PTX has letters, digits but not first, `_` and `$`. Any other byte is spelled as `$` and its hexadecimal value.
pub(crate) fn name_in_ptx(cx: &Context, name: Name) -> Name {
    let spell = |(index, byte): (usize, u8)| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => char::from(byte).to_string(),
        b'0'..=b'9' if index > 0 => char::from(byte).to_string(),
        _ => format!("${byte:02x}"),
    };
    let text = name.text(cx);
    if text.starts_with("llvm.") {
        name
    } else {
        Name::new(cx, &text.bytes().enumerate().map(spell).collect::<String>())
    }
}

fn calls_libdevice(module: &Body) -> bool {
    let is_wanted = |op: &Op| op.symbol_name(module).is_some_and(|name| name.text(module).starts_with("__nv_"));
    module.stubs().iter().any(|op| op.is_declaration(module) && is_wanted(op))
}

impl gpu::Target for Target {
    fn serialize(&self, module: &Body, how: &Serialization) -> Result<Object> {
        let (cx, toolkit) = (&**module, Toolkit::new(how.toolkit));
        let (triple, chip, level) = (self.triple(cx), self.chip(cx), self.o(cx));
        ensure!(triple.starts_with("nvptx64-"), "the triple '{triple}' is not that of an NVIDIA GPU, {TRIPLE}");
        let (least, asked) = chips::level_of(chip, self.features(cx))?;
        crate::check_is_lowered(module).map_err(|error| error.help("run --convert-gpu-to-nvvm first"))?;
        let features = format!("+ptx{}", check::check_module(module, least, asked)?);
        let named = self.link(cx).into_iter().flatten().chain(how.libraries.iter().map(String::as_str));
        let mut libraries: Vec<PathBuf> = named.map(PathBuf::from).collect();
        let is_machine_code = matches!(how.format, CompilationTarget::Bin | CompilationTarget::Fatbin);
        if calls_libdevice(module) {
            // A library that the user has named may be libdevice itself, and PTX can be linked later.
            let is_needed = libraries.is_empty() && (is_machine_code || self.flag(cx, SELF_CONTAINED).is_some());
            libraries.extend(if is_needed { Some(toolkit.libdevice()?) } else { toolkit.libdevice().ok() });
        }
        let (llvm_ir, libraries) = (&self.llvm_ir(module)?, &libraries);
        let mut code =
            (how.llvm)(&CodeRequest { llvm_ir, triple, chip, features: &features, opt_level: level as u8, libraries })?;
        if is_machine_code {
            let own = self.flag(cx, PTXAS_OPTIONS).and_then(|flags| flags.get::<ArrayOf<Str>>(cx)).unwrap_or_default();
            let optimization = format!("--opt-level={level}");
            let flags: Vec<&str> =
                [&*optimization].into_iter().chain(own).chain(how.tool_options.split_whitespace()).collect();
            code = toolkit.assemble(&code, chip, &flags, how.format == CompilationTarget::Fatbin)?;
        }
        let properties = [(Name::new(cx, "O"), I32::make(cx, level))];
        Ok(Object::new(cx, **self, how.format, &code, Some(&properties), None))
    }
}
