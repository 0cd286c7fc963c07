//! From quantized types to the integers that store them.

use terrace_dialects::func::{Call, Func, Return};
use terrace_dialects::linalg::{self, IteratorType};
use terrace_dialects::quant::{self, DequantizeCast, QuantizeCast, Storage, Uniform, stored_type};
use terrace_dialects::{arith, math, shape, tensor};
use terrace_ir::function::Function;
use terrace_ir::prelude::*;
use terrace_rewrite::{PassContext, Rewriter, pass};

pass! {
    /// Spells `quant.qcast` and `quant.dcast` of uniform types as arithmetic and a `quant.scast`.
    pub static LOWER_QUANT_OPS = "lower-quant-ops" on any, options {
        /// Round to the nearest stored value, ties to even, and saturate. Otherwise the fraction is cut off, and what
        /// the storage type cannot hold is poison.
        nearest: bool,
    }, lower
}

pass! {
    /// Has functions take and return the integers that store their quantized values.
    pub static STRIP_FUNC_QUANT_TYPES = "strip-func-quant-types" on any, strip
}

fn uniform(ir: &Body, ty: Type) -> Result<Uniform> {
    ty.element(ir).cast(ir).ok_or_else(|| error!("cannot be lowered, as {} has no scale", ty.element(ir).show(ir)))
}

fn lower(pass: &mut PassContext, options: &Options) -> Result<()> {
    pass.for_each(|op: QuantizeCast, rw| {
        let (input, ty) = (op.input(rw), op.result(rw).ty(rw));
        let quantized = uniform(rw, ty)?;
        let storage = quantized.storage(rw);
        let formula = if options.nearest { nearest } else { truncated };
        let integer = storage.ty(rw);
        let stored = with_parameters(rw, input, quantized, integer, |b, parts| formula(b, parts, storage));
        let cast = quant::scast(rw, ty, stored);
        op.replace(rw, &[cast]);
        Ok(())
    })?;
    pass.for_each(|op: DequantizeCast, rw| {
        let (input, quantized) = (op.input(rw), uniform(rw, op.input(rw).ty(rw))?);
        let (storage, stored) = (quantized.storage(rw), to_stored(rw, input));
        let expressed = quantized.expressed(rw);
        let real = with_parameters(rw, stored, quantized, expressed, |b, [stored, scale, zero]| {
            let ty = scale.ty(b);
            let [stored, zero] = [stored, zero].map(|integer| to_float(b, ty, integer, storage));
            let steps = arith::subf(b, stored, zero);
            arith::mulf(b, steps, scale)
        });
        op.replace(rw, &[real]);
        Ok(())
    })
}

fn to_float(b: &mut Builder, ty: Type, integer: Value, storage: Storage) -> Value {
    if storage.is_signed { arith::sitofp(b, ty, integer) } else { arith::uitofp(b, ty, integer) }
}

fn to_integer(b: &mut Builder, real: Value, storage: Storage) -> Value {
    let ty = storage.ty(b);
    if storage.is_signed { arith::fptosi(b, ty, real) } else { arith::fptoui(b, ty, real) }
}

fn truncated(b: &mut Builder, [real, scale, zero]: [Value; 3], storage: Storage) -> Value {
    let (steps, zero) = (arith::divf(b, real, scale), to_float(b, real.ty(b), zero, storage));
    let shifted = arith::addf(b, steps, zero);
    let stored = to_integer(b, shifted, storage);
    if Storage::full(storage.width, storage.is_signed) == Some(storage) {
        return stored;
    }
    let [min, max] = [storage.min, storage.max].map(|limit| arith::constant_int(b, storage.ty(b.cx), limit));
    let raised = if storage.is_signed { arith::maxsi(b, stored, min) } else { arith::maxui(b, stored, min) };
    if storage.is_signed { arith::minsi(b, raised, max) } else { arith::minui(b, raised, max) }
}

/// The sum and the limits are taken in a float that holds every stored value.
fn nearest(b: &mut Builder, [real, scale, zero]: [Value; 3], storage: Storage) -> Value {
    let mut steps = arith::divf(b, real, scale);
    let wide = if storage.width > 24 { Type::F64 } else { Type::F32 };
    if real.ty(b).width(b) < wide.width(b) {
        steps = arith::extf(b, wide, steps);
    }
    let ty = steps.ty(b);
    let zero = to_float(b, ty, zero, storage);
    let shifted = arith::addf(b, steps, zero);
    let [min, max] = [storage.min, storage.max].map(|limit| arith::constant_number(b, ty, limit as f64));
    let raised = arith::maxnumf(b, shifted, min);
    let clamped = arith::minnumf(b, raised, max);
    let rounded = math::roundeven(b, clamped);
    to_integer(b, rounded, storage)
}

