//! The functions that a program starts at.

use terrace_dialects::quant::Storage;
use terrace_ir::Visibility;
use terrace_ir::builtin::Module;
use terrace_ir::function::Function;
use terrace_ir::prelude::*;

pub(crate) fn defined_functions(module: &Body) -> Vec<(Op, &str)> {
    let is_defined_function = |op: &Op| op.interface::<dyn Function>(module).is_some() && !op.is_declaration(module);
    let functions = Module::block(module).ops(module).filter(is_defined_function);
    functions.filter_map(|op| Some((op, op.symbol_name(module)?.text(module)))).collect()
}

/// The function of that name. Without one it is `main`, or else the only public function.
pub fn entry_function<'a>(module: &'a Body, name: Option<&str>) -> Result<(Op, &'a str)> {
    let functions = defined_functions(module);
    let public: Vec<_> =
        functions.iter().filter(|function| function.0.visibility(module) == Visibility::Public).collect();
    let wanted = name.unwrap_or("main");
    match (functions.iter().find(|function| function.1 == wanted), &public[..]) {
        (Some(&function), _) => Ok(function),
        (None, &[&only]) if name.is_none() => Ok(only),
        _ => {
            let names: Vec<&str> = public.iter().map(|function| function.1).take(10).collect();
            let error = error!("the program defines no function @{wanted}");
            Err(if names.is_empty() {
                error
            } else {
                error.help(format!("choose an --entry among: {}", names.join(", ")))
            })
        }
    }
}

/// The name of the type that a scalar, or an element of an array, travels as.
pub fn stored_element(cx: &Context, ty: Type) -> String {
    match Storage::of(cx, ty.element(cx)) {
        Some(storage) => format!("{}{}", if storage.is_signed { "i" } else { "ui" }, storage.width),
        None => ty.element(cx).show(cx),
    }
}
