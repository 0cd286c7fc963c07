//! From quantized types to arithmetic on the integers that store them.

use super::retype::{cast, defined_values, retype};
use crate::dialect::{self as hlo, ConvDimensions, DotGeneral, is_quantized, named, other_dims};
use crate::term::{Operand, Sheet, Term, broadcast_like};
use crate::{check, chlo};
use terrace_dialects::func;
use terrace_dialects::quant::{Storage, Uniform};
use terrace_ir::Signedness;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, pass};

pass! {
    /// Replaces StableHLO's quantized types by the integers that store them. An op computes on the numbers that those stand
    /// for, and its result is rounded to the nearest, ties to even. Products of 8 bits are summed as integers.
    pub static QUANT_TO_MATH = "stablehlo-legalize-quant-to-math" on module, run
}

/// The ops whose results do not depend on what the stored integers stand for. Those with regions leave that to the regions.
const MOVING: &str = "all_gather all_reduce all_to_all async_done async_start bitcast_convert broadcast broadcast_in_dim case \
    collective_broadcast collective_permute composite concatenate constant custom_call dynamic_broadcast_in_dim dynamic_gather \
    dynamic_pad dynamic_reshape dynamic_slice dynamic_update_slice gather get_dimension_size get_tuple_element if map \
    optimization_barrier pad real_dynamic_slice reduce reduce_scatter reduce_window reshape return reverse scatter select \
    select_and_scatter set_dimension_size slice sort torch_index_select transpose tuple while";

fn is_ours(ir: &Body, op: Op) -> bool {
    [&hlo::DIALECT, &chlo::DIALECT, &check::DIALECT].contains(&op.def(ir).dialect)
}

fn quantized_types(ir: &Body, op: Op) -> Types {
    let types = [op.operand_types(ir), ir.types_of(&defined_values(ir, op))].concat();
    ir.flatten_tuples(&types).into_iter().filter(|ty| is_quantized(ir, ty.element(ir))).collect()
}

fn run(pass: &mut PassContext) -> Result<()> {
    let has_work = |ir: &Body| ir.root().walk(ir).any(|op| is_ours(ir, op) && !quantized_types(ir, op).is_empty());
    if !pass.ir.bodies().into_iter().any(has_work) {
        return Ok(());
    }
    pass.each_body(|pass| {
        let (cx, ir) = (pass.cx, &mut *pass.ir);
        for op in ir.root().walk(ir).filter(|&op| is_ours(ir, op)).collect::<Vec<_>>() {
            lower(&mut Builder::before(cx, ir, op), op).map_err(|error| op.blame(ir, error))?;
        }
        retype(cx, ir, |ir, op| is_ours(ir, op) || op.def(ir).dialect == &func::DIALECT, |ty| stored_type(cx, ty));
        Ok(())
    })
}

fn stored_type(cx: &Context, ty: Type) -> Type {
    if let Some(members) = ty.as_tuple(cx) {
        return Type::tuple(cx, &members.iter().map(|&member| stored_type(cx, member)).collect::<Types>());
    }
    let Some(storage) = Storage::of(cx, ty.element(cx)) else { return ty };
    let signedness = if storage.is_signed { Signedness::Signless } else { Signedness::Unsigned };
    ty.with_element(cx, Type::new(cx, TypeData::Int { width: storage.width.next_power_of_two().max(2), signedness }))
}

fn uniform(cx: &Context, ty: Type) -> Option<Uniform> {
    ty.element(cx).cast(cx)
}