/// Applies `formula` to each element of `input`, with its scale and its zero point, for a `result` each.
fn with_parameters(
    b: &mut Builder,
    input: Value,
    quantized: Uniform,
    result: Type,
    formula: impl FnOnce(&mut Builder, [Value; 3]) -> Value,
) -> Value {
    let (cx, ty) = (b.cx, input.ty(b));
    let (expressed, stored) = (quantized.expressed(cx), quantized.storage(cx).ty(cx));
    let mut scales = quantized.scales(cx).into_iter().map(|scale| Attr::number(cx, expressed, scale));
    let mut zeros = quantized.zero_points(cx).iter().map(|&zero| Attr::int(cx, stored, zero));
    if !ty.is_tensor(cx) {
        let [scale, zero] =
            [scales.next(), zeros.next()].map(|only| arith::constant(b, only.expect("there is a scale")));
        return formula(b, [input, scale, zero]);
    }
    let (input, extents) = if ty.is_ranked(cx) { (input, None) } else { flattened(b, input, quantized) };
    let rank = input.ty(b).rank(cx) as u32;
    let (counts, place) = match (quantized.axis(cx), quantized.blocks(cx)) {
        (Some(axis), _) => {
            let axis = if extents.is_some() { 1 } else { axis as usize };
            (vec![zeros.len() as i64], AffineMap::projection(rank, [axis]))
        }
        (_, Some(blocks)) => {
            let block = |dim: u32| match blocks.sizes.iter().find(|cut| cut.0 == i64::from(dim)) {
                Some(&(_, size)) => AffineExpr::Dim(dim).floor_div(size),
                None => 0.into(),
            };
            (blocks.counts.clone(), AffineMap::new(rank, 0, (0..rank).map(block)))
        }
        _ => (Vec::new(), AffineMap::projection(rank, [])),
    };
    let scales = arith::constant(b, Attr::dense_elements(cx, Type::tensor(cx, &counts, expressed), scales));
    let zeros = arith::constant(b, Attr::dense_elements(cx, Type::tensor(cx, &counts, stored), zeros));
    let sizes = tensor::dynamic_sizes(b, input);
    let output = input.ty(b).with_element(cx, result);
    let output = tensor::empty(b, output, &sizes);
    let maps = [AffineMap::identity(rank), place.clone(), place, AffineMap::identity(rank)];
    let loops = vec![IteratorType::Parallel; rank as usize];
    let generic = linalg::build_generic(b, &[input, scales, zeros], &[output], &maps, &loops, |b, elements| {
        Values::from_slice(&[formula(b, [elements[0], elements[1], elements[2]])])
    });
    let output = Op::result(*generic, b, 0);
    extents.map_or(output, |extents| tensor::reshape(b, ty.with_element(cx, result), output, extents))
}

/// An unranked tensor as a list, or as what lies before, along and after its axis; and its extents.
fn flattened(b: &mut Builder, input: Value, quantized: Uniform) -> (Value, Option<Value>) {
    let (cx, list) = (b.cx, shape::extent_tensor(b, DYNAMIC));
    let extents = shape::shape_of(b, list, input);
    let mut count = |position: i64, part: usize| {
        let position = arith::constant_index(b, position);
        let split = shape::SplitAt::build(b, list, list, extents, position);
        let part = Op::result(*split, b, part);
        shape::num_elements(b, Type::INDEX, part)
    };
    let (sizes, shape) = match quantized.axis(cx) {
        None => (vec![count(0, 1)], vec![DYNAMIC]),
        Some(axis) => {
            let (before, after, along) = (count(axis, 0), count(axis + 1, 1), quantized.zero_points(cx).len() as i64);
            (vec![before, arith::constant_index(b, along), after], vec![DYNAMIC, along, DYNAMIC])
        }
    };
    let sizes = tensor::from_elements(b, shape::extent_tensor(cx, sizes.len() as i64), &sizes);
    let ty = Type::tensor(cx, &shape, input.ty(b).element(cx));
    (tensor::reshape(b, ty, input, sizes), Some(extents))
}

/// The type that a `quant.scast` gives, or else `ty`.
fn stripped(cx: &Context, ty: Type) -> Type {
    if ty.is_tensor(cx) || !ty.is_shaped(cx) { stored_type(cx, ty) } else { ty }
}

fn to_stored(b: &mut Builder, value: Value) -> Value {
    let ty = stripped(b, value.ty(b));
    if ty == value.ty(b) { value } else { quant::scast(b, ty, value) }
}

/// Makes `value` an integer, and gives its users that as the quantized value.
fn define_as_stored(b: &mut Builder, value: Value) {
    let (ty, stored) = (value.ty(b), stripped(b, value.ty(b)));
    if stored != ty {
        value.set_type(b, stored);
        let cast = quant::StorageCast::build(b, ty, value);
        let quantized = cast.result(b);
        value.replace_uses_if(b, quantized, |ir, at| at.user(ir) != *cast);
    }
}

fn pass_as_stored(op: Op, rw: &mut Rewriter) -> Result<()> {
    let operands: Values = Values::from(op.operands(rw)).into_iter().map(|operand| to_stored(rw, operand)).collect();
    op.set_operands(rw, &operands);
    rw.point = Point::after(rw, op);
    op.results(rw).into_iter().for_each(|result| define_as_stored(rw, result));
    Ok(())
}

fn strip(pass: &mut PassContext) -> Result<()> {
    let cx = pass.cx;
    if let Some(function) = pass.ir.root().cast::<Func>(pass.ir) {
        let (inputs, results) = function.signature(pass.ir);
        let [inputs, results] =
            [inputs, results].map(|types| types.iter().map(|&ty| stripped(cx, ty)).collect::<Types>());
        function.set_function_type(pass.ir, Type::function(cx, &inputs, &results));
        if let Some(entry) = function.body(pass.ir).first_block(pass.ir) {
            let (start, loc) = (Point::start(pass.ir, entry), function.loc(pass.ir));
            let b = &mut Builder::new(cx, pass.ir, start, loc);
            entry.arguments(b).into_iter().for_each(|argument| define_as_stored(b, argument));
        }
    }
    pass.for_each(|op: Call, rw| pass_as_stored(*op, rw))?;
    pass.for_each(|op: Return, rw| pass_as_stored(*op, rw))
}
