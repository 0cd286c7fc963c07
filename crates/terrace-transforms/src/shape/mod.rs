//! From the `shape` dialect to arithmetic on tensors of extents.

mod constraints;
mod extents;

use terrace_dialects::func::Func;
use terrace_dialects::{arith, shape, tensor};
use terrace_ir::function::Function;
use terrace_ir::prelude::*;
use terrace_rewrite::{Greedy, PassContext, Rewriter, pass, patterns};

pass! {
    /// Spells `shape.num_elements` as a `shape.reduce`.
    pub static SHAPE_TO_SHAPE_LOWERING = "shape-to-shape-lowering" on any,
        |pass: &mut PassContext| pass.for_each(count_by_reduction)
}

pass! {
    /// Computes shapes with `arith`, `scf` and `tensor`, and makes each constraint a `shape.cstr_require`.
    ///
    /// Ops on `!shape.shape` and `!shape.size`, which can be errors, stay.
    pub static CONVERT_SHAPE_TO_STD = "convert-shape-to-std" on any, to_std
}

pass! {
    /// Checks each constraint on shapes with a `cf.assert`, after which its witness holds.
    pub static CONVERT_SHAPE_CONSTRAINTS = "convert-shape-constraints" on any, |pass: &mut PassContext| {
        pass.apply(patterns![shape::CstrBroadcastable | shape::CstrEq | shape::CstrRequire => constraints::assert])
    }
}

pass! {
    /// Takes for granted that shapes broadcast, or are equal, wherever that is required.
    pub static REMOVE_SHAPE_CONSTRAINTS = "remove-shape-constraints" on any, |pass: &mut PassContext| {
        Greedy::new().patterns(patterns![shape::CstrBroadcastable | shape::CstrEq => constraints::grant]).run(pass);
        Ok(())
    }
}

pass! {
    /// Removes the `shape` dialect. A shape becomes a tensor of extents and a size an index, and what would be an error
    /// fails a `cf.assert`. Shapes of a known rank are computed without loops.
    pub static LOWER_SHAPES = "terrace-lower-shapes" on any, lower_all
}

fn count_by_reduction(op: shape::NumElements, rw: &mut Rewriter) -> Result<()> {
    let (extents, ty) = (op.shape(rw), op.result(rw).ty(rw));
    let one = if ty.is_index() { arith::constant_index(rw, 1) } else { shape::const_size(rw, 1) };
    let extent = if extents.ty(rw).is_tensor(rw) { Type::INDEX } else { ty };
    let reduce = shape::Reduce::build(rw, &[ty], extents, &[one]);
    let region = reduce.region(rw);
    let (mut b, arguments) = rw.in_new_block(region, &[Type::INDEX, extent, ty]);
    let product = shape::mul(&mut b, ty, arguments[1], arguments[2]);
    shape::Yield::build(&mut b, &[product]);
    let count = reduce.results(rw);
    op.replace(rw, &count);
    Ok(())
}

/// The ops of the dialect, each before those that use it.
fn shape_ops(ir: &Body) -> Vec<Op> {
    let is_wanted = |op: &Op| std::ptr::eq(op.def(ir).dialect, &shape::DIALECT) && *op != ir.root();
    ir.root().walk(ir).filter(is_wanted).collect()
}

/// Replaces an op by what computes its results, if there is such.
fn lower(op: Op, rw: &mut Rewriter, unrolls: bool) -> Option<()> {
    let (mut values, cx) = (extents::compute(rw, op, unrolls)?, rw.cx);
    for (value, ty) in values.iter_mut().zip(op.result_types(rw)).filter(|pair| pair.1.is_tensor(cx)) {
        *value = tensor::cast_to(rw, ty, *value);
    }
    op.replace(rw, &values);
    Some(())
}

fn to_std(pass: &mut PassContext) -> Result<()> {
    // From the last, so that an op still sees which ops give its operands.
    for op in shape_ops(pass.ir).into_iter().rev() {
        let rw = &mut pass.rewriter(op);
        let types = op.operand_types(rw).into_iter().chain(op.result_types(rw));
        if types.into_iter().any(|ty| plain_type(rw, ty) != ty && !ty.is::<shape::Witness>(rw)) {
            continue;
        }
        if let Some((holds, message)) = constraints::test_of_shapes(op, rw) {
            let witness = shape::cstr_require(rw, holds, message);
            op.replace(rw, &[witness]);
            holds.defining_op(rw).and_then(|test| {
                rw.move_before(test);
                lower(test, rw, false)
            });
        } else if !op.is::<shape::NumElements>(rw) {
            lower(op, rw, false);
        }
    }
    Ok(())
}

/// The type that holds a value of one of the dialect's types, if that is no error.
fn plain_type(cx: &Context, ty: Type) -> Type {
    match ty {
        _ if ty.is::<shape::Shape>(cx) => shape::extent_tensor(cx, DYNAMIC),
        _ if ty.is::<shape::Size>(cx) => Type::INDEX,
        _ if ty.is::<shape::Witness>(cx) => Type::I1,
        _ => ty,
    }
}

fn use_plain_types(cx: &Context, ir: &mut Body) {
    if let Some(function) = ir.root().cast::<Func>(ir) {
        let (inputs, results) = function.signature(ir);
        let [inputs, results] =
            [inputs, results].map(|types| types.iter().map(|&ty| plain_type(cx, ty)).collect::<Types>());
        function.set_function_type(ir, Type::function(cx, &inputs, &results));
    }
    for op in ir.root().post_order(ir) {
        let blocks = op.regions(ir).iter().flat_map(|region| region.blocks(ir));
        for value in blocks.flat_map(|block| block.arguments(ir)).chain(op.results(ir)).collect::<Values>() {
            value.set_type(ir, plain_type(cx, value.ty(ir)));
        }
    }
}

fn lower_all(pass: &mut PassContext) -> Result<()> {
    use_plain_types(pass.cx, pass.ir);
    for op in shape_ops(pass.ir).into_iter().rev() {
        if op.has(pass.ir, Traits::Terminator) || op.has(pass.ir, Traits::Symbol) {
            continue;
        }
        let rw = &mut pass.rewriter(op);
        if constraints::lower(op, rw).or_else(|| lower(op, rw, true)).is_none() {
            return Err(op.error(rw, "cannot be computed at run time"));
        }
    }
    Ok(())
}
