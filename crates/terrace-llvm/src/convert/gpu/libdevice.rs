//! The ops of `math` as calls of NVIDIA's libdevice.

use crate::dialect::{self as llvm, FuncType};
use terrace_dialects::{arith, math};
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, Rewriter};
use terrace_transforms::math_calls::{by_elements, has_few_elements, library_function};

/// The ops that a GPU computes exactly by itself.
const NATIVE: [&str; 8] = ["absf", "ceil", "floor", "fma", "round", "rsqrt", "sqrt", "trunc"];

pub(super) fn call_libdevice(pass: &mut PassContext, keeps_native: bool) -> Result<()> {
    pass.for_each::<math::Sincos>(|op, rw| {
        let angle = op.operand(rw);
        let values = [math::sin(rw, angle), math::cos(rw, angle)];
        op.replace(rw, &values);
        Ok(())
    })?;
    for op in pass.ir.root().post_order(pass.ir) {
        let is_math = op.def(pass.ir).dialect == &math::DIALECT || op.is::<arith::RemF>(pass.ir);
        let is_kept = keeps_native && NATIVE.contains(&op.def(pass.ir).mnemonic());
        if is_math && !is_kept && has_few_elements(pass.ir, op) {
            call(op, &mut pass.rewriter(op));
        }
    }
    Ok(())
}

fn call(op: Op, rw: &mut Rewriter) -> Option<()> {
    let element = op.result(rw, 0).ty(rw).element(rw);
    let (wide, suffix) = match element {
        Type::F64 => (Type::F64, ""),
        Type::F32 | Type::F16 | Type::BF16 => (Type::F32, "f"),
        _ => return None,
    };
    let mut inputs = vec![wide; op.operands(rw).len()];
    let name = match op.def(rw).mnemonic() {
        "remf" => format!("fmod{suffix}"),
        "rsqrt" => format!("rsqrt{suffix}"),
        "roundeven" => return None,
        "fpowi" if op.operand(rw, 1).ty(rw).element(rw) == Type::I32 => {
            inputs[1] = Type::I32;
            format!("powi{suffix}")
        }
        "fpowi" => format!("pow{suffix}"),
        _ => library_function(rw, op)?.0,
    };
    let (name, ty) = (format!("__nv_{name}"), FuncType::of(rw.cx, &inputs, Some(wide)));
    let callee = rw.declare(&name, |b| _ = b.insert_body(llvm::Func::declare(b.cx, b.loc, &name, ty)));
    by_elements(op, rw, |b, scalars| {
        let widen = |(scalar, &wanted): (Value, &Type)| match scalar.ty(b) {
            ty if ty == wanted => scalar,
            ty if ty.is_float(b) => arith::extf(b, wanted, scalar),
            _ => arith::sitofp(b, wanted, scalar),
        };
        let arguments: Values = scalars.into_iter().zip(&inputs).map(widen).collect();
        let result = llvm::call(b, callee, &arguments, Some(wide)).expect("the call has a result");
        if element == wide { result } else { arith::truncf(b, element, result) }
    })
}
