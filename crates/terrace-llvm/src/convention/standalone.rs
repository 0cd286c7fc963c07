//! Making a module need nothing but the C library, and offer nothing but its wrappers.

use crate::dialect::{self as llvm, Linkage};
use terrace_ir::Visibility;
use terrace_ir::builtin::Module;
use terrace_ir::dialect::Registry;
use terrace_ir::prelude::*;
use terrace_ir::text::{ParseOptions, parse};
use terrace_rewrite::Pipeline;

const RUNTIME: &str = include_str!("runtime.mlir");

/// The name that one of the program's own symbols gets, so that it is none of the C library's or the runtime's.
pub fn local_name(cx: &Context, name: Name) -> Name {
    Name::new(cx, &format!("local.{}", name.text(cx)))
}

/// Each symbol that the module defines, with its name.
fn definitions(module: &Body) -> Vec<(Op, Name)> {
    let is_defined = |op: &Op| {
        let has_value = op.is::<llvm::Global>(module) && op.attr(module, "value").is_some();
        has_value || !op.is_declaration(module) && !op.is::<llvm::Comdat>(module)
    };
    Module::block(module).ops(module).filter(is_defined).filter_map(|op| Some((op, op.symbol_name(module)?))).collect()
}

/// Gives the program's own symbols their [`local_name`].
pub fn localize(module: &mut Body) {
    let (cx, own) = (&module.context(), definitions(module));
    rename(module, &own.iter().map(|&(_, name)| (name, local_name(cx, name))).collect());
}

pub fn rename(module: &mut Body, names: &HashMap<Name, Name>) {
    let (cx, stubs) = (&module.context(), module.stubs());
    let renamed = |key: &str, attr: Attr| match key {
        "sym_name" => Some(Attr::string(cx, names.get(&attr.as_name(cx)?)?.text(cx))),
        _ => Some(Attr::symbol_ref(cx, *names.get(&attr.get::<FlatSymbolRef>(cx)?)?)),
    };
    let rename_in = |ir: &mut Body| {
        for op in ir.root().post_order(ir).into_iter().filter(|op| op.nested(ir).is_none()).collect::<Vec<_>>() {
            let changes = op.inherent_attrs(ir).filter_map(|(key, attr)| Some((key, renamed(key, attr)?)));
            changes.collect::<Vec<_>>().into_iter().for_each(|(key, attr)| op.set_attr(ir, key, attr));
        }
    };
    module.nested_bodies_mut(&stubs).into_iter().for_each(rename_in);
    rename_in(module);
}

/// Adds the runtime, whose definitions replace the module's declarations.
pub fn link_runtime(module: &mut Body) -> Result<()> {
    let cx = &module.context();
    let registry = Registry::new(terrace_dialects::DIALECTS.iter().chain(crate::PLUGIN.dialects).copied());
    let mut runtime = parse(cx, &registry, "<runtime>", RUNTIME.into(), &ParseOptions::default())?;
    Pipeline::parse("convert-scf-to-cf,convert-to-llvm{full}", &[&terrace_transforms::PLUGIN, &crate::PLUGIN])?
        .run(&mut runtime)?;
    let symbols = Symbols::of(module, module.root());
    for stub in runtime.stubs() {
        match stub.symbol_name(&runtime).and_then(|name| symbols.get(name)) {
            Some(_) if stub.is_declaration(&runtime) => continue,
            Some(declared) => declared.op.erase(module),
            None => {}
        }
        let (end, body) = (Point::End(Module::block(module)), stub.take_nested(&mut runtime));
        body.into_iter().for_each(|body| _ = Builder::new(cx, module, end, Loc::UNKNOWN).insert_body(body));
    }
    Ok(())
}

/// Gives the symbols in `offered` their linkages, and all others that one. What the former do not need is erased.
pub fn offer_only(module: &mut Body, offered: &HashMap<Name, Linkage>, others: Linkage) -> Result<()> {
    for (op, name) in definitions(module) {
        let linkage = Linkage::make(module, offered.get(&name).copied().unwrap_or(others));
        op.set_attr(module, "linkage", linkage);
    }
    for op in module.stubs() {
        let is_offered = op.symbol_name(module).is_some_and(|name| offered.contains_key(&name));
        op.set_visibility(module, if is_offered { Visibility::Public } else { Visibility::Private });
    }
    Pipeline::parse("symbol-dce", &[&terrace_rewrite::PLUGIN])?.run(module)
}
