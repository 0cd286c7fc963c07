//! The C declarations of what a library offers.

use crate::entry::{defined_functions, entry_function, stored_element};
use std::collections::BTreeMap;
use std::fmt::Write;
use terrace_ir::Visibility;
use terrace_ir::function::Function;
use terrace_ir::prelude::*;
use terrace_llvm::convention::LAST_ERROR;

/// A header for the module's public functions, or for just one.
pub fn c_header(module: &Body, entry: Option<&str>) -> Result<String> {
    let functions = match entry {
        Some(_) => vec![entry_function(module, entry)?],
        None => {
            defined_functions(module).into_iter().filter(|it| it.0.visibility(module) == Visibility::Public).collect()
        }
    };
    let mut header = Header::default();
    for (function, name) in functions {
        header.declare(module, function, name).map_err(|error| function.blame(module, error))?;
    }
    let (descriptors, functions) = (header.descriptors.into_values().collect::<String>(), header.functions);
    Ok(format!(
        "/* Written by terrace. A function reads a tensor with any strides, and never writes to it. The caller frees the\n   \
         `allocated` of each tensor that it gets back. After a failure, the results are zero. */\n\
         #pragma once\n\n#include <stdbool.h>\n#include <stdint.h>\n\n\
         #ifdef __cplusplus\nextern \"C\" {{\n#endif\n{descriptors}\n\
         /* Why this thread's last call failed, or null if it did not. */\nconst char *{LAST_ERROR}(void);\n{functions}\n\
         #ifdef __cplusplus\n}}\n#endif\n"
    ))
}

#[derive(Default)]
struct Header {
    /// The definition of each type of descriptor, by its name.
    descriptors: BTreeMap<String, String>,
    functions: String,
}

impl Header {
    fn declare(&mut self, ir: &Body, function: Op, name: &str) -> Result<()> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
        ensure!(
            name.chars().all(|c| is_plain(c) || ".$".contains(c)),
            "has a name that C cannot declare: it may hold only letters, digits, '_', '.' and '$'"
        );
        let identifier = name.replace('.', "_dot_").replace('$', "_dollar_");
        let (inputs, results) = function.interface::<dyn Function>(ir).map(|it| it.signature(ir)).unwrap_or_default();
        let (inputs, results) = (ir.flatten_tuples(&inputs), ir.flatten_tuples(&results));
        let mut text = format!("\n/* ({}) -> ({}) */\n", summary(ir, &inputs), summary(ir, &results));
        let (returned, mut parameters) = match results[..] {
            [] => ("void".into(), Vec::new()),
            [only] if is_buffer(ir, only) => ("void".into(), vec![format!("{} *result", self.spell(ir, only)?)]),
            [only] if only.complex_part(ir).is_some() => {
                ("void".into(), vec![format!("{} *result", self.spell(ir, only)?)])
            }
            [only] => (self.spell(ir, only)?, Vec::new()),
            _ => {
                text += "typedef struct {\n";
                for (index, &ty) in results.iter().enumerate() {
                    _ = writeln!(text, "  {} result{index};", self.spell(ir, ty)?);
                }
                _ = writeln!(text, "}} terrace_{identifier}_results;");
                ("void".into(), vec![format!("terrace_{identifier}_results *results")])
            }
        };
        for (index, &ty) in inputs.iter().enumerate() {
            parameters.push(match ty.complex_part(ir) {
                // LLVM passes the parts one by one, which C does not for a struct.
                Some(part) => format!("{0} real{index}, {0} imaginary{index}", self.spell(ir, part)?),
                None if is_buffer(ir, ty) => format!("const {} *input{index}", self.spell(ir, ty)?),
                None => format!("{} input{index}", self.spell(ir, ty)?),
            });
        }
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let label = if identifier == name { String::new() } else { format!(" __asm__(\"_mlir_ciface_{name}\")") };
        _ = writeln!(self.functions, "{text}{returned} _mlir_ciface_{identifier}({parameters}){label};");
        Ok(())
    }

    fn spell(&mut self, cx: &Context, ty: Type) -> Result<String> {
        let unknown = || error!("has the type {}, which C cannot declare", ty.show(cx));
        let element = element_name(cx, ty);
        let stored = match element.as_str() {
            "i1" => "bool".into(),
            "f32" => "float".into(),
            "f64" => "double".into(),
            "f16" | "bf16" if is_buffer(cx, ty) => "uint16_t".into(),
            "f16" => "_Float16".into(),
            "bf16" => "__bf16".into(),
            "i8" | "i16" | "i32" | "i64" => format!("int{}_t", &element[1..]),
            "ui8" | "ui16" | "ui32" | "ui64" => format!("uint{}_t", &element[2..]),
            "complex<f32>" => self.define("terrace_complex_f32", "  float real, imaginary;\n"),
            "complex<f64>" => self.define("terrace_complex_f64", "  double real, imaginary;\n"),
            _ => return Err(unknown()),
        };
        if !ty.is_shaped(cx) {
            return Ok(stored);
        }
        let rank = (is_buffer(cx, ty) && ty.is_ranked(cx)).then(|| ty.rank(cx)).ok_or_else(unknown)?;
        let extent = if rank == 0 { String::new() } else { format!("  int64_t sizes[{rank}], strides[{rank}];\n") };
        let name = format!("terrace_memref_{rank}d_{}", element.replace('<', "_").replace('>', ""));
        Ok(self.define(&name, &format!("  {stored} *allocated, *aligned;\n  int64_t offset;\n{extent}")))
    }

    /// Another header may define the same struct.
    fn define(&mut self, name: &str, fields: &str) -> String {
        let guard = name.to_uppercase();
        let text = format!("\n#ifndef {guard}\n#define {guard}\ntypedef struct {{\n{fields}}} {name};\n#endif\n");
        self.descriptors.insert(name.into(), text);
        name.into()
    }
}

fn is_buffer(cx: &Context, ty: Type) -> bool {
    ty.is_tensor(cx) || ty.is_memref(cx)
}

fn element_name(cx: &Context, ty: Type) -> String {
    let name = stored_element(cx, ty);
    if name == "index" { "i64".into() } else { name.strip_prefix('s').map_or(name.clone(), String::from) }
}

/// The shapes and element types. A type's own text could hold a string that ends the comment.
fn summary(cx: &Context, types: &[Type]) -> String {
    let one = |&ty: &Type| {
        let size = |&size: &i64| if size == DYNAMIC { "?x".into() } else { format!("{size}x") };
        let text = ty.shape(cx).iter().map(size).collect::<String>() + &element_name(cx, ty);
        match ty {
            _ if ty.is_tensor(cx) => format!("tensor<{text}>"),
            _ if ty.is_memref(cx) => format!("memref<{text}>"),
            _ => text,
        }
    };
    types.iter().map(one).collect::<Vec<_>>().join(", ")
}
