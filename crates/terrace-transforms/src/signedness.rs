//! Signed, unsigned and quantized integers at the boundaries of functions.

use terrace_dialects::func::Func;
use terrace_dialects::quant::{self, StorageCast};
use terrace_ir::builtin::UnrealizedConversionCast;
use terrace_ir::function::Function;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Makes signless the integers that functions take and return, which an import leaves behind casts. A quantized
    /// type becomes the integer that stores it.
    pub static ERASE_SIGNEDNESS = "terrace-erase-signedness" on any, run
}

fn run(pass: &mut PassContext) -> Result<()> {
    let (cx, ir) = (pass.cx, &mut *pass.ir);
    let plain = |ty: Type| quant::stored_type(cx, ty).signless(cx);
    let signless = |types: Types| -> Types { types.into_iter().map(plain).collect() };
    if let Some(function) = ir.root().cast::<Func>(ir) {
        let (inputs, results) = function.signature(ir);
        function.set_function_type(ir, Type::function(cx, &signless(inputs), &signless(results)));
    }
    for op in ir.root().post_order(ir) {
        let blocks = op.regions(ir).iter().flat_map(|region| region.blocks(ir));
        for value in blocks.flat_map(|block| block.arguments(ir)).chain(op.results(ir)).collect::<Values>() {
            value.set_type(ir, plain(value.ty(ir)));
        }
        // An attribute that gives a result its type must follow it.
        for (name, attr) in op.inherent_attrs(ir).collect::<Vec<_>>() {
            let retyped = match attr.data(cx) {
                AttrData::Dense(dense) if dense.ty() != dense.ty().signless(cx) => {
                    Attr::dense(cx, dense.ty().signless(cx), dense.bytes().clone())
                }
                AttrData::Type(ty) if ty.is_shaped(cx) => plain(*ty).to_attr(cx),
                _ => continue,
            };
            op.set_attr(ir, name, retyped);
        }
    }
    for cast in ir.root().find_all::<StorageCast>(ir) {
        cast.replace(ir, &[cast.input(ir)]);
    }
    for cast in ir.root().find_all::<UnrealizedConversionCast>(ir) {
        let inputs = cast.inputs(ir);
        if ir.types_of(&inputs) == cast.result_types(ir) {
            cast.replace(ir, &inputs);
        }
    }
    Ok(())
}