fn lower(b: &mut Builder, op: Op) -> Result<()> {
    let (cx, types, point) = (b.cx, quantized_types(b, op), b.point);
    for ty in &types {
        let is_supported = uniform(cx, *ty).is_some_and(|uniform| uniform.blocks(cx).is_none());
        ensure!(
            is_supported,
            "cannot be lowered for {}: StableHLO has one scale for a tensor or along an axis",
            ty.show(cx)
        );
    }
    if types.is_empty() || op.def(b).dialect == &check::DIALECT {
        return Ok(());
    }
    if let Some(constant) = op.cast::<hlo::Constant>(b)
        && constant.value(b).ty(b) != Some(stored_type(cx, types[0]))
    {
        let value = constant.value(b);
        let given = hlo::constant(b, value);
        let stored = hlo::bitcast_convert(b, types[0], given);
        op.replace(b, &[stored]);
        return Ok(());
    }
    if MOVING.split(' ').any(|name| name == op.def(b).mnemonic()) {
        requantize_operands(b, op);
        return Ok(());
    }
    let (operands, result_types, is_exact) =
        (Values::from(op.operands(b)), op.result_types(b), sums_as_integers(b, op));
    let only_converts = op.is::<hlo::UniformQuantize>(b) || op.is::<hlo::UniformDequantize>(b);
    let sheet = Sheet::new(b.at(point));
    let operands: Vec<Term> = operands.into_iter().map(|operand| Term::new(&sheet, operand)).collect();
    let numbers: Vec<Term> =
        operands.iter().map(|&x| if is_exact.is_some() { steps(x, Type::I32) } else { dequantized(x) }).collect();
    let results: Vec<Term> = if only_converts {
        numbers
    } else {
        let computed = |ty: Type| match uniform(cx, ty) {
            Some(uniform) => ty.with_element(cx, if is_exact.is_some() { Type::I32 } else { uniform.expressed(cx) }),
            None => ty,
        };
        let mut state = op.state(&sheet.borrow());
        state.operands = numbers.iter().map(|number| number.value).collect();
        state.result_types = result_types.iter().map(|&ty| computed(ty)).collect();
        let new = sheet.borrow_mut().create(state);
        let results = new.results(&sheet.borrow());
        results.into_iter().map(|result| Term::new(&sheet, result)).collect()
    };
    let finished = |(result, &ty): (Term, &Type)| match is_exact {
        Some(axis) => {
            rescaled(result, [0, 1].map(|side| uniform(cx, operands[side].ty()).expect("both are quantized")), axis, ty)
                .value
        }
        None => quantized(result, ty).value,
    };
    let results: Values = results.into_iter().zip(&result_types).map(finished).collect();
    op.replace(&mut sheet.borrow_mut(), &results);
    Ok(())
}

/// Gives operands the scales of what they are moved into: the arguments of a region that combines them, or the result.
fn requantize_operands(b: &mut Builder, op: Op) {
    let (cx, name, count) = (b.cx, op.def(b).mnemonic(), op.result_count(b));
    for (index, ty) in op.operand_types(b).into_iter().enumerate().filter(|(_, ty)| uniform(cx, *ty).is_some()) {
        let result = match name {
            "reduce" | "reduce_window" | "all_reduce" | "reduce_scatter" => index % count,
            "scatter" => index % (count + 1),
            "concatenate" | "pad" | "dynamic_pad" | "select" | "dynamic_update_slice" => 0,
            _ => return,
        };
        let (wanted, point) = (ty.with_element(cx, op.result(b, result).ty(b).element(cx)), b.point);
        if wanted != ty && uniform(cx, wanted).is_some_and(|wanted| wanted.is_per_tensor(cx)) {
            let operand = op.operand(b, index);
            let sheet = Sheet::new(b.at(point));
            let requantized = quantized(dequantized(Term::new(&sheet, operand)), wanted).value;
            op.set_operand(&mut sheet.borrow_mut(), index, requantized);
        }
    }
}

/// If `op` is a sum of products that integers can take, the dimension of its result along which the scales of `rhs` run.
fn sums_as_integers(ir: &Body, op: Op) -> Option<i64> {
    let [lhs, rhs, _] =
        <[Type; 3]>::try_from([op.operand_types(ir), op.result_types(ir)].concat()).ok()?.map(|ty| uniform(ir, ty));
    let (lhs, rhs, _) = (lhs?, rhs?, uniform(ir, op.result(ir, 0).ty(ir))?);
    let layouts = named::<ConvDimensions>(op, ir, "dimension_numbers");
    let is_product = op.is::<DotGeneral>(ir) || op.is::<hlo::Dot>(ir) || layouts.is_some();
    if !is_product || !lhs.is_per_tensor(ir) || [lhs, rhs].iter().any(|side| side.storage(ir).width > 8) {
        return None;
    }
    let Some(axis) = rhs.axis(ir) else { return Some(0) };
    if let Some(layouts) = layouts {
        return (layouts.kernel(ir)[1] == axis).then(|| layouts.output(ir)[1]);
    }
    let numbers = op.cast::<DotGeneral>(ir)?.dot_dimension_numbers(ir);
    let paired = [numbers.rhs_batching_dimensions(ir), numbers.rhs_contracting_dimensions(ir)].concat();
    let from_end =
        other_dims(op.operand(ir, 1).ty(ir).rank(ir), &paired).into_iter().rev().position(|dim| dim as i64 == axis)?;
    Some((op.result(ir, 0).ty(ir).rank(ir) - 1 - from_end) as i64)
}

