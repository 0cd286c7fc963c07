//! Files from before TOSA 1.0, as MLIR 13 to 21 wrote them.
//!
//! The forms changed one at a time over those releases, so each step here looks only for its own.

mod former;
mod numeric;
mod sizes;

use crate::dialect::syntax::{enum_case, variable_attrs};
use crate::dialect::types::stored_element;
use crate::dialect::*;
use terrace_ir::dialect::Upgrade;
use terrace_ir::prelude::*;

pub static UPGRADE: Upgrade = Upgrade {
    note: "this file has TOSA in a form from before MLIR 22's TOSA 1.0, which was upgraded on reading",
    former_ops: &former::PART,
    former_attrs: &[
        "border",
        "config",
        "double_round",
        "identifier",
        "implementation_attrs",
        "input_zp",
        "max_fp",
        "max_int",
        "min_fp",
        "min_int",
        "multiples",
        "multiplier",
        "name",
        "new_shape",
        "offset",
        "offset_fp",
        "out_shape",
        "output_size",
        "output_zp",
        "quantization_info",
        "scale",
        "shift",
        "size",
        "start",
        "stride",
        "stride_fp",
        "value",
    ],
    is_old,
    apply,
};

const LISTS: [&str; 5] = ["dilation", "kernel", "out_pad", "pad", "stride"];

fn is_old(op: Op, ir: &Body) -> bool {
    let (count, has) = (op.operands(ir).len(), |name| op.attr(ir, name).is_some());
    let has_old_fields = match op.def(ir).mnemonic() {
        "const" | "const_shape" => has("value") && !has("values"),
        "conv2d" | "conv3d" | "depthwise_conv2d" | "transpose_conv2d" => count == 3,
        "avg_pool2d" | "negate" => count == 1,
        "matmul" | "transpose" => count == 2,
        "mul" => count == 2 && has("shift"),
        "pad" => op.operands(ir).get(1).is_some_and(|padding| padding.ty(ir).is_tensor(ir)),
        "rescale" => count == 1 && has("multiplier"),
        "reshape" => count == 1 && has("new_shape"),
        "slice" => count == 1 && has("start"),
        "tile" => count == 1 && has("multiples"),
        "resize" => count == 1 && has("offset"),
        "clamp" => has("min_int") && !has("min_val"),
        "apply_scale" => has("double_round"),
        "custom" => has("identifier") && !has("operator_name"),
        "variable" => has("name") && !has("sym_name"),
        _ => false,
    };
    has_old_fields || op.inherent_attrs(ir).any(|(name, attr)| respelled(ir, name, attr).is_some())
}

/// An attribute that is now of another kind.
fn respelled(cx: &Context, name: &str, attr: Attr) -> Option<Attr> {
    match name {
        "axis" => Some(Attr::int(cx, Type::I32, i32::try_from(attr.get::<I64>(cx)?).ok()?.into())),
        _ if LISTS.contains(&name) => Some(I64Array::make(cx, &attr.get::<ArrayOf<I64>>(cx)?)),
        _ => enum_case(cx, name, attr.as_str(cx)?),
    }
}

fn apply(op: Op, b: &mut Builder) -> Result<()> {
    let is_on_tensors = op.operand_types(b).iter().take(1).chain(&op.result_types(b)).all(|ty| ty.is_tensor(b));
    let has_one_result = op.result_count(b) == 1 && !op.operands(b).is_empty();
    let op = match op.def(b).mnemonic() {
        "div" | "int_div" => rename::<IntDiv>(op, b),
        "reduce_prod" => rename::<ReduceProduct>(op, b),
        "variable.read" => rename::<VariableRead>(op, b),
        "variable.write" => rename::<VariableWrite>(op, b),
        "reluN" => {
            for (name, zero) in [("min_int", Attr::int(b, Type::I64, 0)), ("min_fp", Attr::number(b, Type::F32, 0.0))] {
                op.set_attr(b, name, zero);
            }
            rename::<Clamp>(op, b)
        }
        "fully_connected" => {
            ensure!(is_on_tensors && has_one_result, "it must take tensors and give one");
            sizes::fully_connected(op, b)?
        }
        _ => op,
    };
    b.move_before(op);
    for (name, attr) in op.inherent_attrs(b).collect::<Vec<_>>() {
        if let Some(attr) = respelled(b.cx, name, attr) {
            op.set_attr(b, name, attr);
        }
    }
    match op.def(b).mnemonic() {
        "const" | "const_shape" => numeric::constant(op, b),
        "apply_scale" => numeric::rounding(op, b),
        "custom" => custom(op, b),
        "variable" => variable(op, b)?,
        // The verifier has better words for these.
        _ if !is_on_tensors || !has_one_result => {}
        "conv2d" | "conv3d" | "depthwise_conv2d" | "transpose_conv2d" | "avg_pool2d" | "max_pool2d" => {
            numeric::zero_points(op, b)?;
            numeric::accumulator(op, b);
            sizes::windows(op, b)?;
        }
        "matmul" | "negate" => numeric::zero_points(op, b)?,
        "clamp" => numeric::clamp(op, b)?,
        "rescale" => numeric::rescale(op, b)?,
        "mul" => numeric::mul(op, b)?,
        "pad" => sizes::pad(op, b)?,
        "transpose" => sizes::transpose(op, b)?,
        "resize" => sizes::resize(op, b)?,
        "reshape" => sizes::lists_to_shapes(op, b, &["new_shape"])?,
        "slice" => sizes::lists_to_shapes(op, b, &["start", "size"])?,
        "tile" => sizes::lists_to_shapes(op, b, &["multiples"])?,
        _ => {}
    }
    if is_on_tensors && has_one_result {
        crate::passes::equalize_ranks(op, b);
    }
    Ok(())
}

