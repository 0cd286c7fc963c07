//! Removing the types that are not tensors: tuples, tokens and futures.

use super::retype::{defined_values, retype};
use crate::dialect::{
    self as hlo, AfterAll, AsyncDone, AsyncStart, CreateToken, GetTupleElement, Token, Tuple, without_bounds,
};
use terrace_dialects::func::{self, Func};
use terrace_ir::function::Function;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, Rewriter, pass};

pass! {
    /// Leaves StableHLO only tensors. Tuples are taken apart, also in the signatures of functions; a token becomes an empty
    /// tensor; asynchronous work is done at once; and upper limits on sizes are dropped.
    pub static PLAIN = "terrace-plain-stablehlo" on functions, run
}

fn run(pass: &mut PassContext) -> Result<()> {
    let (cx, root) = (pass.cx, pass.ir.root());
    let empty = Type::tensor(cx, &[0], Type::I1);
    let plain = |ty: Type| if ty.is::<Token>(cx) { empty } else { without_bounds(cx, ty) };
    let is_plain = |ty: Type| plain(ty) == ty && ty.as_tuple(cx).is_none() && !ty.is::<hlo::Future>(cx);
    if root.walk(pass.ir).flat_map(|op| defined_values(pass.ir, op)).all(|value| is_plain(value.ty(pass.ir))) {
        return Ok(());
    }
    pass.for_each(finish_at_once)?;
    if let Some(function) = root.cast::<Func>(pass.ir) {
        flatten_signature(function, &mut pass.rewriter(root));
    }
    pass.for_each(flatten_call)?;
    pass.for_each(|op: func::Return, rw| {
        let leaves = all_leaves(rw, *op);
        op.set_operands(rw, &leaves);
        Ok(())
    })?;
    pass.for_each(|op: GetTupleElement, rw| {
        let member = op.operand(rw).defined_by::<Tuple>(rw).map(|tuple| tuple.val(rw)[op.index(rw) as usize]);
        member.into_iter().for_each(|member| op.replace(rw, &[member]));
        Ok(())
    })?;
    for op in root.post_order(pass.ir).into_iter().rev() {
        let rw = &mut pass.rewriter(op);
        if op.is::<Tuple>(rw) && op.is_unused(rw) {
            op.erase(rw);
        } else if op.is::<CreateToken>(rw) || op.is::<AfterAll>(rw) {
            let token = hlo::constant(rw, Attr::dense_elements(cx, empty, []));
            op.replace(rw, &[token]);
        }
    }
    retype(cx, pass.ir, |_, _| true, plain);
    Ok(())
}

fn finish_at_once(op: AsyncStart, rw: &mut Rewriter) -> Result<()> {
    let users: Option<Vec<AsyncDone>> = op.result(rw).users(rw).map(|user| user.cast(rw)).collect();
    let users = users
        .ok_or_else(|| error!("cannot be lowered, as its future goes elsewhere than to 'stablehlo.async_done'"))?;
    let (body, inputs) = (op.body(rw).entry(rw), op.inputs(rw));
    let results = rw.copy_block_body(body, &inputs);
    users.into_iter().for_each(|done| done.replace(rw, &results));
    op.erase(rw);
    Ok(())
}

/// A value of type `ty`, from as many of `leaves` as that takes.
fn assembled(b: &mut Builder, ty: Type, leaves: &mut dyn Iterator<Item = Value>) -> Value {
    let Some(members) = ty.as_tuple(b.cx) else { return leaves.next().expect("there is a value for each leaf") };
    let members: Values =
        members.iter().map(|&member| terrace_ir::with_stack(|| assembled(b, member, leaves))).collect();
    hlo::tuple(b, &members)
}

fn all_leaves(b: &mut Builder, op: Op) -> Values {
    let (mut leaves, mut pending) = (Values::new(), op.operands(b).iter().rev().copied().collect::<Vec<_>>());
    while let Some(value) = pending.pop() {
        match value.ty(b).as_tuple(b.cx) {
            Some(members) => {
                pending.extend((0..members.len() as i64).rev().map(|index| hlo::get_tuple_element(b, value, index)))
            }
            None => leaves.push(value),
        }
    }
    leaves
}

fn flatten_signature(function: Func, b: &mut Builder) {
    let (cx, (inputs, results), entry) = (b.cx, function.signature(b), function.body(b).entry(b));
    for (name, types) in [("arg_attrs", &inputs), ("res_attrs", &results)] {
        if let Some(dicts) = function.attr(b, name).and_then(|dicts| dicts.as_array(cx)) {
            let each = dicts.iter().zip(types).flat_map(|(&dict, &ty)| vec![dict; cx.flatten_tuples(&[ty]).len()]);
            function.set_attr(b, name, Attr::array(cx, each));
        }
    }
    for argument in entry.arguments(b) {
        let (ty, loc) = (argument.ty(b), argument.loc(b));
        let leaves: Values =
            cx.flatten_tuples(&[ty]).into_iter().map(|leaf| entry.add_argument(b, leaf, loc)).collect();
        let whole = assembled(b, ty, &mut leaves.into_iter());
        argument.replace_uses(b, whole);
    }
    entry.retain_arguments(b, |index| index >= inputs.len());
    function.set_function_type(b, Type::function(cx, &cx.flatten_tuples(&inputs), &cx.flatten_tuples(&results)));
}

fn flatten_call(op: func::Call, rw: &mut Rewriter) -> Result<()> {
    let (operands, types, callee) =
        (all_leaves(rw, *op), op.result_types(rw), op.value_of::<FlatSymbolRef>(rw, func::Call::CALLEE));
    let flat = rw.flatten_tuples(&types);
    let mut leaves =
        func::Call::build(rw, &flat, &operands, callee.expect("a call has a callee")).results(rw).into_iter();
    let results: Values = types.into_iter().map(|ty| assembled(rw, ty, &mut leaves)).collect();
    op.replace(rw, &results);
    Ok(())
}