/// One number, or one for each position along `axis`, in the shape and of the type of `model`.
fn along<'a>(model: Term<'a>, axis: Option<i64>, numbers: impl IntoIterator<Item = f64>) -> Term<'a> {
    let (cx, element, numbers) = (model.cx(), model.element(), Vec::from_iter(numbers));
    let Some(axis) = axis.filter(|_| numbers.iter().any(|&number| number != numbers[0])) else {
        return numbers[0].like(model);
    };
    let ty = Type::tensor(cx, &[numbers.len() as i64], element);
    let list = Attr::dense_elements(cx, ty, numbers.into_iter().map(|number| Attr::number(cx, element, number)));
    model.build(|b, model| {
        let list = hlo::constant(b, list);
        broadcast_like(b, list, &[axis], model)
    })
}

/// `x` plus or minus the zero points, where there are any.
fn shifted(x: Term, ty: Uniform, sign: f64) -> Term {
    let zeros = ty.zero_points(x.cx());
    if zeros.iter().all(|&zero| zero == 0) {
        x
    } else {
        x + along(x, ty.axis(x.cx()), zeros.iter().map(|&zero| sign * zero as f64))
    }
}

/// The float that sums of stored integers are exact in, or nearly.
fn working_type(cx: &Context, ty: Uniform) -> Type {
    if ty.expressed(cx) == Type::F64 { Type::F64 } else { Type::F32 }
}

/// How many steps each quantized element is from zero, as an `element`.
fn steps(x: Term, element: Type) -> Term {
    let (cx, ty) = (x.cx(), x.ty());
    let stored = x.build(|b, x| cast(b, x, stored_type(cx, ty)));
    shifted(stored.convert(element), uniform(cx, ty).expect("it is quantized"), -1.0)
}

fn dequantized(x: Term) -> Term {
    let Some(ty) = uniform(x.cx(), x.ty()) else { return x };
    let steps = steps(x, working_type(x.cx(), ty)).convert(ty.expressed(x.cx()));
    steps * along(steps, ty.axis(x.cx()), ty.scales(x.cx()))
}

fn quantized(x: Term, ty: Type) -> Term {
    let cx = x.cx();
    let Some(uniform) = uniform(cx, ty) else { return x.convert(ty.element(cx)) };
    let x = x.convert(uniform.expressed(cx));
    stored((x / along(x, uniform.axis(cx), uniform.scales(cx))).convert(working_type(cx, uniform)), uniform, ty)
}

/// The quantized tensor of type `ty` that is nearest to so many steps.
fn stored(steps: Term, uniform: Uniform, ty: Type) -> Term {
    let (cx, storage) = (steps.cx(), uniform.storage(steps.cx()));
    let nearest = shifted(steps, uniform, 1.0).max(storage.min as f64).min(storage.max as f64).round();
    let wrapped = nearest.ty().with_element(cx, ty.element(cx));
    nearest.convert(stored_type(cx, ty).element(cx)).build(|b, stored| cast(b, stored, wrapped))
}

/// Sums of products of steps, as the quantized type `ty`. The scales of `rhs` run along `axis`.
fn rescaled(sums: Term, [lhs, rhs]: [Uniform; 2], axis: i64, ty: Type) -> Term {
    let cx = sums.cx();
    let result = uniform(cx, ty).expect("the result is quantized");
    let (units, wanted) = (rhs.scales(cx).into_iter().map(|scale| scale * lhs.scales(cx)[0]), result.scales(cx));
    let keeps_unit = units.clone().map(|unit| unit as f32).eq(wanted.iter().map(|&scale| scale as f32));
    if keeps_unit
        && Storage::full(32, true) == Some(result.storage(cx))
        && result.axis(cx).is_none_or(|own| own == axis)
    {
        return shifted(sums, result, 1.0).build(|b, sums| cast(b, sums, ty));
    }
    let sums = sums.convert(working_type(cx, result));
    if result.is_per_tensor(cx) {
        return stored(sums * along(sums, Some(axis), units.map(|unit| unit / wanted[0])), result, ty);
    }
    quantized(sums * along(sums, Some(axis), units), ty)
}