/// Replaces the op by a `V` with the same operands, attributes and result types.
fn rename<V: OpView>(op: Op, b: &mut Builder) -> Op {
    let mut state = OpState::new(V::def(), b.loc);
    (state.operands, state.result_types) = (op.operands(b).into(), op.result_types(b));
    let inherent = op.inherent_attrs(b).map(|(name, attr)| (Name::new(b.cx, name), attr));
    state.add_attrs(b.cx, inherent.chain(op.discardable_attrs(b).iter().copied()));
    let new = b.create(state);
    let results = new.results(b);
    op.replace(b, &results);
    new
}

fn take(op: Op, ir: &mut Body, name: &str) -> Option<Attr> {
    let attr = op.attr(ir, name)?;
    op.set_attr(ir, name, None);
    Some(attr)
}

fn take_integer(op: Op, ir: &mut Body, name: &str) -> Result<i64> {
    take(op, ir, name).and_then(|attr| attr.as_i64(ir)).ok_or_else(|| error!("it needs an integer for '{name}'"))
}

/// Integers that were an array of attributes at first, and a dense array later.
fn take_integers(op: Op, ir: &mut Body, name: &str) -> Result<Vec<i64>> {
    let numbers = take(op, ir, name).and_then(|attr| match attr.data(ir) {
        AttrData::DenseArray { element, words } if element.is_int(ir) => Some(words.to_vec()),
        AttrData::Array(items) => items.iter().map(|item| item.as_i64(ir)).collect(),
        _ => None,
    });
    numbers.ok_or_else(|| error!("it needs a list of integers for '{name}'"))
}

fn append_operands(op: Op, ir: &mut Body, more: &[Value]) {
    let operands = [op.operands(ir), more].concat();
    op.set_operands(ir, &operands);
}

/// The integer or float that holds each element of `value`.
fn number_type(ir: &Body, value: Value) -> Result<Type> {
    let element = stored_element(ir, value);
    ensure!(
        element.is_float(ir) || element.is_int(ir) && element.width(ir) <= Some(64) && element.width(ir) > Some(0),
        "it has elements of type {}",
        element.show(ir)
    );
    Ok(element)
}

fn custom(op: Op, b: &mut Builder) {
    let Some(identifier) = take(op, b, "identifier") else { return };
    let nothing = Attr::string(b.cx, "");
    let (domain, attrs) = (take(op, b, "config"), op.attr(b, "implementation_attrs"));
    op.set_attr(b, "operator_name", identifier);
    op.set_attr(b, "domain_name", domain.unwrap_or(nothing));
    op.set_attr(b, "implementation_attrs", attrs.unwrap_or(nothing));
}

fn variable(op: Op, b: &mut Builder) -> Result<()> {
    ensure!(
        op.parent(b).is_some_and(|parent| parent.has(b, Traits::SymbolTable)),
        "a variable now belongs to a module, not to a function"
    );
    if let Some(name) = take(op, b, "name") {
        op.set_attr(b, "sym_name", name);
    }
    if op.attr(b, "var_shape").is_none() {
        let [shape, element] = variable_attrs(b.cx, op.attr(b, "type").and_then(|ty| ty.as_type(b)))?;
        op.set_attr(b, "var_shape", shape);
        op.set_attr(b, "type", element);
    }
    Ok(())
}
