//! Changing types in place, where the ops stay what they are.

use terrace_dialects::func::Func;
use terrace_ir::builtin::UnrealizedConversionCast;
use terrace_ir::function::Function;
use terrace_ir::prelude::*;

pub fn cast(b: &mut Builder, value: Value, ty: Type) -> Value {
    UnrealizedConversionCast::build(b, &[ty], &[value]).result(b, 0)
}

/// The arguments of an op's blocks, and its results.
pub fn defined_values(ir: &Body, op: Op) -> Values {
    let blocks = op.regions(ir).iter().flat_map(|region| region.blocks(ir));
    blocks.flat_map(|block| block.arguments(ir)).chain(op.results(ir)).collect()
}

/// Gives the values of the ops that are `chosen` the types that `new` says. Casts keep the others as they were.
pub fn retype(cx: &Context, ir: &mut Body, chosen: impl Fn(&Body, Op) -> bool, new: impl Fn(Type) -> Type) {
    let root = ir.root();
    if let Some(function) = root.cast::<Func>(ir) {
        let (inputs, results) = function.signature(ir);
        let [inputs, results] = [inputs, results].map(|types| types.into_iter().map(&new).collect::<Types>());
        function.set_function_type(ir, Type::function(cx, &inputs, &results));
    }
    let ops = root.post_order(ir).into_iter().filter(|op| op.nested(ir).is_none());
    let (ours, others): (Vec<Op>, Vec<Op>) =
        ops.partition(|&op| op.is::<UnrealizedConversionCast>(ir) || chosen(ir, op));
    for op in others.into_iter().filter(|&op| op != root) {
        let b = &mut Builder::before(cx, ir, op);
        for (index, ty) in op.operand_types(b).into_iter().enumerate().filter(|&(_, ty)| new(ty) != ty) {
            let old = cast(b, op.operand(b, index), ty);
            op.set_operand(b, index, old);
        }
        for value in
            defined_values(b, op).into_iter().filter(|value| new(value.ty(b)) != value.ty(b)).collect::<Values>()
        {
            b.point = Point::after_def(b, value);
            let renewed = cast(b, value, new(value.ty(b)));
            value.replace_uses_if(b, renewed, |ir, at| Some(at.user(ir)) != renewed.defining_op(ir));
        }
    }
    for op in ours {
        defined_values(ir, op).into_iter().for_each(|value| value.set_type(ir, new(value.ty(ir))));
    }
    for cast in root.find_all::<UnrealizedConversionCast>(ir) {
        let inputs = cast.inputs(ir);
        if ir.types_of(&inputs) == cast.result_types(ir) {
            cast.replace(ir, &inputs);
        }
    }
}
